//! What a run did, or why it stopped.

use std::collections::BTreeMap;
use std::fmt;

use thiserror::Error;
use umbrir_ir_core::eval::Lane;
use umbrir_ir_core::{Module, Op, TypeKind, Value, spirv, string_bytes};

use crate::{Binding, Image, Scalar, Slot};

/// Memory, in which `None` is an undefined byte.
pub type Bytes = Vec<Option<u8>>;

/// What can be seen from outside once a run has ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Every buffer that was given.
    pub buffers: BTreeMap<Binding, Bytes>,
    /// The memory that is reached by address.
    pub device: BTreeMap<u64, Bytes>,
    /// Every image that was given.
    pub images: BTreeMap<Binding, Image>,
    /// The stage's outputs that are defined.
    pub outputs: BTreeMap<Slot, Scalar>,
    /// What each invocation did besides, in order.
    pub events: BTreeMap<u32, Vec<Event>>,
    /// The first hazard of each kind at each instruction.
    pub hazards: Vec<Hazard>,
    /// How many steps it took.
    pub steps: u64,
}

impl Outcome {
    /// A buffer as 32-bit words, of which `None` is undefined. It is empty if there is no such
    /// buffer.
    pub fn words(&self, binding: Binding) -> Vec<Option<u32>> {
        let words = self.buffers.get(&binding).into_iter().flat_map(|bytes| bytes.chunks(4));
        words.map(|word| Some(little_endian(word)? as u32)).collect()
    }
}

/// Up to eight bytes as a number.
pub(crate) fn little_endian(bytes: &[Option<u8>]) -> Lane {
    bytes.iter().rev().try_fold(0, |high, &byte| Some(high << 8 | u64::from(byte?)))
}

/// Something that an invocation tells the fixed-function hardware or the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A geometry shader emitted a vertex.
    Vertex {
        /// The stream.
        stream: u32,
        /// The outputs that were defined.
        outputs: BTreeMap<Slot, Scalar>,
    },
    /// A geometry shader ended a strip of this stream.
    EndPrimitive(u32),
    /// The fragment was discarded.
    Discard,
    /// A `DebugPrintf`.
    Print {
        /// The format string.
        format: String,
        /// The components of the arguments.
        values: Vec<Lane>,
    },
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Vertex { stream, .. } => write!(f, "emits a vertex on stream {stream}"),
            Self::EndPrimitive(stream) => write!(f, "ends a strip on stream {stream}"),
            Self::Discard => write!(f, "is discarded"),
            Self::Print { format, values } => {
                write!(f, "prints {format:?}")?;
                values.iter().try_for_each(|value| match value {
                    Some(bits) => write!(f, " {bits:#x}"),
                    None => write!(f, " undefined"),
                })
            }
        }
    }
}

/// Something that a run survives, but that makes its result unreliable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hazard {
    /// What happened.
    pub kind: HazardKind,
    /// The instruction.
    pub inst: Value,
    /// That instruction in words.
    pub site: String,
    /// The invocation that ran it.
    pub invocation: u32,
}

/// The kinds of [`Hazard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HazardKind {
    /// An access was out of bounds, or at an undefined index. A load then gives an undefined
    /// value. A store past the end of a buffer or image is dropped, and any other makes the whole
    /// variable undefined.
    OutOfBounds,
    /// Two invocations accessed one place with no barrier in between, and one changed it.
    Race,
    /// Invocations met at an atomic whose result depends on their order. That is valid, but the
    /// run shows only one of the right results.
    AtomicOrder,
    /// Some invocations did not come to a barrier.
    DivergentBarrier,
}

impl fmt::Display for HazardKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "an access out of bounds",
            Self::Race => "a data race",
            Self::AtomicOrder => "a result that depends on the order of atomics",
            Self::DivergentBarrier => "a barrier that not all invocations reach",
        })
    }
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at {} in invocation {}", self.kind, self.site, self.invocation)
    }
}

/// Why a run did not come to its end.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Error)]
#[non_exhaustive]
pub enum Stop {
    /// The shader needs something that the interpreter lacks.
    #[error("the interpreter cannot run {0}")]
    Unsupported(String),
    /// The entry point is a mesh, task or ray-tracing shader.
    #[error("the interpreter cannot run the {0:?} stage")]
    OtherStage(spirv::ExecutionModel),
    /// The shader used a resource that it was not given.
    #[error("{0} is used, but was not given")]
    Missing(String),
    /// The module or the inputs make no sense.
    #[error("{0}")]
    Invalid(String),
    /// The shader's behaviour is undefined from here on.
    #[error("undefined behaviour: {0}")]
    Undefined(String),
    /// It ran past [`Limits::steps`](crate::Limits::steps).
    #[error("still running after {0} steps")]
    StepLimit(u64),
    /// It needs more than [`Limits::memory`](crate::Limits::memory), or has a value that is too
    /// large.
    #[error("its values and variables are too large")]
    MemoryLimit,
}

impl Stop {
    /// Names an instruction that cannot be run.
    pub fn unsupported(module: &Module, inst: Value) -> Self {
        let text = |value: Value| text_of(module, value);
        Self::Unsupported(match (module.carried_opcode(inst), module.args(inst)) {
            (Some(spirv::Op::ExtInst), &[set, ..]) => format!("the instructions of {}", text(set)),
            (Some(_), _) if let TypeKind::Opaque { opcode, .. } = module[module.ty(inst)].kind => {
                format!("Op{opcode:?}")
            }
            (Some(opcode), _) => format!("Op{opcode:?}"),
            (None, _) => format!("`{}`", module.info(inst).name),
        })
    }
}

/// The text of a string or import.
pub(crate) fn text_of(m: &Module, string: Value) -> String {
    String::from_utf8_lossy(&string_bytes(m.literals(string))).into_owned()
}

/// An instruction in words: its op, the variable that it accesses and its source line.
pub(crate) fn site(m: &Module, inst: Value) -> String {
    let mut site = format!("`{}`", m.info(inst).name);
    let root = m.args(inst).first().map(|&pointer| m.root(pointer));
    let name = root.filter(|&root| m.op(root) == Op::Var).and_then(|root| m.name(m[root].attrs));
    if let Some(name) = name.filter(|name| !name.is_empty()) {
        site += &format!(" of `{name}`");
    }
    if let Some([_, line, _]) = m.line(m[inst].attrs) {
        site += &format!(" on line {line}");
    }
    site
}

//! What a run is given.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use umbrir_ir_core::eval::{FromLane, Int};
use umbrir_ir_core::spirv::BuiltIn;
use umbrir_ir_core::{Class, TypeData};

use crate::{Image, Sampler};

/// Everything outside the module that a run depends on.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    /// The position of the entry point among the module's.
    pub entry_point: usize,
    /// The bits of specialisation constants, by id. The others keep their defaults.
    pub spec: BTreeMap<u32, u64>,
    /// Uniform and storage buffers.
    pub buffers: BTreeMap<Binding, Vec<u8>>,
    /// The push constants.
    pub push_constants: Vec<u8>,
    /// Memory that is reached by address, by the address of its first byte.
    pub device: BTreeMap<u64, Vec<u8>>,
    /// Images and texel buffers.
    pub images: BTreeMap<Binding, Image>,
    /// Samplers. One that is not listed is the default.
    pub samplers: BTreeMap<Binding, Sampler>,
    /// The stage's inputs. One that is not listed is undefined, unless it is a built-in that
    /// follows from the fields below.
    pub stage: BTreeMap<Slot, Scalar>,
    /// A power of two up to 128.
    pub subgroup_size: u32,
    /// How many invocations to run. The default is the whole workgroup, patch or primitive, one
    /// vertex, or one quad. Fragments are run in whole quads, which lie side by side.
    pub invocations: Option<u32>,
    /// The index of the first invocation, for running a part of a workgroup or a later vertex.
    pub first_invocation: u32,
    /// The workgroup's id, or the pixel of the first fragment.
    pub origin: [u32; 3],
    /// The number of workgroups in the dispatch.
    pub workgroups: [u32; 3],
    /// The fragment invocations that start as helpers.
    pub helpers: BTreeSet<u32>,
    /// The least size of [`Region::Shared`](crate::Region::Shared), in bytes.
    pub shared_bytes: u32,
}

impl Default for Inputs {
    fn default() -> Self {
        Self {
            entry_point: 0,
            spec: BTreeMap::new(),
            buffers: BTreeMap::new(),
            push_constants: Vec::new(),
            device: BTreeMap::new(),
            images: BTreeMap::new(),
            samplers: BTreeMap::new(),
            stage: BTreeMap::new(),
            subgroup_size: 32,
            invocations: None,
            first_invocation: 0,
            origin: [0; 3],
            workgroups: [1; 3],
            helpers: BTreeSet::new(),
            shared_bytes: 0,
        }
    }
}

impl Inputs {
    /// Binds a buffer of 32-bit words.
    pub fn set_words(&mut self, binding: Binding, words: &[u32]) {
        self.buffers.insert(binding, words.iter().flat_map(|word| word.to_le_bytes()).collect());
    }
}

/// When a run gives up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most steps. A step is one instruction in one invocation; a large value takes several.
    pub steps: u64,
    /// The most bytes for the values and variables of all invocations.
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { steps: 100_000_000, memory: 512 << 20 }
    }
}

/// Names a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding within it.
    pub binding: u32,
    /// The index in an array of descriptors.
    pub element: u32,
}

impl Binding {
    /// The first or only descriptor of a binding.
    pub fn new(set: u32, binding: u32) -> Self {
        Self { set, binding, element: 0 }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.set, self.binding)?;
        if self.element == 0 { Ok(()) } else { write!(f, "[{}]", self.element) }
    }
}

/// Where an input or output is in a stage's interface, whichever variable or intrinsic names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    /// A built-in.
    BuiltIn(BuiltIn),
    /// A location.
    Location(u32),
    /// A location that belongs to the whole patch.
    Patch(u32),
    /// A location of the second source for blending.
    SecondSource(u32),
    /// The location of one of OpenGL's default-block uniforms.
    Uniform(u32),
}

/// Names one scalar of a stage's inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    /// Where it is.
    pub place: Place,
    /// The vertex of arrayed IO, 0 for what all invocations share, and otherwise the invocation.
    pub owner: u32,
    /// The 32-bit component of a location, or the position within a built-in or uniform.
    pub component: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(built_in) => write!(f, "{built_in:?}"),
            Self::Location(location) => write!(f, "location {location}"),
            Self::Patch(location) => write!(f, "patch location {location}"),
            Self::SecondSource(location) => write!(f, "second-source location {location}"),
            Self::Uniform(location) => write!(f, "uniform location {location}"),
        }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} #{} component {}", self.place, self.owner, self.component)
    }
}

/// A number that knows its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// How its bits are read.
    pub class: Class,
    /// How many bits it has.
    pub width: u8,
    /// The bits, zero-extended.
    pub bits: u64,
}

impl Scalar {
    /// A component of a scalar, vector or matrix type.
    pub(crate) fn of(ty: &TypeData, bits: u64) -> Self {
        Self { class: ty.class, width: ty.bits, bits }
    }
}

impl From<f32> for Scalar {
    fn from(value: f32) -> Self {
        Self { class: Class::Float, width: 32, bits: value.to_bits().into() }
    }
}

impl From<u32> for Scalar {
    fn from(value: u32) -> Self {
        Self { class: Class::Int, width: 32, bits: value.into() }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.class, self.width) {
            (Class::Bool, _) => write!(f, "{}", self.bits != 0),
            (Class::Int, width) => write!(f, "{}", Int::new(self.bits, width).s),
            (Class::Float, 64) => write!(f, "{:?}", f64::from_bits(self.bits)),
            (Class::Float, width) => write!(f, "{:?}", f64::from_lane(self.bits, width) as f32),
            (Class::Other, _) => write!(f, "{:#x}", self.bits),
        }
    }
}

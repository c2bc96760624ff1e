//! The reader's state, its table of ids, and the order of its work.

use bytemuck::{Pod, Zeroable};
use umbrir_ir_core::{Annotation, Attrs, CallGraph, Flags, Module, Note, Op, Type, Value, limits};

use crate::ReadErrorKind::{self, Expected, Invalid, OutOfScope, UndefinedId};
use crate::function::{Flow, Scopes};
use crate::grammar::Raw;
use crate::scan::Index;
use crate::{Warning, bytes};

pub type Result<T = ()> = std::result::Result<T, ReadErrorKind>;

pub const HEADER_WORDS: usize = 5;

/// How many values a word of input may turn into. Valid modules stay below one.
const GROWTH_LIMIT: usize = 16;

/// What an id has turned out to name. Zero means that its definition has not been read.
#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Role(u8);

impl Role {
    pub const UNREAD: Self = Self(0);
    pub const VALUE: Self = Self(1);
    pub const TYPE: Self = Self(2);
    pub const LABEL: Self = Self(3);
    /// A function, string, import or non-semantic result: only a carried instruction can use it.
    pub const NAME: Self = Self(4);
    pub const GLSL: Self = Self(5);
    /// Debug information that is left out.
    pub const DROPPED: Self = Self(6);
}

/// What is known about an id. It starts as zeros, so a large bound costs no memory until used.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Id {
    /// The offset of its definition.
    pub at: u32,
    /// The value, type or block that it names.
    pub payload: u32,
    /// The scope of that value, and the arena's size when it came into that scope.
    pub scope: u32,
    pub since: u32,
    pub attrs: Attrs,
    pub stride: u32,
    pub flags: Flags,
    pub role: Role,
    /// Non-zero if it has a decoration whose operands are ids, which is attached late.
    pub awaits_decoration: u8,
}

pub struct Reader<'a> {
    pub words: &'a [u32],
    /// The offset of the instruction to blame for an error.
    pub at: usize,
    pub m: Module,
    pub warnings: Vec<Warning>,
    /// The first stands for the result of an instruction that has none.
    pub ids: Vec<Id>,
    pub index: Index,
    /// The `OpLine` that is in force.
    pub line: Attrs,
    /// What instructions of the current region are put before.
    pub cursor: Value,
    pub scopes: Scopes,
    pub flow: Flow,
    /// Each call, with its offset.
    pub calls: Vec<(Value, usize)>,
}

impl<'a> Reader<'a> {
    pub fn new(words: &'a [u32]) -> Result<Self> {
        if words.first() != Some(&spirv::MAGIC_NUMBER) {
            return Err(bytes::not_spirv(bytemuck::cast_slice(words)));
        }
        let &[_, version, generator, bound, _] =
            words.first_chunk().ok_or(ReadErrorKind::Truncated)?;
        let [0, 1, minor @ 0..=6, 0] = version.to_be_bytes() else {
            return Err(ReadErrorKind::Version((version >> 16) as u8, (version >> 8) as u8));
        };
        if bound > limits::ID_BOUND {
            return Err(ReadErrorKind::Bound(bound));
        }
        if words.len() > u32::MAX as usize / (4 * GROWTH_LIMIT) {
            return Err(ReadErrorKind::Limit("the size of a module, 256 MiB"));
        }
        let mut m = Module::with_capacity(words.len() / 4, words.len().min(1024) / 8);
        (m.version, m.generator) = ((1, minor), generator);
        Ok(Self {
            words,
            at: 0,
            m,
            warnings: Vec::new(),
            ids: bytemuck::zeroed_vec(bound.max(1) as usize),
            index: Index::default(),
            line: Attrs::NONE,
            cursor: Value::NONE,
            scopes: Scopes::default(),
            flow: Flow::default(),
            calls: Vec::new(),
        })
    }

    pub fn read(&mut self) -> Result {
        self.scan()?;
        self.read_annotations()?;
        self.read_declarations()?;
        for function in 0..self.index.functions.len() {
            self.read_function(function)?;
        }
        self.reject_recursion()
    }

    fn reject_recursion(&mut self) -> Result {
        if !self.calls.is_empty()
            && let Err(cycle) = CallGraph::new(&self.m)
        {
            self.at = self.calls.iter().find(|call| call.0 == cycle.call).map_or(0, |call| call.1);
            return Err(Invalid("a shader's functions may not be recursive"));
        }
        Ok(())
    }

    /// Stops a small input from asking for a huge module.
    pub fn check_growth(&self, made: usize) -> Result {
        let limit = GROWTH_LIMIT * self.words.len() + (1 << 16);
        if made > limit { Err(ReadErrorKind::Limit("a module's growth when read")) } else { Ok(()) }
    }

    /// The instruction at `at`, which errors are blamed on from now on.
    #[inline]
    pub fn visit(&mut self, at: usize) -> Result<Raw<'a>> {
        self.at = at;
        Raw::decode(self.words, at)
    }

    /// The entry of an id that something defines.
    #[inline]
    pub fn id(&self, id: u32) -> Result<&Id> {
        self.ids.get(id as usize).filter(|entry| entry.at != 0).ok_or(UndefinedId(id))
    }

    /// The instruction that defines an id.
    pub fn definition(&self, id: u32) -> Result<Raw<'a>> {
        Raw::decode(self.words, self.id(id)?.at as usize)
    }

    /// The payload of an id that must have `role`.
    #[inline]
    pub fn payload(&self, id: u32, role: Role, noun: &'static str) -> Result<u32> {
        match self.id(id)? {
            entry if entry.role == role => Ok(entry.payload),
            entry if entry.role == Role::UNREAD => Err(OutOfScope(id)),
            _ => Err(Expected(id, noun)),
        }
    }

    #[inline]
    pub fn type_of(&self, id: u32) -> Result<Type> {
        self.payload(id, Role::TYPE, "a type").map(bytemuck::cast)
    }

    /// The type of an instruction's result, with its signedness.
    #[inline]
    pub fn result_type(&self, raw: &Raw<'_>) -> Result<Type> {
        if raw.id == 0 { Ok(Type::VOID) } else { self.type_of(raw.ty) }
    }

    /// The function, string or import that `id` must name.
    pub fn named(&self, id: u32, op: Op, noun: &'static str) -> Result<Value> {
        let value = Value::from_word(self.payload(id, Role::NAME, noun)?);
        if self.m.op(value) == op { Ok(value) } else { Err(Expected(id, noun)) }
    }

    #[inline]
    pub fn define(&mut self, id: u32, role: Role, payload: u32) {
        let (scope, since) = (self.scopes.current, self.m.value_count() as u32);
        let entry = &mut self.ids[id as usize];
        (entry.role, entry.payload, entry.scope, entry.since) = (role, payload, scope, since);
    }

    /// Gives a new instruction the name and decorations of `id`, and the current line.
    #[inline]
    pub fn dress(&mut self, inst: Value, id: u32, ty: Type) {
        let Id { mut attrs, flags, .. } = self.ids[id as usize];
        if attrs == Attrs::NONE {
            attrs = self.line;
        } else if let Some(line) = self.m.line(self.line) {
            attrs =
                self.m.annotate(Annotation { note: Note::Line, member: None, words: &line }, attrs);
        }
        self.m[inst].flags = flags | Flags::signed_if(self.m.types.is_signed(ty));
        self.m[inst].attrs = attrs;
    }

    /// Makes `inst`, whose result has the exact type `ty`, what `raw` defines.
    #[inline]
    pub fn finish(&mut self, raw: &Raw<'_>, inst: Value, ty: Type) {
        self.dress(inst, raw.id, ty);
        if raw.id != 0 {
            let is_value =
                ty != Type::VOID && !matches!(self.m.op(inst), Op::NonSemantic | Op::Function);
            self.define(raw.id, if is_value { Role::VALUE } else { Role::NAME }, inst.to_word());
        }
    }

    /// Takes in an `OpLine` or `OpNoLine`.
    pub fn read_line(&mut self, raw: &Raw<'_>) -> Result {
        self.line = Attrs::NONE;
        if raw.opcode() == spirv::Op::Line {
            let [file, line, column] = raw.exactly()?;
            let words = &[self.named(file, Op::String, "a string")?.to_word(), line, column];
            self.line =
                self.m.annotate(Annotation { note: Note::Line, member: None, words }, Attrs::NONE);
        }
        Ok(())
    }
}

//! The description of an op, which the verifier, text form, reader and writer all work from.

use bitflags::bitflags;

use crate::generated::op::INFO;
use crate::{Class, Module, Op, Value};

/// An op's part in the structure of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Stands in no region: a constant, or another operand that is not computed.
    Operand,
    /// Makes memory, so no two are alike.
    Variable,
    /// An ordinary instruction.
    Plain,
    /// Owns regions.
    Construct,
    /// Starts a region, or ends a construct.
    Label,
    /// Follows a label, and gets its value from the exits to it.
    Param,
    /// May leave the region.
    Branch,
    /// Ends a region.
    Terminator,
}

bitflags! {
    /// What an op does besides computing a result from its operands, and its algebra.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u8 {
        /// The result depends on memory or other state.
        const READS = 1;
        /// It has a side effect.
        const WRITES = 2;
        /// The result depends on which lanes are active.
        const CONVERGENT = 4;
        /// It reads its neighbours in the quad, so it may not move into divergent flow.
        const DERIVATIVES = 8;
        /// It is safe to run where the program did not.
        const SPECULATE = 16;
        /// Its two operands may be exchanged.
        const COMMUTATIVE = 32;
    }
}

impl Effects {
    /// The union of `all`, for use in constants.
    pub const fn of(all: &[Self]) -> Self {
        match all {
            [] => Self::empty(),
            [first, rest @ ..] => first.union(Self::of(rest)),
        }
    }
}

/// What the type of an operand or result must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// No value.
    Void,
    /// Anything.
    Any,
    /// A pointer.
    Pointer,
    /// A matrix.
    Matrix,
    /// An image.
    Image,
    /// A sampled image.
    SampledImage,
    /// A sampler.
    Sampler,
    /// A scalar or vector.
    Numeric {
        /// The class of its components.
        class: Class,
        /// Their width, or zero for any.
        bits: u8,
        /// Their number, or zero for any.
        lanes: u8,
    },
    /// A scalar or vector with as many lanes as the result.
    Lanes(Class),
    /// The result's type.
    Result,
    /// The first operand's type.
    First,
    /// The type of the result's components.
    Component,
    /// What the first operand points to.
    Pointee,
}

impl Want {
    /// Shorthand for [`Want::Numeric`].
    pub const fn numeric(class: Class, bits: u8, lanes: u8) -> Self {
        Self::Numeric { class, bits, lanes }
    }
}

/// The signedness that SPIR-V asks of an integer operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Either will do.
    Free,
    /// Unsigned.
    Unsigned,
    /// Signed.
    Signed,
    /// The same for the result and every operand so marked.
    Tied,
    /// That of what the first operand points to.
    Pointee,
    /// That of the texels of the first operand, an image.
    Texel,
    /// That of the composite's member.
    Member,
    /// The one that the instruction's flags or its callee's signature declare.
    Declared,
}

/// An operand or result of an op.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// Its name in the reference and in errors.
    pub name: &'static str,
    /// Its type.
    pub want: Want,
    /// Its signedness in SPIR-V.
    pub sign: Sign,
}

impl Operand {
    /// Shorthand for the struct.
    pub const fn new(name: &'static str, want: Want, sign: Sign) -> Self {
        Self { name, want, sign }
    }
}

/// The SPIR-V instruction that an op stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spirv {
    /// There is none, or it takes more than a table to say.
    None,
    /// A core instruction.
    Core(spirv::Op),
    /// An instruction of GLSL.std.450.
    Glsl(spirv::GlslStd450Op),
}

/// How SPIR-V interleaves an op's operands and literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The operands come first.
    ArgsFirst,
    /// The one literal, if present, follows this many operands.
    LiteralAt(u8),
    /// The fixed operands are followed by memory operands: masks, alignments and scopes.
    MemoryAccess,
}

impl Layout {
    /// Whether an alignment follows a memory access mask, and how many ids follow that.
    #[inline]
    pub fn memory_operands(mask: u32) -> (bool, usize) {
        use spirv::MemoryAccess as Access;
        let with_ids = Access::MAKE_POINTER_AVAILABLE
            | Access::MAKE_POINTER_VISIBLE
            | Access::ALIAS_SCOPE_INTEL_MASK
            | Access::NO_ALIAS_INTEL_MASK;
        (mask & Access::ALIGNED.bits() != 0, (mask & with_ids.bits()).count_ones() as usize)
    }
}

/// Everything that the IR knows about an op.
#[derive(Clone, Copy, Debug)]
pub struct OpInfo {
    /// Its name in the text form.
    pub name: &'static str,
    /// Its part in the structure of a function.
    pub kind: Kind,
    /// The operands that it always has.
    pub operands: &'static [Operand],
    /// The form of any further operands.
    pub rest: Option<Operand>,
    /// The names of the literals that it always has.
    pub literals: &'static [&'static str],
    /// The name of any further literals.
    pub more_literals: Option<&'static str>,
    /// Its result.
    pub result: Operand,
    /// Its effects.
    pub effects: Effects,
    /// Checks what [`Want`] cannot express, once all that it can express holds.
    pub check: Option<fn(&Module, Value) -> bool>,
    /// Whether [`eval::evaluate`](crate::eval::evaluate) knows it.
    pub has_value: bool,
    /// Whether it works on scalars, and on vectors as that many scalars.
    pub is_lanewise: bool,
    /// Its SPIR-V instruction.
    pub spirv: Spirv,
    /// The order of that instruction's operands.
    pub layout: Layout,
}

impl OpInfo {
    /// An op with no operands, result or effects, to be filled in with struct update syntax.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            kind: Kind::Plain,
            operands: &[],
            rest: None,
            literals: &[],
            more_literals: None,
            result: Operand::new("result", Want::Void, Sign::Free),
            effects: Effects::empty(),
            check: None,
            has_value: false,
            is_lanewise: false,
            spirv: Spirv::None,
            layout: Layout::ArgsFirst,
        }
    }

    /// Whether it is an ordinary instruction whose result depends on its operands alone.
    #[inline]
    pub fn is_pure(&self) -> bool {
        self.kind == Kind::Plain
            && (self.effects - Effects::SPECULATE - Effects::COMMUTATIVE).is_empty()
    }

    /// The operand at `index`, if the op can have that many.
    #[inline]
    pub fn operand(&self, index: usize) -> Option<&Operand> {
        self.operands.get(index).or(self.rest.as_ref())
    }
}

/// A target's own ops. An [`Op::Intrinsic`] holds an index into `ops` as its first literal.
#[derive(Debug)]
pub struct IntrinsicTable {
    /// The prefix of these ops in the text form, as in `amd.export`.
    pub name: &'static str,
    /// The ops.
    pub ops: &'static [OpInfo],
}

impl Op {
    /// The op's row of the table. [`Module::info`] also knows a target's intrinsics.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        &INFO[self as usize]
    }

    /// The op's part in the structure of a function.
    #[inline]
    pub fn kind(self) -> Kind {
        self.info().kind
    }

    /// Whether it goes to a label, on a condition or not.
    #[inline]
    pub fn is_exit(self) -> bool {
        matches!(self, Self::Exit | Self::ExitIf | Self::ExitUnless)
    }

    /// Whether it points into the very object that its first operand points to.
    #[inline]
    pub fn is_chain(self) -> bool {
        matches!(self, Self::Chain | Self::ChainInBounds)
    }

    /// Whether it holds a SPIR-V instruction that has no row.
    #[inline]
    pub fn is_carried(self) -> bool {
        matches!(self, Self::Opaque | Self::OpaqueExit | Self::NonSemantic)
    }
}

//! Instructions and their ids.

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use crate::{Attrs, Op, Type};

/// Names an [`Inst`] of a module, and with it the instruction's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Value(pub(crate) u32);

/// A short list of values.
pub type Values = SmallVec<[Value; 8]>;

impl Value {
    /// No value. Its op is [`Op::Removed`].
    pub const NONE: Self = Self(0);

    /// The position in the module's arena. A value made later has a higher one.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// `None` in place of [`Value::NONE`].
    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    /// The value as one of an annotation's words.
    #[inline]
    pub fn to_word(self) -> u32 {
        self.0
    }

    /// Undoes [`Value::to_word`].
    #[inline]
    pub fn from_word(word: u32) -> Self {
        Self(word)
    }
}

bitflags! {
    /// The decorations that are common on instructions, and so are not kept as annotations.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Flags: u16 {
        /// Write the integer result with a signed type. This only binds where the op's result has
        /// [`Sign::Declared`](crate::Sign::Declared), and at module level.
        const SIGNED = 1;
        /// `RelaxedPrecision`.
        const RELAXED = 2;
        /// `NonUniform`.
        const NON_UNIFORM = 4;
        /// `NoContraction`.
        const NO_CONTRACTION = 8;
        /// `NoSignedWrap`.
        const NO_SIGNED_WRAP = 16;
        /// `NoUnsignedWrap`.
        const NO_UNSIGNED_WRAP = 32;
    }
}

impl Flags {
    /// The flags that a parameter takes over from the variable or value that it stands for.
    pub const OF_PARAMS: Self = Self::SIGNED.union(Self::RELAXED);

    /// The decoration that each flag stands for.
    pub const DECORATIONS: [(Self, spirv::Decoration); 5] = [
        (Self::RELAXED, spirv::Decoration::RelaxedPrecision),
        (Self::NON_UNIFORM, spirv::Decoration::NonUniform),
        (Self::NO_CONTRACTION, spirv::Decoration::NoContraction),
        (Self::NO_SIGNED_WRAP, spirv::Decoration::NoSignedWrap),
        (Self::NO_UNSIGNED_WRAP, spirv::Decoration::NoUnsignedWrap),
    ];

    /// [`Flags::SIGNED`] or nothing.
    #[inline]
    pub fn signed_if(signed: bool) -> Self {
        if signed { Self::SIGNED } else { Self::empty() }
    }
}

/// An instruction, label, constant, variable or function.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// Its common decorations.
    pub flags: Flags,
    /// The type of its result. An integer's is signless.
    pub ty: Type,
    /// Its name, source line and other decorations.
    pub attrs: Attrs,
    /// What it refers to other than as an operand:
    ///
    /// | Op | Link |
    /// |---|---|
    /// | a construct | its merge |
    /// | a region's label | the label that ends the region; a function ends at itself |
    /// | `merge` | its construct |
    /// | an exit | its target |
    /// | `call` | the function |
    /// | `forward` | the replacement |
    pub link: Value,
    pub(crate) prev: Value,
    pub(crate) next: Value,
    /// Where the operands start in the module's pool. The literals follow them.
    pub(crate) start: u32,
    pub(crate) arg_count: u32,
    pub(crate) literal_count: u32,
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_instruction_stays_small() {
        assert_eq!(size_of::<super::Inst>(), 36);
    }
}

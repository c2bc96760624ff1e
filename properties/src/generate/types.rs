//! The types of generated programs.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int { bits: u32, signed: bool },
    Float { bits: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// A scalar or a vector.
    Lanes(Scalar, u32),
    Matrix {
        columns: u32,
        rows: u32,
    },
    Array(&'static Ty, u32),
    Struct(&'static [Ty]),
}

/// In a buffer, every member, element and column starts at a multiple of this many bytes.
pub const ALIGNMENT: u32 = 16;

pub const BOOL: Ty = Ty::Lanes(Scalar::Bool, 1);
pub const U32: Ty = int(32, false);
pub const I32: Ty = int(32, true);
pub const F32: Ty = float(32);
pub const PAIR: Ty = Ty::Struct(&[I32, U32.with_lanes(2)]);
pub const MATRIX: Ty = Ty::Matrix { columns: 2, rows: 3 };

/// The types of values and variables. Few, and some listed twice, so that they often meet.
pub const MENU: &[Ty] = &[
    U32,
    U32,
    U32,
    U32,
    I32,
    I32,
    I32,
    BOOL,
    BOOL,
    F32,
    int(8, false),
    int(8, true),
    int(16, false),
    int(16, true),
    int(64, false),
    int(64, true),
    float(16),
    float(64),
    BOOL.with_lanes(2),
    U32.with_lanes(2),
    U32.with_lanes(4),
    I32.with_lanes(2),
    I32.with_lanes(3),
    int(16, true).with_lanes(2),
    F32.with_lanes(3),
    MATRIX,
    Ty::Matrix { columns: 2, rows: 2 },
    PAIR,
    Ty::Array(&U32, 4),
    Ty::Array(&I32, 3),
    Ty::Array(&PAIR, 2),
    Ty::Array(&Ty::Array(&I32, 3), 2),
    Ty::Struct(&[BOOL, PAIR, Ty::Array(&U32, 4), MATRIX]),
];

pub const fn int(bits: u32, signed: bool) -> Ty {
    Ty::Lanes(Scalar::Int { bits, signed }, 1)
}

pub const fn float(bits: u32) -> Ty {
    Ty::Lanes(Scalar::Float { bits }, 1)
}

impl Ty {
    /// A scalar or vector with another number of lanes.
    pub const fn with_lanes(self, lanes: u32) -> Self {
        match self {
            Self::Lanes(scalar, _) => Self::Lanes(scalar, lanes),
            _ => panic!("only scalars and vectors have lanes"),
        }
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Array(..) | Self::Struct(_))
    }

    /// Whether it needs a capability for 8- or 16-bit arithmetic.
    pub fn is_narrow(self) -> bool {
        matches!(self, Self::Lanes(Scalar::Int { bits: ..32, .. } | Scalar::Float { bits: 16 }, _))
    }

    pub fn members(self) -> Vec<Self> {
        match self {
            Self::Lanes(_, 1) => Vec::new(),
            Self::Lanes(_, lanes) => vec![self.with_lanes(1); lanes as usize],
            Self::Matrix { columns, rows } => vec![F32.with_lanes(rows); columns as usize],
            Self::Array(&element, length) => vec![element; length as usize],
            Self::Struct(members) => members.to_vec(),
        }
    }

    /// The path to each of its parts and that part's type, starting with the whole.
    pub fn parts(self) -> Vec<(Vec<u32>, Self)> {
        let mut parts = vec![(Vec::new(), self)];
        for (member, index) in self.members().into_iter().zip(0..) {
            let within = member.parts().into_iter();
            parts.extend(within.map(|(path, ty)| ([vec![index], path].concat(), ty)));
        }
        parts
    }

    pub fn contains(self, part: Self) -> bool {
        self == part
            || match self {
                Self::Lanes(..) => self.with_lanes(1) == part,
                Self::Matrix { rows, .. } => F32.with_lanes(rows).contains(part),
                Self::Array(element, _) => element.contains(part),
                Self::Struct(members) => members.iter().any(|member| member.contains(part)),
            }
    }

    /// How many bytes it takes in a buffer.
    pub fn size(self) -> u32 {
        match self {
            Self::Lanes(..) => ALIGNMENT,
            _ => self.members().into_iter().map(Self::size).sum(),
        }
    }
}

//! Types.
//!
//! The type of a value is never a signed integer: ops say how they read their operands. Signed
//! integers only occur inside aggregates, pointers, images and signatures, which the outside sees.

use std::hash::BuildHasher;
use std::ops::Index;

use bitflags::bitflags;
use bytemuck::{Pod, Zeroable};
use hashbrown::{DefaultHashBuilder, HashTable};
use smallvec::SmallVec;
use spirv::StorageClass;

use crate::{Attrs, Value};

/// Names a type of a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Type(u32);

impl Type {
    /// The type of what has no result.
    pub const VOID: Self = Self(0);
    /// A scalar boolean.
    pub const BOOL: Self = Self(1);
    /// A signless 32-bit integer.
    pub const I32: Self = Self(2);

    /// The position among the module's types.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The operands of `OpTypeImage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    /// The type of a texel's components.
    pub texel: Type,
    /// The dimensionality.
    pub dim: spirv::Dim,
    /// 1 for a depth image, 0 for another, 2 if unknown.
    pub depth: u32,
    /// 1 if it has layers.
    pub arrayed: u32,
    /// 1 if it has several samples.
    pub multisampled: u32,
    /// 1 if it is sampled, 2 if it is a storage image.
    pub sampled: u32,
    /// The format in memory.
    pub format: spirv::ImageFormat,
}

/// What a type is made of. A `stride` is the `ArrayStride` decoration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the variants and fields are SPIR-V's, under the same names")]
pub enum TypeKind {
    Void,
    Bool,
    Int {
        bits: u8,
        signed: bool,
    },
    Float {
        bits: u8,
    },
    Vector {
        component: Type,
        count: u32,
    },
    Matrix {
        column: Type,
        count: u32,
    },
    /// The length is a constant, or a specialisation constant.
    Array {
        element: Type,
        length: Value,
        stride: Option<u32>,
    },
    RuntimeArray {
        element: Type,
        stride: Option<u32>,
    },
    Struct {
        members: SmallVec<[Type; 4]>,
    },
    Pointer {
        class: StorageClass,
        pointee: Type,
        stride: Option<u32>,
    },
    Function {
        result: Type,
        params: SmallVec<[Type; 4]>,
    },
    Image(ImageType),
    Sampler,
    SampledImage {
        image: Type,
    },
    /// A SPIR-V type that the IR only carries.
    Opaque {
        opcode: spirv::Op,
        operands: SmallVec<[Value; 4]>,
    },
}

/// The class of a scalar, or of a vector's components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Booleans.
    Bool,
    /// Integers.
    Int,
    /// IEEE 754 floats.
    Float,
    /// The type is not a scalar or vector that the IR computes with.
    Other,
}

bitflags! {
    /// What a value of some type may hold that limits what can be done with it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Contents: u8 {
        /// An 8-bit integer.
        const INT8 = 1;
        /// A 16-bit integer.
        const INT16 = 2;
        /// A 16-bit float.
        const FLOAT16 = 4;
        /// A pointer into a storage buffer.
        const BUFFER_POINTER = 8;
        /// A pointer into workgroup memory.
        const WORKGROUP_POINTER = 16;
        /// An image, sampler, other logical pointer, or the like, which no phi may choose.
        const HANDLE = 32;
        /// A carried type, or a pointer to one.
        const CARRIED = 64;
        /// A pointer that is an address.
        const ADDRESS = 128;
    }
}

impl Contents {
    /// What cannot be in a constant, or has to be carried there.
    pub const NOT_CONSTANT: Self =
        Self::all().difference(Self::INT8.union(Self::INT16).union(Self::FLOAT16));
}

/// A type, with the facts that are asked of it most.
#[derive(Clone, Debug)]
pub struct TypeData {
    /// What it is made of.
    pub kind: TypeKind,
    /// Its name and decorations.
    pub attrs: Attrs,
    /// The class of a scalar or vector.
    pub class: Class,
    /// The width of the components of a scalar, vector or matrix. A boolean's is 1.
    pub bits: u8,
    /// 1 for a scalar, the size of a vector, and 0 for anything else.
    pub lanes: u8,
    /// The type of the components of a scalar, vector or matrix.
    pub component: Type,
    /// The type of a value of this type: the same, but signless if it is an integer or vector.
    pub signless: Type,
    /// What its values may hold.
    pub contents: Contents,
    /// How deeply it nests. A forward pointer counts as a leaf.
    pub depth: u16,
    /// Whether it differs from every other type, however alike.
    pub is_unique: bool,
    /// Whether it is a pointer that was declared before its pointee, which may hold it in turn.
    pub is_forward: bool,
}

/// The types of a module. Equal types have one id, except for the unique ones.
#[derive(Clone, Debug)]
pub struct Types {
    data: Vec<TypeData>,
    interned: HashTable<Type>,
    hasher: DefaultHashBuilder,
}

impl Default for Types {
    fn default() -> Self {
        let (data, interned) = (Vec::with_capacity(32), HashTable::with_capacity(28));
        let mut types = Self { data, interned, hasher: DefaultHashBuilder::default() };
        for kind in [TypeKind::Void, TypeKind::Bool, TypeKind::Int { bits: 32, signed: false }] {
            types.intern(kind);
        }
        types
    }
}

impl Index<Type> for Types {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        &self.data[ty.index()]
    }
}

impl Types {
    /// Every type, used or not.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Type> + use<> {
        (0..self.data.len() as u32).map(Type)
    }

    /// The id of `kind`. A struct is always a new type.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        if matches!(kind, TypeKind::Struct { .. }) {
            return self.unique(kind);
        }
        let hash = self.hasher.hash_one(&kind);
        if let Some(&ty) = self.interned.find(hash, |&ty| self[ty].kind == kind) {
            return ty;
        }
        let ty = self.push(kind);
        let Self { data, interned, hasher } = self;
        interned.insert_unique(hash, ty, |ty| hasher.hash_one(&data[ty.index()].kind));
        ty
    }

    /// A new type, which can have decorations of its own.
    pub fn unique(&mut self, kind: TypeKind) -> Type {
        let ty = self.push(kind);
        self.data[ty.index()].is_unique = true;
        ty
    }

    /// A pointer whose pointee [`Types::complete`] gives later.
    pub fn forward(&mut self, class: StorageClass) -> Type {
        let ty = self.unique(TypeKind::Pointer { class, pointee: Type::VOID, stride: None });
        self.data[ty.index()].is_forward = true;
        ty
    }

    /// Defines a forward pointer. Returns false unless `ty` awaits just such a pointer.
    pub fn complete(&mut self, ty: Type, kind: TypeKind) -> bool {
        let fits = match (self.pointer(ty), &kind) {
            (Some((awaited, Type::VOID)), &TypeKind::Pointer { class, pointee, .. }) => {
                self[ty].is_forward && class == awaited && self.is_aggregate(pointee)
            }
            _ => false,
        };
        if fits {
            self.data[ty.index()].kind = kind;
        }
        fits
    }

    /// Sets a type's name and decorations. Only a unique type may have decorations.
    pub fn set_attrs(&mut self, ty: Type, attrs: Attrs) {
        self.data[ty.index()].attrs = attrs;
    }

    /// Records that a carried type has others among its operands, which only the module can see.
    pub(crate) fn set_depth(&mut self, ty: Type, depth: u16) {
        self.data[ty.index()].depth = depth;
    }

    /// A vector of `lanes` components, or the scalar itself for one lane.
    pub fn vector(&mut self, component: Type, lanes: u8) -> Type {
        match lanes {
            1 => component,
            _ => self.intern(TypeKind::Vector { component, count: lanes.into() }),
        }
    }

    /// A pointer with no stride.
    pub fn pointer_to(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.intern(TypeKind::Pointer { class, pointee, stride: None })
    }

    /// The storage class and pointee of a pointer.
    #[inline]
    pub fn pointer(&self, ty: Type) -> Option<(StorageClass, Type)> {
        match self[ty].kind {
            TypeKind::Pointer { class, pointee, .. } => Some((class, pointee)),
            _ => None,
        }
    }

    /// The result and parameter types of a signature.
    #[inline]
    pub fn signature(&self, ty: Type) -> Option<(Type, &[Type])> {
        match &self[ty].kind {
            TypeKind::Function { result, params } => Some((*result, params)),
            _ => None,
        }
    }

    /// Whether it is a signed integer, or a vector of them.
    #[inline]
    pub fn is_signed(&self, ty: Type) -> bool {
        self[ty].signless != ty
    }

    /// Whether there are values of this type.
    #[inline]
    pub fn is_data(&self, ty: Type) -> bool {
        !matches!(self[ty].kind, TypeKind::Void | TypeKind::Function { .. })
    }

    /// Whether it is a struct or array.
    #[inline]
    pub fn is_aggregate(&self, ty: Type) -> bool {
        use TypeKind::{Array, RuntimeArray, Struct};
        matches!(self[ty].kind, Struct { .. } | Array { .. } | RuntimeArray { .. })
    }

    /// The type of a composite's member. Only a struct's `index` is checked.
    #[inline]
    pub fn member(&self, ty: Type, index: u32) -> Option<Type> {
        match &self[ty].kind {
            TypeKind::Struct { members } => members.get(index as usize).copied(),
            TypeKind::Vector { component: element, .. }
            | TypeKind::Matrix { column: element, .. }
            | TypeKind::Array { element, .. }
            | TypeKind::RuntimeArray { element, .. } => Some(*element),
            _ => None,
        }
    }

    fn push(&mut self, kind: TypeKind) -> Type {
        let signless = match kind {
            TypeKind::Int { bits, signed: true } => Some(TypeKind::Int { bits, signed: false }),
            TypeKind::Vector { component, count: count @ 2..=4 } if self.is_signed(component) => {
                Some(TypeKind::Vector { component: self[component].signless, count })
            }
            _ => None,
        };
        let signless = signless.map(|kind| self.intern(kind));
        let ty = Type(self.data.len() as u32);
        let (class, bits, lanes, component) = match kind {
            TypeKind::Bool => (Class::Bool, 1, 1, ty),
            TypeKind::Int { bits, .. } => (Class::Int, bits, 1, ty),
            TypeKind::Float { bits } => (Class::Float, bits, 1, ty),
            TypeKind::Vector { component, count: count @ 2..=4 } if self[component].lanes == 1 => {
                (self[component].class, self[component].bits, count as u8, component)
            }
            TypeKind::Matrix { column, .. } => {
                (Class::Other, self[column].bits, 0, self[column].component)
            }
            _ => (Class::Other, 0, 0, Type::VOID),
        };
        let mut depth = 0;
        let mut inner = Contents::empty();
        kind.for_each_part(|part| {
            depth = depth.max(self[part].depth.saturating_add(1));
            inner |= self[part].contents;
        });
        self.data.push(TypeData {
            contents: contents(&kind, inner),
            kind,
            attrs: Attrs::NONE,
            class,
            bits,
            lanes,
            component,
            signless: signless.unwrap_or(ty),
            depth,
            is_unique: false,
            is_forward: false,
        });
        ty
    }
}

impl TypeKind {
    /// Visits the types that this one names directly.
    pub fn for_each_part(&self, mut visit: impl FnMut(Type)) {
        match self {
            Self::Vector { component: part, .. }
            | Self::Matrix { column: part, .. }
            | Self::Array { element: part, .. }
            | Self::RuntimeArray { element: part, .. }
            | Self::Pointer { pointee: part, .. }
            | Self::Image(ImageType { texel: part, .. })
            | Self::SampledImage { image: part } => visit(*part),
            Self::Struct { members } => members.iter().copied().for_each(visit),
            Self::Function { result, params } => {
                visit(*result);
                params.iter().copied().for_each(visit);
            }
            _ => {}
        }
    }

    /// Whether SPIR-V allows only one such type, so that it can have no annotations.
    pub fn is_basic(&self) -> bool {
        use TypeKind::{Bool, Float, Function, Int, Matrix, Vector, Void};
        matches!(
            self,
            Void | Bool
                | Int { .. }
                | Float { .. }
                | Vector { .. }
                | Matrix { .. }
                | Function { .. }
        )
    }

    /// The values that this type names directly.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Array { length, .. } => std::slice::from_ref(length),
            Self::Opaque { operands, .. } => operands,
            _ => &[],
        }
    }
}

/// What a type holds, given what its parts hold.
fn contents(kind: &TypeKind, inner: Contents) -> Contents {
    use spirv::Op::{
        TypeCooperativeMatrixKHR, TypeCooperativeMatrixNV, TypeFloat, TypeVectorIdEXT,
    };
    match *kind {
        TypeKind::Int { bits: 8, .. } => Contents::INT8,
        TypeKind::Int { bits: 16, .. } => Contents::INT16,
        TypeKind::Float { bits: 16 } => Contents::FLOAT16,
        TypeKind::Vector { count: ..2 | 5.., .. } => inner | Contents::CARRIED,
        TypeKind::Pointer { class, .. } => {
            (inner & Contents::CARRIED)
                | match class {
                    StorageClass::PhysicalStorageBuffer => Contents::ADDRESS,
                    StorageClass::StorageBuffer => Contents::BUFFER_POINTER,
                    StorageClass::Workgroup => Contents::WORKGROUP_POINTER,
                    _ => Contents::HANDLE,
                }
        }
        TypeKind::Opaque {
            opcode: TypeFloat | TypeCooperativeMatrixKHR | TypeCooperativeMatrixNV | TypeVectorIdEXT,
            ..
        } => Contents::CARRIED,
        TypeKind::Opaque { .. } => Contents::CARRIED | Contents::HANDLE,
        TypeKind::Image(_)
        | TypeKind::Sampler
        | TypeKind::SampledImage { .. }
        | TypeKind::RuntimeArray { .. } => inner | Contents::HANDLE,
        _ => inner,
    }
}

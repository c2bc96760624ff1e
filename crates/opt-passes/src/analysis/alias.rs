//! Whether two pointers can lead to the same memory.
//!
//! Two variables are apart unless the module says that they alias. Two buffers may be one unless
//! the module says that they are not. Within one object, indices decide, and they are taken to be in
//! bounds.

use smallvec::SmallVec;
use spirv::{Decoration, StorageClass};
use umbrir_ir_core::{Module, Op, Type, TypeKind, Value};

/// A coarse set of memory. Pointers whose footprints do not meet are apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint(u64);

impl Footprint {
    /// All memory.
    pub const ALL: Self = Self(u64::MAX);
    /// What only the invocation itself can see.
    const OWN: Self = Self(0xffff_ffff);
    /// What something other than the invocation can see.
    pub const VISIBLE: Self = Self(!Self::OWN.0);
    /// What other invocations of the workgroup can write.
    pub const SHARED: Self = Self(0xff << 32);
    const OUTPUTS: Self = Self(0xffff << 40);
    const BUFFERS: Self = Self(0xff << 56);

    /// Whether the two have anything in common.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// The union of the two.
    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// What a pointer may lead to.
    pub fn of(m: &Module, pointer: Value) -> Self {
        let root = m.root(pointer);
        let group = match m.pointer(pointer) {
            Some((StorageClass::Function | StorageClass::Private, _)) => Self::OWN,
            Some((StorageClass::Workgroup, _)) => Self::SHARED,
            Some((StorageClass::Output, _)) => Self::OUTPUTS,
            Some((
                StorageClass::StorageBuffer
                | StorageClass::Uniform
                | StorageClass::PhysicalStorageBuffer,
                _,
            )) => Self::BUFFERS,
            _ => return Self::VISIBLE,
        };
        if !is_exclusive(m, root) {
            return group;
        }
        Self(1 << (group.0.trailing_zeros() + root.index() as u32 % group.0.count_ones()))
    }
}

/// Whether `root` is a variable that shares its memory with no other.
fn is_exclusive(m: &Module, root: Value) -> bool {
    let has =
        |attrs, decoration| m.is_decorated(attrs) && m.decoration(attrs, decoration).is_some();
    match m.pointer(root).filter(|_| m.op(root) == Op::Var) {
        Some((StorageClass::Function | StorageClass::Private | StorageClass::Output, _)) => {
            !has(m[root].attrs, Decoration::Aliased)
        }
        // Workgroup variables with an explicit layout all start at the same address.
        Some((StorageClass::Workgroup, ty)) => {
            !has(m[root].attrs, Decoration::Aliased) && !has(m[ty].attrs, Decoration::Block)
        }
        Some((StorageClass::StorageBuffer | StorageClass::Uniform, _)) => {
            has(m[root].attrs, Decoration::Restrict)
        }
        _ => false,
    }
}

/// A pointer as an object and a path into it.
#[derive(Clone, Debug)]
pub struct Place {
    root: Value,
    indices: SmallVec<[Value; 4]>,
    /// What it may lead to.
    pub footprint: Footprint,
}

/// An index as a value plus a constant.
fn split_index(m: &Module, index: Value) -> (Value, i64) {
    let offset = |value| m.splat_int(value).map(|it| it.s);
    match (offset(index), m.matches(index, Op::Iadd)) {
        (Some(constant), _) => (Value::NONE, constant),
        (_, Some([base, constant] | [constant, base])) if let Some(constant) = offset(constant) => {
            (base, constant)
        }
        _ => (index, 0),
    }
}

impl Place {
    /// The place that `pointer` leads to.
    pub fn of(m: &Module, pointer: Value) -> Self {
        let (mut root, mut indices) = (pointer, SmallVec::new());
        while m.op(root).is_chain() {
            indices.insert_from_slice(0, &m.args(root)[1..]);
            root = m.args(root)[0];
        }
        Self { root, indices, footprint: Footprint::of(m, root) }
    }

    /// The indices that lead from this place to `inner`, if that is within it.
    pub fn path_to<'a>(&self, inner: &'a Self) -> Option<&'a [Value]> {
        (self.root == inner.root).then(|| inner.indices.strip_prefix(&self.indices[..]))?
    }

    /// Whether the two may have memory in common.
    pub fn may_overlap(&self, m: &Module, other: &Self) -> bool {
        if !self.footprint.meets(other.footprint) {
            return false;
        }
        if self.root != other.root {
            let are_variables = m.op(self.root) == Op::Var && m.op(other.root) == Op::Var;
            return !(are_variables && is_exclusive(m, self.root) && is_exclusive(m, other.root));
        }
        // The buffers of one array may overlap in any way.
        let is_array = |(_, ty): (_, Type)| {
            matches!(m[ty].kind, TypeKind::Array { .. } | TypeKind::RuntimeArray { .. })
        };
        let is_buffer_array =
            self.footprint.meets(Footprint::BUFFERS) && m.pointer(self.root).is_some_and(is_array);
        if is_buffer_array && self.indices.first() != other.indices.first() {
            return true;
        }
        !self.indices.iter().zip(&other.indices).any(|(&a, &b)| {
            let (a, b) = (split_index(m, a), split_index(m, b));
            a.0 == b.0 && a.1 != b.1
        })
    }
}

//! Which types hold resources, and which instructions Vulkan does not allow.

use spirv::{Capability, StorageClass};
use umbrir_ir_core::{Module, Op, Type, TypeKind, Value, Values};

use super::offsets;

/// A longer array is never taken apart just because it holds resources.
const LENGTH_LIMIT: u32 = 64;
/// Nor is an aggregate that would come apart into more pieces than this.
const PIECE_LIMIT: u32 = 1024;

#[derive(Clone, Copy, Default)]
struct Facts {
    has_resource: bool,
    /// How many pieces it comes apart into, or zero if it stays whole.
    pieces: u32,
}

/// A resource is an image, sampler or acceleration structure, or a pointer that the module may not
/// keep in memory, which is how DXC holds a buffer.
pub struct Resources(Vec<Facts>);

impl Resources {
    pub fn new(m: &Module) -> Self {
        let barred = m.barred_from_phis() - m.storage_only();
        let mut all = Self(Vec::with_capacity(m.types.iter().len()));
        for ty in m.types.iter() {
            let may_hold = m[ty].contents.intersects(barred);
            all.0.push(if may_hold { all.classify(m, ty) } else { Facts::default() });
        }
        all
    }

    fn classify(&self, m: &Module, ty: Type) -> Facts {
        let pieces_of = |member: &Type| self.0[member.index()].pieces.max(1);
        let (has_resource, pieces) = match &m[ty].kind {
            TypeKind::Struct { members } => {
                (members.iter().any(|&it| self.are_in(it)), members.iter().map(pieces_of).sum())
            }
            TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } => {
                let length = m.member_count(ty).filter(|&length| length <= LENGTH_LIMIT);
                (self.are_in(*element), length.unwrap_or(0) * pieces_of(element))
            }
            TypeKind::Opaque { opcode, .. } => {
                (*opcode == spirv::Op::TypeAccelerationStructureKHR, 0)
            }
            TypeKind::Function { .. } => (false, 0),
            _ => (true, 0),
        };
        Facts {
            has_resource,
            pieces: if has_resource && pieces <= PIECE_LIMIT { pieces } else { 0 },
        }
    }

    /// Whether a value of this type is or holds a resource.
    #[inline]
    pub fn are_in(&self, ty: Type) -> bool {
        self.0.get(ty.index()).is_some_and(|it| it.has_resource)
    }

    /// Whether `pointer` leads to a resource, or to something that holds one.
    pub fn are_behind(&self, m: &Module, pointer: Value) -> bool {
        m.pointer(pointer).is_some_and(|(_, ty)| self.are_in(ty))
    }

    /// Whether it is an aggregate with a resource that is small enough to take apart.
    pub fn is_divisible(&self, ty: Type) -> bool {
        self.0.get(ty.index()).is_some_and(|it| it.pieces > 0)
    }

    /// Whether Vulkan does not allow `inst`, in a way that legalisation may mend.
    #[inline]
    pub fn is_offence(&self, m: &Module, inst: Value) -> bool {
        let first = || m.args(inst)[0];
        match m.op(inst) {
            Op::Store => self.are_in(m.ty(m.args(inst)[1])),
            Op::Load => self.are_in(m.ty(inst)) && is_own_memory(m, first()),
            Op::CopyMemory => self.are_behind(m, first()),
            Op::Select => self.are_in(m.ty(inst)),
            Op::Opaque => m.cast_pointer(inst).is_some(),
            Op::Call => {
                let ty = m.ty(inst);
                self.are_in(ty) && (m.types.is_aggregate(ty) || m.pointer(inst).is_some())
                    || m.args(inst).iter().any(|&arg| !self.may_be_passed(m, arg))
            }
            op if needs_original(op) => is_own_memory(m, first()),
            _ => offsets::is_offence(m, inst),
        }
    }

    fn may_be_passed(&self, m: &Module, arg: Value) -> bool {
        match m.pointer(arg) {
            Some((StorageClass::Uniform, _)) => false,
            Some((StorageClass::StorageBuffer, _)) => !self.are_in(m.ty(arg)),
            Some((StorageClass::Function | StorageClass::Private, _)) => !m.op(arg).is_chain(),
            _ => true,
        }
    }
}

/// Whether the first operand of `op` must point to the image or input itself, not to a copy.
#[inline]
pub fn needs_original(op: Op) -> bool {
    use Op::{InterpDerefAtCentroid, InterpDerefAtOffset, InterpDerefAtSample, TexelPointer};
    matches!(op, TexelPointer | InterpDerefAtCentroid | InterpDerefAtSample | InterpDerefAtOffset)
}

/// Whether `pointer` leads into a local or private variable.
pub fn is_own_memory(m: &Module, pointer: Value) -> bool {
    matches!(m.pointer(pointer), Some((StorageClass::Function | StorageClass::Private, _)))
}

/// The functions that have an offence, if any does.
pub fn offenders(m: &Module) -> Option<Values> {
    // That makes images and samplers ordinary values.
    if m.capabilities.contains(&Capability::BindlessTextureNV) {
        return None;
    }
    let resources = Resources::new(m);
    let offends = |&function: &Value| m.body(function).any(|inst| resources.is_offence(m, inst));
    Some(m.functions.iter().copied().filter(offends).collect()).filter(|it: &Values| !it.is_empty())
}

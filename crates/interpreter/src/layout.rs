//! Where things are in memory that has an explicit layout.

use umbrir_ir_core::spirv::Decoration;
use umbrir_ir_core::{Module, Note, Type, TypeKind};

use crate::program::Program;
use crate::{Result, Stop};

/// A position in a buffer. A matrix's layout belongs to the struct member that holds it, and not
/// to its type, so it travels with the position.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    pub offset: u64,
    pub matrix_stride: u32,
    pub is_row_major: bool,
}

/// Reads the decorations of a struct's members. One without an offset has no placement.
pub fn member_placements(m: &Module, ty: Type, members: &[Type]) -> Vec<Option<Placement>> {
    let mut found = vec![(false, Placement::default()); members.len()];
    for annotation in m.annotations(m[ty].attrs) {
        let Some(index) = annotation.member.map(|it| it as usize) else { continue };
        let Some((has_offset, placement)) = found.get_mut(index) else { continue };
        match (annotation.note, annotation.words) {
            (Note::Decoration(Decoration::Offset, _), &[offset]) => {
                (*has_offset, placement.offset) = (true, offset.into());
            }
            (Note::Decoration(Decoration::MatrixStride, _), &[stride]) => {
                placement.matrix_stride = stride;
            }
            (Note::Decoration(Decoration::RowMajor, _), _) => {
                let held = without_arrays(m, members[index]);
                placement.is_row_major = matches!(m[held].kind, TypeKind::Matrix { .. });
            }
            _ => {}
        }
    }
    found.into_iter().map(|(has_offset, placement)| has_offset.then_some(placement)).collect()
}

/// The type of an array's elements.
pub fn element_of(m: &Module, ty: Type) -> Option<Type> {
    match m[ty].kind {
        TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element, .. } => Some(element),
        _ => None,
    }
}

/// What is left of a type once all levels of array are taken off.
pub fn without_arrays(m: &Module, mut ty: Type) -> Type {
    while let Some(element) = element_of(m, ty) {
        ty = element;
    }
    ty
}

/// How many bytes a scalar or an address takes.
pub fn byte_size(m: &Module, scalar: Type) -> usize {
    if m.types.pointer(scalar).is_some() { 8 } else { m[scalar].bits.div_ceil(8).into() }
}

pub fn no_layout() -> Stop {
    Stop::Invalid("a type in a buffer lacks an Offset, ArrayStride or MatrixStride".into())
}

impl Program<'_> {
    /// Where a member is, given where its composite is.
    pub fn place_member(&self, ty: Type, at: Placement, index: u64) -> Result<Placement> {
        let component = byte_size(self.m, ty) as u32;
        let stride = match self.m[ty].kind {
            TypeKind::Struct { .. } => {
                let member = self.placement(ty, index).ok_or_else(no_layout)?;
                return Ok(Placement { offset: at.offset.wrapping_add(member.offset), ..member });
            }
            TypeKind::Array { stride, .. } | TypeKind::RuntimeArray { stride, .. } => stride,
            TypeKind::Matrix { .. } if at.is_row_major => Some(component),
            TypeKind::Vector { .. } if !at.is_row_major => Some(component),
            _ => Some(at.matrix_stride),
        };
        let stride = stride.filter(|&stride| stride != 0).ok_or_else(no_layout)?;
        Ok(Placement { offset: at.offset.wrapping_add(index.wrapping_mul(stride.into())), ..at })
    }

    /// Visits the offset and type of each scalar and address in a value, in the order of its cells.
    pub fn for_each_scalar(
        &self,
        ty: Type,
        at: Placement,
        visit: &mut impl FnMut(u64, Type) -> Result,
    ) -> Result {
        if self.size(ty)? == 0 {
            return Ok(());
        }
        let Some(length) = self.length(ty) else {
            return match byte_size(self.m, ty) {
                0 => Err(Stop::Unsupported("a handle or a carried type in a buffer".into())),
                _ => visit(at.offset, ty),
            };
        };
        (0..length).try_for_each(|index| {
            let (member, _) = self.member(ty, index).expect("the index is below the length");
            self.for_each_scalar(member, self.place_member(ty, at, index)?, visit)
        })
    }
}

//! The counter that glslang passes along with a structured buffer, and forgets to lay out.

use spirv::{Decoration, StorageClass};
use umbrir_ir_core::{Annotation, Form, Module, Note, TypeKind};

/// Puts the only member of a buffer at offset zero, unless it has an offset.
pub fn lay_out(m: &mut Module) {
    let note = Note::Decoration(Decoration::Offset, Form::Words);
    for variable in m.variables.clone() {
        if let Some((StorageClass::Uniform | StorageClass::StorageBuffer, block)) =
            m.pointer(variable)
            && matches!(&m[block].kind, TypeKind::Struct { members } if members.len() == 1)
            && m.annotations(m[block].attrs).all(|it| it.note != note)
        {
            let attrs =
                m.annotate(Annotation { note, member: Some(0), words: &[0] }, m[block].attrs);
            m.types.set_attrs(block, attrs);
        }
    }
}

//! Removes names, source lines and source text.

use hashbrown::HashMap;
use spirv::Op as S;
use umbrir_ir_core::{Attrs, Module, Note, Progress};

/// Runs the pass.
pub fn run(m: &mut Module) -> Progress {
    let (mut preamble, mut progress) = (std::mem::take(&mut m.preamble), false);
    progress |= preamble
        .extract_if(.., |inst| m.carried_opcode(*inst) != Some(S::SamplerImageAddressingModeNV))
        .count()
        > 0;
    m.preamble = preamble;
    let mut stripped = HashMap::new();
    let mut strip = |m: &mut Module, attrs: Attrs| {
        let kept = match attrs {
            _ if !m.is_decorated(attrs) => Attrs::NONE,
            _ => *stripped.entry(attrs).or_insert_with(|| {
                m.retain_annotations(attrs, |it| matches!(it.note, Note::Decoration(..)))
            }),
        };
        progress |= kept != attrs;
        kept
    };
    for value in m.values() {
        m[value].attrs = strip(m, m[value].attrs);
    }
    for ty in m.types.iter() {
        let attrs = strip(m, m[ty].attrs);
        m.types.set_attrs(ty, attrs);
    }
    Progress(progress)
}

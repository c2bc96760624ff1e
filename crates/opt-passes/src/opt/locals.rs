//! What `localise`, `split` and `promote` agree on about the uses of a variable.

use spirv::{Decoration, MemoryAccess};
use umbrir_ir_core::{Builder, Contents, Module, Op, Rewrite, Value};

/// Whether `inst` is a load or store that does nothing else with its operand at `index` than
/// access it, as a whole and in the ordinary way.
#[inline]
pub fn is_plain_access(m: &Module, inst: Value, index: usize) -> bool {
    let hints = (MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL).bits();
    matches!(m.op(inst), Op::Load | Op::Store)
        && index == 0
        && m.literals(inst).first().is_none_or(|mask| mask & !hints == 0)
}

/// Whether a variable's accesses may be rewritten.
pub fn is_ordinary(m: &Module, variable: Value) -> bool {
    let attrs = m[variable].attrs;
    !m.is_decorated(attrs) || m.decoration(attrs, Decoration::Volatile).is_none()
}

/// Turns a copy to or from a local variable into a load and a store.
pub fn expand_copy(b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
    let [target, source] = b.matches(inst, Op::CopyMemory)?;
    let is_local = |pointer| b.op(b.root(pointer)) == Op::Var && b.is_local(b.root(pointer));
    let is_loadable =
        !b[b.pointer(source)?.1].contents.intersects(Contents::HANDLE | b.storage_only());
    if !b.literals(inst).is_empty() || !is_loadable || !is_local(target) && !is_local(source) {
        return None;
    }
    let value = b.load(source, &[], &[]);
    b.store(target, value, &[], &[]);
    Some(Rewrite::Remove)
}

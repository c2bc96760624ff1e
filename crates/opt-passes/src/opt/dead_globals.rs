//! Removes the functions, global variables and constants that nothing uses, and with them the
//! types that only they refer to.
//!
//! What the API can see stays by default, used or not: inputs, outputs, bindings, push constants,
//! specialisation constants and exports.

use spirv::{BuiltIn, Decoration, StorageClass};
use umbrir_ir_core::{Module, Note, Op, Progress, Table, Type, Value};

/// Whether something outside the module may refer to a function, variable or constant.
pub(super) fn is_visible(m: &Module, global: Value) -> bool {
    let attrs = m[global].attrs;
    match m.op(global) {
        Op::Function => m.decoration(attrs, Decoration::LinkageAttributes).is_some(),
        Op::Var => {
            let is_internal = matches!(
                m.pointer(global),
                Some((StorageClass::Private | StorageClass::Workgroup, _))
            );
            !is_internal || m.decoration(attrs, Decoration::LinkageAttributes).is_some()
        }
        Op::Opaque => true,
        _ => m.is_decorated(attrs),
    }
}

/// Deletes the globals that `keep` refuses, along with every mention of them.
pub(super) fn retain(m: &mut Module, keep: impl Fn(Value) -> bool) -> Progress {
    let mut dead = Vec::new();
    for list in [&mut m.functions, &mut m.variables, &mut m.constants] {
        dead.extend(list.extract_if(.., |global| !keep(*global)));
    }
    if dead.is_empty() {
        return Progress(false);
    }
    dead.into_iter().for_each(|global| m.remove(global));
    m.entry_points.iter_mut().for_each(|entry| entry.interface.retain(|&variable| keep(variable)));
    m.modes.retain(|mode| keep(mode.function));
    m.drop_orphans();
    Progress(true)
}

/// Whether a visible global that no code uses makes no difference to the pipeline either.
fn is_optional(m: &Module, global: Value) -> bool {
    let has = |decoration| m.decoration(m[global].attrs, decoration);
    // Merely declaring one of these makes a fragment shader run for each sample.
    let built_in = has(Decoration::BuiltIn).and_then(|words| BuiltIn::from_u32(*words.first()?));
    let is_per_sample = |attrs| {
        m.annotations(attrs).any(|it| matches!(it.note, Note::Decoration(Decoration::Sample, _)))
    };
    match m.pointer(global).filter(|_| m.op(global) == Op::Var) {
        _ if has(Decoration::LinkageAttributes).is_some() => false,
        Some((StorageClass::Input, ty)) => {
            !matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
                && !is_per_sample(m[global].attrs)
                && !is_per_sample(m[ty].attrs)
        }
        // The next stage may have an input for an output, and a payload has to match its caller's.
        Some((class, _)) => matches!(
            class,
            StorageClass::Uniform
                | StorageClass::UniformConstant
                | StorageClass::StorageBuffer
                | StorageClass::PushConstant
        ),
        None => m.op(global) == Op::SpecConst,
    }
}

/// Runs the pass.
pub fn run(module: &mut Module) -> Progress {
    remove_unused(module, is_visible)
}

/// Runs the pass, also removing the inputs, bindings, push constants and specialisation constants
/// that nothing uses.
pub fn run_with_interface(module: &mut Module) -> Progress {
    remove_unused(module, |m, global| is_visible(m, global) && !is_optional(m, global))
}

fn remove_unused(module: &mut Module, is_root: impl Fn(&Module, Value) -> bool) -> Progress {
    let m = &*module;
    let globals = || m.functions.iter().chain(&m.variables).chain(&m.constants).copied();
    let is_entry = |global| matches!(&m.entry_points[..], [only] if only.function == global);
    if globals().all(|global| is_entry(global) || is_root(m, global)) {
        return Progress(false);
    }
    let roots = || {
        globals().filter(|&it| is_root(m, it)).chain(m.entry_points.iter().map(|it| it.function))
    };
    let mut marker = Marker {
        m,
        is_live: Table::new(m),
        live_types: vec![false; m.types.iter().len()],
        pending: Vec::new(),
    };
    let mode_operands = m.modes.iter().flat_map(|mode| mode.values.iter().copied());
    roots().chain(mode_operands).chain(m.decoration_values()).for_each(|root| marker.value(root));
    m.metadata.iter().for_each(|&inst| marker.uses_of(inst));
    while let Some(value) = marker.pending.pop() {
        marker.uses_of(value);
        if m.op(value) == Op::Function {
            m.body(value).for_each(|inst| marker.uses_of(inst));
        }
    }
    let is_live = marker.is_live;
    retain(module, |global| is_live[global])
}

struct Marker<'m> {
    m: &'m Module,
    is_live: Table<bool>,
    live_types: Vec<bool>,
    pending: Vec<Value>,
}

impl Marker<'_> {
    #[inline]
    fn value(&mut self, value: Value) {
        if !self.m.is_local(value) && !std::mem::replace(&mut self.is_live[value], true) {
            self.pending.push(value);
        }
    }

    #[inline]
    fn uses_of(&mut self, inst: Value) {
        let m = self.m;
        // Types only matter for the constants in them.
        if !m.constants.is_empty() {
            self.ty(m.ty(inst));
        }
        if m.op(inst) == Op::Call {
            self.value(m[inst].link);
        }
        for &arg in m.args(inst) {
            if m.op(inst) != Op::NonSemantic || !matches!(m.op(arg), Op::Function | Op::Var) {
                self.value(arg);
            }
        }
    }

    fn ty(&mut self, ty: Type) {
        // Forward pointers can make a chain of types of any length.
        let mut pending = smallvec::SmallVec::<[Type; 8]>::from_slice(&[ty]);
        while let Some(ty) = pending.pop() {
            if !std::mem::replace(&mut self.live_types[ty.index()], true) {
                let kind = &self.m[ty].kind;
                kind.for_each_part(|part| pending.push(part));
                kind.operands().iter().for_each(|&operand| self.value(operand));
            }
        }
    }
}

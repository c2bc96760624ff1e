//! Checks what stands outside the functions.

use super::{Fault, VerifyError};
use crate::{Kind, Module, Op, Table, Value};

/// The module-level values that are declared so far.
pub struct Globals(Table<bool>);

impl Globals {
    /// Whether `value` can be an operand anywhere. Operands of the kind that is interned need no
    /// declaration, and were checked when they were made.
    pub fn has(&self, m: &Module, value: Value) -> bool {
        let op = m.op(value);
        self.0[value]
            || op.kind() == Kind::Operand
                && !matches!(op, Op::Removed | Op::Forward | Op::SpecConst)
    }

    /// Whether `value` is allowed as an operand of `inst`. Only carried instructions take names.
    pub fn suits(m: &Module, inst: Value, value: Value) -> bool {
        match m.op(value) {
            Op::NonSemantic => m.op(inst) == Op::NonSemantic,
            _ if m.may_be_named(value) => m.op(inst).is_carried(),
            _ => m.ty(value) != crate::Type::VOID,
        }
    }

    fn check(&self, m: &Module, inst: Value) -> Result<(), VerifyError> {
        let stray = |&arg: &Value| !self.has(m, arg) || !Self::suits(m, inst, arg);
        match m.args(inst).iter().position(stray) {
            Some(index) => Err(m.fault(inst, Fault::OutOfScope(index))),
            None => m.check_types(inst).map_err(|error| m.fault(inst, error)),
        }
    }
}

pub fn verify(m: &Module) -> Result<Globals, VerifyError> {
    let mut globals = Globals(Table::new(m));
    for &inst in &m.preamble {
        m.require(
            m.op(inst) == Op::Opaque,
            inst,
            "only carried instructions can be in the preamble",
        )?;
        globals.check(m, inst)?;
    }
    for &constant in &m.constants {
        let info = m.info(constant);
        let allowed = info.is_pure()
            || matches!(m.op(constant), Op::Const | Op::SpecConst | Op::Composite | Op::Null)
            || m.op(constant) == Op::Opaque;
        m.require(allowed, constant, "it is not a constant expression")?;
        globals.check(m, constant)?;
        globals.0[constant] = true;
    }
    for &variable in &m.variables {
        m.require(
            matches!(m.op(variable), Op::Var | Op::Opaque),
            variable,
            "it is not a variable",
        )?;
        globals.check(m, variable)?;
        globals.0[variable] = true;
    }
    // These may refer to each other in any order.
    for &value in m.functions.iter().chain(&m.metadata) {
        globals.0[value] = true;
    }
    for &inst in &m.metadata {
        m.require(m.op(inst) == Op::NonSemantic, inst, "metadata must be non-semantic")?;
        globals.check(m, inst)?;
    }

    let is_function = |value: Value| globals.has(m, value) && m.op(value) == Op::Function;
    for entry in &m.entry_points {
        let starts = is_function(entry.function) && m.has_code(entry.function);
        m.require(starts, entry.function, "an entry point must be a function with code")?;
        for &variable in &entry.interface {
            let listed = globals.0[variable] && matches!(m.op(variable), Op::Var | Op::Opaque);
            m.require(listed, variable, "an interface lists global variables only")?;
        }
    }
    for mode in &m.modes {
        m.require(is_function(mode.function), mode.function, "a mode must belong to a function")?;
        for &value in &mode.values {
            m.require(globals.has(m, value), value, "a mode's operands must be at module level")?;
        }
    }
    for value in m.decoration_values() {
        m.require(globals.has(m, value), value, "a decoration's operands must be at module level")?;
    }
    m.require(
        !m.has_tangled_types(),
        Value::NONE,
        "too many types have decorations that name types",
    )?;
    Ok(globals)
}

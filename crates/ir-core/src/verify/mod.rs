//! The verifier. A module that passes can be given to any pass or writer.

mod function;
mod globals;
pub(crate) mod shapes;
mod typing;

use thiserror::Error;
pub use typing::TypeError;

use crate::{CallGraph, Module, Value};

/// Why a module is not valid IR.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("`{op}`: {fault}")]
pub struct VerifyError {
    /// The instruction at fault.
    pub inst: Value,
    /// The name of its op.
    pub op: &'static str,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What the verifier objected to.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Fault {
    /// Types do not fit.
    #[error(transparent)]
    Type(#[from] TypeError),
    /// An operand is not in scope.
    #[error("operand {0} is not in scope")]
    OutOfScope(usize),
    /// Something stands where it may not.
    #[error("{0}")]
    Misplaced(&'static str),
    /// An exit or return passes other values than its target takes.
    #[error("the values do not fit their target's parameters")]
    Arguments,
    /// A function calls itself.
    #[error("the call is recursive")]
    Recursion,
}

impl Module {
    /// Checks types, scopes and structure.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let globals = globals::verify(self)?;
        function::verify_all(self, &globals)?;
        CallGraph::new(self).map(drop).map_err(|cycle| self.fault(cycle.call, Fault::Recursion))
    }

    fn fault(&self, inst: Value, fault: impl Into<Fault>) -> VerifyError {
        VerifyError { inst, op: self.info(inst).name, fault: fault.into() }
    }

    fn require(&self, holds: bool, inst: Value, rule: &'static str) -> Result<(), VerifyError> {
        if holds { Ok(()) } else { Err(self.fault(inst, Fault::Misplaced(rule))) }
    }
}

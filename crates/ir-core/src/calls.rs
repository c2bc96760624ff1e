//! The call graph.

use hashbrown::HashMap;

use crate::{Module, Op, Value};

/// A function that calls itself, directly or not, which no shader may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recursion {
    /// A call on the cycle.
    pub call: Value,
}

/// Which functions refer to which.
#[derive(Clone, Debug)]
pub struct CallGraph {
    /// The functions, each after all that it calls.
    pub callees_first: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Open,
    Done,
}

impl CallGraph {
    /// Orders the functions of `module`.
    pub fn new(module: &Module) -> Result<Self, Recursion> {
        let mut callees_first = Vec::with_capacity(module.functions.len());
        let mut visits = HashMap::with_capacity(module.functions.len());
        let mut stack = Vec::new();
        let calls = |function| module.body(function).filter(|&inst| module.op(inst) == Op::Call);
        for &root in &module.functions {
            if visits.try_insert(root, Visit::Open).is_ok() {
                stack.push((root, calls(root)));
            }
            while let Some((function, pending)) = stack.last_mut() {
                let Some(call) = pending.next() else {
                    visits.insert(*function, Visit::Done);
                    callees_first.push(*function);
                    stack.pop();
                    continue;
                };
                let callee = module[call].link;
                match visits.try_insert(callee, Visit::Open) {
                    Ok(_) => stack.push((callee, calls(callee))),
                    Err(seen) if *seen.entry.get() == Visit::Open => {
                        return Err(Recursion { call });
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(Self { callees_first })
    }
}

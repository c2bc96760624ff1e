//! A host that shows each value.

use std::fmt::Write;

use umbrir_ir_core::{Module, Op, Value, text};

use crate::memory::Pointer;
use crate::{Host, Step};

/// Makes a line for each instruction that is executed, such as `%4 = iadd  0: 7  1: 9`.
///
/// Values have the numbers that the text form gives them. Each active invocation is followed by
/// its result, or by what it stores. A pointer shows its offset.
pub struct Tracer<Sink> {
    numbers: Box<dyn Fn(Value) -> Option<u32>>,
    sink: Sink,
}

impl<Sink: FnMut(&str)> Tracer<Sink> {
    /// Hands each line to `sink`.
    pub fn new(module: &Module, sink: Sink) -> Self {
        Self { numbers: Box::new(text::local_numbers(module)), sink }
    }
}

impl<Sink: FnMut(&str)> Host for Tracer<Sink> {
    fn observe(&mut self, step: &Step<'_, '_>) {
        let (m, inst) = (step.module(), step.inst());
        let shown = if m.op(inst) == Op::Store { m.args(inst)[1] } else { inst };
        let mut line = (self.numbers)(inst).map(|it| format!("%{it} = ")).unwrap_or_default();
        line += m.info(inst).name;
        for invocation in step.active() {
            let parts: Vec<Option<String>> = match m.pointer(shown) {
                Some(_) => vec![
                    Pointer::from_cells(step.value(shown, invocation))
                        .offset
                        .map(|it| format!("+{it}")),
                ],
                None => step
                    .scalars(shown, invocation)
                    .iter()
                    .map(|it| it.map(|it| it.to_string()))
                    .collect(),
            };
            let parts: Vec<&str> =
                parts.iter().map(|it| it.as_deref().unwrap_or("undefined")).collect();
            let _ = match parts[..] {
                [] => write!(line, "  {invocation}"),
                [only] => write!(line, "  {invocation}: {only}"),
                _ => write!(line, "  {invocation}: ({})", parts.join(", ")),
            };
        }
        (self.sink)(&line);
    }
}

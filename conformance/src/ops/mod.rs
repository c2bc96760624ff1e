//! A case for each op and width, made from the op table: arithmetic, atomics and subgroup ops.

mod compare;
mod interval;
mod operands;
mod precision;
mod shader;
mod signatures;

use anyhow::{Context, Result, ensure};
use umbrir_driver_glue::to_spirv;
use umbrir_interpreter::{Binding, Inputs, Outcome};
use umbrir_ir_core::{Module, Op, text};

use self::compare::Row;
use self::shader::{SLOT_BYTES, Shader, type_text};
use self::signatures::{Candidates, Signature};
use crate::case::{Buffers, Case, Tally};
use crate::coverage;

const BUFFER: Binding = Binding { set: 0, binding: 0, element: 0 };

pub fn cases() -> Result<Vec<Case>> {
    let mut candidates = Candidates::new();
    let mut cases = Vec::new();
    for op in Op::ALL.into_iter().filter(|&op| is_generated(op)) {
        let signatures = candidates.chosen(op);
        ensure!(!signatures.is_empty(), "no types were found for `{}`", op.info().name);
        for signature in signatures {
            for (variant, tail) in variants(&candidates.m, &signature) {
                let name = name(&candidates.m, &signature, variant);
                let shader = shader::shader(&candidates.m, &signature, tail);
                cases.push(case(name.clone(), op, shader).context(name)?);
            }
        }
    }
    Ok(cases)
}

/// The others need images, derivatives, layouts or paths, and are left to the fixtures.
fn is_generated(op: Op) -> bool {
    let info = op.info();
    let has_scope = info.operands.iter().any(|it| it.name == "scope");
    let is_plain = matches!(
        op,
        Op::Copy | Op::ModfStore | Op::FrexpStore | Op::ExtractDynamic | Op::InsertDynamic
    );
    (info.has_value || has_scope || is_plain) && !coverage::is_unchecked(op)
}

/// The name of each form of an op, and its last operands and literals.
fn variants(
    m: &Module,
    Signature { op, operands, .. }: &Signature,
) -> Vec<(&'static str, &'static str)> {
    let scans = vec![("reduce", ", 0"), ("inclusive", ", 1"), ("exclusive", ", 2")];
    match op {
        Op::BallotCount => scans,
        Op::LaneRotate => vec![("", ""), ("clustered", ", i32(4)")],
        Op::QuadSwap => vec![("x", ", i32(0)"), ("y", ", i32(1)"), ("diagonal", ", i32(2)")],
        _ if op.info().literals == ["operation"] => {
            [scans, vec![("clustered", ", i32(4), 3")]].concat()
        }
        _ if op.info().more_literals == Some("packed_format") && m[operands[0]].lanes == 1 => {
            vec![("packed", ", 0")]
        }
        _ => vec![("", "")],
    }
}

/// Such as `ishl-vec3i16-vec3i16-vec3i8`: the op, its result and its operands.
fn name(m: &Module, Signature { op, result, operands }: &Signature, variant: &str) -> String {
    let types = [result].into_iter().chain(operands).map(|&ty| type_text(m, ty));
    let types =
        types.map(|it| it.replace("StorageBuffer", "").replace(|c: char| !c.is_alphanumeric(), ""));
    let parts = [op.info().name, variant].into_iter().filter(|it| !it.is_empty()).map(String::from);
    parts.chain(types).collect::<Vec<_>>().join("-")
}

fn case(name: String, op: Op, Shader { text, slots }: Shader) -> Result<Case> {
    let module = text::parse(&text)?;
    let rows = operands::rows(op, &slots);
    let mut inputs = Inputs::default();
    inputs.buffers.insert(BUFFER, rows.iter().flatten().flat_map(|it| it.to_le_bytes()).collect());

    let compare = move |_: &Inputs, expected: &Outcome, actual: &Buffers| {
        let number = |bytes: &[Option<u8>]| {
            Some(u64::from_le_bytes(
                bytes.iter().copied().collect::<Option<Vec<_>>>()?.try_into().ok()?,
            ))
        };
        let expected: Vec<_> = expected.buffers[&BUFFER].chunks(SLOT_BYTES).map(number).collect();
        let actual: Vec<u64> = bytemuck::pod_collect_to_vec(&actual[&BUFFER]);
        let mut tally = Tally::default();
        let results = expected.chunks(slots.len()).zip(actual.chunks(slots.len()));
        for (given, (expected, actual)) in rows.iter().zip(results) {
            Row { op, slots: &slots, given }.compare(expected, actual, &mut tally);
        }
        tally
    };
    let spirv = to_spirv(&module)?;
    Ok(Case { name, module, spirv, inputs, compare: Box::new(compare) })
}

//! Tests every rule from its row in the table.
//!
//! A pattern is built at every type that fits it, with and without flushing of denormals. The
//! matcher runs on it, and what it builds must evaluate like the pattern wherever that is defined.
//! Values are exhaustive if they have 17 bits in all, as two 8-bit operands and a condition do.
//! Otherwise they are combinations of edge values and seeded random ones.

#[rustfmt::skip]
mod generated;
mod samples;
mod typings;

use spirv::{ExecutionMode, FunctionControl};
use umbrir_ir_core::eval::{self, FromLane, Numbers};
use umbrir_ir_core::{Builder, Class, Module, Op, Type, TypeKind, Value};

use self::typings::Typing;
use super::Splat;
use crate::analysis::FloatControls;

pub enum Pattern {
    Apply(Op, &'static [Pattern]),
    Variable(&'static str),
    Constant(&'static str),
    Literal(Splat),
}

/// A pattern's variables or constants, with a value for each.
type Bindings<T> = Vec<(&'static str, T)>;

fn bound<T: Clone>(bindings: &Bindings<T>, name: &str) -> T {
    bindings.iter().find(|(it, _)| *it == name).unwrap().1.clone()
}

/// Builds a pattern, taking its nodes' types from `types` in preorder.
fn build(
    b: &mut Builder<'_>,
    pattern: &Pattern,
    types: &mut &[Type],
    leaves: &Bindings<Value>,
) -> Value {
    let ty = *types.split_off_first().unwrap();
    match pattern {
        Pattern::Variable(name) | Pattern::Constant(name) => bound(leaves, name),
        Pattern::Literal(splat) => {
            let bits = splat.bits(b[ty].bits).unwrap();
            b.splat(ty, bits)
        }
        Pattern::Apply(op, operands) => {
            let args: Vec<_> = operands.iter().map(|it| build(b, it, types, leaves)).collect();
            b.build(*op, ty, &args, &[])
        }
    }
}

fn is_float(m: &Module, value: Value) -> bool {
    m[m[m.ty(value)].component].class == Class::Float
}

fn evaluate(m: &Module, value: Value, inputs: &[(Value, Numbers)], flushes: bool) -> Numbers {
    if let Some((_, input)) = inputs.iter().find(|(it, _)| *it == value) {
        return input.clone();
    }
    m.numbers(value).unwrap_or_else(|| {
        let args: Vec<_> =
            m.args(value).iter().map(|&it| evaluate(m, it, inputs, flushes)).collect();
        let shape = m.shape(m.ty(value)).unwrap();
        let mut lanes = eval::evaluate(m.op(value), shape, &args).unwrap();
        if flushes
            && is_float(m, value)
            && !matches!(m.op(value), Op::Select | Op::Bitcast | Op::Transpose)
        {
            lanes.iter_mut().flatten().for_each(|lane| *lane = samples::flushed(*lane, shape.bits));
        }
        Numbers { shape, lanes }
    })
}

fn refines(m: &Module, value: Value, before: &Numbers, after: &Numbers) -> bool {
    let is_nan = |lane: u64| is_float(m, value) && f64::from_lane(lane, before.shape.bits).is_nan();
    before.lanes.iter().zip(&after.lanes).all(|pair| match pair {
        (Some(before), Some(after)) => before == after || is_nan(*before) && is_nan(*after),
        (before, _) => before.is_none(),
    })
}

/// Checks one form of a rule at one typing, and returns the rules that matched.
fn check(
    mut m: Module,
    pattern: &Pattern,
    typing: &Typing,
    flushes: bool,
    exhaustive: bool,
) -> Vec<&'static str> {
    let params = typing.variables.iter().map(|&(_, ty)| ty).collect();
    let signature = m.types.intern(TypeKind::Function { result: Type::VOID, params });
    let function = m.add_function(signature, FunctionControl::NONE);
    for width in [16, 32, 64].into_iter().filter(|_| flushes) {
        let (mode, literals) = (ExecutionMode::DenormFlushToZero, [width][..].into());
        m.modes.push(umbrir_ir_core::ExecutionMode {
            function,
            mode,
            literals,
            values: Default::default(),
        });
    }
    let (params, fp): (Vec<_>, _) = (m.params(function).collect(), FloatControls::new(&m));
    let types: Vec<_> =
        typing.constants.iter().chain(&typing.variables).map(|&(_, ty)| ty).collect();
    let cases = samples::cases(&m, &types, exhaustive);
    let count = typing.constants.len();
    let mut matched = Vec::new();
    for cases in cases.chunk_by(|a, b| a[..count] == b[..count]) {
        let mut leaves: Bindings<Value> =
            typing.variables.iter().map(|it| it.0).zip(params.clone()).collect();
        for (&(name, ty), numbers) in typing.constants.iter().zip(&cases[0]) {
            leaves.push((name, m.splat(ty, numbers.lanes[0].unwrap())));
        }
        let root = build(&mut m.at_end_of(function), pattern, &mut &typing.nodes[..], &leaves);
        let Some((rule, result)) = super::generated::apply(&mut m.before(root), root, fp) else {
            continue;
        };
        assert_eq!(m.ty(result), m.ty(root), "{rule} changes the type");
        assert!(
            !m.is_local(result) || m.check_types(result).is_ok(),
            "{rule} builds an ill-typed op"
        );
        for case in cases {
            let inputs: Vec<_> =
                params.iter().copied().zip(case[count..].iter().cloned()).collect();
            let [before, after] = [root, result].map(|it| evaluate(&m, it, &inputs, flushes));
            assert!(
                refines(&m, root, &before, &after),
                "{rule} gives {after:x?}, not {before:x?}, on {case:x?}"
            );
        }
        matched.push(rule);
    }
    matched
}

#[test]
fn every_rule_matches_its_pattern_and_keeps_its_value() {
    let (module, candidates) = typings::candidates();
    for &(name, forms) in generated::RULES {
        let mut matched = Vec::new();
        for (index, form) in forms.iter().enumerate() {
            let before = matched.len();
            for typing in typings::all(&module, &candidates, form) {
                // The commuted forms compute the same, so one of them is enough for the long run.
                matched.extend(check(module.clone(), form, &typing, false, index == 0));
                if typing.nodes.iter().any(|&ty| module[module[ty].component].class == Class::Float)
                {
                    check(module.clone(), form, &typing, true, index == 0);
                }
            }
            assert!(matched.len() > before, "form {index} of {name} never matches");
        }
        assert!(matched.contains(&name), "{name} is hidden by an earlier rule");
    }
}

//! Tests every rule from its row in the table.
//!
//! A pattern is built at every type that fits it, with and without flushing of denormals. The
//! matcher runs on it, and what it builds must evaluate like the pattern wherever that is defined.
//! Values are exhaustive if they have 17 bits in all, as two 8-bit operands and a condition do.
//! Otherwise they are combinations of edge values and seeded random ones. An inexact rule has to
//! come close on values of moderate size, and must not match without `fast_math`.

#[rustfmt::skip]
mod generated;
mod samples;
mod typings;

use rayon::prelude::*;
use spirv::{ExecutionMode, FunctionControl};
use umbrir_ir_core::eval::{self, FromLane, Numbers};
use umbrir_ir_core::{Builder, Class, Module, Op, Type, TypeKind, Value};

use self::typings::Typing;
use super::Splat;
use crate::analysis::FloatControls;

pub struct Rule {
    name: &'static str,
    is_inexact: bool,
    /// Whether it can only match if something is known about its variables.
    needs_bounds: bool,
    forms: &'static [Pattern],
}

#[derive(Clone, Copy, Default)]
struct Trial {
    flushes: bool,
    is_exhaustive: bool,
    fast_math: bool,
    /// The only bits that can be set in the first integer variable. The next has lower ones.
    mask: Option<u64>,
}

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
        let undefined = || (0..shape.count()).map(|_| None).collect();
        let mut lanes = eval::evaluate(m.op(value), shape, &args).unwrap_or_else(undefined);
        if flushes
            && is_float(m, value)
            && !matches!(m.op(value), Op::Select | Op::Bitcast | Op::Transpose)
        {
            lanes.iter_mut().flatten().for_each(|lane| *lane = samples::flushed(*lane, shape.bits));
        }
        Numbers { shape, lanes }
    })
}

fn refines(m: &Module, value: Value, before: &Numbers, after: &Numbers, trial: Trial) -> bool {
    let float = |lane: u64| f64::from_lane(lane, before.shape.bits);
    let is_close = |before: f64, after: f64| {
        before.is_nan() && after.is_nan()
            || trial.fast_math && (before - after).abs() <= 0.01 * before.abs().max(1.0)
    };
    before.lanes.iter().zip(&after.lanes).all(|pair| match pair {
        (Some(before), _)
            if trial.fast_math && is_float(m, value) && !float(*before).is_finite() =>
        {
            true
        }
        (Some(before), Some(after)) => {
            before == after || is_float(m, value) && is_close(float(*before), float(*after))
        }
        (before, _) => before.is_none(),
    })
}

/// Checks one form of a rule at one typing, and returns the rules that matched.
fn check(mut m: Module, pattern: &Pattern, typing: &Typing, trial: Trial) -> Vec<&'static str> {
    let params = typing.variables.iter().map(|&(_, ty)| ty).collect();
    let signature = m.types.intern(TypeKind::Function { result: Type::VOID, params });
    let function = m.add_function(signature, FunctionControl::NONE);
    for width in [16, 32, 64].into_iter().filter(|_| trial.flushes) {
        let (mode, literals) = (ExecutionMode::DenormFlushToZero, [width][..].into());
        m.modes.push(umbrir_ir_core::ExecutionMode {
            function,
            mode,
            literals,
            values: Default::default(),
        });
    }
    let (params, fp): (Vec<_>, _) =
        (m.params(function).collect(), FloatControls::with_fast_math(&m, trial.fast_math));
    let mut variables = Bindings::new();
    for (&(name, ty), &param) in typing.variables.iter().zip(&params) {
        let mask = trial
            .mask
            .filter(|_| m[ty].class == Class::Int)
            .map(|mask| m.splat(ty, mask >> (4 * variables.len())));
        // The `umax` keeps other rules from matching the `iand`.
        let masked = mask.map(|mask| {
            let mut b = m.at_end_of(function);
            let masked = b.iand(param, mask);
            b.umax(masked, masked)
        });
        variables.push((name, masked.unwrap_or(param)));
    }
    let types: Vec<_> =
        typing.constants.iter().chain(&typing.variables).map(|&(_, ty)| ty).collect();
    let cases = samples::cases(&m, &types, trial.is_exhaustive, trial.fast_math);
    let count = typing.constants.len();
    let mut matched = Vec::new();
    for cases in cases.chunk_by(|a, b| a[..count] == b[..count]) {
        let mut leaves = variables.clone();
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
            let [before, after] = [root, result].map(|it| evaluate(&m, it, &inputs, trial.flushes));
            assert!(
                refines(&m, root, &before, &after, trial),
                "{rule} gives {after:x?}, not {before:x?}, on {case:x?}"
            );
        }
        matched.push(rule);
    }
    matched
}

fn trials(rule: &Rule, has_floats: bool, is_exhaustive: bool) -> impl Iterator<Item = Trial> {
    let plain = Trial { is_exhaustive, ..Trial::default() };
    let masks = [7, 0x70, 0xf0].map(|mask| {
        rule.needs_bounds.then_some(Trial {
            mask: Some(mask),
            is_exhaustive: is_exhaustive && mask == 0x70,
            ..plain
        })
    });
    let floats = [
        has_floats.then_some(Trial { flushes: true, ..plain }),
        rule.is_inexact.then_some(Trial { fast_math: true, ..Trial::default() }),
    ];
    [plain].into_iter().chain(masks.into_iter().chain(floats).flatten())
}

fn check_rule(rule: &Rule) {
    let (module, candidates) = typings::candidates();
    let mut matched = Vec::new();
    for (index, form) in rule.forms.iter().enumerate() {
        let before = matched.len();
        for typing in typings::all(&module, &candidates, form) {
            let has_floats =
                typing.nodes.iter().any(|&ty| module[module[ty].component].class == Class::Float);
            // The commuted forms compute the same, so one of them is enough for the long run.
            for trial in trials(rule, has_floats, index == 0 && !rule.is_inexact) {
                let rules = check(module.clone(), form, &typing, trial);
                assert!(
                    !rule.is_inexact || trial.fast_math || !rules.contains(&rule.name),
                    "{} is inexact",
                    rule.name
                );
                matched.extend(rules);
            }
        }
        assert!(matched.len() > before, "form {index} of {} never matches", rule.name);
    }
    assert!(matched.contains(&rule.name), "{} is hidden by an earlier rule", rule.name);
}

#[test]
fn every_rule_matches_its_pattern_and_keeps_its_value() {
    generated::RULES.par_iter().for_each(check_rule);
}

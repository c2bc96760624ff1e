//! Measures how many one-instruction faults `check` catches.
//!
//! ```text
//! cargo run --release -p umbrir-driver-glue --features interpreter --example mutants -- DIR [COUNT] [SEED]
//! ```
//!
//! Each mutant is a random module of the folder, optimised so that all its code is live, with one
//! random instruction changed. Mutants that happen to compute the same count as missed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use umbrir_driver_glue::interpreter::check::{Options, seeded_inputs};
use umbrir_driver_glue::interpreter::{Verdict, check};
use umbrir_driver_glue::ir::eval::{FromLane, IntoLane};
use umbrir_driver_glue::ir::{Class, Effects, Module, Op, Type, Value, text};
use umbrir_driver_glue::{Pipeline, load};
use walkdir::WalkDir;

/// How many draws one mutant may take, since most mutations do not fit most instructions.
const DRAWS: usize = 1000;

/// Ops that are easily mistaken for each other.
const FAMILIES: &[&[Op]] = &[
    &[Op::Iadd, Op::Isub, Op::Imul, Op::Sdiv, Op::Umod],
    &[Op::Iand, Op::Ior, Op::Ixor],
    &[Op::Ishl, Op::Ushr, Op::Sshr],
    &[Op::Smin, Op::Smax, Op::Umin, Op::Umax],
    &[Op::Ieq, Op::Ine, Op::Slt, Op::Sle, Op::Sgt, Op::Sge, Op::Ult, Op::Ule, Op::Ugt, Op::Uge],
    &[Op::And, Op::Or],
    &[Op::Fadd, Op::Fsub, Op::Fmul, Op::Fdiv],
    &[Op::Fmin, Op::Fmax, Op::Pow, Op::Fmod, Op::Step, Op::Reflect, Op::Cross],
    &[Op::Feq, Op::Fneu, Op::Flt, Op::Fle, Op::Fgt, Op::Fge],
    &[Op::Fneg, Op::Fabs, Op::Floor, Op::Fract, Op::Sin, Op::Cos, Op::Sqrt, Op::Exp, Op::Normalize],
    &[Op::Fclamp, Op::Mix, Op::Fma, Op::Smoothstep],
    &[Op::S2f, Op::U2f],
    &[Op::F2s, Op::F2u],
    &[Op::Ddx, Op::Ddy, Op::Fwidth],
    &[Op::ExitIf, Op::ExitUnless],
];

/// Changes an instruction, or gives `None` if it does not apply to it.
type Mutation = fn(&mut Module, Value, &mut Random) -> Option<()>;

const MUTATIONS: [(&str, Mutation); 7] = [
    ("another op", other_op),
    ("operands exchanged", exchange_operands),
    ("another operand", other_operand),
    ("another constant", other_constant),
    ("another lane", other_lane),
    ("condition negated", negate_condition),
    ("effect removed", remove_effect),
];

fn other_op(m: &mut Module, inst: Value, random: &mut Random) -> Option<()> {
    let family = FAMILIES.iter().find(|family| family.contains(&m.op(inst)))?;
    m[inst].op = *family.choose(random).filter(|&&op| op != m.op(inst))?;
    Some(())
}

fn exchange_operands(m: &mut Module, inst: Value, _: &mut Random) -> Option<()> {
    let is_symmetric = m.info(inst).effects.contains(Effects::COMMUTATIVE)
        || matches!(m.op(inst), Op::Fmin | Op::Fmax | Op::Distance);
    let [.., a, b] = m.args_mut(inst) else { return None };
    std::mem::swap(a, b);
    (a != b && !is_symmetric).then_some(())
}

fn any_position(length: usize, random: &mut Random) -> Option<usize> {
    (length > 0).then(|| random.random_range(0..length))
}

fn other_operand(m: &mut Module, inst: Value, random: &mut Random) -> Option<()> {
    let position = any_position(m.args(inst).len(), random)?;
    let old = m.args(inst)[position];
    let earlier = std::iter::successors(Some(m.prev(inst)), |&it| Some(m.prev(it)));
    let mut earlier = earlier.take_while(|&it| m.is_local(it));
    m.args_mut(inst)[position] = earlier.find(|&it| it != old && m.ty(it) == m.ty(old))?;
    Some(())
}

fn other_constant(m: &mut Module, inst: Value, random: &mut Random) -> Option<()> {
    let position = any_position(m.args(inst).len(), random)?;
    let old = m.args(inst)[position];
    let (ty, mut numbers) = (m.ty(old), m.numbers(old)?);
    let (lane, bits) = (any_position(numbers.lanes.len(), random)?, numbers.shape.bits);
    let lane = &mut numbers.lanes[lane];
    *lane = match m[m[ty].component].class {
        Class::Float => (f64::from_lane((*lane)?, bits) * 1.25 + 0.125).into_lane(bits),
        _ => (*lane)?.wrapping_add(1).into_lane(bits),
    };
    m.args_mut(inst)[position] = m.constant(ty, &numbers.lanes)?;
    Some(())
}

fn other_lane(m: &mut Module, inst: Value, random: &mut Random) -> Option<()> {
    let position = any_position(m.literals(inst).len(), random)?;
    m.literals_mut(inst)[position] ^= 1;
    matches!(m.op(inst), Op::Extract | Op::Insert | Op::Shuffle).then_some(())
}

fn negate_condition(m: &mut Module, inst: Value, _: &mut Random) -> Option<()> {
    let condition = *m.args(inst).first().filter(|&&it| m.ty(it) == Type::BOOL)?;
    m.args_mut(inst)[0] = m.before(inst).build(Op::Not, Type::BOOL, &[condition], &[]);
    Some(())
}

fn remove_effect(m: &mut Module, inst: Value, _: &mut Random) -> Option<()> {
    matches!(m.op(inst), Op::Store | Op::ImageWrite | Op::EmitVertex | Op::ControlBarrier)
        .then(|| m.remove(inst))
}

/// A valid mutant, the name of its mutation, and the instruction in words.
fn mutant(original: &Module, random: &mut Random) -> Option<(Module, &'static str, String)> {
    let insts: Vec<Value> = original.functions.iter().flat_map(|&it| original.body(it)).collect();
    (0..DRAWS).find_map(|_| {
        let (&inst, &(name, mutate)) = (insts.choose(random)?, MUTATIONS.choose(random)?);
        let mut module = original.clone();
        mutate(&mut module, inst, random)?;
        module.verify().ok()?;
        let number = text::local_numbers(original)(inst).map(|it| format!("%{it} = "));
        Some((module, name, number.unwrap_or_default() + original.info(inst).name))
    })
}

/// The optimised modules of a folder, other than those of stages that the interpreter lacks.
fn modules(folder: &str) -> Result<Vec<(PathBuf, Module)>> {
    let mut modules = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|it| it == "spv") {
            let (mut module, _) =
                load(&fs::read(&path)?).with_context(|| path.display().to_string())?;
            Pipeline::default().run(&mut module);
            if seeded_inputs(&module, 0, 0, &Options::default()).is_ok() {
                modules.push((path, module));
            }
        }
    }
    Ok(modules)
}

fn main() -> Result<()> {
    let mut args = env::args().skip(1);
    let modules = modules(&args.next().context("usage: mutants DIR [COUNT] [SEED]")?)?;
    let count: usize = args.next().map_or(Ok(200), |it| it.parse())?;
    let mut random = Random::seed_from_u64(args.next().map_or(Ok(0), |it| it.parse())?);
    let draws = (0..count.saturating_mul(DRAWS)).filter_map(|_| {
        let (path, original) = modules.choose(&mut random)?;
        Some((path, original, mutant(original, &mut random)?))
    });
    let mut scores = BTreeMap::<&str, (usize, usize)>::new();
    for (path, original, (mutant, mutation, inst)) in draws.take(count) {
        let (caught, made) = scores.entry(mutation).or_default();
        *made += 1;
        match check(original, &mutant, &Options::default()) {
            Verdict::Different(_) => *caught += 1,
            verdict => println!("missed: {}: `{inst}`, {mutation}: {verdict}", path.display()),
        }
    }
    ensure!(!scores.is_empty(), "the folder has no module to mutate");
    scores
        .iter()
        .for_each(|(mutation, (caught, made))| println!("{caught:>4} of {made:<4} {mutation}"));
    let (caught, made) =
        scores.values().fold((0, 0), |sum, score| (sum.0 + score.0, sum.1 + score.1));
    println!("caught {caught} of {made} mutants ({:.1}%)", 100.0 * caught as f64 / made as f64);
    Ok(())
}

//! Unrolls loops whose trip count is known, and finds the parameters that never change.
//!
//! A loop is unrolled if it is hinted so, if that makes an index into a local array or a vector
//! constant, or if it repeats at most once. The copies go one after another into the loop's body,
//! which then never repeats, so a `break` keeps its target. Each copy is the one case of a `switch`,
//! which a `continue` leaves. `branches` removes the constructs that turn out not to be needed.

use spirv::LoopControl;
use umbrir_ir_core::{
    Contents, ExitKind, Kind, Module, Nesting, Op, Progress, Table, Value, Values, Walk,
};

use super::NESTING_LIMIT;
use crate::analysis::{Edges, FloatControls, Iteration};

/// The most iterations and instructions that a hinted loop may become.
const HINTED: Limits = Limits { trips: 1024, size: 1 << 15 };
/// The same for a loop whose indices become constant.
const INDEXING: Limits = Limits { trips: 32, size: 256 };
/// The same for any other, which does not grow by much more than its exit test.
const TRIVIAL: Limits = Limits { trips: 1, size: 1 << 10 };

#[derive(Clone, Copy)]
struct Limits {
    trips: usize,
    size: usize,
}

/// How many more instructions unrolling may add to a module.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    instructions: usize,
    /// Whether a loop may become larger than it was.
    allows_growth: bool,
}

impl Budget {
    /// 16 times the module, where a small one counts as having 4,096 instructions.
    pub fn new(module: &Module, allows_growth: bool) -> Self {
        let has_loops = module.may_have(|op| op == Op::Loop);
        let size = if has_loops {
            module.functions.iter().flat_map(|&it| module.body(it)).count()
        } else {
            0
        };
        Self { instructions: 16 * size.max(4096), allows_growth }
    }
}

/// Runs the pass. It goes from inner loops outwards, so one whose bounds depend on an outer loop
/// waits for the next run.
pub fn run(module: &mut Module, budget: &mut Budget) -> Progress {
    if !module.may_have(|op| op == Op::Loop) {
        return Progress(false);
    }
    let (edges, fp, barred) =
        (Edges::new(module), FloatControls::new(module), module.barred_from_phis());
    let (mut nesting, mut map) = (Nesting::default(), Table::default());
    module.each_function(|m, function| {
        let mut progress = false;
        let mut walk = Walk::region(m, function);
        nesting.reset(function);
        while let Some(inst) = walk.next(m) {
            nesting.step(m, inst);
            let construct = m[inst].link;
            if m.op(inst) != Op::Merge || m.op(construct) != Op::Loop {
                continue;
            }
            // Unrolling an inner loop leaves the edges of this one as they were.
            match plan(m, &edges, fp, construct, (budget, barred, nesting.depth())) {
                Some(plan) => {
                    unroll(m, construct, &plan, &edges, &mut map);
                    progress = true;
                }
                None => progress |= fix_constants(m, &edges, fp, construct),
            }
        }
        Progress(progress)
    })
}

/// Passes each parameter that can only ever be its constant initial value back to itself.
fn fix_constants(m: &mut Module, edges: &Edges, fp: FloatControls, construct: Value) -> bool {
    let Some(mut assumed) = Iteration::first(m, edges, fp, construct) else { return false };
    loop {
        let (next, count) = (assumed.next(), assumed.known.len());
        assumed.known.retain(|it| next.known.contains(it));
        if assumed.known.len() == count {
            break;
        }
    }
    let fixed: Vec<_> = assumed.known.iter().map(|&(param, column, _)| (param, column)).collect();
    drop(assumed);
    let back_edge = m.terminator(m.loop_labels(construct).continuing);
    let mut changed = false;
    for (param, column) in fixed {
        changed |= std::mem::replace(&mut m.args_mut(back_edge)[column], param) != param;
    }
    changed
}

struct Plan {
    /// How often the loop repeats.
    trips: usize,
    /// The conditional `break` that then ends it.
    exit: Value,
}

fn plan(
    m: &Module,
    edges: &Edges,
    fp: FloatControls,
    construct: Value,
    (budget, barred, depth): (&mut Budget, Contents, usize),
) -> Option<Plan> {
    let (labels, control) =
        (m.loop_labels(construct), LoopControl::from_bits_retain(m.literals(construct)[0]));
    let first = Iteration::first(m, edges, fp, construct).filter(|it| !it.known.is_empty())?;
    if control.contains(LoopControl::DONT_UNROLL)
        || m.escapes(labels.merge).any(|it| m[m.ty(it)].contents.intersects(barred))
    {
        return None;
    }
    let is_hinted = budget.allows_growth && control.contains(LoopControl::UNROLL);
    let (size, indexes) =
        measure(m, construct, &first, if is_hinted { HINTED.size } else { TRIVIAL.size }, depth)?;
    let pays = indexes && !fp.has_invariant() && budget.allows_growth && size <= INDEXING.size / 2;
    let limits = if is_hinted {
        HINTED
    } else if pays {
        INDEXING
    } else {
        TRIVIAL
    };
    let plan = count_trips(m, construct, first, limits.trips.min(limits.size / size))?;
    budget.instructions = budget.instructions.checked_sub(plan.trips * size)?;
    Some(plan)
}

/// The size of a loop that can be copied, and whether that would make some index constant.
fn measure(
    m: &Module,
    construct: Value,
    first: &Iteration<'_>,
    limit: usize,
    depth: usize,
) -> Option<(usize, bool)> {
    let labels = m.loop_labels(construct);
    let (mut size, mut indexes, mut nesting) = (0, false, Nesting::default());
    for inst in m.body(labels.body).chain(m.body(labels.continuing)) {
        let (op, args) = (m.op(inst), m.args(inst));
        nesting.step(m, inst);
        size += usize::from(op != Op::NonSemantic);
        // A `continue` will leave a `switch`, which it cannot do from within another.
        let is_trapped = op.is_exit()
            && m[inst].link == labels.continuing
            && nesting.target(m, ExitKind::Leave).is_some();
        if size > limit || is_trapped || depth + nesting.depth() + 2 > NESTING_LIMIT {
            return None;
        }
        let indices = match op {
            Op::ExtractDynamic | Op::InsertDynamic => &args[args.len() - 1..],
            _ if op.is_chain() && m.op(m.root(inst)) == Op::Var && m.is_local(m.root(inst)) => {
                &args[1..]
            }
            _ => &[],
        };
        indexes = indexes
            || indices.iter().any(|&index| m.is_local(index) && first.value(index).is_some());
    }
    Some((size, indexes))
}

fn count_trips(
    m: &Module,
    construct: Value,
    mut iteration: Iteration<'_>,
    limit: usize,
) -> Option<Plan> {
    let labels = m.loop_labels(construct);
    // Only a test that no `continue` can skip is made in every iteration.
    let mut depth = 0;
    let before_continue = m
        .body(labels.body)
        .take_while(|&it| !m.op(it).is_exit() || m[it].link != labels.continuing);
    let in_body = before_continue.filter(|&inst| {
        depth +=
            i32::from(m.op(inst).kind() == Kind::Construct) - i32::from(m.op(inst) == Op::Merge);
        depth == 0
    });
    let is_test = |&inst: &Value| m.op(inst).kind() == Kind::Branch && m[inst].link == labels.merge;
    let mut tests: Values =
        in_body.chain(m.top_level(labels.continuing)).filter(is_test).take(4).collect();
    for trips in 0..=limit {
        let mut taken = None;
        // A test that cannot be decided now is one that depends on data.
        tests.retain(|&mut test| {
            let condition = iteration.value(m.args(test)[0]).and_then(|it| it.get::<bool>(0));
            taken = taken.or((condition == Some(m.op(test) == Op::ExitIf)).then_some(test));
            condition.is_some()
        });
        if taken.is_some() || tests.is_empty() {
            return taken.map(|exit| Plan { trips, exit });
        }
        iteration = Some(iteration.next()).filter(|it| !it.known.is_empty())?;
    }
    None
}

fn unroll(m: &mut Module, construct: Value, plan: &Plan, edges: &Edges, map: &mut Table<Value>) {
    let labels = m.loop_labels(construct);
    m.escapes_to_params(labels.merge, edges.exits.of(labels.merge), |_| true);
    let (params, first): (Values, _) = (m.params(labels.body).collect(), m.first_code(labels.body));
    let mut values: Values = params.iter().map(|&param| m.args(param)[0]).collect();
    let (back_edge, zero) = (m.terminator(labels.continuing), m.i32(0));
    let is_in_body = m.top_level(labels.body).any(|inst| inst == plan.exit);
    // The copies are made after the original, which is then cut out.
    for trip in 0..=plan.trips {
        params.iter().zip(&values).for_each(|(&param, &value)| map[param] = value);
        let switch = m.before(labels.merge).build_switch(zero, 0);
        let (case, end_of_case) = (m.add_case(switch, true, &[]), m[switch].link);
        m.remove(end_of_case);
        m.copy_range(first, back_edge, labels.merge, map);
        let merge = map[labels.continuing];
        (m[merge].op, m[merge].link, m[switch].link, m[case].link) =
            (Op::Merge, switch, merge, merge);
        values = m.exit_args(map[back_edge]).into();
        m.remove(map[back_edge]);
        if trip == plan.trips {
            m.make_unconditional(map[plan.exit], if is_in_body { merge } else { labels.merge });
            if is_in_body {
                m.remove_between(merge, labels.merge);
                m.before(labels.merge).unreachable();
            }
        }
    }
    m.remove_between(labels.body, m.next(back_edge));
    m.place(labels.continuing, labels.merge);
    m.before(labels.merge).unreachable();
    m.set_operands(construct, &[], &[LoopControl::NONE.bits()]);
}

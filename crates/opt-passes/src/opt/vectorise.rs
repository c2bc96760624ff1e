//! Computes a vector whose lanes all come from the same scalar ops with vector ops, where that
//! takes fewer instructions.
//!
//! ```text
//! construct (fadd a.x, b.x), (fadd a.y, b.y)   =>   fadd a, b
//! ```
//!
//! Only scalars that have no other use are taken, from the region that builds the vector, so
//! nothing is computed twice or more often.

use smallvec::SmallVec;
use umbrir_ir_core::{
    Builder, Contents, Flags, Module, Nesting, Op, Progress, Table, Value, Values,
};

/// How many levels of ops one vector is followed through.
const DEPTH: u32 = 8;

#[derive(Clone, Copy, Default)]
struct Facts {
    uses: u32,
    region: Value,
}

/// How to get a vector of some scalars.
enum Recipe {
    Gather(Values),
    /// The op of a scalar, on vectors.
    Apply(Value, Vec<Recipe>),
    /// A vector times a scalar, which was this scalar product.
    Scale(Value, Box<Recipe>, Value),
}

/// Runs the pass. It leaves `construct`s for `composites`, and scalars for `dead-code`.
pub fn run(module: &mut Module) -> Progress {
    let storage_only = module.storage_only();
    let mut facts = Table::<Facts>::default();
    module.each_function(|m, function| {
        if !m.body(function).any(|inst| is_candidate(m, inst)) {
            return Progress(false);
        }
        let mut nesting = Nesting::default();
        nesting.reset(function);
        for inst in m.body(function) {
            nesting.step(m, inst);
            facts[inst].region = nesting.top().region;
            m.args(inst)
                .iter()
                .filter(|_| m.op(inst) != Op::NonSemantic)
                .for_each(|&arg| facts[arg].uses += 1);
        }
        m.sweep_function(function, |b, inst| {
            let region = facts[inst].region.some().filter(|_| is_candidate(b, inst))?;
            let (recipe, added) =
                Planner { m: b, facts: &facts, region, storage_only }.plan(b.args(inst), DEPTH);
            (added < 1 && !matches!(recipe, Recipe::Gather(_)))
                .then(|| build(b, &recipe, b[b.ty(inst)].lanes))
        })
    })
}

fn is_candidate(m: &Module, inst: Value) -> bool {
    m.op(inst) == Op::Construct
        && usize::from(m[m.ty(inst)].lanes) == m.args(inst).len()
        && m.is_plain(inst)
        && are_alike(m, m.args(inst))
}

fn are_alike(m: &Module, scalars: &[Value]) -> bool {
    let Some(&model) = scalars.first().filter(|&&it| m.op(it).info().is_lanewise) else {
        return false;
    };
    let types = |it: Value| m.args(it).iter().map(|&arg| m.ty(arg));
    let flags = |it: Value| {
        if m[it].flags.contains(Flags::RELAXED) { m[it].flags } else { m[it].flags - Flags::SIGNED }
    };
    scalars.iter().all(|&it| {
        m.op(it) == m.op(model)
            && flags(it) == flags(model)
            && types(it).eq(types(model))
            && m.is_plain(it)
    })
}

struct Planner<'a> {
    m: &'a Module,
    facts: &'a Table<Facts>,
    region: Value,
    storage_only: Contents,
}

impl Planner<'_> {
    fn is_spare(&self, scalar: Value) -> bool {
        self.facts[scalar].uses == 1 && self.facts[scalar].region == self.region
    }

    /// The best recipe, and how many instructions it adds, less those that it makes dead.
    fn plan(&self, scalars: &[Value], depth: u32) -> (Recipe, i32) {
        let m = self.m;
        let gathered = (Recipe::Gather(scalars.into()), self.gather_cost(scalars));
        let is_computed = |&value: &Value| !m[m.ty(value)].contents.intersects(self.storage_only);
        if depth == 0
            || !are_alike(m, scalars)
            || !scalars.iter().all(|&it| self.is_spare(it))
            || !m.args(scalars[0]).iter().all(is_computed)
        {
            return gathered;
        }
        let column =
            |index: usize| -> Values { scalars.iter().map(|&it| m.args(it)[index]).collect() };
        let columns: SmallVec<[Values; 3]> = (0..m.args(scalars[0]).len()).map(column).collect();
        let is_splat = |it: &Values| m.is_local(it[0]) && it.iter().all(|&lane| lane == it[0]);
        let own = 1 - scalars.len() as i32;
        let applied =
            match columns.iter().position(is_splat).filter(|_| m.op(scalars[0]) == Op::Fmul) {
                Some(factor) => {
                    let (vector, cost) = self.plan(&columns[1 - factor], depth - 1);
                    (Recipe::Scale(scalars[0], vector.into(), columns[factor][0]), own + cost)
                }
                None => {
                    let (operands, costs): (Vec<_>, Vec<_>) =
                        columns.iter().map(|it| self.plan(it, depth - 1)).unzip();
                    (Recipe::Apply(scalars[0], operands), own + costs.iter().sum::<i32>())
                }
            };
        if applied.1 < gathered.1 { applied } else { gathered }
    }

    fn gather_cost(&self, scalars: &[Value]) -> i32 {
        let m = self.m;
        if scalars.iter().all(|&it| m.is_constant(it)) {
            return 0;
        }
        let source = |scalar| {
            m.matches(scalar, Op::Extract).map(|[it]| it).filter(|&it| m[m.ty(it)].lanes > 1)
        };
        let Some(vector) = source(scalars[0])
            .filter(|_| scalars.iter().all(|&it| source(it) == source(scalars[0])))
        else {
            return 1;
        };
        let is_whole =
            scalars.iter().map(|&it| m.literals(it)[0]).eq(0..m[m.ty(vector)].lanes.into());
        i32::from(!is_whole) - scalars.iter().filter(|&&it| self.facts[it].uses == 1).count() as i32
    }
}

fn build(b: &mut Builder<'_>, recipe: &Recipe, lanes: u8) -> Value {
    let (model, op, args): (_, _, Values) = match recipe {
        Recipe::Gather(scalars) => (scalars[0], Op::Construct, scalars.clone()),
        Recipe::Apply(model, operands) => {
            (*model, b.op(*model), operands.iter().map(|it| build(b, it, lanes)).collect())
        }
        Recipe::Scale(model, vector, factor) => {
            (*model, Op::VectorTimesScalar, [build(b, vector, lanes), *factor][..].into())
        }
    };
    let (component, flags) = (b.ty(model), b[model].flags);
    let ty = b.types.vector(component, lanes);
    let vector = b.build(op, ty, &args, &[]);
    b[vector].flags = if op == Op::Construct { flags & Flags::SIGNED } else { flags };
    vector
}

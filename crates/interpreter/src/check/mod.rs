//! Runs two modules on the same seeded inputs, and looks for a difference.
//!
//! The first module is the reference. The second may give any value where the first gives an
//! undefined one, and may do anything with inputs on which the first has undefined behaviour.

mod compare;
mod generate;
mod numbers;
mod report;
mod survey;

use std::collections::BTreeMap;

pub use report::{CounterExample, Reason, Verdict};
use umbrir_ir_core::{EntryPoint, Module};

use self::survey::Survey;
use crate::machine::Machine;
use crate::{HazardKind, Host, Inputs, Limits, NoHost, Outcome, Result, Stop};

/// How many inputs are tried for each that has to give a result.
const TRIES_PER_ROUND: u64 = 4;
/// One round may take this share of all the steps.
const ROUND_SHARE: u64 = 8;
/// If every round was cut short, one more gets this many times all the steps.
const LAST_TRY_FACTOR: u64 = 8;
/// The second module is taken to hang once it needs this many times the steps of the first, or of
/// a round's share.
const SLOWDOWN: u64 = 16;

/// How hard to look.
#[derive(Clone, Debug)]
pub struct Options {
    /// The seed of the first inputs. The others count up from it.
    pub seed: u64,
    /// On how many inputs to compare each entry point.
    pub rounds: u32,
    /// There are fewer rounds once an entry point of the first module has taken so many steps.
    pub steps: u64,
    /// Specialisation constants that keep one value. The others vary.
    pub spec: BTreeMap<u32, u64>,
    /// The size of a subgroup, which otherwise varies.
    pub subgroup_size: Option<u32>,
    /// Makes the host for each run.
    pub host: fn() -> Box<dyn Host>,
}

impl Default for Options {
    fn default() -> Self {
        let (spec, host) = (BTreeMap::new(), || Box::new(NoHost) as _);
        Self { seed: 0, rounds: 128, steps: 8_000_000, spec, subgroup_size: None, host }
    }
}

/// Whether `after` behaves as `before` does, in each entry point that `before` has.
pub fn check(before: &Module, after: &Module, options: &Options) -> Verdict {
    Reference::new(before, options).compare(after)
}

/// The inputs that [`check`] makes for an entry point from one seed.
pub fn seeded_inputs(
    module: &Module,
    entry_point: usize,
    seed: u64,
    options: &Options,
) -> Result<Inputs> {
    Survey::new(module, entry_point)?.inputs(seed, options).0
}

/// What a module did on seeded inputs, for comparing any number of others with.
pub struct Reference {
    entries: Vec<Entry>,
    options: Options,
}

struct Entry {
    point: EntryPoint,
    rounds: Vec<Round>,
    /// Why the other inputs gave no result.
    stops: BTreeMap<Stop, usize>,
    /// How many runs came to their end, kept as rounds or not.
    finished: usize,
    writes: bool,
}

struct Round {
    seed: u64,
    inputs: Inputs,
    outcome: Outcome,
    /// How many defined values the run left to be seen.
    observed: usize,
}

impl Reference {
    /// Runs each entry point of `module`.
    pub fn new(module: &Module, options: &Options) -> Self {
        let entries =
            (0..module.entry_points.len()).map(|index| Entry::new(module, index, options));
        Self { entries: entries.collect(), options: options.clone() }
    }

    /// Runs `module` on the same inputs.
    pub fn compare(&self, module: &Module) -> Verdict {
        let verdicts = self.entries.iter().map(|entry| entry.compare(module, &self.options));
        verdicts.reduce(Verdict::and).unwrap_or(Verdict::CannotTell(Reason::NoEntryPoint))
    }
}

/// The outcome of a run, and how many steps it took even if it stopped.
fn attempt(
    module: &Module,
    inputs: &Inputs,
    steps: u64,
    options: &Options,
) -> (Result<Outcome>, u64) {
    match Machine::new(module, inputs, Limits { steps, ..Limits::default() }) {
        Ok(mut machine) => {
            let (ended, steps) = (machine.run(&mut *(options.host)()), machine.outcome.steps);
            (ended.map(|()| machine.finish()), steps)
        }
        Err(stop) => (Err(stop), 0),
    }
}

impl Entry {
    fn new(module: &Module, index: usize, options: &Options) -> Self {
        let point = module.entry_points[index].clone();
        let mut entry =
            Self { point, rounds: Vec::new(), stops: BTreeMap::new(), finished: 0, writes: true };
        match Survey::new(module, index) {
            Ok(survey) => entry.play(&survey, options),
            Err(stop) => entry.stops = [(stop, 1)].into(),
        }
        entry
    }

    fn play(&mut self, survey: &Survey<'_>, options: &Options) {
        self.writes = survey.writes;
        let (mut spent, mut cut_short) = (0, None);
        let wanted = if survey.writes { options.rounds } else { 1 };
        for seed in (0..u64::from(wanted) * TRIES_PER_ROUND).map(|it| options.seed.wrapping_add(it))
        {
            if self.rounds.len() >= wanted as usize
                || spent > options.steps
                || self.unsupported().is_some()
            {
                break;
            }
            let limit = options.steps / ROUND_SHARE;
            let steps = self.play_round(survey, seed, limit, options);
            cut_short = cut_short.or((steps > limit).then_some(seed));
            spent = steps.saturating_add(spent);
        }
        if let Some(seed) = cut_short.filter(|_| self.rounds.is_empty()) {
            self.play_round(survey, seed, options.steps.saturating_mul(LAST_TRY_FACTOR), options);
        }
    }

    /// Returns what the round cost, in steps.
    fn play_round(&mut self, survey: &Survey<'_>, seed: u64, limit: u64, options: &Options) -> u64 {
        let (inputs, work) = survey.inputs(seed, options);
        let mut steps = 0;
        let round = inputs.and_then(|inputs| {
            let outcome;
            (outcome, steps) = attempt(survey.m, &inputs, limit, options);
            let outcome = outcome?;
            Ok(Round { seed, observed: compare::observed(&inputs, &outcome), inputs, outcome })
        });
        // That nothing was written is worth comparing, but must not use up the rounds.
        let has_room = self.rounds.len() < options.rounds.div_ceil(2) as usize;
        self.finished += usize::from(round.is_ok());
        match round {
            Ok(round) => self.rounds.extend((round.observed > 0 || has_room).then_some(round)),
            Err(stop) => *self.stops.entry(stop).or_default() += 1,
        }
        steps + work
    }

    fn unsupported(&self) -> Option<&Stop> {
        self.stops.keys().find(|stop| matches!(stop, Stop::Unsupported(_) | Stop::OtherStage(_)))
    }

    fn compare(&self, module: &Module, options: &Options) -> Verdict {
        let is_same =
            |it: &EntryPoint| (it.model, &it.name) == (self.point.model, &self.point.name);
        let different = |round: Option<&Round>, difference: String| {
            Verdict::Different(Box::new(CounterExample {
                entry_point: String::from_utf8_lossy(&self.point.name).into_owned(),
                inputs: round.map(|round| (round.seed, round.inputs.clone())),
                difference,
            }))
        };
        let Some(entry_point) = module.entry_points.iter().position(is_same) else {
            return different(None, "the second module has no such entry point".into());
        };
        let (mut rounds, mut values, mut excuse, mut has_firm_round) = (0, 0, None, false);
        for round in &self.rounds {
            let steps =
                round.outcome.steps.max(options.steps / ROUND_SHARE).saturating_mul(SLOWDOWN);
            let moved = (entry_point != round.inputs.entry_point)
                .then(|| Inputs { entry_point, ..round.inputs.clone() });
            let difference =
                match attempt(module, moved.as_ref().unwrap_or(&round.inputs), steps, options).0 {
                    Ok(outcome) => compare::difference(&round.outcome, &outcome),
                    Err(stop @ (Stop::Unsupported(_) | Stop::MemoryLimit)) => {
                        return Verdict::CannotTell(Reason::Stopped(stop));
                    }
                    Err(stop) => Some(format!("only the second module stops: {stop}")),
                };
            let unreliable =
                round.outcome.hazards.iter().find(|it| it.kind != HazardKind::OutOfBounds);
            match (difference, unreliable) {
                (Some(difference), None) => return different(Some(round), difference),
                (Some(_), Some(hazard)) => excuse = Some(hazard.kind),
                (None, _) => {
                    (rounds, values) = (rounds + 1, values + round.observed);
                    has_firm_round |= round.observed > 0 && unreliable.is_none();
                }
            }
        }
        let commonest = self.stops.iter().max_by_key(|&(_, count)| count);
        let commonest = commonest.filter(|&(_, &count)| count > self.finished).map(|it| it.0);
        Verdict::CannotTell(match (self.unsupported(), excuse, commonest) {
            (Some(stop), ..) => Reason::Stopped(stop.clone()),
            _ if !self.writes => Reason::WritesNothing,
            (_, Some(hazard), _) if !has_firm_round => Reason::Unreliable(hazard),
            _ if values > 0 => return Verdict::Same { rounds, values },
            (.., Some(stop)) => Reason::Stopped(stop.clone()),
            _ => Reason::ObservedNothing,
        })
    }
}

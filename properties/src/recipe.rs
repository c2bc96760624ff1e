//! What proptest generates and shrinks: the outline of a program, and dice for its details.
//!
//! Every recipe stands for a valid program, so any part can be dropped while shrinking.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// How deeply constructs nest within one function.
const DEPTH: u32 = 4;

/// A source of choices. Once its fuel is spent it makes the first choice, which is the simplest.
#[derive(Clone, Debug)]
pub struct Dice {
    rng: fastrand::Rng,
    fuel: u8,
}

impl Dice {
    /// A number below `count`.
    pub fn below(&mut self, count: u32) -> u32 {
        self.fuel = self.fuel.saturating_sub(1);
        if self.fuel == 0 { 0 } else { self.rng.u32(..count) }
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize].clone()
    }

    /// One of `choices`, most often from near their end.
    pub fn recent<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let last = choices.len().checked_sub(1)?;
        let reach = self.pick(&[2, 4, choices.len()]).min(choices.len());
        Some(choices[last - self.below(reach as u32) as usize].clone())
    }
}

/// A statement that stays within one block.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    Mark,
    Observe,
    Compute,
    Annotate,
    Repeat,
    Declare,
    Point,
    Store,
    Interleave,
    Copy,
    Call,
    Atomic,
    Subgroup,
    Exchange,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Action(Action),
    Exit,
    /// What comes between the conditional store to a fresh variable and its conditional use.
    Guarded(Region),
    /// The two arms, then blocks at which they may join.
    Selection(Vec<Region>),
    Switch(Vec<Region>),
    Loop {
        header: Region,
        body: Region,
        continuing: Region,
    },
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub shape: Shape,
    pub dice: Dice,
}

pub type Region = Vec<Statement>;

#[derive(Clone, Debug)]
pub struct Function {
    pub body: Region,
    pub dice: Dice,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    /// Each may call those before it.
    pub helpers: Vec<Function>,
    pub main: Function,
    /// Decides the version, the capabilities and the global variables.
    pub dice: Dice,
}

fn dice() -> impl Strategy<Value = Dice> {
    (any::<u64>().no_shrink(), any::<u8>())
        .prop_map(|(seed, fuel)| Dice { rng: fastrand::Rng::with_seed(seed), fuel })
}

fn action() -> impl Strategy<Value = Shape> {
    use Action::*;
    const ACTIONS: &[Action] = &[
        Mark, Mark, Observe, Observe, Observe, Compute, Compute, Repeat, Declare, Declare, Point,
        Store, Store, Store, Store, Interleave, Copy, Call, Call, Call, Atomic, Subgroup, Exchange,
        Annotate,
    ];
    select(ACTIONS).prop_map(Shape::Action)
}

fn statement(shape: impl Strategy<Value = Shape>) -> impl Strategy<Value = Statement> {
    (shape, dice()).prop_map(|(shape, dice)| Statement { shape, dice })
}

fn shape(depth: u32) -> BoxedStrategy<Shape> {
    let simple = prop_oneof![4 => action(), 1 => Just(Shape::Exit)];
    if depth == 0 {
        return simple.boxed();
    }
    let inner = statement(shape(depth - 1)).boxed();
    let region = |most| vec(inner.clone(), 0..=most);
    let parts = (vec(statement(action()), 0..=2), region(4), region(2));
    prop_oneof![
        24 => simple,
        3 => vec(region(3), 2).prop_map(Shape::Selection),
        1 => vec(region(2), 2..=5).prop_map(Shape::Selection),
        1 => region(2).prop_map(Shape::Guarded),
        2 => vec(region(3), 1..=4).prop_map(Shape::Switch),
        4 => parts.prop_map(|(header, body, continuing)| Shape::Loop { header, body, continuing }),
    ]
    .boxed()
}

pub fn recipe() -> impl Strategy<Value = Recipe> {
    let function = |most| {
        (vec(statement(shape(DEPTH)), 0..=most), dice())
            .prop_map(|(body, dice)| Function { body, dice })
    };
    (vec(function(8), 0..=3), function(16), dice()).prop_map(|(helpers, main, dice)| Recipe {
        helpers,
        main,
        dice,
    })
}

//! `OpSwitch`, whose cases are put in an order in which each falls through to the next.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;
use umbrir_ir_core::{Class, Value, Values, limits};

use super::Next;
use super::branches::Edge;
use super::constructs::Shape;
use crate::ReadErrorKind::{Expected, Invalid, Limit};
use crate::grammar::Raw;
use crate::reader::{Reader, Result};

#[derive(Default)]
struct Case {
    block: usize,
    selectors: SmallVec<[u64; 2]>,
    is_default: bool,
    /// Whether the block is the case's own, as opposed to the target of an exit.
    owns_block: bool,
    label: Value,
    falls_to: Option<usize>,
    is_fallen_into: bool,
}

#[derive(Default)]
pub struct Cases {
    list: Vec<Case>,
    by_block: HashMap<usize, usize>,
    /// How many have been opened.
    opened: usize,
}

impl Cases {
    fn of_block(&mut self, block: usize) -> &mut Case {
        let index = *self.by_block.entry(block).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Case { block, ..Case::default() });
        }
        &mut self.list[index]
    }
}

impl Reader<'_> {
    fn cases(&mut self) -> Option<&mut Cases> {
        match &mut self.flow.frames.last_mut()?.shape {
            Shape::Switch(cases) => Some(cases),
            _ => None,
        }
    }

    pub(super) fn open_switch(
        &mut self,
        header: usize,
        merge: &Raw<'_>,
        raw: &Raw<'_>,
    ) -> Result<Next> {
        let ([merge_block, control], ([selector_id, default], _)) =
            (merge.exactly()?, raw.split()?);
        let (merge_block, selector) = (self.block(merge_block)?, self.value(selector_id)?);
        let ty = &self.m[self.m.ty(selector)];
        if (ty.class, ty.lanes) != (Class::Int, 1) {
            return Err(Expected(selector_id, "a scalar integer"));
        }
        let mut cases = self.gather_cases(raw, default)?;
        let mut initial = Vec::with_capacity(cases.list.len());
        for case in &mut cases.list {
            case.owns_block =
                case.block != merge_block && !matches!(self.edge(case.block)?, Edge::Exit(_));
            initial.push(if case.owns_block {
                self.phi_args(header, case.block)?
            } else {
                Values::new()
            });
        }
        let construct = self.builder().build_switch(selector, control);
        let mut previous = construct;
        for (case, initial) in cases.list.iter_mut().zip(initial) {
            case.label = self.m.add_case(previous, case.is_default, &case.selectors);
            previous = case.label;
            if case.owns_block {
                let target = self.scopes.add_target(case.label);
                self.declare(target, case.block, &initial)?;
            }
        }
        self.push_frame(construct, header, Some(merge_block), Shape::Switch(cases))?;
        self.open_case(self.m.next(construct))
    }

    fn gather_cases(&self, raw: &Raw<'_>, default: u32) -> Result<Cases> {
        let (targets, mut cases) = (self.switch_targets(raw)?, Cases::default());
        if targets.len() > limits::CASES {
            return Err(Limit("the targets of a switch, 16383"));
        }
        let mut seen = HashSet::with_capacity(targets.len());
        for (selector, label) in targets {
            if !seen.insert(selector) {
                return Err(Invalid("it lists a selector twice"));
            }
            cases.of_block(self.block(label)?).selectors.push(selector);
        }
        cases.of_block(self.block(default)?).is_default = true;
        Ok(cases)
    }

    pub(super) fn open_case(&mut self, label: Value) -> Result<Next> {
        let (header, merge) = (self.frame().header, self.frame().merge);
        let cases = self.cases().expect("a switch is open");
        let Case { block, owns_block, .. } = cases.list[cases.opened];
        cases.opened += 1;
        self.open_region(label, merge);
        if !owns_block {
            return self.follow(header, block);
        }
        self.bind_params(label, block);
        Ok(Some(block))
    }

    /// Records that the current case falls through to `block`, and says whether it may.
    pub(super) fn note_fall_through(&mut self, block: usize) -> bool {
        let Some(cases) = self.cases() else { return false };
        let Some(&to) = cases.by_block.get(&block).filter(|&&to| cases.list[to].owns_block) else {
            return false;
        };
        match cases.list[cases.opened - 1].falls_to.replace(to) {
            Some(earlier) => earlier == to,
            None => !std::mem::replace(&mut cases.list[to].is_fallen_into, true),
        }
    }

    pub(super) fn close_switch(&mut self, switch: Value, cases: &Cases) -> Result {
        for case in cases.list.iter().filter(|case| case.owns_block) {
            self.index.blocks[case.block].target = None;
        }
        let chain = |first| {
            std::iter::successors(Some(first), |case: &&Case| Some(&cases.list[case.falls_to?]))
        };
        let ordered = cases.list.iter().filter(|case| !case.is_fallen_into).flat_map(chain);
        let regions: Vec<_> =
            ordered.map(|case| (case.label, self.m.terminator(case.label))).collect();
        if regions.len() != cases.list.len() {
            return Err(Invalid("its cases fall through in a circle"));
        }
        let mut following = self.m[switch].link;
        for &(label, terminator) in regions.iter().rev() {
            self.m.move_range(label, terminator, following);
            self.m[label].link = following;
            following = label;
        }
        Ok(())
    }
}

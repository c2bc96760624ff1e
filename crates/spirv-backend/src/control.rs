//! From regions to blocks, with as few of those as SPIR-V's structure allows.
//!
//! An arm that only yields is a direct edge to the merge. A loop's header block holds the start of
//! its body, and the body's last block is the continue target when nothing else continues.

use smallvec::SmallVec;
use spirv::Op as S;
use umbrir_ir_core::{ExitKind, Kind, Op, Type, Value, Walk};

use crate::constants::push_number;
use crate::writer::{Words, Writer};

/// The words of a phi in a loop's header, which has two operands.
const HEADER_PHI_WORDS: usize = 7;

struct Edge {
    /// The edge before it to the same label, counting from one.
    previous: u32,
    block: u32,
    first_arg: usize,
}

struct Loop {
    construct: Value,
    /// Where the header's phis are in the body.
    phis_at: usize,
    /// Where the continue target is in the body, once the `OpLoopMerge` is written.
    continue_target_at: Option<usize>,
}

#[derive(Default)]
pub struct Flow {
    /// The id of the current block.
    pub block: u32,
    /// Whether that block is only a way on from a conditional exit, and so has no role yet.
    block_is_free: bool,
    edges: Vec<Edge>,
    /// Each with its id. The value is `NONE` on an edge that is never taken.
    edge_args: Vec<(Value, u32)>,
    loops: Vec<Loop>,
}

impl Writer<'_> {
    pub fn start_function(&mut self) {
        (self.flow.block, self.flow.block_is_free, self.line) = (self.fresh_id(), false, None);
        self.code.emit(S::Label, [self.flow.block], &[]);
    }

    fn start_block(&mut self, id: u32) {
        (self.flow.block, self.flow.block_is_free, self.line) = (id, false, None);
        self.body.emit(S::Label, [id], &[]);
    }

    fn in_loop_header(&self) -> bool {
        self.flow.loops.last().is_some_and(|it| it.continue_target_at.is_none())
    }

    /// Writes the `OpLoopMerge` if the branch that comes next ends a loop's header.
    fn before_branch(&mut self) {
        if let Some(&Loop { construct, continue_target_at: None, .. }) = self.flow.loops.last() {
            let labels = self.m.loop_labels(construct);
            let targets = [self.id(labels.merge), self.id(labels.continuing)];
            self.innermost_loop().continue_target_at = Some(self.body.words.len() + 2);
            self.body.emit(S::LoopMerge, targets, self.m.literals(construct));
        }
    }

    fn innermost_loop(&mut self) -> &mut Loop {
        self.flow.loops.last_mut().expect("a loop is open")
    }

    fn branch(&mut self, target: u32) {
        self.before_branch();
        self.body.emit(S::Branch, [target], &[]);
    }

    /// Moves on to a new block if this one is a loop's header, which cannot end in any other way.
    pub fn end_loop_header(&mut self) {
        if self.in_loop_header() {
            let block = self.fresh_id();
            self.branch(block);
            self.start_block(block);
        }
    }

    /// Records an edge from the current block, and returns the label's id. Without `args`, the
    /// edge is never taken.
    fn edge(&mut self, label: Value, args: Option<&[Value]>) -> u32 {
        let m = self.m;
        let is_back_edge = m.op(label) == Op::Body && self.slots[label].id != 0;
        let (previous, first_arg) = (self.slots[label].last_edge, self.flow.edge_args.len());
        for (index, param) in m.params(label).enumerate() {
            let arg = args.map_or(Value::NONE, |args| self.source(args[index]));
            if previous == 0 {
                // A loop's parameter is mostly used with the signedness of its variable.
                let settled = self.settled_sign(arg).filter(|_| m.op(label) != Op::Body);
                self.slots[param].is_signed = settled.unwrap_or(self.hint(param));
            }
            let signed = self.slots[param].is_signed;
            let id = match m.op(arg) {
                Op::Removed => self.fresh_undef(m.ty(param), signed),
                // No phi can take one, so every edge has the same.
                Op::SampledImage => 0,
                _ => self.operand(arg, signed),
            };
            self.flow.edge_args.push((arg, id));
            if is_back_edge {
                let at = self.innermost_loop().phis_at + HEADER_PHI_WORDS * (index + 1);
                self.body.words[at - 2..at].copy_from_slice(&[id, self.flow.block]);
            }
        }
        self.flow.edges.push(Edge { previous, block: self.flow.block, first_arg });
        self.slots[label].last_edge = self.flow.edges.len() as u32;
        self.id(label)
    }

    fn exit_edge(&mut self, exit: Value) -> u32 {
        self.edge(self.m[exit].link, Some(self.m.exit_args(exit)))
    }

    /// The edge from a `loop` or `switch` into one of its regions.
    fn entry_edge(&mut self, label: Value) -> u32 {
        let initial: SmallVec<[Value; 8]> =
            self.m.params(label).map(|it| self.m.args(it)[0]).collect();
        self.edge(label, Some(&initial))
    }

    fn fresh_undef(&mut self, ty: Type, signed: bool) -> u32 {
        let words = [self.value_type_id(ty, signed), self.fresh_id()];
        self.globals.emit(S::Undef, words, &[]);
        words[1]
    }

    /// The edge for a region that does nothing but go to `merge`, which then gets no block.
    fn direct_edge(&mut self, region: Value, merge: Value) -> Option<u32> {
        let exit = Some(self.m.next(region)).filter(|&exit| self.m.is_exit_to(exit, merge))?;
        self.slots[region].is_elided = true;
        Some(self.exit_edge(exit))
    }

    pub fn if_header(&mut self, construct: Value) {
        let (m, labels) = (self.m, self.m.if_labels(construct));
        let condition = self.operand(m.args(construct)[0], false);
        // A phi cannot tell two edges from one block apart.
        let direct = self.direct_edge(labels.on_false, labels.merge);
        let on_true =
            direct.is_none().then(|| self.direct_edge(labels.on_true, labels.merge)).flatten();
        let on_true = on_true.unwrap_or_else(|| self.id(labels.on_true));
        let on_false = direct.unwrap_or_else(|| self.id(labels.on_false));
        let (merge, hints) = (self.id(labels.merge), m.literals(construct));
        self.body.emit(S::SelectionMerge, [merge, hints[0]], &[]);
        self.body.emit(S::BranchConditional, [condition, on_true, on_false], &hints[1..]);
        self.nesting.step(m, construct);
    }

    pub fn switch_header(&mut self, switch: Value) {
        let (m, merge, selector) =
            (self.m, self.m[switch].link, self.source(self.m.args(switch)[0]));
        let signed = self.settled_sign(selector).unwrap_or(self.hint(selector));
        let mut head = [self.operand(selector, signed), 0];
        let (mut targets, mut has_direct_edge, mut is_fallen_into) = (Words::new(), false, false);
        for case in m.regions(switch) {
            let is_alone = !has_direct_edge || m.params(merge).next().is_none();
            let direct =
                (is_alone && !is_fallen_into).then(|| self.direct_edge(case, merge)).flatten();
            has_direct_edge |= direct.is_some();
            let target = direct.unwrap_or_else(|| self.entry_edge(case));
            if m.is_default_case(case) {
                head[1] = target;
            }
            for value in m.selectors(case) {
                push_number(value, m.width(selector), signed, &mut targets);
                targets.push(target);
            }
            let next = m[case].link;
            is_fallen_into = next != merge
                && m.top_level(case).any(|it| m.op(it).is_exit() && m[it].link == next);
        }
        let merge = self.id(merge);
        self.body.emit(S::SelectionMerge, [merge, m.literals(switch)[0]], &[]);
        self.body.emit(S::Switch, head, &targets);
        self.nesting.step(m, switch);
    }

    pub fn loop_header(&mut self, construct: Value) {
        let (m, body, before) = (self.m, self.m.next(construct), self.flow.block);
        let first_arg = self.flow.edge_args.len();
        let header = self.entry_edge(body);
        self.branch(header);
        self.start_block(header);
        self.flow.loops.push(Loop {
            construct,
            phis_at: self.body.words.len(),
            continue_target_at: None,
        });
        for (index, param) in m.params(body).enumerate() {
            self.phi(param, &[self.flow.edge_args[first_arg + index].1, before, 0, 0]);
        }
        self.nesting.step(m, construct);
    }

    fn phi(&mut self, param: Value, operands: &[u32]) {
        let head =
            [self.value_type_id(self.m.ty(param), self.slots[param].is_signed), self.id(param)];
        self.annotate_value(param, head[1]);
        self.body.emit(S::Phi, head, operands);
    }

    pub fn label(&mut self, label: Value, walk: &mut Walk) {
        let (m, op) = (self.m, self.m.op(label));
        if let Some(region) = self.nesting.top().region.some() {
            self.slots[region].is_closed = true;
        }
        self.nesting.step(m, label);
        if op == Op::Merge && m.op(m[label].link) == Op::Loop {
            self.flow.loops.pop();
        }
        match op {
            Op::Body => return,
            Op::Continuing if self.slots[label].is_elided => {}
            _ if self.slots[label].is_elided => return walk.resume_at(m[label].link),
            _ => {
                let id = self.id(label);
                self.start_block(id);
                self.phis(label);
            }
        }
        for escape in m.escapes(label) {
            self.slots[escape].alias = self.source(m.args(escape)[0]);
        }
    }

    /// Writes a phi for each parameter on whose value the edges to `label` disagree.
    fn phis(&mut self, label: Value) {
        for (index, param) in self.m.params(label).enumerate() {
            let Flow { edges, edge_args, .. } = &self.flow;
            let edge = |number: u32| edges.get((number as usize).wrapping_sub(1));
            let incoming =
                std::iter::successors(edge(self.slots[label].last_edge), |it| edge(it.previous));
            let mut values =
                incoming.clone().filter_map(|it| edge_args[it.first_arg + index].0.some());
            match values.next() {
                None => {
                    self.slots[param].id =
                        self.fresh_undef(self.m.ty(param), self.slots[param].is_signed)
                }
                Some(first) if values.all(|value| value == first) && self.m.is_plain(param) => {
                    self.slots[param].alias = first;
                }
                Some(_) => {
                    let mut operands: Words = incoming
                        .flat_map(|it| [it.block, edge_args[it.first_arg + index].1])
                        .collect();
                    operands.reverse();
                    self.phi(param, &operands);
                }
            }
        }
    }

    pub fn exit(&mut self, exit: Value) {
        let (m, label) = (self.m, self.m[exit].link);
        if m.op(label) == Op::Continuing && self.becomes_continue_target(exit) {
            return;
        }
        let target = self.exit_edge(exit);
        match self.nesting.target(m, ExitKind::Repeat).filter(|&body| body != label) {
            None => self.branch(target),
            // Even a loop that never repeats has a back edge.
            Some(body) => {
                let (header, never) =
                    (self.edge(body, None), [self.bool_type_id(1), self.fresh_id()]);
                self.globals.emit(S::ConstantFalse, never, &[]);
                self.before_branch();
                self.body.emit(S::BranchConditional, [never[1], header, target], &[]);
            }
        }
    }

    /// Goes on with the continuing region in the current block, if only this exit leads there.
    fn becomes_continue_target(&mut self, exit: Value) -> bool {
        let (m, continuing) = (self.m, self.m[exit].link);
        let is_one_block = || m.body(continuing).all(|inst| m.op(inst).kind() != Kind::Construct);
        let can_be = if self.in_loop_header() { is_one_block() } else { self.flow.block_is_free };
        if !can_be || m.next(exit) != continuing || self.slots[continuing].last_edge != 0 {
            return false;
        }
        (self.slots[continuing].id, self.slots[continuing].is_elided) = (self.flow.block, true);
        if let Some(at) = self.innermost_loop().continue_target_at {
            self.body.words[at] = self.flow.block;
        }
        for (param, &arg) in m.params(continuing).zip(m.exit_args(exit)) {
            self.slots[param].alias = self.source(arg);
        }
        true
    }

    pub fn conditional_exit(&mut self, exit: Value, walk: &mut Walk) {
        let (m, following) = (self.m, self.m.next(exit));
        let condition = self.operand(m.args(exit)[0], false);
        let taken = self.exit_edge(exit);
        let is_paired = m.op(following) == Op::Exit && m[following].link != m[exit].link;
        let other = if is_paired { self.exit_edge(following) } else { self.fresh_id() };
        let (on_true, on_false) =
            if m.op(exit) == Op::ExitIf { (taken, other) } else { (other, taken) };
        self.before_branch();
        self.body.emit(S::BranchConditional, [condition, on_true, on_false], m.literals(exit));
        if is_paired {
            walk.resume_at(m.next(following));
        } else {
            self.start_block(other);
            self.flow.block_is_free = true;
        }
    }

    /// Every block of a continue construct must lead to the back edge, even one that never runs.
    pub fn dead_end_in_continuing(&mut self) {
        let repeat = self.nesting.target(self.m, ExitKind::Repeat);
        let target = self.edge(repeat.unwrap_or(self.m[self.nesting.top().construct].link), None);
        self.branch(target);
    }
}

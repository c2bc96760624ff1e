//! Opening constructs, and moving from each of their regions to the next.

use smallvec::SmallVec;
use umbrir_ir_core::{Op, Value, Values, limits};

use super::Next;
use super::branches::{Branch, Edge};
use super::joins::Joins;
use super::scopes::TargetId;
use super::switch::Cases;
use crate::ReadErrorKind::{Limit, Unstructured};
use crate::grammar::Raw;
use crate::reader::{Reader, Result};

/// A construct that is being read.
pub struct Frame {
    pub construct: Value,
    pub header: usize,
    pub merge: TargetId,
    /// The block after the construct. An `if` that the input only implies has none.
    pub merge_block: Option<usize>,
    outer_scope: u32,
    outer_cursor: Value,
    pub shape: Shape,
}

pub enum Shape {
    If { otherwise: Otherwise, joins: Joins },
    Loop { continuing: TargetId, continue_block: usize, param_scope: u32 },
    Switch(Cases),
}

/// What the second arm of an `if` holds.
#[derive(Clone, Copy)]
pub enum Otherwise {
    Block(usize),
    /// In a guard: the results of this earlier merge, passed on.
    Results(Value),
}

impl Reader<'_> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.flow.frames.last_mut().expect("a construct is open")
    }

    /// Starts on a construct that was just built, and declares its merge.
    pub(super) fn push_frame(
        &mut self,
        construct: Value,
        header: usize,
        merge_block: Option<usize>,
        shape: Shape,
    ) -> Result<TargetId> {
        if self.flow.frames.len() == limits::NESTING {
            return Err(Limit("the nesting of control flow, 1023"));
        }
        self.m[construct].attrs = self.line;
        self.flow.nesting.step(&self.m, construct);
        let merge = self.scopes.add_target(self.m[construct].link);
        if let Some(block) = merge_block {
            self.declare(merge, block, &[])?;
        }
        let (outer_scope, outer_cursor) = (self.scopes.current, self.cursor);
        self.flow.frames.push(Frame {
            construct,
            header,
            merge,
            merge_block,
            outer_scope,
            outer_cursor,
            shape,
        });
        Ok(merge)
    }

    /// Makes branches to `block` exits to `target`.
    pub(super) fn declare(&mut self, target: TargetId, block: usize, initial: &[Value]) -> Result {
        if let Edge::Exit(_) = self.edge(block)? {
            return Err(Unstructured(self.index.blocks[block].id));
        }
        self.index.blocks[block].target = Some(target);
        self.declare_params(target, block, initial)
    }

    /// Starts to append to the region of `label`, whose values leave it through `way_out`.
    pub(super) fn open_region(&mut self, label: Value, way_out: TargetId) {
        self.scopes.open(Some(way_out));
        self.flow.nesting.step(&self.m, label);
        self.cursor = self.m[label].link;
    }

    fn close_region(&mut self) {
        self.scopes.close(self.scopes.current, self.m.value_count());
    }

    /// Goes on at a declared block, if anything branches to it.
    fn arrive(&mut self, target: TargetId, block: Option<usize>) -> Next {
        let reached = block.filter(|&block| self.index.blocks[block].predecessors > 0);
        match reached {
            Some(block) => self.bind_params(self.scopes[target].label, block),
            None => drop(self.builder().unreachable()),
        }
        reached
    }

    fn undeclare(&mut self, block: usize) {
        self.index.blocks[block].target = None;
    }

    pub(super) fn open_if(
        &mut self,
        branch: &Branch<'_>,
        merge: Option<usize>,
        control: u32,
    ) -> Result<Next> {
        // Older producers name an enclosing construct's target as the merge, which is no merge.
        let merge = merge.filter(|&merge| !matches!(self.edge(merge), Ok(Edge::Exit(_))));
        let hints: SmallVec<[u32; 3]> = [control].iter().chain(branch.weights).copied().collect();
        let construct = self.builder().build_if(branch.condition, &hints);
        let shape = Shape::If {
            otherwise: Otherwise::Block(branch.on_false),
            joins: Joins::new(construct),
        };
        let merge = self.push_frame(construct, branch.from, merge, shape)?;
        self.open_region(self.m.next(construct), merge);
        self.follow(branch.from, branch.on_true)
    }

    /// Opens the loop of a header block, whose phis hold their values on entry.
    pub(super) fn open_loop(&mut self, header: usize, raw: &Raw<'_>) -> Result {
        let ([merge_block, continue_block, _], _) = raw.split()?;
        let (merge_block, continue_block) = (self.block(merge_block)?, self.block(continue_block)?);
        let initial: Values =
            self.phis(header).map(|phi| self.value(phi.id)).collect::<Result<_>>()?;
        let construct = self.builder().build_loop(&raw.operands[2..]);
        let labels = self.m.loop_labels(construct);
        let [body, continuing] =
            [labels.body, labels.continuing].map(|it| self.scopes.add_target(it));
        self.index.blocks[header].body = Some(body);
        self.declare_params(body, header, &initial)?;
        if continue_block != header {
            self.declare(continuing, continue_block, &[])?;
        }
        let shape =
            Shape::Loop { continuing, continue_block, param_scope: self.scopes.next_scope() };
        let merge = self.push_frame(construct, header, Some(merge_block), shape)?;
        self.scopes.open(Some(merge));
        self.bind_params(labels.body, header);
        self.open_region(labels.body, continuing);
        Ok(())
    }

    /// In a loop that is its own continue target, starts the continuing region at the back edge.
    pub(super) fn prepare_latch(&mut self, labels: &[u32]) {
        if let Some(&Frame {
            header, shape: Shape::Loop { continuing, continue_block, .. }, ..
        }) = self.flow.frames.last()
            && continue_block == header
            && labels.contains(&self.index.blocks[header].id)
            && self.m.op(self.flow.nesting.top().region) == Op::Body
        {
            self.exit(continuing, &[], None);
            self.close_region();
            self.open_continuing(continuing);
        }
    }

    fn open_continuing(&mut self, continuing: TargetId) {
        let merge = self.frame().merge;
        self.open_region(self.scopes[continuing].label, merge);
        self.scopes.enter(continuing, self.m.value_count());
    }

    /// Goes on after a region of the innermost construct has ended.
    pub(super) fn next_region(&mut self) -> Result<Next> {
        self.close_region();
        let region = self.flow.nesting.top().region;
        let (op, following) = (self.m.op(region), self.m[region].link);
        let has_next_case = self.m.op(following) == Op::Case;
        let Frame { header, merge, .. } = *self.frame();
        self.at = self.index.blocks[header].terminator as usize;
        self.line = umbrir_ir_core::Attrs::NONE;
        match self.frame().shape {
            Shape::If { otherwise, .. } if op == Op::Then => {
                self.open_region(following, merge);
                match otherwise {
                    Otherwise::Block(block) => self.follow(header, block),
                    Otherwise::Results(earlier) => Ok(self.pass_results_on(earlier)),
                }
            }
            Shape::Loop { continuing, continue_block, .. } if op == Op::Body => {
                self.open_continuing(continuing);
                self.undeclare(continue_block);
                Ok(self.arrive(continuing, Some(continue_block).filter(|&block| block != header)))
            }
            Shape::Switch(_) if has_next_case => self.open_case(following),
            _ => self.close_construct(),
        }
    }

    fn close_construct(&mut self) -> Result<Next> {
        let frame = self.flow.frames.pop().expect("a construct is open");
        self.flow.nesting.step(&self.m, self.m[frame.construct].link);
        (self.scopes.current, self.cursor) = (frame.outer_scope, frame.outer_cursor);
        self.scopes.enter(frame.merge, self.m.value_count());
        if let Some(block) = frame.merge_block {
            self.undeclare(block);
        }
        match &frame.shape {
            Shape::If { joins, .. } if joins.any_pending() => return self.open_join(frame),
            Shape::If { .. } => {}
            Shape::Loop { param_scope, .. } => {
                self.scopes.close(*param_scope, self.m.value_count());
                self.index.blocks[frame.header].body = None;
            }
            Shape::Switch(cases) => self.close_switch(frame.construct, cases)?,
        }
        Ok(self.arrive(frame.merge, frame.merge_block))
    }
}

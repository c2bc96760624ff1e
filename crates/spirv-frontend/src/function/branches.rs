//! Terminators, and what each edge becomes.

use spirv::Op as S;
use umbrir_ir_core::{Op, Type, TypeError, Value};

use super::Next;
use super::scopes::TargetId;
use crate::ReadErrorKind::{Expected, Invalid, Unstructured, WordCount};
use crate::grammar::Raw;
use crate::reader::{Reader, Result};
use crate::scan::is_carried_terminator;

/// What a branch to some block is.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    /// An exit from the current region.
    Exit(TargetId),
    /// The only way to a block, which simply goes on with the region.
    Straight,
    /// One of several ways to a block that no construct declared.
    Join,
}

/// An `OpBranchConditional`.
pub struct Branch<'a> {
    pub from: usize,
    pub condition: Value,
    pub on_true: usize,
    pub on_false: usize,
    pub weights: &'a [u32],
}

impl<'a> Reader<'a> {
    pub(super) fn edge(&self, to: usize) -> Result<Edge> {
        let block = &self.index.blocks[to];
        match block.body.or(block.target) {
            Some(target) => Ok(Edge::Exit(target)),
            None if block.is_read => Err(Unstructured(block.id)),
            None if block.predecessors > 1 => Ok(Edge::Join),
            None => Ok(Edge::Straight),
        }
    }

    pub(super) fn read_terminator(&mut self, from: usize) -> Result<Next> {
        let block = self.index.blocks[from];
        let merge = if block.merge == 0 { None } else { Some(self.visit(block.merge as usize)?) };
        let selection = merge.filter(|merge| merge.opcode() == S::SelectionMerge);
        let raw = self.visit(block.terminator as usize)?;
        match (raw.opcode(), selection) {
            (S::Switch, Some(merge)) => self.open_switch(from, &merge, &raw),
            (S::BranchConditional, Some(merge)) => {
                let ([merge, control], branch) =
                    (merge.exactly()?, self.decode_branch(from, &raw)?);
                self.open_if(&branch, Some(self.block(merge)?), control)
            }
            (S::BranchConditional, None) => {
                let ([_, on_true, on_false], _) = raw.split()?;
                self.prepare_latch(&[on_true, on_false]);
                let branch = self.decode_branch(from, &raw)?;
                self.follow_branch(&branch)
            }
            (S::Branch, None) => {
                self.prepare_latch(raw.operands);
                self.follow(from, self.block(raw.operands[0])?)
            }
            (S::Switch, None) => Err(Invalid("it has no OpSelectionMerge")),
            _ if merge.is_some() => Err(Invalid("it cannot follow that merge instruction")),
            _ if self.flow.nesting.in_continuing() => {
                Err(Invalid("a continue construct can only end at its back edge"))
            }
            (S::Return | S::ReturnValue, _) => self.read_return(&raw).map(|()| None),
            (opcode, _) if is_carried_terminator(opcode) => {
                self.append_carried(&raw, Op::OpaqueExit).map(|()| None)
            }
            _ => self.read_instruction(&raw).map(|()| None),
        }
    }

    fn read_return(&mut self, raw: &Raw<'_>) -> Result {
        let value = match raw.opcode() {
            S::Return => raw.exactly::<0>().map(|_| None)?,
            _ => Some(self.value(raw.exactly::<1>()?[0])?),
        };
        let result = self.m[self.m.signature(self.flow.function).0].signless;
        if value.map_or(Type::VOID, |value| self.m.ty(value)) != result {
            return Err(TypeError::Mismatch.into());
        }
        let inst = self.builder().return_(value);
        self.m[inst].attrs = self.line;
        Ok(())
    }

    fn decode_branch(&mut self, from: usize, raw: &Raw<'a>) -> Result<Branch<'a>> {
        let ([condition_id, on_true, on_false], weights @ ([] | [_, _])) = raw.split()? else {
            return Err(WordCount);
        };
        let condition = self.value(condition_id)?;
        if self.m.ty(condition) != Type::BOOL {
            return Err(Expected(condition_id, "a boolean"));
        }
        Ok(Branch {
            from,
            condition,
            on_true: self.block(on_true)?,
            on_false: self.block(on_false)?,
            weights,
        })
    }

    /// Takes an edge unconditionally.
    pub(super) fn follow(&mut self, from: usize, to: usize) -> Result<Next> {
        match self.edge(to)? {
            Edge::Straight => {
                let args = self.phi_args(from, to)?;
                self.bind_values(to, &args).map(|()| Some(to))
            }
            edge => self.leave(from, to, edge, None).map(|_| None),
        }
    }

    /// Takes a conditional branch that heads no selection construct.
    fn follow_branch(&mut self, branch: &Branch<'_>) -> Result<Next> {
        let &Branch { from, condition, on_true, on_false, weights } = branch;
        if on_true == on_false {
            return self.follow(from, on_true);
        }
        // How well an edge does as the conditional one of the two.
        let rank = |edge| match edge {
            Edge::Exit(target) if self.m.op(self.scopes[target].label) == Op::Body => 0,
            Edge::Exit(target) if self.m.op(self.scopes[target].label) == Op::Continuing => 2,
            Edge::Exit(_) => 3,
            Edge::Join if self.m.op(self.flow.nesting.top().construct) == Op::If => 1,
            Edge::Join | Edge::Straight => 0,
        };
        let edges = [self.edge(on_false)?, self.edge(on_true)?];
        let when = rank(edges[1]) >= rank(edges[0]);
        let (edge, other_edge) = (edges[usize::from(when)], edges[usize::from(!when)]);
        if rank(edge) == 0 {
            return self.open_if(branch, None, 0);
        }
        let (to, other) = if when { (on_true, on_false) } else { (on_false, on_true) };
        let repeats =
            matches!(other_edge, Edge::Exit(it) if self.m.op(self.scopes[it].label) == Op::Body);
        if self.m.op(self.flow.nesting.top().region) == Op::Continuing && !repeats {
            return Err(Unstructured(self.index.blocks[to].id));
        }
        let exit = self.leave(from, to, edge, Some((condition, when)))?;
        if !weights.is_empty() {
            let args: umbrir_ir_core::Values = self.m.args(exit).into();
            self.m.set_operands(exit, &args, weights);
        }
        let next = self.follow(from, other)?;
        // Whatever was computed again for the back edge must not come between the two exits.
        if repeats {
            self.m.move_range(exit, exit, self.m.prev(self.cursor));
        }
        Ok(next)
    }

    /// Leaves the region along an edge, always or when a condition has a value.
    fn leave(
        &mut self,
        from: usize,
        to: usize,
        edge: Edge,
        condition: Option<(Value, bool)>,
    ) -> Result<Value> {
        let args = self.phi_args(from, to)?;
        let Edge::Exit(target) = edge else { return self.leave_for_join(to, &args, condition) };
        let allowed = match self.m.op(self.scopes[target].label) {
            Op::Case => self.note_fall_through(to),
            _ => self.flow.nesting.allows(&self.m, self.scopes[target].label),
        };
        if allowed {
            Ok(self.exit(target, &args, condition))
        } else {
            Err(Unstructured(self.index.blocks[to].id))
        }
    }

    pub(super) fn exit(
        &mut self,
        target: TargetId,
        args: &[Value],
        condition: Option<(Value, bool)>,
    ) -> Value {
        let label = self.scopes[target].label;
        let exit = match condition {
            Some((condition, when)) => self.builder().exit_when(condition, when, label, args),
            None => self.builder().exit(label, args),
        };
        self.m[exit].attrs = self.line;
        self.scopes[target].exits.push(exit);
        exit
    }
}

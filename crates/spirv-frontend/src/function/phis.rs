//! Phis, which become the parameters of labels.

use smallvec::SmallVec;
use spirv::Op as S;
use umbrir_ir_core::{Op, TypeError, Value, Values};

use super::scopes::TargetId;
use crate::ReadErrorKind::Invalid;
use crate::grammar::Raw;
use crate::reader::{Reader, Result, Role};

/// A phi with more operands than this is indexed, since searching it for each would be quadratic.
const SEARCH_LIMIT: usize = 16;

impl<'a> Reader<'a> {
    pub(super) fn phis(&self, block: usize) -> impl Iterator<Item = Raw<'a>> + use<'a> {
        let (words, block) = (self.words, self.index.blocks[block]);
        let decode =
            move |at: usize| (at < block.phis_end as usize).then(|| Raw::decode(words, at).ok())?;
        std::iter::successors(decode(block.start as usize), move |raw| decode(raw.end))
            .filter(|raw| raw.opcode() == S::Phi)
    }

    /// What the edge between two blocks gives to the phis of the second.
    pub(super) fn phi_args(&mut self, from: usize, to: usize) -> Result<Values> {
        let (parent, branch) = (self.index.blocks[from].id, self.at);
        let mut args = Values::new();
        for phi in self.phis(to) {
            self.at = phi.at;
            let (pairs, _) = phi.operands.as_chunks();
            let id = if pairs.len() <= SEARCH_LIMIT {
                pairs.iter().find(|[_, it]| *it == parent).map(|&[id, _]| id)
            } else {
                let index = &mut self.flow.large_phis;
                if !index.contains_key(&(phi.id, pairs[0][1])) {
                    index.extend(pairs.iter().map(|&[id, parent]| ((phi.id, parent), id)));
                }
                index.get(&(phi.id, parent)).copied()
            };
            let arg =
                self.value(id.ok_or(Invalid("it has no operand for one of its predecessors"))?)?;
            if self.m.ty(arg) != self.m[self.type_of(phi.ty)?].signless {
                return Err(TypeError::Mismatch.into());
            }
            args.push(arg);
        }
        self.at = branch;
        Ok(args)
    }

    /// Gives a label a parameter for each phi of `block`, with the values on entry, if any.
    pub(super) fn declare_params(
        &mut self,
        target: TargetId,
        block: usize,
        initial: &[Value],
    ) -> Result {
        let line = std::mem::take(&mut self.line);
        for (index, phi) in self.phis(block).enumerate() {
            let (ty, previous) = (self.data_type(&phi)?, self.scopes[target].last_param);
            let param = self.m.add_param(previous, Op::Param, ty, initial.get(index).copied());
            self.dress(param, phi.id, ty);
            self.scopes[target].last_param = param;
        }
        self.line = line;
        Ok(())
    }

    /// Makes the phis of `block` names for the parameters of `label`.
    pub(super) fn bind_params(&mut self, label: Value, block: usize) {
        let params: SmallVec<[_; 8]> = self.phis(block).zip(self.m.params(label)).collect();
        for (phi, param) in params {
            self.define(phi.id, Role::VALUE, param.to_word());
        }
    }

    /// Makes the phis of `block` names for `values`.
    pub(super) fn bind_values(&mut self, block: usize, values: &[Value]) -> Result {
        self.phis(block).zip(values).try_for_each(|(phi, &value)| self.alias(&phi, value))
    }
}

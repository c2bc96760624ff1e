//! Splits local structs and arrays into a variable for each member that is used.
//!
//! An aggregate is split where some constant index leads into it, unless it is also indexed by a
//! computed value or its address is taken. That is decided at each level, so a struct that holds
//! such an array is still split. Loading or storing the whole then goes member by member.

use hashbrown::HashMap;
use umbrir_ir_core::{Builder, Flags, Module, Op, Progress, Rewrite, Table, Type, Value, Values};

use super::locals;

/// An aggregate of up to this many variables is split however often it is accessed as a whole.
const SMALL: u64 = 64;
/// A larger one is split if those accesses become no more than this many.
const COPY_BUDGET: u64 = 2048;

/// A variable, or a member of one that some access names.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    variable: Value,
    /// The part that it is a member of, and which member.
    within: Option<(usize, u32)>,
    whole_accesses: u32,
    is_indexed: bool,
    must_stay_whole: bool,
    /// How many variables it would become.
    leaves: u64,
    is_split: bool,
    /// The variable for a part that is not split any further.
    replacement: Value,
}

struct Split {
    parts: Vec<Part>,
    members: HashMap<(usize, u32), usize>,
    /// The part that each pointer points to, counting from one.
    pointers: Table<u32>,
}

/// Runs the pass.
pub fn run(module: &mut Module) -> Progress {
    let is_local_aggregate = |ty| matches!(module.types.pointer(ty), Some((spirv::StorageClass::Function, to)) if module.types.is_aggregate(to));
    if !module.types.iter().any(is_local_aggregate) {
        return Progress(false);
    }
    let mut pass =
        Split { parts: Vec::new(), members: HashMap::new(), pointers: Table::new(module) };
    module.each_function(|module, function| {
        pass.parts.clear();
        pass.members = HashMap::new();
        let mut progress = module.sweep_function(function, |b, inst| pass.survey(b, inst));
        if pass.decide(module) {
            let originals: Values = pass
                .parts
                .iter()
                .filter(|it| it.is_split && it.within.is_none())
                .map(|it| it.variable)
                .collect();
            progress |= module.sweep_function(function, |b, inst| pass.rewrite(b, inst));
            originals.into_iter().for_each(|variable| module.remove(variable));
            module.resolve_all(function);
        }
        progress
    })
}

impl Split {
    #[inline]
    fn part_at(&self, pointer: Value) -> Option<usize> {
        (self.pointers[pointer] as usize).checked_sub(1)
    }

    fn add(&mut self, ty: Type, variable: Value, within: Option<(usize, u32)>) -> usize {
        let (is_indexed, must_stay_whole, is_split, replacement) = Default::default();
        self.parts.push(Part {
            ty,
            variable,
            within,
            whole_accesses: 0,
            is_indexed,
            must_stay_whole,
            leaves: 0,
            is_split,
            replacement,
        });
        self.parts.len() - 1
    }

    /// The member of a part that is an aggregate of known size.
    fn member(&mut self, m: &Module, part: usize, index: u32) -> Option<usize> {
        let Part { ty, variable, .. } = self.parts[part];
        m.member_count(ty).filter(|_| m.types.is_aggregate(ty))?;
        let (member_type, fresh) = (m.member_at(ty, &[index])?, self.parts.len());
        let member = *self.members.entry((part, index)).or_insert(fresh);
        Some(if member == fresh {
            self.add(member_type, variable, Some((part, index)))
        } else {
            member
        })
    }

    fn survey(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        match b.op(inst) {
            Op::Var => {
                let (_, ty) = b.pointer(inst)?;
                let is_splittable = b.types.is_aggregate(ty)
                    && !b[ty].contents.intersects(b.storage_only())
                    && b.args(inst).iter().all(|&initializer| b.is_constant(initializer))
                    && locals::is_ordinary(b, inst);
                if is_splittable {
                    self.pointers[inst] = self.add(ty, inst, None) as u32 + 1;
                }
                return None;
            }
            _ if self.parts.is_empty() => return None,
            Op::NonSemantic => return None,
            Op::CopyMemory if let Some(expanded) = locals::expand_copy(b, inst) => {
                return Some(expanded);
            }
            _ => {}
        }
        for (index, &arg) in b.args(inst).iter().enumerate() {
            let Some(part) = self.part_at(arg) else { continue };
            if b.op(inst).is_chain() {
                self.survey_chain(b, inst, part);
            } else if locals::is_plain_access(b, inst, index) {
                self.parts[part].whole_accesses += 1;
            } else {
                self.parts[part].must_stay_whole = true;
            }
        }
        None
    }

    fn survey_chain(&mut self, m: &Module, chain: Value, mut part: usize) {
        for &index in &m.args(chain)[1..] {
            let Some(member) = m.const_index(index).and_then(|index| self.member(m, part, index))
            else {
                self.parts[part].must_stay_whole = true;
                return;
            };
            self.parts[part].is_indexed = true;
            part = member;
        }
        self.pointers[chain] = part as u32 + 1;
    }

    /// Settles which parts are split, and says whether any is.
    fn decide(&mut self, m: &Module) -> bool {
        // Members come after what they are in. So far, `leaves` holds what members add to it.
        for index in (0..self.parts.len()).rev() {
            let part = &mut self.parts[index];
            part.leaves += u64::from(m.member_count(part.ty).unwrap_or(1));
            let is_affordable = part.leaves <= SMALL
                || part.leaves.saturating_mul(part.whole_accesses.into()) <= COPY_BUDGET;
            part.is_split = part.is_indexed && !part.must_stay_whole && is_affordable;
            if let Part { is_split: true, within: Some((parent, _)), leaves, .. } = *part {
                self.parts[parent].leaves += leaves - 1;
            }
        }
        for index in 0..self.parts.len() {
            let is_reached =
                self.parts[index].within.is_none_or(|(parent, _)| self.parts[parent].is_split);
            self.parts[index].is_split &= is_reached;
        }
        self.parts.iter().any(|part| part.is_split)
    }

    fn rewrite(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        let (op, &pointer) = (b.op(inst), b.args(inst).first()?);
        let part = self.part_at(pointer).filter(|&part| self.parts[part].is_split)?;
        match op {
            Op::Load => Some(Rewrite::Replace(self.load(b, part))),
            Op::Store => {
                let value = b.args(inst)[1];
                self.store(b, part, value);
                Some(Rewrite::Remove)
            }
            _ if op.is_chain() => self.chain(b, inst, part),
            _ => None,
        }
    }

    fn chain(&mut self, b: &mut Builder<'_>, chain: Value, mut part: usize) -> Option<Rewrite> {
        let (op, ty, args) = (b.op(chain), b.ty(chain), Values::from_slice(b.args(chain)));
        let mut indices = &args[1..];
        while self.parts[part].is_split {
            // Whatever uses a pointer to a split part is rewritten in turn.
            let Some(&index) = indices.split_off_first() else { return Some(Rewrite::Remove) };
            part = self.member(b, part, b.const_index(index)?)?;
        }
        let variable = self.variable(b, part);
        if indices.is_empty() && b.ty(variable) == ty {
            return Some(Rewrite::Replace(variable));
        }
        let args: Values = [variable].iter().chain(indices).copied().collect();
        Some(Rewrite::Replace(b.build(op, ty, &args, &[])))
    }

    /// The members of a split part, in order.
    fn all_members(&mut self, m: &Module, part: usize) -> Vec<usize> {
        (0..).map_while(|index| self.member(m, part, index)).collect()
    }

    fn load(&mut self, b: &mut Builder<'_>, part: usize) -> Value {
        if !self.parts[part].is_split {
            let variable = self.variable(b, part);
            return b.load(variable, &[], &[]);
        }
        let members: Values =
            self.all_members(b, part).into_iter().map(|it| self.load(b, it)).collect();
        b.construct(self.parts[part].ty, &members)
    }

    fn store(&mut self, b: &mut Builder<'_>, part: usize, value: Value) {
        if !self.parts[part].is_split {
            let variable = self.variable(b, part);
            b.store(variable, value, &[], &[]);
            return;
        }
        for (member, index) in self.all_members(b, part).into_iter().zip(0..) {
            let value = b.extract(self.parts[member].ty, value, &[index]);
            self.store(b, member, value);
        }
    }

    fn variable(&mut self, m: &mut Module, part: usize) -> Value {
        let Part { ty, variable: original, replacement, .. } = self.parts[part];
        replacement.some().unwrap_or_else(|| {
            let initializer = self.initializer(m, part);
            let variable = m.before(original).variable(ty, initializer);
            m[variable].flags = m[original].flags & Flags::RELAXED;
            self.parts[part].replacement = variable;
            variable
        })
    }

    fn initializer(&self, m: &mut Module, part: usize) -> Option<Value> {
        let Some((parent, index)) = self.parts[part].within else {
            return m.args(self.parts[part].variable).first().copied();
        };
        let whole = self.initializer(m, parent)?;
        m.const_member(whole, index).filter(|&member| m.op(member) != Op::Undef)
    }
}

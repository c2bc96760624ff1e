//! From SPIR-V's scoping by dominance to the IR's lexical scopes.
//!
//! A value that is used after its region has ended is threaded through the labels in between: by
//! an escape where it is in scope at every exit, and else by a parameter. A pointer or image is
//! computed again instead, so that no later pass can come to need a phi of it.

use std::ops::{Index, IndexMut};

use hashbrown::HashMap;
use smallvec::SmallVec;
use spirv::{Op as S, StorageClass};
use umbrir_ir_core::{Class, Op, Type, Value, Values};

use crate::ReadErrorKind::{Limit, OutOfScope};
use crate::reader::{Reader, Result, Role};

/// How long a chain of pointers or images is computed again.
const RECOMPUTE_DEPTH: u32 = 16;
const OPEN: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub struct TargetId(u32);

/// A label that exits can go to.
pub struct Target {
    pub label: Value,
    pub last_param: Value,
    pub exits: SmallVec<[Value; 4]>,
    /// The scope of its parameters and where that began, once the reader has got there.
    entered: Option<(u32, u32)>,
}

/// Positions are sizes of the arena, which grows as the reader goes.
struct Scope {
    end: u32,
    /// The label through which its values can leave it.
    way_out: Option<TargetId>,
}

/// A value that stands for some id in one scope, from a position on.
#[derive(Clone, Copy)]
struct Stage {
    value: Value,
    scope: u32,
    since: u32,
}

pub struct Scopes {
    pub current: u32,
    /// The first is the module.
    scopes: Vec<Scope>,
    targets: Vec<Target>,
    /// The stages through which each threaded id has come, in order.
    threads: HashMap<u32, Vec<Stage>>,
    /// Arguments for the parameters that threading added, appended when the function is done.
    late_args: Vec<(Value, Value)>,
    recompute_depth: u32,
}

impl Default for Scopes {
    fn default() -> Self {
        let mut scopes = Vec::with_capacity(16);
        scopes.push(Scope { end: OPEN, way_out: None });
        let (targets, threads, late_args) = Default::default();
        Self { current: 0, scopes, targets, threads, late_args, recompute_depth: 0 }
    }
}

impl Index<TargetId> for Scopes {
    type Output = Target;

    fn index(&self, id: TargetId) -> &Target {
        &self.targets[id.0 as usize]
    }
}

impl IndexMut<TargetId> for Scopes {
    fn index_mut(&mut self, id: TargetId) -> &mut Target {
        &mut self.targets[id.0 as usize]
    }
}

impl Scopes {
    pub fn open_function(&mut self) {
        self.open(None);
    }

    pub(super) fn open(&mut self, way_out: Option<TargetId>) -> u32 {
        self.current = self.scopes.len() as u32;
        self.scopes.push(Scope { end: OPEN, way_out });
        self.current
    }

    /// The scope that will be opened next.
    pub(super) fn next_scope(&self) -> u32 {
        self.scopes.len() as u32
    }

    pub(super) fn close(&mut self, scope: u32, position: usize) {
        self.scopes[scope as usize].end = position as u32;
    }

    pub(super) fn add_target(&mut self, label: Value) -> TargetId {
        self.targets.push(Target {
            label,
            last_param: label,
            exits: SmallVec::new(),
            entered: None,
        });
        TargetId(self.targets.len() as u32 - 1)
    }

    /// Notes that the current scope goes on after the label of `target`.
    pub(super) fn enter(&mut self, target: TargetId, position: usize) {
        self[target].entered = Some((self.current, position as u32));
    }

    #[inline]
    fn is_open(&self, scope: u32) -> bool {
        self.scopes[scope as usize].end == OPEN
    }

    /// The stage that is in scope at `exit`.
    fn at_exit(&self, stages: &[Stage], exit: Value) -> Option<Value> {
        let position = exit.index() as u32;
        let stage = stages[..stages.partition_point(|stage| stage.since <= position)].last()?;
        (position < self.scopes[stage.scope as usize].end).then_some(stage.value)
    }
}

impl Reader<'_> {
    /// The value of `id` at the end of the current region.
    #[inline]
    pub fn value(&mut self, id: u32) -> Result<Value> {
        match self.ids.get(id as usize) {
            Some(it) if it.role == Role::VALUE && self.scopes.is_open(it.scope) => {
                Ok(Value::from_word(it.payload))
            }
            _ => self.value_out_of_scope(id),
        }
    }

    #[cold]
    fn value_out_of_scope(&mut self, id: u32) -> Result<Value> {
        self.payload(id, Role::VALUE, "a value")?;
        self.check_growth(self.m.value_count() + self.scopes.late_args.len())?;
        let raw = self.definition(id)?;
        let recomputes = match raw.opcode() {
            S::AccessChain | S::InBoundsAccessChain | S::ImageTexelPointer => true,
            S::PtrAccessChain | S::UntypedAccessChainKHR | S::UntypedInBoundsAccessChainKHR => true,
            S::UntypedPtrAccessChainKHR | S::UntypedInBoundsPtrAccessChainKHR => true,
            S::UntypedImageTexelPointerEXT | S::BufferPointerEXT => true,
            S::SampledImage | S::Image => true,
            S::CopyObject => self.m[self.type_of(raw.ty)?].lanes == 0,
            S::Load => {
                // The class is the first operand of a pointer type, typed or not.
                let pointer = self.definition(self.definition(raw.operands[0])?.ty)?;
                pointer.operands.first() == Some(&(StorageClass::UniformConstant as u32))
            }
            _ => false,
        };
        if !recomputes || self.scopes.recompute_depth == RECOMPUTE_DEPTH {
            return self.thread(id);
        }
        self.scopes.recompute_depth += 1;
        self.read_instruction(&raw)?;
        self.scopes.recompute_depth -= 1;
        self.scopes.threads.remove(&id);
        Ok(Value::from_word(self.ids[id as usize].payload))
    }

    fn thread(&mut self, id: u32) -> Result<Value> {
        let entry = self.ids[id as usize];
        let own = Stage {
            value: Value::from_word(entry.payload),
            scope: entry.scope,
            since: entry.since,
        };
        let mut stages = self.scopes.threads.remove(&id).unwrap_or_default();
        if stages.last().is_none_or(|last| (last.value, last.scope) != (own.value, own.scope)) {
            stages = vec![own];
        }
        let mut scope = own.scope;
        while !self.scopes.is_open(scope) {
            let target = self.scopes.scopes[scope as usize].way_out.ok_or(OutOfScope(id))?;
            let since;
            (scope, since) = self.scopes[target].entered.ok_or(OutOfScope(id))?;
            stages.extend(self.thread_through(target, &stages)?.map(|value| Stage {
                value,
                scope,
                since,
            }));
        }
        let last = *stages.last().filter(|last| last.scope == scope).ok_or(OutOfScope(id))?;
        let entry = &mut self.ids[id as usize];
        (entry.payload, entry.scope) = (last.value.to_word(), last.scope);
        self.scopes.threads.insert(id, stages);
        Ok(last.value)
    }

    /// Brings a value into scope after a label, unless it does not dominate that label.
    fn thread_through(&mut self, target: TargetId, stages: &[Stage]) -> Result<Option<Value>> {
        let (scopes, model) = (&self.scopes, self.m[stages[0].value]);
        let Target { exits, last_param, .. } = &scopes[target];
        let (Some(&first), Some(&last)) = (exits.first(), exits.last()) else { return Ok(None) };
        let at_first = scopes.at_exit(stages, first);
        if at_first.is_some() && at_first == scopes.at_exit(stages, last) {
            return Ok(Some(self.m.add_param(*last_param, Op::Escape, model.ty, at_first)));
        }
        // Guards add paths that the input did not have, on which the value is never used.
        let has_guards = !self.flow.joins.is_empty();
        let mut missing = exits.iter().map(|&exit| scopes.at_exit(stages, exit).is_none());
        let is_partial = missing.clone().any(|it| it);
        if is_partial && (!has_guards || missing.all(|it| it)) {
            return Ok(None);
        }
        let (data, barred) = (&self.m[model.ty], self.m.barred_from_phis());
        let (is_barred, lanes) = (data.contents.intersects(barred), data.lanes);
        // No phi may take a storage-only integer, so it crosses guards as a wider one.
        let widens = is_barred && has_guards && data.class == Class::Int;
        if is_partial && is_barred && !widens {
            return Err(Limit("the values that may cross a join of two arms"));
        }
        let ty = if widens { self.m.types.vector(Type::I32, lanes) } else { model.ty };
        let arg = |&exit: &Value| match scopes.at_exit(stages, exit) {
            Some(value) if widens => self.m.before(exit).s2s(ty, value),
            Some(value) => value,
            None => self.m.undef(ty),
        };
        let args: Values = exits.iter().map(arg).collect();
        let param = self.m.add_param(*last_param, Op::Param, ty, None);
        self.m[param].flags = model.flags & umbrir_ir_core::Flags::OF_PARAMS;
        let Scopes { targets, late_args, .. } = &mut self.scopes;
        late_args.extend(targets[target.0 as usize].exits.iter().copied().zip(args));
        self.scopes[target].last_param = param;
        if !widens {
            return Ok(Some(param));
        }
        let code = self.m.first_code(self.scopes[target].label);
        Ok(Some(self.m.before(code).s2s(model.ty, param)))
    }

    pub(super) fn close_function(&mut self) {
        self.scopes.scopes[self.scopes.current as usize].end = self.m.value_count() as u32;
        self.scopes
            .scopes
            .iter_mut()
            .skip(self.scopes.current as usize)
            .for_each(|it| it.way_out = None);
        self.scopes.late_args.sort_by_key(|&(exit, _)| exit);
        for args in self.scopes.late_args.chunk_by(|a, b| a.0 == b.0) {
            self.m.append_args(args[0].0, args.iter().map(|&(_, arg)| arg));
        }
        self.scopes.late_args.clear();
        self.scopes.targets.clear();
    }
}

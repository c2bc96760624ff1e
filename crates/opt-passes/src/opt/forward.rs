//! Replaces a load with what was last stored or loaded there, and removes a store that changes
//! nothing or is overwritten before anything can see it.
//!
//! The sweep keeps the last few places whose contents it knows. A write forgets those that it may
//! overlap, for all later code, and a loop forgets on entry whatever it may write. Barriers, atomics
//! and subgroup ops forget all that others can see. Coherent and volatile accesses are left alone.

use smallvec::SmallVec;
use umbrir_ir_core::{
    Builder, Contents, Effects, Flags, Kind, Module, Nesting, Op, Progress, Rewrite, Table, Value,
};

use crate::analysis::{Access, Footprint, Memory, Place};

/// How many places are remembered, which bounds the alias queries of one access.
const CAPACITY: usize = 32;

/// Runs this pass alone.
pub fn run(module: &mut Module) -> Progress {
    let (memory, mut forwarding, mut nesting) =
        (Memory::new(module), Forwarding::new(module), Nesting::default());
    module.each_function(|module, function| {
        forwarding.clear();
        nesting.reset(function);
        module.sweep_function(function, |b, inst| {
            nesting.step(b, inst);
            forwarding.rewrite(b, inst, &nesting, &memory)
        })
    })
}

struct Known {
    place: Place,
    value: Value,
    /// Whether a relaxed load gave the value, so that it may be less than the memory holds.
    is_relaxed: bool,
    /// The store that put it there, as long as nothing can have seen that.
    unseen_store: Option<Value>,
    region: Value,
    depth: usize,
}

pub(super) struct Forwarding {
    known: Vec<Known>,
    /// What each loop may write, once its outermost loop has been met.
    loop_writes: Table<Option<Footprint>>,
    storage_only: Contents,
}

/// What an instruction other than a load or store may read and write, or let others write.
#[inline]
fn disturbed(m: &Module, inst: Value) -> Footprint {
    if !m.info(inst).effects.intersects(Effects::WRITES | Effects::CONVERGENT) {
        return Footprint::default();
    }
    let is_unknown =
        matches!(m.op(inst), Op::Call | Op::Opaque | Op::OpaqueExit | Op::Intrinsic | Op::Return);
    let pointers = m.args(inst).iter().filter(|&&arg| m.pointer(arg).is_some());
    let start = if is_unknown { Footprint::ALL } else { Footprint::VISIBLE };
    pointers.fold(start, |all, &pointer| all.with(Footprint::of(m, pointer)))
}

/// Whether `value` is a conversion with a rounding mode, which SPIR-V allows no use but a store.
pub(super) fn is_for_store_only(m: &Module, value: Value) -> bool {
    m.op(value) == Op::F2f && m.is_decorated(m[value].attrs)
}

impl Forwarding {
    pub fn new(module: &Module) -> Self {
        Self {
            known: Vec::new(),
            loop_writes: Table::default(),
            storage_only: module.storage_only(),
        }
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// Takes in any instruction. `nesting` may be just before it or just after.
    #[inline]
    pub fn rewrite(
        &mut self,
        b: &mut Builder<'_>,
        inst: Value,
        nesting: &Nesting,
        memory: &Memory,
    ) -> Option<Rewrite> {
        match b.op(inst) {
            Op::Load | Op::Store => return self.access(b, inst, nesting, memory),
            _ if self.known.is_empty() => {}
            Op::Loop => {
                // A loop may be waiting for another invocation to write shared memory.
                let writes = self.writes_of(b, inst, memory).with(Footprint::SHARED);
                self.forget(writes);
            }
            Op::Exit if b.exit_kind(b[inst].link) == Some(umbrir_ir_core::ExitKind::Yield) => {}
            // What leaves the function does not come back to later code.
            op if matches!(op.kind(), Kind::Branch | Kind::Terminator) => {
                self.expose(Footprint::ALL)
            }
            _ => {
                let disturbed = disturbed(b, inst);
                if disturbed != Footprint::default() {
                    self.forget(disturbed);
                } else if b.info(inst).effects.contains(Effects::READS) {
                    self.expose(Footprint::VISIBLE);
                }
            }
        }
        None
    }

    fn forget(&mut self, written: Footprint) {
        self.known.retain(|it| !it.place.footprint.meets(written));
    }

    fn expose(&mut self, seen: Footprint) {
        self.known
            .iter_mut()
            .filter(|it| it.place.footprint.meets(seen))
            .for_each(|it| it.unseen_store = None);
    }

    fn writes_of(&mut self, m: &Module, construct: Value, memory: &Memory) -> Footprint {
        if self.loop_writes[construct].is_none() {
            let mut open = vec![(construct, Footprint::default())];
            let mut inst = construct;
            while let Some((innermost, writes)) = open.last_mut() {
                inst = m.next(inst);
                match m.op(inst) {
                    Op::Loop => open.push((inst, Footprint::default())),
                    Op::Merge if m[inst].link == *innermost => {
                        let writes = *writes;
                        self.loop_writes[*innermost] = Some(writes);
                        open.pop();
                        open.last_mut()
                            .into_iter()
                            .for_each(|outer| outer.1 = outer.1.with(writes));
                    }
                    Op::Load | Op::Store if memory.access(m, inst) > Access::Shared => {
                        *writes =
                            writes.with(Footprint::VISIBLE).with(Footprint::of(m, m.args(inst)[0]));
                    }
                    Op::Store => *writes = writes.with(Footprint::of(m, m.args(inst)[0])),
                    op if op.kind() == Kind::Plain => *writes = writes.with(disturbed(m, inst)),
                    _ => {}
                }
            }
        }
        self.loop_writes[construct].unwrap_or(Footprint::ALL)
    }

    fn access(
        &mut self,
        b: &mut Builder<'_>,
        inst: Value,
        nesting: &Nesting,
        memory: &Memory,
    ) -> Option<Rewrite> {
        let (access, is_load) = (memory.access(b, inst), b.op(inst) == Op::Load);
        if access == Access::ReadOnly && is_load {
            return None;
        }
        let place = Place::of(b, b.args(inst)[0]);
        if access > Access::Shared {
            let disturbed = place.footprint.with(Footprint::VISIBLE);
            self.forget(disturbed);
            return None;
        }
        self.known.retain(|it| nesting.is_open(it.depth, it.region));
        let value = if is_load { inst } else { b.args(inst)[1] };
        let is_relaxed = is_load && b[inst].flags.contains(Flags::RELAXED);
        let is_ordinary = b.is_plain(inst)
            && !is_for_store_only(b, value)
            && !b[b.ty(value)].contents.intersects(self.storage_only);
        let mut outcome = None;
        if is_load {
            if is_ordinary && let Some(earlier) = self.recall(b, &place, inst, is_relaxed) {
                return Some(Rewrite::Replace(earlier));
            }
            for it in &mut self.known {
                it.unseen_store.take_if(|_| it.place.may_overlap(b, &place));
            }
        } else {
            let holds_value = |it: &Known| {
                it.value == value && !it.is_relaxed && it.place.path_to(&place) == Some(&[])
            };
            // What the memory held already is one of the values that an undefined one may be.
            if b.op(value) == Op::Undef || self.known.iter().any(holds_value) {
                return Some(Rewrite::Remove);
            }
            self.known.retain(|it| {
                let is_covered =
                    it.region == nesting.top().region && place.path_to(&it.place).is_some();
                if let Some(store) = it.unseen_store.filter(|_| is_covered) {
                    b.remove(store);
                    outcome = Some(Rewrite::ResumeAt(b.next(inst)));
                }
                !it.place.may_overlap(b, &place)
            });
        }
        if is_ordinary {
            if self.known.len() == CAPACITY {
                self.known.remove(0);
            }
            let (unseen_store, region) = ((!is_load).then_some(inst), nesting.top().region);
            self.known.push(Known {
                place,
                value,
                is_relaxed,
                unseen_store,
                region,
                depth: nesting.depth(),
            });
        }
        outcome
    }

    /// What `load` would give, from a known value that is it or holds it.
    fn recall(
        &self,
        b: &mut Builder<'_>,
        place: &Place,
        load: Value,
        is_relaxed: bool,
    ) -> Option<Value> {
        let (whole, path) =
            self.known.iter().rev().filter(|it| is_relaxed || !it.is_relaxed).find_map(|it| {
                let path: SmallVec<[u32; 4]> = it
                    .place
                    .path_to(place)?
                    .iter()
                    .map(|&index| b.const_index(index))
                    .collect::<Option<_>>()?;
                b.fixed_member_at(b.ty(it.value), &path).map(|_| (it.value, path))
            })?;
        let ty = b.ty(load);
        Some(if path.is_empty() { whole } else { b.extract(ty, whole, &path) })
    }
}

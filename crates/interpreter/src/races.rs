//! Finds accesses by two invocations to one place that no barrier separates.
//!
//! Barriers advance a clock. An earlier access is ordered before the present one if it is the same
//! invocation's, or is older than the last barrier that the two invocations share.

use hashbrown::HashMap;
use umbrir_ir_core::Op;

use crate::HazardKind;

/// How memory is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// A write of what is there already. It disturbs nobody, but a change disturbs it.
    Rewrite,
    /// An atomic, and whether it gives the same in any order with others of the same op.
    Atomic {
        op: Op,
        commutes: bool,
    },
}

#[derive(Clone, Copy)]
struct Access {
    invocation: u32,
    time: u32,
    how: Use,
}

/// The latest accesses to one place. Two of each kind are enough, since one of two different
/// invocations is not the present one.
#[derive(Default)]
struct History {
    changes: [Option<Access>; 2],
    reads: [Option<Access>; 2],
}

pub struct Races {
    histories: HashMap<(usize, u64), History>,
    subgroup_size: usize,
    clock: u32,
    /// When the last barrier of the workgroup was, and the last of each subgroup.
    workgroup_barrier: u32,
    subgroup_barriers: Vec<u32>,
}

impl Races {
    pub fn new(invocations: usize, subgroup_size: usize) -> Self {
        let subgroup_barriers = vec![0; invocations.div_ceil(subgroup_size)];
        let histories = HashMap::new();
        Self { histories, subgroup_size, clock: 0, workgroup_barrier: 0, subgroup_barriers }
    }

    pub fn workgroup_barrier(&mut self) {
        self.clock = self.clock.saturating_add(1);
        self.workgroup_barrier = self.clock;
    }

    pub fn subgroup_barrier(&mut self, invocation: usize) {
        self.clock = self.clock.saturating_add(1);
        self.subgroup_barriers[invocation / self.subgroup_size] = self.clock;
    }

    /// How many bytes the histories take.
    pub fn footprint(&self) -> usize {
        self.histories.allocation_size()
    }

    /// Notes an access to a place in an object.
    pub fn access(
        &mut self,
        place: (usize, u64),
        invocation: usize,
        how: Use,
    ) -> Option<HazardKind> {
        let subgroup = invocation / self.subgroup_size;
        let is_unordered = |earlier: &&Access| {
            let is_fenced = earlier.invocation as usize / self.subgroup_size == subgroup
                && earlier.time < self.subgroup_barriers[subgroup];
            earlier.invocation as usize != invocation
                && earlier.time >= self.workgroup_barrier
                && !is_fenced
        };
        let history = self.histories.entry(place).or_default();
        let earlier = history.changes.iter().chain(&history.reads).flatten().filter(is_unordered);
        let conflicts = earlier.filter_map(|earlier| conflict(earlier.how, how));
        let hazard = conflicts.max_by_key(|&kind| kind == HazardKind::Race);
        let latest = if changes(how) { &mut history.changes } else { &mut history.reads };
        let access = Access { invocation: invocation as u32, time: self.clock, how };
        if latest[0].is_some_and(|it| it.invocation != access.invocation) {
            latest[1] = latest[0];
        }
        latest[0] = Some(access);
        hazard
    }
}

fn changes(how: Use) -> bool {
    !matches!(how, Use::Read | Use::Rewrite | Use::Atomic { op: Op::AtomicLoad, .. })
}

fn conflict(earlier: Use, later: Use) -> Option<HazardKind> {
    match (earlier, later) {
        _ if !changes(earlier) && !changes(later) => None,
        (Use::Write, Use::Rewrite) => None,
        (Use::Atomic { commutes: true, .. }, _) if earlier == later => None,
        (Use::Atomic { .. }, Use::Atomic { .. }) => Some(HazardKind::AtomicOrder),
        _ => Some(HazardKind::Race),
    }
}

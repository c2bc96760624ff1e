//! What the code of an entry point says about the inputs that are worth trying.

use std::collections::BTreeSet;

use umbrir_ir_core::eval::{FromLane, Int};
use umbrir_ir_core::spirv::StorageClass;
use umbrir_ir_core::{Class, Effects, Module, Op, Table, Type, Value};

use crate::Result;
use crate::launch::entry_point;

const INDEX_LIMIT: u32 = 1024;

pub struct Survey<'m> {
    pub m: &'m Module,
    pub entry_point: usize,
    /// The global variables that it uses.
    pub variables: BTreeSet<Value>,
    /// The constants that it compares with, and its switches' selectors.
    pub ints: Vec<i64>,
    pub floats: Vec<f64>,
    /// Whether anything that it does can be seen from outside.
    pub writes: bool,
    /// Whether its invocations work together, so that they cannot be run apart.
    pub is_collective: bool,
    /// The types of the pointers that it makes from integers.
    pub made_pointers: Vec<Type>,
    /// The largest constant index of a chain, within reason.
    pub largest_index: u64,
}

impl<'m> Survey<'m> {
    pub fn new(m: &'m Module, index: usize) -> Result<Self> {
        let entry = entry_point(m, index)?;
        let is_initialised_output = |&it: &Value| {
            matches!(m.pointer(it), Some((StorageClass::Output, _))) && !m.args(it).is_empty()
        };
        let mut survey = Self {
            m,
            entry_point: index,
            variables: BTreeSet::new(),
            ints: Vec::new(),
            floats: Vec::new(),
            writes: entry.interface.iter().any(is_initialised_output),
            is_collective: false,
            made_pointers: Vec::new(),
            largest_index: 0,
        };
        let (mut pending, mut is_seen) = (vec![entry.function], Table::<bool>::new(m));
        while let Some(function) = pending.pop() {
            for inst in m.body(function) {
                if m.op(inst) != Op::Call {
                    survey.note_effects(inst);
                } else if !std::mem::replace(&mut is_seen[m[inst].link], true) {
                    pending.push(m[inst].link);
                }
                survey.note_operands(inst);
            }
        }
        survey.ints.sort_unstable();
        survey.ints.dedup();
        Ok(survey)
    }

    fn note_effects(&mut self, inst: Value) {
        let m = self.m;
        let (op, effects) = (m.op(inst), m.info(inst).effects);
        let class = |&arg: &Value| m.pointer(arg).map(|(class, _)| class);
        let target =
            m.args(inst).iter().find_map(class).filter(|_| !op.is_carried() && op != Op::Intrinsic);
        let is_internal =
            matches!(op, Op::Return | Op::ControlBarrier | Op::MemoryBarrier | Op::AtomicLoad)
                || matches!(
                    target,
                    Some(StorageClass::Function | StorageClass::Private | StorageClass::Workgroup)
                );
        self.writes |= effects.contains(Effects::WRITES) && !is_internal;
        self.is_collective |= effects.intersects(Effects::CONVERGENT | Effects::DERIVATIVES)
            && !matches!(op, Op::Gather | Op::SparseGather);
        if matches!(op, Op::AddressToPointer | Op::Bitcast)
            && class(&inst) == Some(StorageClass::PhysicalStorageBuffer)
        {
            self.made_pointers.push(m.ty(inst));
        }
    }

    fn note_operands(&mut self, inst: Value) {
        let m = self.m;
        let is_global = |&&arg: &&Value| m.op(arg) == Op::Var && !m.is_local(arg);
        self.variables.extend(m.args(inst).iter().filter(is_global));
        if m.op(inst) == Op::Case {
            self.ints.extend(m.selectors(inst).map(u64::cast_signed));
        }
        if m.op(inst).is_chain() {
            let indices = m.args(inst).iter().filter_map(|&it| m.const_index(it));
            let largest = indices.filter(|&it| it < INDEX_LIMIT).max().unwrap_or(0);
            self.largest_index = self.largest_index.max(largest.into());
        }
        if m[m.ty(inst)].class != Class::Bool {
            return;
        }
        for &arg in m.args(inst) {
            let lanes = if m.op(arg) == Op::Composite { m.args(arg) } else { &[arg] };
            for (lane, bits) in lanes.iter().filter_map(|&lane| Some((lane, m.const_bits(lane)?))) {
                match m[m.ty(lane)].class {
                    Class::Int => self.ints.push(Int::new(bits, m.width(lane)).s),
                    Class::Float => self.floats.push(f64::from_lane(bits, m.width(lane))),
                    _ => {}
                }
            }
        }
    }
}

//! Value numbering: replaces an instruction with an equal one that is in scope.
//!
//! That covers pure ops, loads of memory that cannot change, and derivatives, since the earlier of
//! two runs in at least the lanes of the later. Subgroup ops depend on exactly which lanes run.

use std::hash::{BuildHasher, Hasher};

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};
use umbrir_ir_core::{Effects, Flags, Kind, Module, Nesting, Op, Progress, Sign, Type, Value};

use crate::analysis::{Access, Memory};

/// Runs this pass alone.
pub fn run(module: &mut Module) -> Progress {
    let (memory, storage_only) = (Memory::new(module), module.storage_only());
    let (mut numbering, mut nesting) = (Numbering::default(), Nesting::default());
    module.each_function(|module, function| {
        numbering.clear();
        nesting.reset(function);
        module.sweep_function(function, |b, inst| {
            nesting.step(b, inst);
            let is_computed = !b[b.ty(inst)].contents.intersects(storage_only);
            is_computed.then(|| numbering.earlier(b, inst, &nesting, &memory))?
        })
    })
}

struct Known {
    hash: u64,
    value: Value,
    region: Value,
    depth: u32,
}

/// The instructions seen so far. One that has gone out of scope stays until an equal replaces it.
#[derive(Default)]
pub(super) struct Numbering {
    known: HashTable<Known>,
    hasher: DefaultHashBuilder,
}

/// The flags in which two equal instructions must agree.
fn binding_flags(m: &Module, inst: Value) -> Flags {
    let flags = m[inst].flags;
    let sign_binds = flags.contains(Flags::RELAXED) || m.info(inst).result.sign == Sign::Declared;
    if sign_binds { flags } else { flags - Flags::SIGNED }
}

/// Whether two instructions that have no decorations compute the same from the same state.
pub(super) fn are_equal(m: &Module, a: Value, b: Value) -> bool {
    let ((op, ty, args, literals), other) = (m.contents(a), m.contents(b));
    let is_swapped =
        || m.info(a).effects.contains(Effects::COMMUTATIVE) && args.iter().rev().eq(other.2);
    (op, ty) == (other.0, other.1)
        && (args.iter().eq(other.2) || is_swapped())
        && literals.iter().eq(other.3)
        && binding_flags(m, a) == binding_flags(m, b)
}

impl Numbering {
    pub fn clear(&mut self) {
        // Clearing takes as long as the table is large, which one big function may have made it.
        if self.known.capacity() > 1024 || self.known.capacity() == 0 {
            self.known = HashTable::with_capacity(112);
        }
        self.known.clear();
    }

    /// An earlier instruction that computes the same as `inst`. Otherwise `inst` is remembered.
    #[inline]
    pub fn earlier(
        &mut self,
        m: &Module,
        inst: Value,
        nesting: &Nesting,
        memory: &Memory,
    ) -> Option<Value> {
        let info = m.info(inst);
        if info.kind != Kind::Plain
            || info.effects.intersects(Effects::WRITES | Effects::CONVERGENT)
            || m.ty(inst) == Type::VOID
            || m.op(inst) == Op::NonSemantic
            || m.is_decorated(m[inst].attrs)
            || memory.access(m, inst) != Access::ReadOnly
        {
            return None;
        }
        let hash = self.hash(m, inst, info.effects.contains(Effects::COMMUTATIVE));
        let new = Known {
            hash,
            value: inst,
            region: nesting.top().region,
            depth: nesting.depth() as u32,
        };
        match self.known.entry(
            hash,
            |it| it.hash == hash && are_equal(m, it.value, inst),
            |it| it.hash,
        ) {
            Entry::Occupied(it) if nesting.is_open(it.get().depth as usize, it.get().region) => {
                return Some(it.get().value);
            }
            entry => entry.insert(new),
        };
        None
    }

    #[inline]
    fn hash(&self, m: &Module, inst: Value, is_commutative: bool) -> u64 {
        let (op, ty, args, literals) = m.contents(inst);
        let mut hasher = self.hasher.build_hasher();
        hasher.write_u32(op as u32 ^ (ty.index() as u32) << 16);
        match *args {
            [a, b] if is_commutative => {
                [a.min(b), a.max(b)].iter().for_each(|it| hasher.write_u32(it.to_word()))
            }
            _ => args.iter().for_each(|it| hasher.write_u32(it.to_word())),
        }
        literals.iter().for_each(|&literal| hasher.write_u32(literal));
        hasher.finish()
    }
}

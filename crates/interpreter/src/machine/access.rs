//! Loads and stores.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use umbrir_ir_core::eval::{Int, Lane, Lanes, Numbers, Shape};
use umbrir_ir_core::spirv::StorageClass;
use umbrir_ir_core::{Op, Type, Value};

use super::{CELLS_PER_STEP, Machine};
use crate::layout::{Placement, byte_size};
use crate::memory::{Object, Pointer};
use crate::outcome::{little_endian, site};
use crate::races::Use;
use crate::values::evaluate;
use crate::{HazardKind, Result, Stop};

/// The positions from `offset` on, if there is room for `size` of them below `limit`.
fn span(offset: Lane, size: usize, limit: usize) -> Option<Range<usize>> {
    let start = usize::try_from(offset?).ok()?;
    Some(start..start.checked_add(size).filter(|&end| end <= limit)?)
}

/// A plain write that changes nothing cannot disturb another invocation.
pub fn unless_unchanged(how: Use, is_unchanged: bool) -> Use {
    if how == Use::Write && is_unchanged { Use::Rewrite } else { how }
}

impl Machine<'_> {
    /// Executes an op that loads or stores.
    pub(super) fn transfer(&mut self, invocation: usize) -> Result<Lanes> {
        let (m, inst) = (self.m, self.inst);
        let args = m.args(inst);
        let (target, stored, result) = match m.op(inst) {
            Op::Load => return self.load(args[0], invocation, Use::Read),
            Op::Store => (args[0], Lanes::from_slice(self.arg(1, invocation)), Lanes::new()),
            Op::CopyMemory => (args[0], self.load(args[1], invocation, Use::Read)?, Lanes::new()),
            op => {
                let (shape, lanes) =
                    (self.shape(inst)?, Lanes::from_slice(self.arg(0, invocation)));
                let pair = if op == Op::ModfStore { Op::Modf } else { Op::Frexp };
                let pair =
                    evaluate(pair, Shape { columns: 2, ..shape }, &[Numbers { shape, lanes }]);
                let (result, stored) = pair.split_at(shape.count());
                let bits = m[self.pointee(args[1])].bits;
                let stored = stored.iter().map(|lane| lane.map(|it| Int::new(it, bits).u));
                (args[1], stored.collect(), Lanes::from_slice(result))
            }
        };
        self.store(self.pointer(target, invocation), target, invocation, &stored)?;
        Ok(result)
    }

    /// Whether other invocations can change what a pointer points to.
    fn is_contested(&self, pointer: Value) -> bool {
        match self.m.pointer(pointer).map(|(class, _)| class) {
            Some(StorageClass::Uniform) => self.has_buffer_blocks,
            Some(
                StorageClass::Input | StorageClass::UniformConstant | StorageClass::PushConstant,
            ) => false,
            _ => true,
        }
    }

    /// Reads what the value `source` points to.
    pub(super) fn load(&mut self, source: Value, invocation: usize, how: Use) -> Result<Lanes> {
        self.load_from(self.pointer(source, invocation), source, invocation, how)
    }

    /// Reads through `pointer`, which is the value of `source` in this or another invocation.
    pub(super) fn load_from(
        &mut self,
        pointer: Pointer,
        source: Value,
        invocation: usize,
        how: Use,
    ) -> Result<Lanes> {
        let (pointer, ty) = (self.memory.resolve(pointer), self.pointee(source));
        let size = self.program.size(ty)?;
        self.spend(self.program.weight(ty) / CELLS_PER_STEP)?;
        let how = (self.launch.invocations > 1 && self.is_contested(source)).then_some(how);
        match pointer.object.map(|object| (object, &mut self.memory[object])) {
            Some((object, Object::Cells(cells))) => {
                if let Some(range) = span(pointer.offset, size, cells.size) {
                    let loaded = Lanes::from_slice(&cells.of(invocation)[range.clone()]);
                    if let Some(how) = how.filter(|_| cells.is_shared) {
                        range.for_each(|cell| self.touch(object, cell as u64, invocation, how));
                    }
                    return Ok(loaded);
                }
            }
            Some((_, Object::Bytes(_))) if pointer.offset.is_some() => {
                let mut loaded = Lanes::new();
                for (at, scalar) in self.scalars(pointer, ty)? {
                    let bits = self.load_bytes(at, byte_size(self.m, scalar), invocation, how);
                    match self.m.types.pointer(scalar) {
                        Some(_) => loaded.extend(Pointer::to_address(bits).cells()),
                        None => loaded.push(bits),
                    }
                }
                return Ok(loaded);
            }
            Some((object, Object::Image(_))) if size == 1 => {
                let texel = self.load_texel(object, pointer.offset, invocation, how);
                return Ok(smallvec![texel[0]]);
            }
            _ => {}
        }
        self.hazard(HazardKind::OutOfBounds, invocation);
        Ok(smallvec![None; size])
    }

    /// A plain write through `pointer`, which is the value of `target`.
    pub(super) fn store(
        &mut self,
        pointer: Pointer,
        target: Value,
        invocation: usize,
        value: &[Lane],
    ) -> Result {
        self.store_as(pointer, self.pointee(target), invocation, value, Use::Write)
    }

    pub(super) fn store_as(
        &mut self,
        pointer: Pointer,
        ty: Type,
        invocation: usize,
        value: &[Lane],
        how: Use,
    ) -> Result {
        if value.len() != self.program.size(ty)? {
            return Err(self.malformed());
        }
        self.spend(self.program.weight(ty) / CELLS_PER_STEP)?;
        let pointer = self.memory.resolve(pointer);
        let is_helper = self.is_helper[invocation];
        let lost = match pointer.object.map(|object| (object, &mut self.memory[object])) {
            Some((object, Object::Cells(cells))) => {
                let is_shared = cells.is_shared;
                let own = cells.of(invocation);
                if let Some(range) = span(pointer.offset, value.len(), own.len()) {
                    let how =
                        is_shared.then(|| unless_unchanged(how, own[range.clone()] == *value));
                    own[range.clone()].copy_from_slice(value);
                    if let Some(how) = how {
                        range.for_each(|cell| self.touch(object, cell as u64, invocation, how));
                    }
                    return Ok(());
                }
                own.fill(None);
                own.len()
            }
            _ if is_helper => return Ok(()),
            Some((_, Object::Bytes(bytes))) if pointer.offset.is_none() => {
                bytes.fill(None);
                bytes.len()
            }
            Some((_, Object::Bytes(_))) => {
                let mut rest = value;
                for (at, scalar) in self.scalars(pointer, ty)? {
                    let cells;
                    (cells, rest) = rest.split_at(self.program.size(scalar)?);
                    let bits = match cells {
                        &[bits] => bits,
                        _ => Pointer::from_cells(cells).offset,
                    };
                    self.store_bytes(at, byte_size(self.m, scalar), invocation, bits, how);
                }
                return Ok(());
            }
            Some((object, Object::Image(_))) => {
                return self.store_texel(object, pointer.offset, invocation, value, how);
            }
            _ => {
                let site = site(self.m, self.inst);
                return Err(Stop::Undefined(format!("{site} goes through an invalid pointer")));
            }
        };
        self.hazard(HazardKind::OutOfBounds, invocation);
        self.spend(lost / CELLS_PER_STEP)
    }

    /// A pointer to each scalar of a value in a buffer.
    fn scalars(&self, pointer: Pointer, ty: Type) -> Result<SmallVec<[(Pointer, Type); 4]>> {
        let mut scalars = SmallVec::new();
        let at = pointer.placement().expect("the offset is defined");
        self.program.for_each_scalar(ty, at, &mut |offset, scalar| {
            scalars.push((pointer.placed(Placement { offset, ..at }), scalar));
            Ok(())
        })?;
        Ok(scalars)
    }

    /// The bytes that a pointer points to, after noting the use that `how` makes of them.
    fn bytes(
        &mut self,
        pointer: Pointer,
        size: usize,
        invocation: usize,
        how: impl FnOnce(Lane) -> Option<Use>,
    ) -> Option<&mut [Option<u8>]> {
        let object = pointer.object?;
        let found = match &self.memory[object] {
            Object::Bytes(bytes) => span(pointer.offset, size, bytes.len())
                .map(|range| (how(little_endian(&bytes[range.clone()])), range)),
            _ => None,
        };
        let Some((how, range)) = found else {
            self.hazard(HazardKind::OutOfBounds, invocation);
            return None;
        };
        if let Some(how) = how {
            for granule in range.start / self.granule..range.end.div_ceil(self.granule) {
                self.touch(object, granule as u64, invocation, how);
            }
        }
        match &mut self.memory[object] {
            Object::Bytes(bytes) => Some(&mut bytes[range]),
            _ => None,
        }
    }

    pub fn load_bytes(
        &mut self,
        pointer: Pointer,
        size: usize,
        invocation: usize,
        how: Option<Use>,
    ) -> Lane {
        little_endian(self.bytes(pointer, size, invocation, |_| how)?)
    }

    pub fn store_bytes(
        &mut self,
        pointer: Pointer,
        size: usize,
        invocation: usize,
        value: Lane,
        how: Use,
    ) {
        let how = |old| Some(unless_unchanged(how, old == value));
        let bytes = self.bytes(pointer, size, invocation, how).unwrap_or_default();
        for (byte, index) in bytes.iter_mut().zip(0..8) {
            *byte = value.map(|bits| bits.to_le_bytes()[index]);
        }
    }

    /// Looks for a race at one place of an object.
    pub(super) fn touch(&mut self, object: usize, place: u64, invocation: usize, how: Use) {
        if self.launch.invocations > 1
            && !self.is_helper[invocation]
            && let Some(kind) = self.races.access((object, place), invocation, how)
        {
            self.hazard(kind, invocation);
        }
    }
}

//! Pointers, loads and stores.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use umbrir_ir_core::eval::{Int, Lane, Lanes, Numbers, Shape};
use umbrir_ir_core::spirv::{Decoration, StorageClass};
use umbrir_ir_core::{Op, Type, TypeKind, Value};

use super::Machine;
use crate::layout::{Placement, byte_size, no_layout, without_arrays};
use crate::memory::{Object, Pointer};
use crate::outcome::{little_endian, site};
use crate::races::Use;
use crate::values::evaluate;
use crate::{Binding, HazardKind, Result, Stop};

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
    pub(super) fn pointer(&self, value: Value, invocation: usize) -> Pointer {
        Pointer::from_cells(self.get(value, invocation))
    }

    pub(super) fn pointee(&self, pointer: Value) -> Type {
        self.m.pointer(pointer).expect("the operand is a pointer").1
    }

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
        let m = self.m;
        match m.pointer(pointer).map(|(class, _)| class) {
            Some(StorageClass::Uniform) => {
                let block = without_arrays(m, self.pointee(m.root(pointer)));
                m.decoration(m[block].attrs, Decoration::Block).is_none()
            }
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
        let how = (self.launch.invocations > 1 && self.is_contested(source)).then_some(how);
        match pointer.object.map(|object| (object, &mut self.memory.objects[object])) {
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
        let pointer = self.memory.resolve(pointer);
        let is_helper = self.is_helper[invocation];
        let lost = match pointer.object.map(|object| (object, &mut self.memory.objects[object])) {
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
        self.spend(lost / 32)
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
        let found = match &self.memory.objects[object] {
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
        match &mut self.memory.objects[object] {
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

    fn has_layout(&self, pointer: Pointer) -> bool {
        let object = pointer.object.map(|object| &self.memory.objects[object]);
        matches!(object, Some(Object::Bytes(_) | Object::AddressSpace))
    }

    /// How far apart the elements are that the value `base` points among.
    fn element_stride(&self, base: Value, pointer: Pointer) -> Result<u64> {
        match self.m[self.m.ty(base)].kind {
            TypeKind::Pointer { stride, .. } if self.has_layout(pointer) => {
                stride.map(u64::from).ok_or_else(no_layout)
            }
            _ => Ok(self.program.size(self.pointee(base))? as u64),
        }
    }

    pub(super) fn chain(&mut self, invocation: usize) -> Result<Lanes> {
        let m = self.m;
        let (&base, mut indices) = m.args(self.inst).split_first().expect("a chain has a base");
        let (mut pointer, mut ty) = (self.pointer(base, invocation), self.pointee(base));
        if m.op(self.inst) == Op::PointerChain {
            let element = self.signed(indices[0], invocation);
            let stride = if element == Some(0) { 0 } else { self.element_stride(base, pointer)? };
            let moved =
                |(offset, by): (u64, i64)| offset.wrapping_add((by as u64).wrapping_mul(stride));
            pointer.offset = pointer.offset.zip(element).map(moved);
            indices = &indices[1..];
        }
        for &index in indices {
            let index = self.signed(index, invocation).and_then(|it| u64::try_from(it).ok());
            let member = index.and_then(|index| Some((index, self.program.member(ty, index)?)));
            let object = pointer.object.map(|object| &self.memory.objects[object]);
            pointer = match (object, member, pointer.placement()) {
                (Some(&Object::Buffers(first)), _, _) => member
                    .and_then(|(index, _)| {
                        self.memory.buffers.get(&Binding { element: index as u32, ..first })
                    })
                    .map_or(Pointer::UNDEFINED, |&object| Pointer::new(object, Some(0))),
                (_, Some((index, _)), Some(at)) if self.has_layout(pointer) => {
                    pointer.placed(self.program.place_member(ty, at, index)?)
                }
                (Some(_), Some((_, (_, start))), Some(at)) => {
                    pointer.placed(Placement { offset: at.offset.wrapping_add(start as u64), ..at })
                }
                _ => {
                    pointer.offset = None;
                    break;
                }
            };
            ty = member.map_or(ty, |(_, (member, _))| member);
        }
        Ok(pointer.cells())
    }

    pub(super) fn array_length(&mut self, invocation: usize) -> Result<Lanes> {
        let m = self.m;
        let (block, index) = (m.args(self.inst)[0], m.literals(self.inst)[0]);
        let (pointer, ty) = (self.pointer(block, invocation), self.pointee(block));
        let array = m.types.member(ty, index).map(|array| &m[array].kind);
        let Some(&TypeKind::RuntimeArray { stride, .. }) = array else {
            return Err(self.malformed());
        };
        let object = pointer.object.map(|object| &self.memory.objects[object]);
        let (Some(Object::Bytes(bytes)), Some(at)) = (object, pointer.placement()) else {
            return self.undefined();
        };
        let start = self.program.place_member(ty, at, index.into())?.offset;
        let room = (bytes.len() as u64).saturating_sub(start);
        Ok(smallvec![room.checked_div(stride.ok_or_else(no_layout)?.into())])
    }

    pub(super) fn pointer_diff(&mut self, invocation: usize) -> Result<Lanes> {
        let args = self.m.args(self.inst);
        let [a, b] = [0, 1].map(|index| self.pointer(args[index], invocation));
        let stride = self.element_stride(args[0], a)?.cast_signed();
        let offsets = a.offset.zip(b.offset).filter(|_| a.object == b.object);
        let elements =
            offsets.and_then(|(a, b)| a.wrapping_sub(b).cast_signed().checked_div(stride));
        Ok(smallvec![elements.map(|it| Int::new(it.cast_unsigned(), self.m.width(self.inst)).u)])
    }
}

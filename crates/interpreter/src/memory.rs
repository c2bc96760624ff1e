//! The objects that pointers and handles refer to.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use smallvec::smallvec;
use umbrir_ir_core::eval::{Lane, Lanes};

use crate::layout::Placement;
use crate::{Binding, Bytes, Image, Inputs, Outcome, Sampler};

/// The object of a pointer that is a device address, the null pointer among them.
pub const ADDRESS_SPACE: usize = 0;
pub const PUSH_CONSTANTS: usize = 1;
/// The workgroup memory that has an explicit layout, in which all blocks alias.
pub const SHARED: usize = 2;

/// A pointer's cells, unpacked.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub object: Option<usize>,
    /// In the object's unit: bytes, cells, texels or descriptors. It is `None` after an index that
    /// was undefined or out of bounds.
    pub offset: Lane,
    /// The rest of a [`Placement`].
    matrix: u64,
}

impl Pointer {
    pub const CELLS: usize = 3;
    pub const UNDEFINED: Self = Self { object: None, offset: None, matrix: 0 };

    pub fn new(object: usize, offset: Lane) -> Self {
        Self { object: Some(object), offset, matrix: 0 }
    }

    pub fn to_address(address: Lane) -> Self {
        Self::new(ADDRESS_SPACE, address)
    }

    pub fn from_cells(cells: &[Lane]) -> Self {
        let object = cells[0].map(|object| object as usize);
        Self { object, offset: cells[1], matrix: cells[2].unwrap_or(0) }
    }

    pub fn cells(self) -> Lanes {
        smallvec![self.object.map(|object| object as u64), self.offset, Some(self.matrix)]
    }

    pub fn placement(self) -> Option<Placement> {
        let (matrix_stride, is_row_major) = ((self.matrix >> 1) as u32, self.matrix & 1 != 0);
        Some(Placement { offset: self.offset?, matrix_stride, is_row_major })
    }

    pub fn placed(self, at: Placement) -> Self {
        let matrix = u64::from(at.matrix_stride) << 1 | u64::from(at.is_row_major);
        Self { offset: Some(at.offset), matrix, ..self }
    }

    pub fn equals(self, other: Self) -> Option<bool> {
        Some((self.object?, self.offset?) == (other.object?, other.offset?))
    }
}

/// A variable that has no explicit layout.
pub struct Cells {
    pub cells: Vec<Lane>,
    /// How many cells each invocation sees.
    pub size: usize,
    /// Whether all invocations see the same cells.
    pub is_shared: bool,
}

impl Cells {
    pub fn of(&mut self, invocation: usize) -> &mut [Lane] {
        let start = if self.is_shared { 0 } else { invocation * self.size };
        &mut self.cells[start..][..self.size]
    }
}

pub enum Object {
    /// Stands for all memory that has an address.
    AddressSpace,
    Bytes(Bytes),
    Cells(Cells),
    /// An array of buffers: the descriptor of its first element.
    Buffers(Binding),
    Image(Image),
    Sampler(Sampler),
}

pub struct Memory {
    objects: Vec<Object>,
    pub buffers: BTreeMap<Binding, usize>,
    pub images: BTreeMap<Binding, usize>,
    device: BTreeMap<u64, usize>,
}

/// A shader can make up a pointer by reading one out of bounds. It then leads nowhere.
impl Index<usize> for Memory {
    type Output = Object;

    fn index(&self, object: usize) -> &Object {
        self.objects.get(object).unwrap_or(&Object::AddressSpace)
    }
}

impl IndexMut<usize> for Memory {
    fn index_mut(&mut self, object: usize) -> &mut Object {
        let object = if object < self.objects.len() { object } else { ADDRESS_SPACE };
        &mut self.objects[object]
    }
}

impl Memory {
    pub fn new(inputs: &Inputs) -> Self {
        let bytes = |bytes: &[u8]| Object::Bytes(bytes.iter().copied().map(Some).collect());
        let mut objects = vec![Object::AddressSpace, bytes(&inputs.push_constants), bytes(&[])];
        let mut add = |object| {
            objects.push(object);
            objects.len() - 1
        };
        let buffers = inputs.buffers.iter().map(|(&at, it)| (at, add(bytes(it)))).collect();
        let device = inputs.device.iter().map(|(&at, it)| (at, add(bytes(it)))).collect();
        let images = inputs.images.iter().map(|(&at, it)| (at, add(Object::Image(it.clone()))));
        Self { images: images.collect(), objects, buffers, device }
    }

    pub fn add(&mut self, object: Object) -> usize {
        self.objects.push(object);
        self.objects.len() - 1
    }

    /// Turns an address into a pointer to the allocation at or below it.
    pub fn resolve(&self, pointer: Pointer) -> Pointer {
        let Some(address) = pointer.offset.filter(|_| pointer.object == Some(ADDRESS_SPACE)) else {
            return pointer;
        };
        match self.device.range(..=address).next_back() {
            Some((base, &object)) => {
                Pointer { object: Some(object), offset: Some(address - base), ..pointer }
            }
            None => pointer,
        }
    }

    /// Moves what outlives the run into `outcome`.
    pub fn finish(mut self, outcome: &mut Outcome) {
        let mut take =
            |object: usize| std::mem::replace(&mut self.objects[object], Object::AddressSpace);
        for (binding, object) in self.buffers {
            if let Object::Bytes(bytes) = take(object) {
                outcome.buffers.insert(binding, bytes);
            }
        }
        for (address, object) in self.device {
            if let Object::Bytes(bytes) = take(object) {
                outcome.device.insert(address, bytes);
            }
        }
        for (binding, object) in self.images {
            if let Object::Image(image) = take(object) {
                outcome.images.insert(binding, image);
            }
        }
    }
}

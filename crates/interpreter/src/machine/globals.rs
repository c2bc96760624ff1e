//! Gives each variable its memory.

use umbrir_ir_core::eval::Lane;
use umbrir_ir_core::spirv::{Decoration, StorageClass};
use umbrir_ir_core::{Op, Type, TypeKind, Value};

use super::Machine;
use crate::interface::{self, Rate};
use crate::layout::{Placement, byte_size, element_of, without_arrays};
use crate::memory::{self, Cells, Object, Pointer};
use crate::{Binding, Result, Stop};

impl Machine<'_> {
    /// Makes or finds the object of a variable.
    pub(super) fn bind(&mut self, variable: Value) -> Result<Pointer> {
        let m = self.m;
        let (class, ty) = m.pointer(variable).expect("a variable is a pointer");
        let binding = || {
            interface::binding(m, variable)
                .ok_or_else(|| Stop::Invalid(format!("a {class:?} variable has no binding")))
        };
        let object = match class {
            _ if interface::is_varying(m, variable) => self.bind_varying(variable, class, ty)?,
            StorageClass::Function => self.add_cells(ty, false, None)?,
            StorageClass::Private => self.add_cells(ty, false, m.args(variable).first())?,
            StorageClass::Workgroup if m.decoration(m[ty].attrs, Decoration::Block).is_some() => {
                self.bind_shared_block(variable, ty)?
            }
            StorageClass::Workgroup => self.add_cells(ty, true, m.args(variable).first())?,
            StorageClass::PushConstant if self.inputs.push_constants.is_empty() => {
                return Err(Stop::Missing("the push constant block".into()));
            }
            StorageClass::PushConstant => memory::PUSH_CONSTANTS,
            StorageClass::Uniform | StorageClass::StorageBuffer => match element_of(m, ty) {
                None => self.buffer(binding()?)?,
                Some(block) if element_of(m, block).is_none() => {
                    self.memory.add(Object::Buffers(binding()?))
                }
                Some(_) => return Err(Stop::Unsupported("arrays of arrays of buffers".into())),
            },
            StorageClass::UniformConstant => self.bind_handles(binding()?, ty)?,
            _ => return Err(Stop::Unsupported(format!("{class:?} variables"))),
        };
        Ok(Pointer::new(object, Some(0)))
    }

    pub fn buffer(&self, binding: Binding) -> Result<usize> {
        let missing = || Stop::Missing(format!("the buffer {binding}"));
        self.memory.buffers.get(&binding).copied().ok_or_else(missing)
    }

    /// An output counts even if the shader leaves it as it was initialised.
    pub(super) fn bind_outputs(&mut self) -> Result {
        let m = self.m;
        for &variable in &m.entry_points[self.inputs.entry_point].interface {
            let is_output = matches!(m.pointer(variable), Some((StorageClass::Output, _)));
            if is_output && m.op(variable) == Op::Var && self.registers[variable].is_none() {
                self.make_register(variable)?;
            }
        }
        Ok(())
    }

    /// A local variable starts afresh each time that it is reached.
    pub(super) fn reset_local(&mut self, variable: Value) -> Result {
        let (_, ty) = self.m.pointer(variable).expect("a variable is a pointer");
        let initial = self.initial(ty, self.m.args(variable).first())?;
        for invocation in self.active {
            self.store(self.pointer(variable, invocation), variable, invocation, &initial)?;
        }
        Ok(())
    }

    fn initial(&self, ty: Type, initializer: Option<&Value>) -> Result<Vec<Lane>> {
        Ok(match initializer {
            Some(&value) => self.program.constant(value)?.into_vec(),
            None => vec![None; self.program.size(ty)?],
        })
    }

    fn add_cells(
        &mut self,
        ty: Type,
        is_shared: bool,
        initializer: Option<&Value>,
    ) -> Result<usize> {
        let copies = if is_shared { 1 } else { self.launch.invocations };
        let initial = self.initial(ty, initializer)?;
        self.reserve::<Lane>(initial.len() * copies)?;
        let cells = Cells { cells: initial.repeat(copies), size: initial.len(), is_shared };
        Ok(self.memory.add(Object::Cells(cells)))
    }

    fn bind_varying(&mut self, variable: Value, class: StorageClass, ty: Type) -> Result<usize> {
        let varying = self.program.varying(variable, self.launch.stage)?;
        let is_shared = varying.rate == Rate::Shared;
        let object = self.add_cells(ty, is_shared, self.m.args(variable).first())?;
        if class == StorageClass::Output {
            self.reserve::<[Lane; 4]>(
                self.program.size(ty)? * varying.copies(self.launch.invocations),
            )?;
            self.outputs.push((varying, object));
            return Ok(object);
        }
        let copies = 0..varying.copies(self.launch.invocations);
        let given: Vec<Lane> =
            copies.flat_map(|copy| varying.cells(copy)).map(|(slot, _)| self.input(slot)).collect();
        if let Object::Cells(cells) = &mut self.memory[object] {
            cells.cells.iter_mut().zip(given).for_each(|(cell, given)| *cell = given.or(*cell));
        }
        Ok(object)
    }

    fn bind_shared_block(&mut self, variable: Value, ty: Type) -> Result<usize> {
        let mut end = 0;
        self.program.for_each_scalar(ty, Placement::default(), &mut |offset, scalar| {
            end = offset.saturating_add(byte_size(self.m, scalar) as u64).max(end);
            Ok(())
        })?;
        self.grow_shared(end)?;
        // The only initialiser that workgroup memory can have is zero.
        if let ([_], Object::Bytes(bytes)) =
            (self.m.args(variable), &mut self.memory[memory::SHARED])
        {
            bytes[..end as usize].iter_mut().for_each(|byte| *byte = byte.or(Some(0)));
        }
        Ok(memory::SHARED)
    }

    pub(super) fn grow_shared(&mut self, size: u64) -> Result {
        self.reserve::<Option<u8>>(size as usize)?;
        if let Object::Bytes(bytes) = &mut self.memory[memory::SHARED] {
            bytes.resize(bytes.len().max(size as usize), None);
        }
        Ok(())
    }

    /// A variable of images or samplers holds their objects, as far as the descriptors are given.
    fn bind_handles(&mut self, first: Binding, ty: Type) -> Result<usize> {
        let m = self.m;
        let (has_image, has_sampler) = match m[without_arrays(m, ty)].kind {
            TypeKind::Image(_) => (true, false),
            TypeKind::Sampler => (false, true),
            TypeKind::SampledImage { .. } => (true, true),
            TypeKind::Opaque { opcode, .. } => {
                return Err(Stop::Unsupported(format!("Op{opcode:?}")));
            }
            _ => {
                return Err(Stop::Unsupported(
                    "a binding that is no buffer, image or sampler".into(),
                ));
            }
        };
        if has_image && !self.memory.images.contains_key(&first) {
            return Err(Stop::Missing(format!("the image {first}")));
        }
        let mut cells = Vec::new();
        for element in 0.. {
            let binding = Binding { element, ..first };
            let image = self.memory.images.get(&binding).map(|&object| object as u64);
            let sampler = self.inputs.samplers.get(&binding).copied();
            if element > 0 && image.is_none() && sampler.is_none() {
                break;
            }
            self.reserve::<Object>(2)?;
            cells.extend(has_image.then_some(image));
            if has_sampler {
                cells.push(Some(
                    self.memory.add(Object::Sampler(sampler.unwrap_or_default())) as u64
                ));
            }
        }
        Ok(self.memory.add(Object::Cells(Cells { size: cells.len(), cells, is_shared: true })))
    }
}

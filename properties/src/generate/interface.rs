//! Capabilities, global variables and the entry point.
//!
//! Each invocation has a slot of its own in the storage buffer and in shared memory, so that no
//! access races with another.

use rspirv::dr::Operand;
use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel,
    Op, StorageClass, Word,
};

use super::Generator;
use super::memory::Place;
use super::types::{ALIGNMENT, BOOL, F32, I32, MATRIX, PAIR, Ty, U32, int};
use super::values::Value;

/// The size of the workgroup.
pub const INVOCATIONS: u32 = 8;

/// An invocation's part of the storage buffer. It has no floats, whose NaNs could differ.
const SLOT: Ty = Ty::Struct(&[
    U32,
    I32,
    int(8, false),
    int(8, true),
    int(16, false),
    int(16, true),
    int(64, false),
    int(64, true),
    I32.with_lanes(3),
    Ty::Array(&U32, 4),
    PAIR,
]);
/// The slots, a digest of what each invocation has seen, and totals that all of them add to.
const STORAGE: Ty =
    Ty::Struct(&[Ty::Array(&SLOT, INVOCATIONS), Ty::Array(&U32, INVOCATIONS), Ty::Array(&U32, 4)]);
/// The first word of each member of each slot, through a second variable with the same binding.
const ALIAS: Ty = Ty::Struct(&[Ty::Array(&Ty::Array(&I32, 15), INVOCATIONS)]);
const UNIFORMS: Ty =
    Ty::Struct(&[U32, I32, F32, F32.with_lanes(3), MATRIX, Ty::Array(&U32, 4), PAIR]);
const TILES: Ty = Ty::Array(&Ty::Struct(&[U32, PAIR, Ty::Array(&I32, 3)]), INVOCATIONS);

/// The size in bytes of the buffer at each binding of set 0.
pub fn buffer_sizes() -> [u32; 2] {
    [STORAGE.size(), UNIFORMS.size()]
}

#[derive(Clone, Copy)]
pub struct Features {
    /// Whether the version is 1.5, as opposed to 1.3.
    pub is_recent: bool,
    /// Whether 8- and 16-bit values may be computed with, as opposed to only stored and converted.
    pub has_narrow_arithmetic: bool,
    pub has_variable_pointers: bool,
    /// Whether there may be barriers and subgroup ops.
    pub is_cooperative: bool,
}

/// The global variables and specialisation constants.
#[derive(Clone, Default)]
pub struct Interface {
    pub specialised: Vec<Value>,
    pub privates: Vec<Place>,
    invocation_index: Word,
    storage: Word,
    alias: Word,
    uniforms: Word,
    tiles: Word,
}

impl Generator {
    pub fn declare_capabilities(&mut self) {
        use Capability::*;
        self.module.set_version(1, if self.features.is_recent { 5 } else { 3 });
        let always = [Shader, Int64, Float64, StorageBuffer8BitAccess, StorageBuffer16BitAccess];
        let subgroups = [GroupNonUniformVote, GroupNonUniformBallot, GroupNonUniformArithmetic];
        let narrow = self.features.has_narrow_arithmetic.then_some([Int8, Int16, Float16]);
        let optional = [
            self.features.has_variable_pointers.then_some(VariablePointersStorageBuffer),
            self.features.is_recent.then_some(ShaderNonUniform),
        ];
        let optional = narrow.into_iter().flatten().chain(optional.into_iter().flatten());
        for capability in always.into_iter().chain(subgroups).chain(optional) {
            self.module.capability(capability);
        }
        self.module.extension("SPV_KHR_8bit_storage");
        self.module.extension("SPV_KHR_non_semantic_info");
        self.module.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    }

    pub fn declare_interface(&mut self) -> Interface {
        let invocation_index = self.global(U32, StorageClass::Input, None);
        let built_in = [BuiltIn::LocalInvocationIndex.into()];
        self.module.decorate(invocation_index, Decoration::BuiltIn, built_in);
        let storage = self.buffer(STORAGE, StorageClass::StorageBuffer, Decoration::Block, 0);
        let (class, block) = self.alias_class();
        let alias = self.buffer(ALIAS, class, block, 0);
        for variable in [storage, alias] {
            self.module.decorate(variable, Decoration::Aliased, []);
        }
        Interface {
            specialised: self.specialisation_constants(),
            privates: (0..self.dice.below(4)).map(|_| self.private_variable()).collect(),
            invocation_index,
            storage,
            alias,
            uniforms: self.buffer(UNIFORMS, StorageClass::Uniform, Decoration::Block, 1),
            tiles: self.global(TILES, StorageClass::Workgroup, None),
        }
    }

    /// Before 1.4, a storage buffer may also be declared in the class of read-only ones.
    fn alias_class(&self) -> (StorageClass, Decoration) {
        if self.features.is_recent {
            (StorageClass::StorageBuffer, Decoration::Block)
        } else {
            (StorageClass::Uniform, Decoration::BufferBlock)
        }
    }

    fn global(&mut self, ty: Ty, class: StorageClass, initializer: Option<Word>) -> Word {
        let pointer = self.pointer_type(ty, class);
        self.module.variable(pointer, None, class, initializer)
    }

    fn buffer(&mut self, ty: Ty, class: StorageClass, block: Decoration, binding: u32) -> Word {
        let (variable, ty) = (self.global(ty, class, None), self.type_with_layout(ty, true));
        self.module.decorate(ty, block, []);
        self.module.decorate(variable, Decoration::DescriptorSet, [0u32.into()]);
        self.module.decorate(variable, Decoration::Binding, [binding.into()]);
        variable
    }

    fn private_variable(&mut self) -> Place {
        let ty = self.any_type();
        let initializer = Some(self.constant(ty));
        Place::new(self.global(ty, StorageClass::Private, initializer), ty, StorageClass::Private)
    }

    fn specialisation_constants(&mut self) -> Vec<Value> {
        let number = self.declare(Op::SpecConstant, U32, vec![2u32.into()]);
        let flag = self.declare(Op::SpecConstantTrue, BOOL, vec![]);
        for (constant, id) in [number, flag].into_iter().zip(0u32..) {
            self.module.decorate(constant, Decoration::SpecId, [id.into()]);
        }
        let sum = vec![Op::IAdd.into(), Operand::IdRef(number), Operand::IdRef(number)];
        let sum = self.declare(Op::SpecConstantOp, I32, sum);
        vec![Value::new(number, U32), Value::new(flag, BOOL), Value::new(sum, I32)]
    }

    pub fn declare_entry_point(&mut self, main: Word) {
        let globals = self.module.module_ref().types_global_values.iter();
        let listed: Vec<Word> = globals
            .filter(|it| it.class.opcode == Op::Variable)
            .filter_map(|it| it.result_id)
            .filter(|&id| self.features.is_recent || id == self.interface.invocation_index)
            .collect();
        self.module.entry_point(ExecutionModel::GLCompute, main, "main", listed);
        self.module.execution_mode(main, ExecutionMode::LocalSize, [INVOCATIONS, 1, 1]);
    }

    /// Brings the invocation's index and its share of global memory into scope.
    pub fn reach_globals(&mut self) {
        let index = Place::new(self.interface.invocation_index, U32, StorageClass::Input);
        let index = self.load(&index).id;
        self.function.invocation = index;
        let (slot, alias) = self.slot_and_alias();
        let mut places = vec![self.uniforms(), self.tile(index), alias];
        // A slot is never accessed whole, which its narrow members may not allow.
        places.extend((0..SLOT.members().len() as u32).map(|it| self.member(&slot, it)));
        places.extend(self.interface.privates.iter().cloned());
        self.scope.places.extend(places);
    }

    fn slot_and_alias(&mut self) -> (Place, Place) {
        let alias = Place::new(self.interface.alias, ALIAS, self.alias_class().0);
        let invocation = self.function.invocation;
        (self.storage(0).element(invocation), self.member(&alias, 0).element(invocation))
    }

    /// Two places in the buffer that start at the same byte, through different variables.
    pub fn overlapping_places(&mut self) -> [Place; 2] {
        let (slot, alias) = self.slot_and_alias();
        let members = SLOT.members();
        let index = self.dice.below(members.len() as u32);
        let offset: u32 = members[..index as usize].iter().map(|it| it.size()).sum();
        [self.member(&slot, index), self.member(&alias, offset / ALIGNMENT)]
    }

    fn storage(&mut self, member: u32) -> Place {
        let buffer = Place::new(self.interface.storage, STORAGE, StorageClass::StorageBuffer);
        self.member(&buffer, member)
    }

    pub fn digest(&mut self) -> Place {
        self.storage(1).element(self.function.invocation)
    }

    pub fn totals(&mut self) -> Place {
        self.storage(2)
    }

    pub fn uniforms(&self) -> Place {
        let buffer = Place::new(self.interface.uniforms, UNIFORMS, StorageClass::Uniform);
        Place { is_read_only: true, ..buffer }
    }

    /// The shared memory of an invocation.
    pub fn tile(&self, invocation: Word) -> Place {
        Place::new(self.interface.tiles, TILES, StorageClass::Workgroup).element(invocation)
    }
}

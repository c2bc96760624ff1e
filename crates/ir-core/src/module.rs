//! The module, and access to its instructions.

use std::ops::{Index, IndexMut, Range};

use hashbrown::{DefaultHashBuilder, HashTable};
use spirv::{AddressingModel, Capability, ExecutionModel, MemoryModel, StorageClass};

use crate::attrs::Link;
use crate::{
    Attrs, Contents, Effects, Flags, Inst, IntrinsicTable, Op, OpInfo, Type, TypeData, TypeKind,
    Types, Value, Values,
};

/// A function that the API can start.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The stage.
    pub model: ExecutionModel,
    /// The function.
    pub function: Value,
    /// The name by which the API asks for it.
    pub name: Vec<u8>,
    /// Its inputs and outputs. From SPIR-V 1.4 on, also every other global that it uses.
    pub interface: Vec<Value>,
}

/// An execution mode of the entry points that start at some function.
#[derive(Clone, Debug)]
pub struct ExecutionMode {
    /// The function.
    pub function: Value,
    /// The mode.
    pub mode: spirv::ExecutionMode,
    /// Its literal operands.
    pub literals: smallvec::SmallVec<[u32; 4]>,
    /// Its module-level operands. A mode has literals or values, not both.
    pub values: Values,
}

/// A shader module.
///
/// Types, strings and plain constants are in no list: they are part of the module as long as
/// something refers to them.
#[derive(Clone, Debug)]
pub struct Module {
    /// The major and minor SPIR-V version.
    pub version: (u8, u8),
    /// The tool that made the SPIR-V. Drivers key workarounds on it, so it is kept.
    pub generator: u32,
    /// The declared capabilities.
    pub capabilities: Vec<Capability>,
    /// Those that the `spirv` crate has no name for, by number.
    pub newer_capabilities: Vec<u32>,
    /// The declared extensions.
    pub extensions: Vec<String>,
    /// The addressing model.
    pub addressing: AddressingModel,
    /// The memory model.
    pub memory_model: MemoryModel,
    /// The entry points.
    pub entry_points: Vec<EntryPoint>,
    /// Their execution modes.
    pub modes: Vec<ExecutionMode>,
    /// Carried instructions that precede the declarations: `OpSource` and the like.
    pub preamble: Vec<Value>,
    /// Constants that have an identity, each after those it uses: specialisation constants and
    /// expressions of them, and carried, named or decorated constants.
    pub constants: Vec<Value>,
    /// Global variables.
    pub variables: Vec<Value>,
    /// Functions.
    pub functions: Vec<Value>,
    /// Non-semantic instructions at module level.
    pub metadata: Vec<Value>,
    /// The target's own ops.
    pub intrinsics: Option<&'static IntrinsicTable>,
    /// The types.
    pub types: Types,
    pub(crate) insts: Vec<Inst>,
    /// Operands, literals and annotations' words.
    pub(crate) pool: Vec<u32>,
    pub(crate) annotations: Vec<Link>,
    pub(crate) interned: HashTable<Value>,
    pub(crate) hasher: DefaultHashBuilder,
}

impl Default for Module {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Index<Value> for Module {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value.index()]
    }
}

impl IndexMut<Value> for Module {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value.index()]
    }
}

impl Index<Type> for Module {
    type Output = TypeData;

    #[inline]
    fn index(&self, ty: Type) -> &TypeData {
        &self.types[ty]
    }
}

impl Inst {
    #[inline]
    fn arg_range(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.arg_count as usize
    }

    #[inline]
    fn literal_range(&self) -> Range<usize> {
        self.arg_range().end..self.arg_range().end + self.literal_count as usize
    }
}

impl Module {
    /// An empty SPIR-V 1.0 module with room for so many values and annotations.
    pub fn with_capacity(values: usize, annotations: usize) -> Self {
        let mut module = Self {
            version: (1, 0),
            generator: 0,
            capabilities: Vec::new(),
            newer_capabilities: Vec::new(),
            extensions: Vec::new(),
            addressing: AddressingModel::Logical,
            memory_model: MemoryModel::GLSL450,
            entry_points: Vec::new(),
            modes: Vec::new(),
            preamble: Vec::new(),
            constants: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            metadata: Vec::new(),
            intrinsics: None,
            types: Types::default(),
            insts: Vec::with_capacity(values),
            pool: Vec::with_capacity(3 * (values + annotations)),
            annotations: Vec::with_capacity(annotations),
            interned: HashTable::with_capacity(values.min(56)),
            hasher: DefaultHashBuilder::default(),
        };
        module.create(Op::Removed, Type::VOID, &[], &[]);
        module
    }

    /// How many values were ever made, dead ones included.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// Every value that was ever made, dead ones included.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        (0..self.insts.len() as u32).map(Value)
    }

    /// False if no instruction has an op that `is_wanted` accepts. It is much quicker than a walk,
    /// but may be misled by deleted code.
    #[inline]
    pub fn may_have(&self, is_wanted: impl Fn(Op) -> bool) -> bool {
        self.insts.iter().any(|inst| is_wanted(inst.op))
    }

    /// Makes an instruction that is in no region yet.
    #[inline]
    pub fn create(&mut self, op: Op, ty: Type, args: &[Value], literals: &[u32]) -> Value {
        let value = Value(self.insts.len() as u32);
        self.insts.push(Inst {
            op,
            flags: Flags::empty(),
            ty,
            attrs: Attrs::NONE,
            link: Value::NONE,
            prev: Value::NONE,
            next: Value::NONE,
            start: self.pool.len() as u32,
            arg_count: args.len() as u32,
            literal_count: literals.len() as u32,
        });
        self.pool.extend(args.iter().map(|arg| arg.0));
        self.pool.extend(literals.iter().copied());
        value
    }

    /// Makes a copy of `inst` that is in no region yet.
    #[inline]
    pub fn duplicate(&mut self, inst: Value) -> Value {
        let original = self[inst];
        let start = self.pool.len() as u32;
        self.pool.extend_from_within(original.start as usize..original.literal_range().end);
        self.insts.push(Inst { start, prev: Value::NONE, next: Value::NONE, ..original });
        Value(self.insts.len() as u32 - 1)
    }

    /// What `inst` does.
    #[inline]
    pub fn op(&self, inst: Value) -> Op {
        self[inst].op
    }

    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self[value].ty
    }

    /// The width of the components of `value`.
    #[inline]
    pub fn width(&self, value: Value) -> u8 {
        self[self.ty(value)].bits
    }

    /// The description of `inst`'s op or intrinsic.
    #[inline]
    pub fn info(&self, inst: Value) -> &'static OpInfo {
        let intrinsic = || self.intrinsics?.ops.get(*self.literals(inst).first()? as usize);
        match self.op(inst) {
            Op::Intrinsic => intrinsic().unwrap_or(Op::Intrinsic.info()),
            op => op.info(),
        }
    }

    /// The operands of `inst`.
    #[inline]
    pub fn args(&self, inst: Value) -> &[Value] {
        bytemuck::cast_slice(&self.pool[self[inst].arg_range()])
    }

    /// The operands of `inst`, to be changed.
    #[inline]
    pub fn args_mut(&mut self, inst: Value) -> &mut [Value] {
        let range = self[inst].arg_range();
        bytemuck::cast_slice_mut(&mut self.pool[range])
    }

    /// The literals of `inst`.
    #[inline]
    pub fn literals(&self, inst: Value) -> &[u32] {
        &self.pool[self[inst].literal_range()]
    }

    /// The literals of `inst`, to be changed.
    #[inline]
    pub fn literals_mut(&mut self, inst: Value) -> &mut [u32] {
        let range = self[inst].literal_range();
        &mut self.pool[range]
    }

    /// Gives `inst` other operands and literals.
    pub fn set_operands(&mut self, inst: Value, args: &[Value], literals: &[u32]) {
        self[inst].start = self.pool.len() as u32;
        (self[inst].arg_count, self[inst].literal_count) =
            (args.len() as u32, literals.len() as u32);
        self.pool.extend_from_slice(bytemuck::cast_slice(args));
        self.pool.extend_from_slice(literals);
    }

    /// Adds operands after those that `inst` has.
    pub fn append_args(&mut self, inst: Value, more: impl IntoIterator<Item = Value>) {
        let (old, start) = (self[inst], self.pool.len());
        self.pool.extend_from_within(old.arg_range());
        self.pool.extend(more.into_iter().map(Value::to_word));
        (self[inst].start, self[inst].arg_count) = (start as u32, (self.pool.len() - start) as u32);
        self.pool.extend_from_within(old.literal_range());
    }

    /// Keeps the operands whose positions `keep` accepts.
    pub fn retain_args(&mut self, inst: Value, mut keep: impl FnMut(usize) -> bool) {
        let old = self[inst];
        let mut end = old.start as usize;
        for (_, at) in old.arg_range().enumerate().filter(|&(index, _)| keep(index)) {
            self.pool[end] = self.pool[at];
            end += 1;
        }
        self.pool.copy_within(old.literal_range(), end);
        self[inst].arg_count = end as u32 - old.start;
    }

    /// The operands of `value` if it is an `op` with no decoration that a rewrite could lose.
    #[inline]
    pub fn matches<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        (self.op(value) == op && self.is_plain(value)).then(|| self.args(value).try_into().ok())?
    }

    /// Whether `value` means no more than its op and operands say.
    #[inline]
    pub fn is_plain(&self, value: Value) -> bool {
        !self[value].flags.contains(Flags::NON_UNIFORM) && !self.is_decorated(self[value].attrs)
    }

    /// Whether `inst` is safe to run where, or on what, the program did not.
    #[inline]
    pub fn may_speculate(&self, inst: Value) -> bool {
        let promises = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP;
        self.info(inst).effects.contains(Effects::SPECULATE)
            && !self[inst].flags.intersects(promises)
    }

    /// The storage class and pointee type of a pointer value.
    #[inline]
    pub fn pointer(&self, value: Value) -> Option<(StorageClass, Type)> {
        self.types.pointer(self.ty(value))
    }

    /// The variable, parameter or other pointer that chains lead back to.
    #[inline]
    pub fn root(&self, mut pointer: Value) -> Value {
        while self.op(pointer).is_chain() {
            pointer = self.args(pointer)[0];
        }
        pointer
    }

    /// Adds a type, counting the types that its operands name towards its depth.
    pub fn add_type(&mut self, kind: TypeKind, unique: bool) -> Type {
        let deepest = kind.operands().iter().map(|&operand| self[self.ty(operand)].depth).max();
        let ty = if unique { self.types.unique(kind) } else { self.types.intern(kind) };
        if let Some(depth) = deepest {
            self.types.set_depth(ty, self[ty].depth.max(depth.saturating_add(1)));
        }
        ty
    }

    /// How many members a composite type has, if that is known before specialisation.
    pub fn member_count(&self, ty: Type) -> Option<u32> {
        match &self[ty].kind {
            TypeKind::Vector { count, .. } | TypeKind::Matrix { count, .. } => Some(*count),
            TypeKind::Struct { members } => Some(members.len() as u32),
            TypeKind::Array { length, .. } => self.const_index(*length),
            _ => None,
        }
    }

    /// The type of the member at `path`, unless an index is known to be out of bounds or is into
    /// a carried vector.
    #[inline]
    pub fn member_at(&self, ty: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(ty, |ty, &index| {
            let is_carried =
                self[ty].lanes == 0 && matches!(self[ty].kind, TypeKind::Vector { .. });
            let in_bounds = self.member_count(ty).is_none_or(|count| index < count);
            self.types.member(ty, index).filter(|_| in_bounds && !is_carried)
        })
    }

    /// [`Module::member_at`], if no specialisation can put the path out of bounds.
    pub fn fixed_member_at(&self, ty: Type, path: &[u32]) -> Option<Type> {
        path.iter()
            .try_fold(ty, |ty, &index| self.member_count(ty).and(self.member_at(ty, &[index])))
    }

    /// Deletes the non-semantic instructions that refer to a deleted function or global.
    pub fn drop_orphans(&mut self) {
        if !self.may_have(|op| op == Op::NonSemantic) {
            return;
        }
        let mut users: Vec<_> = self
            .metadata
            .iter()
            .flat_map(|&it| self.args(it).iter().map(move |&arg| (arg, it)))
            .collect();
        users.sort_unstable();
        let mut gone: Vec<_> =
            users.iter().map(|it| it.0).filter(|&it| self.op(it) == Op::Removed).collect();
        gone.dedup();
        while let Some(operand) = gone.pop() {
            for &(_, user) in users[users.partition_point(|it| it.0 < operand)..]
                .iter()
                .take_while(|it| it.0 == operand)
            {
                gone.extend(
                    (std::mem::replace(&mut self[user].op, Op::Removed) != Op::Removed)
                        .then_some(user),
                );
            }
        }
        self.metadata.retain(|inst| self.insts[inst.index()].op != Op::Removed);
        for index in 0..self.functions.len() {
            self.resolve_all(self.functions[index]);
        }
    }

    /// The narrow types that this module may only load, store and convert.
    pub fn storage_only(&self) -> Contents {
        let mut narrow = Contents::INT8 | Contents::INT16 | Contents::FLOAT16;
        for capability in &self.capabilities {
            narrow -= match capability {
                Capability::Int8 | Capability::DotProductInput4x8Bit => Contents::INT8,
                Capability::Int16 => Contents::INT16,
                Capability::Float16 => Contents::FLOAT16,
                _ => Contents::empty(),
            };
        }
        narrow
    }

    /// What this module may not pass through a phi.
    pub fn barred_from_phis(&self) -> Contents {
        let pointers = if self.capabilities.contains(&Capability::VariablePointers) {
            Contents::empty()
        } else if self.capabilities.contains(&Capability::VariablePointersStorageBuffer) {
            Contents::WORKGROUP_POINTER
        } else {
            Contents::WORKGROUP_POINTER | Contents::BUFFER_POINTER
        };
        self.storage_only() | Contents::HANDLE | pointers
    }

    /// The SPIR-V opcode of a carried instruction, if the `spirv` crate has a name for it.
    pub fn carried_opcode(&self, inst: Value) -> Option<spirv::Op> {
        self.op(inst).is_carried().then(|| spirv::Op::from_u32(*self.literals(inst).first()?))?
    }

    /// Whether a carried instruction's operand at `index` must have a signed type.
    pub fn is_signed_operand(&self, inst: Value, index: usize) -> bool {
        self.literals(inst).get(1 + index / 32).is_some_and(|mask| mask >> (index % 32) & 1 != 0)
    }
}

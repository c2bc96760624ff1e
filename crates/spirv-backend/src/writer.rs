//! The writer's state, and the order of its work.

use smallvec::SmallVec;
use umbrir_ir_core::{Module, Nesting, Op, Table, Type, Value, limits};

use crate::WriteError;
use crate::control::Flow;
use crate::section::Section;

/// The operands of one instruction.
pub type Words = SmallVec<[u32; 16]>;

/// What the writer has made of a value.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    /// Zero until it has one.
    pub id: u32,
    /// The value that it is only another name for.
    pub alias: Value,
    /// Where its type is in the body, as long as its signedness can still be changed.
    pub open_type: u32,
    /// Its id with the other signedness, which can be used within the region `other_scope`.
    pub other_id: u32,
    pub other_scope: Value,
    /// Of a label, the latest edge to it, counting from one.
    pub last_edge: u32,
    /// Non-zero for an image or sampler that is made anew in each block, the latest of which is in
    /// `other_id`. It counts the instructions that this takes, one within another.
    pub handle_depth: u8,
    pub is_signed: bool,
    /// Of a constant, whether the module lists it.
    pub is_listed: bool,
    /// Of a label, whether its region has ended. Of what is non-semantic, whether it is written.
    pub is_closed: bool,
    /// Of a label, whether its region needs no block of its own.
    pub is_elided: bool,
}

pub struct Writer<'m> {
    pub m: &'m Module,
    next_id: u32,
    pub slots: Table<Slot>,
    /// The unsigned and signed id of each signless type.
    pub type_ids: Vec<[u32; 2]>,
    /// By lanes. The writer may need one that the module lacks.
    pub bool_type_ids: [u32; 5],
    /// Forward pointers that are declared but not defined.
    pub undefined_pointers: Vec<Type>,
    /// Whether defining them now would be too early.
    pub defers_pointers: bool,
    pub glsl_id: u32,
    pub imports: Section,
    pub strings: Section,
    pub names: Section,
    pub decorations: Section,
    pub globals: Section,
    /// The functions so far, up to the current one's variables.
    pub code: Section,
    /// The rest of the current function.
    pub body: Section,
    pub nesting: Nesting,
    pub flow: Flow,
    /// The `OpLine` that is in force in the body.
    pub line: Option<[u32; 3]>,
    pub error: Option<WriteError>,
}

impl<'m> Writer<'m> {
    pub fn new(m: &'m Module) -> Self {
        let size = m.value_count();
        Self {
            m,
            next_id: 1,
            slots: Table::new(m),
            type_ids: vec![[0; 2]; m.types.iter().len()],
            bool_type_ids: [0; 5],
            undefined_pointers: Vec::new(),
            defers_pointers: true,
            glsl_id: 0,
            imports: Section::default(),
            strings: Section::default(),
            names: Section::with_capacity(240),
            decorations: Section::with_capacity(240),
            globals: Section::with_capacity(240),
            code: Section::with_capacity(3 * size),
            body: Section::with_capacity(3 * size),
            nesting: Nesting::default(),
            flow: Flow::default(),
            line: None,
            error: None,
        }
    }

    #[inline]
    pub fn fresh_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The id of something that may be used before it is written.
    #[inline]
    pub fn id(&mut self, value: Value) -> u32 {
        if self.slots[value].id == 0 {
            self.slots[value].id = self.fresh_id();
        }
        self.slots[value].id
    }

    /// Whether a function is being written.
    #[inline]
    pub fn in_function(&self) -> bool {
        self.nesting.top().region != Value::NONE
    }

    pub fn write(mut self) -> Result<Vec<u32>, WriteError> {
        let m = self.m;
        // A workgroup's size must be defined before any cooperative matrix that spans it.
        m.constants.iter().for_each(|&constant| self.slots[constant].is_listed = true);
        for &operand in m.modes.iter().flat_map(|mode| &mode.values) {
            if m.op(operand) == Op::Const && !self.slots[operand].is_listed {
                self.global_operand(operand);
            }
        }
        for &constant in &m.constants {
            self.declare_constant(constant);
        }
        self.defers_pointers = false;
        self.define_pointers();
        for &variable in &m.variables {
            self.variable(variable);
        }
        let late_metadata = self.early_metadata();
        for has_code in [false, true] {
            for &function in m.functions.iter().filter(|&&it| m.has_code(it) == has_code) {
                self.function(function);
            }
        }
        self.late_metadata(&late_metadata);
        let module = self.assemble();
        match self.error {
            Some(error) => Err(error),
            None if module.overflowed => Err(WriteError::InstructionTooLong),
            None if self.next_id > limits::ID_BOUND => Err(WriteError::TooManyIds),
            None => {
                let mut words = module.words;
                words[3] = self.next_id;
                Ok(words)
            }
        }
    }
}

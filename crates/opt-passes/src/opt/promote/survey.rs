//! Finds the variables that can be promoted, how long each is live, and what each loop stores to.

use std::ops::Range;

use umbrir_ir_core::{
    Builder, Contents, Flags, Kind, Module, Op, Progress, Rewrite, Table, Type, Value,
};

use crate::opt::locals;

/// A store to a member of a larger aggregate keeps it in memory: drivers copy it for each `insert`.
const INSERT_LIMIT: u32 = 64;
/// How many arguments promotion may add for each instruction of a function, and besides.
const ARGS_PER_INST: u64 = 64;
const SPARE_ARGS: u64 = 1 << 22;

pub struct Variable {
    pub value: Value,
    pub ty: Type,
    /// The flags for what stands in for it.
    pub flags: Flags,
    pub is_promotable: bool,
    /// How many constructs and loops are around its declaration.
    depth: usize,
    loop_depth: usize,
    /// Whether it is stored to within a nested region, and so may need parameters.
    needs_params: bool,
    is_assigned: bool,
    /// Where it is last read, and the outermost loop that can bring that read round again.
    last_read: u32,
    read_in_loop: Value,
    /// The latest loop whose list of stores has it.
    listed_in: Value,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    /// Of a pointer, its variable, counting from one. Of a label, its construct's depth. Of a
    /// loop, its list in `loop_stores`.
    index: u32,
    /// Of a label, variable or loop, where it is.
    position: u32,
}

pub struct Survey {
    pub variables: Vec<Variable>,
    facts: Table<Facts>,
    barred: Contents,
    position: u32,
    /// For each open construct, how many stores to outer variables preceded it.
    constructs: Vec<u64>,
    nested_stores: u64,
    /// The open loops, and where their stores start in `stores`.
    loops: Vec<(Value, usize)>,
    stores: Vec<u32>,
    loop_stores: Vec<Range<usize>>,
    listed: Vec<u32>,
    /// A bound on the arguments that exits will get.
    args: u64,
}

impl Survey {
    pub fn new(module: &Module) -> Self {
        Self {
            variables: Vec::with_capacity(16),
            facts: Table::new(module),
            barred: module.barred_from_phis(),
            position: 0,
            constructs: Vec::new(),
            nested_stores: 0,
            loops: Vec::new(),
            stores: Vec::new(),
            loop_stores: Vec::new(),
            listed: Vec::new(),
            args: 0,
        }
    }

    pub fn run(
        &mut self,
        module: &mut Module,
        function: Value,
        is_allowed: impl Fn(Type) -> bool,
    ) -> Progress {
        self.variables.clear();
        (self.position, self.args) = (0, 0);
        let progress = module.sweep_function(function, |b, inst| self.visit(b, inst));
        let is_affordable = self.args <= ARGS_PER_INST * u64::from(self.position) + SPARE_ARGS;
        for variable in &mut self.variables {
            let is_barred =
                module[variable.ty].contents.intersects(self.barred) && !is_allowed(variable.ty);
            let may_have_params = is_affordable && !is_barred;
            variable.is_promotable &= may_have_params || !variable.needs_params;
            if let Some(outermost) = variable.read_in_loop.some() {
                variable.last_read =
                    variable.last_read.max(self.facts[module[outermost].link].position - 1);
            }
        }
        progress
    }

    #[inline]
    fn variable_at(&self, pointer: Value) -> Option<usize> {
        (self.facts[pointer].index as usize).checked_sub(1)
    }

    /// The variable that `pointer` leads into, if it is promoted.
    #[inline]
    pub fn promoted(&self, pointer: Value) -> Option<u32> {
        self.facts[pointer]
            .index
            .checked_sub(1)
            .filter(|&index| self.variables[index as usize].is_promotable)
    }

    /// How many constructs are around the one that `label` belongs to.
    pub fn depth_of(&self, label: Value) -> usize {
        self.facts[label].index as usize
    }

    pub fn is_live_at(&self, variable: u32, label: Value) -> bool {
        self.variables[variable as usize].last_read >= self.facts[label].position
    }

    /// The variables whose values one iteration of a loop may hand to the next, or to its exits.
    pub fn carried_by(&self, construct: Value) -> impl Iterator<Item = u32> {
        let stored = &self.listed[self.loop_stores[self.facts[construct].index as usize].clone()];
        let is_carried = move |&it: &u32| {
            self.variables[it as usize].is_promotable && self.is_live_at(it, construct)
        };
        stored.iter().copied().filter(is_carried)
    }

    #[inline]
    fn visit(&mut self, b: &mut Builder<'_>, inst: Value) -> Option<Rewrite> {
        self.position += 1;
        let op = b.op(inst);
        match op.kind() {
            Kind::Variable => self.declare(b, inst),
            Kind::Construct => self.enter(b, inst),
            Kind::Label => self.label(b, inst),
            _ if op == Op::NonSemantic => return None,
            _ if op == Op::CopyMemory
                && let Some(expanded) = locals::expand_copy(b, inst) =>
            {
                return Some(expanded);
            }
            _ if op.is_exit() => {
                let stores = self.nested_stores - self.constructs[self.depth_of(b[inst].link)];
                self.args += stores.min(self.variables.len() as u64);
            }
            _ => {}
        }
        for (index, &arg) in b.args(inst).iter().enumerate() {
            if let Some(variable) = self.variable_at(arg) {
                self.variables[variable].is_promotable &= self.use_of(b, variable, inst, index);
            }
        }
        None
    }

    fn declare(&mut self, m: &Module, value: Value) {
        let Some((_, ty)) = m.pointer(value) else { return };
        let is_storage_only = m[ty]
            .contents
            .intersects(self.barred & (Contents::INT8 | Contents::INT16 | Contents::FLOAT16));
        self.variables.push(Variable {
            value,
            ty,
            flags: m[value].flags & Flags::RELAXED | Flags::signed_if(m.types.is_signed(ty)),
            is_promotable: locals::is_ordinary(m, value) && !is_storage_only,
            depth: self.constructs.len(),
            loop_depth: self.loops.len(),
            needs_params: false,
            is_assigned: !m.args(value).is_empty(),
            last_read: 0,
            read_in_loop: Value::NONE,
            listed_in: Value::NONE,
        });
        self.facts[value].index = self.variables.len() as u32;
    }

    fn enter(&mut self, m: &Module, construct: Value) {
        for label in m.regions(construct).chain([m[construct].link]) {
            self.facts[label].index = self.constructs.len() as u32;
        }
        self.constructs.push(self.nested_stores);
        if m.op(construct) == Op::Loop {
            self.facts[construct].position = self.position;
            self.loops.push((construct, self.stores.len()));
        }
    }

    fn label(&mut self, m: &Module, label: Value) {
        self.facts[label].position = self.position;
        if m.op(label) != Op::Merge {
            return;
        }
        self.constructs.pop();
        let Some((construct, first_store)) = self.loops.pop_if(|(it, _)| *it == m[label].link)
        else {
            return;
        };
        let start = self.listed.len();
        for index in self.stores.drain(first_store..) {
            let variable = &mut self.variables[index as usize];
            if variable.loop_depth <= self.loops.len()
                && std::mem::replace(&mut variable.listed_in, construct) != construct
            {
                self.listed.push(index);
            }
        }
        if !self.loops.is_empty() {
            self.stores.extend_from_slice(&self.listed[start..]);
        }
        self.facts[construct].index = self.loop_stores.len() as u32;
        self.loop_stores.push(start..self.listed.len());
    }

    /// Takes in a use of a pointer into a variable, and says whether promotion can handle it.
    #[inline]
    fn use_of(&mut self, m: &Module, index: usize, inst: Value, position: usize) -> bool {
        let pointer = m.args(inst)[position];
        if m.op(inst).is_chain() {
            self.facts[inst].index = index as u32 + 1;
            let step = |ty, &step| m.fixed_member_at(ty, &[m.const_index(step)?]);
            return m
                .pointer(pointer)
                .and_then(|(_, base)| m.args(inst)[1..].iter().try_fold(base, step))
                .is_some();
        }
        let variable = &mut self.variables[index];
        let (is_store, is_partial) = (m.op(inst) == Op::Store, pointer != variable.value);
        let mut is_handled = locals::is_plain_access(m, inst, position);
        if !is_store || is_partial {
            variable.last_read = self.position;
            if let Some(&(outermost, _)) = self.loops.get(variable.loop_depth) {
                variable.read_in_loop = outermost;
            }
            // An undefined pointer or handle is invalid, or at least fails in drivers.
            let pointers =
                Contents::ADDRESS | Contents::BUFFER_POINTER | Contents::WORKGROUP_POINTER;
            is_handled &=
                variable.is_assigned || !m[variable.ty].contents.intersects(self.barred | pointers);
        }
        if is_store {
            variable.is_assigned = true;
            if self.constructs.len() > variable.depth {
                variable.needs_params = true;
                self.nested_stores += 1;
            }
            if self.loops.len() > variable.loop_depth {
                self.stores.push(index as u32);
            }
            is_handled &= !is_partial
                || m.member_count(variable.ty).is_some_and(|count| count <= INSERT_LIMIT);
        }
        is_handled
    }
}

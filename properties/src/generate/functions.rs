//! Functions, calls and returns.

use std::collections::HashMap;

use rspirv::dr::{self, Instruction, Operand};
use spirv::{Decoration, FunctionControl, Op, StorageClass, Word};

use super::Generator;
use super::blocks::{Block, Scope};
use super::branches::Exits;
use super::declarations::ids;
use super::memory::Place;
use super::types::Ty;
use super::values::Value;
use crate::recipe::{self, Statement};

/// How many statements a call may run, counting the loops around it.
const CALL_COST_LIMIT: u32 = 2000;

/// The function that is being generated.
#[derive(Default)]
pub struct Function {
    pub blocks: Vec<Block>,
    pub has_open_block: bool,
    pub variables: Vec<Instruction>,
    /// The instructions that may be run again wherever their results are in scope.
    pub repeatable: HashMap<Word, (Op, Vec<Operand>)>,
    /// The index of the invocation within its workgroup.
    pub invocation: Word,
    /// Whether some invocations may have returned, so that there can be no more barriers.
    pub has_returned: bool,
    pub has_barrier: bool,
    /// About how many statements it runs at most.
    pub cost: u32,
    result: Option<Ty>,
}

#[derive(Clone, Copy)]
enum Param {
    Value(Ty),
    /// A pointer to a variable, for reading and writing.
    Pointer(Ty, StorageClass),
    /// A pointer to a variable that the function has to initialise.
    Out(Ty),
}

#[derive(Clone)]
pub struct Callee {
    id: Word,
    params: Vec<Param>,
    result: Option<Ty>,
    has_barrier: bool,
    cost: u32,
}

impl Generator {
    pub fn helper(&mut self, recipe: &recipe::Function) {
        self.dice = recipe.dice.clone();
        let params: Vec<Param> = (0..self.dice.below(4)).map(|_| self.param()).collect();
        let result = (self.dice.below(3) > 0).then(|| self.any_type());
        let control =
            if self.dice.one_in(5) { FunctionControl::DONT_INLINE } else { FunctionControl::NONE };
        let is_uniform = self.dice.one_in(4);
        let function = self.open_function(&params, result, control);
        self.exits.is_uniform = is_uniform;
        self.body(&recipe.body);
        let Function { has_barrier, cost, .. } = self.function;
        let id = self.close_function(function);
        self.callees.push(Callee { id, params, result, has_barrier, cost });
    }

    pub fn main(&mut self, recipe: &recipe::Function) -> Word {
        self.dice = recipe.dice.clone();
        let function = self.open_function(&[], None, FunctionControl::NONE);
        let tile = self.tile(self.function.invocation);
        let contents = self.constant(tile.ty);
        self.store(&tile, contents);
        self.body(&recipe.body);
        self.close_function(function)
    }

    fn body(&mut self, statements: &[Statement]) {
        for _ in 0..self.dice.below(4) {
            self.declare_something();
        }
        self.region(statements);
    }

    fn param(&mut self) -> Param {
        let ty = self.any_type();
        match self.dice.below(6) {
            0..=2 => Param::Value(ty),
            3 => Param::Out(ty),
            4 if let Some(private) = self.dice.recent(&self.interface.privates) => {
                Param::Pointer(private.ty, StorageClass::Private)
            }
            _ => Param::Pointer(ty, StorageClass::Function),
        }
    }

    fn param_type(&mut self, param: Param) -> Word {
        match param {
            Param::Value(ty) => self.type_id(ty),
            Param::Pointer(ty, class) => self.pointer_type(ty, class),
            Param::Out(ty) => self.pointer_type(ty, StorageClass::Function),
        }
    }

    fn result_type(&mut self, result: Option<Ty>) -> Word {
        match result {
            Some(ty) => self.type_id(ty),
            None => self.module.type_void(),
        }
    }

    fn open_function(
        &mut self,
        params: &[Param],
        result: Option<Ty>,
        control: FunctionControl,
    ) -> dr::Function {
        (self.function, self.scope) =
            (Function { result, ..Function::default() }, Scope::default());
        self.exits =
            Exits { may_return: true, is_uniform: true, repetitions: 1, ..Exits::default() };
        self.begin_entry_block();
        self.reach_globals();
        let types: Vec<Word> = params.iter().map(|&param| self.param_type(param)).collect();
        let result = self.result_type(result);
        let signature = Operand::IdRef(self.module.type_function(result, types.clone()));
        let (mut function, id) = (dr::Function::new(), self.module.id());
        let operands = vec![control.into(), signature];
        function.def = Some(Instruction::new(Op::Function, Some(result), Some(id), operands));
        function.end = Some(Instruction::new(Op::FunctionEnd, None, None, Vec::new()));
        for (&param, ty) in params.iter().zip(types) {
            let id = self.module.id();
            let declaration = Instruction::new(Op::FunctionParameter, Some(ty), Some(id), vec![]);
            function.parameters.push(declaration);
            self.receive(param, id);
        }
        function
    }

    fn receive(&mut self, param: Param, id: Word) {
        match param {
            Param::Value(ty) => self.scope.values.push(Value::new(id, ty)),
            Param::Pointer(ty, class) => {
                self.module.decorate(id, Decoration::Aliased, []);
                self.scope.places.push(Place::new(id, ty, class));
            }
            Param::Out(ty) => {
                let place = Place::new(id, ty, StorageClass::Function);
                self.initialise(&place);
                self.scope.places.push(place);
            }
        }
    }

    fn close_function(&mut self, mut function: dr::Function) -> Word {
        if self.has_open_block() {
            self.observe_leftovers();
            self.return_();
        }
        function.blocks = self.finish_blocks();
        function.blocks[0].instructions.splice(0..0, self.function.variables.drain(..));
        let id = function.def_id().expect("it was opened");
        self.module.module_mut().functions.push(function);
        id
    }

    pub fn return_(&mut self) {
        match self.function.result {
            Some(ty) => {
                let value = self.expression(ty);
                self.end(Op::ReturnValue, ids(&[value]), &[]);
            }
            None => self.end(Op::Return, Vec::new(), &[]),
        }
    }

    pub fn call(&mut self) {
        let fits = |callee: &&Callee| {
            (self.is_converged() || !callee.has_barrier)
                && callee.cost * self.exits.repetitions <= CALL_COST_LIMIT
        };
        let candidates: Vec<Callee> = self.callees.iter().filter(fits).cloned().collect();
        let Some(callee) = self.dice.recent(&candidates) else { return self.store_something() };
        self.function.cost += callee.cost * self.exits.repetitions;
        self.function.has_barrier |= callee.has_barrier;
        let (mut operands, mut outputs) = (vec![callee.id], Vec::new());
        for &param in &callee.params {
            operands.push(match param {
                Param::Value(ty) => self.expression(ty),
                Param::Pointer(ty, class) => self.variable_of(ty, class).base,
                Param::Out(ty) => outputs.push_mut(self.variable(ty, None)).base,
            });
        }
        let result = self.result_type(callee.result);
        let id = self.emit(Op::FunctionCall, result, ids(&operands));
        self.scope.places.extend(outputs);
        if let Some(result) = callee.result.map(|ty| Value::new(id, ty)) {
            self.keep(result);
        }
    }
}

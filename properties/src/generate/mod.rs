//! Turns a recipe into a SPIR-V compute shader that terminates and has defined results.
//!
//! The SPIR-V is built with `rspirv` and owes nothing to umbrir's IR or writer: values are in scope
//! by dominance, and blocks are connected in any way that `spirv-val` accepts.

mod annotations;
mod arithmetic;
mod blocks;
mod branches;
mod cooperation;
mod declarations;
mod functions;
mod interface;
mod loops;
mod memory;
mod types;
mod values;

use std::collections::HashMap;

use rspirv::dr::{self, Operand};
use spirv::{Op, Word};

use self::blocks::Scope;
use self::branches::Exits;
use self::functions::{Callee, Function};
pub use self::interface::buffer_sizes;
use self::interface::{Features, Interface};
use self::types::Ty;
use crate::recipe::{Action, Dice, Recipe, Shape, Statement};

struct Generator {
    module: dr::Builder,
    features: Features,
    glsl: Word,
    non_semantic: Word,
    file: Word,
    /// By the type, and whether it has a layout.
    types: HashMap<(Ty, bool), Word>,
    constants: HashMap<(Op, Word, Vec<Operand>), Word>,
    interface: Interface,
    callees: Vec<Callee>,
    function: Function,
    scope: Scope,
    exits: Exits,
    /// Those of the current statement.
    dice: Dice,
}

/// The program of a recipe. It has barriers and subgroup ops only if it `is_cooperative`.
pub fn program(recipe: &Recipe, is_cooperative: bool) -> dr::Module {
    let (mut module, mut dice) = (dr::Builder::new(), recipe.dice.clone());
    let mut generator = Generator {
        glsl: module.ext_inst_import("GLSL.std.450"),
        non_semantic: module.ext_inst_import("NonSemantic.Remark"),
        file: module.string("generated.comp"),
        module,
        features: Features {
            is_recent: dice.one_in(2),
            has_narrow_arithmetic: !dice.one_in(3),
            has_variable_pointers: dice.one_in(4),
            is_cooperative,
        },
        types: HashMap::new(),
        constants: HashMap::new(),
        interface: Interface::default(),
        callees: Vec::new(),
        function: Function::default(),
        scope: Scope::default(),
        exits: Exits::default(),
        dice,
    };
    generator.declare_capabilities();
    generator.interface = generator.declare_interface();
    recipe.helpers.iter().for_each(|helper| generator.helper(helper));
    let main = generator.main(&recipe.main);
    generator.declare_entry_point(main);
    generator.module.module()
}

impl Generator {
    /// Generates statements, up to one after which there is no block to go on in.
    fn region(&mut self, statements: &[Statement]) {
        for statement in statements {
            if !self.has_open_block() {
                break;
            }
            let outer = std::mem::replace(&mut self.dice, statement.dice.clone());
            self.function.cost += self.exits.repetitions;
            match &statement.shape {
                Shape::Action(action) => self.action(*action),
                Shape::Exit => self.exit(),
                Shape::Guarded(between) => self.guarded(between),
                Shape::Selection(arms) => self.selection(arms),
                Shape::Switch(cases) => self.switch(cases),
                Shape::Loop { header, body, continuing } => self.loop_(header, body, continuing),
            }
            self.dice = outer;
        }
    }

    fn action(&mut self, action: Action) {
        match action {
            Action::Mark => self.mark(),
            Action::Observe => self.observe_something(),
            Action::Compute => self.compute_something(),
            Action::Annotate => self.annotate(),
            Action::Repeat => self.repeat(),
            Action::Declare => self.declare_something(),
            Action::Point => self.keep_pointer(),
            Action::Store => self.store_something(),
            Action::Interleave => self.interleave(),
            Action::Copy => self.copy(),
            Action::Call => self.call(),
            Action::Atomic => self.atomic(),
            Action::Subgroup => self.subgroup_op(),
            Action::Exchange => self.exchange(),
        }
    }
}

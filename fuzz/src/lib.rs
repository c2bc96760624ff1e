//! What must hold for any module that a parser accepts. The pipeline verifies after each pass.

pub mod mutate;

use umbrir_driver_glue::ir::{Module, text};
use umbrir_driver_glue::{Pipeline, to_spirv};

/// Checks a module before and after optimising, and returns the SPIR-V of both.
pub fn exercise(mut module: Module) -> impl Iterator<Item = Vec<u32>> {
    let before = check(&module);
    Pipeline::default().run(&mut module);
    before.into_iter().chain(check(&module))
}

fn check(module: &Module) -> Option<Vec<u32>> {
    assert_eq!(module.verify(), Ok(()));
    let printed = text::print(module);
    let parsed = text::parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    let spirv = to_spirv(module);
    assert!(to_spirv(&parsed) == spirv, "the text form lost something:\n{printed}");
    spirv.ok()
}

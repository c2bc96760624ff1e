//! What must hold for any module that a parser accepts. The pipeline verifies after each pass.

pub mod mutate;

use umbrir_driver_glue::ir::{Module, text};
use umbrir_driver_glue::{Options, Pipeline, to_spirv};

/// Checks a module before and after optimising, and returns the SPIR-V of both.
pub fn exercise(mut module: Module) -> impl Iterator<Item = Vec<u32>> {
    let before = check(&module);
    let mut options = Options::default();
    // One input in four tries the other modes.
    if module.value_count().is_multiple_of(4) {
        options.pipeline = Pipeline::for_size();
        options.specialisation.freeze = true;
        (options.fast_math, options.strip_debug, options.remove_unused_interface) =
            (true, true, true);
    }
    if options.specialise(&mut module).is_err() {
        return before.into_iter().chain(None);
    }
    options.run_passes(&mut module, |_, _| {});
    options.finish(&mut module);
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

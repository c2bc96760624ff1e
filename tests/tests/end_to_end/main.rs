//! SPIR-V in and SPIR-V out, on the shaders of `tests/shaders`.

mod features;
mod inspect;
mod interface;
mod joins;
mod legalisation;
mod trips;

use umbrir_driver_glue::{Options, PASSES, optimize};
use umbrir_tests::Fixture;

/// `-O0`, then each pass alone. The pass `optimize` is `-O`.
fn pass_lists() -> impl Iterator<Item = &'static str> {
    [""].into_iter().chain(PASSES.iter().map(|pass| pass.name))
}

/// The fixture's SPIR-V after a list of passes.
fn after(passes: &str, fixture: &Fixture) -> Vec<u32> {
    let mut options = Options::default();
    options.pipeline = passes.parse().unwrap();
    optimize(&fixture.words, &options)
        .unwrap_or_else(|error| panic!("{} with `{passes}`: {error}", fixture.name))
}

//! What holds for every fixture, whichever way it takes through the reader, passes and writer.

use std::collections::BTreeSet;

use pretty_assertions::assert_eq;
use spirv::ExecutionModel::*;
use umbrir_driver_glue::ir::{Module, text};
use umbrir_driver_glue::{Pipeline, load, to_spirv};
use umbrir_tests::{Fixture, fixtures};

use crate::inspect::Spirv;
use crate::{after, pass_lists};

fn module_after(passes: &str, fixture: &Fixture) -> Module {
    let loaded = load(bytemuck::cast_slice(&fixture.words));
    let (mut module, _) = loaded.unwrap_or_else(|error| panic!("{}: {error}", fixture.name));
    passes.parse::<Pipeline>().unwrap().run(&mut module);
    module
}

#[test]
fn the_fixtures_cover_every_version_and_stage() {
    let modules: Vec<_> = fixtures().iter().map(|it| Spirv::parse(&it.words)).collect();
    let versions: BTreeSet<_> = modules.iter().map(|it| it.version).collect();
    assert_eq!(versions, (0..=6).map(|minor| (1, minor)).collect());

    let entry_points = modules.iter().flat_map(|it| it.all(spirv::Op::EntryPoint));
    let stages: BTreeSet<_> =
        entry_points.map(|it| it.operands[0].unwrap_execution_model()).collect();
    let graphics = [Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment];
    let rays = [RayGenerationKHR, IntersectionKHR, AnyHitKHR, ClosestHitKHR, MissKHR, CallableKHR];
    let expected = [&graphics[..], &[GLCompute, TaskEXT, MeshEXT], &rays].concat();
    assert_eq!(stages, BTreeSet::from_iter(expected));
}

#[test]
fn each_pass_alone_leaves_a_module_that_verifies() {
    for fixture in fixtures() {
        for passes in pass_lists() {
            let verdict = module_after(passes, &fixture).verify();
            assert_eq!(verdict, Ok(()), "{} after `{passes}`", fixture.name);
        }
    }
}

#[test]
fn optimising_shrinks_the_fixtures_and_their_output_optimises_again() {
    let (mut before, mut once) = (0, 0);
    for fixture in fixtures() {
        let output = Fixture { words: after("optimize", &fixture), name: fixture.name };
        before += fixture.words.len();
        once += output.words.len();
        assert_eq!(module_after("optimize", &output).verify(), Ok(()), "{}", output.name);
    }
    assert!(once < before, "{before} words became {once}");
}

#[test]
fn either_byte_order_gives_the_same_output() {
    for fixture in fixtures() {
        let words = fixture.words.iter().map(|word| word.swap_bytes()).collect();
        let swapped = Fixture { name: fixture.name.clone(), words };
        assert!(after("optimize", &swapped) == after("optimize", &fixture), "{}", fixture.name);
    }
}

#[test]
fn the_text_form_loses_nothing() {
    for fixture in fixtures() {
        for passes in ["", "optimize"] {
            let what = format!("{} after `{passes}`", fixture.name);
            let module = module_after(passes, &fixture);
            let printed = text::print(&module);
            let parsed = text::parse(&printed).unwrap_or_else(|error| panic!("{what}: {error}"));
            assert_eq!(text::print(&parsed), printed, "{what}");
            assert!(to_spirv(&parsed).unwrap() == to_spirv(&module).unwrap(), "{what}");
        }
    }
}

//! The judge passes nothing that it has not seen to be the same.

mod common;

use common::shader;
use umbrir_properties::{Judge, Validation};

const ORIGINAL: &str = "store %out, %index";

#[track_caller]
fn rejects(code: &str, reason: &str) {
    let judge = Judge::new(&shader(ORIGINAL), 0, Validation::OFF).unwrap();
    judge.accept(&shader(ORIGINAL)).unwrap();
    let error = judge.accept(&shader(code)).unwrap_err().to_string();
    assert!(error.contains(reason), "{error}");
}

#[test]
fn another_result_is_a_failure() {
    rejects("store %out, i32(0)", "word 1 of 0:0 is 0x0 instead of 0x1");
}

#[test]
fn an_undefined_result_is_a_failure_even_in_the_original() {
    let code = "store %out, i32(undef)";
    rejects(code, "word 0 of 0:0 is undefined");
    assert!(Judge::new(&shader(code), 0, Validation::OFF).is_err());
}

#[test]
fn a_race_is_a_failure_even_if_the_results_agree() {
    let code = "%first: ptr<StorageBuffer, i32> = chain %buffer, i32(0), i32(0)
                store %first, %index
                store %out, %index
                store %first, i32(0)";
    rejects(code, "race");
}

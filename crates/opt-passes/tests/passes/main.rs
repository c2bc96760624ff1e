//! Each pass on text, with the text that should come out.

mod branches;
mod composites;
mod dead_code;
mod dead_globals;
mod fold;
mod forward;
mod hoist;
mod inline;
mod legalise;
mod localise;
mod number;
mod pipeline;
mod promote;
mod reshape;
mod specialise;
mod split;
mod tables;
mod unroll;
mod vectorise;

use pretty_assertions::assert_eq;
use umbrir_ir_core::{Module, Progress, text};

#[track_caller]
fn parse(source: &str) -> Module {
    text::parse(source).unwrap_or_else(|error| panic!("{error}"))
}

/// Runs a pass, and compares what it leaves with `after`.
#[track_caller]
fn check(pass: impl Fn(&mut Module) -> Progress, before: &str, after: &str) {
    let mut module = parse(before);
    let original = text::print(&module);
    let progress = pass(&mut module);
    let printed = text::print(&module);
    assert_eq!(module.verify(), Ok(()), "{printed}");
    assert_eq!(printed, text::print(&parse(after)));
    assert_eq!(progress, Progress(printed != original));
}

/// Checks that a pass changes nothing.
#[track_caller]
fn declines(pass: impl Fn(&mut Module) -> Progress, source: &str) {
    check(pass, source, source);
}

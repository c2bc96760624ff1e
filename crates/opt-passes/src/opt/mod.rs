//! Passes that make code smaller or faster without changing what it computes.

pub mod branches;
pub mod composites;
pub mod dead_code;
pub mod dead_globals;
pub mod fold;
pub mod inline;
pub mod legalise;
pub mod localise;
mod locals;
pub mod number;
pub mod promote;
pub mod rules;
pub mod simplify;
pub mod split;
mod vectors;

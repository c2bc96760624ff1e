//! Passes that make code smaller or faster without changing what it computes.

pub mod branches;
pub mod composites;
pub mod dead_code;
pub mod dead_globals;
pub mod dead_params;
pub mod fold;
pub mod forward;
pub mod hoist;
pub mod inline;
pub mod legalise;
pub mod localise;
mod locals;
pub mod number;
pub mod promote;
pub mod reshape;
pub mod rules;
pub mod simplify;
pub mod specialise;
pub mod split;
pub mod strip_debug;
pub mod tables;
pub mod unroll;
pub mod vectorise;
mod vectors;

/// No pass makes nesting deeper than this, which is well within what drivers take.
const NESTING_LIMIT: usize = 255;

//! Target-neutral passes over umbrir's IR.
//!
//! Each module of [`opt`] is one pass with a `run` function, and [`pipeline`] puts them together.
//! A pass takes a module that passes the verifier, and leaves one that does.

pub mod analysis;
pub mod opt;
pub mod pipeline;

//! Property tests: generated compute programs do the same before and after each part of umbrir.
//!
//! `docs/properties.md` describes what is generated and what is compared.

mod generate;
mod judge;
mod plain;
mod property;
mod recipe;
mod search;
mod validation;

pub use judge::Judge;
pub use property::Property;
pub use search::{Failure, Search};
pub use validation::Validation;

//! Facts about a module that several passes need.

mod chains;
mod float_controls;
mod memory;

pub use chains::Chains;
pub use float_controls::FloatControls;
pub use memory::{Access, Memory};

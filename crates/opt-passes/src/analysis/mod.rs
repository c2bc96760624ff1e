//! Facts about a module that several passes need.

mod alias;
mod bounds;
mod chains;
mod float_controls;
mod induction;
pub mod lanes;
mod memory;

pub use alias::{Footprint, Place};
pub use bounds::{Bounds, bounds};
pub use chains::Chains;
pub use float_controls::FloatControls;
pub use induction::{Edges, Iteration};
pub use memory::{Access, Memory};

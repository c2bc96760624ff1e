//! umbrir's shader IR.
//!
//! A [`Module`] keeps everything that has an id in one arena of [`Inst`]s: constants, variables,
//! functions, labels and instructions. An instruction is its own result, so one id type,
//! [`Value`], names them all. A function is a tree of regions, stored in the order in which it is
//! written, as a linked list. A walk is therefore a loop, however deep the nesting.
//!
//! ```
//! use umbrir_ir_core::{Op, text};
//!
//! let module = text::parse(
//!     "fn @double(%x: i32) -> i32 {
//!        %y: i32 = iadd %x, %x
//!        return %y
//!      }",
//! )?;
//! let ops: Vec<Op> = module.body(module.functions[0]).map(|inst| module.op(inst)).collect();
//! assert_eq!(ops, [Op::Param, Op::Iadd, Op::Return]);
//! # Ok::<(), text::ParseError>(())
//! ```

mod attrs;
mod builder;
mod calls;
mod casts;
mod constants;
mod control;
pub mod eval;
mod inst;
pub mod limits;
mod list;
mod module;
mod nesting;
mod op;
mod sweep;
mod table;
pub mod text;
mod types;
mod verify;

#[rustfmt::skip]
mod generated {
    pub mod build;
    pub mod eval;
    pub mod op;
    /// The operands of instructions by name.
    pub mod view;
}

pub use spirv;

pub use attrs::{Annotation, Attrs, Form, Note, string_bytes, string_words};
pub use builder::Builder;
pub use calls::{CallGraph, Recursion};
pub use control::{IfLabels, LoopLabels};
pub use generated::op::Op;
pub use generated::view;
pub use inst::{Flags, Inst, Value, Values};
pub use list::Walk;
pub use module::{EntryPoint, ExecutionMode, Module};
pub use nesting::{ExitKind, Level, Nesting};
pub use op::{Effects, IntrinsicTable, Kind, Layout, OpInfo, Operand, Sign, Spirv, Want};
pub use sweep::{Progress, Rewrite};
pub use table::Table;
pub use types::{Class, Contents, ImageType, Type, TypeData, TypeKind, Types};
pub use verify::{Fault, TypeError, VerifyError};

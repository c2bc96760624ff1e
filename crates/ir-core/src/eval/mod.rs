//! The value of each op, which constant folding and the interpreter share.
//!
//! Results are the same on every machine: functions come from `libm`, and a NaN is always the
//! positive quiet one.

pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod lane;
pub(crate) mod vector;

pub use lane::{FromLane, Int, IntoLane, Lane, Lanes, Numbers, Shape};

use crate::{Class, Module, Op, Type, TypeKind, Value, Values};

/// Applies `op` to operands that have the right types for a result of `shape`.
///
/// A lane is `None` where SPIR-V leaves it undefined, and so is one that depends on such a lane.
/// The whole is `None` if the op has no value or every lane is undefined for one reason.
pub fn evaluate(op: Op, shape: Shape, args: &[Numbers]) -> Option<Lanes> {
    crate::generated::eval::evaluate(op, shape, args)
}

impl Module {
    /// The shape of a scalar, vector, matrix, or struct of two results.
    pub fn shape(&self, ty: Type) -> Option<Shape> {
        let data = &self[ty];
        match &data.kind {
            _ if data.class != Class::Other => {
                Some(Shape { bits: data.bits, rows: data.lanes, columns: 1 })
            }
            &TypeKind::Matrix { column, count } => {
                Some(Shape { columns: count.try_into().ok()?, ..self.shape(column)? })
            }
            TypeKind::Struct { members } if members.len() == 2 && self[members[0]].lanes > 0 => {
                let same_size = self[members[0]].lanes == self[members[1]].lanes;
                Some(Shape { columns: 2, ..self.shape(members[0]).filter(|_| same_size)? })
            }
            _ => None,
        }
    }

    /// The lanes of a constant that has a shape and is defined throughout.
    pub fn numbers(&self, value: Value) -> Option<Numbers> {
        let shape = self.shape(self.ty(value))?;
        let mut lanes = Lanes::new();
        self.push_lanes(value, &mut lanes)?;
        Some(Numbers { shape, lanes })
    }

    fn push_lanes(&self, value: Value, lanes: &mut Lanes) -> Option<()> {
        match self.op(value) {
            Op::Composite => {
                self.args(value).iter().try_for_each(|&it| self.push_lanes(it, lanes))?
            }
            Op::Null => lanes.extend((0..self.shape(self.ty(value))?.count()).map(|_| Some(0))),
            _ => lanes.push(Some(self.const_bits(value)?)),
        }
        Some(())
    }

    /// The constant of a type that has a shape, unless a lane is undefined.
    pub fn constant(&mut self, ty: Type, lanes: &[Lane]) -> Option<Value> {
        let Some(count) = self.member_count(ty) else { return Some(self.scalar(ty, lanes[0]?)) };
        let parts = lanes.chunks(lanes.len() / count as usize).zip(0..);
        let members = parts.map(|(part, index)| self.constant(self.types.member(ty, index)?, part));
        let members: Values = members.collect::<Option<_>>()?;
        Some(self.composite(ty, &members))
    }
}

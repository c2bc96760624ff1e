//! A module together with the values of its specialisation constants, which fix its constants and
//! the sizes of its types.
//!
//! A value is a flat list of cells, one for each scalar.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use hashbrown::HashMap;
use smallvec::smallvec;
use umbrir_ir_core::eval::{Int, Lane, Lanes};
use umbrir_ir_core::spirv::Decoration;
use umbrir_ir_core::{Kind, Module, Op, Type, TypeKind, Value};

use crate::layout::{Placement, member_placements};
use crate::memory::Pointer;
use crate::{Result, Stop};

/// The most cells and structs in one value or variable.
const CELL_LIMIT: usize = 1 << 20;

pub struct Program<'a> {
    pub m: &'a Module,
    /// The union of the float widths whose denormals are flushed.
    pub flushed_widths: u32,
    spec: &'a BTreeMap<u32, u64>,
    /// The specialisation expressions. One that cannot be computed only matters if it is used.
    expressions: HashMap<Value, Result<Lanes>>,
    facts: Vec<OnceCell<Facts>>,
}

/// What is asked of a type again and again.
#[derive(Default)]
struct Facts {
    /// How many cells a value has. It saturates.
    size: usize,
    /// How many parts a walk over a value visits, which can be many even if it has no cells.
    weight: usize,
    /// How many members a composite has, unless that is only known at run time.
    length: Option<u64>,
    /// The first cell of each member of a struct.
    starts: Vec<usize>,
    /// Where each member of a struct is in a buffer.
    placements: Vec<Option<Placement>>,
}

/// The id by which the API sets a specialisation constant.
pub fn spec_id(m: &Module, constant: Value) -> Option<u32> {
    m.decoration(m[constant].attrs, Decoration::SpecId)?.first().copied()
}

/// The specialisation constant that has some id.
pub fn spec_constant(module: &Module, id: u32) -> Option<Value> {
    let has_id = |&it: &Value| module.op(it) == Op::SpecConst && spec_id(module, it) == Some(id);
    module.constants.iter().copied().find(has_id)
}

/// The default bits of a specialisation constant.
pub fn spec_default(m: &Module, constant: Value) -> u64 {
    m.literals(constant).iter().rev().fold(0, |high, &word| high << 32 | u64::from(word))
}

impl<'a> Program<'a> {
    pub fn new(m: &'a Module, spec: &'a BTreeMap<u32, u64>) -> Self {
        let facts = m.types.iter().map(|_| OnceCell::new()).collect();
        let mut program = Self { m, flushed_widths: 0, spec, expressions: HashMap::new(), facts };
        let mut cells = 0;
        for &constant in m.constants.iter().filter(|&&it| m.op(it).kind() == Kind::Plain) {
            let value = program.expression(constant, &mut cells);
            program.expressions.insert(constant, value);
        }
        program
    }

    fn expression(&self, inst: Value, cells: &mut usize) -> Result<Lanes> {
        if !self.m.info(inst).is_pure() {
            return Err(Stop::unsupported(self.m, inst));
        }
        for &value in self.m.args(inst).iter().chain([&inst]) {
            *cells += self.size(self.m.ty(value))?;
        }
        if *cells > 4 * CELL_LIMIT {
            return Err(Stop::MemoryLimit);
        }
        let args = self.m.args(inst).iter().map(|&arg| self.constant(arg));
        let args: Vec<Lanes> = args.collect::<Result<_>>()?;
        self.compute(inst, &args.iter().map(Lanes::as_slice).collect::<Vec<_>>())
    }

    /// The cells of a constant.
    pub fn constant(&self, value: Value) -> Result<Lanes> {
        let m = self.m;
        let size = self.size(m.ty(value))?;
        Ok(match m.op(value) {
            _ if size == 0 => Lanes::new(),
            Op::Const => smallvec![m.const_bits(value)],
            Op::SpecConst => {
                let given = spec_id(m, value).and_then(|id| self.spec.get(&id).copied());
                let bits = given.unwrap_or(spec_default(m, value));
                let is_bool = m.ty(value) == Type::BOOL;
                smallvec![Some(if is_bool {
                    (bits != 0).into()
                } else {
                    Int::new(bits, m.width(value)).u
                })]
            }
            Op::Null => smallvec![Some(0); size],
            Op::Undef => smallvec![None; size],
            Op::Composite => {
                let mut cells = Lanes::new();
                for &member in m.args(value) {
                    cells.extend(self.constant(member)?);
                }
                cells.resize(size, None);
                cells
            }
            _ => match self.expressions.get(&value) {
                Some(cells) => cells.clone()?,
                None => return Err(Stop::unsupported(m, value)),
            },
        })
    }

    /// The bits of a scalar constant.
    pub fn scalar(&self, value: Value) -> Lane {
        (self.m[self.m.ty(value)].lanes == 1).then(|| self.constant(value).ok()?[0])?
    }

    /// How many cells a value of this type has.
    pub fn size(&self, ty: Type) -> Result<usize> {
        let facts = self.facts(ty);
        if facts.weight > CELL_LIMIT { Err(Stop::MemoryLimit) } else { Ok(facts.size) }
    }

    /// The work of walking a value of this type: its cells and its structs.
    pub fn weight(&self, ty: Type) -> usize {
        self.facts(ty).weight
    }

    /// How many members a composite has, unless it is a run-time array.
    pub fn length(&self, ty: Type) -> Option<u64> {
        self.facts(ty).length
    }

    /// The type and first cell of a member, unless `index` is out of bounds.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, usize)> {
        let facts = self.facts(ty);
        let index = u32::try_from(index).ok().filter(|_| facts.length.is_none_or(|n| index < n))?;
        let member = self.m.types.member(ty, index)?;
        let start = facts.starts.get(index as usize).copied();
        Some((member, start.unwrap_or(self.facts(member).size.saturating_mul(index as usize))))
    }

    /// Where a struct's member is in a buffer.
    pub fn placement(&self, ty: Type, index: u64) -> Option<Placement> {
        *self.facts(ty).placements.get(index as usize)?
    }

    /// Visits the type of each cell. The cells of a pointer or handle have that type.
    pub fn for_each_cell(&self, ty: Type, visit: &mut impl FnMut(Type)) {
        match (self.facts(ty).size, self.length(ty)) {
            (size @ 0, _) | (size, None) => (0..size).for_each(|_| visit(ty)),
            (_, Some(length)) => (0..length)
                .filter_map(|index| self.member(ty, index))
                .for_each(|(member, _)| self.for_each_cell(member, visit)),
        }
    }

    fn facts(&self, ty: Type) -> &Facts {
        self.facts[ty.index()].get_or_init(|| self.work_out(ty))
    }

    fn work_out(&self, ty: Type) -> Facts {
        let leaf = |size| Facts { size, weight: size, ..Facts::default() };
        let repeated = |element: Type, length: u64| Facts {
            size: self.facts(element).size.saturating_mul(length as usize),
            weight: self.facts(element).weight.max(1).saturating_mul(length as usize),
            length: Some(length),
            ..Facts::default()
        };
        match self.m[ty].kind {
            TypeKind::Void | TypeKind::Function { .. } | TypeKind::RuntimeArray { .. } => leaf(0),
            TypeKind::Pointer { .. } => leaf(Pointer::CELLS),
            TypeKind::SampledImage { .. } => leaf(2),
            TypeKind::Vector { component: element, count }
            | TypeKind::Matrix { column: element, count } => repeated(element, count.into()),
            TypeKind::Array { element, length, .. } => {
                repeated(element, self.scalar(length).unwrap_or(u32::MAX.into()))
            }
            TypeKind::Struct { ref members } => {
                let (mut size, mut weight, mut starts) = (0_usize, 1_usize, Vec::new());
                for &member in members {
                    starts.push(size);
                    size = size.saturating_add(self.facts(member).size);
                    weight = weight.saturating_add(self.facts(member).weight.max(1));
                }
                let placements = member_placements(self.m, ty, members);
                Facts { size, weight, length: Some(members.len() as u64), starts, placements }
            }
            _ => leaf(1),
        }
    }
}

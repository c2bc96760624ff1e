//! Gives specialisation constants their values, and folds the expressions that are then constant.
//!
//! A constant is changed where it stands, so the arrays and other types that name it stay as
//! distinct as they were.

use std::collections::BTreeMap;
use std::str::FromStr;

use hashbrown::HashMap;
use spirv::{BuiltIn, Decoration, ExecutionMode, FunctionControl};
use thiserror::Error;
use umbrir_ir_core::eval::{Int, IntoLane};
use umbrir_ir_core::{Class, Module, Note, Op, Progress, Type, TypeKind, Value, Values};

use super::{composites, fold};
use crate::analysis::FloatControls;

/// Values for specialisation constants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Specialisation {
    /// By `SpecId`. An id that the module lacks is ignored, as in Vulkan.
    pub values: BTreeMap<u32, SpecValue>,
    /// Whether the others are fixed at their defaults, as opposed to staying symbolic.
    pub freeze: bool,
}

/// The value of a specialisation constant. It parses from `true`, `-3`, `0.5` or `0x3f000000`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SpecValue {
    /// For a boolean.
    Bool(bool),
    /// For any type that can hold it. For a boolean, all but zero are true.
    Int(i128),
    /// For a float.
    Float(f64),
    /// The bits of any type, as in `VkSpecializationInfo`.
    Bits(u64),
}

/// Why a module could not be specialised.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum SpecError {
    /// Text is no value.
    #[error("`{0}` is not a boolean, a number or hexadecimal bits")]
    Syntax(String),
    /// A value does not fit its constant's type.
    #[error("the value for specialisation constant {0} does not fit its type")]
    Mismatch(u32),
    /// The values make an array empty, or too short for what is done with it.
    #[error("these specialisation values give an array a length that is not valid")]
    Length,
    /// The values leave a workgroup with no invocations.
    #[error("these specialisation values give the workgroup a size of zero")]
    EmptyWorkgroup,
}

impl Specialisation {
    /// The ids that have a value here, but no constant in `module`.
    pub fn unknown_ids(&self, module: &Module) -> impl Iterator<Item = u32> {
        self.values
            .keys()
            .copied()
            .filter(|&id| !module.constants.iter().any(|&it| spec_id(module, it) == Some(id)))
    }
}

fn spec_id(m: &Module, constant: Value) -> Option<u32> {
    m.decoration(m[constant].attrs, Decoration::SpecId)?.first().copied()
}

impl FromStr for SpecValue {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let bits = text.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        (bits.map(Self::Bits))
            .or(text.parse().ok().map(Self::Bool))
            .or(text.parse().ok().map(Self::Int))
            .or(text.parse().ok().map(Self::Float))
            .ok_or_else(|| SpecError::Syntax(text.into()))
    }
}

impl SpecValue {
    fn bits(self, class: Class, width: u8) -> Option<u64> {
        match (self, class) {
            (Self::Bool(value), Class::Bool) => Some(value.into()),
            (Self::Int(value), Class::Bool) => Some((value != 0).into()),
            (Self::Bits(bits), Class::Bool) => Some((bits != 0).into()),
            (Self::Bits(bits), _) => Some(bits).filter(|&bits| Int::new(bits, width).u == bits),
            (Self::Int(value), Class::Int) => (-1 << (width - 1)..1 << width)
                .contains(&value)
                .then_some(value as u64)
                .into_lane(width),
            (Self::Int(value), _) => (value as f64).into_lane(width),
            (Self::Float(value), Class::Float) => value.into_lane(width),
            _ => None,
        }
    }
}

/// Runs the pass. After an error the module is only partly specialised, and may not be valid.
pub fn run(m: &mut Module, specialisation: &Specialisation) -> Result<Progress, SpecError> {
    if specialisation.values.is_empty() && !specialisation.freeze {
        return Ok(Progress(false));
    }
    let symbolic: Vec<Type> = m
        .types
        .iter()
        .filter(|&ty| matches!(m[ty].kind, TypeKind::Array { .. }) && m.member_count(ty).is_none())
        .collect();
    let (fp, mut plain) = (FloatControls::new(m), HashMap::new());
    // Rewrites build what they need in a function.
    let signature =
        m.types.intern(TypeKind::Function { result: Type::VOID, params: Default::default() });
    let scratch = m.add_function(signature, FunctionControl::NONE);
    m.functions.pop();
    for index in 0..m.constants.len() {
        let constant = m.constants[index];
        let value = match m.op(constant) {
            Op::SpecConst => chosen(m, constant, specialisation)?,
            _ => folded(m, constant, scratch, fp),
        };
        let Some(value) = value else { continue };
        let (args, literals) = (Values::from_slice(m.args(value)), m.literals(value).to_vec());
        m.set_operands(constant, &args, &literals);
        m[constant].op = m.op(value);
        m[constant].attrs = m.retain_annotations(m[constant].attrs, |it| {
            !matches!(it.note, Note::Decoration(Decoration::SpecId, _))
        });
        let args: Values = args.iter().map(|it| *plain.get(it).unwrap_or(it)).collect();
        plain.insert(constant, m.intern(m.op(value), m.ty(value), &args, &literals));
    }
    // Code names the interned twins, so that equal constants are one value there.
    m.sweep(|b, inst| {
        b.args_mut(inst).iter_mut().for_each(|it| *it = *plain.get(it).unwrap_or(it));
        None::<Value>
    });
    let is_fixed = |&ty: &Type| m[ty].kind.operands().iter().all(|&length| m.is_constant(length));
    let fixed: Vec<_> = symbolic.into_iter().filter(is_fixed).collect();
    if fixed.iter().any(|&ty| m.member_count(ty).is_none_or(|count| count == 0))
        || !fixed.is_empty() && !lengths_fit(m, &fixed)
    {
        return Err(SpecError::Length);
    }
    if has_empty_workgroup(m) {
        Err(SpecError::EmptyWorkgroup)
    } else {
        Ok(Progress(!plain.is_empty()))
    }
}

fn has_empty_workgroup(m: &Module) -> bool {
    let is_size = |&&it: &&Value| {
        m.decoration(m[it].attrs, Decoration::BuiltIn) == Some(&[BuiltIn::WorkgroupSize as u32])
    };
    let built_in = m.constants.iter().filter(is_size).flat_map(|&it| m.args(it));
    let modes =
        m.modes.iter().filter(|it| it.mode == ExecutionMode::LocalSizeId).flat_map(|it| &it.values);
    built_in.chain(modes).any(|&extent| m.const_bits(extent) == Some(0))
}

/// Whether some function uses a constant that may change, or a local array whose length may.
pub fn affects_code(m: &Module) -> bool {
    let is_symbolic = |&value: &Value| {
        !m.is_local(value)
            && !m.is_constant(value)
            && !m.may_be_named(value)
            && m.op(value) != Op::Var
    };
    let has_symbolic_type = m.types.iter().any(|ty| m[ty].kind.operands().iter().any(is_symbolic));
    let mut code = m.functions.iter().flat_map(|&function| m.body(function));
    code.any(|inst| {
        m.args(inst).iter().any(is_symbolic) || has_symbolic_type && m.op(inst) == Op::Var
    })
}

/// Whether the instructions that count on an array's length agree with the one that it has now.
fn lengths_fit(m: &Module, fixed: &[Type]) -> bool {
    let code = m.functions.iter().flat_map(|&it| m.body(it));
    let mut counting = code.filter(|&it| {
        matches!(m.op(it), Op::Construct | Op::Extract | Op::Insert | Op::CopyLogical)
    });
    let mut composites = m.values().filter(|&it| {
        !m.is_local(it)
            && matches!(m.op(it), Op::Composite | Op::Construct)
            && fixed.binary_search_by_key(&m.ty(it).index(), |ty| ty.index()).is_ok()
    });
    counting.all(|it| m.check_types(it).is_ok()) && composites.all(|it| m.check_types(it).is_ok())
}

fn chosen(
    m: &mut Module,
    constant: Value,
    specialisation: &Specialisation,
) -> Result<Option<Value>, SpecError> {
    let (ty, id) = (m.ty(constant), spec_id(m, constant));
    Ok(match id.and_then(|id| Some((id, specialisation.values.get(&id)?))) {
        Some((id, value)) => {
            Some(m.scalar(ty, value.bits(m[ty].class, m[ty].bits).ok_or(SpecError::Mismatch(id))?))
        }
        None if specialisation.freeze || id.is_none() => {
            let default = m.literals(constant).to_vec();
            Some(m.intern(Op::Const, ty, &[], &default))
        }
        None => None,
    })
}

fn folded(m: &mut Module, expression: Value, scratch: Value, fp: FloatControls) -> Option<Value> {
    if !m.info(expression).is_pure()
        || m.is_constant(expression)
        || !m.args(expression).iter().all(|&it| m.is_constant(it))
    {
        return None;
    }
    let mut value = m.duplicate(expression);
    m[value].attrs = Default::default();
    m.place(value, scratch);
    while m.is_local(value) {
        let mut b = m.before(value);
        value = fold::rewrite(&mut b, value, fp).or_else(|| composites::rewrite(&mut b, value))?;
    }
    Some(value).filter(|&it| matches!(m.op(it), Op::Const | Op::Composite | Op::Null))
}

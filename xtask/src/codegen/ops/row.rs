//! The vocabulary that op rows are written in. It mirrors `umbrir_ir_core::OpInfo`, on which
//! xtask cannot depend: it has to build while generated code is stale.

use spirv::GlslStd450Op;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Bool,
    Int,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Want {
    Void,
    Any,
    Pointer,
    Matrix,
    Image,
    SampledImage,
    Sampler,
    Numeric { class: Class, bits: u8, lanes: u8 },
    Lanes(Class),
    Result,
    First,
    Component,
    Pointee,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Free,
    Unsigned,
    Signed,
    Tied,
    Pointee,
    Texel,
    Member,
    Declared,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Operand,
    Variable,
    Plain,
    Construct,
    Label,
    Param,
    Branch,
    Terminator,
}

/// What an operand or result must be, and the signedness that SPIR-V asks of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Ty(pub Want, pub Sign);

impl Ty {
    pub const fn sign(self, sign: Sign) -> Self {
        Self(self.0, sign)
    }
}

/// A scalar or vector. Zero stands for any width or any number of lanes.
pub const fn numeric(class: Class, bits: u8, lanes: u8) -> Ty {
    free(Want::Numeric { class, bits, lanes })
}

const fn free(want: Want) -> Ty {
    Ty(want, Sign::Free)
}

pub const VOID: Ty = free(Want::Void);
pub const ANY: Ty = free(Want::Any);
pub const POINTER: Ty = free(Want::Pointer);
pub const MATRIX: Ty = free(Want::Matrix);
pub const IMAGE: Ty = free(Want::Image);
pub const SAMPLED_IMAGE: Ty = free(Want::SampledImage);
pub const SAMPLER: Ty = free(Want::Sampler);
pub const BOOL: Ty = numeric(Class::Bool, 0, 0);
pub const INT: Ty = numeric(Class::Int, 0, 0);
pub const UINT: Ty = INT.sign(Sign::Unsigned);
pub const FLOAT: Ty = numeric(Class::Float, 0, 0);
pub const BOOL1: Ty = numeric(Class::Bool, 0, 1);
pub const INT1: Ty = numeric(Class::Int, 0, 1);
pub const UINT1: Ty = INT1.sign(Sign::Unsigned);
pub const FLOAT1: Ty = numeric(Class::Float, 0, 1);
pub const INT_LANES: Ty = free(Want::Lanes(Class::Int));
pub const FLOAT_LANES: Ty = free(Want::Lanes(Class::Float));
pub const SAME: Ty = free(Want::Result);
pub const TIED: Ty = SAME.sign(Sign::Tied);
pub const FIRST: Ty = free(Want::First);
pub const COMPONENT: Ty = Ty(Want::Component, Sign::Tied);
pub const POINTEE: Ty = Ty(Want::Pointee, Sign::Pointee);

#[derive(Clone, Copy, PartialEq)]
pub enum Spirv {
    None,
    Core(spirv::Op),
    Glsl(GlslStd450Op),
}

impl From<spirv::Op> for Spirv {
    fn from(op: spirv::Op) -> Self {
        Self::Core(op)
    }
}

impl From<GlslStd450Op> for Spirv {
    fn from(op: GlslStd450Op) -> Self {
        Self::Glsl(op)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    ArgsFirst,
    LiteralAt(u8),
    MemoryAccess,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Eval {
    None,
    /// A Rust expression for one lane, over the operands by name and the result's `bits`.
    Lanewise(&'static str),
    /// A Rust expression for all lanes, over the operands by name and the result's `shape`.
    Whole(&'static str),
}

pub type Operand = (&'static str, Ty);

/// Everything there is to say about one op.
pub struct Row {
    pub group: &'static str,
    pub name: &'static str,
    pub doc: &'static str,
    pub kind: Kind,
    pub operands: Vec<Operand>,
    pub rest: Option<Operand>,
    pub literals: Vec<&'static str>,
    pub more_literals: Option<&'static str>,
    pub result: Ty,
    pub effects: Vec<&'static str>,
    pub spirv: Spirv,
    pub layout: Layout,
    pub check: Option<&'static str>,
    pub eval: Eval,
}

impl Row {
    /// The class of the components of an operand of this op, if that is fixed.
    pub fn class_of(&self, want: Want) -> Option<Class> {
        match want {
            Want::Numeric { class, .. } | Want::Lanes(class) => Some(class),
            Want::Matrix => Some(Class::Float),
            Want::First => self.class_of(self.operands[0].1.0),
            Want::Result | Want::Component => self.class_of(self.result.0),
            _ => None,
        }
    }

    pub fn kind(&mut self, kind: Kind) -> &mut Self {
        self.kind = kind;
        self
    }

    /// Sets the operands and the result.
    pub fn takes(&mut self, operands: &[Operand], result: Ty) -> &mut Self {
        (self.operands, self.result) = (operands.to_vec(), result);
        self
    }

    /// Allows any number of further operands.
    pub fn rest(&mut self, name: &'static str, ty: Ty) -> &mut Self {
        self.rest = Some((name, ty));
        self
    }

    pub fn literal(&mut self, name: &'static str) -> &mut Self {
        self.literals.push(name);
        self
    }

    /// Allows any number of further literals.
    pub fn literals(&mut self, name: &'static str) -> &mut Self {
        self.more_literals = Some(name);
        self
    }

    pub fn layout(&mut self, layout: Layout) -> &mut Self {
        self.layout = layout;
        self
    }

    /// Adds effects, by their names in `Effects`.
    pub fn effects(&mut self, effects: &[&'static str]) -> &mut Self {
        self.effects.extend(effects);
        self
    }

    pub fn commutative(&mut self) -> &mut Self {
        self.effects(&[COMMUTATIVE])
    }

    /// Marks an op whose behaviour is undefined for some operands.
    pub fn partial(&mut self) -> &mut Self {
        self.effects.retain(|&effect| effect != SPECULATE);
        self
    }

    /// Names the function of `verify::shapes` that checks what `Want` cannot express.
    pub fn check(&mut self, function: &'static str) -> &mut Self {
        self.check = Some(function);
        self
    }

    pub fn eval(&mut self, expression: &'static str) -> &mut Self {
        self.eval = Eval::Lanewise(expression);
        self
    }

    pub fn eval_whole(&mut self, expression: &'static str) -> &mut Self {
        self.eval = Eval::Whole(expression);
        self
    }
}

pub const READS: &str = "READS";
pub const WRITES: &str = "WRITES";
pub const CONVERGENT: &str = "CONVERGENT";
pub const DERIVATIVES: &str = "DERIVATIVES";
pub const SPECULATE: &str = "SPECULATE";
pub const COMMUTATIVE: &str = "COMMUTATIVE";

/// The rows, in the order of the `Op` enum and of the reference.
#[derive(Default)]
pub struct Table {
    pub rows: Vec<Row>,
    group: &'static str,
}

impl Table {
    /// Starts a section of the reference.
    pub fn group(&mut self, title: &'static str) {
        self.group = title;
    }

    /// Adds an op with no operands, result or effects.
    pub fn op(
        &mut self,
        name: &'static str,
        spirv: impl Into<Spirv>,
        doc: &'static str,
    ) -> &mut Row {
        self.rows.push_mut(Row {
            group: self.group,
            name,
            doc,
            kind: Kind::Plain,
            operands: Vec::new(),
            rest: None,
            literals: Vec::new(),
            more_literals: None,
            result: VOID,
            effects: Vec::new(),
            spirv: spirv.into(),
            layout: Layout::ArgsFirst,
            check: None,
            eval: Eval::None,
        })
    }

    /// Adds an op that is a function of its operands, which are named `a`, `b`, `c` and `d`.
    pub fn alu(
        &mut self,
        name: &'static str,
        spirv: impl Into<Spirv>,
        operands: &[Ty],
        result: Ty,
        doc: &'static str,
    ) -> &mut Row {
        let named: Vec<_> = ["a", "b", "c", "d"].into_iter().zip(operands.to_vec()).collect();
        self.op(name, spirv, doc).takes(&named, result).effects(&[SPECULATE])
    }

    pub fn find(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.name == name)
    }
}

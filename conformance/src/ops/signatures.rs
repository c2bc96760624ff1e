//! The types at which an op is tried. The verifier says which are well formed, so a new row of the
//! op table needs nothing here unless Vulkan is stricter than the IR.

use std::collections::BTreeMap;

use umbrir_ir_core::spirv::StorageClass;
use umbrir_ir_core::{Class, Module, Op, Type, TypeError, TypeKind, Value, Want};

#[derive(Clone)]
pub struct Signature {
    pub op: Op,
    pub result: Type,
    pub operands: Vec<Type>,
}

/// The types that are tried, in a module that only serves to hold them.
pub struct Candidates {
    pub m: Module,
    word: Type,
    /// Among those of one width, the first is a vector or an oblong matrix, and the last is not.
    values: Vec<Type>,
    pairs: Vec<Type>,
    pointers: Vec<Type>,
}

/// Whether an operand is a 32-bit number that steers the op, as opposed to data of any width.
pub fn is_selector(name: &str) -> bool {
    name.ends_with("scope")
        || name.ends_with("semantics")
        || matches!(name, "lane" | "mask" | "delta" | "direction" | "index")
}

impl Candidates {
    pub fn new() -> Self {
        let mut m = Module::default();
        let word = m.types.intern(TypeKind::Int { bits: 32, signed: false });
        let (mut values, mut pairs, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        let ints = [32, 8, 16, 64].map(|bits| TypeKind::Int { bits, signed: false });
        let floats = [32, 16, 64].map(|bits| TypeKind::Float { bits });
        for kind in [TypeKind::Bool].into_iter().chain(ints).chain(floats) {
            let scalar = m.types.intern(kind);
            pointers.push(m.types.pointer_to(StorageClass::StorageBuffer, scalar));
            for lanes in [3, 4, 2, 1] {
                let [ty, words] = [scalar, word].map(|it| m.types.vector(it, lanes));
                values.push(ty);
                for second in [ty, words] {
                    pairs.push(
                        m.types.unique(TypeKind::Struct { members: vec![ty, second].into() }),
                    );
                }
            }
            if m[scalar].class == Class::Float {
                for (rows, count) in [(3, 2), (2, 3), (3, 3), (2, 2), (4, 4)] {
                    let column = m.types.vector(scalar, rows);
                    values.push(m.types.intern(TypeKind::Matrix { column, count }));
                }
            }
        }
        Self { m, word, values, pairs, pointers }
    }

    /// One signature for each combination of widths, and a second shape where all are the usual.
    pub fn chosen(&mut self, op: Op) -> Vec<Signature> {
        let mut by_widths = BTreeMap::<_, Vec<_>>::new();
        for signature in self.well_formed(op) {
            if self.is_valid_for_vulkan(&signature) {
                by_widths.entry(self.widths(&signature)).or_default().push(signature);
            }
        }
        let mut chosen = Vec::new();
        for (widths, mut shapes) in by_widths {
            if widths.iter().all(|(_, bits)| [0, 1, 32].contains(bits)) && shapes.len() > 1 {
                chosen.extend(shapes.pop());
            }
            chosen.push(shapes.swap_remove(0));
        }
        chosen
    }

    /// The class and width of the result and of the first two operands that are data.
    fn widths(&self, Signature { op, result, operands }: &Signature) -> Vec<(bool, u8)> {
        let data = operands.iter().zip(op.info().operands).filter(|(_, it)| !is_selector(it.name));
        let types = [result].into_iter().chain(data.map(|(ty, _)| ty).take(2));
        let first_scalars = types.flat_map(|&ty| scalars(&self.m, ty).into_iter().take(1));
        first_scalars.map(|(_, ty)| (self.m[ty].class == Class::Float, self.m[ty].bits)).collect()
    }

    fn well_formed(&mut self, op: Op) -> Vec<Signature> {
        let info = op.info();
        let results = match info.result.want {
            Want::Void => vec![Type::VOID],
            // Only an op whose operands do not depend on its result's type makes a pair.
            Want::Any if info.operands.iter().all(|it| it.want != Want::Result) => {
                [&self.values[..], &self.pairs].concat()
            }
            _ => self.values.clone(),
        };
        let mut found = Vec::new();
        for result in results {
            let args = vec![self.m.undef(self.word); info.operands.len()];
            let inst = self.m.create(op, result, &args, &vec![0; info.literals.len()]);
            self.search(inst, 0, &mut found);
        }
        found
    }

    /// Tries each type for the operands from `next` on. The verifier checks them in order, so its
    /// complaint about an earlier one ends the search. The result may depend on the first.
    fn search(&mut self, inst: Value, next: usize, found: &mut Vec<Signature>) {
        let operands = self.m.info(inst).operands;
        let verdict = self.m.check_types(inst);
        let Some(operand) = operands.get(next) else {
            let operands = self.m.args(inst).iter().map(|&arg| self.m.ty(arg)).collect();
            let signature = Signature { op: self.m.op(inst), result: self.m.ty(inst), operands };
            return found.extend(verdict.is_ok().then_some(signature));
        };
        if let Err(TypeError::Operand { name, .. }) = verdict
            && next > 0
            && operands[next..].iter().all(|it| it.name != name)
        {
            return;
        }
        let types = match operand.want {
            Want::Pointer => self.pointers.clone(),
            _ if is_selector(operand.name) => vec![self.word],
            _ => self.values.clone(),
        };
        for ty in types {
            self.m.args_mut(inst)[next] = self.m.undef(ty);
            self.search(inst, next + 1, found);
        }
    }

    /// The rules that SPIR-V, Vulkan or lavapipe's features add to the verifier's.
    fn is_valid_for_vulkan(&self, Signature { op, result, operands }: &Signature) -> bool {
        use Op::*;
        let m = &self.m;
        let is_matrix = |ty: &Type| matches!(m[*ty].kind, TypeKind::Matrix { .. });
        let pointee = operands.iter().find_map(|&ty| Some(m.types.pointer(ty)?.1));
        let (first, last) = (operands.first().unwrap_or(result), operands.last().unwrap_or(result));
        let (a, r) = (&m[*first], &m[*result]);
        match op {
            Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh
            | Tanh | Asinh | Acosh | Atanh | Exp | Exp2 | Log | Log2 | Pow => a.bits < 64,
            FindLsb | FindUmsb | FindSmsb | QuantizeToF16 => a.bits == 32,
            Any | All | Dot | VectorTimesScalar => a.lanes > 1,
            OuterProduct => a.lanes > 1 && m[*last].lanes > 1,
            Refract | MatrixTimesScalar => m[*last].bits == r.bits,
            Bitcast => first != result,
            Frexp => m.types.member(*result, 1).is_some_and(|it| m[it].bits == 32),
            ModfStore => pointee == Some(*result),
            FrexpStore => r.lanes == 1 && pointee == Some(self.word),
            ExtractDynamic => a.lanes > 1,
            InsertDynamic => r.lanes > 1,
            Sdot | Udot | Sudot | SdotAccSat | UdotAccSat | SudotAccSat => {
                let is_packed = *first == self.word;
                *first == operands[1] && (is_packed || a.lanes > 1 && a.bits <= r.bits)
            }
            BallotLsb | BallotMsb | BallotCount => *result == self.word,
            _ if let Some(place) = pointee => {
                let takes_floats = matches!(op, AtomicFadd | AtomicFmin | AtomicFmax);
                let takes_both = matches!(op, AtomicLoad | AtomicStore | AtomicExchange);
                match (m[place].class, m[place].bits) {
                    (Class::Int, 32 | 64) => !takes_floats,
                    (Class::Float, 32) => takes_floats || takes_both,
                    _ => false,
                }
            }
            _ if op.info().operands.first().is_some_and(|it| it.name == "scope") => {
                !is_matrix(last) && !is_matrix(result)
            }
            _ => true,
        }
    }
}

/// The scalars of a value, or of what a pointer points to, each with its path for `extract`.
pub fn scalars(m: &Module, ty: Type) -> Vec<(Vec<u32>, Type)> {
    if let Some((_, pointee)) = m.types.pointer(ty) {
        return scalars(m, pointee);
    }
    let Some(count) = m.member_count(ty) else {
        return Vec::from_iter((ty != Type::VOID).then_some((Vec::new(), ty)));
    };
    let members = (0..count).filter_map(|index| Some((index, m.types.member(ty, index)?)));
    let within = |(index, member)| {
        scalars(m, member).into_iter().map(move |(path, ty)| ([vec![index], path].concat(), ty))
    };
    members.flat_map(within).collect()
}

//! Finds the types at which a pattern is well formed.

use umbrir_ir_core::{Class, Module, Type, TypeKind};

use super::{Bindings, Pattern, Splat};

#[derive(Clone, Default)]
pub struct Typing {
    /// The type of each node of the pattern, in preorder.
    pub nodes: Vec<Type>,
    pub variables: Bindings<Type>,
    pub constants: Bindings<Type>,
}

/// Every scalar type, a vector of each, and matrices of each float.
pub fn candidates() -> (Module, Vec<Type>) {
    let mut m = Module::default();
    let ints = [8, 16, 32, 64].map(|bits| TypeKind::Int { bits, signed: false });
    let floats = [16, 32, 64].map(|bits| TypeKind::Float { bits });
    let mut all = Vec::new();
    for kind in [TypeKind::Bool].into_iter().chain(ints).chain(floats) {
        let scalar = m.types.intern(kind);
        let [pair, triple] = [2, 3].map(|lanes| m.types.vector(scalar, lanes));
        all.extend([scalar, pair]);
        if m[scalar].class == Class::Float {
            all.extend(
                [(pair, 3), (triple, 2)]
                    .map(|(column, count)| m.types.intern(TypeKind::Matrix { column, count })),
            );
        }
    }
    (m, all)
}

pub fn all(m: &Module, candidates: &[Type], pattern: &Pattern) -> Vec<Typing> {
    let mut search = Search { m: m.clone(), candidates };
    candidates.iter().flat_map(|&ty| search.extend(Typing::default(), pattern, ty)).collect()
}

struct Search<'a> {
    m: Module,
    candidates: &'a [Type],
}

impl Search<'_> {
    /// The ways to go on from `typing` with `pattern` at the type `ty`.
    fn extend(&mut self, mut typing: Typing, pattern: &Pattern, ty: Type) -> Vec<Typing> {
        typing.nodes.push(ty);
        let class = self.m[ty].class;
        let bind =
            |bindings: &mut Bindings<Type>, name| match bindings.iter().find(|it| it.0 == name) {
                Some(&(_, earlier)) => earlier == ty,
                None => bindings.push_mut((name, ty)).1 == ty,
            };
        let fits = match *pattern {
            Pattern::Variable(name) => bind(&mut typing.variables, name),
            Pattern::Constant(name) => {
                matches!(class, Class::Int | Class::Float) && bind(&mut typing.constants, name)
            }
            Pattern::Literal(Splat::Bool(_)) => class == Class::Bool,
            Pattern::Literal(Splat::Int(_)) => class == Class::Int,
            Pattern::Literal(Splat::Float(_)) => class == Class::Float,
            Pattern::Apply(op, operands) => {
                let signatures = self.signatures(op, ty, operands.len() as u32).into_iter();
                let each = |types: Vec<Type>| {
                    operands.iter().zip(types).fold(
                        vec![typing.clone()],
                        |typings, (operand, ty)| {
                            typings
                                .into_iter()
                                .flat_map(|it| self.extend(it, operand, ty))
                                .collect()
                        },
                    )
                };
                return signatures.flat_map(each).collect();
            }
        };
        fits.then_some(typing).into_iter().collect()
    }

    /// The operand types with which `op` can give `result`.
    fn signatures(&mut self, op: umbrir_ir_core::Op, result: Type, count: u32) -> Vec<Vec<Type>> {
        let values: Vec<_> = self.candidates.iter().map(|&ty| self.m.undef(ty)).collect();
        let inst = self.m.create(op, result, &vec![values[0]; count as usize], &[]);
        let fits = |number: usize| {
            for (arg, place) in self.m.args_mut(inst).iter_mut().zip(0..) {
                *arg = values[number / values.len().pow(place) % values.len()];
            }
            self.m.check_types(inst).ok()?;
            Some(self.m.args(inst).iter().map(|&arg| self.m.ty(arg)).collect())
        };
        (0..values.len().pow(count)).filter_map(fits).collect()
    }
}

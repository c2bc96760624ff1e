//! Where a value came from, and how to get there again.

use spirv::StorageClass;
use umbrir_ir_core::{Builder, Flags, Module, Op, Type, TypeKind, Value, Values};

/// How many instructions a trace looks through.
const STEP_LIMIT: usize = 32;

/// A member of `root`, or of what it points to.
#[derive(Clone, Debug)]
pub struct Place {
    pub root: Value,
    pub indices: Values,
    /// Only `NonUniform` counts.
    pub flags: Flags,
}

impl Place {
    /// Looks through copies, members, and loads of descriptors and inputs, which never change.
    /// The indices are in scope wherever `value` is.
    pub fn of(m: &mut Module, value: Value) -> Self {
        let mut place = Self::trace(m, value);
        if let Some(mut whole) = Self::of_members(m, place.root) {
            whole.indices.append(&mut place.indices);
            whole.flags |= place.flags;
            return whole;
        }
        place
    }

    fn trace(m: &mut Module, value: Value) -> Self {
        let mut place = Self { root: value, indices: Values::new(), flags: Flags::empty() };
        // The trace as it was at the first escape, behind which local values are out of scope.
        let mut at_escape = None;
        for _ in 0..STEP_LIMIT {
            let inst = place.root;
            place.flags |= m[inst].flags & Flags::NON_UNIFORM;
            let indices = match m.op(inst) {
                _ if !m.is_local(inst) => break,
                Op::Copy => Values::new(),
                Op::Load if is_constant_memory(m, m.args(inst)[0]) => Values::new(),
                Op::Escape => {
                    at_escape.get_or_insert_with(|| place.clone());
                    Values::new()
                }
                Op::Extract => m.literals(inst).to_vec().iter().map(|&it| m.i32(it)).collect(),
                op if op.is_chain() => Values::from_slice(&m.args(inst)[1..]),
                _ => break,
            };
            place.indices.insert_from_slice(0, &indices);
            place.root = m.args(inst)[0];
        }
        let has_local = m.is_local(place.root) || place.indices.iter().any(|&it| m.is_local(it));
        at_escape.filter(|_| has_local).unwrap_or(place)
    }

    /// The place that a composite was copied from member by member.
    fn of_members(m: &mut Module, composite: Value) -> Option<Self> {
        let is_whole = m.member_count(m.ty(composite)) == Some(m.args(composite).len() as u32);
        if m.op(composite) != Op::Construct || !is_whole || !m.is_local(composite) {
            return None;
        }
        let mut whole: Option<Self> = None;
        for index in 0..m.args(composite).len() {
            let mut member = Self::trace(m, m.args(composite)[index]);
            let is_in_order = m.const_index(member.indices.pop()?) == Some(index as u32);
            let whole = whole.get_or_insert_with(|| member.clone());
            whole.flags |= member.flags;
            if !is_in_order || !whole.is_at(&member) {
                return None;
            }
        }
        whole
    }

    pub fn is_at(&self, other: &Self) -> bool {
        self.root == other.root && self.indices == other.indices
    }

    /// Whether it is in a global variable.
    pub fn is_global(&self, m: &Module) -> bool {
        m.op(self.root) == Op::Var && !m.is_local(self.root)
    }

    /// The type of what is there, if `root` is a pointer.
    pub fn pointee(&self, m: &Module) -> Option<Type> {
        self.indices.iter().try_fold(m.pointer(self.root)?.1, |ty, &index| match m[ty].kind {
            TypeKind::Struct { .. } => m.types.member(ty, m.const_index(index)?),
            _ => m.types.member(ty, 0),
        })
    }

    /// Builds a pointer to it.
    pub fn pointer(&self, b: &mut Builder<'_>) -> Option<Value> {
        let ((class, _), pointee) = (b.pointer(self.root)?, self.pointee(b)?);
        if self.indices.is_empty() {
            return Some(self.root);
        }
        let ty = b.types.pointer_to(class, pointee);
        let args: Values = [self.root].iter().chain(&self.indices).copied().collect();
        let chain = b.build(Op::Chain, ty, &args, &[]);
        b[chain].flags |= self.flags & Flags::NON_UNIFORM;
        Some(chain)
    }

    /// Builds a load of it.
    pub fn load(&self, b: &mut Builder<'_>) -> Option<Value> {
        let pointer = self.pointer(b)?;
        let load = b.load(pointer, &[], &[]);
        b[load].flags |= self.flags & Flags::NON_UNIFORM;
        Some(load)
    }
}

fn is_constant_memory(m: &Module, pointer: Value) -> bool {
    matches!(m.pointer(pointer), Some((StorageClass::UniformConstant | StorageClass::Input, _)))
}

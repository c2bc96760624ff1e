//! Regions, their parameters and the exits between them.
//!
//! A construct is followed by its regions, each opened by a label, and then by its merge:
//!
//! ```text
//! if  then .. exit  else .. exit  merge param*
//! loop  body param* .. exit  continuing param* .. exit  merge param*
//! switch  (case param* .. exit)+  merge param*
//! ```

use std::iter;

use crate::{Builder, Kind, Module, Op, Table, Type, Value, Values};

/// An `if` and its labels.
#[derive(Clone, Copy, Debug)]
pub struct IfLabels {
    /// The region for a true condition.
    pub on_true: Value,
    /// The region for a false one.
    pub on_false: Value,
    /// Where they meet.
    pub merge: Value,
}

/// The labels of a `loop`.
#[derive(Clone, Copy, Debug)]
pub struct LoopLabels {
    /// The first region.
    pub body: Value,
    /// The region between iterations.
    pub continuing: Value,
    /// What follows the loop.
    pub merge: Value,
}

impl Module {
    /// Adds a function with a parameter for each in `signature`, and no code yet.
    ///
    /// # Panics
    /// If `signature` is not a function type.
    pub fn add_function(&mut self, signature: Type, control: spirv::FunctionControl) -> Value {
        let function = self.create(Op::Function, signature, &[], &[control.bits()]);
        self.open_function(function);
        function
    }

    /// Adds a copy of a function. `map` is scratch space, and may come from an earlier call.
    pub fn duplicate_function(&mut self, function: Value, map: &mut Table<Value>) -> Value {
        let copy = self.duplicate(function);
        self[copy].link = copy;
        self.join(copy, copy);
        self.copy_range(self.next(function), self.prev(function), copy, map);
        self.functions.push(copy);
        copy
    }

    /// Copies the instructions from `first` to `last` before `before`, and adds them to `map`. The
    /// copies refer to what `map` has in place of a value, if anything.
    pub fn copy_range(&mut self, first: Value, last: Value, before: Value, map: &mut Table<Value>) {
        let mut inst = self.prev(first);
        while inst != last {
            inst = self.next(inst);
            map[inst] = self.duplicate(inst);
            self.place(map[inst], before);
        }
        let mapped = |value: Value| map[value].some().unwrap_or(value);
        let mut copy = map[first];
        while copy != before {
            self[copy].link = mapped(self[copy].link);
            self.args_mut(copy).iter_mut().for_each(|arg| *arg = mapped(*arg));
            copy = self.next(copy);
        }
    }

    pub(crate) fn open_function(&mut self, function: Value) {
        self[function].link = function;
        self.join(function, function);
        for index in 0..self.signature(function).1.len() {
            self.add_param(self.prev(function), Op::Param, self.signature(function).1[index], None);
        }
        self.functions.push(function);
    }

    /// The result and parameter types of a function, with their signedness.
    #[inline]
    pub fn signature(&self, function: Value) -> (Type, &[Type]) {
        self.types.signature(self.ty(function)).expect("a function's type is a signature")
    }

    /// Whether a function has code, as opposed to being imported.
    pub fn has_code(&self, function: Value) -> bool {
        self.op(self.prev(function)).kind() == Kind::Terminator
    }

    /// The labels of a construct's regions.
    #[inline]
    pub fn regions(&self, construct: Value) -> impl Iterator<Item = Value> {
        iter::successors(Some(self.next(construct)), |&label| Some(self[label].link))
            .take_while(|&label| self.op(label) != Op::Merge)
    }

    /// The labels of an `if`.
    #[inline]
    pub fn if_labels(&self, construct: Value) -> IfLabels {
        let on_true = self.next(construct);
        IfLabels { on_true, on_false: self[on_true].link, merge: self[construct].link }
    }

    /// The labels of a `loop`.
    #[inline]
    pub fn loop_labels(&self, construct: Value) -> LoopLabels {
        let body = self.next(construct);
        LoopLabels { body, continuing: self[body].link, merge: self[construct].link }
    }

    /// The last instruction of a region.
    #[inline]
    pub fn terminator(&self, label: Value) -> Value {
        self.prev(self[label].link)
    }

    /// The instructions of a region without those of nested regions. A construct is followed by
    /// its merge's parameters.
    pub fn top_level(&self, label: Value) -> impl Iterator<Item = Value> {
        let step = |&inst: &Value| match self.op(inst).kind() {
            Kind::Construct => Some(self.next(self[inst].link)),
            _ => Some(self.next(inst)),
        };
        let end = self[label].link;
        iter::successors(Some(self.next(label)), step).take_while(move |&inst| inst != end)
    }

    /// A label's parameters, one for each argument of the exits to it.
    #[inline]
    pub fn params(&self, label: Value) -> impl Iterator<Item = Value> {
        self.after(label).take_while(|&inst| self.op(inst) == Op::Param)
    }

    /// The escapes that follow a label's parameters.
    #[inline]
    pub fn escapes(&self, label: Value) -> impl Iterator<Item = Value> {
        self.after(self.last_param(label)).take_while(|&inst| self.op(inst) == Op::Escape)
    }

    #[inline]
    fn after(&self, inst: Value) -> impl Iterator<Item = Value> {
        iter::successors(Some(self.next(inst)), |&inst| Some(self.next(inst)))
    }

    /// A label's last parameter, or the label if it has none.
    #[inline]
    pub fn last_param(&self, label: Value) -> Value {
        self.params(label).last().unwrap_or(label)
    }

    /// The first instruction after a label's parameters and escapes.
    #[inline]
    pub fn first_code(&self, label: Value) -> Value {
        let mut inst = self.next(label);
        while self.op(inst).kind() == Kind::Param {
            inst = self.next(inst);
        }
        inst
    }

    /// Adds a parameter or escape after `previous`, which is a label or one of its parameters.
    pub fn add_param(
        &mut self,
        previous: Value,
        op: Op,
        ty: Type,
        operand: Option<Value>,
    ) -> Value {
        let param = self.create(op, self[ty].signless, operand.as_slice(), &[]);
        self[param].flags = crate::Flags::signed_if(self.types.is_signed(ty));
        self.place(param, self.next(previous));
        param
    }

    /// Arguments for an exit after which the label's parameters are not used.
    pub fn undefs_for(&mut self, label: Value) -> Values {
        let params: Values = self.params(label).collect();
        params.iter().map(|&param| self.undef(self.ty(param))).collect()
    }

    /// Where the arguments start among an exit's operands.
    #[inline]
    pub fn first_exit_arg(&self, exit: Value) -> usize {
        usize::from(self.op(exit) != Op::Exit)
    }

    /// What an exit passes to its target's parameters.
    #[inline]
    pub fn exit_args(&self, exit: Value) -> &[Value] {
        &self.args(exit)[self.first_exit_arg(exit)..]
    }

    /// Keeps the arguments of an exit whose parameters are kept.
    pub fn retain_exit_args(&mut self, exit: Value, is_kept: &[bool]) {
        let first = self.first_exit_arg(exit);
        self.retain_args(exit, |index| index < first || is_kept[index - first]);
    }

    /// Drops the condition of an exit, and deletes what follows it up to `end`.
    pub fn make_unconditional(&mut self, exit: Value, end: Value) {
        let args = Values::from_slice(self.exit_args(exit));
        self.set_operands(exit, &args, &[]);
        self[exit].op = Op::Exit;
        self.remove_between(exit, end);
    }

    /// Turns the escapes of `label` into parameters. Those of its `exits` at which the values are
    /// not in scope pass undefined ones.
    pub fn escapes_to_params(
        &mut self,
        label: Value,
        exits: impl IntoIterator<Item = Value>,
        in_scope_at: impl Fn(Value) -> bool,
    ) {
        let escapes: Values = self.escapes(label).collect();
        let values: Values = escapes.iter().map(|&escape| self.args(escape)[0]).collect();
        let undefs: Values = escapes.iter().map(|&escape| self.undef(self.ty(escape))).collect();
        for exit in exits {
            self.append_args(
                exit,
                if in_scope_at(exit) { &values } else { &undefs }.iter().copied(),
            );
        }
        for escape in escapes {
            self[escape].op = Op::Param;
            self.set_operands(escape, &[], &[]);
        }
    }

    /// Whether `inst` is an unconditional exit to `label`.
    #[inline]
    pub fn is_exit_to(&self, inst: Value, label: Value) -> bool {
        self.op(inst) == Op::Exit && self[inst].link == label
    }

    /// Whether a `case` runs when no selector matches.
    pub fn is_default_case(&self, case: Value) -> bool {
        self.literals(case)[0] != 0
    }

    /// The values for which a `case` runs.
    pub fn selectors(&self, case: Value) -> impl Iterator<Item = u64> {
        let (pairs, _) = self.literals(case)[1..].as_chunks();
        pairs.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
    }

    /// Adds an empty case after `previous`, which is the `switch` or its last case.
    pub fn add_case(&mut self, previous: Value, is_default: bool, selectors: &[u64]) -> Value {
        let halves =
            selectors.iter().flat_map(|&selector| [selector as u32, (selector >> 32) as u32]);
        let literals: smallvec::SmallVec<[u32; 8]> =
            iter::once(is_default.into()).chain(halves).collect();
        let case = self.create(Op::Case, Type::VOID, &[], &literals);
        let merge = self[previous].link;
        self.place(case, merge);
        self[case].link = merge;
        if self.op(previous) == Op::Case {
            self[previous].link = case;
        }
        case
    }
}

impl Builder<'_> {
    /// Builds a construct with empty regions, leaving the cursor after its merge.
    fn construct_with(&mut self, op: Op, args: &[Value], hints: &[u32], labels: &[Op]) -> Value {
        let construct = self.build(op, Type::VOID, args, hints);
        let mut previous = construct;
        for &label in labels.iter().chain(&[Op::Merge]) {
            let (label, cursor) = (self.create(label, Type::VOID, &[], &[]), self.cursor);
            self.place(label, cursor);
            self[previous].link = label;
            previous = label;
        }
        (self[construct].link, self[previous].link) = (previous, construct);
        construct
    }

    /// An `if` with empty regions. `hints` is the selection control, then any branch weights.
    pub fn build_if(&mut self, condition: Value, hints: &[u32]) -> Value {
        self.construct_with(Op::If, &[condition], hints, &[Op::Then, Op::Else])
    }

    /// A `loop` with empty regions. `hints` is the loop control, then its parameters.
    pub fn build_loop(&mut self, hints: &[u32]) -> Value {
        self.construct_with(Op::Loop, &[], hints, &[Op::Body, Op::Continuing])
    }

    /// A `switch` that awaits [`Module::add_case`].
    pub fn build_switch(&mut self, selector: Value, control: u32) -> Value {
        self.construct_with(Op::Switch, &[selector], &[control], &[])
    }

    /// Goes to `label`.
    pub fn exit(&mut self, label: Value, args: &[Value]) -> Value {
        let exit = self.build(Op::Exit, Type::VOID, args, &[]);
        self[exit].link = label;
        exit
    }

    /// Goes to `label` if `condition` equals `when`.
    pub fn exit_when(
        &mut self,
        condition: Value,
        when: bool,
        label: Value,
        args: &[Value],
    ) -> Value {
        let op = if when { Op::ExitIf } else { Op::ExitUnless };
        let exit = self.build(op, Type::VOID, &crate::builder::joined(&[condition], args), &[]);
        self[exit].link = label;
        exit
    }

    /// Returns from the function.
    pub fn return_(&mut self, value: Option<Value>) -> Value {
        self.build(Op::Return, Type::VOID, value.as_slice(), &[])
    }

    /// Calls `function`.
    pub fn call(&mut self, function: Value, args: &[Value]) -> Value {
        let call = self.build(Op::Call, self.signature(function).0, args, &[]);
        self[call].link = function;
        call
    }
}

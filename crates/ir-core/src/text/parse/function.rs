//! Functions and instructions. Open constructs are kept on a stack, not by recursion.

use super::{Parser, Result};
use crate::text::EXIT_KEYWORDS;
use crate::text::lex::Token;
use crate::{Attrs, ExitKind, Flags, Kind, Op, Type, TypeKind, Value, limits};

/// A result or parameter, before it has an instruction.
pub struct Declaration<'s> {
    pub name: &'s str,
    at: usize,
    /// Signed if the value prefers to be.
    ty: Type,
    annotations: (Flags, Attrs),
    initial: Option<Value>,
}

impl<'s> Parser<'s> {
    fn declaration(&mut self) -> Result<Declaration<'s>> {
        let (at, name) = (self.lexer.start, self.name('%')?);
        self.mark(":")?;
        Ok(Declaration {
            name,
            at,
            ty: self.ty()?,
            annotations: self.annotations()?,
            initial: None,
        })
    }

    /// What precedes the `=` of a statement, if it has one.
    pub(super) fn results(&mut self) -> Result<Vec<Declaration<'s>>> {
        if !matches!(self.lexer.token, Token::Name(_)) {
            return Ok(Vec::new());
        }
        let results = self.separated(Self::declaration)?;
        self.mark("=").map(|()| results)
    }

    /// The parameters of a function or region, if it has any.
    fn params(&mut self) -> Result<Vec<Declaration<'s>>> {
        if self.lexer.token != Token::Mark("(") {
            return Ok(Vec::new());
        }
        self.parenthesised(|parser| {
            let declaration = parser.declaration()?;
            Ok(Declaration {
                initial: parser.eat("=").then(|| parser.operand()).transpose()?,
                ..declaration
            })
        })
    }

    fn annotate(&mut self, inst: Value, (flags, attrs): (Flags, Attrs)) {
        self.m[inst].flags |= flags;
        if attrs != Attrs::NONE {
            self.m[inst].attrs = attrs;
        }
    }

    fn define_local(&mut self, declaration: &Declaration<'s>, value: Value) -> Result {
        self.annotate(value, declaration.annotations);
        self.offsets[value] = declaration.at;
        match self.locals.insert(declaration.name, value) {
            None => Ok(()),
            Some(_) => Err((declaration.at, format!("`{}` is defined twice", declaration.name))),
        }
    }

    fn add_params(&mut self, label: Value, params: &[Declaration<'s>]) -> Result {
        let mut previous = label;
        for declaration in params {
            if !self.m.types.is_data(declaration.ty) {
                return Err((declaration.at, "there are no values of this type".into()));
            }
            previous = self.m.add_param(previous, Op::Param, declaration.ty, declaration.initial);
            self.define_local(declaration, previous)?;
        }
        Ok(())
    }

    fn hints(&mut self) -> Result<Option<Vec<u32>>> {
        self.eat("hints").then(|| self.parenthesised(Self::number)).transpose()
    }

    pub(super) fn function(&mut self) -> Result {
        let (at, name, params) = (self.lexer.start, self.name('@')?, self.params()?);
        let result = if self.eat("->") { self.ty()? } else { Type::VOID };
        let signature = self.checked_type(
            TypeKind::Function { result, params: params.iter().map(|it| it.ty).collect() },
            at,
        )?;
        let control = self.hints()?.and_then(|hints| hints.first().copied()).unwrap_or(0);
        let function = self.m.create(Op::Function, signature, &[], &[control]);
        let annotations = self.annotations()?;
        self.annotate(function, annotations);
        let function = self.define_global(name, function, at)?;
        self.offsets[function] = at;
        self.m.open_function(function);
        for (declaration, param) in params.iter().zip(self.m.params(function).collect::<Vec<_>>()) {
            self.m.set_operands(param, declaration.initial.as_slice(), &[]);
            self.define_local(declaration, param)?;
        }
        if self.eat("{") {
            self.nesting.reset(function);
            while self.statement()? {}
            self.nesting.reset(Value::NONE);
        }
        self.locals = Default::default();
        Ok(())
    }

    /// Parses a statement or a closing brace, and says whether the function goes on.
    fn statement(&mut self) -> Result<bool> {
        self.lexer.skip_blank_lines();
        let (at, region) = (self.lexer.start, self.nesting.top().region);
        if self.eat("}") {
            if self.m.op(self.m.terminator(region)).kind() != Kind::Terminator {
                return Err((at, "a region must end in a terminator".into()));
            }
            return if self.nesting.depth() == 0 {
                Ok(false)
            } else {
                self.next_region().map(|()| true)
            };
        }
        let results = self.results()?;
        let keyword = if let Token::Word(word) = self.lexer.token { word } else { "" };
        let inst = match EXIT_KEYWORDS.iter().find(|(_, it)| *it == keyword) {
            Some(&(kind, _)) if results.is_empty() => self.exit(kind)?,
            _ if matches!(keyword, "if" | "loop" | "switch") => {
                return self.construct(at, &results).map(|()| true);
            }
            _ => {
                let inst = self.instruction(&results)?;
                self.m.place(inst, self.m[region].link);
                results.iter().try_for_each(|result| self.define_local(result, inst))?;
                inst
            }
        };
        self.offsets[inst] = at;
        if matches!(self.lexer.token, Token::Newline | Token::Mark("}")) {
            Ok(true)
        } else {
            self.expected("the end of the line")
        }
    }

    /// An ordinary instruction, which is in no region yet.
    pub(super) fn instruction(&mut self, results: &[Declaration<'s>]) -> Result<Value> {
        if let [_, second, ..] = results {
            return Err((second.at, "only a construct has several results".into()));
        }
        let (ty, table) = (results.first().map_or(Type::VOID, |it| it.ty), self.m.intrinsics);
        let (op, mut literals) = self.take("an op", |token| {
            let Token::Word(word) = token else { return None };
            let Some((target, name)) = word.split_once('.') else {
                let is_structure = |op: &Op| {
                    op.is_exit()
                        || matches!(op, Op::Param | Op::Intrinsic | Op::Removed | Op::Forward)
                };
                let op = Op::named(word).filter(|op| {
                    !is_structure(op) && !matches!(op.kind(), Kind::Construct | Kind::Label)
                });
                return op.map(|op| (op, Vec::new()));
            };
            let index =
                table.filter(|it| it.name == target)?.ops.iter().position(|it| it.name == name)?;
            Some((Op::Intrinsic, vec![index as u32]))
        })?;
        let callee = if op == Op::Call { self.operand()? } else { Value::NONE };
        if op.is_carried() {
            let is_newer = matches!(self.lexer.token, Token::Number(_));
            literals.push(if is_newer {
                self.number::<u16>()?.into()
            } else {
                self.opcode()? as u32
            });
        }
        let mut signed = Vec::new();
        let (args, more) = self.operands_and_literals(op.is_carried().then_some(&mut signed))?;
        literals.extend(more);
        for index in signed {
            literals.resize(2 + index / 32, 0);
            literals[1 + index / 32] |= 1 << (index % 32);
        }
        let inst = self.m.create(op, self.m[ty].signless, &args, &literals);
        (self.m[inst].link, self.m[inst].flags) =
            (callee, Flags::signed_if(self.m.types.is_signed(ty)));
        results.iter().for_each(|result| self.annotate(inst, result.annotations));
        let annotations = self.annotations()?;
        self.annotate(inst, annotations);
        Ok(inst)
    }

    fn exit(&mut self, kind: ExitKind) -> Result<Value> {
        let (region, target) = (self.nesting.top().region, self.nesting.target(&self.m, kind));
        let falls = kind == ExitKind::Fallthrough && self.m.op(region) == Op::Case;
        let label =
            self.take("an exit that is allowed here", |_| target.or(falls.then_some(Value::NONE)))?;
        let args = self.separated(Self::operand)?;
        let exit = match [("if", true), ("unless", false)]
            .into_iter()
            .find(|(keyword, _)| self.eat(keyword))
        {
            Some((_, when)) => {
                let condition = self.operand()?;
                self.m.at_end_of(region).exit_when(condition, when, label, &args)
            }
            None => self.m.at_end_of(region).exit(label, &args),
        };
        if let Some(weights) = self.hints()? {
            let args = self.m.args(exit).to_vec();
            self.m.set_operands(exit, &args, &weights);
        }
        let annotations = self.annotations()?;
        self.annotate(exit, annotations);
        self.falls.last_mut().filter(|_| falls).into_iter().for_each(|pending| pending.push(exit));
        Ok(exit)
    }

    fn construct(&mut self, at: usize, results: &[Declaration<'s>]) -> Result {
        if self.nesting.depth() == limits::NESTING {
            return Err((at, format!("constructs nest more than {} deep", limits::NESTING)));
        }
        let keyword = self.word()?;
        let operand = if keyword == "loop" { Value::NONE } else { self.operand()? };
        let (hints, annotations) = (self.hints()?.unwrap_or(vec![0]), self.annotations()?);
        let mut b = self.m.at_end_of(self.nesting.top().region);
        let construct = match keyword {
            "if" => b.build_if(operand, &hints),
            "loop" => b.build_loop(&hints),
            _ => b.build_switch(operand, hints.first().copied().unwrap_or(0)),
        };
        self.offsets[construct] = at;
        self.annotate(construct, annotations);
        self.add_params(self.m[construct].link, results)?;
        self.nesting.step(&self.m, construct);
        if keyword != "switch" {
            return self.open_region(self.m.next(construct));
        }
        self.mark("{")?;
        self.falls.push(Vec::new());
        self.lexer.skip_blank_lines();
        self.mark("case")?;
        self.open_case(construct)
    }

    fn open_region(&mut self, label: Value) -> Result {
        self.offsets[label] = self.lexer.start;
        let params = self.params()?;
        self.add_params(label, &params)?;
        self.nesting.step(&self.m, label);
        self.mark("{")
    }

    fn open_case(&mut self, previous: Value) -> Result {
        let width = self.m.width(self.m.args(self.nesting.top().construct)[0]);
        let selector = |parser: &mut Self| {
            parser.number::<i128>().map(|it| crate::eval::Int::new(it as u64, width).u)
        };
        let listed = self
            .separated(|parser| (!parser.eat("default")).then(|| selector(parser)).transpose())?;
        let selectors: Vec<u64> = listed.iter().flatten().copied().collect();
        let case = self.m.add_case(previous, listed.contains(&None), &selectors);
        for exit in self.falls.last_mut().map(std::mem::take).unwrap_or_default() {
            self.m[exit].link = case;
        }
        self.open_region(case)
    }

    /// Goes on after the brace that closes a region of a construct.
    fn next_region(&mut self) -> Result {
        let region = self.nesting.top().region;
        let following = self.m[region].link;
        if self.m.op(following) != Op::Merge {
            self.lexer.skip_blank_lines();
            self.mark(self.m.info(following).name)?;
            return self.open_region(following);
        }
        if self.m.op(region) == Op::Case {
            self.lexer.skip_blank_lines();
            if self.eat("case") {
                return self.open_case(region);
            }
            self.mark("}")?;
            self.falls.pop();
        }
        self.offsets[following] = self.lexer.start;
        self.nesting.step(&self.m, following);
        Ok(())
    }
}

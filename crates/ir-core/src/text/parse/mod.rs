//! Parses a module. Only functions, and module-level values outside types and constants, can be
//! used before they are defined.

mod function;
mod operands;
mod tokens;
mod types;

use hashbrown::HashMap;

use super::VERSION;
use super::lex::{Lexer, Token};
use crate::{EntryPoint, ExecutionMode, IntrinsicTable, Module, Nesting, Op, Table, Type, Value};

/// The keywords that an item can start with.
pub const ITEMS: [&str; 12] = [
    "umbrir",
    "version",
    "generator",
    "intrinsics",
    "capability",
    "extension",
    "memory_model",
    "entry",
    "mode",
    "type",
    "const",
    "fn",
];

/// An offset in the source, and what is wrong there.
type Result<T = ()> = std::result::Result<T, (usize, String)>;

struct Parser<'s> {
    lexer: Lexer<'s>,
    m: Module,
    globals: HashMap<&'s str, Value>,
    locals: HashMap<&'s str, Value>,
    types: HashMap<&'s str, Type>,
    /// Names that are used but not defined yet, and where they first were.
    awaited: HashMap<&'s str, usize>,
    /// Where each instruction is, for the verifier's errors.
    offsets: Table<usize>,
    nesting: Nesting,
    /// For each open switch, the exits to a case that is yet to come.
    falls: Vec<Vec<Value>>,
    /// How many types and constants are being parsed, one within another.
    depth: u16,
    /// SPIR-V's opcodes by name, once one is needed.
    opcodes: HashMap<String, spirv::Op>,
}

pub fn module(source: &str, targets: &[&'static IntrinsicTable]) -> Result<Module> {
    let (m, globals, locals, types, awaited, offsets, nesting, falls, depth, opcodes) =
        Default::default();
    let mut parser = Parser {
        lexer: Lexer::new(source),
        m,
        globals,
        locals,
        types,
        awaited,
        offsets,
        nesting,
        falls,
        depth,
        opcodes,
    };
    loop {
        parser.lexer.skip_blank_lines();
        if parser.lexer.token == Token::End {
            break;
        }
        parser.item(targets)?;
        if !matches!(parser.lexer.token, Token::Newline | Token::End) {
            return parser.expected("the end of the line");
        }
    }
    if let Some((name, &offset)) = parser.awaited.iter().min_by_key(|(_, offset)| **offset) {
        return Err((offset, format!("`{name}` is never defined")));
    }
    parser.m.verify().map_err(|error| (parser.offsets[error.inst], error.to_string()))?;
    Ok(parser.m)
}

impl<'s> Parser<'s> {
    fn item(&mut self, targets: &[&'static IntrinsicTable]) -> Result {
        let keyword = match self.lexer.token {
            Token::Word(word) if ITEMS.contains(&word) => self.word()?,
            _ => return self.global(),
        };
        let at = self.lexer.start;
        match keyword {
            "umbrir" if self.number::<u32>()? == VERSION => {}
            "umbrir" => {
                return Err((at, format!("this umbrir reads version {VERSION} of the text form")));
            }
            "version" => self.m.version = self.spirv_version()?,
            "generator" => self.m.generator = self.number()?,
            "intrinsics" => {
                let name = self.word()?;
                let table = targets
                    .iter()
                    .find(|table| table.name == name)
                    .filter(|_| self.m.intrinsics.is_none());
                self.m.intrinsics = Some(
                    table.ok_or((at, format!("the intrinsics of `{name}` are not available")))?,
                );
            }
            "capability" if matches!(self.lexer.token, Token::Number(_)) => {
                let number = self.number()?;
                self.m.newer_capabilities.push(number);
            }
            "capability" => {
                let capability = self.enumerant("a capability")?;
                self.m.capabilities.push(capability);
            }
            "extension" => {
                let name =
                    String::from_utf8(self.string()?).map_err(|error| (at, error.to_string()))?;
                self.m.extensions.push(name);
            }
            "memory_model" => {
                self.m.addressing = self.enumerant("an addressing model")?;
                self.m.memory_model = self.enumerant("a memory model")?;
            }
            "entry" => {
                let (model, function, name) =
                    (self.enumerant("a stage")?, self.operand()?, self.string()?);
                let interface = self.separated(Self::operand)?;
                self.m.entry_points.push(EntryPoint { model, function, name, interface });
            }
            "mode" => {
                let (function, mode) = (self.operand()?, self.enumerant("an execution mode")?);
                let (values, literals) = self.operands_and_literals(None)?;
                if !values.is_empty() && !literals.is_empty() {
                    return Err((at, "a mode has values or literals, not both".into()));
                }
                self.m.modes.push(ExecutionMode {
                    function,
                    mode,
                    literals: literals.into(),
                    values,
                });
            }
            "type" => self.type_declaration()?,
            "const" => {
                let name = self.name('%')?;
                self.mark("=")?;
                let value = self.defined_operand()?;
                if self.globals.insert(name, value).is_some() {
                    return Err((at, format!("`{name}` must be defined once, before it is used")));
                }
            }
            _ => self.function()?,
        }
        Ok(())
    }

    fn spirv_version(&mut self) -> Result<(u8, u8)> {
        let Token::Number(text) = self.lexer.token else { return self.expected("a version") };
        let [b'1', b'.', minor @ b'0'..=b'6'] = text.as_bytes() else {
            return self.expected("1.0 to 1.6");
        };
        self.lexer.advance();
        Ok((1, minor - b'0'))
    }

    fn global(&mut self) -> Result {
        let at = self.lexer.start;
        let results = self.results()?;
        let mut inst = self.instruction(&results)?;
        if let [result] = &results[..] {
            inst = self.define_global(result.name, inst, at)?;
        }
        self.offsets[inst] = at;
        let m = &mut self.m;
        let list = match (m.op(inst), m.carried_opcode(inst)) {
            (Op::Var, _) | (Op::Opaque, Some(spirv::Op::UntypedVariableKHR)) => &mut m.variables,
            (Op::NonSemantic, _) => &mut m.metadata,
            _ if m.ty(inst) == Type::VOID => &mut m.preamble,
            _ => &mut m.constants,
        };
        list.push(inst);
        Ok(())
    }

    /// Names a module-level value. Returns its id, which is the one that earlier uses got.
    fn define_global(&mut self, name: &'s str, inst: Value, at: usize) -> Result<Value> {
        match (self.globals.get(name), self.awaited.remove(name)) {
            (None, _) => drop(self.globals.insert(name, inst)),
            (Some(&placeholder), Some(_)) => {
                self.m[placeholder] = self.m[inst];
                self.m.remove(inst);
            }
            _ => return Err((at, format!("`{name}` is defined twice"))),
        }
        Ok(self.globals[name])
    }
}

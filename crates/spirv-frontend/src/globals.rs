//! What stands outside the functions' blocks, other than types and constants.

use spirv::{AddressingModel, Capability, ExecutionModel, FunctionControl, MemoryModel, Op as S};
use umbrir_ir_core::{Attrs, EntryPoint, ExecutionMode, Op, Type, Value, string_bytes};

use crate::ReadErrorKind::{self, Expected, Invalid};
use crate::Warning;
use crate::grammar::{Defines, Raw, known, split_string};
use crate::reader::{Reader, Result, Role};

const DEBUG_INFO_SETS: [&str; 3] =
    ["NonSemantic.Shader.DebugInfo.", "OpenCL.DebugInfo.100", "DebugInfo"];

/// Whether an opcode that has no result belongs outside the functions.
pub fn is_preamble(opcode: S) -> bool {
    matches!(
        opcode,
        S::Source
            | S::SourceContinued
            | S::SourceExtension
            | S::ModuleProcessed
            | S::SamplerImageAddressingModeNV
    )
}

fn text(words: &[u32]) -> Result<String> {
    String::from_utf8(string_bytes(split_string(words)?.0))
        .map_err(|_| Invalid("its name is not UTF-8"))
}

impl Reader<'_> {
    pub fn read_declarations(&mut self) -> Result {
        // These may refer to what comes later.
        let mut deferred = smallvec::SmallVec::<[usize; 8]>::new();
        let mut has_memory_model = false;
        for index in 0..self.index.declarations.len() {
            let raw = self.visit(self.index.declarations[index] as usize)?;
            has_memory_model |= raw.opcode() == S::MemoryModel;
            match raw.opcode() {
                S::EntryPoint | S::ExecutionMode | S::ExecutionModeId => deferred.push(raw.at),
                S::ExtInst | S::ExtInstWithForwardRefsKHR => {
                    deferred.extend(self.declare_metadata(&raw)?.then_some(raw.at));
                }
                _ => self.read_declaration(&raw)?,
            }
        }
        self.line = Attrs::NONE;
        self.read_id_decorations()?;
        for at in deferred {
            let raw = self.visit(at)?;
            match raw.opcode() {
                S::EntryPoint => self.read_entry_point(&raw)?,
                S::ExecutionMode | S::ExecutionModeId => self.read_mode(&raw)?,
                _ => self.complete_metadata(&raw)?,
            }
        }
        self.m.drop_orphans();
        self.at = self.words.len();
        if !has_memory_model {
            return Err(Invalid("the module has no OpMemoryModel"));
        }
        if self.m.entry_points.is_empty() && !self.m.capabilities.contains(&Capability::Linkage) {
            return Err(Invalid("the module has no entry point, and is not a library"));
        }
        Ok(())
    }

    fn read_declaration(&mut self, raw: &Raw<'_>) -> Result {
        match raw.opcode() {
            S::Nop if raw.is_nop() => {}
            S::Line | S::NoLine => self.read_line(raw)?,
            S::Capability => {
                let [number] = raw.exactly()?;
                match Capability::from_u32(number) {
                    Some(Capability::Kernel) => return Err(ReadErrorKind::Kernel),
                    Some(capability) => self.m.capabilities.push(capability),
                    // What it enables is refused where it is used, if that is unknown too.
                    None => self.m.newer_capabilities.push(number),
                }
            }
            S::Extension => self.m.extensions.push(text(raw.operands)?),
            S::ExtInstImport => self.read_import(raw)?,
            S::MemoryModel => {
                let [addressing, memory] = raw.exactly()?;
                self.m.addressing =
                    known("addressing model", AddressingModel::from_u32, addressing)?;
                self.m.memory_model = known("memory model", MemoryModel::from_u32, memory)?;
            }
            S::String => {
                let string =
                    self.m.intern(Op::String, Type::VOID, &[], split_string(raw.operands)?.0);
                self.define(raw.id, Role::NAME, string.to_word());
            }
            S::Function => self.declare_function(raw)?,
            S::Variable | S::UntypedVariableKHR => {
                let variable = match raw.opcode() {
                    S::Variable => self.read_variable(raw)?,
                    _ => self.carry(raw, Op::Opaque)?,
                };
                self.m.variables.push(variable);
            }
            opcode if is_preamble(opcode) => {
                let inst = self.carry(raw, Op::Opaque)?;
                self.m.preamble.push(inst);
            }
            S::TypeForwardPointer => self.read_forward_pointer(raw)?,
            S::Label => return Err(Invalid("it belongs in a function")),
            _ => match raw.grammar.defines {
                Defines::Untyped => self.read_type(raw)?,
                Defines::Typed => self.read_constant(raw)?,
                Defines::Nothing => return Err(Invalid("it cannot stand outside a function")),
            },
        }
        Ok(())
    }

    fn read_import(&mut self, raw: &Raw<'_>) -> Result {
        const GLSL: &[u32] = &[0x4c53_4c47, 0x6474_732e, 0x3035_342e, 0];
        let (name, _) = split_string(raw.operands)?;
        let import = self.m.intern(Op::Import, Type::VOID, &[], name);
        let mut role = Role::GLSL;
        if name != GLSL {
            let name = text(name)?;
            role = Role::NAME;
            if DEBUG_INFO_SETS.iter().any(|set| name.starts_with(set)) {
                self.warnings.push(Warning::DroppedDebugInfo(name));
                role = Role::DROPPED;
            }
        }
        self.define(raw.id, role, import.to_word());
        Ok(())
    }

    fn declare_function(&mut self, raw: &Raw<'_>) -> Result {
        let [control, signature_id] = raw.exactly()?;
        let control = known("function control", FunctionControl::from_bits, control)?;
        let (signature, result) = (self.type_of(signature_id)?, self.type_of(raw.ty)?);
        if self.m.types.signature(signature).is_none_or(|(declared, _)| declared != result) {
            return Err(Expected(signature_id, "the type of a function with this result"));
        }
        let function = self.m.add_function(signature, control);
        self.finish(raw, function, Type::VOID);
        self.line = Attrs::NONE;
        Ok(())
    }

    fn read_entry_point(&mut self, raw: &Raw<'_>) -> Result {
        let ([model, function_id], rest) = raw.split()?;
        let model = known("execution model", ExecutionModel::from_u32, model)?;
        let function = self.named(function_id, Op::Function, "a function")?;
        let at = self.id(function_id)?.at as usize;
        let position = self.index.functions.partition_point(|it| it.at < at);
        if self.index.functions[position].blocks.is_empty() {
            return Err(Expected(function_id, "a function with code"));
        }
        let (name, ids) = split_string(rest)?;
        let mut interface = Vec::with_capacity(ids.len());
        for &id in ids {
            if !matches!(self.definition(id)?.opcode(), S::Variable | S::UntypedVariableKHR) {
                return Err(Expected(id, "a variable"));
            }
            interface.push(self.value(id)?);
        }
        self.m.entry_points.push(EntryPoint {
            model,
            function,
            name: string_bytes(name),
            interface,
        });
        Ok(())
    }

    fn read_mode(&mut self, raw: &Raw<'_>) -> Result {
        let ([function, mode], rest) = raw.split()?;
        let (literals, ids) =
            if raw.opcode() == S::ExecutionMode { (rest, &[][..]) } else { (&[][..], rest) };
        let mode = ExecutionMode {
            function: self.named(function, Op::Function, "a function")?,
            mode: known("execution mode", spirv::ExecutionMode::from_u32, mode)?,
            literals: literals.into(),
            values: ids.iter().map(|&id| self.carried_operand(id)).collect::<Result<_>>()?,
        };
        self.m.modes.push(mode);
        Ok(())
    }

    /// Gives a module-level extended instruction its value, and says whether it is kept.
    fn declare_metadata(&mut self, raw: &Raw<'_>) -> Result<bool> {
        match self.extended_op(raw)? {
            None => self.define(raw.id, Role::DROPPED, 0),
            Some(Op::NonSemantic) => {
                let ty = self.type_of(raw.ty)?;
                let inst = self.m.create(Op::NonSemantic, self.m[ty].signless, &[], &[]);
                self.finish(raw, inst, ty);
                self.m.metadata.push(inst);
            }
            Some(_) => return Err(Invalid("only a non-semantic one can stand outside a function")),
        }
        Ok(self.id(raw.id)?.role != Role::DROPPED)
    }

    fn complete_metadata(&mut self, raw: &Raw<'_>) -> Result {
        let inst = Value::from_word(self.id(raw.id)?.payload);
        if self.lacks_operand(raw) {
            self.m.remove(inst);
        } else {
            let operands = self.carried_operands(raw, Op::NonSemantic)?;
            self.m.set_operands(inst, &operands.args, &operands.literals);
        }
        Ok(())
    }
}

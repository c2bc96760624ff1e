//! What surrounds the declarations and functions, and the order of a module's sections.

use spirv::Op as S;
use umbrir_ir_core::{Op, Value, string_words};

use crate::section::Section;
use crate::writer::{Words, Writer};

impl Writer<'_> {
    /// Writes the metadata that can precede the functions, and returns that which names them.
    pub fn early_metadata(&mut self) -> Vec<Value> {
        let m = self.m;
        let mut late = Vec::new();
        for &inst in &m.metadata {
            let waits = |&arg: &Value| m.op(arg) == Op::Function || self.is_deferred(arg);
            if m.args(inst).iter().any(waits) {
                self.slots[inst].is_elided = true;
                late.push(inst);
            } else {
                let (opcode, words) = self.encode_carried(inst);
                self.globals.emit(opcode, [], &words);
            }
        }
        late
    }

    /// Whether `value` is non-semantic, and has been left out so far.
    pub fn is_deferred(&self, value: Value) -> bool {
        self.m.op(value) == Op::NonSemantic && self.slots[value].is_elided
    }

    pub fn late_metadata(&mut self, late: &[Value]) {
        for &inst in late {
            let (opcode, words) = self.encode_carried(inst);
            self.code.emit(opcode, [], &words);
        }
    }

    fn entry_points(&mut self, out: &mut Section) {
        let m = self.m;
        for entry in &m.entry_points {
            let mut words: Words = string_words(&entry.name).collect();
            words.extend(entry.interface.iter().map(|&variable| self.id(variable)));
            out.emit(S::EntryPoint, [entry.model as u32, self.id(entry.function)], &words);
        }
        for mode in &m.modes {
            let head = [self.id(mode.function), mode.mode as u32];
            if mode.values.is_empty() {
                out.emit(S::ExecutionMode, head, &mode.literals);
            } else {
                let ids: Words =
                    mode.values.iter().map(|&value| self.global_operand(value)).collect();
                out.emit(S::ExecutionModeId, head, &ids);
            }
        }
    }

    /// The whole module, but for its id bound.
    pub fn assemble(&mut self) -> Section {
        let m = self.m;
        let [mut model, mut sources, mut processes] = <[Section; 3]>::default();
        for &inst in &m.preamble {
            let (opcode, words) = self.encode_carried(inst);
            let section = match m.carried_opcode(inst) {
                Some(S::SamplerImageAddressingModeNV) => &mut model,
                Some(S::ModuleProcessed) => &mut processes,
                _ => &mut sources,
            };
            section.emit(opcode, [], &words);
        }
        let mut entries = std::mem::take(&mut self.body);
        self.entry_points(&mut entries);

        let Self { imports, strings, names, decorations, globals, code, .. } = self;
        let rest = [
            &mut model,
            &mut entries,
            strings,
            &mut sources,
            names,
            &mut processes,
            decorations,
            globals,
            code,
        ];
        let mut out =
            Section::with_capacity(128 + rest.iter().map(|it| it.words.len()).sum::<usize>());
        let version = u32::from_be_bytes([0, m.version.0, m.version.1, 0]);
        out.words.extend([spirv::MAGIC_NUMBER, version, m.generator, 0, 0]);
        for capability in
            m.capabilities.iter().map(|&it| it as u32).chain(m.newer_capabilities.iter().copied())
        {
            out.emit(S::Capability, [capability], &[]);
        }
        for extension in &m.extensions {
            out.emit(S::Extension, [], &string_words(extension.as_bytes()).collect::<Words>());
        }
        out.append(imports);
        out.emit(S::MemoryModel, [m.addressing as u32, m.memory_model as u32], &[]);
        rest.into_iter().for_each(|section| out.append(section));
        out
    }
}

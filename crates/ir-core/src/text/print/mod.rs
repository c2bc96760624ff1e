//! Prints a module. A type or aggregate constant is declared just before the first item that needs it.

mod function;
mod operands;

use hashbrown::{HashMap, HashSet};
use spirv::{AddressingModel, MemoryModel};

use super::VERSION;
use super::lex::{is_word_char, quote};
use crate::{Attrs, Module, Table, Type, Value};

/// `write!` to a string, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut *$out, format_args!($($format)*));
    }};
}
use put;

struct Printer<'m> {
    m: &'m Module,
    /// The items so far.
    text: String,
    globals: HashMap<Value, String>,
    types: HashMap<Type, String>,
    taken: HashSet<String>,
    /// The numbers of the current function's values, counting from one.
    locals: Table<u32>,
    local_count: u32,
    /// Forward pointers that are declared but not defined.
    undefined_pointers: Vec<Type>,
}

/// The text, and the number of each value in a function, counting from one.
pub fn module(m: &Module) -> (String, Table<u32>) {
    let (text, globals, types, taken, undefined_pointers) = Default::default();
    let mut printer = Printer {
        m,
        text,
        globals,
        types,
        taken,
        locals: Table::new(m),
        local_count: 0,
        undefined_pointers,
    };
    printer.header();
    for &inst in m.preamble.iter().chain(&m.constants).chain(&m.variables).chain(&m.metadata) {
        printer.item(|printer, out| printer.instruction(inst, out));
    }
    printer.entry_points();
    for &function in &m.functions {
        printer.text.push('\n');
        printer.item(|printer, out| printer.function(function, out));
    }
    while let Some(pointer) = printer.undefined_pointers.pop() {
        printer.define_type(pointer);
    }
    (printer.text, printer.locals)
}

/// Appends `items` with commas between them.
fn list<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut String,
    mut each: impl FnMut(T, &mut String),
) {
    for (index, item) in items.into_iter().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        each(item, out);
    }
}

fn numbers(words: &[u32], out: &mut String) {
    list(words, out, |word, out| put!(out, "{word}"));
}

impl Printer<'_> {
    /// Appends an item after whatever declarations it turns out to need.
    fn item(&mut self, print: impl FnOnce(&mut Self, &mut String)) {
        let mut item = String::new();
        print(self, &mut item);
        self.text.push_str(item.trim_end());
        self.text.push('\n');
    }

    fn header(&mut self) {
        let (m, out) = (self.m, &mut self.text);
        put!(out, "umbrir {VERSION}\n");
        if m.version != (1, 0) {
            put!(out, "version {}.{}\n", m.version.0, m.version.1);
        }
        if m.generator != 0 {
            put!(out, "generator {:#x}\n", m.generator);
        }
        if let Some(table) = m.intrinsics {
            put!(out, "intrinsics {}\n", table.name);
        }
        m.capabilities.iter().for_each(|capability| put!(out, "capability {capability:?}\n"));
        m.newer_capabilities.iter().for_each(|number| put!(out, "capability {number}\n"));
        for extension in &m.extensions {
            out.push_str("extension ");
            quote(extension.as_bytes(), out);
            out.push('\n');
        }
        if (m.addressing, m.memory_model) != (AddressingModel::Logical, MemoryModel::GLSL450) {
            put!(out, "memory_model {:?} {:?}\n", m.addressing, m.memory_model);
        }
    }

    fn entry_points(&mut self) {
        for entry in &self.m.entry_points {
            self.item(|printer, out| {
                put!(out, "entry {:?} {} ", entry.model, printer.global_name(entry.function));
                quote(&entry.name, out);
                out.push(' ');
                printer.operands(&entry.interface, out);
            });
        }
        for mode in &self.m.modes {
            self.item(|printer, out| {
                put!(out, "mode {} {:?} ", printer.global_name(mode.function), mode.mode);
                printer.operands(&mode.values, out);
                numbers(&mode.literals, out);
            });
        }
    }

    /// A name that nothing else has, made from the debug name if there is one. It starts with a
    /// letter, unlike those of local values.
    fn fresh_name(&mut self, sigil: char, attrs: Attrs, fallback: &str) -> String {
        let debug_name: String = self
            .m
            .name(attrs)
            .iter()
            .flat_map(|it| it.chars())
            .take_while(|&c| is_word_char(c))
            .take(40)
            .collect();
        let stem = if debug_name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            &debug_name
        } else {
            fallback
        };
        let mut name = format!("{sigil}{stem}");
        while !self.taken.insert(name.clone()) {
            put!(&mut name, ".{}", self.taken.len());
        }
        name
    }

    fn global_name(&mut self, value: Value) -> &str {
        if !self.globals.contains_key(&value) {
            let (sigil, fallback) = match self.m.op(value) {
                crate::Op::Function => ('@', "fn"),
                op => ('%', op.info().name),
            };
            let name = self.fresh_name(sigil, self.m[value].attrs, fallback);
            self.globals.insert(value, name);
        }
        &self.globals[&value]
    }
}

//! The shader for one op, in the text form. Each invocation has a row of 64-bit slots in one buffer.
//! It loads the operands from there scalar by scalar, and stores the result's scalars after them.

use umbrir_ir_core::{Class, Effects, Module, Type, TypeKind};

use super::signatures::{Signature, scalars};

pub const ROWS: usize = 128;
pub const SLOT_BYTES: usize = 8;

const CAPABILITIES: &str = "Shader Int8 Int16 Int64 Float16 Float64 StorageBuffer8BitAccess \
    StorageBuffer16BitAccess SignedZeroInfNanPreserve RoundingModeRTE DotProduct DotProductInputAll \
    DotProductInput4x8Bit DotProductInput4x8BitPacked Int64Atomics AtomicFloat32AddEXT \
    AtomicFloat32MinMaxEXT GroupNonUniformVote GroupNonUniformBallot GroupNonUniformShuffle \
    GroupNonUniformShuffleRelative GroupNonUniformQuad GroupNonUniformArithmetic \
    GroupNonUniformClustered GroupNonUniformRotateKHR";
const EXTENSIONS: [&str; 4] = [
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_subgroup_rotate",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Whether the invocation takes part in a subgroup op.
    Active,
    /// A scalar of the operand at this index.
    Operand(usize),
    /// What a pointer operand points to: an input, and a result as well.
    Memory,
    Result,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub role: Role,
    pub class: Class,
    pub bits: u8,
}

pub struct Shader {
    pub text: String,
    pub slots: Vec<Slot>,
}

/// `tail` holds the operands and literals that follow those of the signature.
pub fn shader(m: &Module, signature: &Signature, tail: &str) -> Shader {
    let mut writer =
        Writer { m, slots: Vec::new(), members: Vec::new(), body: String::new(), names: 0 };
    writer.body(signature, tail);
    writer.finish()
}

pub fn type_text(m: &Module, ty: Type) -> String {
    match &m[ty].kind {
        TypeKind::Int { bits, .. } => format!("i{bits}"),
        TypeKind::Float { bits } => format!("f{bits}"),
        TypeKind::Vector { component, count } => {
            format!("vec{count}<{}>", type_text(m, *component))
        }
        TypeKind::Matrix { column, count } => format!("mat{count}<{}>", type_text(m, *column)),
        TypeKind::Struct { members } => {
            format!("struct<{}, {}>", type_text(m, members[0]), type_text(m, members[1]))
        }
        TypeKind::Pointer { pointee, .. } => {
            format!("ptr<StorageBuffer, {}>", type_text(m, *pointee))
        }
        TypeKind::Bool => "bool".into(),
        _ => "void".into(),
    }
}

struct Writer<'a> {
    m: &'a Module,
    slots: Vec<Slot>,
    /// The type of each slot in memory.
    members: Vec<String>,
    body: String,
    names: usize,
}

impl Writer<'_> {
    fn body(&mut self, Signature { op, result, operands }: &Signature, tail: &str) {
        let info = op.info();
        let is_subgroup_op = info.effects.contains(Effects::CONVERGENT);
        let mut args = Vec::new();
        for (index, (&ty, operand)) in operands.iter().zip(info.operands).enumerate() {
            args.push(match (operand.name, self.m.types.pointer(ty)) {
                ("direction", _) => continue,
                ("scope", _) if is_subgroup_op => "i32(3)".into(),
                ("scope", _) => "i32(1)".into(),
                ("semantics" | "unequal_semantics", _) => "i32(0)".into(),
                (_, Some((_, pointee))) => self.slot(Role::Memory, pointee),
                _ => self.load(Role::Operand(index), ty),
            });
        }
        if is_subgroup_op {
            let active = self.load(Role::Active, Type::BOOL);
            self.body += &format!("if {active} {{\n");
        }
        let instruction = format!("{} {}{tail}", info.name, args.join(", "));
        if *result == Type::VOID {
            self.body += &format!("{instruction}\n");
        } else {
            let value = self.define(&type_text(self.m, *result), &instruction);
            self.store(&value, *result);
        }
        if is_subgroup_op {
            self.body += "yield\n} else {\nyield\n}\n";
        }
    }

    fn define(&mut self, ty: &str, instruction: &str) -> String {
        self.names += 1;
        self.body += &format!("%v{}: {ty} = {instruction}\n", self.names);
        format!("%v{}", self.names)
    }

    /// Adds a slot for a scalar, and returns a pointer to it. A boolean is kept as a word.
    fn slot(&mut self, role: Role, ty: Type) -> String {
        let member = if ty == Type::BOOL { "i32".into() } else { type_text(self.m, ty) };
        let chain = format!("chain %rows, i32(0), %row, i32({})", self.slots.len());
        let pointer = self.define(&format!("ptr<StorageBuffer, {member}>"), &chain);
        self.slots.push(Slot { role, class: self.m[ty].class, bits: self.m[ty].bits });
        self.members.push(member);
        pointer
    }

    fn load(&mut self, role: Role, ty: Type) -> String {
        let instruction = match self.m.member_count(ty).zip(self.m.types.member(ty, 0)) {
            Some((count, member)) => {
                let members: Vec<_> = (0..count).map(|_| self.load(role, member)).collect();
                format!("construct {}", members.join(", "))
            }
            None => {
                let load = format!("load {}", self.slot(role, ty));
                if ty == Type::BOOL {
                    format!("ine {}, i32(0)", self.define("i32", &load))
                } else {
                    load
                }
            }
        };
        self.define(&type_text(self.m, ty), &instruction)
    }

    fn store(&mut self, value: &str, ty: Type) {
        for (path, ty) in scalars(self.m, ty) {
            let mut scalar = value.to_owned();
            if !path.is_empty() {
                let path: String = path.iter().map(|index| format!(", {index}")).collect();
                scalar = self.define(&type_text(self.m, ty), &format!("extract {value}{path}"));
            }
            if ty == Type::BOOL {
                scalar = self.define("i32", &format!("select {scalar}, i32(1), i32(0)"));
            }
            let pointer = self.slot(Role::Result, ty);
            self.body += &format!("store {pointer}, {scalar}\n");
        }
    }

    fn finish(self) -> Shader {
        let Self { slots, members, body, .. } = self;
        let capabilities: String =
            CAPABILITIES.split(' ').map(|it| format!("capability {it}\n")).collect();
        let extensions = EXTENSIONS.map(|it| format!("extension \"{it}\"\n")).concat();
        let float_modes = [16, 32, 64].map(|bits| {
            format!(
                "mode @main SignedZeroInfNanPreserve {bits}\nmode @main RoundingModeRTE {bits}\n"
            )
        });
        let offsets: Vec<_> =
            (0..slots.len()).map(|n| format!("{n}: Offset({})", n * SLOT_BYTES)).collect();
        let (members, offsets, float_modes) =
            (members.join(", "), offsets.join(", "), float_modes.concat());
        let stride = slots.len() * SLOT_BYTES;
        let text = format!(
            "version 1.6
            {capabilities}{extensions}
            type $Row = struct<{members}> [{offsets}]
            type $Rows = struct<array<$Row, stride {stride}>> [Block, 0: Offset(0)]
            %rows: ptr<StorageBuffer, $Rows> = var [DescriptorSet(0), Binding(0)]
            %index: ptr<Input, i32> = var [BuiltIn(LocalInvocationIndex)]
            entry GLCompute @main \"main\" %rows, %index
            mode @main LocalSize {ROWS}, 1, 1
            mode @main MaximallyReconvergesKHR
            {float_modes}
            fn @main() -> void {{
                %row: i32 = load %index
                {body}
                return
            }}"
        );
        Shader { text, slots }
    }
}

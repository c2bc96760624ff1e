//! Constants, control flow, composites and carried instructions.

use spirv::Op;

use super::row::*;

pub fn define(ops: &mut Table) {
    operands(ops);
    control_flow(ops);
    carried(ops);
    composites(ops);
}

fn operands(ops: &mut Table) {
    ops.group("Constants and other operands");
    let mut operand = |name, doc| { ops.op(name, Spirv::None, doc).kind(Kind::Operand).takes(&[], ANY).literals("words"); };
    operand("removed", "What is left of an instruction that was deleted.");
    operand("forward", "What is left of an instruction that was replaced. It links to the replacement.");
    operand("null", "The zero value of an aggregate, pointer or carried type.");
    operand("undef", "An arbitrary value, which may differ at each use.");
    operand("words", "Literal words, as an operand of something carried.");
    operand("text", "A literal string, as an operand of something carried.");
    operand("string", "An `OpString`.");
    operand("import", "An extended instruction set, by name.");
    operand("type_operand", "A type, as an operand of something carried.");
    for (name, doc) in [("const", "A scalar constant."), ("spec_const", "A scalar specialisation constant, with its default.")] {
        ops.op(name, Spirv::None, doc).kind(Kind::Operand).takes(&[], ANY).literal("low").literal("high").check("scalar");
    }
    ops.op("composite", Spirv::None, "A constant vector, matrix, array or struct.")
        .kind(Kind::Operand).takes(&[], ANY).rest("members", ANY).check("composite");
}

fn control_flow(ops: &mut Table) {
    ops.group("Control flow");
    let none = Spirv::None;
    ops.op("function", none, "Opens a function's region. Its type is the signature.").kind(Kind::Label).literal("control");
    ops.op("call", none, "Calls the function that it links to.")
        .takes(&[], ANY.sign(Sign::Declared)).rest("arguments", ANY).effects(&[READS, WRITES, CONVERGENT]).check("call");
    ops.op("if", none, "Runs its `then` or its `else` region.")
        .kind(Kind::Construct).takes(&[("condition", BOOL1)], VOID).literal("control").literals("weights");
    ops.op("loop", none, "Runs its `body` and `continuing` regions until one of them leaves.")
        .kind(Kind::Construct).literal("control").literals("parameters");
    ops.op("switch", none, "Runs the `case` that lists the selector's value, or else the default one.")
        .kind(Kind::Construct).takes(&[("selector", INT1)], VOID).literal("control");
    ops.op("then", none, "Opens the region that an `if` runs when its condition holds.").kind(Kind::Label);
    ops.op("else", none, "Opens the other region of an `if`.").kind(Kind::Label);
    ops.op("body", none, "Opens a loop's first region.").kind(Kind::Label);
    ops.op("continuing", none, "Opens the region that runs between two iterations.").kind(Kind::Label);
    ops.op("case", none, "Opens a region of a `switch`. Each selector is a low and a high word.")
        .kind(Kind::Label).literal("is_default").literals("selectors");
    ops.op("merge", none, "Ends a construct. Its parameters are the construct's results.").kind(Kind::Label);
    ops.op("param", none, "A value that each exit to the label supplies. In a `body` or `case`, the operand is its value on entry from outside.")
        .kind(Kind::Param).takes(&[], ANY).rest("initial", SAME);
    ops.op("escape", none, "Brings a value that is in scope at every exit to the label into scope after it.")
        .kind(Kind::Param).takes(&[("value", SAME)], ANY);
    ops.op("exit", none, "Goes to the label that it links to.").kind(Kind::Terminator).rest("arguments", ANY);
    for (name, doc) in [
        ("exit_if", "An `exit` that is taken when the condition holds."),
        ("exit_unless", "An `exit` that is taken when the condition fails."),
    ] {
        ops.op(name, none, doc).kind(Kind::Branch).takes(&[("condition", BOOL1)], VOID).rest("arguments", ANY).literals("weights");
    }
    ops.op("return", none, "Returns from the function.").kind(Kind::Terminator).rest("value", ANY).effects(&[WRITES]);
    ops.op("unreachable", Op::Unreachable, "Is never reached.").kind(Kind::Terminator);
    ops.op("kill", Op::Kill, "Discards the fragment.").kind(Kind::Terminator).effects(&[WRITES]);
    ops.op("terminate", Op::TerminateInvocation, "Discards the fragment and ends the invocation.").kind(Kind::Terminator).effects(&[WRITES]);
}

fn carried(ops: &mut Table) {
    ops.group("Carried instructions and intrinsics");
    let cautious = [READS, WRITES, CONVERGENT, DERIVATIVES];
    for (name, kind, effects, doc) in [
        ("opaque", Kind::Plain, &cautious[..], "A SPIR-V instruction that has no row. The mask says which operands are signed."),
        ("opaque_exit", Kind::Terminator, &cautious, "An `opaque` that ends the invocation."),
        ("non_semantic", Kind::Plain, &[], "An `opaque` that has no effect and keeps nothing alive."),
    ] {
        ops.op(name, Spirv::None, doc).kind(kind).takes(&[], ANY.sign(Sign::Declared)).rest("operands", ANY)
            .literal("opcode").literals("signed_mask").effects(effects);
    }
    ops.op("intrinsic", Spirv::None, "An op of the module's `IntrinsicTable`.")
        .takes(&[], ANY).rest("operands", ANY).literal("index").literals("literals").effects(&cautious);
}

fn composites(ops: &mut Table) {
    ops.group("Composites");
    let tied = ANY.sign(Sign::Tied);
    let member = ANY.sign(Sign::Member);
    ops.op("copy", Op::CopyObject, "The same value, so that it can have decorations of its own.")
        .takes(&[("value", TIED)], tied).effects(&[SPECULATE]);
    ops.op("copy_logical", Op::CopyLogical, "An aggregate as a type that differs only in layout.")
        .takes(&[("value", ANY)], ANY).effects(&[SPECULATE]).check("copy_logical");
    ops.op("select", Op::Select, "`on_true` where the condition holds, else `on_false`.")
        .takes(&[("condition", BOOL), ("on_true", TIED), ("on_false", TIED)], tied).effects(&[SPECULATE]).check("select")
        .eval_whole("select(condition, on_true, on_false)");
    ops.op("construct", Op::CompositeConstruct, "A composite of its members. A vector's parts may be vectors.")
        .takes(&[], tied).rest("parts", member).effects(&[SPECULATE]).check("construct");
    ops.op("extract", Op::CompositeExtract, "The member at a path of indices.")
        .takes(&[("composite", ANY)], member).literals("path").effects(&[SPECULATE]).check("extract");
    ops.op("insert", Op::CompositeInsert, "A composite with the member at a path of indices replaced.")
        .takes(&[("value", member), ("composite", TIED)], tied).literals("path").effects(&[SPECULATE]).check("insert");
    ops.op("shuffle", Op::VectorShuffle, "Chosen lanes of two vectors laid end to end. Lane `0xffffffff` is undefined.")
        .takes(&[("first", tied), ("second", tied)], tied).literals("lanes").effects(&[SPECULATE]).check("shuffle");
    ops.op("extract_dynamic", Op::VectorExtractDynamic, "A vector's lane at a computed index.")
        .takes(&[("vector", tied), ("index", INT1)], tied).check("reduction");
    ops.op("insert_dynamic", Op::VectorInsertDynamic, "A vector with the lane at a computed index replaced.")
        .takes(&[("vector", TIED), ("value", COMPONENT), ("index", INT1)], tied);
}

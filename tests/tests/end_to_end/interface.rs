//! Whatever an application or another stage can see of a module is the same after any pass.

use pretty_assertions::assert_eq;
use rspirv::dr::{Instruction, Operand};
use spirv::{Op, StorageClass};
use umbrir_tests::{fixture, fixtures};

use crate::inspect::Spirv;
use crate::{after, pass_lists};

/// One line for each fact, in sorted order.
fn interface(spirv: &Spirv) -> Vec<String> {
    let visible = spirv.instructions.iter().filter(|it| is_visible(it));
    let mut lines: Vec<_> = visible.map(|it| spirv.describe(it)).collect();
    lines.push(format!("version {:?}", spirv.version));
    for entry in spirv.all(Op::EntryPoint) {
        let [stage, function, name, variables @ ..] = &entry.operands[..] else { panic!() };
        let variables = variables.iter().map(|it| spirv.definition(it.unwrap_id_ref()));
        let modes = spirv.all(Op::ExecutionMode).chain(spirv.all(Op::ExecutionModeId));
        let modes = modes.filter(|mode| mode.operands[0] == *function);
        let facts = variables.filter(|it| is_visible(it)).chain(modes);
        lines.push(format!("{stage} {name}"));
        lines.extend(facts.map(|fact| format!("{stage} {name}: {}", spirv.describe(fact))));
    }
    lines.sort();
    lines
}

fn is_visible(instruction: &Instruction) -> bool {
    let internal =
        [StorageClass::Function, StorageClass::Private, StorageClass::Workgroup].map(Operand::from);
    match instruction.class.opcode {
        Op::Variable => !internal.contains(&instruction.operands[0]),
        Op::Capability | Op::Extension | Op::MemoryModel => true,
        Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => true,
        _ => false,
    }
}

fn without_names(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(5);
    let instructions = std::iter::from_fn(|| rest.split_off(..(*rest.first()? >> 16) as usize));
    let kept = instructions
        .filter(|it| !matches!(Op::from_u32(it[0] & 0xffff), Some(Op::Name | Op::MemberName)));
    header.iter().chain(kept.flatten()).copied().collect()
}

#[test]
fn the_interface_survives_with_its_names_and_decorations() {
    // Legalisation gives that one's counter the layout that it lacks.
    for fixture in fixtures().into_iter().filter(|it| it.name != "illegal/buffers.hlsl") {
        let [named, nameless] =
            [&fixture.words, &without_names(&fixture.words)].map(|it| interface(&Spirv::parse(it)));
        for passes in pass_lists() {
            let expected = if passes == "strip-debug" { &nameless } else { &named };
            let actual = interface(&Spirv::parse(&after(passes, &fixture)));
            assert_eq!(&actual, expected, "{} after `{passes}`", fixture.name);
        }
    }
}

/// Guards the test above against a description that sees too little.
#[test]
fn the_description_has_layouts_names_and_unused_variables() {
    let lines = interface(&Spirv::parse(&fixture("skinning.vert").words)).join("\n");
    for fact in ["RowMajor", "ArrayStride 48", "Invariant", "Component 1", "neverRead", "unusedUv"]
    {
        assert!(lines.contains(fact), "no `{fact}` in:\n{lines}");
    }
}

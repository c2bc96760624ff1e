//! The shapes on which a property has failed, cut down to what matters.

mod common;

use anyhow::Result;
use rspirv::binary::Assemble;
use rspirv::dr::Builder;
use spirv::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, LoopControl,
    MemoryModel, SelectionControl,
};
use umbrir_driver_glue::ir::{Module, Op};
use umbrir_properties::{Judge, Validation};

/// What a block heads. Blocks are named by their positions.
#[derive(Clone, Copy)]
enum Heads {
    Nothing,
    Selection { merge: usize },
    Loop { merge: usize, continue_target: usize },
}
use Heads::{Loop, Nothing, Selection};

/// Reads a shader of these blocks, each with its successors. One that has none returns. `fill` gets
/// each block's position, and builds its code.
fn read(
    blocks: &[(Heads, &[usize])],
    mut fill: impl FnMut(&mut Builder, usize) -> Result<()>,
) -> Result<Module> {
    let mut b = Builder::new();
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, boolean) = (b.type_void(), b.type_bool());
    let (signature, condition) = (b.type_function(void, []), b.spec_constant_false(boolean));
    let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.entry_point(ExecutionModel::GLCompute, main, "main", []);
    b.execution_mode(main, ExecutionMode::LocalSize, [1, 1, 1]);
    let labels: Vec<_> = blocks.iter().map(|_| b.id()).collect();
    for (position, &(heads, successors)) in blocks.iter().enumerate() {
        b.begin_block(Some(labels[position]))?;
        fill(&mut b, position)?;
        match heads {
            Nothing => {}
            Selection { merge } => b.selection_merge(labels[merge], SelectionControl::NONE)?,
            Loop { merge, continue_target } => {
                b.loop_merge(labels[merge], labels[continue_target], LoopControl::NONE, [])?
            }
        }
        match *successors {
            [only] => b.branch(labels[only])?,
            [yes, no] => b.branch_conditional(condition, labels[yes], labels[no], [])?,
            _ => b.ret()?,
        }
    }
    b.end_function()?;
    Validation::OFF.read(&b.module().assemble())
}

#[test]
fn arms_that_join_and_break_within_a_continue_construct_are_read() -> Result<()> {
    let blocks: &[(_, &[_])] = &[
        (Nothing, &[1]),
        (Loop { merge: 10, continue_target: 2 }, &[2, 10]),
        (Nothing, &[3]),
        (Loop { merge: 9, continue_target: 8 }, &[4]),
        (Selection { merge: 7 }, &[5, 6]),
        (Nothing, &[6]),
        (Nothing, &[9]),
        (Nothing, &[8]),
        (Nothing, &[3]),
        (Nothing, &[1]),
        (Nothing, &[]),
    ];
    assert_eq!(read(blocks, |_, _| Ok(()))?.verify(), Ok(()));
    Ok(())
}

#[test]
fn a_storage_only_integer_crosses_a_join_as_a_wider_one() -> Result<()> {
    let blocks: &[(_, &[_])] =
        &[(Selection { merge: 2 }, &[1, 1]), (Nothing, &[2]), (Nothing, &[])];
    let mut value = 0;
    let module = read(blocks, |b, position| {
        let (byte, word) = (b.type_int(8, 1), b.type_int(32, 1));
        match position {
            0 => {
                b.capability(Capability::StorageBuffer8BitAccess);
                value = b.constant_bit32(word, 7);
            }
            1 => value = b.s_convert(byte, None, value)?,
            _ => value = b.s_convert(word, None, value)?,
        }
        Ok(())
    })?;
    let params = module.body(module.functions[0]).filter(|&inst| module.op(inst) == Op::Param);
    assert_eq!(params.map(|param| module.width(param)).collect::<Vec<_>>(), [32]);
    Ok(())
}

/// Takes a shader through `passes`, SPIR-V and text, and compares its results.
fn survives(passes: &str, code: &str) -> Result<()> {
    let mut module = common::shader(code);
    let judge = Judge::new(&module, 0, Validation::OFF)?;
    judge.passes(&mut module, passes)?;
    judge.text_trip(&judge.spirv_trip(&module)?).map(drop)
}

#[test]
fn a_decorated_parameter_of_the_only_case_outlives_its_switch() -> Result<()> {
    survives(
        "branches",
        "switch i32(0) {
           case default (%value: i32 [NonUniform] = %index) {
             store %out, %value
             leave
           }
         }",
    )
}

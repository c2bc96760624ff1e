//! What `-O` must do, or must leave, in the fixtures that were written for one feature.

use pretty_assertions::assert_eq;
use spirv::{BuiltIn, Decoration, FunctionControl, GlslStd450Op, Op};
use umbrir_driver_glue::{Warning, load};
use umbrir_tests::{fixture, fixtures};

use crate::after;
use crate::inspect::Spirv;

fn before_and_after(name: &str) -> [Spirv; 2] {
    let fixture = fixture(name);
    [Spirv::parse(&fixture.words), Spirv::parse(&after("optimize", &fixture))]
}

fn optimised(name: &str) -> Spirv {
    Spirv::parse(&after("optimize", &fixture(name)))
}

fn strings(spirv: &Spirv, opcode: Op) -> Vec<&str> {
    spirv.all(opcode).map(|it| it.operands[0].unwrap_literal_string()).collect()
}

#[test]
fn calls_and_local_variables_go() {
    for name in ["lighting.frag", "material.hlsl", "run/early_returns.comp"] {
        let spirv = optimised(name);
        assert_eq!(spirv.count(Op::Function), 1, "{name}");
        let local = spirv::StorageClass::Function.into();
        assert!(spirv.all(Op::Variable).all(|it| it.operands[0] != local), "{name}");
    }
}

#[test]
fn a_function_marked_dont_inline_stays() {
    let spirv = optimised("run/joins.spvasm");
    let calls = spirv.all(Op::FunctionCall);
    let callees = calls.map(|call| spirv.definition(call.operands[0].unwrap_id_ref()));
    let controls: Vec<_> = callees.map(|it| it.operands[0].unwrap_function_control()).collect();
    assert_eq!(controls, [FunctionControl::DONT_INLINE]);
}

#[test]
fn a_discard_that_a_continue_block_reaches_stays_behind_a_call() {
    assert!(optimised("discard_in_continue.frag").count(Op::FunctionCall) > 0);
}

#[test]
fn loop_and_selection_hints_survive() {
    let spirv = optimised("particles.hlsl");
    let hint = spirv::SelectionControl::DONT_FLATTEN.into();
    assert!(spirv.all(Op::SelectionMerge).any(|it| it.operands[1] == hint));
    let spirv = optimised("material.hlsl");
    let hint = spirv::LoopControl::DONT_UNROLL.into();
    assert!(spirv.all(Op::LoopMerge).any(|it| it.operands[2] == hint));
}

#[test]
fn precise_arithmetic_keeps_its_mark_in_each_inlined_copy() {
    let [before, after] = before_and_after("terrain.tese");
    let marked = |spirv: &Spirv| {
        spirv.decorated(Decoration::NoContraction).iter().filter(|&&op| op == Op::FAdd).count()
    };
    assert_eq!((marked(&before), marked(&after)), (1, 3));
}

#[test]
fn a_decoration_group_reaches_a_value() {
    let spirv = optimised("decoration_groups.spvasm");
    assert_eq!(spirv.decorated(Decoration::NoContraction), [Op::FMul]);
}

#[test]
fn what_a_descriptor_access_takes_stays_nonuniform() {
    let spirv = optimised("nonuniform.frag");
    let sample = spirv.all(Op::ImageSampleImplicitLod).next().unwrap();
    let pointers = spirv.all(Op::Load).map(|it| spirv.definition(it.operands[0].unwrap_id_ref()));
    let tint = pointers.filter(|it| it.class.opcode == Op::AccessChain).last().unwrap();
    for operand in [spirv.definition(sample.operands[0].unwrap_id_ref()), tint] {
        assert!(spirv.describe(operand).ends_with("NonUniform"), "{}", spirv.describe(operand));
    }
}

#[test]
fn a_relaxed_product_does_not_stand_for_an_exact_one() {
    let spirv = optimised("relaxed_precision.frag");
    let relaxed = spirv.decorated(Decoration::RelaxedPrecision);
    assert_eq!(spirv.count(Op::FMul), 2);
    assert_eq!(relaxed.iter().filter(|&&op| op == Op::FMul).count(), 1);
}

#[test]
fn float_controls_hold_back_folding() {
    let spirv = optimised("float_controls.spvasm");
    assert_eq!(spirv.count(Op::FMul), 1, "the product flushes denormals");
    let rounded_up = 1f32.next_up().to_bits().into();
    assert!(spirv.all(Op::Constant).all(|it| it.operands[0] != rounded_up));
}

#[test]
fn a_volatile_built_in_is_read_each_time() {
    let spirv = optimised("helper_lanes.frag");
    let loads = spirv.all(Op::Load).map(|it| spirv.describe(it));
    assert_eq!(loads.filter(|it| it.contains("HelperInvocation")).count(), 2);
}

#[test]
fn specialisation_constants_stay_symbolic() {
    let spirv = optimised("specialisation.comp");
    let arrays = spirv.all(Op::TypeArray);
    let lengths = arrays.map(|it| spirv.definition(it.operands[1].unwrap_id_ref()).class.opcode);
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort();
    assert_eq!(lengths, [Op::SpecConstant, Op::SpecConstantOp]);

    let size = spirv.all(Op::Decorate).find(|it| {
        it.operands[1] == Decoration::BuiltIn.into()
            && it.operands[2] == BuiltIn::WorkgroupSize.into()
    });
    let size = spirv.definition(size.unwrap().operands[0].unwrap_id_ref());
    assert!(spirv.describe(size).contains("SpecId 0"));
}

#[test]
fn inlined_code_keeps_its_lines() {
    let line_of = |spirv: &Spirv, op: GlslStd450Op| {
        let number = rspirv::dr::Operand::LiteralExtInstInteger(op as u32);
        let earlier =
            spirv.instructions.iter().take_while(|it| it.operands.get(1) != Some(&number));
        spirv.describe(earlier.filter(|it| it.class.opcode == Op::Line).last().unwrap())
    };
    let [before, after] = before_and_after("lines.frag");
    for op in [GlslStd450Op::Sin, GlslStd450Op::Cos] {
        assert_eq!(line_of(&after, op), line_of(&before, op));
    }
    let source = |spirv: &Spirv| spirv.describe(spirv.all(Op::Source).next().unwrap());
    assert_eq!(source(&after), source(&before));
}

#[test]
fn only_source_level_debug_information_is_dropped_and_with_a_warning() {
    let debug_sets = |spirv: &Spirv| -> Vec<_> {
        let sets = strings(spirv, Op::ExtInstImport).into_iter();
        let sets = sets.filter(|set| set.starts_with("NonSemantic.Shader.DebugInfo."));
        sets.map(|set| Warning::DroppedDebugInfo(set.into())).collect()
    };
    for fixture in fixtures() {
        let (_, warnings) = load(bytemuck::cast_slice(&fixture.words)).unwrap();
        assert_eq!(warnings, debug_sets(&Spirv::parse(&fixture.words)), "{}", fixture.name);
    }
    let counts = before_and_after("debug_info.comp").map(|spirv| debug_sets(&spirv).len());
    assert_eq!(counts, [1, 0]);
}

#[test]
fn debug_printf_keeps_its_arguments_alive() {
    let [before, after] = before_and_after("debug_printf.comp");
    assert_eq!(after.count(Op::ExtInst), 2, "the root and the print");
    assert_eq!(strings(&after, Op::String), strings(&before, Op::String));
}

#[test]
fn an_unknown_non_semantic_set_is_kept() {
    let notes = |spirv: &Spirv| {
        let mut notes: Vec<_> = spirv.all(Op::ExtInst).map(|it| spirv.describe(it)).collect();
        notes.sort();
        notes
    };
    let [before, after] = before_and_after("non_semantic.spvasm");
    assert_eq!(notes(&after), notes(&before));
}

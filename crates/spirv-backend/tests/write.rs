//! The choices that the writer makes.

use rspirv::dr::{Instruction, Operand};
use spirv::Op::{self, *};
use umbrir_ir_core::text;

fn write(source: &str) -> rspirv::dr::Module {
    let module = text::parse(source).unwrap_or_else(|error| panic!("{error}"));
    rspirv::dr::load_words(umbrir_spirv_backend::write(&module).unwrap()).unwrap()
}

fn code(module: &rspirv::dr::Module) -> impl Iterator<Item = &Instruction> {
    module.functions[0]
        .blocks
        .iter()
        .flat_map(|block| block.label.iter().chain(&block.instructions))
}

fn opcodes(source: &str) -> Vec<Op> {
    code(&write(source)).map(|inst| inst.class.opcode).collect()
}

const STORES: &str = "fn @f(%u: ptr<Private, i32>, %s: ptr<Private, s32>)";

#[test]
fn arithmetic_takes_the_signedness_of_its_use() {
    let source =
        format!("{STORES} {{\n%a: i32 = load %u\n%b: i32 = iadd %a, %a\nstore %s, %b\nreturn\n}}");
    assert_eq!(opcodes(&source), [Label, Load, IAdd, Store, Return]);
}

#[test]
fn a_bitcast_is_shared_within_its_region_only() {
    let source = format!(
        "{STORES} {{
           %a: i32 = load %u
           if true {{
             store %s, %a
             store %s, %a
             yield
           }} else {{ yield }}
           store %s, %a
           return
         }}"
    );
    assert_eq!(opcodes(&source).into_iter().filter(|&op| op == Bitcast).count(), 2);
}

#[test]
fn a_relaxed_integer_keeps_its_signedness() {
    let source = format!(
        "{STORES} {{\n%a: i32 = load %u\n%b: i32 = ineg %a [RelaxedPrecision]\nstore %s, %b\nreturn\n}}"
    );
    assert_eq!(opcodes(&source), [Label, Load, SNegate, Bitcast, Store, Return]);
}

#[test]
fn a_narrow_constant_fills_its_word_by_its_signedness() {
    let module = write(
        "fn @f(%u: ptr<Private, i8>, %s: ptr<Private, s8>) {\nstore %u, i8(-1)\nstore %s, i8(-1)\nreturn\n}",
    );
    let constants = module.types_global_values.iter().filter(|it| it.class.opcode == Constant);
    let words: Vec<_> = constants.map(|it| it.operands[0].clone()).collect();
    assert_eq!(words, [Operand::LiteralBit32(0xff), Operand::LiteralBit32(u32::MAX)]);
}

#[test]
fn a_vector_select_has_a_vector_condition_before_1_4() {
    let select = "fn @f(%c: bool, %v: vec2<f32>) {\n%r: vec2<f32> = select %c, %v, %v\nreturn\n}";
    assert_eq!(opcodes(select), [Label, CompositeConstruct, Select, Return]);
    assert_eq!(opcodes(&format!("version 1.4\n{select}")), [Label, Select, Return]);
}

#[test]
fn edges_that_agree_need_no_phi() {
    let branch = |other| {
        format!(
            "fn @f(%c: bool, %x: f32) -> f32 {{\n%r: f32 = if %c {{ yield %x }} else {{ yield {other} }}\nreturn %r\n}}"
        )
    };
    assert!(!opcodes(&branch("%x")).contains(&Phi));
    assert!(opcodes(&branch("f32(0.0)")).contains(&Phi));
}

#[test]
fn a_counted_loop_takes_two_blocks() {
    let source = "fn @f(%n: i32) {
                    loop (%i: i32 = i32(0)) {
                      %more: bool = ult %i, %n
                      break unless %more
                      demote
                      continue
                    } continuing {
                      %next: i32 = iadd %i, i32(1)
                      repeat %next
                    }
                    return
                  }";
    let header = [Label, Phi, ULessThan, LoopMerge, BranchConditional];
    let body = [Label, DemoteToHelperInvocation, IAdd, Branch];
    assert_eq!(opcodes(source), [&[Label, Branch][..], &header, &body, &[Label, Return]].concat());
}

#[test]
fn a_sampled_image_is_loaded_and_made_in_each_block_that_uses_it() {
    let source = "type $I = image<f32, Dim2D, 0, 0, 0, 1, Unknown>
                  %texture: ptr<UniformConstant, $I> = var
                  fn @f(%c: bool, %s: sampler, %at: vec2<f32>) {
                    %i: $I = load %texture
                    %pair: sampled<$I> = sampled_image %i, %s
                    %marked: sampled<$I> = copy %pair [NonUniform]
                    %a: vec4<f32> = sample %marked, %at
                    if %c {
                      %b: vec4<f32> = sample %marked, %at
                      yield
                    } else { yield }
                    return
                  }";
    let whole = [Label, Load, SampledImage, CopyObject, ImageSampleImplicitLod];
    assert_eq!(opcodes(source).windows(whole.len()).filter(|it| *it == whole).count(), 2);
}

#[test]
fn a_nested_variable_is_initialised_each_time() {
    let source = "fn @f() {\nloop {\n%v: ptr<Function, f32> = var f32(1.0)\ncontinue\n} continuing { repeat }\nunreachable\n}";
    assert_eq!(
        opcodes(source),
        [Label, Variable, Branch, Label, Store, LoopMerge, Branch, Label, Unreachable]
    );
}

#[test]
fn the_workgroup_size_precedes_the_types() {
    let source = "mode @f LocalSizeId i32(32), i32(1), i32(1)
                  %v: ptr<Private, f32> = var
                  fn @f() { return }";
    // rspirv cannot load an `OpExecutionModeId`.
    let words = umbrir_spirv_backend::write(&text::parse(source).unwrap()).unwrap();
    let starts = std::iter::successors(Some(5), |&at| Some(at + (words[at] >> 16) as usize));
    let opcodes = starts.map(|at| Op::from_u32(words[at] & 0xffff).unwrap());
    let before_float: Vec<_> = opcodes.take_while(|&opcode| opcode != TypeFloat).collect();
    assert_eq!(before_float, [MemoryModel, ExecutionModeId, TypeInt, Constant, Constant]);
}

#[test]
fn a_negative_index_is_unsigned() {
    let module = write(
        "fn @f(%s: ptr<Private, s32>, %a: ptr<Private, array<f32, 2>>) {
           store %s, i32(-1)
           %p: ptr<Private, f32> = chain %a, i32(-1)
           return
         }",
    );
    let last_operand =
        |opcode| code(&module).find(|it| it.class.opcode == opcode).unwrap().operands.last();
    assert_ne!(last_operand(Store), last_operand(AccessChain));
}

#[test]
fn only_an_instruction_that_looks_ahead_says_so() {
    let source = r#"%a: void = non_semantic OpExtInstWithForwardRefsKHR import("NonSemantic.N"), words(1), %b
                    %b: void = non_semantic OpExtInstWithForwardRefsKHR import("NonSemantic.N"), words(1), i32(7)"#;
    let words = umbrir_spirv_backend::write(&text::parse(source).unwrap()).unwrap();
    let count = |opcode: Op| words.iter().filter(|&&word| word == 6 << 16 | opcode as u32).count();
    assert_eq!((count(ExtInstWithForwardRefsKHR), count(ExtInst)), (1, 1));
}

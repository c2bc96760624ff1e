//! The fixtures that are an HLSL compiler's raw output. `spirv-val` judges them in conformance.

use rspirv::binary::Assemble;
use rspirv::dr::{Operand, load_words};
use spirv::Op;
use umbrir_driver_glue::{Options, optimize};
use umbrir_tests::{Fixture, fixture, fixtures};

use crate::after;
use crate::inspect::Spirv;

fn needs_legalising(fixture: &Fixture) -> bool {
    after("legalise", fixture) != after("", fixture)
}

#[test]
fn only_illegal_fixtures_need_legalising_and_none_does_once_optimised() {
    for fixture in fixtures() {
        let name = fixture.name.clone();
        assert_eq!(needs_legalising(&fixture), name.starts_with("illegal/"), "{name}");
        let output = Fixture { words: after("optimize", &fixture), name };
        assert!(!needs_legalising(&output), "{}", output.name);
    }
}

#[test]
fn non_uniform_reaches_the_sampled_image() {
    let spirv = Spirv::parse(&after("optimize", &fixture("illegal/bindless.spvasm")));
    let pair = spirv.all(Op::SampledImage).next().unwrap();
    let expected = [Operand::IdRef(pair.result_id.unwrap()), spirv::Decoration::NonUniform.into()];
    assert!(spirv.all(Op::Decorate).any(|it| it.operands == expected));
}

#[test]
fn a_pointer_to_another_type_is_still_refused() {
    let mut module = load_words(fixture("illegal/storage_classes.spvasm").words).unwrap();
    let buffer = module.types_global_values.iter().find(|it| it.class.opcode == Op::Variable);
    let buffer = Operand::IdRef(buffer.unwrap().result_id.unwrap());
    let code = &mut module.functions[0].blocks[0].instructions;
    code.iter_mut().find(|it| it.class.opcode == Op::FunctionCall).unwrap().operands[1] = buffer;
    let error = optimize(&module.assemble(), &Options::default()).unwrap_err().to_string();
    assert!(
        error.contains("OpFunctionCall: its operands and its result type do not fit"),
        "{error}"
    );
}

#[test]
fn a_module_that_was_written_without_passes_can_be_legalised_later() {
    let original = fixture("illegal/storage_classes.spvasm");
    let written = Fixture { words: after("", &original), name: original.name };
    assert!(needs_legalising(&written));
    assert!(!needs_legalising(&Fixture { words: after("optimize", &written), ..written }));
}

//! What the reader says about modules that it cannot read.

use spirv::Op;
use umbrir_spirv_frontend::{ReadErrorKind, read, words_from_bytes};

type Inst = (Op, &'static [u32]);

const MAIN: u32 = u32::from_le_bytes(*b"main");
const BOUND: u32 = 5000;

/// Declares void as %2, i32 as %4, its zero as %5, bool as %6, true as %7, and starts block %8.
const START: &[Inst] = &[
    (Op::Capability, &[1]),
    (Op::MemoryModel, &[0, 1]),
    (Op::EntryPoint, &[5, 1, MAIN, 0]),
    (Op::TypeVoid, &[2]),
    (Op::TypeFunction, &[3, 2]),
    (Op::TypeInt, &[4, 32, 0]),
    (Op::Constant, &[4, 5, 0]),
    (Op::TypeBool, &[6]),
    (Op::ConstantTrue, &[6, 7]),
    (Op::Function, &[2, 1, 0, 3]),
    (Op::Label, &[8]),
];

fn encode(opcode: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | opcode as u32], operands].concat()
}

/// A module whose function holds `body`, which starts at word 40, and then returns.
fn module(body: &[u32]) -> Vec<u32> {
    let start = START.iter().flat_map(|&(opcode, operands)| encode(opcode, operands));
    let end = [Op::Return, Op::FunctionEnd].into_iter().flat_map(|opcode| encode(opcode, &[]));
    [spirv::MAGIC_NUMBER, 0x1_0000, 0, BOUND, 0]
        .into_iter()
        .chain(start)
        .chain(body.iter().copied())
        .chain(end)
        .collect()
}

fn error(words: &[u32]) -> String {
    read(words).unwrap_err().to_string()
}

#[test]
fn a_fault_in_a_function_names_the_word_the_instruction_and_the_cause() {
    let cases: &[(&[Inst], &str)] = &[
        (&[(Op::IAdd, &[4, 9, 5, 10])], "at word 40, %9 = OpIAdd: %10 is used but never defined"),
        (
            &[(Op::IAdd, &[4, 9, 5, 9])],
            "at word 40, %9 = OpIAdd: %9 is used where its definition does not reach",
        ),
        (&[(Op::IAdd, &[4, 9, 5, 7])], "at word 40, %9 = OpIAdd: `b` must be of the result's type"),
        (&[(Op::IAdd, &[4, 9, 5, 4])], "at word 40, %9 = OpIAdd: %4 is not a value"),
        (&[(Op::IAdd, &[4, 5, 5, 5])], "at word 40, %5 = OpIAdd: %5 is defined twice"),
        (
            &[(Op::IAdd, &[4, BOUND, 5, 5])],
            "at word 40, %5000 = OpIAdd: %5000 is outside the id bound",
        ),
        (&[(Op::TypeBool, &[9])], "at word 40, %9 = OpTypeBool: it cannot stand in a block"),
        (
            &[(Op::FunctionCall, &[2, 9, 1])],
            "at word 40, %9 = OpFunctionCall: a shader's functions may not be recursive",
        ),
        (
            &[(Op::Branch, &[8]), (Op::Label, &[9])],
            "at word 40, OpBranch: the branch to %8 is not structured",
        ),
        (
            &[
                (Op::SelectionMerge, &[10, 0]),
                (Op::BranchConditional, &[7, 9, 10]),
                (Op::Label, &[9]),
                (Op::IAdd, &[4, 11, 5, 5]),
                (Op::Branch, &[10]),
                (Op::Label, &[10]),
                (Op::IAdd, &[4, 12, 11, 11]),
            ],
            "at word 58, %12 = OpIAdd: %11 is used where its definition does not reach",
        ),
    ];
    assert!(read(&module(&[])).is_ok());
    for (body, expected) in cases {
        let body: Vec<_> =
            body.iter().flat_map(|&(opcode, operands)| encode(opcode, operands)).collect();
        assert_eq!(error(&module(&body)), *expected);
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name_or_number() {
    let changed = |at: usize, word| {
        let mut words = module(&[]);
        words[at] = word;
        error(&words)
    };
    assert_eq!(changed(1, 0x1_0700), "version 1.7 is not supported, only 1.0 to 1.6");
    assert_eq!(changed(3, u32::MAX), "the id bound 4294967295 is above the limit of 4194303");
    assert_eq!(
        changed(6, 6),
        "at word 5, OpCapability: the Kernel capability is not supported, only shaders are"
    );
    assert_eq!(changed(9, 60_000), "at word 7, OpMemoryModel: memory model 60000 is unknown");
    assert_eq!(changed(5, 2 << 16 | 60_000), "at word 5: opcode 60000 is unknown");
}

#[test]
fn a_bound_of_zero_leaves_no_ids() {
    let words =
        [&[spirv::MAGIC_NUMBER, 0x1_0000, 0, 0, 0][..], &encode(Op::Source, &[2, 450])].concat();
    assert_eq!(error(&words), "at word 8: the module has no OpMemoryModel");
}

#[test]
fn every_truncation_is_refused() {
    let words = module(&[]);
    assert!((0..words.len()).all(|length| read(&words[..length]).is_err()));
}

#[test]
fn the_deepest_nesting_is_read_on_a_small_stack_and_no_deeper() {
    let nested = |depth: u32| {
        let open = |n| {
            [
                encode(Op::SelectionMerge, &[n + 1, 0]),
                encode(Op::BranchConditional, &[7, n, n + 1]),
                encode(Op::Label, &[n]),
            ]
        };
        let close = |n| [encode(Op::Branch, &[n + 1]), encode(Op::Label, &[n + 1])];
        let ids = (0..depth).map(|level| 10 + 2 * level);
        let words = module(
            &ids.clone()
                .flat_map(open)
                .chain(ids.rev().flat_map(close))
                .flatten()
                .collect::<Vec<_>>(),
        );
        let thread = std::thread::Builder::new().stack_size(256 << 10);
        thread
            .spawn(move || read(&words).map(|(module, _)| module.verify()))
            .unwrap()
            .join()
            .unwrap()
    };
    assert_eq!(nested(1023), Ok(Ok(())));
    assert!(matches!(nested(1024).unwrap_err().kind, ReadErrorKind::Limit(_)));
}

#[test]
fn a_file_of_something_else_is_told_what_it_is() {
    let kind = |bytes: &[u8]| words_from_bytes(bytes).unwrap_err().kind;
    assert_eq!(kind(b""), ReadErrorKind::Empty);
    assert_eq!(kind(b"\xef\xbb\xbf#version 450\r\nvoid main() {}"), ReadErrorKind::SourceText);
    assert_eq!(kind(b"OpCapability Shader\n"), ReadErrorKind::AssemblyText);
    assert_eq!(kind(b"\x89PNG\r\n"), ReadErrorKind::NotSpirv);
    assert_eq!(kind(b"\x03\x02\x23\x07\x00"), ReadErrorKind::PartialWord);
}

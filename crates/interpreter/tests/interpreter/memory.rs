use umbrir_interpreter::HazardKind::{AtomicOrder, DivergentBarrier, OutOfBounds, Race};
use umbrir_interpreter::{Binding, Limits, run};

use crate::{DATA, attempt, compute, given, hazards, results};

const SHARED: &str = "%cells: ptr<Workgroup, array<i32, 8>> = var";
const EIGHT: [u32; 8] = [10, 11, 12, 13, 14, 15, 16, 17];

/// Each invocation reads what the one whose index differs by `mask` wrote.
fn exchange(barrier: &str, mask: u32) -> String {
    format!(
        "%mine: ptr<Workgroup, i32> = chain %cells, %i
         store %mine, %x
         {barrier}
         %j: i32 = ixor %i, i32({mask})
         %theirs: ptr<Workgroup, i32> = chain %cells, %j
         %r: i32 = load %theirs"
    )
}

#[test]
fn a_barrier_orders_the_subgroups() {
    let body = exchange("control_barrier i32(2), i32(2), i32(264)", 7);
    assert_eq!(results(SHARED, &body, &EIGHT), [17, 16, 15, 14, 13, 12, 11, 10].map(Some));
}

#[test]
fn sharing_without_a_wide_enough_barrier_is_a_race() {
    let races = |barrier, mask| {
        hazards(&attempt(SHARED, &exchange(barrier, mask), &EIGHT).unwrap()).contains(&Race)
    };
    let subgroup_barrier = "control_barrier i32(3), i32(3), i32(264)";
    assert!(races("", 1));
    assert!(!races(subgroup_barrier, 1));
    assert!(races(subgroup_barrier, 4));
}

#[test]
fn writes_to_one_word_race_only_if_they_differ() {
    let write =
        |value| format!("%p: ptr<Workgroup, i32> = chain %cells, i32(0)\nstore %p, {value}");
    assert_eq!(hazards(&attempt(SHARED, &write("i32(5)"), &EIGHT).unwrap()), []);
    assert_eq!(hazards(&attempt(SHARED, &write("%x"), &EIGHT).unwrap()), [Race]);
}

#[test]
fn a_barrier_that_some_skip_is_reported() {
    let body = "%c: bool = ult %i, i32(6)\nif %c {\ncontrol_barrier i32(2), i32(2), i32(264)\nyield\n} else {\nyield\n}";
    assert_eq!(hazards(&attempt("", body, &EIGHT).unwrap()), [DivergentBarrier]);
}

#[test]
fn atomics_depend_on_their_order_only_if_the_result_is_used() {
    let total = "%total: ptr<Workgroup, i32> = var i32(0)";
    let add = "%old: i32 = atomic_iadd %total, i32(2), i32(0), %x";
    let sum = format!("{add}\ncontrol_barrier i32(2), i32(2), i32(264)\n%r: i32 = load %total");
    assert_eq!(results(total, &sum, &EIGHT), [Some(108); 8]);
    let outcome = attempt(total, &format!("{add}\nstore %own, %old"), &[1, 2, 3]).unwrap();
    assert_eq!(
        (outcome.words(DATA), hazards(&outcome)),
        (vec![Some(0), Some(1), Some(3)], vec![AtomicOrder])
    );
}

#[test]
fn compare_exchange_stores_only_on_a_match() {
    let body = "%old: i32 = atomic_compare_exchange %own, i32(1), i32(0), i32(0), i32(9), i32(2)";
    assert_eq!(attempt("", body, &[1, 2]).unwrap().words(DATA), [1, 9].map(Some));
}

#[test]
fn past_the_end_of_a_buffer_a_store_is_dropped_and_a_load_is_undefined() {
    let body = "
        %p: ptr<StorageBuffer, i32> = chain %data, i32(0), %x
        store %p, i32(7)
        %r: i32 = load %p
        store %own, %r";
    let outcome = attempt("", body, &[0, 2]).unwrap();
    assert_eq!(outcome.words(DATA), [Some(7), None]);
    assert_eq!(
        outcome.hazards[0].to_string(),
        "an access out of bounds, at `store` of `data` in invocation 1"
    );
}

#[test]
fn a_stray_store_makes_a_whole_variable_undefined() {
    let body = "
        %v: ptr<Function, vec2<i32>> = var vec2<i32>(1, 2)
        %p: ptr<Function, i32> = chain %v, %x
        store %p, i32(7)
        %all: vec2<i32> = load %v
        %r: i32 = extract %all, 0
        store %own, %r";
    let outcome = attempt("", body, &[0, 1, 2]).unwrap();
    assert_eq!(
        (outcome.words(DATA), hazards(&outcome)),
        (vec![Some(7), Some(1), None], vec![OutOfBounds])
    );
}

#[test]
fn a_column_of_a_row_major_matrix_is_strided() {
    let globals = "
        type $Block = struct<mat2<vec2<f32>>, array<i32, stride 8>> [Block, 0: Offset(4), 0: RowMajor, 0: MatrixStride(16), 1: Offset(32)]
        %blocks: ptr<StorageBuffer, array<$Block, 2>> = var [DescriptorSet(1), Binding(0)]";
    let body = "
        %block: ptr<StorageBuffer, $Block> = chain %blocks, i32(1)
        %column: ptr<StorageBuffer, vec2<f32>> = chain %block, i32(0), i32(1)
        store %column, vec2<f32>(0x1, 0x2)
        %r: i32 = array_length %block, 1
        store %own, %r";
    let (second, mut inputs) = (Binding { element: 1, ..Binding::new(1, 0) }, given(&[0]));
    inputs.set_words(second, &[0; 15]);
    let outcome = run(&compute(1, globals, body), &inputs, Limits::default()).unwrap();
    assert_eq!(outcome.words(second)[..8], [0, 0, 1, 0, 0, 0, 2, 0].map(Some));
    assert_eq!(outcome.words(DATA), [Some(3)]);
}

#[test]
fn addresses_lead_into_device_memory() {
    let body = "
        %address: i64 = u2u %x
        %base: ptr<PhysicalStorageBuffer, i32, stride 8> = address_to_pointer %address
        %p: ptr<PhysicalStorageBuffer, i32> = pointer_chain %base, i32(-1)
        store %p, i32(0x04030201)
        %r: i32 = pointer_to_address %p
        store %own, %r";
    let mut inputs = given(&[0x100c]);
    inputs.device.insert(0x1000, vec![0; 8]);
    let outcome = run(&compute(1, "", body), &inputs, Limits::default()).unwrap();
    assert_eq!(outcome.device[&0x1000], [0, 0, 0, 0, 1, 2, 3, 4].map(Some));
    assert_eq!(outcome.words(DATA), [Some(0x1004)]);
}

#[test]
fn workgroup_blocks_alias() {
    let globals = "
        type $Words = struct<i32> [Block, 0: Offset(0)]
        type $Halves = struct<i16> [Block, 0: Offset(2)]
        %words: ptr<Workgroup, $Words> = var
        %halves: ptr<Workgroup, $Halves> = var";
    let body = "
        %word: ptr<Workgroup, i32> = chain %words, i32(0)
        store %word, %x
        %half: ptr<Workgroup, i16> = chain %halves, i32(0)
        %high: i16 = load %half
        %r: i32 = u2u %high";
    assert_eq!(results(globals, body, &[0x1234_5678]), [Some(0x1234)]);
}

#[test]
fn a_buffer_that_was_not_given_is_named() {
    let stop = run(&compute(1, "", ""), &Default::default(), Limits::default()).unwrap_err();
    assert_eq!(stop.to_string(), "the buffer 0:0 is used, but was not given");
}

use umbrir_interpreter::{Inputs, Limits, run};

use crate::{DATA, compute, given, results};

/// One whole subgroup, and half of another.
const WORDS: [u32; 6] = [1, 2, 3, 4, 5, 6];

#[test]
fn reductions_and_scans_stay_within_a_subgroup() {
    let sum = |rest| results("", &format!("%r: i32 = group_iadd i32(3), %x, {rest}"), &WORDS);
    assert_eq!(sum("0"), [10, 10, 10, 10, 11, 11].map(Some));
    assert_eq!(sum("1"), [1, 3, 6, 10, 5, 11].map(Some));
    assert_eq!(sum("2"), [0, 1, 3, 6, 0, 5].map(Some));
    assert_eq!(sum("i32(2), 3"), [3, 3, 7, 7, 11, 11].map(Some));
}

#[test]
fn an_exclusive_scan_starts_at_the_identity() {
    let first = |op| results("", &format!("%r: i32 = {op} i32(3), %x, 2"), &[5])[0].unwrap();
    assert_eq!(
        ["group_smin", "group_smax", "group_umin", "group_imul"].map(first),
        [0x7fff_ffff, 1 << 31, u32::MAX, 1]
    );
}

#[test]
fn an_op_in_a_branch_sees_only_the_lanes_that_took_it() {
    let body = "
        %bit: i32 = iand %x, i32(1)
        %odd: bool = ine %bit, i32(0)
        %r: i32 = if %odd {
          %ballot: vec4<i32> = ballot i32(3), true
          %low: i32 = extract %ballot, 0
          yield %low
        } else {
          %first: i32 = broadcast_first i32(3), %x
          yield %first
        }";
    assert_eq!(results("", body, &WORDS), [0b101, 2, 0b101, 2, 1, 6].map(Some));
}

#[test]
fn reading_an_inactive_lane_is_undefined() {
    let read = |op, by| results("", &format!("%r: i32 = {op} i32(3), %x, i32({by})"), &WORDS);
    assert_eq!(read("lane_shuffle_down", 1), [Some(2), Some(3), Some(4), None, Some(6), None]);
    assert_eq!(read("lane_rotate", 3), [Some(4), Some(1), Some(2), Some(3), None, Some(5)]);
    assert_eq!(read("quad_swap", 1), [Some(3), Some(4), Some(1), Some(2), None, None]);
}

#[test]
fn ballots_reach_the_last_of_128_lanes() {
    let body = "
        %ballot: vec4<i32> = ballot i32(3), true
        %r: i32 = ballot_count i32(3), %ballot, 1
        store %own, %r";
    let inputs = Inputs { subgroup_size: 128, ..given(&[0; 128]) };
    let outcome = run(&compute(128, "", body), &inputs, Limits::default()).unwrap();
    assert_eq!(outcome.words(DATA), Vec::from_iter((1..=128).map(Some)));
}

#[test]
fn the_minimum_of_nothing_but_nans_is_undefined() {
    let body = "%f: f32 = bitcast %x\n%m: f32 = group_fmin i32(3), %f, 1\n%r: i32 = bitcast %m";
    let [nan, two] = [f32::NAN, 2.0].map(f32::to_bits);
    assert_eq!(results("", body, &[nan, two, nan]), [None, Some(two), Some(two)]);
}

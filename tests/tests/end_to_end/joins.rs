//! lavapipe cannot judge `run/joins.spvasm`, which it miscompiles, so the same function in Rust does.

use umbrir_driver_glue::load;
use umbrir_interpreter::{Binding, Inputs, Limits, run};
use umbrir_tests::fixture;

use crate::{after, pass_lists};

fn join_early(x: u32) -> u32 {
    match x & 7 {
        1 => x * 3,
        0 | 2 => x * 3 + 7,
        _ => (x >> 1) + 7,
    }
}

fn arm_into_arm(y: u32) -> u32 {
    match y & 3 {
        0 => y << 3,
        3 => !y << 3,
        _ => !y,
    }
}

#[test]
fn arms_that_join_early_compute_what_their_blocks_say() {
    let (binding, words) = (Binding::new(0, 0), Vec::from_iter(0..64));
    let expected: Vec<_> =
        words.iter().map(|&x| Some((join_early(x) * 7) ^ arm_into_arm(x))).collect();
    let mut inputs = Inputs::default();
    inputs.set_words(binding, &words);
    for passes in pass_lists() {
        let spirv = after(passes, &fixture("run/joins.spvasm"));
        let (module, _) = load(bytemuck::cast_slice(&spirv)).unwrap();
        let outcome = run(&module, &inputs, Limits::default()).unwrap();
        assert_eq!(outcome.words(binding), expected, "after `{passes}`");
    }
}

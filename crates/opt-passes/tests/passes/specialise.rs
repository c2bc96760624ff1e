use umbrir_opt_passes::opt::specialise::{self, SpecError, SpecValue, Specialisation};

use crate::{check, parse};

fn values(list: &[(u32, &str)], freeze: bool) -> Specialisation {
    Specialisation {
        values: list.iter().map(|&(id, text)| (id, text.parse().unwrap())).collect(),
        freeze,
    }
}

const SYMBOLIC: &str = r#"%n: s32 = spec_const 4, 0 [name("n"), SpecId(0)]
                          %k: f32 = spec_const 0, 0 [name("k"), SpecId(1)]
                          %twice: s32 = imul %n, i32(2) [name("twice")]
                          %pair: vec2<f32> = construct %k, f32(1.0) [name("pair")]
                          %v: ptr<Private, array<f32, %twice>> = var"#;

#[test]
fn some_constants_are_fixed_and_the_others_stay_symbolic() {
    let fixed = SYMBOLIC
        .replace(r#"spec_const 4, 0 [name("n"), SpecId(0)]"#, r#"const 3, 0 [name("n")]"#)
        .replace("imul %n, i32(2)", "const 6, 0");
    check(
        |module| specialise::run(module, &values(&[(0, "3"), (9, "true")], false)).unwrap(),
        SYMBOLIC,
        &fixed,
    );
}

#[test]
fn freezing_takes_the_defaults() {
    check(
        |module| specialise::run(module, &values(&[(1, "2")], true)).unwrap(),
        SYMBOLIC,
        r#"%n: s32 = const 4, 0 [name("n")]
           %k: f32 = const 0x40000000, 0 [name("k")]
           %twice: s32 = const 8, 0 [name("twice")]
           %pair: vec2<f32> = composite %k, f32(1.0) [name("pair")]
           %v: ptr<Private, array<f32, %twice>> = var"#,
    );
}

#[test]
fn a_value_that_does_not_suit_the_module_is_refused() {
    for (id, text, error) in [
        (0, "0.5", SpecError::Mismatch(0)),
        (0, "4294967296", SpecError::Mismatch(0)),
        (1, "true", SpecError::Mismatch(1)),
        (0, "0", SpecError::Length),
        (0, "-1", SpecError::Length),
    ] {
        assert_eq!(
            specialise::run(&mut parse(SYMBOLIC), &values(&[(id, text)], false)),
            Err(error)
        );
    }
    let sized = "%x: i32 = spec_const 1, 0 [SpecId(0)]\nmode @f LocalSizeId %x, i32(1), i32(1)\nfn @f() { return }";
    assert_eq!(
        specialise::run(&mut parse(sized), &values(&[(0, "0")], false)),
        Err(SpecError::EmptyWorkgroup)
    );
    assert_eq!("four".parse::<SpecValue>(), Err(SpecError::Syntax("four".into())));
}

use umbrir_opt_passes::opt::localise;

use crate::{check, declines};

#[test]
fn each_entry_point_gets_its_own_variable() {
    let body = |declaration: &str, class: &str| {
        format!(
            "{{\n{declaration}\n%p: ptr<{class}, f32> = chain %v, i32(1)\nstore %p, f32(1.0)\nreturn\n}}"
        )
    };
    let (private, local) = (
        body("", "Private"),
        body("%v: ptr<Function, vec2<f32>> = var vec2<f32>(2.0, 3.0)", "Function"),
    );
    check(
        localise::run,
        &format!(
            r#"%v: ptr<Private, vec2<f32>> = var vec2<f32>(2.0, 3.0)
               entry Vertex @a "a" %v
               entry Fragment @b "b" %v
               fn @a() {private}
               fn @b() {private}"#
        ),
        &format!(
            r#"entry Vertex @a "a"
               entry Fragment @b "b"
               fn @a() {local}
               fn @b() {local}"#
        ),
    );
}

#[test]
fn a_variable_that_another_function_sees_stays() {
    for (helper, call) in [("() {\nstore %v, f32(1.0)", ""), ("(%p: ptr<Private, f32>) {", "%v")] {
        declines(
            localise::run,
            &format!(
                r#"%v: ptr<Private, f32> = var
                   entry Vertex @main "main"
                   fn @helper{helper}
                     return
                   }}
                   fn @main() {{
                     call @helper {call}
                     return
                   }}"#
            ),
        );
    }
}

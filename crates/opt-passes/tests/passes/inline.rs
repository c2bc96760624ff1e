use umbrir_ir_core::{Module, Op, Progress};
use umbrir_opt_passes::opt::inline::{self, Options};
use umbrir_opt_passes::opt::{dead_code, promote, simplify};

use crate::{check, declines, parse};

fn run(module: &mut Module) -> Progress {
    inline::run(module, Options::DEFAULT)
}

const MAIN: &str = r#"fn @main(%c: bool) -> i32 [LinkageAttributes("main", 0)]"#;

#[test]
fn each_call_gets_fresh_variables_and_writes_through_its_pointers() {
    check(
        run,
        &format!(
            "fn @set(%out: ptr<Function, i32>) {{
               %own: ptr<Function, i32> = var i32(5)
               copy_memory %out, %own
               return
             }}
             {MAIN} {{
               %v: ptr<Function, i32> = var
               call @set %v
               call @set %v
               return i32(0)
             }}"
        ),
        &format!(
            "{MAIN} {{
               %v: ptr<Function, i32> = var
               %a: ptr<Function, i32> = var i32(5)
               copy_memory %v, %a
               %b: ptr<Function, i32> = var i32(5)
               copy_memory %v, %b
               return i32(0)
             }}"
        ),
    );
}

#[test]
fn a_return_from_a_loop_leaves_it_and_then_the_function() {
    check(
        |module| {
            run(module)
                | promote::run(module).progress
                | simplify::run(module, false)
                | dead_code::run(module).progress
        },
        &format!(
            "fn @find(%c: bool) -> i32 {{
               loop {{
                 %found: bool = is_helper
                 if %found {{ return i32(1) }} else {{ yield }}
                 break if %c
                 continue
               }} continuing {{ repeat }}
               demote
               return i32(2)
             }}
             {MAIN} {{
               %r: i32 = call @find %c
               return %r
             }}"
        ),
        &format!(
            "{MAIN} {{
               %r: i32 = switch i32(0) {{
                 case default {{
                   %returned: bool = loop {{
                     %found: bool = is_helper
                     break true if %found
                     break false if %c
                     continue
                   }} continuing {{ repeat }}
                   leave i32(1) if %returned
                   demote
                   leave i32(2)
                 }}
               }}
               return %r
             }}"
        ),
    );
}

#[test]
fn dont_inline_and_imports_stay_calls() {
    for helper in ["hints(2) { return }", r#"[LinkageAttributes("helper", 1)]"#] {
        declines(
            run,
            &format!("fn @helper() {helper}\n{MAIN} {{\ncall @helper\nreturn i32(0)\n}}"),
        );
    }
}

#[test]
fn a_discard_stays_out_of_a_continuing_region() {
    declines(
        run,
        &format!(
            "fn @clip(%c: bool) {{
               if %c {{ kill }} else {{ yield }}
               return
             }}
             {MAIN} {{
               loop {{ continue }} continuing {{
                 call @clip %c
                 repeat
               }}
               unreachable
             }}"
        ),
    );
}

#[test]
fn growth_stays_within_the_budget() {
    let level = |n: u32| format!("fn @f{n}() {{\ncall @f{0}\ncall @f{0}\nreturn\n}}\n", n - 1);
    let levels: String = (1..=60).map(level).collect();
    let mut module = parse(&format!(
        "fn @f0() {{\ndemote\nreturn\n}}\n{levels}{MAIN} {{\ncall @f60\nreturn i32(0)\n}}"
    ));
    inline::run(&mut module, Options { growth: 2, ..Options::DEFAULT });
    assert_eq!(module.verify(), Ok(()));
    let ops: Vec<_> =
        module.functions.iter().flat_map(|&it| module.body(it)).map(|it| module.op(it)).collect();
    assert!(ops.contains(&Op::Call) && ops.iter().filter(|&&op| op == Op::Demote).count() > 100);
    assert!(ops.len() < 3 * 1024, "{}", ops.len());
}

#[test]
fn for_size_a_large_function_with_several_calls_stays() {
    let small = |module: &mut Module| {
        inline::run(module, Options { only_shrinking: true, ..Options::DEFAULT })
    };
    let helper = |size| format!("fn @helper() {{\n{}return\n}}\n", "demote\n".repeat(size));
    let main = |body: &str| format!("{MAIN} {{\n{body}\n{body}\nreturn i32(0)\n}}");
    check(small, &(helper(1) + &main("call @helper")), &main("demote"));
    declines(small, &(helper(20) + &main("call @helper")));
}

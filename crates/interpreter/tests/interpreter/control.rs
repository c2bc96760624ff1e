use umbrir_interpreter::{Limits, Stop, run};
use umbrir_ir_core::limits::NESTING;

use crate::{DATA, attempt, compute, given, results};

#[test]
fn each_lane_leaves_a_loop_with_its_own_values() {
    let swaps = "
        loop (%n: i32 = i32(0), %a: i32 = i32(10), %b: i32 = i32(20)) {
          %done: bool = ieq %n, %x
          break if %done
          continue
        } continuing {
          %next: i32 = iadd %n, i32(1)
          repeat %next, %b, %a
        }
        %last: i32 = escape %a
        %count: i32 = escape %n
        %r: i32 = iadd %last, %count";
    assert_eq!(results("", swaps, &[0, 3, 2, 1, 5]), [10, 23, 12, 21, 25].map(Some));
}

#[test]
fn cases_fall_through_a_default_in_the_middle() {
    let body = "
        %r: i32 = switch %x {
          case 1 {
            fallthrough i32(100)
          }
          case default (%p: i32 = i32(0)) {
            %q: i32 = iadd %p, i32(10)
            %big: bool = ugt %x, i32(5)
            leave %q if %big
            fallthrough %q
          }
          case 2, 3 (%s: i32 = i32(0)) {
            %t: i32 = iadd %s, i32(1)
            leave %t
          }
        }";
    assert_eq!(results("", body, &[1, 2, 4, 9, 3]), [111, 1, 11, 10, 1].map(Some));
}

#[test]
fn lanes_that_return_early_rejoin_after_the_call() {
    let halve = "
        fn @halve(%v: i32) -> i32 {
          %small: bool = ult %v, i32(2)
          if %small {
            return i32(7)
          } else {
            yield
          }
          %half: i32 = ushr %v, i32(1)
          return %half
        }";
    let body = "%h: i32 = call @halve %x\n%r: i32 = group_iadd i32(3), %h, 0";
    assert_eq!(results(halve, body, &[0, 8, 1, 20]), [Some(28); 4]);
}

#[test]
fn the_deepest_nesting_and_a_long_chain_of_calls_need_no_stack() {
    let open = "if true {\n".repeat(NESTING);
    let close = "yield\n} else {\nyield\n}\n".repeat(NESTING);
    let link =
        |n: u32| format!("fn @f{}() -> i32 {{\n%v: i32 = call @f{n}\nreturn %v\n}}\n", n + 1);
    let chain = format!(
        "fn @f0() -> i32 {{\nreturn i32(9)\n}}\n{}",
        String::from_iter((0..5000).map(link))
    );
    let body = format!("{open}%r: i32 = call @f5000\nstore %own, %r\n{close}");
    let outcome = run(&compute(1, &chain, &body), &given(&[0]), Limits::default()).unwrap();
    assert_eq!(outcome.words(DATA), [Some(9)]);
}

#[test]
fn an_endless_loop_stops_at_the_step_limit() {
    let endless = "loop {\ncontinue\n} continuing {\nrepeat\n}";
    assert_eq!(attempt("", endless, &[0]), Err(Stop::StepLimit(100_000)));
}

#[test]
fn branching_on_an_undefined_value_is_undefined_behaviour() {
    let stop = attempt("", "if bool(undef) {\nyield\n} else {\nyield\n}", &[0]).unwrap_err();
    assert_eq!(stop.to_string(), "undefined behaviour: `if` branches on an undefined value");
}

#[test]
fn what_cannot_be_run_is_named() {
    let stop = attempt("", "%t: i64 = opaque OpReadClockKHR i32(3)", &[0]).unwrap_err();
    assert_eq!(stop.to_string(), "the interpreter cannot run OpReadClockKHR");
}

#[test]
fn a_workgroup_or_variable_of_absurd_size_is_refused() {
    let stop = run(&compute(1 << 30, "", ""), &given(&[0]), Limits::default()).unwrap_err();
    assert!(matches!(stop, Stop::Invalid(_)), "{stop}");
    for ty in ["array<array<i32, 2000000000>, 2000000000>", "array<$Empty, 2000000000>"] {
        let variable = format!("%v: ptr<Function, {ty}> = var");
        assert_eq!(attempt("type $Empty = struct<>", &variable, &[0]), Err(Stop::MemoryLimit));
    }
}

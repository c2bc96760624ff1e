//! Lists of passes.

use umbrir_driver_glue::{Pipeline, PipelineError, load};

const SOURCE: &str = r#"entry GLCompute @main "main"
fn @twice() {
  demote
  return
}
fn @main() {
  %x: i32 = iadd i32(1), i32(2)
  call @twice
  call @twice
  return
}"#;

fn passes_that_changed(list: &str) -> Vec<&'static str> {
    let mut names = Vec::new();
    list.parse::<Pipeline>()
        .unwrap()
        .run_observed(&mut load(SOURCE.as_bytes()).unwrap().0, |name, _| names.push(name));
    names
}

#[test]
fn passes_run_in_order_with_their_options() {
    assert_eq!(passes_that_changed("fold, inline"), ["fold", "inline"]);
    assert_eq!(passes_that_changed("inline( growth = 0, ),fold,"), ["fold"]);
    assert_eq!(passes_that_changed("optimize"), ["inline", "simplify"]);
    assert!(passes_that_changed("").is_empty());
}

#[test]
fn a_mistake_in_the_list_is_named() {
    let error = |list: &str| list.parse::<Pipeline>().unwrap_err();
    assert_eq!(error("fold,flod"), PipelineError::UnknownPass("flod".into()));
    assert_eq!(error("fold(fast)"), PipelineError::UnknownOption("fold", "fast".into()));
    assert_eq!(error("inline(growth)"), PipelineError::BadValue("growth"));
    assert_eq!(error("inline(growth=1"), PipelineError::Syntax("inline(growth=1".into()));
}

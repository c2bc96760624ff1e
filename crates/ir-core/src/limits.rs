//! What a module may not exceed. Where SPIR-V sets a universal limit, it is that one.

/// SPIR-V ids are below this.
pub const ID_BOUND: u32 = 4_194_303;
/// How deeply `if`, `loop` and `switch` may nest within a function.
pub const NESTING: usize = 1023;
/// How deeply types may nest, counting every level of struct, array and pointer.
pub const TYPE_DEPTH: u16 = 300;
/// How many selectors one `switch` may list.
pub const CASES: usize = 16_383;

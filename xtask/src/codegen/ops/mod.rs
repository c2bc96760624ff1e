//! The op table. One row gives an op's documentation, types, effects, SPIR-V form and value.

#[rustfmt::skip]
mod float;
#[rustfmt::skip]
mod image;
#[rustfmt::skip]
mod integer;
#[rustfmt::skip]
mod memory;
pub mod row;
#[rustfmt::skip]
mod structure;
#[rustfmt::skip]
mod subgroup;

pub fn table() -> row::Table {
    let mut ops = row::Table::default();
    for define in [
        structure::define,
        integer::define,
        float::define,
        memory::define,
        image::define,
        subgroup::define,
    ] {
        define(&mut ops);
    }
    ops
}

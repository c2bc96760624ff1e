//! Each property on a few fixed seeds. `cargo xtask soak` tries as many as there is time for.

use std::ops::Range;

use umbrir_properties::{Property, Search, Validation};

fn holds(property: Property, seeds: Range<u64>) {
    let search = Search::new(property, Validation::OFF);
    for seed in seeds {
        if let Err(failure) = search.try_seed(seed) {
            panic!("{}\n\n{failure}", failure.listing());
        }
    }
}

#[test]
fn the_reader_agrees_with_the_plain_form() {
    holds(Property::Reader, 0..24);
}

#[test]
fn each_pass_alone_keeps_the_results() {
    holds(Property::EachPass, 100..108);
}

#[test]
fn passes_in_any_order_keep_the_results() {
    holds(Property::AnyOrder, 200..224);
}

#[test]
fn the_pipeline_keeps_the_results() {
    holds(Property::Pipeline, 300..324);
}

#[test]
fn the_spirv_trip_keeps_the_results() {
    holds(Property::SpirvTrip, 400..416);
}

#[test]
fn the_text_trip_loses_nothing() {
    holds(Property::TextTrip, 500..512);
}

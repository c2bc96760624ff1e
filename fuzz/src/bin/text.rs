//! Any text as the text form.

#![no_main]

use umbrir_driver_glue::ir::text;

libfuzzer_sys::fuzz_target!(|source: &str| {
    if let Ok(module) = text::parse(source) {
        umbrir_fuzz::exercise(module).for_each(drop);
    }
});

//! Any bytes as SPIR-V. What is written must be readable again.

#![no_main]

use umbrir_driver_glue::load;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_text = str::from_utf8(bytes).is_ok_and(umbrir_driver_glue::ir::text::is_text_form);
    if !is_text && let Ok((module, _)) = load(bytes) {
        for words in umbrir_fuzz::exercise(module) {
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            load(&bytes).expect("the writer's output can be read");
        }
    }
});

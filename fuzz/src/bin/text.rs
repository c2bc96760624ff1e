//! Any text as the text form.

#![no_main]

use umbrir_driver_glue::ir::text;
use umbrir_fuzz::mutate;

libfuzzer_sys::fuzz_target!(|source: &str| {
    if let Ok(module) = text::parse(source) {
        umbrir_fuzz::exercise(module).for_each(drop);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::or_bytes(data, (size, max_size, seed), |bytes, rng| {
        let source = String::from_utf8_lossy(bytes);
        let mut lines: Vec<Vec<_>> =
            source.lines().map(|it| it.split_whitespace().collect()).collect();
        mutate::statements(&mut lines, rng);
        lines.iter().flat_map(|line| (line.join(" ") + "\n").into_bytes()).collect()
    })
});

//! Any bytes as SPIR-V. What is written must be readable again.

#![no_main]

use umbrir_driver_glue::load;
use umbrir_fuzz::mutate;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let is_text = str::from_utf8(bytes).is_ok_and(umbrir_driver_glue::ir::text::is_text_form);
    if !is_text && let Ok((module, _)) = load(bytes) {
        for words in umbrir_fuzz::exercise(module) {
            let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            load(&bytes).expect("the writer's output can be read");
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate::or_bytes(data, (size, max_size, seed), |bytes, rng| {
        let words: Vec<u32> =
            bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect();
        let (header, mut rest) = words.split_at(words.len().min(5));
        let mut instructions = Vec::new();
        while let Some(first) = rest.first() {
            let instruction;
            (instruction, rest) = rest.split_at(((first >> 16) as usize).clamp(1, rest.len()));
            instructions.push(instruction.to_vec());
        }
        mutate::statements(&mut instructions, rng);
        for instruction in instructions.iter_mut().filter(|it| !it.is_empty()) {
            instruction[0] = (instruction.len() as u32) << 16 | instruction[0] & 0xffff;
        }
        header.iter().chain(instructions.iter().flatten()).flat_map(|it| it.to_le_bytes()).collect()
    })
});

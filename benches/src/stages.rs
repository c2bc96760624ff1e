//! Criterion benchmarks of the reader, each pass and the writer. One iteration takes every module
//! through a stage, and throughput counts the input's SPIR-V instructions, so that stages add up.

use std::env;
use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use umbrir_driver_glue::ir::Module;
use umbrir_driver_glue::{Options, Pipeline, optimize, to_spirv};
use umbrir_spirv_frontend::read;
use umbrir_tests::{instruction_count, modules_in, shaders};

/// One round of the default pipeline. Each pass is timed on what those before it leave.
const ROUND: &str = "legalise inline localise split promote simplify dead-code \
                     tables reshape unroll vectorise hoist dead-globals";

fn main() {
    let inputs = modules_in(&env::var_os("UMBRIR_BENCH_MODULES").map_or_else(shaders, Into::into));
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("stages");
    let instructions: usize = inputs.iter().map(|it| instruction_count(&it.words)).sum();
    group.throughput(Throughput::Elements(instructions as u64));

    let mut modules: Vec<Module> = Vec::new();
    for input in &inputs {
        modules
            .push(read(&input.words).unwrap_or_else(|error| panic!("{}: {error}", input.name)).0);
    }

    group.bench_function("read", |b| b.iter(|| each(&inputs, |it| read(&it.words))));
    for name in ROUND.split(' ') {
        let pass: Pipeline = name.parse().expect("the pass exists");
        let run = |modules: &mut Vec<Module>| each(modules, |module| pass.run(module));
        group.bench_function(name, |b| {
            b.iter_batched_ref(|| modules.clone(), run, BatchSize::PerIteration);
        });
        run(&mut modules);
    }
    group.bench_function("write", |b| b.iter(|| each(&modules, to_spirv)));

    let options = Options::default();
    group.bench_function("whole", |b| b.iter(|| each(&inputs, |it| optimize(&it.words, &options))));
    group.finish();
    criterion.final_summary();
}

fn each<T, R>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R) {
    for item in items {
        black_box(work(black_box(item)));
    }
}

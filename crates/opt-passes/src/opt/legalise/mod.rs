//! Makes valid Vulkan SPIR-V of what HLSL compilers write before they optimise.
//!
//! HLSL copies resources like any other value, but Vulkan wants each use to name the global
//! variable. So the functions involved are inlined, and the variables that hold resources are split
//! and promoted even where that makes phis. A phi that always gives the same resource is then
//! replaced by it. One that really chooses goes back into memory, so the pass leaves no phi of a
//! resource behind, and can be run again once other passes have made more branches constant.

mod calls;
mod casts;
mod copies;
mod counters;
mod offsets;
mod place;
mod resources;
mod spill;
mod webs;

use umbrir_ir_core::{Module, Op, Progress, Walk};

use self::resources::Resources;
use self::spill::Spilled;
use super::{dead_code, localise, promote, simplify, split};

/// Runs the pass. A module that Vulkan allows is only looked at.
pub fn run(m: &mut Module) -> Progress {
    let Some(offenders) = resources::offenders(m) else { return Progress(false) };
    // Inlining can only add exits to labels that pass no resources.
    spill::run(m, Spilled::All);
    calls::inline(m, &offenders);
    casts::remove(m);
    counters::lay_out(m);
    let copies = copies::isolate(m);
    // The chains that this leaves unused would keep their variables whole.
    dead_code::run(m);
    localise::run(m);

    spill::divide_accesses(m, &copies);
    split::run(m);
    promote_resources(m);
    simplify::run(m, false);
    dead_code::run(m);

    spill::run(m, Spilled::All);
    webs::resolve(m);
    promote_resources(m);
    copies::forward(m, &copies);
    offsets::make_constant(m);
    dead_code::run(m);
    spill::run(m, Spilled::Choices);
    Progress(true)
}

fn promote_resources(m: &mut Module) {
    let resources = Resources::new(m);
    // Copying a struct reads its unassigned members too, which would keep a pointer in memory.
    m.each_function(|m, function| {
        let mut walk = Walk::region(m, function);
        while let Some(inst) = walk.next(m) {
            if m.op(inst) == Op::Var && m.args(inst).is_empty() && resources.are_behind(m, inst) {
                let (_, ty) = m.pointer(inst).expect("a variable is a pointer");
                let (undef, next) = (m.undef(ty), m.next(inst));
                m.before(next).store(inst, undef, &[], &[]);
            }
        }
        Progress(true)
    });
    promote::with_phis_of(m, |ty| resources.are_in(ty));
}

//! Whether one outcome refines another.

use std::collections::BTreeMap;
use std::fmt::Display;

use umbrir_ir_core::Class;
use umbrir_ir_core::eval::{IntoLane, Lane};

use crate::outcome::little_endian;
use crate::values::is_nan;
use crate::{Bytes, Event, HazardKind, Image, Inputs, Outcome, Scalar, Slot};

/// How many defined values a run left that were not there before it.
pub fn observed(inputs: &Inputs, outcome: &Outcome) -> usize {
    let before = inputs.buffers.values().chain(inputs.device.values());
    let after = outcome.buffers.values().chain(outcome.device.values());
    let words = before.zip(after).flat_map(|(old, new)| old.chunks(4).zip(new.chunks(4)));
    let is_changed = |(old, new): &(&[u8], &[Option<u8>])| {
        old.iter().zip(*new).any(|(&old, new)| new.is_some_and(|new| new != old))
    };
    let texels = outcome.images.values().flat_map(|image| image.texels.values());
    let events = outcome.events.values().flatten().map(|event| match event {
        Event::Vertex { outputs, .. } => 1 + outputs.len(),
        _ => 1,
    });
    outcome.outputs.len()
        + words.filter(is_changed).count()
        + texels.flatten().flatten().count()
        + events.sum::<usize>()
}

/// The first thing that `second` does which `first` does not allow.
pub fn difference(first: &Outcome, second: &Outcome) -> Option<String> {
    let new_hazard = || {
        let hazard = second.hazards.iter().find(|it| it.kind != HazardKind::AtomicOrder)?;
        first.hazards.is_empty().then(|| format!("only the second module has {hazard}"))
    };
    events(&first.events, &second.events)
        .or_else(|| outputs(&first.outputs, &second.outputs))
        .or_else(|| {
            first
                .buffers
                .iter()
                .find_map(|(at, it)| bytes(format_args!("buffer {at}"), it, &second.buffers[at]))
        })
        .or_else(|| {
            first.device.iter().find_map(|(at, it)| {
                bytes(format_args!("the memory at {at:#x}"), it, &second.device[at])
            })
        })
        .or_else(|| {
            first
                .images
                .iter()
                .find_map(|(at, it)| texels(format_args!("image {at}"), it, &second.images[at]))
        })
        .or_else(new_hazard)
}

fn describe(what: impl Display, first: impl Display, second: Option<impl Display>) -> String {
    let second = second.map_or("undefined".into(), |it| it.to_string());
    format!("{what} is {first} in the first module and {second} in the second")
}

/// Whether a word of unknown type may become another. The bits of a NaN that arithmetic made are
/// the hardware's choice, so it stands for any NaN.
fn allows(first: Lane, second: Lane) -> bool {
    let is_word_nan = |bits: u64| bits <= u32::MAX.into() && is_nan(bits, 32);
    let both_nan = [first, second].iter().all(|it| it.is_some_and(is_word_nan));
    first.is_none()
        || first == second
        || both_nan && [first, second].contains(&f64::NAN.into_lane(32))
}

fn outputs(first: &BTreeMap<Slot, Scalar>, second: &BTreeMap<Slot, Scalar>) -> Option<String> {
    let is_nan = |it: &Scalar| it.class == Class::Float && is_nan(it.bits, it.width);
    first.iter().find_map(|(slot, first)| {
        let second = second.get(slot);
        let agrees = second.is_some_and(|it| {
            allows(Some(first.bits), Some(it.bits)) || is_nan(first) && is_nan(it)
        });
        (!agrees).then(|| describe(format_args!("the output at {slot}"), first, second))
    })
}

fn events(first: &BTreeMap<u32, Vec<Event>>, second: &BTreeMap<u32, Vec<Event>>) -> Option<String> {
    let name = |event: Option<&Event>| event.map_or("nothing".into(), |it| format!("that it {it}"));
    first.keys().chain(second.keys()).find_map(|invocation| {
        let [first, second] =
            [first, second].map(|it| it.get(invocation).map_or(&[][..], Vec::as_slice));
        (0..first.len().max(second.len())).find_map(|index| {
            match (first.get(index), second.get(index)) {
                (
                    Some(Event::Vertex { stream: a, outputs: first }),
                    Some(Event::Vertex { stream: b, outputs: second }),
                ) if a == b => outputs(first, second)
                    .map(|difference| format!("at emit {index}, {difference}")),
                (
                    Some(Event::Print { format: a, values: first }),
                    Some(Event::Print { format: b, values: second }),
                ) if (a, first.len()) == (b, second.len())
                    && first.iter().zip(second).all(|(&a, &b)| allows(a, b)) =>
                {
                    None
                }
                (first, second) => (first != second).then(|| {
                    describe(
                        format_args!("event {index} of invocation {invocation}"),
                        name(first),
                        Some(name(second)),
                    )
                }),
            }
        })
    })
}

fn bytes(name: impl Display, first: &Bytes, second: &Bytes) -> Option<String> {
    if first == second {
        return None;
    }
    let hex = |word: &[Option<u8>]| {
        let digits =
            word.iter().rev().map(|byte| byte.map_or("??".into(), |it| format!("{it:02x}")));
        format!("0x{}", digits.collect::<String>())
    };
    let differs = |first: &[Option<u8>], second: &[Option<u8>]| {
        first.iter().zip(second).any(|(first, second)| first.is_some() && first != second)
            && little_endian(first).is_none_or(|it| !allows(Some(it), little_endian(second)))
    };
    let mut words = first.chunks(4).zip(second.chunks(4)).enumerate();
    let (index, (first, second)) = words.find(|(_, (first, second))| differs(first, second))?;
    Some(describe(format_args!("word {index} of {name}"), hex(first), Some(hex(second))))
}

fn texels(name: impl Display, first: &Image, second: &Image) -> Option<String> {
    first.texels.keys().chain(second.texels.keys()).find_map(|&index| {
        let (first, second) = (first.texel(index), second.texel(index));
        let channel = (0..4).find(|&channel| !allows(first[channel], second[channel]))?;
        let [first, second] =
            [first, second].map(|it| it[channel].map(|bits| format!("{bits:#x}")));
        Some(describe(format_args!("channel {channel} of texel {index} of {name}"), first?, second))
    })
}

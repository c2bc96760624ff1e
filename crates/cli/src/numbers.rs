//! The numbers and lists of numbers that `run` and `check` are given.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use umbrir_driver_glue::interpreter::{Binding, Scalar, spec_constant};
use umbrir_driver_glue::ir::eval::IntoLane;
use umbrir_driver_glue::ir::{Class, Module};

use crate::files;

/// The most bytes that a list may stand for.
const SIZE_LIMIT: usize = 256 << 20;

/// Splits `KEY=REST`.
pub fn assignment<Key: FromStr<Err: Display>>(text: &str) -> Result<(Key, String)> {
    let (key, rest) = text.split_once('=').context("there is no `=`")?;
    Ok((key.parse().map_err(|error| anyhow!("`{key}`: {error}"))?, rest.into()))
}

/// Splits `SET:BINDING=REST` or `SET:BINDING[ELEMENT]=REST`.
pub fn binding(text: &str) -> Result<(Binding, String)> {
    let (key, rest) = assignment::<String>(text)?;
    let parse = || {
        let (set, binding) = key.split_once(':')?;
        let indexed = binding.strip_suffix(']').and_then(|it| it.split_once('['));
        let (binding, element) = indexed.unwrap_or((binding, "0"));
        Some(Binding {
            element: element.parse().ok()?,
            ..Binding::new(set.parse().ok()?, binding.parse().ok()?)
        })
    };
    Ok((parse().with_context(|| format!("`{key}` is not of the form SET:BINDING"))?, rest))
}

/// A number of a given type. Hexadecimal gives the bits, even of a float.
fn typed(text: &str, class: Class, width: u8) -> Option<Scalar> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let whole = match (digits.strip_prefix("0x"), class) {
        (Some(hex), _) => sign * i128::from(u64::from_str_radix(hex, 16).ok()?),
        (_, Class::Float) => text.parse::<f64>().ok()?.into_lane(width)?.into(),
        (_, Class::Bool) => text.parse().or_else(|_| text.parse::<bool>().map(i128::from)).ok()?,
        _ => text.parse().ok()?,
    };
    let bits = (whole as u64).into_lane(width)?;
    (-1 << (width - 1)..1 << width).contains(&whole).then_some(Scalar { class, width, bits })
}

/// A number such as `7`, `-0x10`, `1.5` or `200u8`. Without a suffix it has 32 bits.
pub fn scalar(text: &str) -> Result<Scalar> {
    let kinds: &[char] = if text.contains("0x") { &['i', 'u'] } else { &['i', 'u', 'f'] };
    let suffixed = text.rfind(kinds).and_then(|at| Some((at, text[at + 1..].parse().ok()?)));
    let scalar = match suffixed {
        Some((at, width @ (16 | 32 | 64))) if text[at..].starts_with('f') => {
            typed(&text[..at], Class::Float, width)
        }
        Some((at, width @ (8 | 16 | 32 | 64))) if !text[at..].starts_with('f') => {
            typed(&text[..at], Class::Int, width)
        }
        _ if text.parse::<i128>().is_ok() || text.contains("0x") => typed(text, Class::Int, 32),
        _ => typed(text, Class::Float, 32),
    };
    scalar.with_context(|| format!("`{text}` is not a number that fits its type"))
}

/// The bytes of a list whose items are `NUMBER`, `NUMBER*COUNT` or `@FILE`, packed with no padding.
pub fn bytes(list: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for item in list.split_terminator(',').map(str::trim) {
        if let Some(path) = item.strip_prefix('@') {
            bytes.extend(files::read(Path::new(path))?);
            continue;
        }
        let (number, count) = item.split_once('*').unwrap_or((item, "1"));
        let count: usize = count.parse().with_context(|| format!("`{count}` is not a count"))?;
        let Scalar { width, bits, .. } = scalar(number)?;
        let one = &bits.to_le_bytes()[..usize::from(width / 8)];
        let size = count.saturating_mul(one.len()).saturating_add(bytes.len());
        ensure!(size <= SIZE_LIMIT, "a list may stand for {SIZE_LIMIT} bytes at most");
        bytes.extend(one.repeat(count));
    }
    Ok(bytes)
}

/// The bits of a number, read as the type of the specialisation constant that it is for.
pub fn spec_value(module: &Module, id: u32, text: &str) -> Result<u64> {
    let Some(constant) = spec_constant(module, id) else {
        bail!("the module has no specialisation constant {id}");
    };
    let ty = &module[module.ty(constant)];
    let value = typed(text, ty.class, ty.bits);
    Ok(value.with_context(|| format!("`{text}` does not fit specialisation constant {id}"))?.bits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_packs_words_typed_numbers_and_repeats() {
        assert_eq!(bytes("-2,0x1f32").unwrap(), [0xfe, 0xff, 0xff, 0xff, 0x32, 0x1f, 0, 0]);
        assert_eq!(bytes("1.0,-inf").unwrap(), [0, 0, 0x80, 0x3f, 0, 0, 0x80, 0xff]);
        assert_eq!(bytes("1f16,0xffu8*2,-1i16").unwrap(), [0, 0x3c, 0xff, 0xff, 0xff, 0xff]);
    }

    #[test]
    fn a_number_that_does_not_fit_is_refused() {
        for list in
            ["256u8", "4294967296", "-2147483649", "1.5i32", "1f8", "x", "1*x", "0*999999999"]
        {
            assert!(bytes(list).is_err(), "{list}");
        }
    }
}

//! Mutations of whole statements and operands, which get past a parser far more often than those
//! of bytes do.

use fastrand::Rng;

/// An instruction as words, or a line as tokens.
pub type Statement<T> = Vec<T>;

/// Deletes, copies or moves a statement, or deletes, adds or replaces an operand.
pub fn statements<T: Clone>(all: &mut Vec<Statement<T>>, rng: &mut Rng) {
    if all.is_empty() {
        return;
    }
    let at = rng.usize(..all.len());
    let other = rng.usize(at.saturating_sub(20)..all.len().min(at + 20));
    let (column, donor) = (rng.usize(..all[at].len().max(1)), rng.choice(&all[other]).cloned());
    match (rng.u8(..8), donor) {
        (0, _) => drop(all.remove(at)),
        (1, _) => all.insert(other, all[at].clone()),
        (2, _) => all.swap(at, other),
        _ if all[at].is_empty() => {}
        (3, _) => drop(all[at].remove(column)),
        (4, Some(donor)) => all[at].insert(column, donor),
        (5, Some(donor)) => all[at][column] = donor,
        // What stands in the same place is likely to be of the same kind.
        _ => {
            if let Some(donor) = all[other].get(column).cloned() {
                all[at][column] = donor;
            }
        }
    }
}

/// Half of the time, replaces the input with what `mutate` makes of it. Otherwise libFuzzer does.
pub fn or_bytes(
    data: &mut [u8],
    (size, max_size, seed): (usize, usize, u32),
    mutate: impl FnOnce(&[u8], &mut Rng) -> Vec<u8>,
) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    match rng.bool().then(|| mutate(&data[..size], &mut rng)) {
        Some(bytes) if bytes.len() <= max_size => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

//! What a check found.

use std::collections::BTreeMap;
use std::fmt;

use crate::{HazardKind, Inputs, Stop};

/// How many words of a buffer a counter-example shows.
const SHOWN_WORDS: usize = 32;

/// The answer to whether two modules behave alike.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// No difference showed, and something was compared.
    Same {
        /// On how many inputs they agreed.
        rounds: usize,
        /// How many defined values those left to be seen.
        values: usize,
    },
    /// They differ.
    Different(Box<CounterExample>),
    /// There is no evidence either way.
    CannotTell(Reason),
}

/// Inputs on which two modules differ.
#[derive(Clone, Debug, PartialEq)]
pub struct CounterExample {
    /// The name of the entry point.
    pub entry_point: String,
    /// The seed, and the inputs that it gives for the first module. There are none if the
    /// difference takes no run to see.
    pub inputs: Option<(u64, Inputs)>,
    /// The first difference, in words.
    pub difference: String,
}

/// Why a check has no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// The module is a library.
    #[error("there is no entry point")]
    NoEntryPoint,
    /// No instruction has an effect that can be seen.
    #[error("it writes no output and no memory")]
    WritesNothing,
    /// Some instruction has, but on no input did it leave a defined value.
    #[error("on no input did it write a defined value")]
    ObservedNothing,
    /// The runs did not come to their end.
    #[error(transparent)]
    Stopped(Stop),
    /// They differ, but only on inputs for which the first module has no one right result.
    #[error("the results differ only after {0} in the first module")]
    Unreliable(HazardKind),
}

impl Reason {
    /// Whether the module is not one that the check is meant for: it has no stage that the
    /// interpreter runs, or no effect.
    pub fn is_out_of_scope(&self) -> bool {
        matches!(
            self,
            Self::NoEntryPoint | Self::WritesNothing | Self::Stopped(Stop::OtherStage(_))
        )
    }
}

impl Verdict {
    /// The verdict on two entry points together. One that writes nothing has no say.
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Same { rounds, values }, Self::Same { rounds: more, values: further }) => {
                Self::Same { rounds: rounds + more, values: values + further }
            }
            (verdict @ Self::Different(_), _) | (_, verdict @ Self::Different(_)) => verdict,
            (verdict, Self::CannotTell(Reason::WritesNothing))
            | (Self::CannotTell(Reason::WritesNothing) | Self::Same { .. }, verdict)
            | (verdict, _) => verdict,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same { rounds, values } => {
                write!(f, "same: {values} values agree on {rounds} inputs")
            }
            Self::Different(example) => write!(f, "different: {example}"),
            Self::CannotTell(reason) => write!(f, "cannot tell: {reason}"),
        }
    }
}

impl fmt::Display for CounterExample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in `{}`, {}", self.entry_point, self.difference)?;
        let Some((seed, inputs)) = &self.inputs else { return Ok(()) };
        write!(
            f,
            "\n  seed {seed}: subgroups of {}, origin {:?}",
            inputs.subgroup_size, inputs.origin
        )?;
        if let Some(count) = inputs.invocations {
            write!(f, ", {count} invocations from {}", inputs.first_invocation)?;
        }
        for (id, bits) in &inputs.spec {
            write!(f, "\n  specialisation constant {id}: {bits:#x}")?;
        }
        if !inputs.push_constants.is_empty() {
            words(f, "push constants", &inputs.push_constants)?;
        }
        for (binding, bytes) in &inputs.buffers {
            words(f, &format!("buffer {binding}"), bytes)?;
        }
        for (address, bytes) in &inputs.device {
            words(f, &format!("memory at {address:#x}"), bytes)?;
        }
        for (binding, image) in &inputs.images {
            write!(f, "\n  image {binding}: noise of extent {:?}", image.extent)?;
        }
        let mut places = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (slot, value) in &inputs.stage {
            places
                .entry(slot.place)
                .or_default()
                .entry(slot.owner)
                .or_default()
                .push(value.to_string());
        }
        for (place, owners) in places {
            write!(f, "\n  {place}:")?;
            owners.values().try_for_each(|values| write!(f, " ({})", values.join(", ")))?;
        }
        Ok(())
    }
}

fn words(f: &mut fmt::Formatter<'_>, name: &str, bytes: &[u8]) -> fmt::Result {
    let (words, _) = bytes.as_chunks();
    write!(f, "\n  {name}:")?;
    words
        .iter()
        .take(SHOWN_WORDS)
        .try_for_each(|&it| write!(f, " {:#x}", u32::from_le_bytes(it)))?;
    match words.len().saturating_sub(SHOWN_WORDS) {
        0 => Ok(()),
        rest => write!(f, " and {rest} more words"),
    }
}

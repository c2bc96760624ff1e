//! A run of encoded instructions.

#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    /// Whether some instruction's length did not fit its first word.
    pub overflowed: bool,
}

impl Section {
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), overflowed: false }
    }

    /// Appends an instruction whose operands are `head` followed by `tail`.
    #[inline]
    pub fn emit<const N: usize>(&mut self, opcode: impl Into<u32>, head: [u32; N], tail: &[u32]) {
        let length = 1 + N + tail.len();
        self.overflowed |= length > 0xffff;
        self.words.reserve(length);
        self.words.push((length as u32) << 16 | opcode.into());
        self.words.extend_from_slice(&head);
        self.words.extend(tail.iter().copied());
    }

    /// Moves the instructions of `other` to the end.
    pub fn append(&mut self, other: &mut Self) {
        self.overflowed |= other.overflowed;
        self.words.append(&mut other.words);
    }
}

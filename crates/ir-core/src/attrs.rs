//! Names, source lines and decorations.
//!
//! They form immutable linked lists, so that a copy of an instruction shares its original's.

use std::iter;

use bytemuck::{Pod, Zeroable};
use spirv::Decoration;

use crate::{Module, Value};

/// Names a list of annotations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Attrs(u32);

impl Attrs {
    /// The empty list.
    pub const NONE: Self = Self(0);
}

/// How a decoration's words are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// As literals.
    Words,
    /// As module-level values, through [`Value::from_word`].
    Values,
    /// As a string.
    Text,
}

/// What an annotation says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// A debug name. The words are a string.
    Name,
    /// A source position: a `string` value for the file, a line and a column. It comes first.
    Line,
    /// A decoration.
    Decoration(Decoration, Form),
}

/// One fact about a value or type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Annotation<'a> {
    /// What it says.
    pub note: Note,
    /// The struct member that it is about, if not the whole.
    pub member: Option<u32>,
    /// Its operands.
    pub words: &'a [u32],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    note: Note,
    /// Whether there is a decoration here or further on.
    decorated: bool,
    member: Option<u32>,
    start: u32,
    len: u32,
    next: Attrs,
}

impl Module {
    #[inline]
    fn first_link(&self, attrs: Attrs) -> Option<&Link> {
        self.annotations.get((attrs.0 as usize).wrapping_sub(1))
    }

    /// The list of `annotation` followed by `rest`.
    #[inline]
    pub fn annotate(&mut self, annotation: Annotation<'_>, rest: Attrs) -> Attrs {
        let Annotation { note, member, words } = annotation;
        let decorated = matches!(note, Note::Decoration(..)) || self.is_decorated(rest);
        let (start, len) = (self.pool.len() as u32, words.len() as u32);
        self.pool.extend_from_slice(words);
        self.annotations.push(Link { note, decorated, member, start, len, next: rest });
        Attrs(self.annotations.len() as u32)
    }

    /// The list of a decoration with literal operands, followed by `rest`.
    pub fn decorate(&mut self, decoration: Decoration, words: &[u32], rest: Attrs) -> Attrs {
        let note = Note::Decoration(decoration, Form::Words);
        self.annotate(Annotation { note, member: None, words }, rest)
    }

    /// The list of those of `attrs` that `keep` accepts.
    pub fn retain_annotations(
        &mut self,
        attrs: Attrs,
        keep: impl Fn(Annotation<'_>) -> bool,
    ) -> Attrs {
        let links = iter::successors(self.first_link(attrs), |link| self.first_link(link.next));
        let kept: Vec<Link> = links.filter(|link| keep(self.annotation(link))).copied().collect();
        if kept.len() == self.annotations(attrs).count() {
            return attrs;
        }
        kept.into_iter().rev().fold(Attrs::NONE, |next, link| {
            let decorated = matches!(link.note, Note::Decoration(..)) || self.is_decorated(next);
            self.annotations.push(Link { decorated, next, ..link });
            Attrs(self.annotations.len() as u32)
        })
    }

    /// The annotations of a list, in order.
    #[inline]
    pub fn annotations(&self, attrs: Attrs) -> impl Iterator<Item = Annotation<'_>> {
        let links = iter::successors(self.first_link(attrs), |link| self.first_link(link.next));
        links.map(|link| self.annotation(link))
    }

    /// The annotations of all lists, whether anything still has them or not.
    #[inline]
    pub fn all_annotations(&self) -> impl Iterator<Item = Annotation<'_>> {
        self.annotations.iter().map(|link| self.annotation(link))
    }

    #[inline]
    fn annotation(&self, link: &Link) -> Annotation<'_> {
        let words = &self.pool[link.start as usize..][..link.len as usize];
        Annotation { note: link.note, member: link.member, words }
    }

    /// The operands of all decorations that have values for operands.
    pub fn decoration_values(&self) -> impl Iterator<Item = Value> {
        let with_values = self
            .all_annotations()
            .filter(|it| matches!(it.note, Note::Decoration(_, Form::Values)));
        with_values.flat_map(|it| it.words).map(|&word| Value(word))
    }

    /// Whether the list holds more than debug information.
    #[inline]
    pub fn is_decorated(&self, attrs: Attrs) -> bool {
        self.first_link(attrs).is_some_and(|link| link.decorated)
    }

    /// The operands of a decoration of the whole value or type.
    pub fn decoration(&self, attrs: Attrs, wanted: Decoration) -> Option<&[u32]> {
        self.annotations(attrs).find_map(|it| match it.note {
            Note::Decoration(found, _) if found == wanted && it.member.is_none() => Some(it.words),
            _ => None,
        })
    }

    /// The debug name of the whole value or type.
    pub fn name(&self, attrs: Attrs) -> Option<String> {
        let name =
            self.annotations(attrs).find(|it| it.note == Note::Name && it.member.is_none())?;
        Some(String::from_utf8_lossy(&string_bytes(name.words)).into_owned())
    }

    /// The file, line and column in a list.
    #[inline]
    pub fn line(&self, attrs: Attrs) -> Option<[u32; 3]> {
        self.annotations(attrs).next().filter(|it| it.note == Note::Line)?.words.try_into().ok()
    }

    /// A list of nothing but the source position in `attrs`.
    #[inline]
    pub fn line_only(&mut self, attrs: Attrs) -> Attrs {
        match self.first_link(attrs) {
            Some(&link) if link.note == Note::Line && link.next != Attrs::NONE => {
                self.annotations.push(Link { next: Attrs::NONE, decorated: false, ..link });
                Attrs(self.annotations.len() as u32)
            }
            Some(link) if link.note == Note::Line => attrs,
            _ => Attrs::NONE,
        }
    }
}

/// The bytes of a string in SPIR-V's packing, up to its terminator.
pub fn string_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect()
}

/// A string in SPIR-V's packing, with a terminator unless it has one.
pub fn string_words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, tail) = bytes.as_chunks();
    let last = tail.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    whole
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .chain((!tail.is_empty() || !bytes.contains(&0)).then_some(last))
}

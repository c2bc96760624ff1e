//! Names, decorations and decoration groups, gathered by id before anything is defined.

use smallvec::SmallVec;
use spirv::{Decoration, Op as S};
use umbrir_ir_core::{Annotation, Flags, Form, Note, Value};

use crate::ReadErrorKind::{Expected, Limit, WordCount};
use crate::grammar::{Raw, known, split_string};
use crate::reader::{Reader, Result, Role};

/// An id, and perhaps a member of it.
type Target = (u32, Option<u32>);

/// The target of a name or decoration, and what it says.
fn decode<'a>(raw: &Raw<'a>) -> Result<(u32, Annotation<'a>)> {
    let (target, member, rest) = match raw.opcode() {
        S::Name | S::Decorate | S::DecorateId | S::DecorateString => {
            raw.split().map(|([target], rest)| (target, None, rest))?
        }
        _ => raw.split().map(|([target, member], rest)| (target, Some(member), rest))?,
    };
    let form = match raw.opcode() {
        S::Name | S::MemberName => {
            return Ok((
                target,
                Annotation { note: Note::Name, member, words: split_string(rest)?.0 },
            ));
        }
        S::DecorateId | S::MemberDecorateIdEXT => Form::Values,
        S::DecorateString | S::MemberDecorateString => Form::Text,
        _ => Form::Words,
    };
    let (&number, words) = rest.split_first().ok_or(WordCount)?;
    let note = Note::Decoration(known("decoration", Decoration::from_u32, number)?, form);
    Ok((target, Annotation { note, member, words }))
}

/// The group and the targets of an `OpGroupDecorate` or `OpGroupMemberDecorate`.
fn group_targets(raw: &Raw<'_>) -> Result<(u32, Vec<Target>)> {
    let ([group], rest) = raw.split()?;
    match (raw.opcode(), rest.as_chunks()) {
        (S::GroupDecorate, _) => Ok((group, rest.iter().map(|&id| (id, None)).collect())),
        (_, (pairs, [])) => {
            Ok((group, pairs.iter().map(|&[id, member]| (id, Some(member))).collect()))
        }
        _ => Err(WordCount),
    }
}

impl Reader<'_> {
    pub fn read_annotations(&mut self) -> Result {
        self.each_annotation(|reader, target, annotation| {
            reader.id(target)?;
            if matches!(annotation.note, Note::Decoration(_, Form::Values)) {
                reader.ids[target as usize].awaits_decoration = 1;
                reader.index.has_id_decorations = true;
            } else if !reader.absorb(target, &annotation)? {
                let entry = &mut reader.ids[target as usize];
                entry.attrs = reader.m.annotate(annotation, entry.attrs);
            }
            Ok(())
        })
    }

    /// Attaches the decorations whose operands are ids, once the globals are defined.
    pub fn read_id_decorations(&mut self) -> Result {
        if !self.index.has_id_decorations {
            return Ok(());
        }
        self.each_annotation(|reader, target, annotation| {
            if !matches!(annotation.note, Note::Decoration(_, Form::Values)) {
                return Ok(());
            }
            let values =
                annotation.words.iter().map(|&id| reader.carried_operand(id).map(Value::to_word));
            let words: SmallVec<[u32; 4]> = values.collect::<Result<_>>()?;
            let entry = &mut reader.ids[target as usize];
            entry.attrs =
                reader.m.annotate(Annotation { words: &words, ..annotation }, entry.attrs);
            match entry.role {
                Role::TYPE if reader.m.types[bytemuck::cast(entry.payload)].is_unique => {
                    reader.m.types.set_attrs(bytemuck::cast(entry.payload), entry.attrs)
                }
                Role::VALUE | Role::NAME => {
                    reader.m[Value::from_word(entry.payload)].attrs = entry.attrs
                }
                _ => {}
            }
            Ok(())
        })?;
        if self.m.has_tangled_types() {
            Err(Limit("types whose decorations name types"))
        } else {
            Ok(())
        }
    }

    /// Visits the annotations last to first, since lists grow at the front, with groups expanded.
    fn each_annotation(
        &mut self,
        visit: impl Fn(&mut Self, u32, Annotation<'_>) -> Result,
    ) -> Result {
        let mut groups = hashbrown::HashMap::<u32, Vec<Target>>::new();
        let mut expanded = 0;
        for index in (0..self.index.annotations.len()).rev() {
            let raw = self.visit(self.index.annotations[index] as usize)?;
            match raw.opcode() {
                S::DecorationGroup => {}
                S::GroupDecorate | S::GroupMemberDecorate => {
                    let (group, targets) = group_targets(&raw)?;
                    if self.definition(group)?.opcode() != S::DecorationGroup {
                        return Err(Expected(group, "a decoration group"));
                    }
                    groups.entry(group).or_default().extend(targets);
                }
                _ => {
                    let (target, annotation) = decode(&raw)?;
                    let Some(targets) =
                        groups.get(&target).filter(|_| annotation.note != Note::Name)
                    else {
                        visit(self, target, annotation)?;
                        continue;
                    };
                    expanded += targets.len() * (1 + annotation.words.len());
                    self.check_growth(expanded)?;
                    for &(target, member) in targets {
                        visit(self, target, Annotation { member, ..annotation })?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Records a decoration that the IR keeps as a flag or as part of a type.
    fn absorb(&mut self, target: u32, annotation: &Annotation<'_>) -> Result<bool> {
        let (Note::Decoration(decoration, _), None) = (annotation.note, annotation.member) else {
            return Ok(false);
        };
        if let Some(&(flag, _)) = Flags::DECORATIONS.iter().find(|(_, it)| *it == decoration) {
            self.ids[target as usize].flags |= flag;
            return Ok(true);
        }
        if let (Decoration::ArrayStride, &[stride @ 1..=u32::MAX]) = (decoration, annotation.words)
            && let S::TypeArray | S::TypeRuntimeArray | S::TypePointer =
                self.definition(target)?.opcode()
        {
            self.ids[target as usize].stride = stride;
            return Ok(true);
        }
        Ok(false)
    }
}

//! How global variables map to descriptors and to the slots of a stage's inputs and outputs.

use umbrir_ir_core::spirv::{BuiltIn, Decoration, ExecutionModel as Stage, StorageClass};
use umbrir_ir_core::{Module, Note, Type, TypeKind, Value};

use crate::layout::{element_of, without_arrays};
use crate::program::Program;
use crate::{Binding, Place, Result, Slot, Stop};

/// Who has a copy of an input or output variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    /// Each invocation.
    Invocation,
    /// All invocations share it.
    Shared,
}

/// An input, output or default-block uniform.
pub struct Varying {
    pub rate: Rate,
    /// The slot and type of each cell. At [`Rate::Invocation`], they are those of the first.
    cells: Vec<(Slot, Type)>,
}

impl Varying {
    /// The slot and type of each cell, as an invocation sees them.
    pub fn cells(&self, invocation: usize) -> impl Iterator<Item = (Slot, Type)> {
        let first = if self.rate == Rate::Invocation { invocation as u32 } else { 0 };
        self.cells.iter().map(move |&(slot, ty)| (Slot { owner: first + slot.owner, ..slot }, ty))
    }

    /// How many copies there are among so many invocations.
    pub fn copies(&self, invocations: usize) -> usize {
        if self.rate == Rate::Invocation { invocations } else { 1 }
    }
}

/// The first operand of a variable's decoration.
fn number(m: &Module, variable: Value, decoration: Decoration) -> Option<u32> {
    m.decoration(m[variable].attrs, decoration)?.first().copied()
}

/// The first descriptor of a variable. OpenGL has no sets.
pub fn binding(m: &Module, variable: Value) -> Option<Binding> {
    let set = number(m, variable, Decoration::DescriptorSet).unwrap_or(0);
    Some(Binding::new(set, number(m, variable, Decoration::Binding)?))
}

/// Whether a variable is filled from, or read into, the slots of the stage.
pub fn is_varying(m: &Module, variable: Value) -> bool {
    match m.pointer(variable) {
        Some((StorageClass::Input | StorageClass::Output, _)) => true,
        Some((StorageClass::UniformConstant, _)) => {
            binding(m, variable).is_none() && number(m, variable, Decoration::Location).is_some()
        }
        _ => false,
    }
}

/// Whether a built-in input is the same for all the invocations of a run.
fn is_uniform(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(
        built_in,
        PrimitiveId
            | PatchVertices
            | FrontFacing
            | Layer
            | ViewportIndex
            | ViewIndex
            | DeviceIndex
            | BaseVertex
            | BaseInstance
            | DrawIndex
    )
}

/// Hands out locations and components to the cells of a variable.
struct Assigner<'a> {
    program: &'a Program<'a>,
    place: fn(u32) -> Place,
    location: u32,
    owner: u32,
    cells: Vec<(Slot, Type)>,
}

impl Program<'_> {
    /// Describes a variable for which [`is_varying`] holds.
    pub fn varying(&self, variable: Value, stage: Stage) -> Result<Varying> {
        let m = self.m;
        let (class, ty) = m.pointer(variable).expect("a variable is a pointer");
        let cells = Vec::with_capacity(self.size(ty)?);
        let has = |wanted: Decoration| {
            let members = m.annotations(m[without_arrays(m, ty)].attrs).map(|it| it.note);
            m.decoration(m[variable].attrs, wanted).is_some() || { members }
                .any(|note| matches!(note, Note::Decoration(it, _) if it == wanted))
        };
        let built_in = number(m, variable, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let location = number(m, variable, Decoration::Location).unwrap_or(0);
        let is_input = class == StorageClass::Input;
        let is_patch = has(Decoration::Patch)
            || matches!(built_in, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner));
        let may_be_arrayed = match stage {
            Stage::TessellationControl => true,
            Stage::TessellationEvaluation | Stage::Geometry => is_input,
            _ => has(Decoration::PerVertexKHR),
        };
        let vertex = element_of(m, ty).filter(|_| may_be_arrayed && !is_patch);
        let is_flat = is_input
            && stage == Stage::Fragment
            && built_in.is_none()
            && m.decoration(m[variable].attrs, Decoration::Flat).is_some();
        let is_shared = vertex.is_some()
            || is_patch
            || is_flat
            || class == StorageClass::UniformConstant
            || is_input && built_in.is_some_and(is_uniform);

        let place = match number(m, variable, Decoration::Index) {
            _ if is_patch => Place::Patch,
            Some(1) => Place::SecondSource,
            _ => Place::Location,
        };
        let mut assigner = Assigner { program: self, place, location, owner: 0, cells };
        let whole = match class {
            StorageClass::UniformConstant => Some(Place::Uniform(location)),
            _ => built_in.map(Place::BuiltIn),
        };
        let component = number(m, variable, Decoration::Component).unwrap_or(0);
        match vertex.filter(|_| class != StorageClass::UniformConstant) {
            _ if self.size(ty)? == 0 => {}
            Some(vertex) => {
                for owner in 0..self.length(ty).unwrap_or(0) as u32 {
                    (assigner.owner, assigner.location) = (owner, location);
                    assigner.assign(vertex, whole, component)?;
                }
            }
            None => assigner.assign(ty, whole, component)?,
        }
        let rate = if is_shared { Rate::Shared } else { Rate::Invocation };
        Ok(Varying { rate, cells: assigner.cells })
    }
}

impl Assigner<'_> {
    /// Takes in a value that fills `whole`, or else starts at `component` of the next location.
    fn assign(&mut self, ty: Type, whole: Option<Place>, component: u32) -> Result {
        let (program, m, owner) = (self.program, self.program.m, self.owner);
        if program.size(ty)? == 0 {
            return Ok(());
        }
        if let Some(place) = whole {
            let first = self.cells.len();
            program.for_each_cell(ty, &mut |cell| {
                let component = (self.cells.len() - first) as u32;
                self.cells.push((Slot { place, owner, component }, cell));
            });
            return Ok(());
        }
        match (&m[ty].kind, m[ty].lanes) {
            (TypeKind::Struct { members }, _) => {
                let decorations = member_decorations(m, ty, members.len());
                for (&member, [built_in, location, component]) in members.iter().zip(decorations) {
                    self.location = location.unwrap_or(self.location);
                    let whole = built_in.and_then(BuiltIn::from_u32).map(Place::BuiltIn);
                    self.assign(member, whole, component.unwrap_or(0))?;
                }
            }
            (&TypeKind::Array { element, .. } | &TypeKind::Matrix { column: element, .. }, _) => {
                for _ in 0..program.length(ty).unwrap_or(0) {
                    self.assign(element, None, component)?;
                }
            }
            (_, 0) => {
                return Err(Stop::Unsupported("inputs or outputs that are not numbers".into()));
            }
            (_, lanes) => {
                let step = u32::from(m[ty].bits.div_ceil(32));
                let positions = (0..lanes.into()).map(|lane: u32| component % 4 + lane * step);
                let mut last = self.location;
                for position in positions {
                    last = self.location.wrapping_add(position / 4);
                    let slot = Slot { place: (self.place)(last), owner, component: position % 4 };
                    self.cells.push((slot, m[ty].component));
                }
                self.location = last.wrapping_add(1);
            }
        }
        Ok(())
    }
}

/// The built-in, location and component of each member of a struct.
fn member_decorations(m: &Module, ty: Type, members: usize) -> Vec<[Option<u32>; 3]> {
    let mut found = vec![[None; 3]; members];
    for annotation in m.annotations(m[ty].attrs) {
        let position = match annotation.note {
            Note::Decoration(Decoration::BuiltIn, _) => 0,
            Note::Decoration(Decoration::Location, _) => 1,
            Note::Decoration(Decoration::Component, _) => 2,
            _ => continue,
        };
        if let Some(member) = annotation.member.and_then(|it| found.get_mut(it as usize)) {
            member[position] = annotation.words.first().copied();
        }
    }
    found
}

//! The ops on images.

use std::array;

use smallvec::{SmallVec, smallvec};
use umbrir_ir_core::eval::{FromLane, Int, IntoLane, Lane, Lanes};
use umbrir_ir_core::spirv::{Dim, ImageFormat, ImageOperands as Mask};
use umbrir_ir_core::{Class, ImageType, Module, Op, Type, TypeKind, Value};

use super::Machine;
use super::access::unless_unchanged;
use super::stages::AXES;
use crate::memory::{Object, Pointer};
use crate::races::Use;
use crate::sampling::{FACES, Lookup, Vector, axes};
use crate::{HazardKind, Image, Result, Stop, Texel};

/// What filtering costs, besides its instruction.
const FILTER_STEPS: usize = 4;
/// Where the texels of a gather are, from the lowest corner of its footprint.
const GATHERED: [[i64; 2]; 4] = [[0, 1], [1, 1], [1, 0], [0, 0]];

/// Whether an instruction looks into an image, as opposed to passing it on.
pub fn uses_image(m: &Module, inst: Value) -> bool {
    let takes_image = m.info(inst).operands.first().is_some_and(|it| it.name == "image");
    takes_image && !matches!(m.op(inst), Op::SampledImage | Op::Image)
}

/// How many channels a format has.
fn channels(format: ImageFormat) -> usize {
    use ImageFormat::*;
    match format {
        R32f | R16f | R16 | R8 | R16Snorm | R8Snorm | R32i | R16i | R8i | R32ui | R16ui | R8ui
        | R64ui | R64i => 1,
        Rg32f | Rg16f | Rg16 | Rg8 | Rg16Snorm | Rg8Snorm | Rg32i | Rg16i | Rg8i | Rg32ui
        | Rg16ui | Rg8ui => 2,
        R11fG11fB10f => 3,
        _ => 4,
    }
}

/// An image operand, resolved for one invocation.
#[derive(Clone, Copy)]
struct View<'a> {
    ty: &'a ImageType,
    object: usize,
    invocation: usize,
}

/// The image type that an image, a sampled image, or a pointer to either has.
pub fn image_type(m: &Module, mut ty: Type) -> Option<&ImageType> {
    loop {
        ty = match m[ty].kind {
            TypeKind::Image(ref image) => return Some(image),
            TypeKind::SampledImage { image } => image,
            _ => return None,
        };
    }
}

impl Machine<'_> {
    pub(super) fn image_op(&mut self, invocation: usize) -> Result<Lanes> {
        let (m, inst) = (self.m, self.inst);
        let (op, handle) = (m.op(inst), m.args(inst)[0]);
        let (ty, cells) = match op {
            Op::TexelPointer => (self.pointee(handle), self.load(handle, invocation, Use::Read)?),
            _ => (m.ty(handle), Lanes::from_slice(self.arg(0, invocation))),
        };
        let ty = image_type(m, ty)
            .filter(|ty| m[ty.texel].lanes == 1)
            .ok_or_else(|| self.malformed())?;
        let Some(object) = cells[0].map(|it| it as usize).filter(|&it| self.image(it).is_some())
        else {
            if op == Op::ImageWrite {
                return Err(Stop::Undefined("an image that is undefined is written".into()));
            }
            return self.undefined();
        };
        let view = View { ty, object, invocation };
        let texel = match op {
            Op::ImageSize | Op::ImageSizeLod | Op::ImageLevels | Op::ImageSamples => {
                return Ok(self.query(view).unwrap_or_default());
            }
            Op::TexelPointer => {
                let sample = m.args(inst).get(2).copied();
                return Ok(Pointer::new(object, self.texel_index(view, sample).flatten()).cells());
            }
            Op::ImageWrite => return self.write_image(view).map(|()| Lanes::new()),
            Op::Fetch | Op::SparseFetch | Op::ImageRead | Op::SparseRead => {
                Some(self.read_image(view))
            }
            _ => {
                self.spend(FILTER_STEPS)?;
                self.filter(view, cells.get(1).copied().flatten())
            }
        };
        // A sparse op's result starts with a code, and all texels are resident.
        let sparse = m.types.member(m.ty(inst), 1).filter(|_| m.types.is_aggregate(m.ty(inst)));
        let texel = texel
            .unwrap_or_default()
            .map(|it| self.convert(it, ty.texel, sparse.unwrap_or(m.ty(inst))));
        Ok(sparse.map(|_| Some(0)).into_iter().chain(texel).collect())
    }

    fn image(&self, object: usize) -> Option<&Image> {
        match &self.memory[object] {
            Object::Image(image) => Some(image),
            _ => None,
        }
    }

    /// A texel's component at the width of another type.
    fn convert(&self, component: Lane, from: Type, to: Type) -> Lane {
        let (from_bits, to_bits) = (self.m[from].bits, self.m[to].bits);
        match self.m[from].class {
            _ if from_bits == to_bits => component,
            Class::Float => f64::from_lane(component?, from_bits).into_lane(to_bits),
            _ if self.m.types.is_signed(to) => Int::new(component?, from_bits).s.into_lane(to_bits),
            _ => component.into_lane(to_bits),
        }
    }

    /// The optional operand that a bit of the mask announces, and those after it.
    fn optional(&self, wanted: Mask) -> &[Value] {
        let (m, inst) = (self.m, self.inst);
        let mask = Mask::from_bits_retain(m.literals(inst).first().copied().unwrap_or(0));
        let without_operand = Mask::NON_PRIVATE_TEXEL
            | Mask::VOLATILE_TEXEL
            | Mask::SIGN_EXTEND
            | Mask::ZERO_EXTEND
            | Mask::NONTEMPORAL;
        let earlier = Mask::from_bits_retain(wanted.bits() - 1) & (mask - without_operand);
        let skipped =
            earlier.bits().count_ones() as usize + usize::from(earlier.contains(Mask::GRAD));
        let rest = m.args(inst).get(m.info(inst).operands.len() + skipped..);
        rest.filter(|_| mask.contains(wanted)).unwrap_or_default()
    }

    /// The first `count` components of an operand, or all if it has fewer.
    fn numbers<T: FromLane>(
        &self,
        value: Value,
        invocation: usize,
        count: usize,
    ) -> Option<SmallVec<[T; 4]>> {
        let element = self.m.types.member(self.m.ty(value), 0).unwrap_or(self.m.ty(value));
        let cells = self.get(value, invocation).iter().take(count);
        cells.map(|&cell| Some(T::from_lane(cell?, self.m[element].bits))).collect()
    }

    fn float_or(&self, operand: Option<&Value>, default: f64, invocation: usize) -> Option<f64> {
        operand.map_or(Some(default), |&it| self.numbers(it, invocation, 1)?.first().copied())
    }

    fn offset(&self, invocation: usize) -> Option<[i64; 3]> {
        let Some(&given) =
            self.optional(Mask::CONST_OFFSET).first().or(self.optional(Mask::OFFSET).first())
        else {
            return Some([0; 3]);
        };
        let given = self.numbers::<Int>(given, invocation, 3)?;
        Some(array::from_fn(|axis| given.get(axis).map_or(0, |it| it.s)))
    }

    fn query(&self, View { ty, object, invocation }: View<'_>) -> Option<Lanes> {
        let (m, image) = (self.m, self.image(object)?);
        let numbers: SmallVec<[u32; 4]> = match m.op(self.inst) {
            Op::ImageLevels => smallvec![image.levels],
            Op::ImageSamples => smallvec![image.samples],
            _ => {
                let level =
                    m.args(self.inst).get(1).map_or(Some(0), |&it| self.signed(it, invocation))?;
                let layers = image.layers / if ty.dim == Dim::DimCube { FACES } else { 1 };
                image.extent_at(level)?.into_iter().take(axes(ty.dim)).chain([layers]).collect()
            }
        };
        Some(numbers.into_iter().map(|it| u64::from(it).into_lane(m.width(self.inst))).collect())
    }

    /// The texel at an integer coordinate: `None` if that is undefined, and `Some(None)` if it is
    /// out of bounds.
    fn texel_index(
        &self,
        View { ty, object, invocation }: View<'_>,
        sample: Option<Value>,
    ) -> Option<Lane> {
        let (axes, has_layer) = (axes(ty.dim), ty.arrayed != 0 || ty.dim == Dim::DimCube);
        let given = self.numbers::<Int>(
            self.m.args(self.inst)[1],
            invocation,
            axes + usize::from(has_layer),
        )?;
        let mut at = self.offset(invocation)?;
        for (axis, at) in at.iter_mut().enumerate().take(axes) {
            let pixel =
                if ty.dim == Dim::DimSubpassData { self.launch.pixel(invocation)[axis] } else { 0 };
            *at = at.saturating_add(given.get(axis)?.s).saturating_add(pixel as i64);
        }
        let or_zero =
            |value: Option<Value>| value.map_or(Some(0), |it| self.signed(it, invocation));
        let level = or_zero(self.optional(Mask::LOD).first().copied())?;
        let sample = or_zero(sample.or(self.optional(Mask::SAMPLE).first().copied()))?;
        Some(self.image(object)?.index(at, given.get(axes).map_or(0, |it| it.s), level, sample))
    }

    fn read_image(&mut self, view: View<'_>) -> Texel {
        let index = self.texel_index(view, None).flatten();
        let how = (view.ty.sampled != 1).then_some(Use::Read);
        let mut texel = self.load_texel(view.object, index, view.invocation, how);
        let component = &self.m[view.ty.texel];
        let one =
            if component.class == Class::Float { 1.0.into_lane(component.bits) } else { Some(1) };
        let present = if index.is_some() { channels(view.ty.format) } else { 4 };
        texel[present..].copy_from_slice(&[Some(0), Some(0), Some(0), one][present..]);
        texel
    }

    fn write_image(&mut self, view: View<'_>) -> Result {
        if self.is_helper[view.invocation] {
            return Ok(());
        }
        let undefined = || Stop::Undefined("an image is written at an undefined coordinate".into());
        let index = self.texel_index(view, None).ok_or_else(undefined)?;
        let given = self.m.args(self.inst)[2];
        let cells = self.get(given, view.invocation).iter().take(channels(view.ty.format));
        let texel: Lanes =
            cells.map(|&it| self.convert(it, self.m.ty(given), view.ty.texel)).collect();
        self.store_texel(view.object, index, view.invocation, &texel, Use::Write)
    }

    pub(super) fn load_texel(
        &mut self,
        object: usize,
        index: Lane,
        invocation: usize,
        how: Option<Use>,
    ) -> Texel {
        match (index, how) {
            (None, _) => self.hazard(HazardKind::OutOfBounds, invocation),
            (Some(index), Some(how)) => self.touch(object, index, invocation, how),
            _ => {}
        }
        self.image(object).zip(index).map(|(image, index)| image.texel(index)).unwrap_or_default()
    }

    /// The channels that `value` lacks become undefined.
    pub(super) fn store_texel(
        &mut self,
        object: usize,
        index: Lane,
        invocation: usize,
        value: &[Lane],
        how: Use,
    ) -> Result {
        let (Some(index), Object::Image(image)) = (index, &mut self.memory[object]) else {
            self.hazard(HazardKind::OutOfBounds, invocation);
            return Ok(());
        };
        let texel = array::from_fn(|channel| value.get(channel).copied().flatten());
        let old = image.texels.insert(index, texel);
        self.touch(object, index, invocation, unless_unchanged(how, old == Some(texel)));
        self.reserve::<(u64, Texel)>(old.is_none().into())
    }

    /// The coordinate in some invocation after any projection, and what it was divided by.
    fn coordinate(&self, ty: &ImageType, invocation: usize) -> Option<(SmallVec<[f64; 4]>, f64)> {
        let op = self.m.op(self.inst);
        let is_projective = matches!(
            op,
            Op::SampleProj | Op::SampleProjLod | Op::SampleProjDref | Op::SampleProjDrefLod
        );
        let has_more = is_projective || ty.arrayed != 0 && op != Op::ImageLod;
        let count = axes(ty.dim) + usize::from(ty.dim == Dim::DimCube) + usize::from(has_more);
        let mut given = self.numbers::<f64>(self.m.args(self.inst)[1], invocation, count)?;
        let divisor = if is_projective { given.pop()? } else { 1.0 };
        let bits = self.m.width(self.m.args(self.inst)[1]);
        let divided = |it: f64| Some(f64::from_lane((it / divisor).into_lane(bits)?, bits));
        let coordinate = given.into_iter().map(divided).chain([Some(0.0)]);
        Some((coordinate.collect::<Option<_>>()?, divisor))
    }

    /// The level of detail that the operands, or else the neighbours in the quad, choose.
    fn detail(&self, lookup: &Lookup<'_>, View { ty, invocation, .. }: View<'_>) -> Option<f64> {
        let vector = |numbers: &[f64]| -> Vector {
            array::from_fn(|axis| numbers.get(axis).copied().unwrap_or(0.0))
        };
        let given = |value| Some(vector(&self.numbers(value, invocation, 3)?));
        let implicit = |axis: usize| {
            let at = |invocation| Some(vector(&self.coordinate(ty, invocation)?.0));
            let (high, low) = (at(invocation | axis)?, at(invocation & !axis)?);
            Some(array::from_fn(|index| high[index] - low[index]))
        };
        let base = match (self.optional(Mask::LOD).first(), self.optional(Mask::GRAD)) {
            (lod @ Some(_), _) => self.float_or(lod, 0.0, invocation)?,
            (_, &[x, y, ..]) => lookup.level_of_detail([given(x)?, given(y)?]),
            _ if !self.is_quad_active(invocation) => return None,
            _ => lookup.level_of_detail([implicit(AXES[0])?, implicit(AXES[1])?]),
        };
        let bias = self.float_or(self.optional(Mask::BIAS).first(), 0.0, invocation)?;
        let least =
            self.float_or(self.optional(Mask::MIN_LOD).first(), f64::NEG_INFINITY, invocation)?;
        Some(base + bias).filter(|it| !it.is_nan()).map(|it| it.max(least))
    }

    /// Executes an op that takes a sampler.
    fn filter(&self, view: View<'_>, sampler: Lane) -> Option<Texel> {
        let (m, inst, invocation) = (self.m, self.inst, view.invocation);
        let &Object::Sampler(sampler) = &self.memory[sampler? as usize] else {
            return None;
        };
        let (coordinate, divisor) = self.coordinate(view.ty, invocation)?;
        let component = &m[view.ty.texel];
        let mut lookup =
            Lookup::new((self.image(view.object)?, sampler), (view.ty, component), &coordinate)?;
        let third = m.args(inst).get(2);
        if m.info(inst).operands.get(2).is_some_and(|it| it.name == "reference") {
            lookup.reference = Some(self.float_or(third, 0.0, invocation)? / divisor);
        }
        match m.op(inst) {
            Op::Gather | Op::SparseGather => lookup.gather(
                self.signed(*third?, invocation)? as usize,
                self.gather_offsets(invocation)?,
            ),
            Op::GatherDref | Op::SparseGatherDref => {
                lookup.gather(0, self.gather_offsets(invocation)?)
            }
            Op::ImageLod => {
                let detail = self.detail(&lookup, view)?;
                let [level, detail] = [lookup.level(detail), detail].map(|it| it.into_lane(32));
                Some([level, detail, None, None])
            }
            _ => lookup.sample(self.detail(&lookup, view)?, self.offset(invocation)?),
        }
    }

    fn gather_offsets(&self, invocation: usize) -> Option<[[i64; 3]; 4]> {
        match self.optional(Mask::CONST_OFFSETS).first().or(self.optional(Mask::OFFSETS).first()) {
            Some(&four) => {
                let four = self.numbers::<Int>(four, invocation, 8).filter(|it| it.len() == 8)?;
                Some(array::from_fn(|index| [four[2 * index].s, four[2 * index + 1].s, 0]))
            }
            None => {
                let [x, y, _] = self.offset(invocation)?;
                Some(GATHERED.map(|[i, j]| [x.saturating_add(i), y.saturating_add(j), 0]))
            }
        }
    }
}

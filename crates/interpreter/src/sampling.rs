//! Texture filtering, by the formulas of Vulkan's chapter on image operations, without anisotropy.
//! The faces of a cube are filtered separately.

use std::array;

use umbrir_ir_core::eval::{FromLane, IntoLane};
use umbrir_ir_core::spirv::Dim;
use umbrir_ir_core::{Class, ImageType, TypeData};

use crate::{Image, Sampler, Texel};

pub type Vector = [f64; 3];

pub const FACES: u32 = 6;

/// For each face of a cube, the axis and sign of its `s`, its `t` and its normal.
const FACE_AXES: [[(usize, f64); 3]; FACES as usize] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// How many numbers locate a texel within a layer.
pub fn axes(dim: Dim) -> usize {
    match dim {
        Dim::Dim1D | Dim::DimBuffer => 1,
        Dim::Dim3D => 3,
        _ => 2,
    }
}

/// A point in an image, and how it is looked at.
pub struct Lookup<'a> {
    image: &'a Image,
    sampler: Sampler,
    /// The type of a texel's components.
    component: &'a TypeData,
    dim: Dim,
    /// As given, so a direction for a cube.
    coordinate: Vector,
    face: usize,
    layer: i64,
    /// The depth to compare with.
    pub reference: Option<f64>,
}

impl<'a> Lookup<'a> {
    /// `coordinate` holds the position and then any layer.
    pub fn new(
        (image, sampler): (&'a Image, Sampler),
        (ty, component): (&ImageType, &'a TypeData),
        coordinate: &[f64],
    ) -> Option<Self> {
        let is_cube = ty.dim == Dim::DimCube;
        let (count, faces) = if is_cube { (3, FACES) } else { (axes(ty.dim), 1) };
        let given = coordinate.get(..count)?;
        let layer = if ty.arrayed == 0 { 0.0 } else { *coordinate.get(count)? };
        let layer = (libm::rint(layer) as i64).min(i64::from(image.layers / faces) - 1).max(0);
        let coordinate: Vector = array::from_fn(|axis| given.get(axis).copied().unwrap_or(0.0));
        // Among equals, z goes before y before x.
        let major = (0..3).max_by(|&a, &b| coordinate[a].abs().total_cmp(&coordinate[b].abs()))?;
        let face = if is_cube { 2 * major + usize::from(coordinate[major] < 0.0) } else { 0 };
        let layer = layer * i64::from(faces) + face as i64;
        Some(Self {
            image,
            sampler,
            component,
            dim: ty.dim,
            coordinate,
            face,
            layer,
            reference: None,
        })
    }

    fn on_face(&self, direction: Vector) -> Vector {
        FACE_AXES[self.face].map(|(axis, sign)| direction[axis] * sign)
    }

    /// The level of detail, given the derivatives of the coordinate along x and y.
    pub fn level_of_detail(&self, derivatives: [Vector; 2]) -> f64 {
        let [x, y] = derivatives.map(|mut change| {
            if self.dim == Dim::DimCube {
                let (at, by) = (self.on_face(self.coordinate), self.on_face(change));
                change =
                    array::from_fn(|i| 0.5 * (at[2] * by[i] - at[i] * by[2]) / (at[2] * at[2]));
            }
            let texels = (0..axes(self.dim)).map(|i| change[i] * f64::from(self.image.extent[i]));
            libm::sqrt(texels.map(|it| it * it).sum())
        });
        libm::log2(x.max(y))
    }

    /// The level that is read at a level of detail. It has a fraction if two are blended.
    pub fn level(&self, detail: f64) -> f64 {
        let level = detail.clamp(0.0, self.image.levels.saturating_sub(1).into());
        if self.blends() { level } else { libm::ceil(level + 0.5) - 1.0 }
    }

    fn blends(&self) -> bool {
        self.sampler.is_linear && self.component.class == Class::Float
    }

    /// The position in texels of a level.
    fn position(&self, level: i64) -> Option<Vector> {
        let extent = self.image.extent_at(level)?;
        let [s, t, major] = self.on_face(self.coordinate);
        let position = array::from_fn(|axis| match self.dim {
            Dim::DimRect => self.coordinate[axis],
            Dim::DimCube => (0.5 * [s, t, -major][axis] / major + 0.5) * f64::from(extent[axis]),
            _ => self.coordinate[axis] * f64::from(extent[axis]),
        });
        position.iter().all(|it| it.is_finite()).then_some(position)
    }

    /// The texel at a whole position plus an offset, after wrapping and any comparison.
    fn texel(&self, position: Vector, offset: [i64; 3], level: i64) -> Option<Texel> {
        let extent = self.image.extent_at(level)?.map(i64::from);
        let at =
            array::from_fn(|axis| match (position[axis] as i64).saturating_add(offset[axis]) {
                at if self.sampler.repeats && self.dim != Dim::DimCube => {
                    at.rem_euclid(extent[axis])
                }
                at => at.clamp(0, extent[axis] - 1),
            });
        let texel = self.image.texel(self.image.index(at, self.layer, level, 0)?);
        let Some(reference) = self.reference else { return Some(texel) };
        let passes = reference <= f64::from_lane(texel[0]?, self.component.bits);
        Some([f64::from(passes).into_lane(self.component.bits); 4])
    }

    /// The filtered texel.
    pub fn sample(&self, detail: f64, offset: [i64; 3]) -> Option<Texel> {
        let level = Some(self.level(detail)).filter(|level| !level.is_nan())?;
        if !self.blends() {
            return self.texel(self.position(level as i64)?.map(libm::floor), offset, level as i64);
        }
        let (bits, mut sum) = (self.component.bits, [Some(0.0); 4]);
        let levels = [(level as i64, 1.0 - level.fract()), (level as i64 + 1, level.fract())];
        for (level, share) in levels.into_iter().filter(|&(_, share)| share != 0.0) {
            let position = self.position(level)?.map(|it| it - 0.5);
            for corner in 0..1 << axes(self.dim) {
                let (mut at, mut weight) = (position.map(libm::floor), share);
                for axis in 0..axes(self.dim) {
                    let (step, fraction) =
                        (f64::from(corner >> axis & 1), position[axis] - at[axis]);
                    weight *= if step == 0.0 { 1.0 - fraction } else { fraction };
                    at[axis] += step;
                }
                if weight != 0.0 {
                    let texel = self.texel(at, offset, level)?;
                    sum = array::from_fn(|i| {
                        Some(sum[i]? + weight * f64::from_lane(texel[i]?, bits))
                    });
                }
            }
        }
        Some(sum.map(|it| it.into_lane(bits)))
    }

    /// One channel of four texels of the first level, each at its own offset from the corner of the
    /// footprint that has the lowest coordinates.
    pub fn gather(&self, channel: usize, offsets: [[i64; 3]; 4]) -> Option<Texel> {
        let corner = self.position(0)?.map(|it| libm::floor(it - 0.5));
        Some(offsets.map(|offset| *self.texel(corner, offset, 0)?.get(channel)?))
    }
}

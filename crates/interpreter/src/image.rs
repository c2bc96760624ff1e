//! Images and samplers.

use std::collections::BTreeMap;

use rand::{RngCore, SeedableRng};
use rand_xoshiro::SplitMix64;
use umbrir_ir_core::eval::Lane;

/// Red, green, blue and alpha, each as the bits of the image's sampled type.
pub type Texel = [Lane; 4];

/// An image or texel buffer. Only the texels that were set take up memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// The width, height and depth of the first level.
    pub extent: [u32; 3],
    /// The number of layers. A cube takes six.
    pub layers: u32,
    /// The number of levels.
    pub levels: u32,
    /// The number of samples in a texel.
    pub samples: u32,
    /// The texels that were given or written, by [`Image::index`].
    pub texels: BTreeMap<u64, Texel>,
    /// The other texels are noise made of these components, or undefined if there are none.
    pub palette: Vec<u64>,
}

impl Image {
    /// An undefined image of one layer, level and sample.
    pub fn new(extent: [u32; 3]) -> Self {
        Self {
            extent,
            layers: 1,
            levels: 1,
            samples: 1,
            texels: BTreeMap::new(),
            palette: Vec::new(),
        }
    }

    /// The extent of a level, if there is one.
    pub fn extent_at(&self, level: i64) -> Option<[u32; 3]> {
        let level = u32::try_from(level).ok().filter(|&level| level < self.levels)?;
        Some(self.extent.map(|size| size.unbounded_shr(level).max(1)))
    }

    /// The number of a texel, unless it is out of bounds. Those of the first level and sample
    /// count from zero along x, then y, z and the layers.
    pub fn index(&self, at: [i64; 3], layer: i64, level: i64, sample: i64) -> Option<u64> {
        let (extent, full) = (self.extent_at(level)?, self.extent);
        let axes = [2, 1, 0].map(|axis| (at[axis], extent[axis], full[axis]));
        let others = [(sample, self.samples), (level, self.levels), (layer, self.layers)];
        let mut digits = others.map(|(digit, count)| (digit, count, count)).into_iter().chain(axes);
        digits.try_fold(0_u64, |index, (digit, count, radix)| {
            let digit = u32::try_from(digit).ok().filter(|&digit| digit < count)?;
            index.checked_mul(radix.into())?.checked_add(digit.into())
        })
    }

    /// The texel with some [`Image::index`].
    pub fn texel(&self, index: u64) -> Texel {
        self.texels.get(&index).copied().unwrap_or_else(|| {
            let noise = SplitMix64::seed_from_u64(index).next_u64();
            [0, 16, 32, 48].map(|shift| {
                let choice = usize::from((noise >> shift) as u16).checked_rem(self.palette.len());
                choice.map(|choice| self.palette[choice])
            })
        })
    }
}

/// How an image is filtered. A depth comparison holds if the reference is at most the texel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampler {
    /// Whether to blend texels and levels, as opposed to taking the nearest.
    pub is_linear: bool,
    /// Whether coordinates wrap round, as opposed to being clamped to the edge.
    pub repeats: bool,
}

//! Images and samplers. Sampled images cannot change during a draw, so sampling reads no memory
//! as far as the effects go.

use spirv::Op;

use super::row::*;

pub fn define(ops: &mut Table) {
    ops.group("Images");
    let (image, sampled) = (("image", IMAGE), ("image", SAMPLED_IMAGE));
    let (at, dref, component) = (("coordinate", ANY), ("reference", FLOAT1), ("component", INT1));
    let texel = ANY.sign(Sign::Declared);
    ops.op("sampled_image", Op::SampledImage, "An image paired with a sampler.").takes(&[image, ("sampler", SAMPLER)], SAMPLED_IMAGE).effects(&[SPECULATE]);
    ops.op("image", Op::Image, "The image of a sampled image.").takes(&[sampled], IMAGE).effects(&[SPECULATE]);
    ops.op("texel_pointer", Op::ImageTexelPointer, "A pointer to a texel, for atomics.").takes(&[("image", POINTER), ("coordinate", INT), ("sample", INT1)], POINTER);

    let (plain, compare, gather) = (&[sampled, at][..], &[sampled, at, dref][..], &[sampled, at, component][..]);
    let (implicit, none) = (&[DERIVATIVES][..], &[][..]);
    for (name, op, operands, result, effects, doc) in [
        ("sample", Op::ImageSampleImplicitLod, plain, texel, implicit, "Filters at the level that the coordinate's derivatives choose. The literal is SPIR-V's image operand mask."),
        ("sample_lod", Op::ImageSampleExplicitLod, plain, texel, none, "Filters at a given level or gradient."),
        ("sample_dref", Op::ImageSampleDrefImplicitLod, compare, texel, implicit, "`sample` with a depth comparison."),
        ("sample_dref_lod", Op::ImageSampleDrefExplicitLod, compare, texel, none, "`sample_lod` with a depth comparison."),
        ("sample_proj", Op::ImageSampleProjImplicitLod, plain, texel, implicit, "`sample` at a projective coordinate."),
        ("sample_proj_lod", Op::ImageSampleProjExplicitLod, plain, texel, none, "`sample_lod` at a projective coordinate."),
        ("sample_proj_dref", Op::ImageSampleProjDrefImplicitLod, compare, texel, implicit, "`sample_dref` at a projective coordinate."),
        ("sample_proj_dref_lod", Op::ImageSampleProjDrefExplicitLod, compare, texel, none, "`sample_dref_lod` at a projective coordinate."),
        ("fetch", Op::ImageFetch, &[image, at], texel, none, "One texel of a sampled image."),
        ("gather", Op::ImageGather, gather, texel, implicit, "One component of four neighbouring texels. An extension gives it an implicit level."),
        ("gather_dref", Op::ImageDrefGather, compare, texel, none, "Depth comparisons of four neighbouring texels."),
        ("image_read", Op::ImageRead, &[image, at], texel, &[READS], "One texel of a storage image or input attachment."),
        ("image_write", Op::ImageWrite, &[image, at, ("texel", ANY.sign(Sign::Texel))], VOID, &[WRITES], "Writes one texel of a storage image."),
        ("sparse_sample", Op::ImageSparseSampleImplicitLod, plain, texel, implicit, "A struct of a residency code and `sample`."),
        ("sparse_sample_lod", Op::ImageSparseSampleExplicitLod, plain, texel, none, "A struct of a residency code and `sample_lod`."),
        ("sparse_sample_dref", Op::ImageSparseSampleDrefImplicitLod, compare, texel, implicit, "A struct of a residency code and `sample_dref`."),
        ("sparse_sample_dref_lod", Op::ImageSparseSampleDrefExplicitLod, compare, texel, none, "A struct of a residency code and `sample_dref_lod`."),
        ("sparse_fetch", Op::ImageSparseFetch, &[image, at], texel, none, "A struct of a residency code and `fetch`."),
        ("sparse_gather", Op::ImageSparseGather, gather, texel, implicit, "A struct of a residency code and `gather`."),
        ("sparse_gather_dref", Op::ImageSparseDrefGather, compare, texel, none, "A struct of a residency code and `gather_dref`."),
        ("sparse_read", Op::ImageSparseRead, &[image, at], texel, &[READS], "A struct of a residency code and `image_read`."),
    ] {
        ops.op(name, op, doc).takes(operands, result).rest("operands", ANY).literals("mask")
            .layout(Layout::LiteralAt(operands.len() as u8)).effects(effects).check("image_operands");
    }
    ops.op("texels_resident", Op::ImageSparseTexelsResident, "Whether a residency code says that all texels were there.").takes(&[("code", INT1)], BOOL1).effects(&[SPECULATE]);
    ops.op("image_size", Op::ImageQuerySize, "The size of an image that has no levels.").takes(&[image], INT);
    ops.op("image_size_lod", Op::ImageQuerySizeLod, "The size of one level.").takes(&[image, ("level", INT1)], INT);
    ops.op("image_levels", Op::ImageQueryLevels, "The number of levels.").takes(&[image], INT1);
    ops.op("image_samples", Op::ImageQuerySamples, "The number of samples in a texel.").takes(&[image], INT1);
    ops.op("image_lod", Op::ImageQueryLod, "The level that `sample` would use.").takes(&[sampled, at], FLOAT).effects(implicit);
}

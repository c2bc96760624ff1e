//! The resources that a module declares.

use umbrir_interpreter::Binding;
use umbrir_ir_core::spirv::{Decoration, StorageClass};
use umbrir_ir_core::{Class, ImageType, Module, Type, TypeKind};

pub struct Descriptor {
    /// Always in set 0.
    pub binding: Binding,
    /// In lower case.
    pub name: String,
    pub kind: Kind,
}

pub enum Kind {
    StorageBuffer,
    UniformBuffer,
    Sampler,
    Image(Texture),
    ImageWithSampler(Texture),
}

pub struct Texture {
    pub ty: ImageType,
    pub texel: Texel,
    /// Whether its name says so. lavapipe may crash at a sparse op on any other image.
    pub is_sparse: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Texel {
    Float,
    Signed,
    Unsigned,
}

pub fn of(m: &Module) -> Vec<Descriptor> {
    let described = m.variables.iter().filter_map(|&variable| {
        let attrs = m[variable].attrs;
        let binding = Binding::new(0, m.decoration(attrs, Decoration::Binding)?[0]);
        let (class, ty) = m.pointer(variable)?;
        let name = m.name(attrs).unwrap_or_default().to_lowercase();
        let kind = match m[ty].kind {
            TypeKind::Sampler => Kind::Sampler,
            TypeKind::Image(_) => Kind::Image(texture(m, ty, &name)?),
            TypeKind::SampledImage { image } => Kind::ImageWithSampler(texture(m, image, &name)?),
            _ if class == StorageClass::Uniform => Kind::UniformBuffer,
            _ => Kind::StorageBuffer,
        };
        Some(Descriptor { binding, name, kind })
    });
    described.collect()
}

fn texture(m: &Module, image: Type, name: &str) -> Option<Texture> {
    let TypeKind::Image(ty) = &m[image].kind else { return None };
    let texel = match m[ty.texel].class {
        Class::Float => Texel::Float,
        _ if m.types.is_signed(ty.texel) => Texel::Signed,
        _ => Texel::Unsigned,
    };
    Some(Texture { ty: ImageType::clone(ty), texel, is_sparse: name.contains("sparse") })
}

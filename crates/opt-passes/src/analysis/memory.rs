//! How far a read of memory can be trusted to give the same value again.

use hashbrown::HashMap;
use spirv::{BuiltIn, Decoration, ImageOperands, MemoryAccess, StorageClass};
use umbrir_ir_core::{Annotation, Attrs, Effects, Layout, Module, Note, Op, Type, TypeKind, Value};

/// What an instruction reads, from the most trustworthy to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Nothing, or what cannot change while the invocation runs.
    ReadOnly,
    /// What the invocation itself may change.
    Plain,
    /// What the rest of the workgroup may change too, between two barriers.
    Shared,
    /// What others may change at any time.
    Coherent,
    /// Every access counts.
    Volatile,
}

/// Classifies the reads of a module.
#[derive(Clone, Debug)]
pub struct Memory {
    /// The global variables that differ from what their storage class implies.
    exceptions: HashMap<Value, Access>,
    /// What to assume of memory whose declaration is not known.
    worst: Access,
}

fn of_class(class: StorageClass) -> Access {
    use StorageClass::{Input, PushConstant, ShaderRecordBufferKHR, Uniform, UniformConstant};
    match class {
        Input | Uniform | UniformConstant | PushConstant | ShaderRecordBufferKHR => {
            Access::ReadOnly
        }
        StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => Access::Shared,
        _ => Access::Plain,
    }
}

fn of_annotation(annotation: Annotation<'_>) -> Access {
    const CHANGING: [u32; 2] = [BuiltIn::HelperInvocation as u32, BuiltIn::RayTmaxKHR as u32];
    match (annotation.note, annotation.words) {
        (Note::Decoration(Decoration::Volatile, _), _) => Access::Volatile,
        (Note::Decoration(Decoration::Coherent, _), _) => Access::Coherent,
        (Note::Decoration(Decoration::BufferBlock, _), _) => Access::Plain,
        (Note::Decoration(Decoration::BuiltIn, _), [which]) if CHANGING.contains(which) => {
            Access::Plain
        }
        _ => Access::ReadOnly,
    }
}

fn of_attrs(module: &Module, attrs: Attrs) -> Access {
    module.annotations(attrs).map(of_annotation).fold(Access::ReadOnly, Access::max)
}

/// The worst that is said about each type or anything in it.
fn of_types(module: &Module) -> Vec<Access> {
    let mut all: Vec<Access> = Vec::with_capacity(module.types.iter().len());
    for ty in module.types.iter() {
        let mut access = of_attrs(module, module[ty].attrs);
        if !matches!(module[ty].kind, TypeKind::Pointer { .. }) {
            module[ty].kind.for_each_part(|part: Type| access = access.max(all[part.index()]));
        }
        all.push(access);
    }
    all
}

impl Memory {
    /// Reads the decorations of `module`.
    pub fn new(module: &Module) -> Self {
        let worst = module.all_annotations().map(of_annotation).fold(Access::ReadOnly, Access::max);
        let mut exceptions = HashMap::new();
        if worst > Access::ReadOnly {
            let types = of_types(module);
            for &variable in &module.variables {
                let Some((class, pointee)) = module.pointer(variable) else { continue };
                let access = of_attrs(module, module[variable].attrs).max(types[pointee.index()]);
                // What is said about an image is about its texels, not about the handle.
                if access > of_class(class) && class != StorageClass::UniformConstant {
                    exceptions.insert(variable, access);
                }
            }
        }
        Self { exceptions, worst }
    }

    /// What `inst` reads. For a store, how others may see it.
    #[inline]
    pub fn access(&self, module: &Module, inst: Value) -> Access {
        let info = module.info(inst);
        let mask = || module.literals(inst).first().copied().unwrap_or(0);
        let state = if info.effects.contains(Effects::READS) {
            self.worst.max(Access::Plain)
        } else {
            Access::ReadOnly
        };
        match info.layout {
            Layout::MemoryAccess => {
                let volatile = MemoryAccess::VOLATILE.bits();
                let shared = MemoryAccess::NON_PRIVATE_POINTER.bits();
                of_mask(mask(), volatile, shared).max(self.of_pointer(module, module.args(inst)[0]))
            }
            Layout::LiteralAt(_) if info.literals.is_empty() => {
                let volatile = ImageOperands::VOLATILE_TEXEL.bits();
                of_mask(mask(), volatile, ImageOperands::NON_PRIVATE_TEXEL.bits()).max(state)
            }
            _ => state,
        }
    }

    #[inline]
    fn of_pointer(&self, module: &Module, pointer: Value) -> Access {
        let class = module.pointer(pointer).map_or(Access::Plain, |(class, _)| of_class(class));
        if self.worst == Access::ReadOnly {
            return class;
        }
        match module.root(pointer) {
            root if module.op(root) != Op::Var => class.max(self.worst),
            root if module.is_local(root) => class.max(of_attrs(module, module[root].attrs)),
            root => self.exceptions.get(&root).copied().unwrap_or(class),
        }
    }
}

fn of_mask(mask: u32, volatile: u32, shared: u32) -> Access {
    match (mask & volatile, mask & shared) {
        (0, 0) => Access::ReadOnly,
        (0, _) => Access::Coherent,
        _ => Access::Volatile,
    }
}

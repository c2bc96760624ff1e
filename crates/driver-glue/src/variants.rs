//! Many specialisations of one module.

use umbrir_ir_core::Module;
use umbrir_opt_passes::opt::specialise::{self, Specialisation};

use crate::{Error, Options, frontend, optimize, to_spirv};

/// A module that has been read and optimised once, with its specialisation constants still
/// symbolic, from which an engine makes variants as it needs them. It can be shared between threads.
///
/// ```
/// use umbrir_driver_glue::{Options, SpecValue, Specialisation, Variants};
///
/// # let text = "capability Shader\n%n: i32 = spec_const 1, 0 [SpecId(7)]\nentry GLCompute @main \"main\"\nfn @main() {\nreturn\n}";
/// # let spirv = umbrir_driver_glue::to_spirv(&umbrir_driver_glue::load(text.as_bytes())?.0)?;
/// let variants = Variants::new(&spirv, &Options::default())?;
/// let values = [(7, SpecValue::Int(4))].into();
/// let four_lights = variants.make(&Specialisation { values, freeze: true })?;
/// # assert!(four_lights.len() < spirv.len());
/// # Ok::<(), umbrir_driver_glue::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Variants {
    module: Module,
    options: Options,
    /// Whether specialising can make any difference to the code, as it cannot to a workgroup's size.
    affects_code: bool,
}

impl Variants {
    /// Does the work that all variants share.
    pub fn new(spirv: &[u32], options: &Options) -> Result<Self, Error> {
        // Reading the result back leaves all that was deleted behind, so each copy is small.
        let (mut module, _) = frontend::read(&optimize(spirv, options)?)?;
        options.pipeline.rerun(&mut module, options.fast_math);
        let affects_code = specialise::affects_code(&module);
        Ok(Self { module, options: options.clone(), affects_code })
    }

    /// The optimised SPIR-V of one variant.
    pub fn make(&self, specialisation: &Specialisation) -> Result<Vec<u32>, Error> {
        let mut module = self.module.clone();
        if specialise::run(&mut module, specialisation)?.0 {
            if self.affects_code {
                self.options.pipeline.rerun(&mut module, self.options.fast_math);
            }
            self.options.finish(&mut module);
        }
        to_spirv(&module)
    }
}

use umbrir_interpreter::{Binding, HazardKind, Image, Inputs, Limits, Sampler, run};

use crate::{DATA, compute, given, hazards, parse};

const IMAGE: Binding = Binding { set: 0, binding: 1, element: 0 };
const NEAREST: Sampler = Sampler { is_linear: false, repeats: false };
const LINEAR: Sampler = Sampler { is_linear: true, repeats: true };

/// Six layers of 4 by 4 with three levels, whose texels are `1000 level + 100 layer + 10 y + x`.
fn numbered() -> Image {
    let mut image = Image { layers: 6, levels: 3, ..Image::new([4, 4, 1]) };
    for number in 0..3000 {
        let [x, y, layer, level] = [1, 10, 100, 1000].map(|place| number / place % 10);
        let texel = [Some((number as f32).to_bits().into()); 4];
        image.texels.extend(image.index([x, y, 0], layer, level, 0).map(|index| (index, texel)));
    }
    image
}

/// The `%r` of the first fragment of a quad, given the sampled image `%t` and the position `%xy`.
fn look(shape: &str, sampler: Sampler, body: &str) -> Vec<f32> {
    let module = parse(&format!(
        "type $Texture = sampled<image<f32, {shape}, 0, 1, Unknown>>
         %texture: ptr<UniformConstant, $Texture> = var [DescriptorSet(0), Binding(1)]
         %position: ptr<Input, vec4<f32>> = var [BuiltIn(FragCoord)]
         %out: ptr<Output, vec4<f32>> = var [Location(0)]
         entry Fragment @main \"main\" %position, %out
         fn @main() {{
           %t: $Texture = load %texture
           %xyzw: vec4<f32> = load %position
           %xy: vec2<f32> = shuffle %xyzw, %xyzw, 0, 1
           {body}
           store %out, %r
           return
         }}"
    ));
    let (images, samplers) = ([(IMAGE, numbered())].into(), [(IMAGE, sampler)].into());
    let inputs = Inputs { images, samplers, helpers: [1, 2, 3].into(), ..Inputs::default() };
    let outputs = run(&module, &inputs, Limits::default()).unwrap().outputs;
    outputs.values().map(|it| f32::from_bits(it.bits as u32)).collect()
}

const FLAT: &str = "Dim2D, 0, 0";

#[test]
fn samplers_wrap_and_blend() {
    let at = |sampler, operands| {
        look(FLAT, sampler, &format!("%r: vec4<f32> = sample_lod %t, {operands}"))[0]
    };
    assert_eq!(at(NEAREST, "vec2<f32>(0.3, 7.0), f32(0.0), 2"), 31.0);
    assert_eq!(at(NEAREST, "vec2<f32>(0.3, 0.0), f32(0.0), vec2<i32>(1, 2), 10"), 22.0);
    assert_eq!(at(LINEAR, "vec2<f32>(0.0, 0.5), f32(0.0), 2"), 16.5);
    assert_eq!(at(LINEAR, "vec2<f32>(0.25, 0.25), f32(1.5), 2"), 1500.0);
}

#[test]
fn the_quad_and_the_bias_choose_the_level() {
    let body = |bias| {
        format!(
            "%uv: vec2<f32> = vector_times_scalar %xy, f32(0.5)\n%r: vec4<f32> = sample %t, %uv, f32({bias}), 1"
        )
    };
    assert_eq!(look(FLAT, NEAREST, &body("0.0"))[0], 1000.0);
    assert_eq!(look(FLAT, NEAREST, &body("-1.0"))[0], 11.0);
}

#[test]
fn a_direction_chooses_a_face_and_a_number_a_layer() {
    let at = |shape, xyz| {
        look(
            shape,
            NEAREST,
            &format!("%r: vec4<f32> = sample_lod %t, vec3<f32>({xyz}), f32(0.0), 2"),
        )[0]
    };
    assert_eq!(at("DimCube, 0, 0", "1.0, 0.9, 0.1"), 1.0);
    assert_eq!(at("DimCube, 0, 0", "0.9, -1.0, 0.1"), 313.0);
    assert_eq!(at("DimCube, 0, 0", "0.9, 0.1, -1.0"), 510.0);
    assert_eq!(at("Dim2D, 0, 1", "0.0, 0.0, 2.5"), 200.0);
}

#[test]
fn a_gather_goes_round_the_footprint() {
    let gather = |op, third| {
        look(FLAT, NEAREST, &format!("%r: vec4<f32> = {op} %t, vec2<f32>(0.5, 0.25), {third}"))
    };
    assert_eq!(gather("gather", "i32(0)"), [11.0, 12.0, 2.0, 1.0]);
    assert_eq!(gather("gather_dref", "f32(2.0)"), [1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn a_storage_image_takes_writes_and_atomics_within_its_bounds() {
    let globals = "
        type $Image = image<i32, Dim1D, 0, 0, 0, 2, R32ui>
        %image: ptr<UniformConstant, $Image> = var [DescriptorSet(0), Binding(1)]";
    let body = "
        %handle: $Image = load %image
        image_write %handle, %i, %x
        %size: i32 = image_size %handle
        %p: ptr<Image, i32> = texel_pointer %image, %i, i32(0)
        %old: i32 = atomic_iadd %p, i32(1), i32(0), %size
        %texel: vec4<i32> = image_read %handle, %i
        %red: i32 = extract %texel, 0
        %alpha: i32 = extract %texel, 3
        %r: i32 = iadd %red, %alpha
        store %own, %r";
    let inputs = Inputs { images: [(IMAGE, Image::new([2, 1, 1]))].into(), ..given(&[10, 20, 30]) };
    let outcome = run(&compute(3, globals, body), &inputs, Limits::default()).unwrap();
    assert_eq!(outcome.words(DATA), [Some(13), Some(23), None]);
    assert_eq!(outcome.images[&IMAGE].texel(1)[0], Some(22));
    assert_eq!(hazards(&outcome), [HazardKind::OutOfBounds; 3]);
}

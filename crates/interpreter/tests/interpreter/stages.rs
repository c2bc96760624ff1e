use std::collections::BTreeMap;

use umbrir_interpreter::{Event, Inputs, Limits, Outcome, Place, Scalar, Slot, run};
use umbrir_ir_core::spirv::BuiltIn;

use crate::{DATA, given, parse};

/// The first component of location 0 for each owner.
fn at_location(values: &[f32]) -> BTreeMap<Slot, Scalar> {
    let slot = |owner| Slot { place: Place::Location(0), owner, component: 0 };
    values.iter().zip(0..).map(|(&value, owner)| (slot(owner), value.into())).collect()
}

fn listed(outputs: &BTreeMap<Slot, Scalar>) -> Vec<String> {
    outputs.iter().map(|(slot, value)| format!("{slot} = {value}")).collect()
}

/// Runs a quad whose input `%v` is 1, 3, 11 and 17, and which writes `%r`.
fn quad(body: &str, inputs: Inputs) -> Outcome {
    let module = parse(&format!(
        "%in: ptr<Input, f32> = var [Location(0)]
         %out: ptr<Output, f32> = var [Location(0)]
         type $Counter = struct<i32> [Block, 0: Offset(0)]
         %counter: ptr<StorageBuffer, $Counter> = var [DescriptorSet(0), Binding(0)]
         entry Fragment @main \"main\" %in, %out
         fn @main() {{
           %v: f32 = load %in
           {body}
           store %out, %r
           return
         }}"
    ));
    let inputs = Inputs { stage: at_location(&[1.0, 3.0, 11.0, 17.0]), ..inputs };
    run(&module, &inputs, Limits::default()).unwrap()
}

#[test]
fn derivatives_are_differences_across_the_quad() {
    let outputs = |op| quad(&format!("%r: f32 = {op}"), Inputs::default()).outputs;
    assert_eq!(outputs("ddx_fine %v"), at_location(&[2.0, 2.0, 6.0, 6.0]));
    assert_eq!(outputs("ddy_coarse %v"), at_location(&[10.0; 4]));
    assert_eq!(outputs("fwidth_fine %v"), at_location(&[12.0, 16.0, 16.0, 20.0]));
    assert_eq!(
        outputs("interp_deref_at_offset %in, vec2<f32>(0.5, 0.0)"),
        at_location(&[2.0, 4.0, 14.0, 20.0])
    );
}

#[test]
fn a_demoted_lane_still_feeds_derivatives_but_a_killed_one_does_not() {
    let body = |discard| {
        format!(
            "%last: bool = fgt %v, f32(12.0)\nif %last {{\n{discard}\n}} else {{\nyield\n}}\n%r: f32 = ddx_fine %v"
        )
    };
    let [demoted, killed] = ["demote\nyield", "kill"].map(|it| quad(&body(it), Inputs::default()));
    assert_eq!(demoted.outputs, at_location(&[2.0, 2.0, 6.0]));
    assert_eq!(killed.outputs, at_location(&[]));
    assert_eq!(demoted.events, [(3, vec![Event::Discard])].into());
    assert_eq!(killed.events, demoted.events);
}

#[test]
fn a_helper_leaves_no_trace() {
    let body = "
        %p: ptr<StorageBuffer, i32> = chain %counter, i32(0)
        %old: i32 = atomic_increment %p, i32(1), i32(0)
        %r: f32 = copy %v";
    let outcome = quad(body, Inputs { helpers: [1, 2, 3].into(), ..given(&[0]) });
    assert_eq!((outcome.words(DATA), outcome.outputs), (vec![Some(1)], at_location(&[1.0])));
}

#[test]
fn outputs_take_locations_and_components_by_their_types() {
    let module = parse(
        "type $Block = struct<vec3<f64>, array<f32, 2>, f32> [Block, 2: Location(9), 2: Component(3)]
         const %pair = array<f32, 2>(f32(4.0), f32(5.0))
         const %all = $Block(vec3<f64>(1.0, 2.0, 3.0), %pair, f32(6.0))
         %out: ptr<Output, $Block> = var %all [Location(1)]
         entry Vertex @main \"main\" %out
         fn @main() {
           return
         }",
    );
    let outputs = run(&module, &Inputs::default(), Limits::default()).unwrap().outputs;
    let places: Vec<_> = outputs.keys().map(|slot| (slot.place, slot.component)).collect();
    let expected = [(1, 0), (1, 2), (2, 0), (3, 0), (4, 0), (9, 3)];
    assert_eq!(
        places,
        expected.map(|(location, component)| (Place::Location(location), component))
    );
}

#[test]
fn control_points_read_each_other_after_a_barrier() {
    let module = parse(
        "%id: ptr<Input, i32> = var [BuiltIn(InvocationId)]
         %in: ptr<Input, array<f32, 32>> = var [Location(0)]
         %out: ptr<Output, array<f32, 2>> = var [Location(0)]
         %levels: ptr<Output, array<f32, 2>> = var [BuiltIn(TessLevelInner), Patch]
         entry TessellationControl @main \"main\" %id, %in, %out, %levels
         mode @main OutputVertices 2
         fn @main() {
           %i: i32 = load %id
           %source: ptr<Input, f32> = chain %in, %i
           %own: ptr<Output, f32> = chain %out, %i
           copy_memory %own, %source
           control_barrier i32(2), i32(4), i32(0)
           %j: i32 = ixor %i, i32(1)
           %other: ptr<Output, f32> = chain %out, %j
           %level: ptr<Output, f32> = chain %levels, %i
           copy_memory %level, %other
           return
         }",
    );
    let inputs = Inputs { stage: at_location(&[5.0, 7.0]), ..Inputs::default() };
    let outcome = run(&module, &inputs, Limits::default()).unwrap();
    let level =
        |component| Slot { place: Place::BuiltIn(BuiltIn::TessLevelInner), owner: 0, component };
    let mut expected = inputs.stage.clone();
    expected.extend([(level(0), 7.0.into()), (level(1), 5.0.into())]);
    assert_eq!((outcome.outputs, outcome.hazards), (expected, vec![]));
}

#[test]
fn emitting_a_vertex_leaves_the_outputs_undefined() {
    let module = parse(
        "%in: ptr<Input, array<f32, 3>> = var [Location(0)]
         %out: ptr<Output, f32> = var [Location(2)]
         entry Geometry @main \"main\" %in, %out
         fn @main() {
           %last: ptr<Input, f32> = chain %in, i32(2)
           copy_memory %out, %last
           emit_vertex
           emit_vertex
           end_primitive
           return
         }",
    );
    let inputs = Inputs { stage: at_location(&[1.0, 2.0, 3.0]), ..Inputs::default() };
    let events = &run(&module, &inputs, Limits::default()).unwrap().events[&0];
    let [
        Event::Vertex { outputs: first, .. },
        Event::Vertex { outputs: second, .. },
        Event::EndPrimitive(0),
    ] = &events[..]
    else {
        panic!("{events:?}");
    };
    assert_eq!(listed(first), ["location 2 #0 component 0 = 3.0"]);
    assert!(second.is_empty());
}

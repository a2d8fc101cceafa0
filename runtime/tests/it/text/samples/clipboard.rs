use uobject::prelude::*;
use uobject::serial::NoteKind;

use super::sample;

macro_rules! classes {
    ($($module:literal $name:ident { $($field:ident: $ty:ty),* $(,)? })*) => {$(
        #[uclass(module = $module)]
        pub struct $name { $(#[uproperty] pub $field: $ty),* }
    )*};
}

structs! {
    UnrealGuid { a: u32, b: u32, c: u32, d: u32 }
    PinProperties { label: Name, tooltip: Text, advanced_pin: bool }
    OverridableParam { label: Name, properties_names: Vec<Name> }
    ExpressionInput { expression: ObjectPtr<Object> }
    NiagaraVariable { var_data: Vec<u8>, name: Name }
    ClipboardVariable { script_variable: ObjectPtr<NiagaraScriptVariable>, original_change_id: UnrealGuid }
}

classes! {
    "PCGEditor" PCGEditorGraphNode { pcg_node: ObjectPtr<PCGNode>, node_pos_x: i32, node_guid: UnrealGuid }
    "PCG" PCGNode {
        settings_interface: ObjectPtr<Object>, input_pins: Vec<ObjectPtr<PCGPin>>,
        output_pins: Vec<ObjectPtr<PCGPin>>,
    }
    "PCG" PCGPin { node: ObjectPtr<PCGNode>, properties: PinProperties }
    "PCG" PCGTrivialSettings {}
    "PCG" PCGDataNumSettings { seed: i32 }
    "PCG" PCGBlueprintSettings {
        seed: i32, blueprint_element_instance: ObjectPtr<Object>,
        cached_overridable_params: Vec<OverridableParam>,
    }
    "UnrealEd" MaterialGraphNode {
        material_expression: ObjectPtr<MaterialExpressionTextureSample>, node_pos_y: i32,
    }
    "Engine" MaterialExpressionTextureSample { coordinates: ExpressionInput, texture: SoftObjectPtr<Object> }
    "NiagaraEditor" NiagaraClipboardContent { script_variables: Vec<ClipboardVariable>, exported_nodes: String }
    "NiagaraEditor" NiagaraScriptVariable { variable: NiagaraVariable, change_id: UnrealGuid }
}

/// Pastes a sample. The classes above have only some of its properties, but all of those must fit.
fn paste<T: UClass>(name: &str, check: impl Fn(&Heap, &T, &Report)) {
    for bytes in sample(name) {
        let mut heap = Heap::new();
        let Loaded { root, report, .. } = heap.load::<T>(&bytes).unwrap();
        assert!(report.iter().all(|note| note.kind() != NoteKind::Mismatch), "{report}");
        check(&heap, &heap[root], &report);

        let (text, mut other) = (heap.save(root, Format::Text).unwrap(), Heap::new());
        let copy = other.load_with::<T>(&text, &LoadOptions::new().strict()).unwrap().root;
        check(&other, &other[copy], &report);
    }
}

fn count(report: &Report, words: &str) -> usize {
    report.losses().filter(|note| note.message().contains(words)).count()
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn subobjects_four_deep() {
    paste("t3d/ueblueprint_pcg_set_point_color.t3d", |heap, root: &PCGEditorGraphNode, report| {
        assert_eq!((root.node_pos_x, root.node_guid.a), (512, 0x74E6_A6E9));
        let node = &heap[root.pcg_node];
        assert_eq!(
            (node.input_pins.len(), heap[node.output_pins[0]].properties.label),
            (7, "Out".into())
        );
        assert!(node.input_pins.iter().all(|&pin| heap[pin].node == root.pcg_node));
        assert!(
            heap[node.input_pins[2]].properties.tooltip.as_str().contains("exact name is \"Seed\"")
        );
        let settings = &heap[heap.cast::<PCGBlueprintSettings>(node.settings_interface).unwrap()];
        assert_eq!(settings.seed, -1_868_785_340);
        assert_eq!(settings.cached_overridable_params[4].properties_names, ["Linear Color", "A"]);
        assert_eq!(count(report, "SetPointColor_C_0"), 1);
    });
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn a_default_subobject_with_an_archetype() {
    paste("t3d/ueblueprint_pcg_data_count.t3d", |heap, root: &PCGEditorGraphNode, report| {
        let settings = heap.cast::<PCGDataNumSettings>(heap[root.pcg_node].settings_interface);
        assert_eq!(heap[settings.unwrap()].seed, 45_482_541);
        assert_eq!(count(report, "CustomProperties Pin"), 4);
    });
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn the_other_quoting_and_a_reference_to_the_outside() {
    paste(
        "t3d/ueblueprint_material_texture_sample.t3d",
        |heap, root: &MaterialGraphNode, report| {
            let expression = &heap[root.material_expression];
            assert_eq!(
                expression.texture.path(),
                "/Game/StarterContent/Textures/T_MacroVariation.T_MacroVariation"
            );
            assert_eq!(
                (root.node_pos_y, expression.coordinates.expression),
                (-1392, ObjectPtr::null())
            );
            assert_eq!(count(report, "MaterialExpressionMultiply_12"), 1);
        },
    );
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn siblings_in_an_array_of_structs() {
    paste("t3d/ueblueprint_niagara_clipboard.t3d", |heap, root: &NiagaraClipboardContent, _| {
        let variables: Vec<_> =
            root.script_variables.iter().map(|it| &heap[it.script_variable]).collect();
        assert_eq!(
            (variables[2].variable.name, variables[2].variable.var_data.len()),
            ("Local.Module.NewOutput".into(), 12)
        );
        assert_eq!(variables[1].change_id, root.script_variables[1].original_change_id);
        assert!(variables[1].change_id.d != 0 && root.exported_nodes.len() > 1000);
    });
}

use std::collections::BTreeMap;

use uobject::GameplayTagList;
use uobject::prelude::*;
use uobject::serial::NoteKind;

use super::super::config::fresh;
use super::sample;

macro_rules! settings {
    ($($module:literal $name:ident { $($field:ident: $ty:ty),* $(,)? })*) => {$(
        #[uclass(module = $module, config = Sample)]
        pub struct $name { $(#[uproperty(config)] pub $field: $ty),* }
    )*};
}

enums! {
    DlgNodeSelectorType { First, Random }
}

structs! {
    NetDriverDefinition { def_name: Name, driver_class_name: Name }
    PerPlatformInt { default: i32, per_platform: BTreeMap<Name, i32> }
    AxisProperties { dead_zone: f32, sensitivity: f32, exponent: f32, invert: bool }
    AxisConfigEntry { axis_key_name: Name, axis_properties: AxisProperties }
    InputKey { key_name: Name }
    ActionMapping { action_name: Name, shift: bool, ctrl: bool, alt: bool, cmd: bool, key: InputKey }
}

settings! {
    "EngineSettings" GameMapsSettings { editor_startup_map: SoftObjectPtr<Object> }
    "HardwareTargeting" HardwareTargetingSettings { targeted_hardware_class: Name }
    "Engine" Engine { net_driver_definitions: Vec<NetDriverDefinition> }
    "Engine" RendererSettings { r_light_propagation_volume: bool, max_skin_bones: PerPlatformInt }
    "WindowsTargetPlatform" WindowsTargetSettings { d3d11_targeted_shader_formats: Vec<Name> }
    "Engine" InputSettings {
        axis_config: Vec<AxisConfigEntry>, action_mappings: Vec<ActionMapping>, console_keys: Vec<InputKey>,
    }
    "MassCommunitySample" MSMoverMassTrait { starting_force: f32 }
    "DlgSystem" DlgDialogue { version: i32 }
}

/// Loads a sample. The classes above take only some of its sections, but every line must parse.
fn load(name: &str, check: impl Fn(&mut Heap)) {
    for bytes in sample(name) {
        let (mut heap, mut config) = (Heap::new(), Config::new());
        config.add(ConfigLayer::Default, "Sample", &bytes).unwrap();
        let text = config.text(ConfigLayer::Default, "Sample").unwrap();
        assert!(bytes.ends_with(text.as_bytes()) && text.len() + 3 >= bytes.len());
        let report = heap.load_config(config).unwrap();
        let is_expected = |note: &uobject::serial::Note| {
            note.kind() == NoteKind::UnknownType
                || ["has no property", "has no effect here"]
                    .iter()
                    .any(|it| note.message().contains(it))
        };
        assert!(report.losses().all(is_expected), "{report}");
        check(&mut heap);
    }
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn engine_settings() {
    load("ini/gdk_DefaultEngine.ini", |heap| {
        assert_eq!(
            fresh::<GameMapsSettings>(heap).editor_startup_map.path(),
            "/Game/Maps/Control_Small.Control_Small"
        );
        assert_eq!(fresh::<HardwareTargetingSettings>(heap).targeted_hardware_class, "Desktop");
        assert!(fresh::<RendererSettings>(heap).r_light_propagation_volume);
        let [driver] = &fresh::<Engine>(heap).net_driver_definitions[..] else { panic!() };
        assert_eq!(driver.def_name, "GameNetDriver");
        let shared =
            heap.config().unwrap().get("Sample", "DerivedDataBackendGraph", "Shared").unwrap();
        assert!(shared.contains(r"Path=\\"));
        let moved =
            heap.load_value::<SoftClassPtr<Object>>(b"/Script/SpatialOS.A", &LoadOptions::new());
        assert_eq!(moved.unwrap().value.path(), "/Script/SpatialGDK.A");
    });
    load("ini/masssample_DefaultEngine.ini", |heap| {
        assert_eq!(
            fresh::<RendererSettings>(heap).max_skin_bones.per_platform,
            [("Mobile".into(), 256)].into()
        );
        assert_eq!(
            fresh::<WindowsTargetSettings>(heap).d3d11_targeted_shader_formats,
            ["PCD3D_SM5"]
        );
    });
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn input_and_gameplay_tags() {
    load("ini/gasdoc_DefaultInput.ini", |heap| {
        let input = fresh::<InputSettings>(heap);
        let mut sticks =
            input.axis_config.iter().filter(|axis| axis.axis_key_name == "Gamepad_LeftY");
        assert_eq!((sticks.next().unwrap().axis_properties.dead_zone, sticks.count()), (0.25, 0));
        assert!(
            input
                .action_mappings
                .iter()
                .any(|it| it.action_name == "Jump" && it.key.key_name == "SpaceBar")
        );
        assert_eq!(input.console_keys, [InputKey { key_name: "Tilde".into() }]);
    });
    load("ini/gasdoc_DefaultGameplayTags.ini", |heap| {
        let list = GameplayTagList::of(heap);
        assert!(
            ["Ability.Jump", "State.Sprinting", "Effect"].iter().all(|it| list.request(it).is_ok())
        );
    });
}

#[test]
#[ignore = "needs UOBJECT_SAMPLES"]
fn redirects() {
    load("ini/masssample_DefaultMassCommunitySample.ini", |heap| {
        let mover = heap
            .load::<MSMoverMassTrait>(b"Begin Object Class=MSMoverMassTrait\nForce=2\nEnd Object")
            .unwrap();
        assert_eq!(heap[mover.root].starting_force, 2.0);
    });
    load("ini/dlgsystem_DefaultDlgSystem.ini", |heap| {
        let dialogue = heap
            .load::<DlgDialogue>(b"Begin Object Class=DlgDialogue\nDlgVersion=3\nEnd Object")
            .unwrap();
        assert_eq!(heap[dialogue.root].version, 3);
        let selector =
            heap.load_value::<DlgNodeSelectorType>(b"DlgNodeSelectorRandom", &LoadOptions::new());
        assert_eq!(selector.unwrap().value, DlgNodeSelectorType::Random);
    });
}

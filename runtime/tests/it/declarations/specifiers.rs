//! Specifiers and meta keys, as they are read at run time.

use uobject::prelude::*;

#[uenum(blueprint_type, flags, module = "Declarations")]
enum SpecMode {
    Walk,
    Fly,
}

#[ustruct(blueprint_type, module = "Declarations")]
struct SpecEffect {
    #[uproperty(blueprint_read_only, save_game)]
    label: Name,
    #[uproperty]
    strength: f32,
}

#[ustruct(extends = SpecEffect, module = "Declarations")]
struct SpecBurn {
    #[uproperty(blueprint_read_write)]
    seconds: f32,
}

/// A base.
///
/// With a second paragraph.
#[uclass(blueprintable, config = Game, hide_categories("A", B), version = 3, module = "Declarations")]
struct SpecBase {
    #[uproperty]
    enabled: bool,
    #[uproperty]
    slots: Vec<u8>,
}

type Speed = f32;

#[uclass(extends = SpecBase, within = SpecBase, meta(display_name = "The Hero"), module = "Declarations")]
struct SpecHero {
    /// Not the tooltip.
    #[uproperty(edit_anywhere, config, tool_tip = "How fast", renamed_from("pace", "rate"))]
    #[uproperty(meta(clamp_min = -1, clamp_max = 2.5, units = "cm/s", custom(audited, owner = "ai", cost = 3)))]
    speed: Speed,
    #[uproperty(
        blueprint_read_write,
        meta(edit_condition = "!self.enabled&&(speed+1)*2>=3 || effect.strength == 0.5")
    )]
    mode: SpecMode,
    #[uproperty(meta(edit_condition = mode != self::SpecMode::Fly && pet != null, array_clamp = slots))]
    slot: i32,
    #[uproperty(meta(bitmask, bitmask_enum = SpecMode, edit_condition = "modes & SpecMode::Walk"))]
    modes: u8,
    #[uproperty(default_subobject = SpecBase, no_clear, meta(allowed_classes(SpecBase, SpecHero), allow_abstract = false))]
    pet: ObjectPtr<Object>,
    #[uproperty(blueprint_read_only, save_game)]
    effect: SpecBurn,
    #[uproperty(meta(base_struct = SpecBurn, title_property = label))]
    effects: Vec<InstancedStruct<SpecEffect>>,
}

fn property(name: &str) -> &'static Property {
    SpecHero::class().property(name).unwrap()
}

fn written(name: &str, key: &str) -> String {
    property(name).meta().get(key).unwrap().to_string()
}

#[test]
fn a_class_records_its_specifiers_and_inherits_flags() {
    let base = SpecBase::class();
    assert_eq!(base.tool_tip(), Some("A base.\n\nWith a second paragraph."));
    assert_eq!(base.meta().texts("hide_categories").collect::<Vec<_>>(), ["A", "B"]);
    assert_eq!(base.meta().get("version").unwrap().to_string(), "3");
    let hero = SpecHero::class();
    assert_eq!((hero.display_name().as_str(), hero.within()), ("The Hero", Some(base)));
    assert_eq!(
        hero.flags(),
        ClassFlags::BLUEPRINTABLE | ClassFlags::BLUEPRINT_TYPE | ClassFlags::CONFIG
    );
}

#[test]
fn a_property_records_each_form_of_value() {
    let speed = property("pace");
    assert_eq!(speed.flags(), PropertyFlags::EDIT_ANYWHERE | PropertyFlags::CONFIG);
    assert_eq!(speed.tool_tip(), Some("How fast"));
    assert_eq!(
        ["clamp_min", "clamp_max", "units"].map(|key| written("speed", key)),
        ["-1", "2.5", "cm/s"]
    );
    assert_eq!(written("slot", "array_clamp"), "slots");
    assert!(!property("pet").meta().has("allow_abstract"));
}

#[test]
fn a_projects_own_keys_are_kept_apart() {
    let meta = property("speed").meta();
    assert_eq!(
        format!("{:?}", meta.custom()),
        r#"{"audited": Flag, "owner": Text("ai"), "cost": Int(3)}"#
    );
    assert!(!meta.has("audited"));
}

#[test]
fn keys_that_name_types_link_to_them() {
    assert_eq!(written("pet", "allowed_classes"), "SpecBase, SpecHero");
    assert_eq!(
        property("pet").meta().get("default_subobject").unwrap().as_class(),
        Some(SpecBase::class())
    );
    assert_eq!(written("effects", "base_struct"), "SpecBurn");
    assert_eq!(written("modes", "bitmask_enum"), "SpecMode");
}

#[test]
fn a_condition_is_recorded_in_one_spelling() {
    assert_eq!(
        written("mode", "edit_condition"),
        "!enabled && (speed + 1) * 2 >= 3 || effect.strength == 0.5"
    );
    assert_eq!(written("slot", "edit_condition"), "mode != SpecMode::Fly && pet != null");
}

#[ustruct(module = "Declarations")]
struct BlockComments {
    /** One,
     * two.
     *
     * * three
     */
    #[uproperty]
    starred: u8,
    /// A list:
    /// * one
    #[uproperty]
    listed: u8,
}

#[test]
fn a_tooltip_drops_the_margin_of_a_block_comment() {
    let tip = |name| BlockComments::static_struct().property(name).unwrap().tool_tip();
    assert_eq!(tip("starred"), Some("One,\ntwo.\n\n* three"));
    assert_eq!(tip("listed"), Some("A list:\n* one"));
}

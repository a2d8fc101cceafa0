use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Aura, Outline, Sampler, Scorch};

/// Opens things.
#[uclass(module = "Reflection", abstract, blueprintable, edit_inline_new, default_to_instanced)]
struct Opener {
    /// How hard it pushes.
    #[uproperty(edit_anywhere, category = "Force", meta(clamp_min = -1))]
    max_force: i32,
}

#[uclass(module = "Reflection", extends = Opener, not_edit_inline_new, renamed_from = "Jimmy")]
struct Crowbar {
    #[uproperty]
    spares: Vec<ObjectPtr<Opener>>,
}

#[test]
fn names_ignore_case_and_keep_their_spelling() {
    let (upper, lower) = (Name::from("ÄPFEL"), Name::from("äpfel"));
    assert_eq!(upper, lower);
    assert_eq!((upper.as_str(), lower.as_str()), ("ÄPFEL", "äpfel"));
    assert_eq!(std::collections::HashSet::from([upper, lower]).len(), 1);
    assert!(Name::from("alpha") < Name::from("Beta"));
    assert!(Name::from("NONE").is_none());
    assert_eq!(Name::existing("never interned, and not by this"), None);
}

#[test]
fn properties_are_inherited_in_order_with_their_docs() {
    let class = Crowbar::class();
    let names: Vec<_> = class.properties().iter().map(Property::name).collect();
    assert_eq!(names, ["max_force", "spares"]);
    let force = class.property("max_force").unwrap();
    assert_eq!(force.owner().unwrap().name(), "Opener");
    assert_eq!(force.tool_tip(), Some("How hard it pushes."));
    assert_eq!((force.category(), &*force.display_name()), (Some("Force"), "Max Force"));
    assert_eq!(force.meta().number("clamp_min").unwrap().to_i128(), Some(-1));
    assert_eq!(class.path(), "/Script/Reflection.Crowbar");
}

#[test]
fn flags_are_inherited_undone_and_implied() {
    let flags = Crowbar::class().flags();
    assert!(flags.contains(ClassFlags::BLUEPRINTABLE | ClassFlags::BLUEPRINT_TYPE));
    assert!(!flags.intersects(ClassFlags::ABSTRACT | ClassFlags::EDIT_INLINE_NEW));
    let spares = Crowbar::class().property("spares").unwrap();
    assert!(spares.flags().contains(PropertyFlags::INSTANCED | PropertyFlags::EXPORT));
}

#[test]
fn ancestry_is_known() {
    assert!(Crowbar::class().is_a(Opener::class()) && Crowbar::class().is_a(Object::class()));
    assert!(!Opener::class().is_a(Crowbar::class()) && !Crowbar::class().is_a(Sampler::class()));
    assert!(Scorch::static_struct().is_a(Aura::static_struct()));
    assert!(SubclassOf::<Crowbar>::new(Opener::class()).is_err());
}

#[test]
fn look_ups_forgive_unreal_spellings_and_old_names() {
    let found = |name| Sampler::class().property(name).map(Property::name);
    for name in ["max_stack", "MaxStack", "stack_size", "StackSize"] {
        assert_eq!(found(name), Some("max_stack"));
    }
    assert_eq!(found("bAlive"), Some("alive"));
    assert_eq!((found("bTitle"), found("scratch"), found("")), (None, None, None));
    for name in
        ["Crowbar", "crowbar", "Jimmy", "/Script/Reflection.Crowbar", "/Script/Reflection.Jimmy"]
    {
        assert_eq!(registry().class(name), Some(Crowbar::class()), "{name}");
    }
    assert_eq!(registry().class("/Script/Other.Crowbar"), None);
    assert_eq!(registry().class("Scorch"), None);
    assert_eq!(registry().find_enum("Outline").unwrap().ty(), Value::new(Outline::Point).ty());
}

#[test]
fn an_unknown_class_gets_near_names_and_the_link_hint() {
    let error = registry().find_class("/Script/weapons.Crowbra").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    let text = error.to_string();
    assert!(text.contains("did you mean `/Script/Reflection.Crowbar`?"), "{text}");
    assert!(text.contains("`use weapons as _;`"), "{text}");
}

mod north {
    #[uobject::uclass(module = "North")]
    pub struct Signpost;
}

mod south {
    #[uobject::uclass(module = "South")]
    pub struct Signpost;
}

#[test]
fn a_short_name_in_two_modules_is_ambiguous() {
    let error = registry().find_class("Signpost").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Ambiguous);
    assert_eq!(error.to_string().matches("metadata.rs:").count(), 2, "{error}");
    assert_eq!(registry().class("/Script/South.Signpost"), Some(south::Signpost::class()));
    assert_ne!(north::Signpost::class(), south::Signpost::class());
}

#[test]
fn the_registry_is_sorted() {
    assert!(registry().classes().map(|class| class.name()).is_sorted());
    assert!(registry().classes().any(|class| class == Crowbar::class()));
}

#[test]
fn each_property_is_found_where_the_compiler_put_its_field() {
    #[ustruct(module = "Reflection")]
    #[repr(align(256))]
    struct Scattered {
        #[uproperty]
        r#type: u8,
        unreflected: [u16; 5],
        #[uproperty(meta(clamp_max = 9))]
        wide: u128,
        #[uproperty]
        nothing: Hollow,
        #[uproperty(transient)]
        flag: bool,
        #[uproperty]
        last: u32,
    }

    #[ustruct(module = "Reflection")]
    struct Hollow(#[uproperty] (), #[uproperty] [u64; 0]);

    fn address<T: Reflect>(owner: &impl Reflect, name: &str) -> *const T {
        ValueRef::new(owner).at(name).unwrap().downcast_ref::<T>().unwrap()
    }

    let value = Scattered::default();
    assert_eq!(value.unreflected, [0; 5]);
    assert_eq!(address(&value, "type"), &raw const value.r#type);
    assert_eq!(address(&value, "wide"), &raw const value.wide);
    assert_eq!(address(&value, "nothing.1"), &raw const value.nothing.1);
    assert_eq!(address(&value, "flag"), &raw const value.flag);
    assert_eq!(address(&value, "last"), &raw const value.last);

    let keys = |name| {
        let meta = Scattered::static_struct().property(name).unwrap().meta();
        meta.iter().map(|(key, _)| key).collect::<Vec<_>>()
    };
    assert_eq!(
        ["type", "wide", "flag", "last"].map(keys),
        [vec![], vec!["clamp_max"], vec!["transient"], vec![]]
    );
}

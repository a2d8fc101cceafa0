//! The `Default` that the macros write.

use std::collections::BTreeMap;

use uobject::prelude::*;

const START: i32 = 40;

#[uclass(abstract, module = "Declarations")]
struct DefaultsBase {
    #[uproperty(default = START + 2)]
    health: i32,
    #[uproperty(default = "hero")]
    name: Name,
    #[uproperty(default = BTreeMap::<u8, u8>::from([(1, 2)]), edit_anywhere)]
    table: BTreeMap<u8, u8>,
    #[uproperty]
    stats: DefaultsStats,
    #[uproperty(skip, default = |a, b| a + b)]
    combine: fn(i32, i32) -> i32,
}

#[ustruct(module = "Declarations")]
struct DefaultsStats {
    #[uproperty(default = Self::SPEED)]
    speed: f32,
    #[uproperty(default = "Fast")]
    label: Text,
}

impl DefaultsStats {
    const SPEED: f32 = 1.5;
}

#[uclass(extends = DefaultsBase, defaults(health = 7, stats.speed = 3.0), module = "Declarations")]
struct DefaultsChild;

#[uclass(extends = DefaultsChild, defaults(name = "boss"), module = "Declarations")]
struct DefaultsGrandchild {}

#[test]
fn each_field_gets_its_own_expression() {
    let base = DefaultsBase::default();
    assert_eq!((base.health, base.name, base.table[&1]), (42, Name::from("hero"), 2));
    assert_eq!((base.stats.speed, base.stats.label.to_string().as_str()), (1.5, "Fast"));
    assert_eq!((base.combine)(1, 2), 3);
}

#[test]
fn defaults_change_inherited_fields_at_any_depth() {
    let value = DefaultsGrandchild::default();
    assert_eq!((value.health, value.name, value.stats.speed), (7, Name::from("boss"), 3.0));
}

#[ustruct(custom_default, module = "Declarations")]
struct DefaultsCustom {
    #[uproperty]
    value: i32,
}

impl Default for DefaultsCustom {
    fn default() -> Self {
        Self { value: 9 }
    }
}

#[ustruct(extends = DefaultsCustom, module = "Declarations")]
#[derive(Default, Clone)]
struct DefaultsDerived {
    #[uproperty]
    nested: DefaultsCustom,
}

#[test]
fn a_custom_or_derived_default_is_left_alone() {
    let derived = DefaultsDerived::default();
    assert_eq!((derived.value, derived.nested.value), (9, 9));
}

#[test]
fn a_default_sees_no_trait_that_its_module_does_not() {
    mod packets {
        // `Reflect` has a hidden constant of this name.
        trait Tagged {
            const TYPE: u8;
        }

        impl Tagged for f32 {
            const TYPE: u8 = 7;
        }

        #[uobject::ustruct(module = "Declarations")]
        pub struct TaggedPacket {
            #[uproperty(default = f32::TYPE)]
            pub tag: u8,
        }
    }

    assert_eq!(packets::TaggedPacket::default().tag, 7);
}

/// A constant would turn a `let` of its name into a pattern.
#[allow(non_upper_case_globals)]
mod beside_constants {
    use uobject::prelude::*;

    const base: u8 = 1;
    const hooks: u8 = 2;

    #[uclass(module = "Declarations")]
    struct BesideParent {
        #[uproperty]
        number: u8,
    }

    #[uclass(module = "Declarations", extends = BesideParent, defaults(number = base))]
    struct BesideChild;

    #[uclass]
    impl ObjectHooks for BesideChild {
        fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
            heap[this].number += hooks;
        }
    }

    #[test]
    fn the_locals_of_an_expansion_meet_no_constant() {
        let mut heap = Heap::new();
        let child = heap.add(BesideChild::default());
        assert_eq!(heap[child].number, 3);
    }
}

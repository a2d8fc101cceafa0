//! Fields, inheritance and the forms that a struct can take.

use std::collections::HashMap;

use uobject::prelude::*;
use uobject::reflect::{Struct, type_of};

fn listing(of: &'static Struct) -> Vec<String> {
    of.properties().iter().map(|property| format!("{property:?}")).collect()
}

#[uclass(module = "Declarations")]
struct ShapeRoot {
    #[uproperty]
    small: u8,
    unreflected: Vec<u64>,
    #[uproperty]
    peers: HashMap<Name, ObjectPtr<Self>>,
}

#[uclass(extends = ShapeRoot, module = "Declarations")]
struct ShapeMiddle;

#[uclass(extends = ShapeMiddle, module = "Declarations")]
struct ShapeLeaf {
    #[uproperty]
    r#type: u128,
    #[uproperty(untraced)]
    unreported: ObjectPtr<ShapeRoot>,
}

#[test]
fn a_class_lists_inherited_properties_first_and_no_other_fields() {
    let expected = ["small: u8", "peers: HashMap<Name, ObjectPtr<ShapeRoot>>", "type: u128"];
    assert_eq!(listing(ShapeLeaf::class()), expected);
    let ancestry: Vec<_> = ShapeLeaf::class().ancestry().map(|class| class.name()).collect();
    assert_eq!(ancestry, ["ShapeLeaf", "ShapeMiddle", "ShapeRoot", "Object"]);
    assert_eq!(registry().class("/Script/Declarations.ShapeLeaf"), Some(ShapeLeaf::class()));
}

#[test]
#[allow(clippy::field_reassign_with_default, reason = "the field is a base's")]
fn inherited_fields_are_reached_through_deref() {
    let mut leaf = ShapeLeaf::default();
    leaf.small = 3;
    leaf.unreflected.push(1);
    assert_eq!((leaf.base.base.small, leaf.base.base.unreflected.len()), (3, 1));
    assert!(leaf.unreported.upcast::<Object>().is_null());
}

#[test]
fn a_handle_derefs_to_the_method_table_of_every_ancestor() {
    let handle = ObjectPtr::<ShapeLeaf>::null();
    let methods: &ShapeRootMethods = &handle;
    assert!(std::ptr::addr_eq(methods, &handle));
}

#[test]
fn the_location_is_the_attribute() {
    let location = ShapeRoot::class().location().unwrap();
    assert!(location.file().ends_with("shapes.rs"));
    assert_eq!(location.line(), 12);
}

#[ustruct(module = "Declarations")]
#[derive(Debug, PartialEq)]
struct ShapePair(#[uproperty] u8, String, #[uproperty(default = 7)] i64);

#[ustruct(module = "Declarations")]
#[derive(Copy)]
struct ShapeUnit;

#[test]
fn tuple_and_unit_structs_are_reflected() {
    assert_eq!(listing(ShapePair::static_struct()), ["0: u8", "2: i64"]);
    assert_eq!(ShapePair::default(), ShapePair(0, String::new(), 7));
    assert_eq!(ShapePair(1, "kept".into(), 2).clone(), ShapePair(1, "kept".into(), 2));
    assert!(listing(ShapeUnit::static_struct()).is_empty());
}

#[ustruct(module = "Declarations")]
struct ShapeTree {
    #[uproperty]
    children: Vec<ShapeTree>,
    #[uproperty]
    next: Option<Box<ShapeBranch>>,
}

#[ustruct(extends = ShapeTree, module = "Declarations")]
struct ShapeBranch {
    #[uproperty]
    bytes: [u8; 64],
    scratch: [u16; 40],
    cached: Vec<ShapeTree>,
}

#[test]
fn recursive_types_have_a_finite_description() {
    let expected =
        ["children: Vec<ShapeTree>", "next: Option<Box<ShapeBranch>>", "bytes: [u8; 64]"];
    assert_eq!(listing(ShapeBranch::static_struct()), expected);
    let branch = ShapeBranch::default().clone();
    assert_eq!((branch.bytes, branch.scratch, branch.cached.len()), ([0; 64], [0; 40], 0));
    assert_eq!(type_of::<ShapeTree>().as_struct(), ShapeBranch::static_struct().parent());
}

#[uclass(module = "Declarations")]
struct ShapeGated {
    #[cfg(not(test))]
    #[uproperty]
    absent: NoSuchType,
    #[cfg(test)]
    #[uproperty]
    present: i32,
    #[cfg_attr(test, uproperty(edit_anywhere))]
    #[cfg_attr(test, uproperty(default = 2))]
    switched_on: i32,
    #[cfg_attr(not(test), uproperty)]
    switched_off: i32,
}

#[test]
fn cfg_decides_what_is_reflected() {
    assert_eq!(listing(ShapeGated::class()), ["present: i32", "switched_on: i32"]);
    let gated = ShapeGated::default();
    assert_eq!((gated.switched_on, gated.switched_off), (2, 0));
}

macro_rules! stamp {
    ($(#[$attr:meta])* $vis:vis $name:ident: $parent:ty, $field:ident: $ty:ty = $value:expr, $low:literal, $label:literal, $flag:meta) => {
        #[uclass(extends = $parent, module = "Declarations")]
        $(#[$attr])*
        $vis struct $name {
            #[uproperty($flag, default = $value, category = $label, meta(clamp_min = $low))]
            $field: $ty,
            #[uproperty(default = $label, meta(edit_condition = $field > $low))]
            label: String,
        }
    };
}

stamp!(#[doc = concat!("Stamped", " out.")] ShapeStamped: ShapeRoot, depth: i32 = 2 + 3, -4, "Stamp", edit_anywhere);

#[test]
fn items_may_come_from_macro_rules() {
    let stamped = ShapeStamped::default();
    assert_eq!((stamped.depth, stamped.label.as_str()), (5, "Stamp"));
    let class = ShapeStamped::class();
    assert_eq!(class.tool_tip(), Some("Stamped out."));
    let depth = class.property("depth").unwrap();
    assert_eq!(
        format!("{:?}", depth.meta()),
        r#"{"edit_anywhere": Flag, "category": Text("Stamp"), "clamp_min": Int(-4)}"#
    );
    assert_eq!(class.property("label").unwrap().meta().text("edit_condition"), Some("depth > -4"));
}

#[test]
fn items_may_be_declared_inside_functions() {
    #[uclass(extends = ShapeRoot, module = "Declarations")]
    struct ShapeLocal {
        #[uproperty]
        local: bool,
    }
    assert_eq!(registry().class("ShapeLocal"), Some(ShapeLocal::class()));
}

//! Rules that relate a declaration to its ancestors, or to the types that it names.

use super::need::is_blueprint_type;
use super::{Scope, element, fail, is_a, meta, nearest_with, says};
use crate::reflect::{Class, Kind, MetaValue, Struct, Type};

/// Whether the class is `const`, by its own specifier or an ancestor's.
#[must_use]
pub const fn is_const_class(class: &'static Class) -> bool {
    nearest_with(&class.body, "const").is_some()
}

/// A final class has no subclasses, and a deprecated one no live ones.
#[track_caller]
pub const fn may_extend_parent(class: &'static Struct) {
    let Some(parent) = class.parent else { return };
    let (name, parent_name) = (class.identity.name, parent.identity.name);
    if says(parent, "final") {
        fail(&[
            "`",
            parent_name,
            "` is final, so `",
            name,
            "` cannot extend it; remove `final` from `",
            parent_name,
            "`, or extend another class",
        ]);
    }
    if says(parent, "deprecated") && !says(class, "deprecated") {
        fail(&[
            "`",
            parent_name,
            "` is deprecated, so `",
            name,
            "` would never be saved; mark it `deprecated` too, or extend another class",
        ]);
    }
}

/// A `config` property needs a class that names a file.
#[track_caller]
pub const fn has_config_file(class: &'static Struct) {
    if nearest_with(class, "config").is_none() {
        fail(&[
            "this property is read from a config file, but `",
            class.identity.name,
            "` names none; write `#[uclass(config = Game)]`",
        ]);
    }
}

/// A struct with a field that scripts see must be one that they can hold.
#[track_caller]
pub const fn is_open_to_scripts(structure: &'static Struct) {
    if !is_blueprint_type(structure) {
        fail(&[
            "scripts cannot reach this field, because they cannot use `",
            structure.identity.name,
            "`; write `#[ustruct(blueprint_type)]`",
        ]);
    }
}

const fn within(class: &'static Struct) -> Option<&'static Struct> {
    if let Some(declarer) = nearest_with(class, "within")
        && let Some(MetaValue::Type(ty)) = meta(declarer.identity.meta.0, "within")
        && let Kind::Struct(outer) = ty.kind
    {
        return Some(outer);
    }
    None
}

/// The parent's code relies on its own `within`, so a subclass may only narrow it.
#[track_caller]
pub const fn within_is_no_looser(class: &'static Struct) {
    if let Some(parent) = class.parent
        && let (Some(own), Some(inherited)) = (within(class), within(parent))
        && !is_a(own, inherited)
    {
        let (own, inherited) = (own.identity.name, inherited.identity.name);
        fail(&[
            "each `",
            parent.identity.name,
            "` must be within some `",
            inherited,
            "`, which `",
            own,
            "` does not extend; name `",
            inherited,
            "` or a class that extends it",
        ]);
    }
}

/// Paths and files know a property by its name alone.
#[track_caller]
pub const fn hides_nothing(structure: &'static Struct, name: &str) {
    if let Some(parent) = structure.parent
        && let Some((_, declarer)) = Scope::of(parent).find(name)
    {
        fail(&[
            "`",
            name,
            "` is already a property of `",
            declarer,
            "`; rename this one, or give that one another default with `defaults(",
            name,
            " = ..)`",
        ]);
    }
}

/// `default_subobject = class` on a property of type `ty` in `owner`.
#[track_caller]
pub const fn subobject_fits(owner: &'static Class, ty: &'static Type, class: &'static Class) {
    let (owner, class) = (&owner.body, &class.body);
    let name = class.identity.name;
    let Kind::Object(target) = ty.kind else {
        fail(&[
            "`default_subobject` needs a property that holds one object; make it an `ObjectPtr<",
            name,
            ">`",
        ])
    };
    if !is_a(class, &target.body) {
        let target = target.body.identity.name;
        fail(&[
            "this property is for `",
            target,
            "`, which `",
            name,
            "` does not extend; name `",
            target,
            "` or a class that extends it",
        ]);
    }
    if says(class, "abstract") {
        fail(&[
            "`",
            name,
            "` is abstract, so it cannot be a subobject; name one of its subclasses",
        ]);
    }
    if is_a(class, owner) {
        fail(&[
            "each `",
            name,
            "` would create another, without end; remove `default_subobject`, or name another class",
        ]);
    }
    if let Some(outer) = within(class)
        && !is_a(owner, outer)
    {
        fail(&[
            "each `",
            name,
            "` must be within some `",
            outer.identity.name,
            "`, which `",
            owner.identity.name,
            "` is not; name another class",
        ]);
    }
}

/// `base_struct` may only narrow the base that the type has.
#[track_caller]
pub const fn base_struct_fits(ty: &'static Type, base: &'static Struct) {
    if let Kind::InstancedStruct(Some(declared)) = element(ty).kind
        && !is_a(base, declared)
    {
        let declared = declared.identity.name;
        fail(&[
            "this property is for `",
            declared,
            "`, which `",
            base.identity.name,
            "` does not extend; name `",
            declared,
            "` or a struct that extends it",
        ]);
    }
}

/// `title_property` names a property of each element.
#[track_caller]
pub const fn title_exists(ty: &'static Type, name: &str) {
    let structure = match element(ty).kind {
        Kind::Struct(structure) | Kind::InstancedStruct(Some(structure)) => structure,
        Kind::Object(class) => &class.body,
        Kind::InstancedStruct(None) | Kind::InstancedStructContainer | Kind::Adapted(_) => return,
        _ => fail(&[
            "`title_property` names a field of each element, but these elements have no fields; remove it",
        ]),
    };
    Scope::of(structure).expect(name);
}

/// `array_clamp` names a list.
#[track_caller]
pub const fn names_a_list(scope: Scope, name: &str) {
    if !matches!(scope.expect(name).kind, Kind::List(_) | Kind::Array(_)) {
        fail(&[
            "`array_clamp` keeps this among the indices of a list, but `",
            name,
            "` is not one; name a `Vec` or an array",
        ]);
    }
}

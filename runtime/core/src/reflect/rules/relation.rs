//! Rules that relate a declaration to its ancestors, or to the types that it names.

use super::need::is_blueprint_type;
use super::{Scope, element, fail, is_a, is_dependent, meta, nearest_with, says};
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
        fail(
            "`{0}` is final, so `{1}` cannot extend it; remove `final` from `{0}`, or extend \
             another class",
            &[parent_name, name],
        );
    }
    if says(parent, "deprecated") && !says(class, "deprecated") {
        fail(
            "`{0}` is deprecated, so `{1}` would never be saved; mark it `deprecated` too, or \
             extend another class",
            &[parent_name, name],
        );
    }
}

/// A `config` property needs a class that names a file.
#[track_caller]
pub const fn has_config_file(class: &'static Struct) {
    if nearest_with(class, "config").is_none() {
        fail(
            "this property is read from a config file, but `{0}` names none; write \
             `#[uclass(config = Game)]`",
            &[class.identity.name],
        );
    }
}

/// A struct with a field that scripts see must be one that they can hold.
#[track_caller]
pub const fn is_open_to_scripts(structure: &'static Struct) {
    if !is_blueprint_type(structure) {
        fail(
            "scripts cannot reach this field, because they cannot use `{0}`; write \
             `#[ustruct(blueprint_type)]`",
            &[structure.identity.name],
        );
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
        fail(
            "each `{0}` must be within some `{1}`, which `{2}` does not extend; name `{1}` or a \
             class that extends it",
            &[parent.identity.name, inherited, own],
        );
    }
}

/// Paths and files know a property by its name alone.
#[track_caller]
pub const fn hides_nothing(structure: &'static Struct, name: &str) {
    if let Some(parent) = structure.parent
        && let Some((_, declarer)) = Scope::of(parent).find(name)
    {
        fail(
            "`{0}` is already a property of `{1}`; rename this one, or give that one another \
             default with `defaults({0} = ..)`",
            &[name, declarer],
        );
    }
}

/// `default_subobject = class` on a property of type `ty` in `owner`.
#[track_caller]
pub const fn subobject_fits(owner: &'static Class, ty: &'static Type, class: &'static Class) {
    let (owner, class) = (&owner.body, &class.body);
    let name = class.identity.name;
    let Kind::Object(target) = ty.kind else {
        fail(
            "`default_subobject` needs a property that holds one object; make it an \
             `ObjectPtr<{0}>`",
            &[name],
        )
    };
    if !is_a(class, &target.body) {
        let target = target.body.identity.name;
        fail(
            "this property is for `{0}`, which `{1}` does not extend; name `{0}` or a class that \
             extends it",
            &[target, name],
        );
    }
    if says(class, "abstract") {
        fail("`{0}` is abstract, so it cannot be a subobject; name one of its subclasses", &[name]);
    }
    if is_a(class, owner) {
        fail(
            "each `{0}` would create another, without end; remove `default_subobject`, or name \
             another class",
            &[name],
        );
    }
    if let Some(outer) = within(class)
        && !is_a(owner, outer)
    {
        fail(
            "each `{0}` must be within some `{1}`, which `{2}` is not; name another class",
            &[name, outer.identity.name, owner.identity.name],
        );
    }
}

/// `base_struct` may only narrow the base that the type has.
#[track_caller]
pub const fn base_struct_fits(ty: &'static Type, base: &'static Struct) {
    if let Kind::InstancedStruct(Some(declared)) = element(ty).kind
        && !is_a(base, declared)
    {
        let declared = declared.identity.name;
        fail(
            "this property is for `{0}`, which `{1}` does not extend; name `{0}` or a struct that \
             extends it",
            &[declared, base.identity.name],
        );
    }
}

/// `title_property` names a property of each element.
#[track_caller]
pub const fn title_exists(ty: &'static Type, name: &str) {
    let structure = match element(ty).kind {
        Kind::Struct(structure) | Kind::InstancedStruct(Some(structure)) => structure,
        Kind::Object(class) => &class.body,
        Kind::InstancedStruct(None) | Kind::InstancedStructContainer | Kind::Adapted(_) => return,
        _ => fail(
            "`title_property` names a field of each element, but these elements have no fields; \
             remove it",
            &[],
        ),
    };
    Scope::of(structure).expect(name);
}

/// `array_clamp` names a list.
#[track_caller]
pub const fn names_a_list(scope: Scope, name: &str) {
    let kind = scope.expect(name).kind;
    if !matches!(kind, Kind::List(_) | Kind::Array(_))
        && !matches!(kind, Kind::Struct(it) if is_dependent(it))
    {
        fail(
            "`array_clamp` keeps this among the indices of a list, but `{0}` is not one; name a \
             `Vec` or an array",
            &[name],
        );
    }
}

//! Rules about a class, struct or enum as a whole.

use crate::errors::Errors;
use crate::specifier::{Specifiers, Value};
use crate::types::model::{Body, Item, Variant};

const OPPOSITES: [([&str; 2], &str); 7] = [
    (["blueprintable", "not_blueprintable"], "keep one"),
    (["blueprint_type", "not_blueprint_type"], "keep one"),
    (["edit_inline_new", "not_edit_inline_new"], "keep one"),
    (["transient", "non_transient"], "keep one"),
    (["placeable", "not_placeable"], "keep one"),
    (["abstract", "final"], "a class with no instances and no subclasses has no use, so keep one"),
    (["blueprintable", "final"], "scripts cannot extend a final class, so keep one"),
];

pub(super) fn check(item: &Item, errors: &mut Errors) {
    for (pair, cure) in &OPPOSITES {
        item.specifiers.at_most_one(pair, cure, errors);
    }
    one_source_of_defaults(item, errors);
    defaults_are_inherited(item, errors);
    migration_has_version(&item.specifiers, errors);
    for fields in item.field_lists() {
        let properties = fields.iter().filter(|it| it.is_property());
        former_names_are_free(
            &Vec::from_iter(properties.map(|it| (&*it.name, &it.specifiers))),
            errors,
        );
    }
    if let Body::Enum { variants, .. } = &item.body {
        variants.iter().for_each(|variant| not_named_like_a_boolean(variant, errors));
        let names = variants.iter().map(|it| (it.name.as_str(), &it.specifiers));
        former_names_are_free(&names.collect::<Vec<_>>(), errors);
        defaults_are_on_the_default_variant(item, variants, errors);
    }
}

fn one_source_of_defaults(item: &Item, errors: &mut Errors) {
    let custom = item.specifiers.get("custom_default");
    let other = match (item.derives("Default"), custom) {
        (Some(_), Some(custom)) => {
            errors.at(custom.span, "`custom_default` is for an `impl Default` of your own, but this type derives `Default`; remove one");
            "#[derive(Default)]"
        }
        (Some(_), None) => "#[derive(Default)]",
        (None, Some(_)) => "custom_default",
        (None, None) => return,
    };
    let defaults = item.fields().filter_map(|field| field.specifiers.get("default"));
    // Removing the other source cures them all, so they are one mistake.
    if let Some(entry) = item.specifiers.get("defaults").into_iter().chain(defaults).next() {
        let name = entry.spec.name;
        errors.at(entry.span, format!("`{name}` would be ignored, because of `{other}`; remove that, and the macro writes `Default`"));
    }
}

fn defaults_are_inherited(item: &Item, errors: &mut Errors) {
    let Some(entry) = item.specifiers.get("defaults") else { return };
    let Value::Assignments(changes) = &entry.value else { return };
    if !item.specifiers.has("extends") {
        return errors.at(entry.span, "`defaults` sets inherited fields, but nothing is inherited; add `extends = Parent`, or write `#[uproperty(default = ..)]` on the field");
    }
    for (at, (field, _)) in changes.iter().enumerate() {
        let name = field.to_string();
        if item.owns(field) {
            let message = format!(
                "`{name}` is not inherited; write `#[uproperty(default = ..)]` on the field"
            );
            errors.on(field, message);
        } else if changes[..at].iter().any(|(earlier, _)| earlier.to_string() == name) {
            errors.on(field, format!("`{name}` is given two defaults; remove one"));
        }
    }
}

fn migration_has_version(specifiers: &Specifiers, errors: &mut Errors) {
    if let Some(migrate) = specifiers.get("migrate")
        && !specifiers.has("version")
    {
        errors.at(migrate.span, "`migrate` runs on data of an older `version`, but this type has none; add `version = 1`");
    }
}

/// A former name must lead to one member only.
fn former_names_are_free(members: &[(&str, &Specifiers)], errors: &mut Errors) {
    for (at, (_, specifiers)) in members.iter().enumerate() {
        for former in specifiers.words("renamed_from") {
            let name = &former.text;
            let claims =
                |other: &Specifiers| other.words("renamed_from").iter().any(|it| it.text == *name);
            if members.iter().any(|(current, _)| current == name) {
                errors.at(former.span, format!("`{name}` is still in use, so its saved value would never come here; remove this former name"));
            } else if let Some((other, _)) = members[..at].iter().find(|(_, other)| claims(other)) {
                errors.at(former.span, format!("`{other}` is already renamed from `{name}`; keep the former name on one of them"));
            }
        }
    }
}

fn not_named_like_a_boolean(variant: &Variant, errors: &mut Errors) {
    let name = &variant.name;
    if name.eq_ignore_ascii_case("true") || name.eq_ignore_ascii_case("false") {
        errors.at(variant.ident.span(), format!("a variant cannot be called `{name}`, which text formats read as a boolean; rename it, perhaps to `Yes` or `No`"));
    }
}

fn defaults_are_on_the_default_variant(item: &Item, variants: &[Variant], errors: &mut Errors) {
    let Some(chosen) = item.default_variant() else { return };
    let others = variants.iter().filter(|variant| variant.name != chosen.name);
    for entry in
        others.flat_map(|it| &it.fields).filter_map(|field| field.specifiers.get("default"))
    {
        errors.at(entry.span, format!("`default` would be ignored, because the enum's default is `{}`; remove it, or mark this variant `#[default]`", chosen.name));
    }
}

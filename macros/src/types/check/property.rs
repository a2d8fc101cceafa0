//! Rules about the specifiers of one field.

use crate::errors::Errors;
use crate::specifier::{Specifiers, Target, nearest};
use crate::types::model::{Field, Item, Role, SCRIPT_ACCESS};

const EXCLUSIVE: [(&[&str], &str); 6] = [
    (
        &[
            "edit_anywhere",
            "edit_defaults_only",
            "edit_instance_only",
            "visible_anywhere",
            "visible_defaults_only",
            "visible_instance_only",
        ],
        "a property has one `edit_` or `visible_` specifier, so keep one",
    ),
    (&["blueprint_read_only", "blueprint_read_write"], "keep one"),
    (&["blueprint_read_only", "blueprint_setter"], "a setter lets scripts write, so keep one"),
    (&["transient", "save_game"], "a transient property is never saved, so keep one"),
    (&["with", "serde"], "a foreign type is reflected in one way, so keep one"),
    (&["default", "default_subobject"], "the subobject is the default, so remove `default`"),
];

/// Specifiers that only a class can honour, and what to do instead.
const CLASS_ONLY: [(&str, &str); 7] = [
    ("replicated", "mark the class's property that holds this value"),
    ("replicated_using", "mark the class's property that holds this value"),
    ("blueprint_getter", "only a class has functions, so write `blueprint_read_only`"),
    ("blueprint_setter", "only a class has functions, so write `blueprint_read_write`"),
    (
        "duplicate_transient",
        "write `transient`, or mark the class's property that holds this value",
    ),
    (
        "text_export_transient",
        "write `transient`, or mark the class's property that holds this value",
    ),
    ("default_subobject", "only an object can own another, so move the field to a class"),
];

/// The symbols and names that `units` takes, in any case.
const UNITS: &str = "um mm cm m km in ft yd mi ly micrometers millimeters centimeters meters \
    kilometers inches feet yards miles lightyears deg rad degrees radians cm/s m/s km/h kmh mph \
    centimeterspersecond meterspersecond kilometersperhour milesperhour deg/s rad/s \
    degreespersecond radianspersecond cm/s^2 m/s^2 cm/s2 m/s2 c f k celsius fahrenheit farenheit kelvin ug \
    mg g kg t oz lb st micrograms milligrams grams kilograms metrictons ounces pounds stones \
    g/cm3 g/m3 kg/cm3 kg/m3 n lbf kgf newtons poundsforce kilogramsforce nm newtonmeters ns hz khz mhz ghz \
    rpm hertz kilohertz megahertz gigahertz b kb mb gb tb bytes kilobytes megabytes gigabytes \
    terabytes lm cd lx cd/m2 ev lumens candela lux us ms s min hr h d dy mth yr nanoseconds microseconds milliseconds \
    seconds minutes hours days months years ppi px db pa kpa mpa gpa % percent percentage x times multiplier";

pub(super) fn check(item: &Item, siblings: &[Field], field: &Field, errors: &mut Errors) {
    let specifiers = &field.specifiers;
    if specifiers.iter().next().is_none() {
        return;
    }
    if field.role == Role::Skipped {
        return skip_stands_alone(item, specifiers, errors);
    }
    for (names, cure) in &EXCLUSIVE {
        specifiers.at_most_one(names, cure, errors);
    }
    suits_its_owner(item, specifiers, errors);
    spawn_argument_is_visible(specifiers, errors);
    bounds_are_ordered(specifiers, "clamp_min", "clamp_max", errors);
    bounds_are_ordered(specifiers, "ui_min", "ui_max", errors);
    super::range::check(field, errors);
    steps_are_positive(specifiers, errors);
    units_are_known(specifiers, errors);
    if let Some(list) = specifiers.word("array_clamp")
        && let Err(message) = item.sibling(siblings, &list.text)
    {
        errors.at(list.span, message);
    }
}

fn skip_stands_alone(item: &Item, specifiers: &Specifiers, errors: &mut Errors) {
    let skip = if specifiers.has("skip") { "a `skip`" } else { "an `untraced`" };
    for entry in specifiers.iter() {
        match entry.spec.name {
            "skip" | "untraced" if item.target == Target::Enum => errors.at(entry.span, "every field of a variant is reflected, so none can be skipped; move this one into a `#[ustruct]`"),
            "skip" | "untraced" | "default" => {}
            name => errors.at(entry.span, format!("`{name}` would be ignored, because {skip} field is not a property; remove one of them")),
        }
    }
}

fn suits_its_owner(item: &Item, specifiers: &Specifiers, errors: &mut Errors) {
    if item.target == Target::Class {
        let complaint = "is for a field of a struct; in a class, a property without `replicated` is not sent, so remove it";
        return specifiers.refuse(&["not_replicated"], complaint, errors);
    }
    for (name, cure) in CLASS_ONLY {
        if let Some(entry) = specifiers.get(name) {
            entry.refuse(
                &format!("does not apply to a field of {}; {cure}", item.target.noun()),
                errors,
            );
        }
    }
    // One cure serves all the fields, so only the first is reported.
    let first = item.fields().find_map(|field| field.specifiers.among(&SCRIPT_ACCESS[..2]).next());
    if let Some(entry) = specifiers.among(&SCRIPT_ACCESS[..2]).next()
        && first.is_some_and(|first| std::ptr::eq(first, entry))
        && !item.is_open_to_scripts()
        && !item.specifiers.has("extends")
    {
        let (name, attribute) = (&item.name, item.target.attribute());
        errors.at(entry.span, format!("scripts cannot reach this field, because they cannot use `{name}`; write `#[{attribute}(blueprint_type)]`"));
    }
}

fn spawn_argument_is_visible(specifiers: &Specifiers, errors: &mut Errors) {
    if let Some(entry) = specifiers.get("expose_on_spawn")
        && !SCRIPT_ACCESS.iter().any(|name| specifiers.has(name))
    {
        errors.at(entry.span, "`expose_on_spawn` needs a property that scripts can see; add `blueprint_read_only` or `blueprint_read_write`");
    }
}

fn bounds_are_ordered(specifiers: &Specifiers, min: &str, max: &str, errors: &mut Errors) {
    let (Some(low), Some(high)) = (specifiers.number(min), specifiers.number(max)) else { return };
    if low.is_above(high) {
        errors.on(
            &low.tokens,
            format!("`{min}` ({low}) is above `{max}` ({high}), so no value fits; swap them"),
        );
    }
}

fn steps_are_positive(specifiers: &Specifiers, errors: &mut Errors) {
    for name in ["multiple", "delta"] {
        if let Some(step) = specifiers.number(name).filter(|step| step.float <= 0.0) {
            errors.on(&step.tokens, format!("`{name}` is a step, so it must be above zero"));
        }
    }
}

fn units_are_known(specifiers: &Specifiers, errors: &mut Errors) {
    for unit in ["units", "force_units"].iter().filter_map(|name| specifiers.word(name)) {
        if !UNITS.split(' ').any(|known| known.eq_ignore_ascii_case(&unit.text)) {
            let hint = match nearest(&unit.text, UNITS.split(' ')) {
                Some(near) => format!("; did you mean `{near}`?"),
                None => "; use one such as `cm`, `deg`, `s`, `kg`, `m/s` or `%`".to_owned(),
            };
            errors.at(unit.span, format!("unknown unit `{}`{hint}", unit.text));
        }
    }
}

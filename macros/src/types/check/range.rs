//! Bounds that contradict a field's type or its default.

use proc_macro2::TokenStream;
use syn::Type;

use crate::errors::Errors;
use crate::specifier::Number;
use crate::tokens::{last_name, parts};
use crate::types::model::Field;

pub(super) fn check(field: &Field, errors: &mut Errors) {
    let mut limits = None;
    for entry in field.specifiers.among(&["clamp_min", "clamp_max", "ui_min", "ui_max"]) {
        let name = entry.spec.name;
        let Some(bound) = field.specifiers.number(name) else { continue };
        if let Some((ty, low, high)) = limits.get_or_insert_with(|| integer_limits(&field.ty))
            && !(*low..=*high).contains(&bound.integer.unwrap_or(bound.float as i128))
        {
            return errors.on(
                &bound.tokens,
                format!("`{name}` is outside the range of `{ty}`, which is {low} to {high}; write a number in that range, or use a wider type"),
            );
        }
    }
    let Some(default) = field.specifiers.tokens("default") else { return };
    let (min, max) = (field.specifiers.number("clamp_min"), field.specifiers.number("clamp_max"));
    // Bounds that are swapped have their own error.
    if (min.is_some() || max.is_some()) && min.zip(max).is_none_or(|(min, max)| !min.is_above(max))
    {
        default_fits(default, min, max, errors);
    }
}

fn default_fits(
    default: &TokenStream,
    min: Option<&Number>,
    max: Option<&Number>,
    errors: &mut Errors,
) {
    let Some(value) = Number::of(default) else { return };
    let (side, name, bound) = match (min, max) {
        (Some(min), _) if min.is_above(&value) => ("below", "clamp_min", min),
        (_, Some(max)) if value.is_above(max) => ("above", "clamp_max", max),
        _ => return,
    };
    errors.on(
        default,
        format!("this default is {side} `{name} = {bound}`, so an editor could never restore it; write one in the range, or widen the range"),
    );
}

/// The name and the limits of the integer that `ty` is, or holds as a list or an option.
fn integer_limits(ty: &Type) -> Option<(String, i128, i128)> {
    let name = last_name(ty)?;
    let (low, high) = match name.as_str() {
        "u8" => (0, u8::MAX.into()),
        "u16" => (0, u16::MAX.into()),
        "u32" => (0, u32::MAX.into()),
        "u64" | "usize" => (0, u64::MAX.into()),
        "i8" => (i8::MIN.into(), i8::MAX.into()),
        "i16" => (i16::MIN.into(), i16::MAX.into()),
        "i32" => (i32::MIN.into(), i32::MAX.into()),
        "i64" | "isize" => (i64::MIN.into(), i64::MAX.into()),
        "Vec" | "Option" => return integer_limits(parts(ty).first()?),
        _ => return None,
    };
    Some((name, low, high))
}

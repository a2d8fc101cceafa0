//! Whether the collector sees any strong reference in a type, as a constant can tell.

use super::{each, is_same};
use crate::reflect::fields::Fields;
use crate::reflect::generic::Argument;
use crate::reflect::identity::Identity;
use crate::reflect::{Kind, SetType, Struct, Type};

/// The structs and enums that are being searched, innermost first, since a type may hold itself.
type Around<'a> = Option<&'a Searched<'a>>;
struct Searched<'a>(&'a Identity, Around<'a>);

/// Whether a value of `ty` can hold a strong reference that reflection shows.
#[must_use]
pub const fn shows_reference(ty: &'static Type) -> bool {
    in_type(ty, None)
}

const fn in_type(ty: &'static Type, around: Around<'_>) -> bool {
    each!(argument in ty.arguments() => {
        // A class or an interface is an argument only for handles to point at.
        if !matches!(argument, Argument::Const(_)) && !matches!(argument, Argument::Type(ty) if !in_type(ty, around)) {
            return true;
        }
    });
    match ty.kind {
        Kind::Object(_) | Kind::Interface(_) => true,
        Kind::InstancedStruct(_) | Kind::InstancedStructContainer => true,
        Kind::Option(option) => in_type(option.inner(), around),
        Kind::Box(inner) => in_type(inner, around),
        Kind::Array(array) => in_type(array.element(), around),
        Kind::List(list) => in_type(list.element(), around),
        Kind::Adapted(adapted) => in_type(adapted.repr(), around),
        Kind::Map(map) | Kind::Set(SetType(map)) => {
            in_type(map.key(), around) || in_type(map.value(), around)
        }
        Kind::Tuple(fields) => {
            each!(field in fields => {
                if in_type(field.ty(), around) {
                    return true;
                }
            });
            false
        }
        Kind::Struct(body) => in_struct(body, around),
        Kind::Enum(body) if !is_searched(&body.identity, around) => {
            each!(variant in body.declared => {
                if in_fields(&variant.fields, Some(&Searched(&body.identity, around))) {
                    return true;
                }
            });
            false
        }
        _ => false,
    }
}

const fn in_struct(body: &'static Struct, around: Around<'_>) -> bool {
    let inside = Searched(&body.identity, around);
    !is_searched(&body.identity, around)
        && (in_fields(body.fields, Some(&inside))
            || matches!(body.parent, Some(parent) if in_struct(parent, Some(&inside))))
}

const fn in_fields(fields: &'static Fields, around: Around<'_>) -> bool {
    each!(ty in fields.types => {
        if in_type(ty.0, around) {
            return true;
        }
    });
    false
}

const fn is_searched(identity: &Identity, around: Around<'_>) -> bool {
    matches!(around, Some(Searched(known, rest)) if is_same(known, identity) || is_searched(identity, *rest))
}

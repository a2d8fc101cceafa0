//! GUIDs, which Unreal writes as 32 hexadecimal digits.

use super::unread::Unread;
use crate::reflect::{Kind, NumberKind, Struct, Type, ValueRef};
use crate::serial::node::{Fields, Node};

/// The fields of a struct of four 32-bit integers, as Unreal's `FGuid` is, if `text` is a GUID.
pub(super) fn fields(text: &str, body: &'static Struct) -> Option<Fields<'static>> {
    let digits = text.trim_matches(['"', '{', '}']).replace('-', "");
    if body.properties().len() != 4 || digits.len() != 32 || digits.starts_with('+') {
        return None;
    }
    let bits = u128::from_str_radix(&digits, 16).ok()?;
    let fields = body.properties().iter().zip([96, 64, 32, 0]).map(|(property, shift)| {
        let part = (bits >> shift) as u32;
        match property.ty().kind() {
            Kind::Number(NumberKind::U32) => {
                Some((property.name().into(), Node::UInt(part.into())))
            }
            Kind::Number(NumberKind::I32) => {
                Some((property.name().into(), Node::Int((part as i32).into())))
            }
            _ => None,
        }
    });
    fields.collect()
}

/// The digits of `text`, if `ty` is `Uuid` and `text` gives one field by field.
#[cfg(feature = "uuid")]
pub(crate) fn digits(text: Unread<'_>, ty: &Type) -> Option<String> {
    match text {
        _ if !ty.is::<uuid::Uuid>() => None,
        Unread::Spelt(spell) => super::native::guid(Unread::Cell(&spell.0(ty).ok()?)),
        _ => super::native::guid(text),
    }
}

#[cfg(not(feature = "uuid"))]
pub(crate) fn digits(_: Unread<'_>, _: &Type) -> Option<String> {
    None
}

/// Writes `value` if it is a `Uuid`.
#[cfg(feature = "uuid")]
pub(super) fn write(value: ValueRef<'_>, out: &mut String) -> bool {
    let guid = value.downcast_ref::<uuid::Uuid>();
    guid.inspect(|guid| out.push_str(&format!("{:X}", guid.simple()))).is_some()
}

#[cfg(not(feature = "uuid"))]
pub(super) fn write(_: ValueRef<'_>, _: &mut String) -> bool {
    false
}

//! Structs of Unreal's that are one value here, and that its tools may write field by field.

use std::borrow::Cow;

use super::syntax::{self, Assignment};
use crate::name::lookup::loosely_equal;
use crate::reflect::{Kind, NumberKind, Struct, Type, ValueRef};
use crate::serial::node::{CsvCell, Fields, Node, Operation, Unread};

/// The value of each of `names`, if `text` is a record that has some of them and nothing else.
pub(super) fn fields<'a, const N: usize>(
    text: Unread<'a>,
    names: [&str; N],
) -> Option<[Option<Unread<'a>>; N]> {
    let mut values = [None; N];
    let mut set = |name: &str, value| {
        let place = names.iter().position(|known| loosely_equal(known, name))?;
        values[place].replace(value).is_none().then_some(())
    };
    match text {
        Unread::Json(Node::Record(fields)) => {
            fields.iter().try_for_each(|(name, value)| set(name, Unread::Json(value)))?;
        }
        Unread::Json(Node::Str(text)) => return fields(Unread::Literal(text.trim()), names),
        Unread::Literal(text) | Unread::Cell(text) | Unread::Csv(&CsvCell { text, .. }) => {
            syntax::items(syntax::group(text)?).try_for_each(|item| {
                let field = Assignment::parse(item).filter(|it| it.operation == Operation::Set)?;
                set(field.name, Unread::Literal(field.value))
            })?;
        }
        _ => return None,
    }
    values.iter().any(Option::is_some).then_some(values)
}

/// The characters of a field that is a string or a number. One that is left out has none.
pub(super) fn word(field: Option<Unread<'_>>) -> Option<Cow<'_, str>> {
    match field {
        None => Some("".into()),
        Some(Unread::Literal(text)) if !text.starts_with('(') => Some(syntax::string(text)),
        Some(Unread::Json(Node::Str(text) | Node::Number(text))) => Some(text.as_ref().into()),
        Some(Unread::Json(node)) => Some(node.integer()?.to_string().into()),
        _ => None,
    }
}

/// The fields of a struct of four 32-bit integers, as Unreal's `FGuid` is, if `text` is a GUID.
pub(crate) fn guid_fields(text: &str, body: &'static Struct) -> Option<Fields<'static>> {
    let digits = text.trim_matches(['"', '{', '}']).replace('-', "");
    if body.properties().len() != 4 || digits.len() != 32 || digits.starts_with('+') {
        return None;
    }
    let bits = u128::from_str_radix(&digits, 16).ok()?;
    let fields = body.properties().iter().zip([96, 64, 32, 0]).map(|(property, shift)| {
        let part = match property.ty().kind() {
            Kind::Number(NumberKind::U32) => ((bits >> shift) as u32).into(),
            Kind::Number(NumberKind::I32) => ((bits >> shift) as i32).into(),
            _ => return None,
        };
        Some((property.name().into(), Node::Int(part)))
    });
    fields.collect()
}

/// The 32 digits of an `FGuid`, if `ty` is `Uuid` and `text` gives its four parts, with or without signs.
pub(crate) fn guid(text: Unread<'_>, ty: &Type) -> Option<String> {
    if !is_uuid(ty) {
        return None;
    }
    let digits = |field: Option<Unread<'_>>| {
        let part: i64 = if field.is_some() { word(field)?.parse().ok()? } else { 0 };
        let part = u32::try_from(part).or_else(|_| i32::try_from(part).map(i32::cast_unsigned));
        part.ok().map(|part| format!("{part:08X}"))
    };
    fields(text, ["A", "B", "C", "D"])?.into_iter().map(digits).collect()
}

#[cfg_attr(not(feature = "uuid"), expect(unused_variables))]
pub(crate) fn is_uuid(ty: &Type) -> bool {
    #[cfg(feature = "uuid")]
    if ty.is::<uuid::Uuid>() {
        return true;
    }
    false
}

/// The 32 digits of `value`, if it is a `Uuid`.
#[cfg_attr(not(feature = "uuid"), expect(unused_variables))]
pub(crate) fn guid_digits(value: ValueRef<'_>) -> Option<String> {
    #[cfg(feature = "uuid")]
    if let Some(guid) = value.downcast_ref::<uuid::Uuid>() {
        return Some(format!("{:X}", guid.simple()));
    }
    None
}

/// The path of an `FTopLevelAssetPath`, which is empty for none.
fn asset_path(text: Unread<'_>) -> Option<String> {
    let [package, asset] = fields(text, ["PackageName", "AssetName"])?;
    let (package, asset) = (word(package)?, word(asset)?);
    match (syntax::is_none(&package), syntax::is_none(&asset)) {
        (true, is_empty) => is_empty.then(String::new),
        (false, true) => Some(package.into_owned()),
        (false, false) => Some(format!("{package}.{asset}")),
    }
}

/// The path of an `FSoftObjectPath` or an `FTopLevelAssetPath`, which is empty for none.
pub(crate) fn path(text: Unread<'_>) -> Option<String> {
    // Before Unreal 5.1 the asset was one name.
    let Some([asset, name, inner]) = fields(text, ["AssetPath", "AssetPathName", "SubPathString"])
    else {
        return asset_path(text);
    };
    let asset = match (asset, name) {
        (Some(_), Some(_)) => return None,
        (Some(asset), None) if let Some(path) = asset_path(asset) => path,
        _ => word(asset.or(name))?.into_owned(),
    };
    match (syntax::is_none(&asset), &*word(inner)?) {
        (true, inner) => inner.is_empty().then(String::new),
        (false, "") => Some(asset),
        (false, inner) => Some(format!("{asset}:{inner}")),
    }
}

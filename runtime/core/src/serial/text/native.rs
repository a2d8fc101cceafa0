//! Structs of Unreal's that are one value here, and that its tools may write field by field.

use std::borrow::Cow;

use super::syntax::{self, Assignment, Operation};
use super::unread::Unread;
use crate::name::lookup::loosely_equal;
use crate::serial::node::Node;

/// The value of each of `names`, if `text` is a record that has some of them and nothing else.
fn fields<'a, const N: usize>(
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
        Unread::Literal(text) | Unread::Cell(text) => {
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
fn word(field: Option<Unread<'_>>) -> Option<Cow<'_, str>> {
    match field {
        None => Some("".into()),
        Some(Unread::Literal(text)) if !text.starts_with('(') => Some(syntax::string(text)),
        Some(Unread::Json(Node::Str(text) | Node::Number(text))) => Some(text.as_ref().into()),
        Some(Unread::Json(Node::Int(number))) => Some(number.to_string().into()),
        Some(Unread::Json(Node::UInt(number))) => Some(number.to_string().into()),
        _ => None,
    }
}

/// The 32 digits of an `FGuid`, whose four parts may be written with or without a sign.
#[cfg(feature = "uuid")]
pub(super) fn guid(text: Unread<'_>) -> Option<String> {
    let digits = |field: Option<Unread<'_>>| {
        let part: i64 = if field.is_some() { word(field)?.parse().ok()? } else { 0 };
        let part = u32::try_from(part).or_else(|_| i32::try_from(part).map(i32::cast_unsigned));
        part.ok().map(|part| format!("{part:08X}"))
    };
    fields(text, ["A", "B", "C", "D"])?.into_iter().map(digits).collect()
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
pub(super) fn path(text: Unread<'_>) -> Option<String> {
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

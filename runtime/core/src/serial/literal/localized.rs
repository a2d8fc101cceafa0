//! `NSLOCTEXT` and Unreal's other spellings of a [`Text`].

use super::locgen;
use super::syntax::{self, expected};
use crate::error::Result;
use crate::reflect::{Text, TextIdentity};

/// How deep formats may nest, and how many times longer than its literal the result may be. A
/// format can repeat its argument, so without these a short literal could fill all memory.
const MAX_GROWTH: usize = 16;
const GENERATED: &str = "LOCGEN_";

/// Whether `text` starts as one of the macros.
pub(crate) fn is_macro(text: &str) -> bool {
    let head = text.split_once('(').map_or("", |(head, _)| head.trim_end());
    matches!(head, "NSLOCTEXT" | "LOCTEXT" | "INVTEXT" | "LOCTABLE") || is_generated(head)
}

/// Whether `text` is a recipe for text, of which only the result can be kept.
pub(crate) fn is_generated(text: &str) -> bool {
    text.starts_with(GENERATED)
}

/// Reads a macro or a string.
pub(crate) fn read(text: &str) -> Result<Text> {
    read_nested(text, 0)
}

/// The text that a well-formed macro stands for.
#[inline]
pub(crate) fn source(text: &str) -> Option<Text> {
    (text.ends_with(')') && is_macro(text)).then(|| read(text).ok()).flatten()
}

fn read_nested(text: &str, depth: usize) -> Result<Text> {
    if !is_macro(text) {
        return Ok(syntax::string(text).into_owned().into());
    }
    let malformed = || {
        let forms = r#"`NSLOCTEXT("namespace", "key", "text")`, `INVTEXT("text")` or plain text"#;
        expected(forms, text)
    };
    let (head, inner) = syntax::call(text).filter(|_| depth < MAX_GROWTH).ok_or_else(malformed)?;
    if let Some(name) = head.strip_prefix(GENERATED) {
        let nested = |item: &str| read_nested(item, depth + 1).ok().map(|it| it.as_str().into());
        let items: Vec<_> = syntax::items(inner).collect();
        let result = locgen::generate(name, &items, &nested, text.len().saturating_mul(MAX_GROWTH));
        return result.map(Text::from).ok_or_else(malformed);
    }
    let strings: Option<Vec<_>> = syntax::items(inner).map(syntax::unquote).collect();
    let in_table = |table: &str, key: &str, source: &str| {
        Text::with_identity(source, TextIdentity::Table { table: table.into(), key: key.into() })
    };
    match (head, &*strings.ok_or_else(malformed)?) {
        ("NSLOCTEXT", [space, key, source]) => Ok(Text::localized(&**space, &**key, &**source)),
        ("LOCTEXT", [key, source]) => Ok(Text::localized("", &**key, &**source)),
        ("INVTEXT", [source]) => Ok(Text::invariant(&**source)),
        ("LOCTABLE", [table, key]) => Ok(in_table(table, key, "")),
        ("LOCTABLE", [table, key, source]) => Ok(in_table(table, key, source)),
        _ => Err(malformed()),
    }
}

/// Writes the macro that keeps the identity, or a quoted string if there is none.
pub(crate) fn write(text: &Text, out: &mut String) {
    let source = text.as_str();
    let (head, parts): (_, &[&str]) = match text.identity() {
        TextIdentity::None => return syntax::quote(source, out),
        TextIdentity::Invariant => ("INVTEXT(", &[source]),
        TextIdentity::Localized { namespace, key } => ("NSLOCTEXT(", &[namespace, key, source]),
        TextIdentity::Table { table, key } if source.is_empty() => ("LOCTABLE(", &[table, key]),
        TextIdentity::Table { table, key } => ("LOCTABLE(", &[table, key, source]),
    };
    for (index, part) in parts.iter().enumerate() {
        out.push_str(if index == 0 { head } else { ", " });
        syntax::quote(part, out);
    }
    out.push(')');
}

//! Strings that fill a cell of a table, where they stand without quotes or escapes.
//!
//! The few that would not survive there are written as quoted literals. Only those are unquoted on
//! reading, so a line of dialogue that a writer put in quotes keeps them.

use std::borrow::Cow;

use super::{localized, syntax};

/// The content of `text`, if it is a quoted string exactly as [`syntax::quote`] writes it.
fn quoted_content(text: &str) -> Option<Cow<'_, str>> {
    let (content, mut again) = (syntax::unquote(text)?, String::new());
    syntax::quote(&content, &mut again);
    (again == text).then_some(content)
}

/// Whether a cell loses this at its ends: spaces, and the invisible marks that pasting leaves there.
pub(crate) fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}')
}

/// Whether `text` is how an `Option`, a list or a newtype of strings is written, unlike a remark in
/// parentheses.
pub(crate) fn is_group_of_strings(text: &str) -> bool {
    let is_string = |item| syntax::unquote(item).is_some() || localized::is_macro(item);
    let Some(mut items) = syntax::group(text).map(syntax::items) else { return false };
    if text.starts_with("(0=") || text.starts_with("($version=") {
        return items.last().and_then(|it| it.split_once('=')).is_some_and(|it| is_string(it.1));
    }
    items.all(is_string)
}

/// Whether `text` is the literal of a type that a string may have been, and so is not read as it is.
#[inline]
pub(crate) fn is_literal(text: &str) -> bool {
    text.ends_with(')') && (localized::is_macro(text) || is_group_of_strings(text))
}

/// Whether `text` would be read as something else if it stood as it is.
pub(crate) fn needs_quotes(text: &str) -> bool {
    // Each level of quoting doubles the backslashes, so the recursion is shallow.
    text.trim_matches(is_padding).len() != text.len()
        || text.contains(['\r', '\0'])
        || localized::is_macro(text)
        || is_group_of_strings(text)
        || quoted_content(text).is_some_and(|content| needs_quotes(&content))
}

/// Whether `text` would be read as something else even if it kept its padding.
pub(crate) fn is_misread(text: &str) -> bool {
    is_literal(text) || read(text) != text
}

#[inline]
pub(crate) fn read(cell: &str) -> Cow<'_, str> {
    if !cell.starts_with('"') {
        return cell.into();
    }
    quoted_content(cell).filter(|content| needs_quotes(content)).unwrap_or(cell.into())
}

pub(crate) fn write(text: &str, out: &mut String) {
    if needs_quotes(text) { syntax::quote(text, out) } else { out.push_str(text) }
}

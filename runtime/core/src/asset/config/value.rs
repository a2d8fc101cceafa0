//! Between the text after `=` and a value. What is punctuation there depends on the property's type.

use std::borrow::Cow;

use foldhash::HashSet;

use super::lines::{Setting, unquoted, without_braces};
use crate::Result;
use crate::reflect::{Kind, Type, ValueRef, View};
use crate::serial::emit::LiteralWriter;
use crate::serial::layout::{core_of, is_string};
use crate::serial::literal::{syntax, verbatim};
use crate::serial::walk::Graph;

/// Whether the operators apply to a value of this type.
pub(super) fn is_collection(ty: &Type) -> bool {
    matches!(ty.kind(), Kind::List(_) | Kind::Set(_) | Kind::Map(_))
}

/// The type of one element, or `ty` itself if it is no list or set.
pub(super) fn element_of(ty: &Type) -> &Type {
    match ty.kind() {
        Kind::List(list) => list.element(),
        Kind::Set(set) => set.element(),
        _ => ty,
    }
}

impl Setting {
    /// The type of what this line gives a property of type `ty`, if it gives one element.
    fn element<'t>(&self, ty: &'t Type) -> &'t Type {
        core_of(match core_of(ty).kind() {
            Kind::Array(array) if self.index.is_some() => array.element(),
            _ => element_of(ty),
        })
    }

    /// The value, and what follows it from a `;` on. In bare text a `;` is a character like any other.
    pub(super) fn split_comment(&self, ty: &Type) -> (&str, &str) {
        let (text, mut depth) = (&*self.value, 0);
        let end = unquoted(text).find(|&(_, byte)| {
            depth += i64::from(byte == b'(') - i64::from(byte == b')');
            byte == b';' && depth <= 0
        });
        let Some((end, _)) = end else { return (text, "") };
        let value = text[..end].trim_end();
        let is_complete = !is_string(self.element(ty))
            || syntax::unquote(value).is_some()
            || verbatim::is_literal(value)
            || is_collection(ty) && syntax::group(value).is_some();
        if is_complete { text.split_at(value.len()) } else { (text, "") }
    }

    /// The literal that this line gives a property of type `ty`.
    pub(super) fn literal(&self, ty: &Type) -> Cow<'_, str> {
        let (text, element) = (self.split_comment(ty).0, self.element(ty));
        if text.starts_with('{')
            && (!is_string(element) || is_collection(ty) && text.ends_with(")}"))
        {
            return without_braces(text).into();
        }
        // Unreal puts quotes around any value that needs them. A string's own mean the same, and a
        // save writes no others.
        let is_literal = |inner: &Cow<'_, str>| match element.kind() {
            _ if !inner.ends_with(')') => false,
            Kind::Text => {
                self.versions.is_none() && !inner.starts_with('(') && verbatim::is_literal(inner)
            }
            Kind::Struct(_) => inner.starts_with('('),
            Kind::Char | Kind::String | Kind::Name | Kind::Delegate(_) => false,
            Kind::Object(_) | Kind::Weak(_) | Kind::Interface(_) | Kind::Soft(_) => false,
            _ => true,
        };
        syntax::unquote(text).filter(is_literal).unwrap_or(text.into())
    }
}

/// The lines that give `key` this value, whatever the layers below say. Each states `versions`.
pub(super) fn lines_for(
    graph: &Graph<'_>,
    key: &str,
    value: ValueRef<'_>,
    versions: &str,
) -> Result<Vec<String>> {
    let mut writer = LiteralWriter::new(graph);
    let parts: Vec<(ValueRef<'_>, Option<ValueRef<'_>>)> = match value.view() {
        View::List(list) if is_collection(value.unboxed().ty()) => {
            list.iter().map(|it| (it, None)).collect()
        }
        View::Set(set) => graph.entries(set.0).into_iter().map(|(it, _)| (it, None)).collect(),
        View::Map(map) => graph.entries(map).into_iter().map(|(key, it)| (key, Some(it))).collect(),
        _ => {
            let text = writer.capture(|writer| writer.value(value, 0))?;
            return Ok(vec![format!("{key}={text} // {versions}")]);
        }
    };
    let (mut lines, mut seen) =
        (vec![format!("!{key}=ClearArray // {versions}")], HashSet::default());
    for (element, value) in parts {
        let text = writer.capture(|writer| match value {
            Some(value) => writer.list(&mut [element, value].into_iter(), 0),
            None => writer.value(element, 0),
        })?;
        // Under an `@` line of any layer, `+` would replace a struct that has the same key.
        let is_distinct = element.as_struct().is_none() && seen.insert(text.clone());
        lines.push(format!("{}{key}={text} // {versions}", if is_distinct { '+' } else { '.' }));
    }
    Ok(lines)
}

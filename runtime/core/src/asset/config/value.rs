//! From the text after `=` to a literal. What is punctuation there depends on the property's type.

use std::borrow::Cow;

use super::apply::{element_of, is_collection};
use super::ini::Setting;
use super::lines::{unquoted, without_braces};
use crate::reflect::{Kind, Type};
use crate::serial::text::{core_of, is_string, syntax, verbatim};

impl Setting {
    /// The type of what this line gives a property of type `ty`, if it gives one element.
    fn element<'t>(&self, ty: &'t Type) -> &'t Type {
        core_of(match core_of(ty).kind() {
            Kind::Array(array) if self.index.is_some() => array.element(),
            _ => element_of(ty),
        })
    }

    /// The value, and what follows it from a `;` on. In bare text a `;` is a character like any other.
    pub(super) fn split_remark(&self, ty: &Type) -> (&str, &str) {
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
        let (text, element) = (self.split_remark(ty).0, self.element(ty));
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

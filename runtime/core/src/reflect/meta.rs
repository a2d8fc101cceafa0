//! The specifiers and meta keys of a declaration.

use std::fmt;

use super::{Class, Number, Type};

/// The value of a specifier or meta key.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MetaValue {
    /// The key stands alone.
    Flag,
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i128),
    /// A number with a point or an exponent.
    Float(f64),
    /// A string, or the name of a field, a parameter or a function.
    Text(&'static str),
    /// A class, a struct or an enum.
    Type(&'static Type),
    /// Several values.
    List(&'static [MetaValue]),
    /// The keys inside `custom(..)`.
    Group(Meta),
}

impl MetaValue {
    /// The value as text, if it is that.
    #[must_use]
    pub fn as_text(self) -> Option<&'static str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The value as a number, if it is one.
    #[must_use]
    pub fn as_number(self) -> Option<Number> {
        match self {
            Self::Int(n) => Some(n.into()),
            Self::Float(n) => Some(n.into()),
            _ => None,
        }
    }

    /// The type that the value names, if it names one.
    #[must_use]
    pub fn as_type(self) -> Option<&'static Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    /// The class that the value names, if it names one.
    #[must_use]
    pub fn as_class(self) -> Option<&'static Class> {
        self.as_type()?.as_struct()?.as_class()
    }
}

/// Prints the value as it would be written after `key =`; a flag is `true`.
impl fmt::Display for MetaValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag => f.write_str("true"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => text.fmt(f),
            Self::Type(ty) => ty.fmt(f),
            Self::List(values) => {
                f.write_str(&values.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Group(meta) => write!(f, "{meta:?}"),
        }
    }
}

/// One specifier or meta key, in snake case, with its value.
pub type MetaEntry = (&'static str, MetaValue);

/// Every specifier and meta key of one declaration, as it was written.
///
/// A doc comment is the key `tool_tip`. Nothing here is inherited or implied: for that, see the
/// flags of the declaration.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Meta(pub(crate) &'static [MetaEntry]);

impl Meta {
    #[doc(hidden)]
    #[must_use]
    pub const fn new(entries: &'static [MetaEntry]) -> Self {
        Self(entries)
    }

    /// Every key with its value.
    pub fn iter(self) -> impl Iterator<Item = MetaEntry> + Clone {
        self.0.iter().copied()
    }

    /// The value of `key`.
    #[must_use]
    pub fn get(self, key: &str) -> Option<MetaValue> {
        self.iter().find(|(known, _)| *known == key).map(|(_, value)| value)
    }

    /// Whether `key` is present, and not `false`.
    #[must_use]
    pub fn has(self, key: &str) -> bool {
        self.get(key).is_some_and(|value| !matches!(value, MetaValue::Bool(false)))
    }

    /// The text of `key`.
    #[must_use]
    pub fn text(self, key: &str) -> Option<&'static str> {
        self.get(key)?.as_text()
    }

    /// The number of `key`.
    #[must_use]
    pub fn number(self, key: &str) -> Option<Number> {
        self.get(key)?.as_number()
    }

    /// All the values of `key`, whether it is a list, is repeated or has one value.
    pub fn values(self, key: &str) -> impl Iterator<Item = MetaValue> + Clone {
        let entries = self.0.iter().filter(move |(known, _)| *known == key);
        entries.flat_map(|(_, value)| match value {
            MetaValue::List(values) => values.iter().copied(),
            single => std::slice::from_ref(single).iter().copied(),
        })
    }

    /// All the values of `key` that are text.
    pub fn texts(self, key: &str) -> impl Iterator<Item = &'static str> + Clone {
        self.values(key).filter_map(MetaValue::as_text)
    }

    /// The project's own keys, from `meta(custom(..))`.
    #[must_use]
    pub fn custom(self) -> Self {
        if let Some(MetaValue::Group(custom)) = self.get("custom") { custom } else { Self(&[]) }
    }

    /// `tool_tip`, which defaults to the doc comment.
    #[must_use]
    pub fn tool_tip(self) -> Option<&'static str> {
        self.text("tool_tip")
    }

    /// `display_name`, or else `name` as words: `max_stack` and `MaxStack` give `Max Stack`.
    pub(crate) fn display_name_or(self, name: &str) -> String {
        if let Some(given) = self.text("display_name") {
            return given.to_owned();
        }
        let mut words = String::new();
        let mut previous = '_';
        for c in name.chars() {
            let starts_word = previous == '_' || (c.is_uppercase() && previous.is_lowercase());
            if c != '_' && starts_word {
                words.push_str(if words.is_empty() { "" } else { " " });
                words.extend(c.to_uppercase());
            } else if c != '_' {
                words.push(c);
            }
            previous = c;
        }
        words
    }

    pub(crate) fn was_named(self, is_match: &dyn Fn(&str) -> bool) -> bool {
        self.texts("renamed_from").any(is_match)
    }

    /// The flags that are named like a key that is present.
    pub(crate) fn flags<F: bitflags::Flags + Copy>(self) -> F {
        let present = self.iter().filter(|(_, value)| !matches!(value, MetaValue::Bool(false)));
        let named = present.filter_map(|(key, _)| {
            F::FLAGS.iter().find(|flag| flag.name().eq_ignore_ascii_case(key))
        });
        named.fold(F::empty(), |flags, flag| flags.union(*flag.value()))
    }
}

impl fmt::Debug for Meta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

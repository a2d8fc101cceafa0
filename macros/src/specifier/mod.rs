//! What may be written inside the attributes: the parser of specifiers, and its suggestions.

mod condition;
mod parse;
mod record;
mod suggest;
#[cfg(test)]
mod tests;
mod value;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Attribute;
pub(crate) use uobject_specifiers::condition::Node;
pub(crate) use uobject_specifiers::{Form, Spec, Target};
use uobject_specifiers::{Placement, table};

pub(crate) use self::condition::Condition;
pub(crate) use self::suggest::{did_you_mean, nearest, snake_case};
pub(crate) use self::value::{Number, Value, Word};
use crate::errors::Errors;
use crate::tokens::is_attribute;

/// One specifier or meta key as the user wrote it.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) spec: &'static Spec,
    /// The token to underline when the specifier itself is at fault.
    pub(crate) span: Span,
    pub(crate) value: Value,
}

impl Entry {
    /// Reports the specifier. The message is its name, and then `complaint`.
    pub(crate) fn refuse(&self, complaint: &str, errors: &mut Errors) {
        errors.at(self.span, format_args!("`{}` {complaint}", self.spec.name));
    }
}

/// A project's own key, from `meta(custom(..))`.
#[derive(Clone)]
pub(crate) struct Custom {
    pub(crate) key: Word,
    pub(crate) value: Value,
}

/// The specifiers of one item, with those inside `meta(..)` flattened among the rest.
///
/// A misspelt or misplaced specifier is reported and then kept under its right name, so that rules
/// which relate specifiers raise no second error for it.
#[derive(Clone, Default)]
pub(crate) struct Specifiers {
    entries: Vec<Entry>,
    custom: Vec<Custom>,
    /// Specifiers whose value could not be read.
    unreadable: Vec<&'static str>,
}

impl Specifiers {
    /// Parses the contents of an attribute's parentheses.
    pub(crate) fn parse(tokens: TokenStream, target: Target, errors: &mut Errors) -> Self {
        let mut specifiers = Self::default();
        parse::list(tokens, target, &mut specifiers, errors);
        specifiers
    }

    /// Removes the attribute that belongs to `target` from `attrs` and parses it, if it is there.
    pub(crate) fn take(
        attrs: &mut Vec<Attribute>,
        target: Target,
        errors: &mut Errors,
    ) -> Option<Self> {
        let mut found: Option<Self> = None;
        attrs.retain(|attr| {
            if !is_attribute(attr, target.attribute()) {
                return true;
            }
            // Repeats are merged, since that is how `cfg_attr` adds a specifier.
            let specifiers = found.get_or_insert_default();
            match &attr.meta {
                syn::Meta::Path(_) => {}
                syn::Meta::List(list) => {
                    parse::list(list.tokens.clone(), target, specifiers, errors);
                }
                syn::Meta::NameValue(_) => errors.on(
                    attr,
                    format!("specifiers go in parentheses: `#[{}(..)]`", target.attribute()),
                ),
            }
            false
        });
        found
    }

    /// The entry called `name`, unless it is absent or a flag set to `false`.
    pub(crate) fn get(&self, name: &str) -> Option<&Entry> {
        self.written(name).filter(|entry| !matches!(entry.value, Value::Flag(false)))
    }

    /// The entry called `name`, even if it is a flag set to `false`.
    pub(crate) fn written(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.spec.name == name)
    }

    /// Whether `name` is set. One whose value was unreadable counts, having been reported already.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some() || self.is_unreadable(name)
    }

    /// Whether `name` was written with a value that has been reported.
    pub(crate) fn is_unreadable(&self, name: &str) -> bool {
        self.unreadable.contains(&name)
    }

    /// The entries that have one of `names`, in the order written.
    pub(crate) fn among<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Entry> {
        self.iter().filter(|entry| {
            names.contains(&entry.spec.name) && !matches!(entry.value, Value::Flag(false))
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    /// The value of a specifier that takes one string or one name.
    pub(crate) fn word(&self, name: &str) -> Option<&Word> {
        self.words(name).first()
    }

    /// The values of a specifier that takes strings or names; empty if it is absent.
    pub(crate) fn words(&self, name: &str) -> &[Word] {
        match self.get(name).map(|entry| &entry.value) {
            Some(Value::Word(word)) => std::slice::from_ref(word),
            Some(Value::Words(words)) => words,
            _ => &[],
        }
    }

    pub(crate) fn number(&self, name: &str) -> Option<&Number> {
        match &self.get(name)?.value {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The value of a specifier that takes one type or one expression.
    pub(crate) fn tokens(&self, name: &str) -> Option<&TokenStream> {
        match &self.get(name)?.value {
            Value::Type(tokens) | Value::Expr(tokens) => Some(tokens),
            _ => None,
        }
    }

    /// The path of the runtime crate: `crate = path`, or else `::uobject`.
    pub(crate) fn crate_path(&self) -> TokenStream {
        self.tokens("crate").cloned().unwrap_or_else(|| quote!(::uobject))
    }

    /// Reports each of `names` that is set. The message is its name, and then `complaint`.
    pub(crate) fn refuse(&self, names: &[&str], complaint: &str, errors: &mut Errors) {
        self.among(names).for_each(|entry| entry.refuse(complaint, errors));
    }

    /// Reports each of `names` that follows another of them. `cure` ends the message.
    pub(crate) fn at_most_one(&self, names: &[&str], cure: &str, errors: &mut Errors) {
        let mut present = self.among(names);
        let Some(first) = present.next() else { return };
        for entry in present {
            entry.refuse(&format!("contradicts `{}`; {cure}", first.spec.name), errors);
        }
    }
}

//! The parentheses of an `Option`, which look like those of a list.
//!
//! A property may have gained or lost its `Option` since the text was written. So text that has one
//! pair too many or too few for its type is read as the type that it does fit.

use crate::reflect::{Kind, Type, ValueMut, ViewMut};
use crate::serial::layout::{core_of, is_sequence, is_string, saved_type};
use crate::serial::literal::syntax::{self, Assignment};
use crate::serial::literal::{localized, tags, verbatim};
use crate::serial::loader::newtype::{layers, only_field};
use crate::serial::loader::{Fitted, Loader};
use crate::serial::node::{Node, Unread, literal};

/// How many containers deep [`has_shape`] looks. Each level reads the text again.
pub(super) const SHAPE_DEPTH: usize = 8;

/// The item of a group that has just one, unless that is a field.
fn only_item(group: &str) -> Option<&str> {
    let mut items = syntax::items(group);
    items.next().filter(|item| items.next().is_none() && Assignment::parse(item).is_none())
}

/// Whether `text` has its parentheses where a written `ty` has them, down to the first struct.
pub(super) fn has_shape(text: &str, ty: &Type, depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return true };
    let all = |text: &str, fits: &dyn Fn(usize, &str) -> bool| {
        syntax::group(text)
            .is_some_and(|group| syntax::items(group).enumerate().all(|(at, it)| fits(at, it)))
    };
    let each = |ty: &Type| all(text, &|_, item| has_shape(item, ty, depth));
    match saved_type(ty).kind() {
        Kind::Name if core_of(ty).is_gameplay_tag() && text.starts_with('(') => {
            tags::tag_name(Unread::Literal(text)).is_some()
        }
        Kind::Set(set)
            if set.element().is_gameplay_tag()
                && tags::tag_list(Unread::Literal(text)).is_some() =>
        {
            true
        }
        Kind::Option(it) => all(text, &|at, item| at == 0 && has_shape(item, it.inner(), depth)),
        Kind::Array(array) => each(array.element()),
        Kind::List(list) => each(list.element()),
        Kind::Set(set) => each(set.element()),
        Kind::Tuple(fields) => {
            all(text, &|at, item| fields.get(at).is_some_and(|it| has_shape(item, it.ty(), depth)))
        }
        Kind::Map(map) => all(text, &|_, entry| {
            let parts = [map.key(), map.value()];
            all(entry, &|at, item| parts.get(at).is_some_and(|ty| has_shape(item, ty, depth)))
        }),
        Kind::Struct(body) => {
            let is_tuple = body.properties().first().is_some_and(|first| first.name() == "0");
            all(text, &|_, item| is_tuple || Assignment::parse(item).is_some())
                || only_field(body).is_some_and(|only| {
                    layers(only.ty()).is_some() && has_shape(text, only.ty(), depth)
                })
        }
        Kind::InstancedStructContainer | Kind::MulticastDelegate(_) => {
            all(text, &|_, item| !item.starts_with('('))
        }
        _ if is_string(ty) => text.starts_with('"') || localized::is_macro(text),
        _ => !text.starts_with('(') && Assignment::parse(text).is_none(),
    }
}

/// Whether `text`, which has this one item, is an `Option` of the sequence `ty`, and no `ty` itself.
pub(super) fn wraps_sequence(text: &str, item: &str, ty: &Type) -> bool {
    has_shape(item, ty, SHAPE_DEPTH) && !has_shape(text, ty, SHAPE_DEPTH)
}

/// Whether `text` says that there is no `ty`. A variant such as `None` or `Null` comes first.
fn is_absent(text: &str, ty: &Type) -> bool {
    let is_variant = |word| core_of(ty).as_enum().is_some_and(|it| it.variant(word).is_some());
    text.is_empty() || syntax::is_none(text) && !is_variant(text.trim_matches(['(', ')']))
}

impl Loader<'_> {
    /// `(5)` or `()`, as Unreal writes it, or else `5` or `None`.
    pub(super) fn option(
        &mut self,
        whole: Unread<'_>,
        text: &str,
        inner: &Type,
        into: ValueMut<'_>,
    ) -> Fitted {
        let group = syntax::group(text);
        if group == Some("") || is_absent(text, inner) {
            return self.assign_none(into);
        }
        let is_content = |item: &&str| {
            if is_sequence(inner) {
                // Otherwise this is the sequence itself, with one element.
                item.starts_with('(')
                    && (has_shape(item, inner, SHAPE_DEPTH) || !has_shape(text, inner, SHAPE_DEPTH))
            } else {
                // In a cell, a remark in parentheses is a string like any other.
                let is_cell = matches!(whole, Unread::Cell(_));
                !is_cell || !is_string(inner) || item.starts_with('"') || localized::is_macro(item)
            }
        };
        let content = group.and_then(only_item).filter(is_content);
        let content = content.map_or(Node::Unread(whole), literal);
        self.content(&content, self.text.is_saved, into)
    }

    /// Stores `node` as the content of an option. Unless it `replaces` that, it is a delta against it.
    pub(super) fn content(
        &mut self,
        node: &Node<'_>,
        replaces: bool,
        mut into: ValueMut<'_>,
    ) -> Fitted {
        if !replaces
            && let ViewMut::Option(option) = into.reborrow().view()
            && let Some(content) = option.get()
        {
            return self.assign(node, content);
        }
        self.some(into, &mut |this, inner| this.assign(node, inner))
    }

    /// What is inside `text`, if that is a group and a `ty` is written without one.
    pub(super) fn stray_group<'t>(
        &self,
        text: &'t str,
        ty: &Type,
        is_cell: bool,
    ) -> Option<&'t str> {
        let is_stray = || match ty.kind() {
            Kind::Option(_) | Kind::Struct(_) => false,
            // A spreadsheet writes minus five as `(5)`.
            Kind::Number(_) => !is_cell,
            Kind::Enum(body) => {
                !body.variants().iter().any(|it| it.display_name().eq_ignore_ascii_case(text))
            }
            _ if is_string(ty) => self.text.is_saved || verbatim::is_group_of_strings(text),
            _ => !is_sequence(ty) && !syntax::is_none(text),
        };
        (text.starts_with('(') && is_stray()).then(|| syntax::group(text)).flatten()
    }

    /// Reads `text`, which is `(group)`, as the one value that it holds.
    pub(super) fn ungroup(&mut self, text: &str, group: &str, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        match only_item(group) {
            Some(item) => self.unwrapped(item, into),
            None if is_string(ty) => {
                self.refuse("one string, in quotes if it has parentheses of its own", text, ty)
            }
            None if group.is_empty() => self.assign(&Node::Null, into),
            None if matches!(ty.kind(), Kind::InstancedStruct(_)) => self.typed_record(text, into),
            None => self.refuse(format_args!("one `{ty}`"), text, ty),
        }
    }

    /// Stores the content of what was an `Option`, or a list of one.
    pub(super) fn unwrapped(&mut self, item: &str, into: ValueMut<'_>) -> Fitted {
        let ty = into.ty();
        let fitted = self.assign(&literal(item), into)?;
        if fitted {
            self.converted("one value in parentheses", ty)?;
        }
        Ok(fitted)
    }
}

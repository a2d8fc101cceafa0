//! The literals of a struct of one field and of that field's type, which are read as each other.

use super::wrapping::{SHAPE_DEPTH, has_shape};
use crate::error::Result;
use crate::reflect::{Kind, Property, Struct, Type};
use crate::serial::layout::{core_of, is_string};
use crate::serial::literal::syntax::{self, Assignment};
use crate::serial::literal::{tags, verbatim};
use crate::serial::loader::Loader;
use crate::serial::loader::newtype::{has_hook, is_annotation, layers, only_field};
use crate::serial::node::{Operation, Unread};

/// The `Name=value` items of a group, without its versions.
fn assignments(text: &str) -> impl Iterator<Item = Option<Assignment<'_>>> {
    let items = syntax::items(syntax::group(text).unwrap_or_default());
    items.map(Assignment::parse).filter(|it| !it.is_some_and(|it| is_annotation(it.name)))
}

impl Loader<'_> {
    /// Whether the group `text` assigns to a field of `body`.
    fn sets_field(&mut self, text: &str, body: &'static Struct) -> Result<bool> {
        for assignment in assignments(text).flatten() {
            if self.has_field(body, assignment.name)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The value in `(Name=value)`, if that was a struct around what is now a `ty`.
    pub(super) fn unwrap_literal<'t>(
        &mut self,
        text: &'t str,
        ty: &Type,
    ) -> Result<Option<&'t str>> {
        // Most literals are told by their first name, with no search for the end of the group.
        let (first, core) = (text.strip_prefix('(').and_then(|it| it.split_once('=')), core_of(ty));
        let is_own =
            |name: &str| core.as_struct().is_some_and(|it| it.exact_property(name).is_some());
        if first.is_none_or(|(name, _)| name.contains(['(', ',']) || is_own(name)) {
            return Ok(None);
        }
        let mut items = assignments(text);
        let (Some(Some(Assignment { name, operation: Operation::Set, value })), None) =
            (items.next(), items.next())
        else {
            return Ok(None);
        };
        let is_wrapped = match core.kind() {
            _ if tags::is_struct_of(Unread::Literal(text), core) => false,
            Kind::Struct(body) => {
                !has_hook(body) && !self.has_field(body, name)? && self.sets_field(value, body)?
            }
            // A string may be anything, unless it is known to have been written in quotes.
            _ if is_string(core) => {
                (self.text.is_saved || verbatim::is_group_of_strings(text))
                    && has_shape(value, ty, SHAPE_DEPTH)
            }
            _ => has_shape(value, ty, SHAPE_DEPTH),
        };
        if is_wrapped {
            self.converted("a struct of one field", ty)?;
        }
        Ok(is_wrapped.then_some(value))
    }

    /// The one field of `body`, if the group `text` is a value of that and not of `body`.
    pub(super) fn newtype_field_of_group(
        &mut self,
        text: &str,
        items: &[&str],
        body: &'static Struct,
    ) -> Result<Option<&'static Property>> {
        let Some(field) = only_field(body).filter(|_| !items.is_empty()) else { return Ok(None) };
        let is_own = match items {
            _ if self.sets_field(text, body)? => true,
            _ if has_hook(body) && items.iter().any(|it| Assignment::parse(it).is_some()) => true,
            // An `Option` of the struct, or the field of a tuple struct without its name.
            [only] if Assignment::parse(only).is_none() => {
                self.sets_field(only, body)?
                    || field.name() == "0" && has_shape(only, field.ty(), SHAPE_DEPTH)
            }
            _ => false,
        };
        for layer in layers(field.ty()).filter(|_| !is_own).unwrap_or_default() {
            let fits = match core_of(layer).as_struct() {
                Some(inner) => self.sets_field(text, inner)?,
                None => has_shape(text, layer, SHAPE_DEPTH),
            };
            if fits {
                return Ok(Some(field));
            }
        }
        Ok(None)
    }
}

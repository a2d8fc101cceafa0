//! A struct of one field and that field's type, which convert into each other.
//!
//! Records are the hard case, as a struct, a map and a variant are all saved as one. A record is
//! taken for the other type only if it is not like the present one, and is like the other.

use super::records::{Found, part_at};
use super::{Fitted, Loader};
use crate::error::Result;
use crate::reflect::{Kind, Property, Struct, Type, ValueMut};
use crate::serial::layout::{Layout, core_of, is_sequence};
use crate::serial::literal::tags;
use crate::serial::node::{Node, Saved, Unread, key};

/// How many types deep a node is compared, which also ends the search in a type that holds itself.
const DEPTH: usize = 8;

/// The one field of `body`. Markers such as `PhantomData` do not count.
pub(crate) fn only_field(body: &Struct) -> Option<&'static Property> {
    let is_marker =
        |it: &Property| it.ty().layout().size() == 0 && matches!(it.ty().kind(), Kind::Adapted(_));
    let mut fields = body.properties().iter().filter(|it| !is_marker(it));
    fields.next().filter(|_| fields.next().is_none() && body.as_class().is_none())
}

/// `ty` and the types inside it while each is a struct of one field; `None` if that has no end.
pub(super) fn layers(ty: &Type) -> Option<Vec<&Type>> {
    let inner = |ty: &&Type| Some(only_field(core_of(ty).as_struct()?)?.ty());
    let layers: Vec<_> = std::iter::successors(Some(ty), inner).take(DEPTH).collect();
    (layers.len() < DEPTH).then_some(layers)
}

/// A `migrate` hook is given every record of its struct, so none is converted behind its back.
pub(super) fn has_hook(body: &'static Struct) -> bool {
    Layout::of(body).levels.iter().any(|level| level.hook().is_some())
}

/// Whether `name` is a key that says how the fields of a record were saved.
pub(super) fn is_annotation(name: &str) -> bool {
    name.starts_with(key::VERSION) || name == key::PARTIAL
}

fn fields<'a, 'n>(
    saved: &'a [(std::borrow::Cow<'n, str>, Node<'n>)],
) -> impl Iterator<Item = (&'a str, &'a Node<'n>)> {
    saved.iter().map(|(name, node)| (&**name, node)).filter(|(name, _)| !is_annotation(name))
}

impl Loader<'_> {
    /// Whether `name` stands for a property of `body`.
    pub(super) fn has_field(&mut self, body: &'static Struct, name: &str) -> Result<bool> {
        Ok(!matches!(self.find_field(body.ty(), body.properties(), name)?, Found::Unknown))
    }

    fn has_any_field(&mut self, body: &'static Struct, saved: Saved<'_>) -> Result<bool> {
        for (name, _) in fields(saved) {
            if self.has_field(body, name)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `node` has the outline of a saved `ty`. Of a map, only the first entry is looked at.
    fn is_like(&mut self, node: &Node<'_>, ty: &Type, depth: usize) -> Result<bool> {
        let (Some(depth), core) = (depth.checked_sub(1), core_of(ty)) else { return Ok(true) };
        Ok(match (node.some_content().unwrap_or(node), core.kind()) {
            (Node::Unread(_), _) => true,
            (record @ Node::Record(_), _) if tags::is_struct_of(Unread::Json(record), core) => true,
            (Node::Null, _) => super::collections::can_be_null(ty),
            (Node::Record(saved), Kind::Struct(body)) => self.has_any_field(body, saved)?,
            (Node::Record(saved), Kind::Map(map)) => match fields(saved).next() {
                Some((_, first)) => {
                    // An entry may have been saved with none of its fields.
                    matches!(first, Node::Record(it) if fields(it).next().is_none())
                        && core_of(map.value()).as_struct().is_some()
                        || self.is_like(first, map.value(), depth)?
                }
                None => true,
            },
            (Node::Record(saved), Kind::Enum(body)) => match &saved[..] {
                [(name, _)] => self.find_variant(body, name)?.is_ok(),
                _ => false,
            },
            (Node::Record(_), Kind::InstancedStruct(_)) => node.field(key::TYPE).is_some(),
            (Node::Record(_), Kind::Text | Kind::String | Kind::Name) => {
                super::text_of(node).is_some()
            }
            (Node::Record(_), kind) => matches!(kind, Kind::Delegate(_)),
            (Node::List(_), _) => is_sequence(core),
            (_, kind) => {
                !is_sequence(core) && !matches!(kind, Kind::Struct(_) | Kind::InstancedStruct(_))
            }
        })
    }

    /// The value of the one field of `node`, if that was a struct around what is now a `ty`.
    pub(super) fn unwrap_newtype<'a, 'n>(
        &mut self,
        node: &'a Node<'n>,
        ty: &Type,
    ) -> Result<&'a Node<'n>> {
        let Node::Record(saved) = node else { return Ok(node) };
        let mut plain = fields(saved);
        let (Some((name, value)), None) = (plain.next(), plain.next()) else { return Ok(node) };
        let may_be_own = match core_of(ty).kind() {
            // Text has been judged before it was taken apart.
            _ if matches!(value, Node::Unread(_)) => true,
            Kind::Struct(body) => body.as_class().is_some() || has_hook(body),
            // With no type, these are the fields of the base.
            Kind::InstancedStruct(_) => {
                value.field(key::TYPE).is_none() && !matches!(value, Node::Null)
            }
            // This is what any variant looks like, also one that has been removed.
            Kind::Enum(_) => name.starts_with(char::is_uppercase),
            _ => false,
        };
        if may_be_own
            || name.starts_with('$')
            || self.is_like(node, ty, DEPTH)?
            || !self.is_like(value, ty, DEPTH)?
        {
            return Ok(node);
        }
        self.converted("a struct of one field", ty).map(|()| value)
    }

    /// The one field of `body`, if `node` is a value of that and not of `body`.
    pub(super) fn newtype_field(
        &mut self,
        node: &Node<'_>,
        body: &'static Struct,
    ) -> Result<Option<&'static Property>> {
        let Some(field) = only_field(body) else { return Ok(None) };
        if let Node::Record(saved) = node {
            let mut values = fields(saved).map(|(_, value)| value);
            let Some(first) = values.next() else { return Ok(None) };
            // A map of numbers may well have the key 0.
            let is_map = matches!(core_of(field.ty()).kind(), Kind::Map(_))
                && field.name() == "0"
                && (values.next().is_some() || !self.is_like(first, field.ty(), DEPTH)?);
            if has_hook(body) || !is_map && self.has_any_field(body, saved)? {
                return Ok(None);
            }
        }
        for layer in layers(field.ty()).unwrap_or_default() {
            if self.is_like(node, layer, DEPTH)? {
                return Ok(Some(field));
            }
        }
        Ok(None)
    }

    /// Stores `node` in `field`, which is the one field of the struct `into`.
    pub(super) fn wrap_newtype(
        &mut self,
        node: &Node<'_>,
        field: &'static Property,
        into: ValueMut<'_>,
    ) -> Fitted {
        let (ty, properties) =
            (into.ty(), into.ty().as_struct().map_or(&[][..], Struct::properties));
        let index = properties.element_offset(field).expect("it is a field of this struct");
        if !self.assign_field(node, part_at(into, index))? {
            return Ok(false);
        }
        if self.is_recording() {
            self.record_field(field);
        }
        self.converted("a bare value", ty).map(|()| true)
    }
}

//! Loading gameplay tags: their redirects, and the structs that they are in Unreal.

use std::borrow::Cow;

use super::{Fitted, Loader};
use crate::reflect::tags::{GameplayTag, GameplayTagContainer, GameplayTagQuery};
use crate::reflect::{Kind, Type, ValueMut};
use crate::serial::NoteKind;
use crate::serial::literal::{syntax, tags};
use crate::serial::node::{CsvCell, Node, Unread};

/// `node` as text that may be a struct. A program that had a tag struct of its own saved records.
fn as_struct<'a>(node: &'a Node<'a>) -> Option<Unread<'a>> {
    match node {
        Node::Unread(text) => Some(*text),
        Node::Record(_) => Some(Unread::Json(node)),
        _ => None,
    }
}

/// The name in `A.B`, `"A.B"` or `(TagName="A.B")`. Broken text is left for the tag to refuse.
fn name_in(text: &str) -> Cow<'_, str> {
    fn inner(text: &str) -> Option<Cow<'_, str>> {
        let mut items = syntax::items(syntax::group(text)?);
        tags::tag_name(Unread::Literal(text)).or_else(|| match (items.next(), items.next()) {
            (None, _) => Some("".into()),
            // It was written for an `Option` of a tag, or for a tuple struct of one name.
            (Some(only), None) => tags::tag_name(Unread::Literal(only))
                .or(syntax::unquote(only.trim_start_matches("0="))),
            _ => None,
        })
    }
    let text = syntax::string(text.trim());
    inner(&text).map(|name| name.into_owned().into()).unwrap_or(text)
}

impl Loader<'_> {
    /// Stores `node` if `into` is a tag, or if it is a container or a query that `node` gives as a struct.
    #[inline]
    pub(super) fn gameplay_tags(&mut self, node: &Node<'_>, into: ValueMut<'_>) -> Option<Fitted> {
        let ty = into.ty();
        match ty.kind() {
            Kind::Adapted(_) if ty.is_gameplay_tag() => Some(self.tag(node, into)),
            Kind::Set(_) if ty.is::<GameplayTagContainer>() => {
                let list = tags::tag_list(as_struct(node)?)?;
                Some(self.unread(list, into))
            }
            Kind::Enum(_) if ty.is::<GameplayTagQuery>() => {
                let parts = tags::query_parts(as_struct(node)?)?;
                Some(self.tag_query(parts, into))
            }
            _ => None,
        }
    }

    fn tag(&mut self, node: &Node<'_>, mut into: ValueMut<'_>) -> Fitted {
        let (ty, mut node) = (into.ty(), node.some_content().unwrap_or(node));
        if let Node::Unread(Unread::Json(inner)) = node {
            node = inner;
        }
        let node = self.unwrap_newtype(node, ty)?;
        let name = match node {
            Node::Unread(Unread::Blank | Unread::Gap) => return Ok(true),
            Node::Null => Some("".into()),
            Node::Str(text) => Some(name_in(text)),
            Node::Unread(
                Unread::Literal(text) | Unread::Cell(text) | Unread::Csv(CsvCell { text, .. }),
            ) => Some(name_in(text)),
            _ => tags::tag_name(Unread::Json(node)),
        };
        let Some(saved) = name else { return self.mismatch(node, ty) };
        if let Err(reason) = GameplayTag::check(&saved) {
            return self.lose(NoteKind::Mismatch, ty, reason);
        }
        let name = self.redirects.tag(&saved);
        self.is_tag_removed = name != saved && crate::Name::NONE == *name;
        if name != saved {
            self.renamed(&saved, &name)?;
        }
        let name = self.budget.name(&name)?;
        self.fit(ty, GameplayTag::try_from(name).and_then(|tag| into.set(tag)))
    }

    /// Whether the element that was just read for a set of `ty` is a tag that redirects have merged
    /// with another or removed. Nothing is lost by leaving it out.
    pub(super) fn is_spare_tag(&self, ty: &Type, is_known: bool) -> bool {
        ty.is_gameplay_tag() && (is_known || self.is_tag_removed)
    }

    fn tag_query(&mut self, [named, stream]: [Unread<'_>; 2], mut into: ValueMut<'_>) -> Fitted {
        let (mut dictionary, mut tokens) = (Vec::<GameplayTag>::new(), Vec::<u8>::new());
        self.unread(named, ValueMut::new(&mut dictionary))?;
        self.unread(stream, ValueMut::new(&mut tokens))?;
        // If an element was lost, the rest have moved, and would decode as another query.
        let count = |list| match list {
            Unread::Json(Node::List(items)) => Some(items.len()),
            Unread::Literal(text) => syntax::group(text).map(|it| syntax::items(it).count()),
            _ => None,
        };
        let lengths = [(named, dictionary.len()), (stream, tokens.len())];
        if lengths.into_iter().any(|(list, len)| count(list).is_some_and(|count| count != len)) {
            return Ok(false);
        }
        let query = tags::decode_query(&dictionary, &tokens, &self.budget.limits);
        self.fit(into.ty(), query.and_then(|query| into.set(query)))
    }
}

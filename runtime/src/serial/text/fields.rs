//! The `Name=value` items of a struct or an object, gathered into a record.

use super::syntax::Assignment;
use super::unread::{Unread, literal};
use crate::compact::TextMap;
use crate::reflect::{Property, Struct};
use crate::serial::layout::Layout;
use crate::serial::node::{self, Node, key};

/// One property's assignment, or all those to its elements.
pub(super) struct Field<'a> {
    pub(super) name: &'a str,
    /// The line of the first.
    pub(super) line: usize,
    value: &'a str,
    elements: Vec<(usize, &'a str)>,
}

#[derive(Default)]
pub(super) struct Fields<'a>(pub(super) Vec<Field<'a>>);

impl<'a> Fields<'a> {
    pub(super) fn gather(assignments: impl Iterator<Item = (usize, Assignment<'a>)>) -> Self {
        let (mut fields, mut lists) = (Vec::<Field<'a>>::new(), TextMap::default());
        for (line, Assignment { name, index, value }) in assignments {
            let place =
                if index.is_some() { *lists.or_insert(name, fields.len()) } else { fields.len() };
            if place == fields.len() {
                fields.push(Field { name, line, value, elements: Vec::new() });
            }
            fields[place].elements.extend(index.map(|index| (index, value)));
        }
        Self(fields)
    }

    /// The fields of a group, or the first item that is none. Those of a tuple struct need no names.
    pub(super) fn of_items(
        items: &[&'a str],
        properties: &'static [Property],
    ) -> Result<Self, &'a str> {
        let assignments = items.iter().enumerate().map(|(place, &value)| {
            let name =
                properties.get(place).map(Property::name).filter(|name| name.parse() == Ok(place));
            let unnamed = name.map(|name| Assignment { name, index: None, value });
            Assignment::parse(value).or(unnamed).map(|it| (0, it)).ok_or(value)
        });
        Ok(Self::gather(assignments.collect::<Result<Vec<_>, _>>()?.into_iter()))
    }

    /// A record whose first fields are these, in order. If they state no version, it has that of
    /// `present`, and without that it is of version 0.
    pub(super) fn nodes(&self, present: Option<&'static Struct>) -> node::Fields<'_> {
        let nodes = self.0.iter().map(|field| {
            let version =
                field.name.starts_with(key::VERSION).then(|| field.value.parse().ok()).flatten();
            let node = match (&field.elements[..], version) {
                (_, Some(version)) => Node::UInt(version),
                ([], _) => literal(field.value),
                (parts, _) => Node::Unread(Unread::Elements { parts, replaces: true }),
            };
            (field.name.into(), node)
        });
        let nodes = nodes.collect();
        match present {
            Some(body) => with_versions(nodes, body),
            None => nodes,
        }
    }
}

/// People write text for the types that they have, so text that states no version has the present one.
pub(super) fn with_versions<'a>(
    mut nodes: node::Fields<'a>,
    body: &'static Struct,
) -> node::Fields<'a> {
    let levels = &Layout::of(body).levels;
    if !levels.is_empty() && !nodes.iter().any(|(name, _)| name.starts_with(key::VERSION)) {
        nodes.extend(
            levels
                .iter()
                .map(|level| (level.key.as_str().into(), Node::UInt(level.version.into()))),
        );
    }
    nodes
}

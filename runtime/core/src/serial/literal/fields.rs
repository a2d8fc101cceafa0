//! The `Name=value` items of a struct or an object, gathered into a record.

use foldhash::HashMap;

use super::syntax::Assignment;
use crate::reflect::{Property, Struct};
use crate::serial::layout::Layout;
use crate::serial::node::{self, ListEdit, Node, Operation, Unread, key, literal};

/// One property's assignment, or all those to its elements.
pub(crate) struct Field<'a> {
    pub(crate) name: &'a str,
    /// The line of the first.
    pub(crate) line: usize,
    /// What is assigned to the whole.
    value: Option<&'a str>,
    /// Every operation in order, unless that is the only one.
    elements: Vec<ListEdit<'a>>,
}

/// Finds the property of a name, which may be spelt in several ways.
type Find<'a> = &'a dyn Fn(&str) -> Option<&'static Property>;

#[derive(Default)]
pub(crate) struct Fields<'a>(pub(crate) Vec<Field<'a>>);

impl<'a> Fields<'a> {
    pub(crate) fn gather(assignments: &[(usize, Assignment<'a>)], find: Find<'_>) -> Self {
        let has_elements = assignments.iter().any(|(_, it)| it.operation != Operation::Set);
        let (mut fields, mut places) = (Vec::<Field<'a>>::new(), HashMap::default());
        for &(line, Assignment { name, operation, value }) in assignments {
            let place = match fields.last() {
                _ if !has_elements => fields.len(),
                Some(last) if last.name == name => fields.len() - 1,
                _ => *places.entry(find(name).map_or(name, |it| it.name())).or_insert(fields.len()),
            };
            let whole = (operation == Operation::Set).then_some(value);
            // A second whole value is a field of its own, which the loader reports.
            match fields.get_mut(place).filter(|field| field.value.and(whole).is_none()) {
                Some(field) => {
                    let first = field.value.filter(|_| field.elements.is_empty());
                    field.elements.extend(first.map(|first| (Operation::Set, first)));
                    field.elements.push((operation, value));
                    field.value = field.value.or(whole);
                }
                None => {
                    let elements = Vec::from_iter(whole.is_none().then_some((operation, value)));
                    fields.push(Field { name, line, value: whole, elements });
                }
            }
        }
        Self(fields)
    }

    /// The fields of a group, or the first item that is none. Those of a tuple struct need no names.
    pub(crate) fn of_items(
        items: &[&'a str],
        properties: &'static [Property],
        find: Find<'_>,
    ) -> Result<Self, &'a str> {
        let assignments = items.iter().enumerate().filter(|(_, item)| !item.is_empty());
        let assignments = assignments.map(|(place, &value)| {
            let name =
                properties.get(place).map(Property::name).filter(|name| name.parse() == Ok(place));
            let unnamed = name.map(|name| Assignment { name, operation: Operation::Set, value });
            Assignment::parse(value).or(unnamed).map(|it| (0, it)).ok_or(value)
        });
        Ok(Self::gather(&assignments.collect::<Result<Vec<_>, _>>()?, find))
    }

    /// A record whose first fields are these, in order. If they state no version, it has that of
    /// `present`, and without that it is of version 0. In text that `is_saved`, a list is given whole.
    pub(crate) fn nodes(
        &self,
        present: Option<&'static Struct>,
        is_saved: bool,
    ) -> node::Fields<'_> {
        let nodes = self.0.iter().map(|field| {
            let version =
                field.name.starts_with(key::VERSION).then(|| field.value?.parse().ok()).flatten();
            let node = match (&field.elements[..], version) {
                (_, Some(version)) => Node::UInt(version),
                ([], _) => match field.value {
                    Some("") | None => Node::Unread(Unread::Blank),
                    Some(value) => literal(value),
                },
                (parts, _) => Node::Unread(Unread::Elements { parts, replaces: is_saved }),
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
pub(crate) fn with_versions<'a>(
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

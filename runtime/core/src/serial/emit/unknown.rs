//! Writing unknown data back: an owner's values become a tree, and the data goes into its places.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::Emitter;
use crate::error::{Error, ErrorKind, Result};
use crate::heap::inline_elements;
use crate::reflect::{ClassFlags, Property, Struct, ValueRef, View};
use crate::serial::layout::{Layout, Payload};
use crate::serial::node::{self, Node, Tree, escape_key, key, unescape_key};
use crate::serial::overrides::Baseline;
use crate::serial::unknown::{
    Entries, Fields, LeftOut, PartlyUnknown, Unknown, UnknownStruct, Unplaced, Versions, as_map,
    elements_of, field_of, hash_of, with_content,
};
use crate::serial::walk::Graph;

impl Unknown {
    /// The values of one of the graph's objects, whose [selected](Self::select) data this is.
    pub(crate) fn values(&self, graph: &Graph<'_>, object: usize) -> Result<Node<'static>> {
        let node = match &self.object {
            Some(saved) => graph.kept_node(&saved.values),
            None => {
                let mut node = Tree::build(|sink| Emitter::new(graph, sink).known_values(object))?;
                let values = graph.values(object);
                let mut parts = self.unplaced.iter();
                parts.try_for_each(|it| insert(it, values, &mut node, graph)).map(|()| node)
            }
        };
        let checked =
            node.and_then(|node| graph.limits.deeper(node.depth().saturating_sub(1)).map(|_| node));
        checked.map_err(|error| graph.blame(object, error))
    }
}

impl Emitter<'_> {
    /// A payload that [is a stand-in](crate::serial::unknown::is_stand_in), as what it stands for.
    #[cold]
    pub(crate) fn stand_in(&mut self, payload: ValueRef<'_>, depth: usize) -> Result<()> {
        let graph = self.graph;
        let write = &|handle: ValueRef<'_>| {
            Tree::build(|sink| Emitter::new(graph, sink).value(handle, depth))
        };
        let partly = payload.downcast_ref::<PartlyUnknown>().and_then(|it| Some((it, it.value()?)));
        let node = match (payload.downcast_ref::<UnknownStruct>(), partly) {
            (Some(whole), _) => graph.kept_node(&whole.to_kept(write)?)?,
            (_, Some((partly, value))) => {
                let mut node = Tree::build(|sink| Emitter::new(graph, sink).payload(value, depth))?;
                partly
                    .unplaced(write)?
                    .iter()
                    .try_for_each(|it| insert(it, value, &mut node, graph))?;
                node
            }
            _ => Node::Null,
        };
        graph.limits.deeper(depth + node.depth().saturating_sub(1))?;
        node.emit(self.sink);
        Ok(())
    }
}

#[cold]
fn no_place() -> Error {
    let message = "unknown data has no place in the form that this value is saved in; drop it with \
                   `Heap::drop_unknown_data`";
    Error::new(ErrorKind::DataLoss, message)
}

/// Puts `unplaced` into `node`, which is what `value` is saved as.
fn insert(
    unplaced: &Unplaced,
    value: ValueRef<'_>,
    node: &mut Node<'static>,
    graph: &Graph<'_>,
) -> Result<()> {
    with_content(value, |value| match (unplaced, node) {
        (Unplaced::Whole { saved, .. }, node) => graph.kept_node(saved).map(|saved| *node = saved),
        (Unplaced::Fields(it), Node::Record(record)) => match (value.view(), &mut record[..]) {
            (View::Enum(body), [(_, payload)]) => {
                into_payload(it, Payload::of(body.variant()), value, payload, graph)
            }
            _ => into_record(it, value, record, graph),
        },
        (Unplaced::Elements(it), Node::List(items)) => {
            let elements = elements_of(value);
            for (index, part) in &it.parts {
                let item = items.get_mut(*index).ok_or_else(no_place)?;
                insert(part, elements[*index], item, graph).map_err(|it| it.in_element(index))?;
            }
            left_out(&it.left_out, graph).map(|more| interleave(items, more))
        }
        (Unplaced::Elements(it), Node::Record(list)) => {
            let Some((_, Node::List(added))) = list.first_mut() else { return Err(no_place()) };
            // The others are inherited. Of several nulls, the last are the object's own.
            let (elements, mut places) = (elements_of(value), HashMap::default());
            let targets = inline_elements(value, true).ok_or_else(no_place)?;
            for (index, id) in targets.into_iter().enumerate().rev() {
                let Some(at) = added.len().checked_sub(places.len() + 1) else { break };
                let is_added = match added[at] {
                    Node::Object(number) => graph.number(id) == Some(number),
                    _ => id.is_null(),
                };
                places.extend(is_added.then_some((index, at)));
            }
            let mut parts = it
                .parts
                .iter()
                .filter_map(|(index, part)| Some((*index, *places.get(index)?, part)));
            parts.try_for_each(|(index, at, part)| {
                insert(part, elements[index], &mut added[at], graph)
            })
        }
        (Unplaced::Entries(it), node) => into_entries(it, value, node, graph),
        _ => Err(no_place()),
    })
}

fn left_out(all: &[LeftOut], graph: &Graph<'_>) -> Result<Vec<(usize, Node<'static>)>> {
    all.iter().map(|it| Ok((it.position, graph.kept_node(&it.saved)?))).collect()
}

/// Adds each of `more` at its position, or as near to that as `items` reach.
fn interleave<T>(items: &mut Vec<T>, more: Vec<(usize, T)>) {
    let mut known = std::mem::take(items).into_iter();
    for (position, item) in more {
        items.extend(known.by_ref().take(position.saturating_sub(items.len())));
        items.push(item);
    }
    items.extend(known);
}

fn into_payload(
    fields: &Fields,
    form: Payload,
    value: ValueRef<'_>,
    payload: &mut Node<'static>,
    graph: &Graph<'_>,
) -> Result<()> {
    let items = match (form, payload) {
        (Payload::Named, Node::Record(record)) => return into_record(fields, value, record, graph),
        (Payload::Tuple, Node::List(items)) => &mut items[..],
        (_, only) => std::slice::from_mut(only),
    };
    for ((at, field), item) in value.parts().zip(items) {
        let is_here = |property: &Property| at.property().is_some_and(|it| it == property);
        let mut parts = fields.parts.iter().filter(|(property, _)| is_here(property));
        parts.try_for_each(|(_, part)| insert(part, field, item, graph))?;
    }
    Ok(())
}

fn versions_of(body: Option<&'static Struct>) -> Versions {
    let levels = body.into_iter().flat_map(|body| &Layout::of(body).levels);
    levels.map(|level| (level.key.clone(), level.version.into())).collect()
}

fn record_of(versions: &Versions) -> node::Fields<'static> {
    versions.iter().map(|(key, number)| (key.clone().into(), Node::UInt(*number))).collect()
}

fn into_record(
    fields: &Fields,
    value: ValueRef<'_>,
    record: &mut node::Fields<'static>,
    graph: &Graph<'_>,
) -> Result<()> {
    let body = value.ty().as_struct();
    for (property, part) in &fields.parts {
        let field = field_of(value, property).ok_or_else(no_place)?;
        let at = match record.iter().position(|(key, _)| key == property.name()) {
            Some(at) => at,
            None => add_omitted(property, field, body.ok_or_else(no_place)?, record, graph)?,
        };
        insert(part, field, &mut record[at].1, graph).map_err(|it| it.in_field(property.name()))?;
    }

    // A field that has been added since may be a removed one by another name, and must win over it.
    let has_gained =
        body.is_some() && record.iter().any(|(key, _)| fields.absent.contains(&&**key));
    let present = has_gained.then(|| versions_of(body));
    let (mut among, mut apart) = (Vec::new(), Vec::<(&Versions, node::Fields<'static>)>::new());
    for field in &fields.removed {
        let saved = (Cow::Owned(field.name.to_string()), graph.kept_node(&field.saved)?);
        let Some(versions) = field.versions.as_ref().or(present.as_ref()) else {
            among.push((field.position, saved));
            continue;
        };
        // Groups with equal versions stay apart too, since each may have a field of the same name.
        if apart.last().is_none_or(|(last, _)| !Arc::ptr_eq(last, versions)) {
            apart.push((versions, record_of(versions)));
        }
        apart.last_mut().expect("one has been added").1.push(saved);
    }
    interleave(record, among);
    if !apart.is_empty() {
        let groups = apart.into_iter().map(|(_, fields)| Node::Record(fields));
        record.push((key::UNKNOWN.into(), Node::List(groups.collect())));
    }
    Ok(())
}

/// Adds a property that a delta has left out since its known part is inherited, and gives its place.
fn add_omitted(
    property: &'static Property,
    field: ValueRef<'_>,
    owner: &'static Struct,
    record: &mut node::Fields<'static>,
    graph: &Graph<'_>,
) -> Result<usize> {
    let node = match field.ty().as_struct().filter(|it| !it.flags().contains(ClassFlags::ATOMIC)) {
        Some(body) => Node::Record(record_of(&versions_of(Some(body)))),
        None if graph.is_package()
            && let View::InstancedStruct(Some(payload)) = field.view() =>
        {
            Tree::build(|sink| {
                Emitter::new(graph, sink).partial_payload(payload, &Baseline::of_link(&[]), 0)
            })?
        }
        None => Tree::build(|sink| Emitter::new(graph, sink).value(field, 0))?,
    };
    let later = owner.properties().iter().skip_while(|it| it.name() != property.name());
    let is_later = |key: &str| later.clone().any(|it| it.name() == key);
    let at = record.iter().position(|(key, _)| is_later(key)).unwrap_or(record.len());
    record.insert(at, (property.name().into(), node));
    Ok(at)
}

fn into_entries(
    entries: &Entries,
    value: ValueRef<'_>,
    node: &mut Node<'static>,
    graph: &Graph<'_>,
) -> Result<()> {
    let (map, is_set) = (as_map(value).ok_or_else(no_place)?, matches!(value.view(), View::Set(_)));
    let by_key: HashMap<_, _> =
        entries.parts.iter().map(|entry| (hash_of(entry.key.as_ref()), entry)).collect();
    for (at, (key, value)) in graph.entries(map).into_iter().enumerate() {
        let Some(entry) = by_key.get(&hash_of(key)) else { continue };
        let (key_node, value_node) = match &mut *node {
            Node::Record(fields) => (None, fields.get_mut(at).map(|it| &mut it.1)),
            Node::List(items) if is_set => (items.get_mut(at), None),
            Node::List(items) => match items.get_mut(at) {
                Some(Node::List(pair)) => {
                    let mut pair = pair.iter_mut();
                    (pair.next(), pair.next())
                }
                _ => (None, None),
            },
            _ => (None, None),
        };
        for (part, value, node) in
            [(&entry.in_key, key, key_node), (&entry.in_value, value, value_node)]
        {
            let Some(part) = part else { continue };
            let inserted = insert(part, value, node.ok_or_else(no_place)?, graph);
            inserted.map_err(|error| error.in_element(key.as_path_key()))?;
        }
    }

    let more = left_out(&entries.left_out, graph)?;
    match node {
        Node::List(items) => interleave(items, more),
        Node::Record(fields) => {
            let keyed = more.iter().map(|(position, pair)| Some((*position, as_field(pair)?)));
            if let Some(keyed) = keyed.collect() {
                interleave(fields, keyed);
                return Ok(());
            }
            // A variant with a payload cannot be the key of a record.
            let pair = |(key, value): (Cow<'_, str>, _)| {
                Node::List(vec![Node::Str(unescape_key(&key).to_owned().into()), value])
            };
            let mut items = fields.drain(..).map(pair).collect();
            interleave(&mut items, more);
            *node = Node::List(items);
        }
        _ => return Err(no_place()),
    }
    Ok(())
}

/// A key and its value as a field of a record, if the key can be written as text.
fn as_field(pair: &Node<'static>) -> Option<(Cow<'static, str>, Node<'static>)> {
    let Node::List(pair) = pair else { return None };
    let key = match pair.first()? {
        Node::Str(text) | Node::Number(text) => escape_key(text.clone()),
        number => number.integer()?.to_string().into(),
    };
    Some((key, pair.get(1)?.clone()))
}

//! The lines between the overrides of an object.
//!
//! Git merges two insertions only if an unchanged line lies between them. So each field that could be
//! overridden has a line that is always there, and its override goes before that. This also gives
//! every override a comma.

use crate::reflect::{ClassFlags, ValueRef, View};
use crate::serial::layout::{Filter, Layout};
use crate::serial::node::{Fields, Node, key};

/// Adds dividers to `record`, which has the overrides of `value`.
pub(crate) fn add_dividers(record: &mut Fields<'static>, value: ValueRef<'_>, filter: Filter) {
    let Some(body) = value.ty().as_struct() else { return };
    let mut rest = std::mem::take(record).into_iter();
    for field in Layout::of(body).fields(filter) {
        // Versions and removed fields stay where they are.
        let is_other = |name: &str| {
            body.exact_property(name).is_none() && ![key::UNKNOWN, key::INHERITED].contains(&name)
        };
        let others = rest.as_slice().iter().take_while(|it| is_other(&it.0)).count();
        record.extend(rest.by_ref().take(others));
        let (name, part) = (field.property.name(), field.place.of(value).unboxed());
        let inner = part.ty().as_struct().filter(|it| !it.flags().contains(ClassFlags::ATOMIC));
        let inner = inner.map(Layout::of).filter(|it| !it.fields(filter).is_empty());
        match (rest.as_slice().iter().position(|it| it.0 == name), inner) {
            (Some(at), _) => record.extend(rest.by_ref().take(at + 1)),
            (None, Some(layout)) => {
                let versions = layout.levels.iter();
                let versions =
                    versions.map(|it| (it.key.clone().into(), Node::UInt(it.version.into())));
                record.push((name.into(), Node::Record(versions.collect())));
            }
            (None, None) => {}
        }
        if let Some((_, Node::Record(fields))) = record.last_mut().filter(|it| it.0 == name) {
            match part.view() {
                View::InstancedStruct(Some(payload))
                    if fields.iter().any(|it| it.0 == key::PARTIAL) =>
                {
                    add_dividers(fields, payload, filter);
                }
                _ if inner.is_some() => add_dividers(fields, part, filter),
                _ => {}
            }
        }
        record.push((format!("{}{name}", key::DIVIDER).into(), Node::Null));
    }
    record.extend(rest);
}

/// Takes out the dividers, and the records that were there only for them. Says whether there were any.
pub(crate) fn remove_dividers(node: &mut Node<'_>) -> bool {
    let Node::Record(record) = node else { return false };
    let count = record.len();
    record.retain(|(name, _)| !name.starts_with(key::DIVIDER));
    if record.len() == count {
        return false;
    }
    record.retain_mut(|(_, node)| {
        !(remove_dividers(node)
            && matches!(node, Node::Record(it) if it.iter().all(|it| it.0.starts_with(key::VERSION))))
    });
    true
}

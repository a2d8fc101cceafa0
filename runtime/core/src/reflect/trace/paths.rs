//! The same references again, slowly and with their property paths, for reports.

use std::fmt::Write;

use super::can_hold_references;
use crate::reflect::{ObjectId, ValueRef, View};

/// How a part is reached from the value around it.
enum Step<'a> {
    Inside,
    Field(&'static str),
    Position(usize),
    Index(usize),
    Key(ValueRef<'a>),
    /// The key of this entry is the part. No path can name it, so it is only described.
    KeyItself(usize),
}

/// Calls `each` with every strong reference in a value that is not null, in order, and its path.
pub(crate) fn for_each_path(value: ValueRef<'_>, each: &mut dyn FnMut(ObjectId, &str)) {
    let mut path = String::new();
    // Each part with the length that the path has at its parent.
    let mut pending = vec![(0, Step::Inside, value)];
    while let Some((parent, step, value)) = pending.pop() {
        path.truncate(parent);
        let dot = if path.is_empty() { "" } else { "." };
        // Writing to a `String` cannot fail.
        _ = match step {
            Step::Inside => Ok(()),
            Step::Field(name) => write!(path, "{dot}{name}"),
            Step::Position(position) => write!(path, "{dot}{position}"),
            Step::Index(index) => write!(path, "[{index}]"),
            Step::Key(key) => write!(path, "[{key:?}]"),
            Step::KeyItself(entry) => write!(path, " (key {entry})"),
        };
        let first = pending.len();
        match value.view() {
            View::Object(id) if !id.is_null() => each(id, &path),
            View::Adapted(repr) => for_each_path(repr.as_ref(), &mut |id, inner| {
                let is_field = !path.is_empty() && inner.starts_with(|c| c != '[' && c != ' ');
                each(id, &format!("{path}{}{inner}", if is_field { "." } else { "" }));
            }),
            view => parts(view, &mut |step, part| {
                if can_hold_references(part.ty()) {
                    pending.push((path.len(), step, part));
                }
            }),
        }
        pending[first..].reverse();
    }
}

fn parts<'a>(view: View<'a>, add: &mut dyn FnMut(Step<'a>, ValueRef<'a>)) {
    match view {
        View::Option(Some(content)) | View::InstancedStruct(Some(content)) => {
            add(Step::Inside, content)
        }
        View::List(list) => list.iter().enumerate().for_each(|(n, it)| add(Step::Index(n), it)),
        View::Set(set) => set.iter().enumerate().for_each(|(n, it)| add(Step::KeyItself(n), it)),
        View::Tuple(all) => all.iter().enumerate().for_each(|(n, it)| add(Step::Position(n), it)),
        View::InstancedStructContainer(all) => {
            all.iter().enumerate().for_each(|(n, it)| add(Step::Index(n), it));
        }
        View::Struct(body) => body.fields().for_each(|(of, it)| add(Step::Field(of.name()), it)),
        View::Enum(body) => body.fields().for_each(|(of, it)| add(Step::Field(of.name()), it)),
        View::Map(map) => {
            for (entry, (key, value)) in map.iter().enumerate() {
                add(Step::KeyItself(entry), key);
                add(Step::Key(key), value);
            }
        }
        _ => {}
    }
}

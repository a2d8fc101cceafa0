//! Listing unknown data.

use std::fmt;

use super::{Kept, Unknown, Unplaced};
use crate::heap::Heap;
use crate::reflect::{Object, ObjectId, ObjectPtr};
use crate::serial::node::{Node, key};

/// Something that a load could not place, and has kept for the next save.
///
/// [`Heap::unknown_data`] lists them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownData {
    /// The object that has it, or that stands in for an object of an unknown class.
    pub object: ObjectPtr<Object>,
    /// The path of that object.
    pub object_path: String,
    /// Its place in the object, such as `slots[2].color`. It is empty for a whole object.
    pub property_path: String,
    /// The path of its class or struct, if the file gave one.
    pub type_path: Option<String>,
}

impl fmt::Display for UnknownData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.object_path)?;
        if !self.property_path.is_empty() {
            write!(f, ", at `{}`", self.property_path)?;
        }
        self.type_path.iter().try_for_each(|path| write!(f, ": a `{path}`"))
    }
}

fn for_each_place(unplaced: &Unplaced, path: &str, each: &mut dyn FnMut(String, &Kept)) {
    let field = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    let element = |key: &dyn fmt::Debug| format!("{path}[{key:?}]");
    let left_out = match unplaced {
        Unplaced::Whole { saved, .. } => return each(path.to_owned(), saved),
        Unplaced::Fields(it) => {
            it.parts.iter().for_each(|(of, part)| for_each_place(part, &field(of.name()), each));
            return it.removed.iter().for_each(|it| each(field(&it.name), &it.saved));
        }
        Unplaced::Elements(it) => {
            it.parts.iter().for_each(|(at, part)| for_each_place(part, &element(at), each));
            &it.left_out
        }
        Unplaced::Entries(it) => {
            for entry in &it.parts {
                let parts = entry.in_key.iter().chain(&entry.in_value);
                parts.for_each(|part| for_each_place(part, &element(&entry.key), each));
            }
            &it.left_out
        }
    };
    for it in left_out {
        each(it.key.as_ref().map_or_else(|| element(&it.position), |key| element(key)), &it.saved);
    }
}

impl Heap {
    /// Adds the unknown data of an object that has some.
    pub(crate) fn list_unknown(&self, id: ObjectId, all: &mut Vec<UnknownData>) {
        let (unknown, values) = self.unknown(id).zip(self.object(id)).expect("it is an owner");
        let unknown = unknown.current(values, &mut 0);
        let object_path = self.path_of(id);
        let mut add = |property_path, type_path| {
            let (object, object_path) = (id.into(), object_path.clone());
            all.push(UnknownData { object, object_path, property_path, type_path });
        };
        unknown.object.iter().for_each(|it| add(String::new(), Some(it.class.to_string())));
        let missing =
            self.missing_base(id).filter(|it| !it.is_linked).and_then(|it| it.path.as_deref());
        missing.into_iter().for_each(|path| add(String::new(), Some(path.to_owned())));
        let each = &mut |path, kept: &Kept| add(path, self.type_path_of(kept));
        unknown.unplaced.iter().for_each(|unplaced| for_each_place(unplaced, "", each));
    }

    fn type_path_of(&self, kept: &Kept) -> Option<String> {
        match (kept.node(), kept.node().field(key::TYPE)) {
            (_, Some(Node::Str(path))) => Some(path.to_string()),
            (Node::Object(_), _) => {
                let Unknown { object, .. } = self.unknown(kept.targets[0])?;
                object.as_ref().map(|object| object.class.to_string())
            }
            _ => None,
        }
    }
}

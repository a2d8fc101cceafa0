//! The layout of a save game: an entry for each object, and a root record that gives their roles.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::heap::SubobjectKey;
use crate::serial::entries::{GAME, TableBuilder};
use crate::serial::limits::Budget;
use crate::serial::node::{Body, Node};
use crate::serial::stage::Document;
use crate::serial::table::Table;
use crate::serial::walk::Graph;
use crate::serial::{Archive, Format, fault};
use crate::{Error, ObjectId, Result};

/// What an entry stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// An object that came with its Outer, such as a placed actor.
    Inherited,
    /// An object that was made in play, such as a spawned actor or a loaded level.
    Added,
    /// An added level that is streamed out.
    StreamedOut,
    /// An inherited object that was destroyed. It has only an Outer and a key.
    Destroyed,
    /// An object that is referred to, but is not saved. It has no values.
    Outside,
    /// The [`SavedState`](super::SavedState) of its Outer. Its class is that of a struct.
    Attached,
}

/// The roles that the root record lists. An entry with an empty template is inherited.
const LISTS: [(&str, Role); 4] = [
    ("streamed_out", Role::StreamedOut),
    ("destroyed", Role::Destroyed),
    ("outside", Role::Outside),
    ("attached", Role::Attached),
];

/// What few entries have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flag {
    /// An inherited object that got its name in play.
    Renamed,
    /// An actor whose template lies in the design of a level, and that refers to that design itself.
    UsesDesign,
}

pub(super) const FLAGS: [(&str, Flag); 2] =
    [("renamed", Flag::Renamed), ("uses_design", Flag::UsesDesign)];
const WORLD_PATH: &str = "world_path";

/// A save game whose table and root record have been checked.
pub(super) struct SaveFile<'a> {
    pub(super) archive: &'a Archive<'a>,
    pub(super) table: &'a Table,
    pub(super) roles: Vec<Role>,
    flags: BTreeSet<(Flag, u32)>,
    keys: Vec<SubobjectKey>,
    /// Each entry comes after its Outer.
    pub(super) order: Vec<u32>,
    /// The entry that was saved. Unknown data that is kept by itself has none.
    pub(super) root: Option<u32>,
    /// What the soft references start with that lead into levels which are not loaded.
    pub(super) world_path: String,
}

pub(super) fn damaged(cause: &str) -> Error {
    fault::damaged(format_args!("it is a save game, and {cause}"))
}

impl<'a> SaveFile<'a> {
    pub(super) fn open(archive: &'a Archive<'a>, budget: &mut Budget) -> Result<Self> {
        let (table, record) = (archive.table(), archive.node(None, budget)?);
        let is_inherited = |sort: &crate::serial::table::Sort| {
            sort.template.is_some_and(|path| table.strings[path].is_empty())
        };
        let role = |sort| if is_inherited(sort) { Role::Inherited } else { Role::Added };
        let by_sort: Vec<_> = table.sorts.iter().map(role).collect();
        let roles = table.objects.iter().map(|entry| by_sort[entry.sort as usize]).collect();
        let (order, world_path) = (table.outers_first()?, String::new());
        let mut keys = Vec::with_capacity(table.objects.len());
        for entry in 0..table.objects.len() {
            keys.push(table.key_of(entry).ok_or_else(|| damaged("an object has no key"))?);
        }
        let flags = BTreeSet::new();
        let mut file = Self { archive, table, roles, flags, keys, order, root: None, world_path };
        let Node::Record(fields) = record else { return Err(damaged("its root is no record")) };
        for (key, value) in fields {
            let listed = |item| match item {
                Node::Object(entry) => Ok(entry),
                _ => Err(damaged(&format!("{key:?} must list references"))),
            };
            match (&*key, value) {
                (GAME, Node::Null) => {}
                (GAME, Node::Object(root)) => file.root = Some(root),
                (WORLD_PATH, Node::Str(path)) => file.world_path = path.into_owned(),
                (_, Node::List(items)) if let Some(list) = LISTS.iter().find(|it| it.0 == key) => {
                    for item in items {
                        file.roles[listed(item)? as usize] = list.1;
                    }
                }
                (_, Node::List(items)) if let Some(list) = FLAGS.iter().find(|it| it.0 == key) => {
                    for item in items {
                        file.flags.insert((list.1, listed(item)?));
                    }
                }
                _ => return Err(damaged(&format!("its root has a {key:?} that does not fit"))),
            }
        }
        Ok(file)
    }

    #[inline]
    pub(super) fn role(&self, entry: u32) -> Role {
        self.roles[entry as usize]
    }

    #[inline]
    pub(super) fn has(&self, entry: u32, flag: Flag) -> bool {
        !self.flags.is_empty() && self.flags.contains(&(flag, entry))
    }

    #[inline]
    pub(super) fn outer(&self, entry: u32) -> Option<u32> {
        self.table.objects[entry as usize].outer
    }

    #[inline]
    pub(super) fn sort(&self, entry: u32) -> usize {
        self.table.objects[entry as usize].sort as usize
    }

    #[inline]
    pub(super) fn key(&self, entry: u32) -> SubobjectKey {
        self.keys[entry as usize]
    }

    #[inline]
    pub(super) fn name(&self, entry: u32) -> Option<&'a str> {
        self.table.objects[entry as usize].name.map(|name| &self.table.strings[name])
    }

    pub(super) fn class_path(&self, entry: u32) -> &'a str {
        &self.table.strings[self.table.sort_of(entry as usize).class]
    }

    pub(super) fn template_path(&self, entry: u32) -> Option<&'a str> {
        self.table.sort_of(entry as usize).template.map(|path| &self.table.strings[path])
    }

    /// What messages call an entry that has no object.
    pub(super) fn label(&self, entry: u32) -> String {
        let class = crate::serial::excerpt(self.class_path(entry));
        match self.name(entry) {
            Some(name) => format!("the `{class}` named `{}`", crate::serial::excerpt(name)),
            None => format!("the `{class}` with the key {:016x}", self.key(entry).to_bits()),
        }
    }
}

/// The path of the child `name` of the object at `outer`, which is no package.
pub(super) fn child_path(outer: &str, name: &str) -> String {
    format!("{outer}{}{name}", if outer.contains(':') { '.' } else { ':' })
}

/// A save game that is being put together.
#[derive(Default)]
pub(super) struct Draft<'a> {
    pub(super) table: TableBuilder,
    pub(super) roles: Vec<Role>,
    pub(super) flags: BTreeSet<(Flag, u32)>,
    /// The values of the entries that are copied from another file.
    nodes: HashMap<u32, Node<'a>>,
}

impl<'a> Draft<'a> {
    pub(super) fn len(&self) -> u32 {
        self.roles.len() as u32
    }

    /// Adds an entry, and returns its number.
    #[inline]
    pub(super) fn push(
        &mut self,
        role: Role,
        sort: u32,
        outer: Option<u32>,
        key: SubobjectKey,
    ) -> u32 {
        self.roles.push(role);
        self.table.push(sort, outer, key)
    }

    /// Adds an entry whose values are not those of a typed value, or that has none.
    pub(super) fn push_untyped(
        &mut self,
        role: Role,
        (class, template): (&str, Option<&str>),
        outer: Option<u32>,
        key: SubobjectKey,
        values: Option<Node<'a>>,
    ) -> u32 {
        let sort = self.table.untyped_sort(class, template);
        let entry = self.push(role, sort, outer, key);
        self.nodes.extend(values.map(|values| (entry, values)));
        entry
    }

    /// Gives an entry these values in place of its typed ones.
    pub(super) fn set_untyped(&mut self, entry: u32, values: Node<'a>) {
        self.table.make_untyped(entry);
        self.nodes.insert(entry, values);
    }

    /// Writes the file. `typed` gives the values of each entry that has typed ones.
    pub(super) fn write<'v>(
        self,
        graph: &Graph<'_>,
        root: Option<u32>,
        world_path: &str,
        typed: &dyn Fn(u32, Role) -> Option<crate::reflect::ValueRef<'v>>,
        format: Format,
    ) -> Result<Vec<u8>> {
        let Self { table, roles, flags, nodes } = self;
        let mut record = vec![
            (GAME.into(), root.map_or(Node::Null, Node::Object)),
            (WORLD_PATH.into(), Node::Str(world_path.into())),
        ];
        for (key, role) in LISTS {
            let listed = (0..).zip(&roles).filter(|it| *it.1 == role);
            let items: Vec<_> = listed.map(|(entry, _)| Node::Object(entry)).collect();
            record.extend((!items.is_empty()).then_some((key.into(), Node::List(items))));
        }
        for (key, flag) in FLAGS {
            let listed = flags.iter().filter(|it| it.0 == flag);
            let items: Vec<_> = listed.map(|it| Node::Object(it.1)).collect();
            record.extend((!items.is_empty()).then_some((key.into(), Node::List(items))));
        }
        let empty = Node::Record(Vec::new());
        let body = |entry: usize| match nodes.get(&(entry as u32)) {
            Some(values) => Body::Untyped(values),
            None => typed(entry as u32, roles[entry]).map_or(Body::Untyped(&empty), Body::Typed),
        };
        table.write(graph, &Node::Record(record), &body, format)
    }
}

/// The entries that stand for live objects. They are the first of the file, in the graph's order.
pub(super) struct Objects<'h> {
    pub(super) graph: Graph<'h>,
    pub(super) draft: Draft<'h>,
}

impl Objects<'_> {
    /// The entry of an object whose values are saved.
    #[inline]
    pub(super) fn saved_entry(&self, id: ObjectId) -> Option<u32> {
        self.graph.number(id).filter(|&entry| self.draft.roles[entry as usize] != Role::Outside)
    }
}

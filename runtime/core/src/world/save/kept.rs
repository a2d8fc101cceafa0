//! Entries of a save game that have no objects now: levels that are streamed out, and unknown data.
//!
//! They wait in small save games of their own, which each later save copies back in. Every entry has
//! a handle there. That of an absent object is a dead one, which is what references to it hold.

use foldhash::{HashMap, HashSet};

use super::file::{Draft, FLAGS, Role, SaveFile};
use super::index::KeptIndex;
use super::state::SavedStateEntry;
use crate::heap::{Attachment, FirstPanic, ObjectFlags, SubobjectKey};
use crate::serial::limits::Budget;
use crate::serial::node::Node;
use crate::serial::stage::Document;
use crate::serial::{Archive, Limits, Redirects, UnknownData};
use crate::world::{GameInstance, KeptState, World};
use crate::{Heap, Name, Object, ObjectId, Result};

/// The file was made in this process, or has been checked against the user's limits once.
pub(super) const NO_LIMITS: Limits =
    Limits::new().size(usize::MAX).allocation(usize::MAX).depth(1 << 12);

/// The world or the game instance that keeps the absent entries inside this object.
pub(super) fn holder_of(heap: &Heap, id: ObjectId) -> Option<ObjectId> {
    let holds = |&it: &ObjectId| {
        heap.cast::<World>(it).is_some() || heap.cast::<GameInstance>(it).is_some()
    };
    std::iter::once(id).chain(heap.outers(id)).find(holds)
}

/// Those that may keep entries inside `root`.
pub(super) fn holders_around(heap: &Heap, root: ObjectId) -> Vec<ObjectId> {
    let worlds = heap.cast::<GameInstance>(root).map(|it| heap[it].worlds()).unwrap_or_default();
    holder_of(heap, root).into_iter().chain(worlds.iter().map(|it| it.id())).collect()
}

/// The entries that are kept inside `root`, other than levels that are streamed out.
pub(super) fn unknown_data(heap: &Heap, root: ObjectId) -> Result<Vec<UnknownData>> {
    let all = holders_around(heap, root).into_iter().flat_map(|holder| kept_by(heap, holder));
    let mut found = Vec::new();
    for kept in all.filter(|kept| kept.level.is_none()) {
        let archive = kept.archive()?;
        let classes: Vec<_> = archive.classes().collect();
        for &(top, owner) in &kept.tops {
            if let Some(object) =
                owner.get(heap).filter(|&it| it.id() == root || heap.is_inside(it, root))
            {
                let type_path = classes.get(top as usize).map(|&class| class.to_owned());
                let (object_path, property_path) = (heap.path_of(object), String::new());
                found.push(UnknownData { object, object_path, property_path, type_path });
            }
        }
    }
    Ok(found)
}

pub(super) fn drop_unknown_data(heap: &mut Heap, root: ObjectId) {
    for holder in holders_around(heap, root) {
        forget(heap, holder, &|heap, level, owner| {
            level.is_none() && (owner == root || heap.is_inside(owner, root))
        });
    }
}

pub(super) fn kept_by(heap: &Heap, holder: ObjectId) -> &[KeptState] {
    let of_world = heap.cast::<World>(holder).map(|it| &*heap[it].kept_state);
    let of_game = || heap.cast::<GameInstance>(holder).map(|it| &*heap[it].kept_state);
    of_world.or_else(of_game).unwrap_or_default()
}

pub(super) fn kept_by_mut(heap: &mut Heap, holder: ObjectId) -> Option<&mut Vec<KeptState>> {
    KeptIndex::forget(heap, holder);
    match heap.cast::<World>(holder) {
        Some(world) => Some(&mut heap[world].kept_state),
        None => heap.cast::<GameInstance>(holder).map(|it| &mut heap[it].kept_state),
    }
}

/// Forgets what `holder` keeps inside objects that are gone, and what `goes` accepts by its level
/// and its owner.
pub(super) fn forget(
    heap: &mut Heap,
    holder: ObjectId,
    goes: &dyn Fn(&Heap, Name, ObjectId) -> bool,
) {
    if kept_by(heap, holder).is_empty() {
        return;
    }
    let mut all = kept_by_mut(heap, holder).map(std::mem::take).unwrap_or_default();
    for kept in &mut all {
        kept.tops
            .retain(|&(_, owner)| heap.is_valid(owner) && !goes(heap, kept.level, owner.into()));
    }
    all.retain(|kept| !kept.tops.is_empty());
    kept_by_mut(heap, holder).into_iter().for_each(|kept| kept.append(&mut all));
}

impl KeptState {
    pub(super) fn archive(&self) -> Result<Archive<'_>> {
        Archive::parse(&*self.file, NO_LIMITS)
    }

    pub(super) fn handle(&self, entry: u32) -> ObjectId {
        self.handles.get(entry as usize).map_or(ObjectId::NULL, |it| it.id())
    }

    /// Holds on to each object that the file names by path, and that no load could bring back.
    pub(super) fn hold_unsaved_imports(&mut self, heap: &Heap) -> Result<()> {
        let archive = self.archive()?;
        let redirects = Redirects::new();
        let needs = archive.table().needs().into_iter();
        let found = needs.filter_map(|path| super::origin::find_template(heap, path, &redirects));
        let unsaved = found.filter(|&it| !heap.flags(it).contains(ObjectFlags::WAS_LOADED));
        let unsaved: Vec<_> = unsaved.collect();
        self.handles.extend(unsaved.into_iter().map(crate::ObjectPtr::from_id));
        Ok(())
    }
}

/// An object that the world keeps as data, as far as a reference to it needs.
pub(super) struct AbsentObject {
    pub(super) outer: ObjectId,
    pub(super) key: SubobjectKey,
    pub(super) name: Option<String>,
}

/// Those that are kept around `id`, by their dead handles.
pub(super) fn absent_objects(heap: &Heap, id: ObjectId) -> Result<HashMap<ObjectId, AbsentObject>> {
    let mut found = HashMap::default();
    for kept in holders_around(heap, id).into_iter().flat_map(|holder| kept_by(heap, holder)) {
        let archive = kept.archive()?;
        let file = SaveFile::open(&archive, &mut Budget::new(NO_LIMITS))?;
        for &entry in file.order.iter().filter(|&&it| !kept.handle(it).is_null()) {
            if let Some(outer) = file.outer(entry).filter(|_| file.role(entry) != Role::Outside) {
                let (key, name) = (file.key(entry), file.name(entry).map(str::to_owned));
                found.insert(
                    kept.handle(entry),
                    AbsentObject { outer: kept.handle(outer), key, name },
                );
            }
        }
    }
    Ok(found)
}

/// Entries of one file, on their way into another.
pub(super) struct Excerpt<'a> {
    file: &'a SaveFile<'a>,
    /// Each comes after its Outer.
    pub(super) entries: Vec<u32>,
    values: Vec<Node<'a>>,
    /// The other entries of the file that they refer to or lie in.
    pub(super) needs: Vec<u32>,
}

fn for_each_leaf<'a>(node: &mut Node<'a>, each: &mut dyn FnMut(&mut Node<'a>)) {
    match node {
        Node::List(items) => items.iter_mut().for_each(|item| for_each_leaf(item, each)),
        Node::Record(fields) => fields.iter_mut().for_each(|it| for_each_leaf(&mut it.1, each)),
        leaf => each(leaf),
    }
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(
        file: &'a SaveFile<'a>,
        entries: Vec<u32>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let mut seen: HashSet<u32> = entries.iter().copied().collect();
        let (mut values, mut needs) = (Vec::with_capacity(entries.len()), Vec::new());
        for &entry in &entries {
            let mut need = |other| needs.extend(seen.insert(other).then_some(other));
            file.outer(entry).into_iter().for_each(&mut need);
            let mut node = file.archive.node(Some(entry as usize), budget)?;
            for_each_leaf(&mut node, &mut |leaf| {
                if let Node::Object(other) = *leaf {
                    need(other);
                }
            });
            values.push(node);
        }
        Ok(Self { file, entries, values, needs })
    }

    /// The entries `tops`, and all that lie inside them.
    pub(super) fn of_subtrees(file: &'a SaveFile<'a>, tops: &[u32]) -> Result<Self> {
        let mut is_inside = vec![false; file.roles.len()];
        for &top in tops {
            *is_inside
                .get_mut(top as usize)
                .ok_or_else(|| super::file::damaged("lacks a part"))? = true;
        }
        let entries = file.order.iter().copied().filter(|&entry| {
            is_inside[entry as usize] |= file.outer(entry).is_some_and(|it| is_inside[it as usize]);
            is_inside[entry as usize]
        });
        Self::new(file, entries.collect(), &mut Budget::new(NO_LIMITS))
    }

    /// Adds the entries to `draft`, in their order. `outside` gives the numbers there of
    /// [`Self::needs`], and `free_key` a key that such an Outer does not have yet.
    pub(super) fn append_to(
        self,
        draft: &mut Draft<'a>,
        world_path: &str,
        outside: &dyn Fn(u32) -> Option<u32>,
        free_key: &dyn Fn(u32, SubobjectKey) -> SubobjectKey,
    ) {
        let Self { file, entries, values, .. } = self;
        let own: HashMap<u32, u32> = entries.iter().copied().zip(draft.len()..).collect();
        let number = |entry| own.get(&entry).copied().or_else(|| outside(entry));
        let has_moved = !file.world_path.is_empty() && file.world_path != world_path;
        for (entry, mut values) in entries.iter().copied().zip(values) {
            for_each_leaf(&mut values, &mut |leaf| match leaf {
                Node::Object(other) => *leaf = number(*other).map_or(Node::Null, Node::Object),
                Node::Str(path)
                    if has_moved
                        && let Some(rest) = path.strip_prefix(&file.world_path)
                        && rest.starts_with([':', '.']) =>
                {
                    *path = super::file::child_path(world_path, &rest[1..]).into();
                }
                _ => {}
            });
            let key = match file.outer(entry).filter(|outer| !own.contains_key(outer)) {
                Some(outer) if file.role(entry) == Role::Added => free_key(outer, file.key(entry)),
                _ => file.key(entry),
            };
            let sort = (file.class_path(entry), file.template_path(entry));
            let outer = file.outer(entry).and_then(number);
            let copy = draft.push_untyped(file.role(entry), sort, outer, key, Some(values));
            file.name(entry).into_iter().for_each(|name| draft.table.set_name(copy, name));
            draft
                .flags
                .extend(FLAGS.iter().filter(|it| file.has(entry, it.1)).map(|it| (it.1, copy)));
        }
    }
}

/// Adds an entry that stands for whatever handle is kept beside the file. Its name is its path.
pub(super) fn push_handle(draft: &mut Draft<'_>, path: Option<&str>) -> u32 {
    let key = SubobjectKey::from_bits(draft.len().into());
    let entry = draft.push_untyped(Role::Outside, (super::OBJECT, None), None, key, None);
    path.into_iter().for_each(|path| draft.table.set_name(entry, path));
    entry
}

/// Points every reference near `object` that has an old handle or path at the new one.
pub(super) fn reconnect(
    heap: &mut Heap,
    object: ObjectId,
    handles: &HashMap<ObjectId, ObjectId>,
    paths: &HashMap<Name, Name>,
    has_new_paths: &dyn Fn(ObjectId) -> bool,
    panics: &mut FirstPanic,
) {
    if handles.is_empty() && paths.is_empty() {
        return;
    }
    let new_handle = |id| *handles.get(&id).unwrap_or(&id);
    // Not only what the world leads to: a widget that is rooted points at actors too.
    let packages = [heap.package_id(object), heap.transient];
    for id in heap.objects::<Object>().map(ObjectId::from) {
        let is_near = packages.contains(&heap.package_id(id));
        let Some(values) = heap.object(id).filter(|_| is_near) else { continue };
        let (mut has_handle, mut has_path) = (false, false);
        let handle = &mut |target, _| has_handle |= handles.contains_key(&target);
        values.for_each_reference(handle, &mut |path| has_path |= paths.contains_key(&path));
        has_path &= !has_new_paths(id);
        let mut is_in_unknown = false;
        if let Some(unknown) = heap.unknown(id) {
            unknown
                .for_each_handle(&mut |target, _| is_in_unknown |= handles.contains_key(&target));
        }
        if is_in_unknown {
            heap.change_unknown(id, |it| it.remap(false, &new_handle));
        }
        if let Some(values) = (has_handle || has_path).then(|| heap.object_mut(id)).flatten() {
            let remapped = values
                .remap_references(&mut |id, _| *id = new_handle(*id), &mut |path| {
                    *path = *paths.get(path).filter(|_| has_path).unwrap_or(path)
                });
            if let Err(error) = remapped {
                log::error!(target: "uobject::serial", "{}", error.in_object(heap.path_of(id)));
            }
        }
    }
    for system in SavedStateEntry::all().iter().filter(|_| !handles.is_empty()) {
        panics.catch(|| (system.reconnect)(heap, &new_handle));
    }
}

/// A handle that is not null and never resolves.
pub(super) fn dead_handle(heap: &mut Heap) -> ObjectId {
    let id = heap.insert(Object::default(), ObjectId::NULL).id();
    heap.discard(id);
    id
}

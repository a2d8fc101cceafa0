//! Saving and loading entities, as an ordinary reflected value.

mod game;
mod group;
mod pending;
mod remap;

use foldhash::HashSet;
use uobject_core::reflect::{InstancedStruct, ObjectId, ValueMut, ValueRef};
use uobject_core::serial::{AnyOrUnknown, Format, Imported};
use uobject_core::{Error, ErrorKind, Heap, Package, Result, uclass, ustruct};

use self::group::EntityGroup;
use self::pending::SavedSignals;
pub use self::remap::EntityMap;
use self::remap::{can_hold_entities, replace_entities};
use crate::manager::{Session, Settings};
use crate::store::{FragmentBatch, SharedValue};
use crate::{Entity, EntityManager, EntityManagerMethods};

/// A fragment as a file has it. One of an unknown type is kept.
type SavedFragment = InstancedStruct<AnyOrUnknown>;

/// A copy of all the entities of a manager and of their signals, from [`EntityManager::snapshot`].
///
/// It is a reflected value. Make it a property of a saved game, and the entities go into one file
/// with the objects that they refer to. [`restore`](EntityManagerMethods::restore) brings them back.
#[ustruct(module = "Mass", version = 1)]
#[derive(Debug)]
pub struct EntitySnapshot {
    #[uproperty(save_game)]
    groups: Vec<EntityGroup>,
    #[uproperty(save_game)]
    signals: SavedSignals,
}

/// The root object of a file of entities.
#[uclass(module = "Mass", final, hide_dropdown)]
struct SavedEntities {
    #[uproperty]
    snapshot: EntitySnapshot,
}

fn corrupt(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Corrupt, format!("{cause}; correct the file, or save the entities again"))
}

type UnpackedGroup = (Vec<Entity>, FragmentBatch);

impl EntitySnapshot {
    fn unpack(self) -> Result<(Vec<UnpackedGroup>, SavedSignals)> {
        self.signals.check().map_err(|error| error.in_field("signals"))?;
        let mut seen = HashSet::default();
        let mut unpack = |group: EntityGroup| match group
            .entities
            .iter()
            .find(|&&entity| entity.is_null() || !seen.insert(entity))
        {
            Some(entity) => Err(corrupt(format_args!("{entity:?} is null, or is listed twice"))),
            None => group.unpack(),
        };
        let groups = self.groups.into_iter().enumerate();
        let groups = groups.map(|(at, group)| {
            unpack(group).map_err(|error| error.in_element(at).in_field("groups"))
        });
        Ok((groups.collect::<Result<_>>()?, self.signals))
    }
}

impl EntityManager {
    /// Copies every entity.
    ///
    /// # Errors
    ///
    /// If commands are queued, since the copy would lose them; if a processor is running; or if an
    /// adapter refuses to have the handle of another manager made null.
    pub fn snapshot(&self) -> Result<EntitySnapshot> {
        let store = self.try_store()?;
        if !self.queue.is_empty() {
            let message =
                "the entity manager has queued commands, which are not saved; call `flush` first";
            return Err(Error::new(ErrorKind::DataLoss, message));
        }
        let archetypes = store.archetypes.iter().filter(|archetype| !archetype.entities.is_empty());
        Ok(EntitySnapshot {
            groups: archetypes
                .map(|it| EntityGroup::of(it, &store.slots))
                .collect::<Result<_>>()?,
            signals: SavedSignals::of(store),
        })
    }
}

/// Saving and loading.
impl EntityManagerMethods {
    /// Writes every entity to a file, with the objects that they refer to, as `Heap::save` would.
    ///
    /// # Errors
    ///
    /// As for [`EntityManager::snapshot`] and [`Heap::save`].
    pub fn save(&self, heap: &mut Heap, format: Format) -> Result<Vec<u8>> {
        let manager =
            heap.get(self.manager()).ok_or_else(|| heap.invalid_handle(self.manager().into()))?;
        let root = SavedEntities { snapshot: manager.snapshot()? };
        let root = heap.add(root);
        let bytes = heap.save(root, format);
        heap[root].snapshot = EntitySnapshot::default();
        heap.mark_as_garbage(root);
        bytes
    }

    /// Adds the entities of a file to those that there are, and runs their observers.
    ///
    /// The entities get new handles. Those in fragments are replaced, and so are those in the
    /// objects that the file embeds, after their `post_load`.
    ///
    /// # Errors
    ///
    /// As for [`Heap::load`] and [`restore`](Self::restore).
    pub fn load(&self, heap: &mut Heap, bytes: &[u8]) -> Result<Imported<EntityMap>> {
        self.session(heap, Settings::AsLastRead, |session| {
            let heap = &mut *session.heap;
            let (loaded, mut embedded) = heap.created_by(|heap| heap.load::<SavedEntities>(bytes));
            let loaded = loaded?;
            let snapshot = std::mem::take(&mut heap[loaded.root].snapshot);
            heap.mark_as_garbage(loaded.root);
            embedded.retain(|&it| heap.is_valid(it) && heap.is_inside(it, heap.transient()));
            let map = restore(session, snapshot, Some(embedded))?;
            Ok(Imported::new(map, loaded.report))
        })
    }

    /// Adds the entities of a snapshot to those that there are, and runs their observers.
    ///
    /// The entities get new handles, and those in their fragments are replaced. So are those in
    /// every object that the fragments lead to, by references of any strength, unless they still name
    /// a live entity of this manager.
    ///
    /// # Errors
    ///
    /// If the snapshot was loaded from a file that contradicts itself, or an adapter refuses the new
    /// handles. No entity is added then, and no object is changed.
    pub fn restore(&self, heap: &mut Heap, snapshot: EntitySnapshot) -> Result<EntityMap> {
        self.session(heap, Settings::AsLastRead, |session| restore(session, snapshot, None))
    }
}

/// `embedded` has the objects of a file that holds nothing else.
fn restore(
    session: &mut Session<'_>,
    snapshot: EntitySnapshot,
    embedded: Option<Vec<ObjectId>>,
) -> Result<EntityMap> {
    let is_whole_file = embedded.is_some();
    let objects = embedded.unwrap_or_else(|| reachable(session.heap, ValueRef::new(&snapshot)));
    let ((mut groups, signals), store, mut map) =
        (snapshot.unpack()?, &mut *session.store, EntityMap::default());
    // Every handle must be known before any value is stored, since shared values decide the archetype.
    for (old, _) in &groups {
        let span = store.spawn(FragmentBatch::empty(old.len()), &[]);
        old.iter().zip(store.entities(&span)).for_each(|(&old, &new)| map.insert(old, new));
    }
    let new_of = |old: Entity| {
        if old.is_loaded() && (is_whole_file || map.covers(old)) {
            return map.get(old).filter(|_| map.covers(old));
        }
        // Another manager's handle waits for its own snapshot, and one that works is left working.
        let is_open = map.covers(old) && store.slots.location(old).is_none();
        map.get(old).filter(|_| is_open).or(Some(old))
    };
    let remapped = groups
        .iter_mut()
        .try_for_each(|(_, batch)| remap_batch(batch, &|it| map.remap_reflected(it)));
    if let Err(error) = remapped.and_then(|()| remap_objects(session.heap, objects, &new_of)) {
        store.gather(map.entities()).tails.iter().for_each(|tail| store.destroy(tail));
        return Err(error);
    }
    let (mut changes, mut rest) = (Vec::new(), map.entities());
    for (_, batch) in groups {
        let entities = rest.split_off(..batch.len).expect("each entity was spawned");
        // They are all in the archetype with no fragments, so there is at most one tail.
        if let Some(tail) = store.gather(entities).tails.pop() {
            let (target, keys) = (store.archetype_with(&tail, &batch), batch.keys().collect());
            changes.push((store.relocate(&tail, target, batch.columns), keys));
        }
    }
    signals.restore(store, &|old| map.get(old));
    session.observe(&changes, true);
    Ok(map)
}

/// The objects that `value` leads to, by references of any strength and by Outers short of packages.
fn reachable(heap: &Heap, value: ValueRef<'_>) -> Vec<ObjectId> {
    let (mut pending, mut seen, mut found) = (Vec::new(), HashSet::default(), Vec::new());
    heap.for_each_target(value, &mut |id, _| pending.push(id));
    while let Some(id) = pending.pop() {
        if let Some(object) = heap.object(id)
            && heap.cast::<Package>(id).is_none()
            && seen.insert(id)
        {
            found.push(id);
            pending.extend(heap.outer(id).map(ObjectId::from));
            heap.for_each_target(object, &mut |id, _| pending.push(id));
        }
    }
    found
}

/// Copies are tried first, since an adapter may refuse, and a write makes a package dirty.
fn remap_objects(
    heap: &mut Heap,
    objects: Vec<ObjectId>,
    new_of: &dyn Fn(Entity) -> Option<Entity>,
) -> Result<()> {
    let mut changed = Vec::new();
    for object in objects {
        let mut changes = false;
        // A copy of the whole object would also clone and drop its buffers and its other fields.
        let properties = heap.object(object).into_iter().flat_map(ValueRef::parts);
        for (_, property) in properties.filter(|(_, it)| can_hold_entities(it.ty())) {
            changes |= replace_entities(property.to_value().as_mut(), new_of)
                .map_err(|error| error.in_object(heap.path_of(object)))?;
        }
        changed.extend(changes.then_some(object));
    }
    for object in changed {
        heap.object_mut(object).map(|fields| replace_entities(fields, new_of)).transpose()?;
    }
    Ok(())
}

fn remap_batch(
    batch: &mut FragmentBatch,
    remap: &dyn Fn(ValueMut<'_>) -> Result<()>,
) -> Result<()> {
    for column in batch.columns.iter_mut().filter(|column| can_hold_entities(column.ty())) {
        for row in 0..column.len() {
            column.get_mut(row).into_iter().try_for_each(remap)?;
        }
    }
    for shared in &mut batch.shared {
        let mut value = shared.value().clone();
        remap(value.as_mut())?;
        *shared = SharedValue::new(value, shared.same);
    }
    Ok(())
}

//! The entities of a manager that a save game holds.
//!
//! They come back with the numbers that they had, so that the handles in a level which is streamed
//! out still name them.

use uobject_core::reflect::{Class, ObjectId, UClass, Value};
use uobject_core::world::{RestoredObjects, RestoredState, SavedState, Saving};
use uobject_core::{Heap, ObjectPtr, Result, ustruct};

use super::pending::{SavedSignals, Unseen};
use super::remap::replace_entities;
use super::{EntitySnapshot, corrupt, remap_objects};
use crate::entity::Slots;
use crate::manager::Settings;
use crate::store::FragmentBatch;
use crate::{Commands, Entity, EntityManager};

#[ustruct(module = "Mass")]
struct ManagerState {
    #[uproperty]
    snapshot: EntitySnapshot,
    /// See [`Slots::serials`].
    #[uproperty]
    serials: Vec<u32>,
    /// The number of the next handle for a queued spawn.
    #[uproperty]
    next_queued: u64,
    #[uproperty]
    unseen: Vec<Unseen>,
}

uobject_core::saved_state!(ManagerState);

type Groups = Vec<(Vec<Entity>, FragmentBatch)>;

impl ManagerState {
    fn unpack(self) -> Result<(Slots, Groups, SavedSignals)> {
        let (groups, signals) = self.snapshot.unpack()?;
        let entities = groups.iter().flat_map(|group| group.0.iter().copied());
        let slots = Slots::awaiting(&self.serials, self.next_queued, entities);
        Ok((slots.ok_or_else(|| corrupt("the entities do not fit their slots"))?, groups, signals))
    }

    fn replace(
        mut self,
        heap: &mut Heap,
        manager: ObjectPtr<EntityManager>,
        objects: &RestoredObjects,
    ) -> Result<()> {
        let unseen = std::mem::take(&mut self.unseen);
        let (slots, mut groups, signals) = self.unpack()?;
        *heap[manager].defer() = Commands::default();
        manager.destroy_all::<()>(heap)?;
        // A file marks the handles of each of its managers, and the first entity shows this one's mark.
        let saved =
            groups.iter().find_map(|it| it.0.first().copied()).filter(|it| !it.has_no_mark());
        let new_of = |old: Entity| {
            let is_ours = saved.is_some_and(|it| it.has_mark_of(old)) && !old.never_resolves();
            Some(if is_ours { slots.marked(old) } else { old })
        };
        for (_, batch) in &mut groups {
            super::remap_batch(batch, &|value| replace_entities(value, &new_of).map(drop))?;
        }
        remap_objects(heap, objects.iter().collect(), &new_of)?;
        manager.session(heap, Settings::AsLastRead, |session| {
            // An observer may have answered the destruction with new entities.
            session.reset(slots);
            let (entities, batches): (Vec<_>, _) = groups.into_iter().unzip();
            let changes = session.spawn_unobserved(batches, &entities);
            let marked = session.store.slots.marker();
            signals.restore(session.store, &|old| Some(marked(old)));
            unseen.into_iter().for_each(|it| it.restore(session.store));
            session.observe(&changes, true);
            Ok(())
        })
    }
}

impl SavedState for ManagerState {
    const SAVES_CLASS: Option<&'static Class> = Some(EntityManager::CLASS);

    fn save(heap: &Heap, saving: &mut Saving<'_>) -> Result<()> {
        for manager in heap.objects::<EntityManager>() {
            if saving.contains(manager) {
                let locate = |error: uobject_core::Error| error.in_object(heap.path_of(manager));
                let snapshot = heap[manager].snapshot().map_err(locate)?;
                let store = heap[manager].try_store()?;
                let (serials, next_queued) =
                    (store.slots.serials(), store.slots.reservations.next());
                saving.attach(
                    manager,
                    Self { snapshot, serials, next_queued, unseen: Unseen::all_of(store) },
                );
            }
        }
        Ok(())
    }

    fn prepare(&self, heap: &Heap, owner: ObjectId) -> Result<Vec<(String, Value)>> {
        let manager = heap.cast::<EntityManager>(owner);
        heap[manager.ok_or_else(|| corrupt("these entities have no manager"))?].try_store()?;
        self.clone().unpack().map(|_| Vec::new())
    }

    fn reconnect(heap: &mut Heap, new_handle: &dyn Fn(ObjectId) -> ObjectId) {
        for manager in heap.objects::<EntityManager>() {
            let store = heap[manager].try_store_mut();
            if let Err(error) = store.and_then(|store| store.replace_handles(new_handle)) {
                log::error!(target: "uobject::mass", "{}", error.in_object(heap.path_of(manager)));
            }
        }
    }

    fn restore(heap: &mut Heap, objects: &RestoredObjects, states: Vec<RestoredState<Self>>) {
        for RestoredState { owner, state, .. } in states {
            let replaced = heap.cast(owner).map(|manager| state.replace(heap, manager, objects));
            if let Some(Err(error)) = replaced {
                log::error!(target: "uobject::mass", "{}", error.in_object(heap.path_of(owner)));
            }
        }
    }
}

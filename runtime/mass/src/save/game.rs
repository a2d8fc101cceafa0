//! The entities of a manager that a save game holds.
//!
//! They come back with the numbers that they had, so that the handles in a level which is streamed
//! out still name them.

use uobject_core::reflect::{Class, ObjectId, UClass, Value};
use uobject_core::world::{RestoredObjects, RestoredState, SavedState, Saving};
use uobject_core::{Heap, ObjectPtr, Result, ustruct};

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
}

uobject_core::saved_state!(ManagerState);

type Groups = Vec<(Vec<Entity>, FragmentBatch)>;

impl ManagerState {
    fn unpack(self) -> Result<(Slots, Groups)> {
        let groups = self.snapshot.unpack()?;
        let entities: Vec<_> = groups.iter().map(|group| &*group.0).collect();
        let slots = Slots::awaiting(&self.serials, &entities);
        Ok((slots.ok_or_else(|| corrupt("the entities do not fit their slots"))?, groups))
    }

    fn replace(
        self,
        heap: &mut Heap,
        manager: ObjectPtr<EntityManager>,
        objects: &RestoredObjects,
    ) -> Result<()> {
        let (slots, mut groups) = self.unpack()?;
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
            let left: Vec<_> = session.store.matching(|_| true).collect();
            left.iter().for_each(|tail| session.store.destroy(tail));
            session.store.slots = slots;
            session.spawn(groups.into_iter().map(|group| group.1).collect());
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
                let serials = heap[manager].try_store()?.slots.serials();
                saving.attach(manager, Self { snapshot, serials });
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

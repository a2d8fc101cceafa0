//! Finding the live objects for entries that no Outer and key lead to.

use super::capture::Capture;
use super::class::{ClassInfo, Part};
use super::link::{Linker, Unlisted};
use super::origin;
use super::state::SavedStateEntry;
use crate::reflect::Class;
use crate::serial::SaveOptions;
use crate::world::{actor, subsystem};
use crate::{Heap, ObjectId};

fn is_of_system(class: &Class) -> bool {
    SavedStateEntry::all().iter().any(|it| it.saves_class(class))
}

impl Unlisted {
    fn of(heap: &Heap, root: Option<ObjectId>) -> Self {
        let (mut all, options) = (Self::default(), SaveOptions::default().save_game());
        // If the live game cannot be saved, the restore makes all these anew.
        let live = root.and_then(|root| Capture::new(heap, root, &options, false).ok());
        for id in live.iter().flat_map(Capture::saved) {
            if live.as_ref().is_some_and(|it| it.objects.graph.number(heap.raw_outer(id)).is_none())
            {
                all.without_outer.insert(origin::key_without_outer(heap, id), id);
            }
            all.of_systems.extend(is_of_system(heap.class_of(id)).then_some(id));
        }
        all
    }
}

impl Linker<'_> {
    fn unlisted(&mut self) -> &mut Unlisted {
        self.unlisted.get_or_insert_with(|| Unlisted::of(self.changes.heap, self.options.existing))
    }

    pub(super) fn find_without_outer(&mut self, entry: u32) -> Option<ObjectId> {
        let key = self.file.key(entry);
        self.unlisted().without_outer.remove(&key)
    }

    /// A live object of the entry's class that code has made again in this run, and that the file does
    /// not know: a component, or the object of a system. Unmarked pointers lead to it.
    pub(super) fn adopt(
        &mut self,
        entry: u32,
        info: &ClassInfo,
        owner: Option<ObjectId>,
    ) -> Option<ObjectId> {
        let candidates: Vec<ObjectId> = match (info.part, owner) {
            (Part::Component, Some(owner)) => {
                let heap = &*self.changes.heap;
                actor::gather(heap, heap.cast(owner)?).into_iter().map(Into::into).collect()
            }
            (Part::Subsystem, Some(owner)) => {
                subsystem::members(self.changes.heap, owner).into_iter().map(Into::into).collect()
            }
            (Part::Other, _) if is_of_system(info.class) => self.unlisted().of_systems.clone(),
            _ => return None,
        };
        let (heap, file) = (&*self.changes.heap, self.file);
        let all_keys = || (0..file.roles.len() as u32).map(|it| (file.outer(it), file.key(it)));
        candidates.into_iter().find(|&id| {
            heap.class_of(id) == info.class
                && heap.raw_outer(id) == owner.unwrap_or_default()
                && !self.restored.has_slot_of(id)
                && !origin::is_inherited(heap, id)
                && !(self.all_keys.get_or_insert_with(|| all_keys().collect()))
                    .contains(&(file.outer(entry), heap.raw_key(id)))
        })
    }
}

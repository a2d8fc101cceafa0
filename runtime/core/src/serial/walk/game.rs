//! The graph of a save game of a world, whose objects the caller chooses, and how other save games
//! refer to those objects.

use super::in_play::PlayPaths;
use super::visit::{Immediate, Visitor};
use super::{Graph, is_saved, package_of};
use crate::error::Result;
use crate::heap::Heap;
use crate::reflect::trace::prefetch;
use crate::reflect::{Hold, ObjectId, ValueRef};
use crate::serial::SaveOptions;
use crate::serial::layout::Filter;
use crate::serial::table::Omitted;

impl<'h> Graph<'h> {
    /// A graph with no objects yet. A reference to one that is not [added](Self::add) goes by path if
    /// that is in a named package, and is null if it is not.
    pub(crate) fn of_game(heap: &'h Heap, options: &SaveOptions) -> Self {
        let (filter, omitted) = (Filter { text: false, save_game: true }, Omitted::SAVE_GAME);
        Self {
            heap: Some(heap),
            filter,
            omitted,
            template: None,
            is_game: true,
            ..Self::empty(options)
        }
    }

    /// The path of an actor or the like, if this is a save game that refers to it and holds no copy.
    #[inline]
    pub(super) fn path_in_play(&self, id: ObjectId) -> Option<String> {
        if self.filter.save_game && !self.is_game { self.ask_path_in_play(id) } else { None }
    }

    fn ask_path_in_play(&self, id: ObjectId) -> Option<String> {
        let (heap, paths) = (self.heap.filter(|_| !self.is_package())?, PlayPaths::get());
        let Some(class) = heap.resolve(id) else {
            return self.absent_paths.get_or_init(|| (paths.absent)(heap)).get(&id).cloned();
        };
        let root = self.objects.first().filter(|_| self.rooted).map_or(ObjectId::NULL, |it| it.0);
        let path = is_saved(class).then(|| (paths.path_of)(heap, id, root))??;
        (!self.is_foreign(id, package_of(heap, id))).then_some(path)
    }

    /// Prefetches all that [`Self::number`] will read for these objects.
    pub(crate) fn prefetch_numbers(&self, targets: &[ObjectId]) {
        targets.iter().for_each(|&id| self.numbers.prefetch(id));
        for number in targets.iter().filter_map(|&id| self.numbers.get(id)) {
            prefetch(self.objects.as_ptr().wrapping_add(number as usize));
        }
    }

    /// The entry that a reference to `id` is written as.
    pub(crate) fn entry_of(&self, id: ObjectId) -> Option<u32> {
        let live = (!id.is_null()).then(|| self.number(id)).flatten();
        live.or_else(|| self.absent.get(&id).copied())
    }

    /// Calls `each` with the strong references that a save of `values` holds, in an order
    /// that depends on the values alone. Its error gains the property path.
    pub(crate) fn for_each_strong(
        &self,
        values: ValueRef<'_>,
        each: &mut dyn FnMut(ObjectId, Hold) -> Result<()>,
    ) -> Result<()> {
        Immediate { graph: self, each }.visit(values, Hold::Strong, 0)
    }
}

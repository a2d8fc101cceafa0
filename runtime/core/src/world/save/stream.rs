//! Taking a level out of its world, and putting it back as it was.

use super::capture::Capture;
use super::index::KeptIndex;
use super::kept::{self, NO_LIMITS};
use super::restore::restore;
use crate::reflect::UClass;
use crate::serial::{LoadOptions, Loaded, SaveOptions};
use crate::world::{KeptState, Level, World, WorldMethods, handle, play};
use crate::{Error, ErrorKind, Heap, Object, ObjectPtr, Result};

impl WorldMethods {
    /// Unloads a level, and keeps what a save game of it would hold for [`stream_in`](Self::stream_in).
    /// A save game of the world holds that too.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass(extends = Actor)]
    /// struct Chest {
    ///     #[uproperty(save_game)]
    ///     is_open: bool,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let world = heap.add(World::default());
    /// let cave = world.add_level(&mut heap, "Cave")?;
    /// let chest = cave.spawn_actor::<Chest>(&mut heap)?;
    /// heap[chest].is_open = true;
    ///
    /// world.stream_out(&mut heap, cave)?;
    /// assert!(heap[world].actors().is_empty());
    /// let cave = world.stream_in(&mut heap, "Cave")?.root;
    /// assert!(heap[cave.actors_of::<Chest>(&heap)[0]].is_open);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`unload_level`](Self::unload_level) and [`Heap::save_with`]. The level then stays.
    ///
    /// # Panics
    ///
    /// If an `end_play` does, once the whole level has gone.
    pub fn stream_out(&self, heap: &mut Heap, level: ObjectPtr<Level>) -> Result<()> {
        let world: ObjectPtr<World> = handle(self);
        play::check_can_unload(heap, world, level)?;
        let (name, options) = (heap.name_of(level), SaveOptions::default().limits(NO_LIMITS));
        let options = options.save_game();
        let is_name_kept = KeptIndex::update(heap, world.id()).levels.contains(&name);
        let (saved, handles, contents) =
            Capture::new(heap, level.id(), &options, true)?.finish()?;
        saved.report.log();
        let handles = handles.into_iter().map(ObjectPtr::from_id).collect();
        let tops = vec![(0, world.upcast::<Object>().into())];
        let mut kept =
            KeptState { level: name, file: saved.bytes, handles, tops, ..KeptState::default() };
        kept.hold_unsaved_imports(heap)?;
        if is_name_kept {
            kept::forget(heap, world.id(), &|_, level, _| level == name);
        }
        heap[world].kept_state.push(kept);
        let unloaded = world.unload_level(heap, level);
        // One that outlived the level would be there twice when that is back.
        contents.into_iter().for_each(|id| heap.retire(id));
        // The level has taken along the unknown data that was inside it.
        let unknown = KeptIndex::update(heap, world.id()).unknown.clone();
        let mut tops = unknown.into_iter().flat_map(|at| &heap[world].kept_state[at].tops);
        if tops.any(|it| !heap.is_valid(it.1)) {
            kept::forget(heap, world.id(), &|_, _, _| false);
        }
        unloaded
    }

    /// Brings back the level that was [streamed out](Self::stream_out) under this name, as a restore
    /// would. References to its actors from the rest of the game lead to them again.
    ///
    /// # Errors
    ///
    /// If no such level is streamed out, its design cannot be loaded, its name has been taken, or the
    /// world is not valid or is shutting down. The level then stays streamed out.
    ///
    /// # Panics
    ///
    /// If a `begin_play` does, once the other actors have begun.
    pub fn stream_in(&self, heap: &mut Heap, name: impl AsRef<str>) -> Result<Loaded<Level>> {
        let (world, name) = (handle::<World>(self), name.as_ref());
        play::check_takes_levels(heap, world)?;
        let is_it = |kept: &&KeptState| !kept.level.is_none() && kept.level == name;
        let Some(kept) = heap[world].kept_state.iter().find(is_it).cloned() else {
            let message = format!("no level `{name}` is streamed out; start it with `load_level`");
            return Err(Error::new(ErrorKind::NotFound, message).in_object(heap.path_of(world)));
        };
        heap.check_name_is_free(world.id(), kept.level, Default::default())?;
        let options = LoadOptions::new().limits(NO_LIMITS).redirects((*kept.redirects).clone());
        let (level, report) =
            restore(heap, &kept.archive()?, Level::CLASS, &options, Some(&kept.handles))?;
        Ok(Loaded { root: ObjectPtr::from_id(level), report })
    }
}

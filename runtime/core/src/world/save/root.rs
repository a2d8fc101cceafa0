//! Starting a restore at its root, and refusing a save game of something else.

use super::class::{ClassInfo, Part};
use super::file::{Role, damaged};
use super::link::{Fate, Linker, Template};
use super::origin;
use crate::reflect::Class;
use crate::serial::excerpt;
use crate::world::{Actor, GameInstance, Level, World};
use crate::{Error, ErrorKind, Heap, ObjectId, ObjectPtr, Result};

impl Linker<'_> {
    /// Links every entry, and returns the root.
    pub(super) fn link_all(&mut self, root: u32, expected: &'static Class) -> Result<ObjectId> {
        let file = self.file;
        let mut is_done = vec![false; file.roles.len()];
        let id = match self.handles {
            Some(_) => None,
            None => Some(self.link_root(root, expected, &mut is_done)?),
        };
        for &entry in file.order.iter().filter(|&&entry| !is_done[entry as usize]) {
            self.link(entry).map_err(|error| error.context(file.label(entry)))?;
        }
        self.check_is_this_game()?;
        self.renew_patched()?;
        self.rename_inherited()?;
        self.lead_copies_into_play()?;
        self.follow_absent_handles()?;
        id.or(self.object(root)).ok_or_else(|| self.loader.notes.last_loss())
    }

    fn link_root(
        &mut self,
        root: u32,
        expected: &'static Class,
        is_done: &mut [bool],
    ) -> Result<ObjectId> {
        let (file, options) = (self.file, self.options);
        if file.role(root) != Role::Added {
            return Err(damaged("its root is not among the objects that it holds"));
        }
        let foreign = |error: Error| error.context("the save game is of something else");
        let info = self.class(root)?.map_err(foreign)?;
        info.class.expect_a(expected).map_err(foreign)?;
        let id = match options.existing {
            Some(id) => self.check_fits(root, info, id).map(|()| id)?,
            None => {
                let template = match (options.template, self.template(root)?) {
                    (Some(template), _) | (_, Template::Found(template)) => Some(template),
                    (_, Template::Missing(why)) => return Err(why),
                    (_, Template::Temporary) => self.do_without_template(root).map(|()| None)?,
                    (_, Template::None) => None,
                };
                self.changes.make_root(
                    info,
                    template,
                    file.name(root),
                    file.outer(root).map(|_| file.key(root)),
                    options,
                )?
            }
        };
        let heap = &*self.changes.heap;
        let live = heap.outers(id).take_while(|&it| !heap.is_package(it));
        let mut live = Vec::from_iter(live).into_iter();
        for entry in std::iter::successors(file.outer(root), |&entry| file.outer(entry)) {
            if file.role(entry) != Role::Outside {
                return Err(damaged("its root lies inside another object that it holds"));
            }
            is_done[entry as usize] = true;
            live.next().into_iter().for_each(|outer| self.refer_to(entry, outer));
        }
        is_done[root as usize] = true;
        if options.existing.is_none() {
            return self.restore_into(root, id, Fate::Made).map(|()| id);
        }
        let heap = &*self.changes.heap;
        self.expected.0 = actors_of(heap, id);
        self.restore_into(root, id, Fate::Found).map(|()| id)
    }

    /// Checks that the root of the file can be restored into `id`.
    fn check_fits(&mut self, root: u32, saved: &ClassInfo, id: ObjectId) -> Result<()> {
        let heap = &*self.changes.heap;
        let live = heap.resolve(id).ok_or_else(|| heap.invalid_handle(id))?;
        if !saved.class.is_a(live) && live.path() != saved.class.path() {
            let fits = live.expect_a(saved.class);
            fits.map_err(|error| error.context("the existing object does not fit the save game"))?;
        }
        if ClassInfo::of(live).part != saved.part {
            let message =
                format!("the save game is of a `{}`, and this is a `{live}`", saved.class);
            return Err(Error::new(ErrorKind::TypeMismatch, message).in_object(heap.path_of(id)));
        }
        let is_closing = |it: ObjectId| {
            heap.cast::<World>(it).is_some_and(|world| heap[world].is_shutting_down)
                || heap.cast::<Level>(it).is_some_and(|level| heap[level].is_closed)
        };
        if std::iter::once(id).chain(heap.outers(id)).any(is_closing) {
            let message = "its world or level is going away; restore into one that stays";
            return Err(Error::new(ErrorKind::NotAllowed, message).in_object(heap.path_of(id)));
        }
        let saved_path = self.file.template_path(root).filter(|it| origin::is_lasting(heap, it));
        let Some(path) = saved_path.filter(|_| matches!(saved.part, Part::World | Part::Level))
        else {
            return Ok(());
        };
        let found = origin::find_template(heap, path, self.loader.redirects);
        if found.is_some() && found == origin::template_of(heap, id) {
            return Ok(());
        }
        let message = format!(
            "the save game is of a copy of `{}`, which this is not; restore it into such a copy, or \
             add a redirect if the design has moved",
            excerpt(path)
        );
        Err(Error::new(ErrorKind::TypeMismatch, message).in_object(heap.path_of(id)))
    }

    /// Refuses a save of which no level has its design here, since it would empty the world.
    fn check_is_this_game(&mut self) -> Result<()> {
        let is_level =
            |sort: usize| matches!(self.classes[sort], Some(Ok(it)) if it.part == Part::Level);
        let loaded = self.templates.iter().enumerate().filter(|it| is_level(it.0));
        let loaded: Vec<_> = loaded.filter_map(|it| it.1.clone()).collect();
        let streamed_out: Vec<_> = self.kept.iter().filter_map(|it| it.level).collect();
        // Asking loads the design, so those of levels that are out come last.
        let streamed_out = streamed_out.into_iter().map(|entry| self.template(entry));
        let mut missing = None;
        for design in loaded.into_iter().map(Ok).chain(streamed_out) {
            match design? {
                Template::Missing(why) => missing = missing.or(Some(why)),
                Template::Found(_) | Template::Temporary => return Ok(()),
                Template::None => {}
            }
        }
        missing
            .map_or(Ok(()), |why| Err(why.context("the save game has none of this game's levels")))
    }
}

/// The actors that a save of `root` would list, in that order.
fn actors_of(heap: &Heap, root: ObjectId) -> Vec<ObjectPtr<Actor>> {
    if let Some(level) = heap.cast::<Level>(root) {
        return heap[level].actors().to_vec();
    }
    let of_game = heap.cast::<GameInstance>(root).map(|it| heap[it].worlds()).unwrap_or_default();
    let worlds = of_game.iter().copied().chain(heap.cast::<World>(root));
    worlds.filter_map(|it| heap.get(it)).map(World::actors).collect::<Vec<_>>().concat()
}

//! Restoring a save game, all or nothing.
//!
//! The entries are [linked](super::link) to objects, and every value is read once, without a write to
//! any object that was there before. Up to here a failure leaves no trace. Only then does the world
//! change, and from then on nothing can fail.

use std::sync::Arc;

use foldhash::HashMap;

use super::class::ClassInfo;
use super::file::{Draft, Role, SaveFile, child_path, damaged};
use super::kept::{self, Excerpt, NO_LIMITS};
use super::link::{Fate, KeptGroup, Linker};
use super::state::{RestoredState, SavedStateEntry};
use super::{lists, origin, timers};
use crate::heap::FirstPanic;
use crate::reflect::{Class, Numbering, UClass, Value};
use crate::serial::limits::Budget;
use crate::serial::loader::{Access, Loader};
use crate::serial::report::{Notes, Tolerance};
use crate::serial::stage::{Bodies, Document};
use crate::serial::walk::Graph;
use crate::serial::{Archive, Format, LoadOptions, Redirects, Report, SaveOptions};
use crate::store::Bitmap;
use crate::world::{Actor, KeptState, ended, resume};
use crate::{Heap, Name, Object, ObjectId, ObjectPtr, Result};

/// `handles` are those that were kept with the file, if it is that of a level which is streamed in.
pub(super) fn restore(
    heap: &mut Heap,
    archive: &Archive<'_>,
    expected: &'static Class,
    options: &LoadOptions,
    handles: Option<&[ObjectPtr<Object>]>,
) -> Result<(ObjectId, Report)> {
    let restored = heap.defer_collection(|heap| {
        let file = SaveFile::open(archive, &mut Budget::new(options.limits))?;
        let root = file.root.ok_or_else(|| damaged("it does not say what it is of"))?;
        let strings = &file.table.strings;
        heap.load_imports(&mut file.table.imports.iter().map(|&it| &strings[it]), options)?;
        let redirects = heap.redirects_for(options);
        let loader = Loader::new(options, &redirects, Access::None);
        let mut linker = Linker::new(heap, &file, options, loader, handles)?;
        let id = linker.link_all(root, expected)?;

        // Soft references into levels that are not loaded follow the world.
        let (mut moved, world_path) =
            ((*redirects).clone(), origin::world_path(linker.changes.heap, id));
        if !file.world_path.is_empty() && !world_path.is_empty() && file.world_path != world_path {
            moved.add_object(&file.world_path, &world_path);
        }
        let mut linker: Linker<'_> = linker;
        linker.loader.redirects = &moved;
        Restore { linker, root: id, world_path, buffers: Vec::new() }.run().map(|it| (id, it))
    });
    heap.run_deferred_collection(|roots| restored.iter().for_each(|it| roots.add_id(it.0)));
    restored
}

struct Restore<'a> {
    linker: Linker<'a>,
    root: ObjectId,
    world_path: String,
    /// By the index of a class, the value that its objects' fields are read in.
    buffers: Vec<Option<Value>>,
}

/// The two times that the values of objects are read.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    /// New objects get their values, and those of the others are dropped.
    Check,
    /// The others get theirs.
    Apply,
}

impl<'a> Restore<'a> {
    fn run(mut self) -> Result<Report> {
        let file = self.linker.file;
        self.read_objects(Pass::Check, &mut FirstPanic::default())?;
        let states = self.read_attached()?;
        let groups = std::mem::take(&mut self.linker.kept);
        let redirects = Arc::new(self.linker.options.redirects.clone());
        let kept = groups
            .into_iter()
            .map(|group| self.pack(group, &redirects))
            .collect::<Result<Vec<_>>>()?;
        let quiet = Notes::new(Tolerance::Losses, 1);
        let report = std::mem::replace(&mut self.linker.loader.notes, quiet).finish();
        self.linker.loader.budget = Budget::new(NO_LIMITS);

        let made = self.linker.changes.commit();
        FirstPanic::scope(|panics| {
            // First, so that nothing which an `end_play` does outlasts the restore.
            lists::end_absent(&mut self.linker, panics);
            if let Err(error) = self.read_objects(Pass::Apply, panics) {
                log::error!(target: "uobject::serial", "{error}");
            }
            self.reconnect(&made, panics);
            lists::join(&mut self.linker, &made);
            self.store_kept(kept);
            let (heap, restored) = (&mut *self.linker.changes.heap, &self.linker.restored);
            timers::before_restore(heap, restored);
            for (system, mut states) in SavedStateEntry::all().iter().zip(states) {
                states.retain(|it| heap.is_valid(it.owner));
                panics.catch(|| (system.restore)(heap, restored, states));
            }
            timers::after_restore(heap, restored);
            let was_resuming = resume::set(heap, true);
            self.run_post_load(panics);
            resume::set(self.linker.changes.heap, was_resuming);
            if self.linker.options.existing.is_some()
                || file.role(file.root.unwrap_or(0)) != Role::Added
            {
                lists::begin(&mut self.linker, &made, panics);
            }
        });
        report.log();
        Ok(report)
    }

    fn with_loader<R>(&mut self, work: impl FnOnce(&mut Loader<'_>, Entries<'_>) -> R) -> R {
        let Linker { changes, file, options, loader, handles, fates, classes, .. } =
            &mut self.linker;
        let _numbering = handles.is_none().then(Numbering::begin);
        let idle = Loader::new(options, loader.redirects, Access::None);
        let entries = Entries { file, fates, classes, buffers: &mut self.buffers };
        let result;
        (*loader, result) =
            std::mem::replace(loader, idle).lend(changes.heap, |it| work(it, entries));
        result
    }

    fn read_objects(&mut self, pass: Pass, panics: &mut FirstPanic) -> Result<()> {
        self.with_loader(|loader, mut entries| {
            let (file, mut info) = (entries.file, ClassInfo::of(Object::CLASS));
            let mut bodies = file.archive.bodies();
            for (entry, &role) in (0..).zip(&file.roles) {
                let Some((id, class)) = loader.links[entry as usize].object() else { continue };
                let is_made = entries.fates[entry as usize] == Fate::Made;
                if role == Role::Outside || (is_made && pass == Pass::Apply) {
                    continue;
                }
                info = info.or_of(class);
                let mark = loader.notes.mark();
                let read = match (pass, is_made) {
                    (Pass::Check, false) => entries.check(entry, info, &mut *bodies, loader),
                    (Pass::Check, true) => FirstPanic::scope(|panics| {
                        entries.apply(entry, id, info, &mut *bodies, loader, panics)
                    }),
                    (Pass::Apply, _) => {
                        entries.apply(entry, id, info, &mut *bodies, loader, panics)
                    }
                };
                if read.is_err() || loader.notes.mark() != mark {
                    let path = loader.heap_mut().path_of(id);
                    let read = loader.notes.locate(mark, read, |error| error.in_object(&path));
                    match (pass, read) {
                        (Pass::Apply, Err(error)) => {
                            log::error!(target: "uobject::serial", "{error}")
                        }
                        (_, read) => read?,
                    }
                }
            }
            Ok(())
        })
    }

    /// The values for each of [`SavedStateEntry::all`].
    fn read_attached(&mut self) -> Result<Vec<Vec<RestoredState<Value>>>> {
        let (attached, systems) =
            (std::mem::take(&mut self.linker.attached), SavedStateEntry::all());
        let saved_variables = std::mem::take(&mut self.linker.variables);
        self.with_loader(|loader, Entries { file, .. }| {
            let (mut states, mut bodies) = (vec![Vec::new(); systems.len()], file.archive.bodies());
            loader.saved_as = None;
            for (entry, system) in attached {
                let owner = file.outer(entry).and_then(|it| loader.links[it as usize].object());
                let (owner, mark) = (owner.expect("linking has found it").0, loader.notes.mark());
                let mut state = loader.fresh((system.ty)())?;
                let mut variables = Vec::new();
                let mut read = || {
                    if !bodies.read(Some(entry as usize), state.as_mut(), loader)? {
                        return Ok(false);
                    }
                    let prepared = (system.prepare)(&state, loader.heap_mut(), owner);
                    if !loader.fit(state.ty(), prepared.map(|it| variables = it))? {
                        return Ok(false);
                    }
                    let saved = saved_variables.get(&Some(entry)).into_iter().flatten();
                    let saved: HashMap<_, _> =
                        saved.map(|&it| (file.name(it), it as usize)).collect();
                    for (name, value) in &mut variables {
                        if let Some(&entry) = saved.get(&Some(name)) {
                            let read =
                                |it: &mut Loader<'_>| bodies.read(Some(entry), value.as_mut(), it);
                            loader.at(|error| error.in_field(&*name), read)?;
                        }
                    }
                    Ok(true)
                };
                let read = read();
                loader.notes.settle(false);
                let is_quiet = read.is_ok() && loader.notes.mark() == mark;
                let path = if is_quiet { String::new() } else { loader.heap_mut().path_of(owner) };
                if loader.notes.locate(mark, read, |error| error.in_object(&path))? {
                    let place = systems.iter().position(|&it| std::ptr::eq(it, system));
                    states[place.expect("it is registered")].push(RestoredState {
                        owner,
                        state,
                        variables,
                    });
                }
            }
            Ok(states)
        })
    }

    /// Copies entries that have no objects into a file of their own. Returns it with its holder.
    fn pack(
        &mut self,
        group: KeptGroup,
        redirects: &Arc<Redirects>,
    ) -> Result<(ObjectId, KeptState)> {
        let KeptGroup { holder, level, entries } = group;
        let (file, budget) = (self.linker.file, &mut self.linker.loader.budget);
        let level_name =
            level.and_then(|it| file.name(it)).map(|it| budget.name(it)).transpose()?;
        let (excerpt, linker) = (Excerpt::new(file, entries, budget)?, &self.linker);
        let mut draft = Draft::default();
        let needs = excerpt.needs.iter();
        let needs =
            needs.map(|&it| (it, kept::push_handle(&mut draft, linker.path_of(it).as_deref())));
        let outside: HashMap<u32, u32> = needs.collect();
        let all = excerpt.needs.iter().chain(&excerpt.entries);
        let handles = all.map(|&entry| ObjectPtr::from_id(linker.handle_of(entry))).collect();
        let tops = (draft.len()..).zip(&excerpt.entries).filter_map(|(number, &entry)| {
            let owner = file.outer(entry).map_or(Some(holder), |outer| linker.object(outer))?;
            Some((number, ObjectPtr::<Object>::from_id(owner).into()))
        });
        let (tops, root) = (tops.collect(), level.map(|_| draft.len()));
        excerpt.append_to(
            &mut draft,
            &self.world_path,
            &|it| outside.get(&it).copied(),
            &|_, key| key,
        );
        let heap = &*linker.changes.heap;
        let graph = Graph::of_game(heap, &SaveOptions::default().save_game().limits(NO_LIMITS));
        let file = draft.write(&graph, root, &self.world_path, &|_, _| None, Format::Binary)?;
        let (level, redirects) = (level_name.unwrap_or_default(), Arc::clone(redirects));
        let mut kept = KeptState { level, file, handles, tops, redirects };
        kept.hold_unsaved_imports(heap).map(|()| (holder, kept))
    }

    /// Replaces what the world has kept inside the restored objects.
    fn store_kept(&mut self, kept: Vec<(ObjectId, KeptState)>) {
        let Linker { changes, restored, owners, file, .. } = &mut self.linker;
        let heap = &mut *changes.heap;
        let worlds = owners.iter().copied().filter(|&it| !kept::kept_by(heap, it).is_empty());
        for holder in Vec::from_iter(worlds.chain(kept::holder_of(heap, self.root))) {
            kept::forget(heap, holder, &|_, _, owner| restored.has_slot_of(owner));
        }
        if let Some(level) = file.root.filter(|&it| file.role(it) == Role::StreamedOut)
            && let Some(all) = kept::kept_by_mut(heap, heap.raw_outer(self.root))
        {
            all.retain(|it| it.level != file.name(level).unwrap_or_default());
        }
        for (holder, kept) in kept {
            if let Some(all) = kept::kept_by_mut(heap, holder) {
                all.push(kept);
            }
        }
    }

    /// Repairs the references that the rest of the game holds to objects which have come back.
    fn reconnect(&mut self, made: &[ObjectId], panics: &mut FirstPanic) {
        let (file, linker) = (self.linker.file, &mut self.linker);
        let (mut handles, mut paths) =
            (std::mem::take(&mut linker.changes.returned), HashMap::default());
        let (heap, mut old_paths) = (&*linker.changes.heap, HashMap::<u32, String>::default());
        for &entry in file.order.iter().take_while(|_| linker.handles.is_some()) {
            let Some(id) = linker.object(entry).filter(|_| file.role(entry) != Role::Outside)
            else {
                continue;
            };
            let old =
                linker.handles.and_then(|it| it.get(entry as usize)).filter(|it| !it.is_null());
            handles.extend(old.map(|old| (old.id(), id)));
            // A patch may have renamed it since its name was saved.
            let Some((name, outer)) = file.name(entry).zip(file.outer(entry)) else { continue };
            if old_paths.contains_key(&outer) || heap.shown_name(id).text() != name {
                let outer = old_paths.get(&outer).cloned().or_else(|| linker.path_of(outer));
                let old = child_path(&outer.unwrap_or_default(), name);
                paths.insert(Name::new(&old), Name::new(&heap.path_of(id)));
                old_paths.insert(entry, old);
            }
        }
        if linker.handles.is_none() && !made.is_empty() {
            let mut new = Bitmap::default();
            made.iter().for_each(|it| _ = new.insert(it.index()));
            // What lies in a new object has been made with it.
            let is_new = |&id: &ObjectId| {
                let outer = if heap.is_valid(id) { heap.raw_outer(id) } else { ObjectId::NULL };
                if !outer.is_null() && new.contains(outer.index()) {
                    new.insert(id.index());
                }
                new.contains(id.index())
            };
            ended::take_over(heap, &mut linker.restored.iter().filter(is_new), &mut handles);
        }
        ended::note_saved(heap, &linker.restored.slots);
        let skipped = |id| linker.handles.is_some() && linker.restored.has_slot_of(id);
        kept::reconnect(linker.changes.heap, self.root, &handles, &paths, &skipped, panics);
    }

    /// Children come before their owners, as in any load.
    fn run_post_load(&mut self, panics: &mut FirstPanic) {
        let (linker, mut info) = (&mut self.linker, ClassInfo::of(Object::CLASS));
        for &entry in linker.file.order.iter().rev() {
            let Some((id, class)) = linker.loader.links[entry as usize].object() else { continue };
            info = info.or_of(class);
            for hook in info.post_load.iter().filter(|_| linker.file.role(entry) != Role::Outside) {
                let heap = &mut *linker.changes.heap;
                heap.is_valid(id).then(|| panics.catch(|| hook(id, heap)));
            }
        }
    }
}

/// What reading needs of a [`Restore`] while its heap is lent to the loader.
struct Entries<'a> {
    file: &'a SaveFile<'a>,
    fates: &'a [Fate],
    classes: &'a [Option<Result<&'static ClassInfo>>],
    buffers: &'a mut Vec<Option<Value>>,
}

impl Entries<'_> {
    /// The buffer for the entry, whose saved class the loader is told.
    #[inline]
    fn prepare(
        &mut self,
        entry: u32,
        class: &'static Class,
        loader: &mut Loader<'_>,
    ) -> &mut Value {
        loader.saved_as = match self.classes[self.file.sort(entry)] {
            Some(Ok(saved)) if saved.class != class => {
                (saved.class.is_a(class) || class.is_a(saved.class)).then_some(&**saved.class)
            }
            _ => None,
        };
        if self.buffers.len() <= class.index() {
            self.buffers.resize(class.index() + 1, None);
        }
        self.buffers[class.index()].get_or_insert_with(|| Value::default_of(class.ty()))
    }

    #[inline]
    fn check(
        &mut self,
        entry: u32,
        info: &ClassInfo,
        bodies: &mut dyn Bodies,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let (archive, buffer) = (self.file.archive, self.prepare(entry, info.class, loader));
        if info.has_version {
            // A `migrate` hook must not see what it has made of the previous object.
            buffer.as_mut().reset();
        }
        bodies.read(Some(entry as usize), buffer.as_mut(), loader)?;
        // For the report, which says whether a loss is kept.
        loader.keep_unknown(archive, entry as usize, buffer.as_ref(), None).map(drop)
    }

    /// The loader reads the heap, so the object lends its restored fields to a buffer meanwhile. A
    /// field that the file has and that is not marked today goes no further than there.
    #[inline]
    fn apply(
        &mut self,
        entry: u32,
        id: ObjectId,
        info: &ClassInfo,
        bodies: &mut dyn Bodies,
        loader: &mut Loader<'_>,
        panics: &mut FirstPanic,
    ) -> Result<()> {
        let is_inherited = self.file.role(entry) == Role::Inherited;
        let fields = if is_inherited { &info.marked } else { &info.marked_and_exposed };
        let buffer = self.prepare(entry, info.class, loader);
        // An `end_play` may have ended it.
        let Some(object) = loader.heap_mut().object_mut(id) else { return Ok(()) };
        fields.swap(object, buffer.as_mut());
        let read = panics.catch(|| bodies.read(Some(entry as usize), buffer.as_mut(), loader));
        let heap = loader.heap_mut();
        fields.swap(heap.object_mut(id).expect("reading ends no object"), buffer.as_mut());
        if let Some(actor) = heap.get_mut(ObjectPtr::<Actor>::from_id(id)) {
            (actor.is_restored, actor.is_doomed_actor) = (true, false);
        }
        read.transpose()?;
        if loader.notes.has_unsettled() || loader.heap_mut().unknown(id).is_some() {
            let values = loader.heap_mut().object(id).map(Value::from).expect("it is still there");
            let unknown = loader.keep_unknown(
                self.file.archive,
                entry as usize,
                values.as_ref(),
                Some(id),
            )?;
            let unplaced = unknown.and_then(|it| it.unplaced);
            loader.heap_mut().change_unknown(id, |it| it.unplaced = unplaced);
        }
        Ok(())
    }
}

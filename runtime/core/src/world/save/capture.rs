//! Choosing the objects of a save game.

use foldhash::HashMap;

use super::class::{ClassInfo, Part};
use super::file::{Draft, Objects, Role};
use super::origin;
use super::state::Attached;
use crate::heap::{Attachment, SubobjectKey};
use crate::reflect::{Class, Hold, UClass, ValueRef};
use crate::serial::report::{Notes, Tolerance};
use crate::serial::unknown::{UNCLEAR, Unknown};
use crate::serial::walk::Graph;
use crate::serial::{NoteKind, SaveOptions};
use crate::store::Bitmap;
use crate::world::{Actor, GameInstance, Level, World, actor, subsystem};
use crate::{Error, ErrorKind, Heap, Object, ObjectId, ObjectPtr, Result};

type SortKey = (&'static Class, Role, Option<ObjectId>);

pub(super) struct Capture<'h> {
    pub(super) heap: &'h Heap,
    pub(super) options: &'h SaveOptions,
    /// The root is a level that is streamed out. What it does not own stays alive, and goes by handle.
    pub(super) is_streaming: bool,
    pub(super) objects: Objects<'h>,
    /// How many objects have had their members added and their references looked at.
    visited: u32,
    /// Strong references to objects that had no entry, each after the entry that holds it.
    pub(super) pending: Vec<(u32, ObjectId, Hold)>,
    /// The entries that may hold weak or soft references.
    pub(super) with_non_owning: Vec<u32>,
    /// The slots of the objects that have entries. Unlike their numbers, these stay in the cache.
    pub(super) slots: Bitmap,
    /// The slots of the placed actors of the levels so far.
    placed: Bitmap,
    pub(super) destroyed: Vec<(u32, SubobjectKey)>,
    pub(super) attached: Vec<Attached>,
    /// The entries whose objects have unknown data, and why some of that is left out, if it is.
    pub(super) unknown: Vec<(u32, Unknown)>,
    pub(super) lost_unknown: Option<Error>,
    sorts: HashMap<SortKey, u32>,
    latest_sort: Option<(SortKey, u32)>,
    latest_class: &'static ClassInfo,
    pub(super) notes: Notes,
}

impl<'h> Capture<'h> {
    /// Starts with `root`, which is valid, and all that it leads to.
    pub(super) fn new(
        heap: &'h Heap,
        root: ObjectId,
        options: &'h SaveOptions,
        is_streaming: bool,
    ) -> Result<Self> {
        let objects = Objects { graph: Graph::of_game(heap, options), draft: Draft::default() };
        let mut this = Self {
            heap,
            options,
            is_streaming,
            objects,
            visited: 0,
            pending: Vec::new(),
            with_non_owning: Vec::new(),
            slots: Bitmap::default(),
            placed: Bitmap::default(),
            destroyed: Vec::new(),
            attached: Vec::new(),
            unknown: Vec::new(),
            lost_unknown: None,
            sorts: HashMap::default(),
            latest_sort: None,
            latest_class: ClassInfo::of(Object::CLASS),
            notes: Notes::new(Tolerance::Losses, options.limits.repeats),
        };
        let role = if is_streaming { Role::StreamedOut } else { Role::Added };
        let outers = heap.outers(root).filter(|&it| !heap.is_package(it));
        let outers: Vec<_> = outers.take(if is_streaming { 1 } else { usize::MAX }).collect();
        let roles =
            std::iter::once((root, role)).chain(outers.iter().map(|&it| (it, Role::Outside)));
        for (next, (id, role)) in (1..).zip(roles) {
            this.add(
                id,
                heap.class_of(id),
                role,
                Some(next).filter(|&it| it <= outers.len() as u32),
            );
        }
        // The top is found by its place. Its own key is random, and equal games must give equal bytes.
        this.objects.draft.table.set_key(outers.len() as u32, SubobjectKey::from_bits(0));
        this.drain().map(|()| this)
    }

    /// The objects that are saved with the root.
    pub(super) fn saved(&self) -> impl Iterator<Item = ObjectId> {
        let all = self.objects.graph.objects.iter().skip(1).map(|it| it.0);
        all.filter(|&id| self.objects.saved_entry(id).is_some())
    }

    #[inline]
    fn add(&mut self, id: ObjectId, class: &'static Class, role: Role, outer: Option<u32>) -> u32 {
        let has_template = matches!(role, Role::Added | Role::StreamedOut);
        let key = (class, role, has_template.then(|| origin::template_of(self.heap, id)).flatten());
        let sort = match self.latest_sort {
            Some((latest, sort)) if latest == key => sort,
            _ => self.sort(key),
        };
        self.objects.graph.add(id, class);
        self.slots.insert(id.index());
        self.objects.draft.push(role, sort, outer, self.heap.raw_key(id))
    }

    fn sort(&mut self, key: SortKey) -> u32 {
        let (heap, Objects { graph, draft }) = (self.heap, &mut self.objects);
        let sort = *self.sorts.entry(key).or_insert_with(|| {
            let (class, role, template) = key;
            let lasts = |&it: &ObjectId| heap.package_id(it) != heap.transient;
            graph.imports.extend(template.filter(lasts));
            let template = template.map(|it| origin::template_path(heap, it));
            match role {
                Role::Outside => draft.table.untyped_sort(&class.path(), None),
                Role::Inherited => draft.table.typed_sort(&class.path(), Some("")),
                _ => draft.table.typed_sort(&class.path(), template.as_deref()),
            }
        });
        self.latest_sort = Some((key, sort));
        sort
    }

    /// Adds an object that lies directly in the one of `outer`, if it is saved and is new.
    fn add_child(&mut self, id: ObjectId, outer: u32) {
        let class = self.heap.resolve(id).filter(|&it| ClassInfo::of(it).is_saved);
        if let Some(class) = class
            && self.objects.graph.number(id).is_none()
            && self.objects.graph.number(self.heap.raw_outer(id)) == Some(outer)
        {
            let is_inherited = origin::is_inherited(self.heap, id);
            self.add(
                id,
                class,
                if is_inherited { Role::Inherited } else { Role::Added },
                Some(outer),
            );
        }
    }

    fn add_actors(&mut self, actors: &[ObjectPtr<Actor>]) {
        let (heap, mut latest_level) = (self.heap, (ObjectId::NULL, None));
        self.objects.graph.objects.reserve(actors.len());
        self.objects.draft.table.reserve(actors.len());
        for &actor in actors {
            let Some(class) = heap.resolve(actor.id()) else { continue };
            self.latest_class = self.latest_class.or_of(class);
            let level = heap.raw_outer(actor.id());
            if level != latest_level.0 {
                latest_level = (level, self.objects.saved_entry(level));
            }
            if latest_level.1.is_some()
                && self.latest_class.is_saved
                && !heap[actor].is_being_destroyed()
                && self.objects.graph.number(actor.id()).is_none()
            {
                let is_placed = self.placed.contains(actor.id().index());
                let role = if is_placed { Role::Inherited } else { Role::Added };
                self.add(actor.id(), class, role, latest_level.1);
            }
        }
    }

    /// Notes which of the actors that came with the level are still there.
    fn note_placed(&mut self, level: ObjectPtr<Level>, entry: u32) {
        let heap = self.heap;
        for &(key, actor) in &heap[level].placed_actors {
            if heap
                .get(ObjectPtr::<Actor>::from_id(actor))
                .is_some_and(|it| !it.is_being_destroyed())
            {
                self.placed.insert(actor.index());
            } else if origin::is_saved_in_design(heap, level, key) {
                self.destroyed.push((entry, key));
            }
        }
        self.destroyed.extend(heap[level].removed_and_destroyed.iter().map(|&key| (entry, key)));
    }

    fn add_members(&mut self, id: ObjectId, entry: u32, part: Part) {
        let heap = self.heap;
        if matches!(part, Part::GameInstance | Part::World) {
            subsystem::members(heap, id).iter().for_each(|it| self.add_child(it.id(), entry));
        }
        match part {
            Part::GameInstance => {
                let worlds = heap[ObjectPtr::<GameInstance>::from_id(id)].worlds();
                worlds.iter().for_each(|world| self.add_child(world.id(), entry));
            }
            Part::World => {
                let world = &heap[ObjectPtr::<World>::from_id(id)];
                for level in world.levels() {
                    self.add_child(level.id(), entry);
                    let entry = self.objects.saved_entry(level.id());
                    entry.into_iter().for_each(|entry| self.note_placed(level, entry));
                }
                // In the order in which they tick, which is not level by level.
                self.add_actors(world.actors());
            }
            Part::Level if self.objects.saved_entry(heap.raw_outer(id)).is_none() => {
                self.note_placed(ObjectPtr::from_id(id), entry);
                self.add_actors(heap[ObjectPtr::<Level>::from_id(id)].actors());
            }
            Part::Actor => {
                let actor = ObjectPtr::<Actor>::from_id(id);
                let fields = &heap[actor];
                if !fields.is_playing() {
                    actor::gather(heap, actor).iter().for_each(|it| self.add_child(it.id(), entry));
                } else if fields.has_no_components() {
                    return;
                } else {
                    fields.components().iter().for_each(|it| self.add_child(it.id(), entry));
                }
                let lost = origin::lost_components(heap, actor);
                self.destroyed.extend(lost.into_iter().map(|(key, _)| (entry, key)));
            }
            _ => {}
        }
    }

    #[inline]
    fn visit(&mut self, entry: u32) -> Result<()> {
        if self.objects.draft.roles[entry as usize] == Role::Outside {
            return Ok(());
        }
        let (id, class) = self.objects.graph.objects[entry as usize];
        let info = self.latest_class.or_of(class);
        self.latest_class = info;
        self.add_members(id, entry, info.part);
        if info.has_default_subobjects {
            self.heap.default_subobjects(id).for_each(|child| self.add_child(child, entry));
        }
        if !info.unsaved_strong.is_empty() {
            let inline = origin::inline_with_state(self.heap, id);
            inline.into_iter().for_each(|child| self.add_child(child, entry));
        }
        self.with_non_owning.extend((!info.non_owning.is_empty()).then_some(entry));
        if let Some(unknown) = self.heap.unknown(id) {
            self.add_unknown(entry, unknown);
        }
        if info.strong.is_empty() {
            return Ok(());
        }
        let graph = &self.objects.graph;
        let values = graph.values(entry as usize);
        // Most references are plain pointers to objects that have their entries.
        // A stale one with such a slot needs no entry either.
        let is_known = |target: ObjectId| target.is_null() | self.slots.contains(target.index());
        if info.strong.iter().all(|place| place.object(values).is_some_and(is_known)) {
            return Ok(());
        }
        self.find_references(entry, values)
    }

    #[cold]
    fn add_unknown(&mut self, entry: u32, unknown: &Unknown) {
        let (graph, mut unclear) = (&self.objects.graph, 0);
        let values = graph.values(entry as usize);
        // Stand-ins come from the level's design, and have no state of play.
        let mut unknown =
            Unknown { stand_ins: Vec::new(), ..unknown.current(values, &mut unclear) };
        if unclear > 0 {
            let error = Error::new(ErrorKind::DataLoss, UNCLEAR);
            self.lost_unknown.get_or_insert_with(|| graph.blame(entry as usize, error));
        }
        unknown.select(values, graph.filter, None);
        unknown.for_each_handle(&mut |target, hold| {
            self.pending.extend((hold != Hold::Weak).then_some((entry, target, hold)));
        });
        self.unknown.extend((!unknown.is_empty()).then_some((entry, unknown)));
    }

    pub(super) fn find_references(&mut self, holder: u32, values: ValueRef<'_>) -> Result<()> {
        let graph = &self.objects.graph;
        let found = graph.for_each_strong(values, &mut |target, hold| {
            if !target.is_null() && graph.number(target).is_none() {
                self.pending.push((holder, target, hold));
            }
            Ok(())
        });
        found.map_err(|error| graph.blame(holder as usize, error))
    }

    /// Members come before the targets of references, so that none is taken for an outsider.
    pub(super) fn drain(&mut self) -> Result<()> {
        loop {
            while self.visited < self.objects.draft.len() {
                self.visited += 1;
                self.visit(self.visited - 1)?;
            }
            if self.pending.is_empty() {
                return Ok(());
            }
            for (holder, target, hold) in std::mem::take(&mut self.pending) {
                self.meet(holder, target, hold)?;
            }
        }
    }

    /// Gives the target of a reference an entry, unless it is written as a path or as null.
    pub(super) fn meet(&mut self, holder: u32, target: ObjectId, hold: Hold) -> Result<()> {
        let (heap, graph) = (self.heap, &self.objects.graph);
        if !heap.is_valid(target) || graph.number(target).is_some() {
            return Ok(());
        }
        let is_new = |&id: &ObjectId| graph.number(id).is_none() && !heap.is_package(id);
        let mut chain =
            Vec::from_iter([target].into_iter().chain(heap.outers(target)).take_while(is_new));
        let above = chain.last().map_or(target, |&top| heap.raw_outer(top));
        let mut outer = graph.number(above);
        if outer.is_none() && !above.is_null() {
            self.objects.graph.imports.extend((hold != Hold::Weak).then_some(target));
            return Ok(());
        }
        let is_owned = self.objects.saved_entry(above).is_some();
        if self.is_streaming && !is_owned {
            let entry = self.add(target, heap.class_of(target), Role::Outside, None);
            self.objects.draft.table.set_name(entry, &heap.path_of(target));
            return Ok(());
        }
        let is_doomed = |id| heap.cast::<Actor>(id).is_some_and(|it| heap[it].is_being_destroyed());
        let part = |id| ClassInfo::of_object(heap, id).part;
        // A stand-in came with a design, where its key leads to the real object once its class is back.
        let is_in_design = outer.is_some();
        let is_stand_in = |&id: &ObjectId| is_in_design && heap.is_stand_in(id);
        let has_ended = |id| !heap.is_valid(id) || is_doomed(id);
        let is_left_out = |id: &ObjectId| {
            !(ClassInfo::of_object(heap, *id).is_saved || is_stand_in(id)) || has_ended(*id)
        };
        if let Some(first) = chain.iter().position(is_left_out) {
            // Loot outlives the actor that it was made in, and a component does not.
            let survives =
                has_ended(chain[first]) && chain[..first].iter().all(|&id| part(id) == Part::Other);
            if first == 0 || (part(chain[first]) != Part::Other && !survives) {
                return Ok(());
            }
            chain.truncate(first);
            outer = None;
        }
        let is_in_play = |id: ObjectId| match part(id) {
            Part::GameInstance | Part::World | Part::Level | Part::Subsystem => true,
            Part::Actor => heap.cast::<Level>(heap.raw_outer(id)).is_some(),
            Part::Component | Part::Other => false,
        };
        let is_elsewhere = chain.iter().any(|id| is_in_play(*id) || is_stand_in(id))
            || (outer.is_some()
                && !is_owned
                && matches!(part(above), Part::Actor | Part::Component | Part::Other));
        let is_embedded = hold != Hold::Weak && !is_elsewhere;
        if !is_embedded && outer.is_none() {
            return if hold == Hold::Weak { Ok(()) } else { self.lose(holder, target) };
        }
        if is_embedded && self.options.only_owned && !is_owned && hold != Hold::Instanced {
            return Err(self.not_owned(holder, target));
        }
        for id in chain.into_iter().rev() {
            let role = match is_embedded {
                true if origin::is_inherited(heap, id) && outer.is_some() => Role::Inherited,
                true => Role::Added,
                false => Role::Outside,
            };
            let entry = self.add(id, heap.class_of(id), role, outer);
            if outer.is_none() && !heap.raw_outer(id).is_null() {
                self.objects.draft.table.set_key(entry, origin::key_without_outer(heap, id));
            }
            outer = Some(entry);
        }
        Ok(())
    }

    /// Gives `error` the place of the reference from `holder` to `target`.
    #[cold]
    fn locate(&self, holder: u32, target: ObjectId, error: Error) -> Error {
        let graph = &self.objects.graph;
        let fail = &mut |id, _| if id == target { Err(error.clone()) } else { Ok(()) };
        let located = graph.for_each_strong(graph.values(holder as usize), fail).err();
        graph.blame(holder as usize, located.unwrap_or(error))
    }

    #[cold]
    fn lose(&mut self, holder: u32, target: ObjectId) -> Result<()> {
        let message = format!(
            "`{}` is in another world, or is a design in no package, so the reference is saved as \
             null; save the game instance that has both, or put the design in a package",
            self.heap.path_of(target)
        );
        let error = self.locate(holder, target, Error::new(ErrorKind::Unsupported, message));
        self.notes.add(NoteKind::NotSaved, "a reference", || error)
    }

    #[cold]
    fn not_owned(&self, holder: u32, target: ObjectId) -> Error {
        let message = format!(
            "`{}` is not owned by what is being saved; make the property `instanced`, move the \
             object inside the root or to a named package, or save without `only_owned`",
            self.heap.path_of(target)
        );
        self.locate(holder, target, Error::new(ErrorKind::NotAllowed, message))
    }
}

//! The first step of a restore: finding or making the object of each entry.
//!
//! What is made is on no list yet, so the game does not see it, and [`Changes`] takes it back unless
//! the restore succeeds.

use foldhash::{HashMap, HashSet};

use super::changes::Changes;
use super::class::{ClassInfo, Part};
use super::file::{Role, SaveFile, damaged};
use super::origin;
use super::state::{RestoredObjects, SavedStateEntry};
use crate::heap::SubobjectKey;
use crate::reflect::UClass;
use crate::serial::loader::{Link, Loader};
use crate::serial::{LoadOptions, NoteKind, excerpt};
use crate::world::{Actor, GameInstance, Level, World};
use crate::{Error, ErrorKind, Heap, NewObject, Object, ObjectId, ObjectPtr, Result};

/// What has become of an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// It has no object, and nothing of it is needed any more.
    Dropped,
    /// It stays as data, in this one of [`Linker::kept`].
    Kept(u32),
    /// Its object was there.
    Found,
    /// Its object has been made for it, or with its Outer.
    Made,
}

/// Entries that stay as data in one world or game instance.
pub(super) struct KeptGroup {
    pub(super) holder: ObjectId,
    /// The entry of the level, if they are those of one that is streamed out.
    pub(super) level: Option<u32>,
    pub(super) entries: Vec<u32>,
}

/// Objects that a save of the live root would hold, and that are on no list.
#[derive(Default)]
pub(super) struct Unlisted {
    pub(super) without_outer: HashMap<SubobjectKey, ObjectId>,
    /// Those of the classes whose state a system saves, such as entity managers.
    pub(super) of_systems: Vec<ObjectId>,
}

/// What the file says that an object was made from.
#[derive(Clone)]
pub(super) enum Template {
    None,
    Found(ObjectId),
    /// It was in the transient package of another run.
    Temporary,
    Missing(Error),
}

pub(super) struct Linker<'a> {
    pub(super) changes: Changes<'a>,
    pub(super) file: &'a SaveFile<'a>,
    pub(super) options: &'a LoadOptions,
    pub(super) loader: Loader<'a>,
    /// The handles that were kept with the file, if it is that of a level which is streamed in.
    pub(super) handles: Option<&'a [ObjectPtr<Object>]>,
    pub(super) fates: Vec<Fate>,
    pub(super) restored: RestoredObjects,
    pub(super) kept: Vec<KeptGroup>,
    pub(super) attached: Vec<(u32, &'static SavedStateEntry)>,
    /// The variables of those, by their Outers.
    pub(super) variables: HashMap<Option<u32>, Vec<u32>>,
    /// The objects that were there, and may have members that the file lacks.
    pub(super) owners: Vec<ObjectId>,
    /// The actors or components were not all found in the order of the file.
    pub(super) is_reordered: bool,
    /// By sort, once it is needed.
    pub(super) classes: Vec<Option<Result<&'static ClassInfo>>>,
    pub(super) templates: Vec<Option<Template>>,
    /// The Outers and keys of the destroyed entries.
    pub(super) destroyed: HashSet<(u32, SubobjectKey)>,
    /// Those of all entries, once they are needed.
    pub(super) all_keys: Option<HashSet<(Option<u32>, SubobjectKey)>>,
    /// The live actors in the order in which the file is likely to have them, and the next of them.
    pub(super) expected: (Vec<ObjectPtr<Actor>>, usize),
    /// Found once they are needed.
    pub(super) unlisted: Option<Unlisted>,
    /// The dead handles of what the world keeps, by Outer and key, once they are needed.
    pub(super) absent_by_key: Option<HashMap<(ObjectId, SubobjectKey), ObjectId>>,
    /// The inherited objects that may have other names than they had, after their entries.
    pub(super) to_rename: Vec<(u32, ObjectId)>,
    /// The entries that were made without their temporary templates.
    without_template: HashSet<u32>,
    latest_class: &'static ClassInfo,
}

impl<'a> Linker<'a> {
    pub(super) fn new(
        heap: &'a mut Heap,
        file: &'a SaveFile<'a>,
        options: &'a LoadOptions,
        mut loader: Loader<'a>,
        handles: Option<&'a [ObjectPtr<Object>]>,
    ) -> Result<Self> {
        let (count, sorts) = (file.roles.len(), file.table.sorts.len());
        loader.budget.allocate(count, 64)?;
        loader.links = vec![Link::Skipped(0); count];
        loader.absent = Some(HashMap::default());
        let destroyed = (0..count as u32).filter(|&entry| file.role(entry) == Role::Destroyed);
        let destroyed = destroyed.filter_map(|entry| Some((file.outer(entry)?, file.key(entry))));
        Ok(Self {
            changes: Changes::new(heap),
            file,
            options,
            loader,
            handles,
            fates: vec![Fate::Dropped; count],
            restored: RestoredObjects::default(),
            kept: Vec::new(),
            attached: Vec::new(),
            variables: HashMap::default(),
            owners: Vec::new(),
            is_reordered: false,
            classes: vec![None; sorts],
            templates: vec![None; sorts],
            destroyed: destroyed.collect(),
            all_keys: None,
            expected: (Vec::new(), 0),
            unlisted: None,
            absent_by_key: None,
            to_rename: Vec::new(),
            without_template: HashSet::default(),
            latest_class: ClassInfo::of(Object::CLASS),
        })
    }

    #[inline]
    pub(super) fn object(&self, entry: u32) -> Option<ObjectId> {
        self.loader.links[entry as usize].object().map(|it| it.0)
    }

    #[inline]
    pub(super) fn link(&mut self, entry: u32) -> Result<()> {
        let (role, outer) = (self.file.role(entry), self.file.outer(entry));
        let owner = match outer.map(|it| (self.fates[it as usize], self.object(it))) {
            None => None,
            Some((Fate::Kept(group), _)) => return self.keep_in(entry, group),
            Some((_, None)) if outer.is_some_and(|it| self.file.role(it) == Role::Attached) => {
                self.variables.entry(outer).or_default().push(entry);
                return Ok(());
            }
            Some((_, None)) if role == Role::Outside => return self.link_absent(entry),
            Some((_, None)) => return self.drop_entry(entry),
            Some((_, owner)) => owner,
        };
        let is_root = self.file.root == Some(entry);
        match (role, owner) {
            (Role::Inherited, Some(owner)) => self.link_inherited(entry, owner),
            (Role::Added, _) => self.link_added(entry, owner),
            (Role::StreamedOut, Some(_)) if is_root => self.link_added(entry, owner),
            (Role::StreamedOut, Some(world)) => self.keep_level(entry, world),
            (Role::Outside, _) => self.link_outside(entry, owner),
            (Role::Attached, Some(owner)) => self.link_attached(entry, owner),
            (Role::Destroyed, Some(_)) => Ok(()),
            (_, None) => Err(damaged("this object has no Outer")),
        }
    }

    /// The live object that has the entry's identity in `owner`.
    #[inline]
    fn find(&mut self, entry: u32, owner: ObjectId) -> Option<ObjectId> {
        let (heap, key) = (&*self.changes.heap, self.file.key(entry));
        let (actors, next) = &mut self.expected;
        if let Some(id) = actors.get(*next).map(|it| it.id())
            && heap.raw_outer(id) == owner
            && heap.raw_key(id) == key
            && heap.is_valid(id)
        {
            *next += 1;
            return Some(id);
        }
        self.search(entry, owner)
    }

    fn search(&mut self, entry: u32, owner: ObjectId) -> Option<ObjectId> {
        /// How many actors in a row the file may lack before the lists count as reordered.
        const LOOKAHEAD: usize = 256;
        let (heap, key) = (&*self.changes.heap, self.file.key(entry));
        let components = heap.cast::<Actor>(owner).map(|it| heap[it].components());
        let mut near = components.into_iter().flatten().take(8).map(|it| it.id());
        let is_it = |&id: &ObjectId| {
            heap.is_valid(id) && heap.raw_key(id) == key && heap.raw_outer(id) == owner
        };
        let by_name = || {
            let name = self.file.name(entry)?;
            let has_instances =
                heap.cast::<World>(owner).is_some() || heap.cast::<GameInstance>(owner).is_some();
            has_instances.then(|| heap.find_child(owner, name))?.map(ObjectId::from)
        };
        let found = near.find(is_it).or_else(by_name).or_else(|| heap.keyed_child(owner, key))?;
        if heap.cast::<Actor>(found).is_some() && self.file.role(entry) != Role::Outside {
            let (actors, next) = &mut self.expected;
            match actors[*next..].iter().take(LOOKAHEAD).position(|it| it.id() == found) {
                Some(skipped) => *next += skipped + 1,
                None => self.is_reordered = true,
            }
        }
        Some(found)
    }

    #[inline]
    fn link_inherited(&mut self, entry: u32, owner: ObjectId) -> Result<()> {
        let outer = self.file.outer(entry).expect("the entry has an owner");
        let class = self.class(entry)?;
        let found = match self.find(entry, owner) {
            None => self.changes.bring_back(owner, &[(self.file.key(entry), ObjectId::NULL)])?,
            found => found,
        };
        if let Some(id) = found.filter(|&it| !self.changes.heap.is_stand_in(it)) {
            let is_new =
                self.fates[outer as usize] == Fate::Made && self.file.role(outer) != Role::Outside;
            self.check_name(entry, id);
            return self.restore_into(entry, id, if is_new { Fate::Made } else { Fate::Found });
        }
        // An inline object is saved because a marked property still points at it.
        let is_lacking = self.without_template.contains(&outer);
        if let Err(why) = class {
            return self.keep(entry, NoteKind::UnknownType, why);
        }
        if class.is_ok_and(|it| it.part == Part::Other || (is_lacking && it.part != Part::Actor)) {
            self.without_template.insert(entry);
            return self.make(entry, Some(owner), None);
        }
        let message = "its level's design or its owner's template no longer has it";
        self.keep(entry, NoteKind::UnresolvedReference, Error::new(ErrorKind::NotFound, message))
    }

    #[inline]
    fn link_added(&mut self, entry: u32, owner: Option<ObjectId>) -> Result<()> {
        let info = match self.class(entry)? {
            Ok(info) => info,
            Err(why) => return self.keep(entry, NoteKind::UnknownType, why),
        };
        let mut found = match owner {
            Some(owner) => self.find(entry, owner),
            None => self.find_without_outer(entry),
        };
        // It has been given the name, and so the key, of a placed actor that was destroyed.
        let reuses_key = |outer| self.destroyed.contains(&(outer, self.file.key(entry)));
        if self.file.name(entry).and(self.file.outer(entry)).is_some_and(reuses_key) {
            let placed = found.take_if(|it| origin::is_inherited(self.changes.heap, *it));
            self.changes.leaving.extend(placed);
        }
        let has_class = |id| {
            let live = self.changes.heap.class_of(id);
            live == info.class || live.path() == info.class.path()
        };
        let found = found.filter(|&id| has_class(id));
        let outer_of = |id| self.changes.heap.raw_outer(id);
        let has_lost_outer = owner.is_none() && found.is_some_and(|id| !outer_of(id).is_null());
        // The key of an unnamed object is its own for ever. A name may pass to another.
        if let Some(id) = found.filter(|_| self.file.name(entry).is_none() || has_lost_outer) {
            if self.file.name(entry).is_none() && self.changes.heap.has_stored_name(id) {
                self.check_name(entry, id);
            }
            return self.restore_into(entry, id, Fate::Found);
        }
        let template = self.template(entry)?;
        let heap = &*self.changes.heap;
        let has_template = |&id: &ObjectId| match template {
            Template::Found(template) => origin::template_of(heap, id) == Some(template),
            Template::None => info.part != Part::Level || origin::template_of(heap, id).is_none(),
            Template::Temporary => true,
            Template::Missing(_) => false,
        };
        let found = found.filter(|it| has_template(it) || origin::is_inherited(heap, *it));
        if let Some(id) = found.or_else(|| self.adopt(entry, info, owner)) {
            self.changes.identify(
                id,
                self.file.name(entry),
                self.file.key(entry),
                &mut self.loader,
            )?;
            return self.restore_into(entry, id, Fate::Found);
        }
        let needs_template = matches!(info.part, Part::World | Part::Level | Part::Actor);
        match template {
            Template::Found(template) => self.make(entry, owner, Some(template)),
            Template::None => self.make(entry, owner, None),
            Template::Missing(why) if needs_template => {
                self.keep(entry, NoteKind::UnresolvedReference, why)
            }
            Template::Temporary if info.part == Part::Level => {
                let message = "its design was in no package; load the level before the restore";
                self.keep(
                    entry,
                    NoteKind::UnresolvedReference,
                    Error::new(ErrorKind::NotFound, message),
                )
            }
            _ => self.do_without_template(entry).and_then(|()| self.make(entry, owner, None)),
        }
    }

    pub(super) fn do_without_template(&mut self, entry: u32) -> Result<()> {
        self.without_template.insert(entry);
        let (label, path) = (self.file.label(entry), self.file.template_path(entry));
        let words = || {
            Error::other(format_args!(
                "{label} starts from its class default, since its template `{}` is gone; keep \
                 templates in packages",
                excerpt(path.unwrap_or_default())
            ))
        };
        self.loader.notes.add(NoteKind::Missing, "a template", words)
    }

    fn make(
        &mut self,
        entry: u32,
        owner: Option<ObjectId>,
        template: Option<ObjectId>,
    ) -> Result<()> {
        let info = self.class(entry)??;
        self.loader.budget.allocate(1, info.class.ty().layout().size())?;
        let mut request = NewObject::<Object>::of(info.class).without_joining();
        request = owner.into_iter().fold(request, NewObject::outer);
        request = template.into_iter().fold(request, NewObject::template);
        let (name, key) = (self.file.name(entry), self.file.key(entry));
        match self.changes.make(request, info, owner, name, key, &mut self.loader)? {
            Ok(id) => self.restore_into(entry, id, Fate::Made),
            Err(why) => self.keep(entry, NoteKind::UnknownType, why),
        }
    }

    /// Makes `id` the object that gets the entry's values.
    #[inline]
    pub(super) fn restore_into(&mut self, entry: u32, id: ObjectId, fate: Fate) -> Result<()> {
        let heap = &*self.changes.heap;
        let class = heap.class_of(id);
        if !self.restored.insert(id) {
            return Err(damaged("it has this object twice"));
        }
        (self.loader.links[entry as usize], self.fates[entry as usize]) =
            (Link::Object(id, class), fate);
        self.latest_class = self.latest_class.or_of(class);
        let lost = match (fate, self.latest_class.part) {
            (Fate::Made, _) | (_, Part::Component | Part::Subsystem | Part::Other) => return Ok(()),
            (_, Part::Actor) if heap[ObjectPtr::<Actor>::from_id(id)].has_no_components() => {
                return Ok(());
            }
            (_, Part::Actor) => origin::lost_components(heap, ObjectPtr::from_id(id)),
            (_, Part::Level) => {
                let level = ObjectPtr::<Level>::from_id(id);
                let gone = heap[level].placed_actors.iter().filter(|it| !heap.is_valid(it.1));
                let saved = gone.filter(|it| origin::is_saved_in_design(heap, level, it.0));
                saved.copied().collect()
            }
            (_, Part::World | Part::GameInstance) => Vec::new(),
        };
        self.owners.push(id);
        let stays_away = |it: &(SubobjectKey, _)| self.destroyed.contains(&(entry, it.0));
        let lost: Vec<_> = lost.into_iter().filter(|it| !stays_away(it)).collect();
        self.changes.bring_back(id, &lost).map(drop)
    }

    pub(super) fn refer_to(&mut self, entry: u32, id: ObjectId) {
        self.loader.links[entry as usize] = Link::Object(id, self.changes.heap.class_of(id));
        self.fates[entry as usize] = Fate::Found;
    }

    fn link_outside(&mut self, entry: u32, owner: Option<ObjectId>) -> Result<()> {
        let given = self.handles.and_then(|it| it.get(entry as usize)).map(|it| it.id());
        let found = match owner {
            Some(owner) => self.search(entry, owner),
            None => given.filter(|&it| self.changes.heap.is_valid(it)),
        };
        match (found, given) {
            (Some(id), _) => self.refer_to(entry, id),
            (None, Some(dead)) => {
                let path = self.file.name(entry).filter(|_| owner.is_none());
                self.note_absent(entry, dead, path.map(str::to_owned));
            }
            (None, None) => return self.link_absent(entry),
        }
        Ok(())
    }

    fn link_attached(&mut self, entry: u32, owner: ObjectId) -> Result<()> {
        let path = self.file.class_path(entry);
        let found = self.loader.find_type_in(Some(self.changes.heap), path, false)?;
        let system = found.and_then(|body| {
            let system = SavedStateEntry::all().iter().find(|it| (it.ty)() == body.ty());
            let message = || format!("`{body}` is no saved state; register it with `saved_state!`");
            system.ok_or_else(|| Error::new(ErrorKind::NotFound, message()))
        });
        match system {
            Ok(_) if !self.restored.has_slot_of(owner) => {
                return Err(damaged("its owner is not saved"));
            }
            Ok(system) => self.attached.push((entry, system)),
            Err(why) => self.keep(entry, NoteKind::UnknownType, why)?,
        }
        Ok(())
    }

    /// Today's class of the entry. The outer error is one that ends the restore.
    #[inline]
    pub(super) fn class(&mut self, entry: u32) -> Result<Result<&'static ClassInfo>> {
        let sort = self.file.sort(entry);
        if let Some(Ok(known)) = self.classes[sort] {
            return Ok(Ok(known));
        }
        let path = self.file.class_path(entry);
        let found = self.loader.find_type_in(Some(self.changes.heap), path, true)?;
        let found =
            found.map(|body| ClassInfo::of(body.as_class().expect("a class was asked for")));
        Ok(self.classes[sort].insert(found).clone())
    }

    pub(super) fn template(&mut self, entry: u32) -> Result<Template> {
        let (sort, heap) = (self.file.sort(entry), &mut *self.changes.heap);
        let Some(path) = self.file.template_path(entry) else { return Ok(Template::None) };
        if let Some(known) = &self.templates[sort] {
            return Ok(known.clone());
        }
        heap.load_imports(&mut std::iter::once(path), self.options)?;
        let template = match origin::find_template(heap, path, self.loader.redirects) {
            Some(template) => Template::Found(template),
            None if !origin::is_lasting(heap, path) => Template::Temporary,
            None => {
                let message = format!(
                    "no object has the path `{}`; mount or load its package first, or add a redirect",
                    excerpt(path)
                );
                Template::Missing(Error::new(ErrorKind::NotFound, message))
            }
        };
        Ok(self.templates[sort].insert(template).clone())
    }
}

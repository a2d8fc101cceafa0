//! What a restore does to the heap before it knows that it will succeed, and taking that back.

use foldhash::{HashMap, HashSet};

use super::class::{ClassInfo, Part};
use super::origin;
use crate::heap::{
    CopyMap, ObjectFlags, Purpose, SubobjectKey, check_object_name, is_generated_name,
};
use crate::reflect::ValueMut;
use crate::serial::LoadOptions;
use crate::serial::loader::Loader;
use crate::world::{Level, identity, join, level};
use crate::{Heap, Name, NewObject, Object, ObjectId, ObjectPtr, Result};

/// The name and the key that a live object had.
struct Identity {
    id: ObjectId,
    stored: Option<Name>,
    on_demand: Option<Name>,
    key: SubobjectKey,
}

pub(super) struct Changes<'h> {
    pub(super) heap: &'h mut Heap,
    /// New objects, each after its Outer, without what they were made with.
    made: Vec<ObjectId>,
    previous: Vec<Identity>,
    /// Inherited objects that are to end, and whose keys others have taken.
    pub(super) leaving: Vec<ObjectId>,
    /// Inherited objects that have yet to be [renamed](Self::rename), and meanwhile give up their names.
    pub(super) yielding: HashSet<ObjectId>,
    /// The new handle of each object that has come back, or that is kept as data.
    pub(super) returned: HashMap<ObjectId, ObjectId>,
}

impl Drop for Changes<'_> {
    fn drop(&mut self) {
        let heap = &mut *self.heap;
        // As garbage, so that those whose hooks have run get their destruction hooks too.
        while let Some(id) = self.made.pop() {
            let Some(values) = heap.object(id) else { continue };
            values.for_each_handle(&mut |child, _| {
                self.made.extend((heap.raw_outer(child) == id).then_some(child));
            });
            heap.retire(id);
        }
        for Identity { id, stored, on_demand, key } in self.previous.drain(..).rev() {
            heap.keeping_inner_paths(id, |heap| {
                heap.clear_name(id);
                stored.into_iter().for_each(|name| heap.place(id, heap.raw_outer(id), Some(name)));
                on_demand.into_iter().for_each(|name| heap.set_on_demand_name(id, name));
            });
            heap.take_key(id, key);
        }
    }
}

impl<'h> Changes<'h> {
    pub(super) fn new(heap: &'h mut Heap) -> Self {
        let (made, previous, leaving, yielding, returned) = Default::default();
        Self { heap, made, previous, leaving, yielding, returned }
    }

    /// Makes the changes final, and returns the new objects.
    pub(super) fn commit(&mut self) -> Vec<ObjectId> {
        self.previous.clear();
        std::mem::take(&mut self.made)
    }

    fn remember(&mut self, id: ObjectId) {
        let heap = &*self.heap;
        let (stored, on_demand) = (heap.raw_name(id), heap.on_demand_name(id));
        self.previous.push(Identity { id, stored, on_demand, key: heap.raw_key(id) });
    }

    /// Whether a live object gives up a name or a key that the save has for another. Then it was made
    /// since the save, and is about to go.
    pub(super) fn yields(&self, id: ObjectId) -> bool {
        !self.heap.raw_outer(id).is_null()
            && ClassInfo::of_object(self.heap, id).is_saved
            && (!origin::is_inherited(self.heap, id) || self.leaving.last() == Some(&id))
    }

    /// Tries to leave `name` free in `outer`.
    fn free_name(&mut self, outer: ObjectId, name: Name) -> bool {
        let Some(holder) = self.heap.child(outer, name) else { return true };
        let yields = self.yields(holder) || self.yielding.contains(&holder);
        if yields {
            self.remember(holder);
            self.heap.clear_name(holder);
        }
        yields
    }

    fn set_name(&mut self, id: ObjectId, name: Name) {
        self.heap.clear_name(id);
        match is_generated_name(name, self.heap.class_of(id)) {
            true => self.heap.set_on_demand_name(id, name),
            false => self.heap.place(id, self.heap.raw_outer(id), Some(name)),
        }
    }

    fn set_key(&mut self, id: ObjectId, key: SubobjectKey) {
        match self.heap.keyed_child(self.heap.raw_outer(id), key) {
            None => self.heap.init_key(id, key),
            Some(holder) if holder != id && self.yields(holder) => {
                self.remember(holder);
                self.heap.take_key(id, key);
            }
            Some(_) => {}
        }
    }

    /// Gives a live object the name and the key that the save has for it.
    pub(super) fn identify(
        &mut self,
        id: ObjectId,
        name: Option<&str>,
        key: SubobjectKey,
        loader: &mut Loader<'_>,
    ) -> Result<()> {
        let is_new = |name: &&str| self.heap.shown_name(id).text() != *name;
        let name = name.filter(is_new).map(|name| checked_name(name, loader)).transpose()?;
        if name.is_none() && self.heap.raw_key(id) == key {
            return Ok(());
        }
        self.remember(id);
        if let Some(name) = name.filter(|&name| self.free_name(self.heap.raw_outer(id), name)) {
            self.set_name(id, name);
        }
        self.set_key(id, key);
        Ok(())
    }

    /// Gives an inherited object this name, which any holder loses.
    pub(super) fn rename(&mut self, id: ObjectId, name: Option<Name>) {
        let outer = self.heap.raw_outer(id);
        self.yielding.remove(&id);
        if self.heap.raw_name(id).map(|it| it.as_str()) == name.map(|it| it.as_str()) {
            return;
        }
        if let Some(holder) = name.and_then(|it| self.heap.child(outer, it)).filter(|&it| it != id)
        {
            self.remember(holder);
            self.heap.clear_name(holder);
        }
        self.remember(id);
        self.heap.keeping_inner_paths(id, |heap| heap.place(id, outer, name));
        self.heap.set_flags(id, ObjectFlags::WAS_RENAMED, true);
    }

    fn create(&mut self, request: NewObject<Object>, part: Part) -> Result<ObjectId> {
        let id = self.heap.create(request)?.id();
        self.made.push(id);
        match part {
            Part::World => identity::note_world(self.heap, ObjectPtr::from_id(id)),
            Part::Level => {
                join::repair_level(self.heap, ObjectPtr::from_id(id));
                identity::note_design(self.heap, ObjectPtr::from_id(id));
            }
            _ => {}
        }
        Ok(id)
    }

    /// Makes an object with this name and key. The inner error says why its class cannot be there.
    pub(super) fn make(
        &mut self,
        mut request: NewObject<Object>,
        info: &ClassInfo,
        outer: Option<ObjectId>,
        name: Option<&str>,
        key: SubobjectKey,
        loader: &mut Loader<'_>,
    ) -> Result<Result<ObjectId>> {
        let name = name.map(|name| checked_name(name, loader)).transpose()?;
        let mut name = name.filter(|&name| self.free_name(outer.unwrap_or_default(), name));
        // The soft references inside a copy hold the path that it has while it is made.
        let has_inner_paths = matches!(info.part, Part::World | Part::Level);
        if let Some(name) =
            name.take_if(|it| has_inner_paths || !is_generated_name(*it, info.class))
        {
            request = request.name(name);
        }
        Ok(self.create(request, info.part).inspect(|&id| {
            name.into_iter().for_each(|name| self.set_name(id, name));
            self.set_key(id, key);
        }))
    }

    /// Makes the root of a load that has no existing one. It takes no other object's name or key.
    pub(super) fn make_root(
        &mut self,
        info: &ClassInfo,
        template: Option<ObjectId>,
        name: Option<&str>,
        key: Option<SubobjectKey>,
        options: &LoadOptions,
    ) -> Result<ObjectId> {
        let outer = options.outer.unwrap_or(self.heap.transient);
        if let Some(level) = self.heap.cast::<Level>(outer) {
            level::check_is_open(self.heap, level)?;
        }
        let is_usable = |&name: &Name| {
            !is_generated_name(name, info.class) && self.heap.child(outer, name).is_none()
        };
        let saved = name.and_then(|name| check_object_name(name).ok()).filter(is_usable);
        let request = NewObject::<Object>::of(info.class).outer(outer).without_joining();
        let request = template.into_iter().fold(request, NewObject::template);
        let request = options.name.or(saved).into_iter().fold(request, NewObject::name);
        let id = self.create(request, info.part)?;
        key.into_iter().for_each(|key| self.heap.init_key_if_free(id, key));
        Ok(id)
    }

    /// Gives `owner` new copies in place of these inherited children.
    pub(super) fn replace(&mut self, owner: ObjectId, old: &[ObjectId]) -> Result<()> {
        let lost: Vec<_> = old.iter().map(|&id| (self.heap.raw_key(id), id)).collect();
        for &(key, id) in &lost {
            self.remember(id);
            self.heap.clear_name(id);
            self.heap.take_key(id, SubobjectKey::from_bits(!key.to_bits()));
        }
        self.leaving.extend(old);
        self.bring_back(owner, &lost).map(drop)
    }

    /// Gives `owner` new copies of children of its archetype, each given by its key and the handle
    /// that its last copy had. Returns the first, if the archetype has it.
    pub(super) fn bring_back(
        &mut self,
        owner: ObjectId,
        lost: &[(SubobjectKey, ObjectId)],
    ) -> Result<Option<ObjectId>> {
        let heap = &mut *self.heap;
        let Some(archetype) = lost.first().and_then(|_| heap.existing_archetype(owner)) else {
            return Ok(None);
        };
        let source = |it: &(_, _)| heap.keyed_child(archetype, it.0).map(ObjectPtr::<Object>::from);
        let mut objects: Vec<_> = lost.iter().filter_map(source).collect();
        if objects.is_empty() {
            return Ok(None);
        }
        let mut map = CopyMap::between(heap, archetype, owner);
        let (value, purpose) = (ValueMut::new(&mut objects), Purpose::Instance);
        let (copied, made) =
            heap.created_by(|heap| heap.copy_owned_objects(value, false, owner, purpose, &mut map));
        self.made.extend(made.into_iter().filter(|&id| heap.raw_outer(id) == owner));
        copied?;
        for &(key, old) in lost.iter().filter(|it| !it.1.is_null()) {
            self.returned.extend(heap.keyed_child(owner, key).map(|new| (old, new)));
        }
        Ok(heap.keyed_child(owner, lost[0].0))
    }
}

pub(super) fn checked_name(name: &str, loader: &mut Loader<'_>) -> Result<Name> {
    // An object from Unreal may have spaces in its name, which a new one cannot.
    loader.budget.name(name).and_then(|_| check_object_name(&name.replace(' ', "_")))
}

//! Copying an object with all that it owns: the work behind templates, `duplicate` and pasting.
//!
//! No hook runs until every copy is whole, and a failure frees them all again. Nothing here recurses
//! over objects.

use foldhash::HashSet;

use super::instantiable::check_is_instantiable;
use super::naming::check_within;
use super::{CopyMap, Heap, ObjectFlags};
use crate::reflect::{Class, Copying, Hold, ObjectId, Property, PropertyFlags, Value, ValueMut};
use crate::{Name, Result};

/// How copies relate to their sources.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// New objects, whose sources become their templates.
    Instance,
    /// The subobjects of a class default object.
    DefaultObject,
    /// Equals of their sources, with the same templates.
    Duplicate,
}

#[derive(Clone, Copy)]
pub(crate) struct Copied {
    pub(super) source: ObjectId,
    pub(crate) copy: ObjectId,
}

/// Whether a reference owns its target. `instanced` says that a property around the value does.
pub(crate) fn is_inline(hold: Hold, instanced: bool) -> bool {
    hold == Hold::Instanced || (instanced && hold == Hold::Strong)
}

impl Property {
    /// Whether a duplicate or an instance gets this property from its source.
    pub(crate) fn is_copied(&self) -> bool {
        !self.flags().intersects(PropertyFlags::TRANSIENT | PropertyFlags::DUPLICATE_TRANSIENT)
    }
}

/// Copies in the making. They point at the sources until [`Self::finish`], and are freed without it.
pub(super) struct Instancing<'a> {
    heap: &'a mut Heap,
    purpose: Purpose,
    map: &'a mut CopyMap,
    /// Each comes after its Outer.
    made: Vec<Copied>,
    /// The map had no copies before, so those in it have no children but the ones made here.
    is_all_new: bool,
    /// The copies whose keys a sibling may have. They get them last, if they are free.
    contested: Vec<Copied>,
    /// Objects that were found to be inside nothing that is copied, so far.
    outside: HashSet<ObjectId>,
    /// The buffer of [`Self::copy_if_inside`].
    chain: Vec<ObjectId>,
}

impl Drop for Instancing<'_> {
    fn drop(&mut self) {
        self.made.iter().rev().for_each(|it| self.heap.discard(it.copy));
    }
}

impl<'a> Instancing<'a> {
    /// What `map` has a copy of is not copied again. It gets the new copies too.
    pub(super) fn new(heap: &'a mut Heap, purpose: Purpose, map: &'a mut CopyMap) -> Self {
        let (made, contested, outside, chain) = Default::default();
        Self { heap, purpose, is_all_new: map.is_empty(), map, made, contested, outside, chain }
    }

    /// Makes an object of `class` in `outer`, with the values that it shares with `source`. It is a
    /// new member of `outer`, and so has a key of its own.
    pub(super) fn copy_as(
        &mut self,
        source: ObjectId,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<()> {
        let copy = self.make(source, class, outer, name)?.copy;
        self.heap.init_key_from_name(copy);
        Ok(())
    }

    /// [`Self::copy_as`] and [`Self::finish`]. The copy of `source` comes first.
    pub(super) fn copy_one(
        mut self,
        source: ObjectId,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<Vec<Copied>> {
        self.copy_as(source, class, outer, name)?;
        self.finish()
    }

    fn make(
        &mut self,
        source: ObjectId,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<Copied> {
        let heap = &mut *self.heap;
        if !class.is_known_plain() {
            check_is_instantiable(class)?;
            check_within(class, heap.class_of(outer))?;
        }
        let mut value = Value::default_of(class.ty());
        let defaults = heap.existing_default_object(class);
        if let Some(defaults) = defaults.and_then(|id| heap.object(id)) {
            value.as_mut().copy_fields(defaults, Copying::Properties)?;
        }
        if defaults != Some(source) {
            let from = heap.object_even_if_garbage(source).expect("the source was checked");
            let from = from.as_struct().and_then(|fields| fields.upcast(class)).unwrap_or(from);
            value.as_mut().copy_fields(from, heap.copying_from(source))?;
        }
        let copy = heap.insert_value(value, outer);
        self.made.push(Copied { source, copy });
        self.map.extend([(source, copy)]);

        heap.place_new(copy, outer, name.filter(|&name| heap.child(outer, name).is_none()));
        if self.purpose == Purpose::DefaultObject {
            heap.set_flags(copy, ObjectFlags::UNLISTED | ObjectFlags::TEMPLATE, true);
        }
        match self.purpose {
            Purpose::Duplicate if !heap.is_default_object(source) => {
                heap.copy_inheritance(source, copy);
            }
            _ => heap.init_template(copy, source),
        }
        Ok(Copied { source, copy })
    }

    /// Copies `source` into `outer` under its own class and name.
    fn make_child(&mut self, source: ObjectId, outer: ObjectId) -> Result<Copied> {
        let name = self.heap.raw_name(source).filter(|_| !self.heap.is_default_object(source));
        self.make(source, self.heap.class_of(source), outer, name)
    }

    /// Copies `target` and the Outers above it, if it is inside something that has a copy. Returns
    /// false if it is not. An inline object is copied even if its key leads to an object.
    fn copy_if_inside(&mut self, target: ObjectId, is_inline: bool) -> Result<bool> {
        if !self.heap.is_valid(target) || self.heap.is_package(target) {
            return Ok(true);
        }
        let mut at = target;
        self.chain.clear();
        let mut outer = loop {
            match self.map.listed(at) {
                Some(copy) if copy == at => return Ok(at == target || !is_inline),
                Some(copy) => break copy,
                None if at.is_null() || self.outside.contains(&at) => {
                    self.outside.extend(&self.chain);
                    return Ok(false);
                }
                None => self.chain.push(at),
            }
            at = self.heap.raw_outer(at);
        };
        while let Some(source) = self.chain.pop() {
            if !(is_inline && source == target)
                && let Some(existing) = self.map.child_in(self.heap, outer, source)
            {
                outer = existing;
                continue;
            }
            let copied = self.make_child(source, outer)?;
            if self.is_all_new {
                self.heap.init_key(copied.copy, self.heap.raw_key(source));
            } else {
                self.contested.push(copied);
            }
            outer = copied.copy;
        }
        Ok(true)
    }

    /// Copies what a value of `owner` owns among its targets, each given with whether it is inline.
    fn copy_targets(&mut self, targets: &[(ObjectId, bool)], owner: ObjectId) -> Result<()> {
        // The inline ones come first, since the others may lie inside them.
        let [inline, others] =
            [true, false].map(|kind| targets.iter().filter(move |it| it.1 == kind));
        for &(target, is_inline) in inline.chain(others) {
            if !self.copy_if_inside(target, is_inline)? && is_inline {
                let copy = self.make_child(target, owner)?.copy;
                self.heap.init_key_from_name(copy);
                self.outside.clear();
            }
        }
        Ok(())
    }

    /// The class default object that `target` is or lies in, if the copy points at it because it got
    /// a property from there: a transient one, or one that the source's class lacks.
    fn inherited_from(
        &self,
        Copied { source, copy }: Copied,
        target: ObjectId,
    ) -> Option<ObjectId> {
        let heap = &*self.heap;
        let defaults = [target, heap.raw_outer(target)]
            .into_iter()
            .find(|&it| heap.is_default_object(it) && heap.class_of(it) == heap.class_of(copy))?;
        let is_copy_of_defaults = source == defaults || heap.is_inside(source, defaults);
        let is_held = || heap.targets_of(defaults).iter().any(|&(held, _)| held == target);
        (!is_copy_of_defaults && is_held()).then_some(defaults)
    }

    /// Copies all that the copies own, points their references at each other, and returns them.
    pub(super) fn finish(self) -> Result<Vec<Copied>> {
        self.finish_with(true)
    }

    /// With `separates_defaults`, each copy gets its own copies of what it inherits from its class
    /// default object. Those are made without it, or two default objects could lead to each other forever.
    fn finish_with(mut self, separates_defaults: bool) -> Result<Vec<Copied>> {
        let (mut next, mut took_outsider) = (0, false);
        let (mut holders, mut inheritors, mut shared) = (Vec::new(), Vec::new(), Vec::new());
        while let Some(&holder) = self.made.get(next) {
            // The copy is read, not the source, so that fields which were reset lead nowhere.
            let mut targets = self.heap.targets_of(holder.copy);
            holders.extend((!targets.is_empty()).then_some(holder.copy));
            self.heap.add_attached_targets(holder.source, &mut targets);
            self.map.reserve(targets.len());
            for (target, is_inline) in targets {
                if separates_defaults && let Some(defaults) = self.inherited_from(holder, target) {
                    inheritors.push((holder.copy, defaults));
                } else if self.copy_if_inside(target, is_inline)? {
                } else if is_inline {
                    let copied = self.make_child(target, holder.copy)?;
                    self.contested.push(copied);
                    took_outsider = true;
                } else {
                    shared.push(target);
                }
            }
            next += 1;
            // What seemed shared may be inside an inline object that had the wrong Outer.
            if next == self.made.len() && std::mem::take(&mut took_outsider) {
                self.outside.clear();
                for target in std::mem::take(&mut shared) {
                    if !self.copy_if_inside(target, false)? {
                        shared.push(target);
                    }
                }
            }
        }
        for &Copied { source, copy } in &self.contested {
            self.heap.init_key_if_free(copy, self.heap.raw_key(source));
        }
        if self.purpose == Purpose::Duplicate {
            // An instance of a sibling follows the duplicate of that sibling.
            for &Copied { copy, .. } in &self.made {
                let template = self.heap.raw_template(copy);
                let moved = self.map.listed(template).filter(|&it| it != template && it != copy);
                moved.into_iter().for_each(|template| self.heap.set_template(copy, template));
            }
        }
        for holder in holders {
            self.heap.point_at_copies(holder, self.map, &|_| true)?;
        }
        let is_instance = self.purpose != Purpose::Duplicate;
        for &Copied { source, copy } in &self.made {
            self.heap.copy_attachment((source, copy), is_instance, self.map);
        }
        inheritors.dedup();
        for (copy, defaults) in inheritors {
            let purpose = match self.purpose {
                Purpose::Duplicate => Purpose::Instance,
                other => other,
            };
            let mut map = CopyMap::between(self.heap, defaults, copy);
            let targets = self.heap.inherited_targets(copy, defaults);
            let mut inner = Instancing::new(self.heap, purpose, &mut map);
            inner.copy_targets(&targets, copy)?;
            self.made.extend(inner.finish_with(false)?);
            self.heap.replace_inherited(copy, &targets, &map)?;
        }
        Ok(std::mem::take(&mut self.made))
    }
}

impl Heap {
    /// What a copy takes from `source`. That of a default object has its transient properties too.
    pub(crate) fn copying_from(&self, source: ObjectId) -> Copying {
        if self.is_unlisted(source) { Copying::Properties } else { Copying::Duplicate }
    }

    /// What a valid object refers to, each with whether it is inline there.
    fn targets_of(&self, id: ObjectId) -> Vec<(ObjectId, bool)> {
        let mut targets = Vec::new();
        if let Some(values) = self.object(id) {
            self.for_each_target(values, &mut |id, hold| {
                targets.push((id, hold == Hold::Instanced))
            });
        }
        targets
    }

    /// Those targets of `id` that `archetype` has too.
    fn inherited_targets(&self, id: ObjectId, archetype: ObjectId) -> Vec<(ObjectId, bool)> {
        let inherited: HashSet<_> = self.targets_of(archetype).iter().map(|it| it.0).collect();
        let mut targets = self.targets_of(id);
        targets.retain(|(target, _)| inherited.contains(target));
        targets
    }

    fn replace_inherited(
        &mut self,
        id: ObjectId,
        targets: &[(ObjectId, bool)],
        map: &CopyMap,
    ) -> Result<()> {
        let inherited: HashSet<_> = targets.iter().map(|it| it.0).collect();
        map.give_keys(self);
        self.point_at_copies(id, map, &|target| inherited.contains(&target))
    }

    /// Points those references of `id` that `is_chosen` accepts at the copies of their targets.
    fn point_at_copies(
        &mut self,
        id: ObjectId,
        map: &CopyMap,
        is_chosen: &dyn Fn(ObjectId) -> bool,
    ) -> Result<()> {
        // A look-up by key reads the heap, so it cannot be made while the object is written.
        let found = map.follows_keys().then(|| {
            let targets = self.targets_of(id).into_iter();
            CopyMap::of(targets.filter_map(|(it, _)| Some((it, map.copy_of(self, it)?))))
        });
        let map = found.as_ref().unwrap_or(map);
        self.remap_object(id, &mut |target, _| {
            *target = map.listed(*target).filter(|_| is_chosen(*target)).unwrap_or(*target);
        })
    }

    /// Gives a loaded object its own copy of each object that `archetype` owns, and that it still
    /// points at because its file left the property out. A child with the right key that `is_loaded`
    /// is that copy already.
    pub(crate) fn instance_from(
        &mut self,
        id: ObjectId,
        archetype: ObjectId,
        is_loaded: &dyn Fn(&Self, ObjectId) -> bool,
    ) -> Result<()> {
        let targets = self.inherited_targets(id, archetype);
        if targets.is_empty() {
            return Ok(());
        }
        let mut map = CopyMap::between(self, archetype, id);
        let inline = targets.iter().filter(|(_, is_inline)| *is_inline);
        let copies = inline.filter_map(|&(target, _)| Some((target, map.copy_of(self, target)?)));
        map.extend(Vec::from_iter(copies.filter(|&(_, copy)| is_loaded(self, copy))));

        let mut instancing = Instancing::new(self, Purpose::Instance, &mut map);
        instancing.copy_targets(&targets, id)?;
        let made = instancing.finish()?;
        let replaced = self.replace_inherited(id, &targets, &map);
        self.initialize(made.iter().map(|it| it.copy));
        replaced
    }

    /// Makes `value` into one for `owner`, by pointing it at the copies in `map`. A target that has
    /// none is copied if it is inline, or lies inside an object that has one.
    pub(crate) fn copy_owned_objects(
        &mut self,
        value: ValueMut<'_>,
        instanced: bool,
        owner: ObjectId,
        purpose: Purpose,
        map: &mut CopyMap,
    ) -> Result<()> {
        let made = self.copy_objects_of(value, instanced, owner, purpose, map)?;
        self.initialize_copies(&made, purpose);
        Ok(())
    }

    /// The same without hooks. Returns the new objects.
    pub(crate) fn copy_objects_of(
        &mut self,
        value: ValueMut<'_>,
        instanced: bool,
        owner: ObjectId,
        purpose: Purpose,
        map: &mut CopyMap,
    ) -> Result<Vec<Copied>> {
        let mut targets = Vec::new();
        self.for_each_target(value.as_ref(), &mut |id, hold| {
            targets.push((id, is_inline(hold, instanced)));
        });
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let mut instancing = Instancing::new(self, purpose, map);
        instancing.copy_targets(&targets, owner)?;
        let made = instancing.finish()?;
        self.remap(value, &mut |id, _| *id = map.copy_of(self, *id).unwrap_or(*id)).map(|()| made)
    }
}

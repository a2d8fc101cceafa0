//! Copying an object with all that it owns: the work behind templates and `duplicate`.
//!
//! The copies are made outside the heap first, so a failure leaves the heap as it was. Nothing
//! here recurses over objects.

use foldhash::{HashMap, HashSet};

use super::create::check_is_instantiable;
use super::naming::check_within;
use super::subobject::Recipe;
use super::{Heap, ObjectFlags};
use crate::reflect::{Class, Copying, Hold, ObjectId, Value, trace};
use crate::{Name, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// New objects, whose sources become their templates.
    Instance,
    /// The subobjects of a class default object.
    DefaultObject,
    /// Equals of their sources, with the same templates.
    Duplicate,
}

#[derive(Clone, Copy)]
enum Place {
    Existing(ObjectId),
    /// The copy that this job makes.
    Job(usize),
}

struct Job {
    source: ObjectId,
    class: &'static Class,
    /// Taken out while its references are visited.
    value: Option<Value>,
    outer: Place,
    name: Option<Name>,
    /// If the source is inside a class default object that is not copied itself, the job that got it
    /// from there.
    heir: Option<usize>,
}

/// A set of objects to copy. Each job comes after that of its Outer.
pub(super) struct Instancing {
    purpose: Purpose,
    jobs: Vec<Job>,
    copies: HashMap<ObjectId, Place>,
    /// Objects that were found to be inside nothing that is copied, so far.
    outside: HashSet<ObjectId>,
}

impl Instancing {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self { purpose, jobs: Vec::new(), copies: HashMap::default(), outside: HashSet::default() }
    }

    /// Treats `existing` as the copy of `source`.
    pub(super) fn assume(&mut self, source: ObjectId, existing: ObjectId) {
        self.copies.insert(source, Place::Existing(existing));
    }

    /// Pairs the children that `copy` has of its own with those of `source`. While both are default
    /// subobjects, does the same for their owners.
    fn assume_kin(&mut self, heap: &Heap, source: ObjectId, copy: ObjectId) {
        let owners = |&(source, copy): &(ObjectId, ObjectId)| {
            heap.owner_of_subobject(source).zip(heap.owner_of_subobject(copy))
        };
        for (source, copy) in std::iter::successors(Some((source, copy)), owners) {
            let subobjects = Recipe::of(heap.class_of(source)).subobjects().iter();
            let pairs = subobjects.filter_map(|it| it.load(heap, source).zip(it.load(heap, copy)));
            let mut pairs: Vec<_> = pairs.collect();
            trace::for_each_reference(heap.object(copy).expect("an owner is valid"), |child| {
                let template = heap.template_of(child).filter(|&it| heap.raw_outer(it) == source);
                pairs.extend(template.map(|template| (template, child)));
            });
            pairs.retain(|&(from, to)| from != to && heap.is_valid(to));
            for (from, to) in pairs.into_iter().chain([(source, copy)]) {
                if heap.can_stand_for(to, from) {
                    self.assume(from, to);
                }
            }
        }
    }

    /// Plans an object of `class` in `outer`, with the values that it shares with `source`.
    pub(super) fn copy_as(
        &mut self,
        heap: &Heap,
        source: ObjectId,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<()> {
        self.plan(heap, source, class, Place::Existing(outer), name)
    }

    fn plan(
        &mut self,
        heap: &Heap,
        source: ObjectId,
        class: &'static Class,
        outer: Place,
        name: Option<Name>,
    ) -> Result<()> {
        check_is_instantiable(class)?;
        let outer_class = match outer {
            Place::Existing(id) => heap.class_of(id),
            Place::Job(job) => self.jobs[job].class,
        };
        check_within(class, outer_class)?;

        let mut value = Value::default_of(class.ty());
        let defaults = heap.existing_default_object(class);
        if let Some(defaults) = defaults.and_then(|id| heap.object(id)) {
            value.as_mut().copy_fields(defaults, Copying::Properties)?;
        }
        if heap.class_of(source) != class {
            point_at_source(heap, &mut value, class, source)?;
        }
        if defaults != Some(source) {
            let from = heap.object_even_if_garbage(source).expect("the source was checked");
            let from = from.as_struct().and_then(|fields| fields.upcast(class)).unwrap_or(from);
            value.as_mut().copy_fields(from, heap.copying_from(source))?;
        }
        let heir = self.heir_of(heap, source, outer);
        if let Some(heir) = heir.map(|job| &self.jobs[job]) {
            point_at_source(heap, &mut value, heir.class, heir.source)?;
        }
        self.copies.insert(source, Place::Job(self.jobs.len()));
        self.jobs.push(Job { source, class, value: Some(value), outer, name, heir });
        Ok(())
    }

    fn heir_of(&self, heap: &Heap, source: ObjectId, outer: Place) -> Option<usize> {
        let Place::Job(at) = outer else { return None };
        let (owner, from) = (&self.jobs[at], heap.raw_outer(source));
        let is_heir =
            || from != owner.source && heap.existing_default_object(owner.class) == Some(from);
        owner.heir.or_else(|| is_heir().then_some(at))
    }

    /// A source has one copy only, so where an earlier job has taken a transient subobject from the
    /// class default object, this leaves the property empty for `add_default_subobjects`.
    fn forgo_taken_subobjects(&mut self, heap: &Heap, job: usize) {
        let Job { source, class, ref mut value, .. } = self.jobs[job];
        for subobject in Recipe::of(class).subobjects().iter().filter(|it| !it.is_copied()) {
            let child = heap.existing_default_object(class).and_then(|it| subobject.load(heap, it));
            if !heap.is_unlisted(source)
                && child.is_some_and(|child| self.copies.contains_key(&child))
                && let Some(body) = value.as_mut().and_then(|value| value.as_mut().as_struct())
                && let Some(mut field) = body.get(subobject.property)
            {
                field.reset();
            }
        }
    }

    /// Plans `target` and the Outers above it, if it is inside something that is copied.
    pub(super) fn plan_if_inside(&mut self, heap: &Heap, target: ObjectId) -> Result<bool> {
        let mut chain = Vec::new();
        let mut at = target;
        while !self.copies.contains_key(&at) {
            if at.is_null() || self.outside.contains(&at) {
                self.outside.extend(chain);
                return Ok(false);
            }
            chain.push(at);
            at = heap.raw_outer(at);
        }
        for source in chain.into_iter().rev() {
            self.plan(
                heap,
                source,
                heap.class_of(source),
                self.copies[&at],
                heap.raw_name(source),
            )?;
            at = source;
        }
        Ok(true)
    }

    /// Plans all that the planned objects own, and all that those own.
    fn discover(&mut self, heap: &Heap) -> Result<()> {
        let (mut next, mut found, mut shared) = (0, Vec::new(), Vec::new());
        let mut took_outsider = false;
        while next < self.jobs.len() {
            self.forgo_taken_subobjects(heap, next);
            // The copy is read, not the source, so that fields which were reset lead nowhere.
            let value = self.jobs[next].value.as_mut().expect("a planned job has its value");
            heap.visit_targets(value.as_mut(), &mut |id, hold| found.push((id, hold)));
            for (target, hold) in found.drain(..) {
                if !heap.is_valid(target)
                    || heap.is_package(target)
                    || self.plan_if_inside(heap, target)?
                {
                    continue;
                }
                if hold == Hold::Instanced {
                    let name = heap.raw_name(target).filter(|_| !heap.is_default_object(target));
                    self.plan(heap, target, heap.class_of(target), Place::Job(next), name)?;
                    took_outsider = true;
                } else {
                    shared.push(target);
                }
            }
            next += 1;
            // What seemed shared may be inside an instanced object that had the wrong Outer.
            if next == self.jobs.len() && std::mem::take(&mut took_outsider) {
                self.outside.clear();
                for target in std::mem::take(&mut shared) {
                    if !self.plan_if_inside(heap, target)? {
                        shared.push(target);
                    }
                }
            }
        }
        Ok(())
    }

    /// What each copy is made from, in the order of planning.
    pub(super) fn sources(&self) -> impl Iterator<Item = ObjectId> {
        self.jobs.iter().map(|job| job.source)
    }

    /// Puts the copies in the heap, and returns them in the order of planning. No hook runs.
    pub(super) fn finish(&mut self, heap: &mut Heap) -> Result<Vec<ObjectId>> {
        self.discover(heap)?;
        let mut made = Vec::with_capacity(self.jobs.len());
        let resolve = |made: &[ObjectId], place| match place {
            Place::Existing(id) => id,
            Place::Job(job) => made[job],
        };
        for job in &mut self.jobs {
            let outer = resolve(&made, job.outer);
            let id = heap.insert_value(job.value.take().expect("a job is finished once"), outer);
            heap.place_new(id, outer, job.name.filter(|&name| heap.child(outer, name).is_none()));
            if self.purpose == Purpose::DefaultObject {
                heap.set_flags(id, ObjectFlags::UNLISTED | ObjectFlags::TEMPLATE, true);
            }
            let template = match self.purpose {
                Purpose::Duplicate if !heap.is_default_object(job.source) => {
                    heap.template_of(job.source)
                }
                _ => Some(job.source),
            };
            template.into_iter().for_each(|template| heap.set_template(id, template));
            made.push(id);
        }
        let remapped = made.iter().try_for_each(|&id| {
            heap.remap_object(id, &mut |target, _| {
                *target = self.copies.get(target).map_or(*target, |&place| resolve(&made, place));
            })
        });
        if let Err(error) = remapped {
            made.iter().rev().for_each(|&id| heap.discard(id));
            return Err(error);
        }
        Ok(made)
    }
}

/// `value` has come from the default object of `class`, for a copy of `source`. Points its references
/// to that object and its subobjects at `source` and its own, which the copies will replace.
fn point_at_source(
    heap: &Heap,
    value: &mut Value,
    class: &'static Class,
    source: ObjectId,
) -> Result<()> {
    let Some(defaults) = heap.existing_default_object(class) else { return Ok(()) };
    let copied = Recipe::of(class).subobjects().iter().filter(|it| it.is_copied());
    let pairs = copied.filter_map(|it| it.load(heap, defaults).zip(it.load(heap, source)));
    let pairs: HashMap<_, _> = pairs.chain([(defaults, source)]).collect();
    heap.remap(value.as_mut(), &mut |id, _| *id = pairs.get(id).copied().unwrap_or(*id))
}

impl Heap {
    /// What a copy takes from `source`. Defaults have no passing state to leave behind.
    pub(crate) fn copying_from(&self, source: ObjectId) -> Copying {
        if self.is_unlisted(source) { Copying::Properties } else { Copying::Duplicate }
    }

    /// Whether every reference that may point at `original` may point at `other` too.
    pub(crate) fn can_stand_for(&self, other: ObjectId, original: ObjectId) -> bool {
        self.class_of(other).is_a(self.class_of(original))
    }

    /// Gives a loaded object its own copy of each object that `archetype` owns, and that it still
    /// points at because its file left the property out.
    pub(crate) fn instance_from(&mut self, id: ObjectId, archetype: ObjectId) -> Result<()> {
        let (mut inherited, mut held) = (HashSet::default(), Vec::new());
        let Some(mut values) = self.object(archetype).map(Value::from) else { return Ok(()) };
        self.visit_targets(values.as_mut(), &mut |target, _| inherited.extend([target]));
        if !self.is_valid(id) {
            return Ok(());
        }
        self.remap_object(id, &mut |target, hold| {
            held.extend(inherited.get(target).map(|it| (*it, hold)))
        })?;

        let mut instancing = Instancing::new(Purpose::Instance);
        if !held.is_empty() {
            instancing.assume_kin(self, archetype, id);
        }
        for (target, hold) in held {
            let is_open = self.is_valid(target) && !self.is_package(target);
            if is_open && !instancing.plan_if_inside(self, target)? && hold == Hold::Instanced {
                instancing.copy_as(
                    self,
                    target,
                    self.class_of(target),
                    id,
                    self.raw_name(target),
                )?;
            }
        }
        let made = instancing.finish(self)?;
        let remapped =
            self.remap_object(id, &mut |handle, _| match instancing.copies.get(handle) {
                Some(&Place::Job(job)) if inherited.contains(handle) => *handle = made[job],
                Some(&Place::Existing(copy)) if inherited.contains(handle) => *handle = copy,
                _ => {}
            });
        self.initialize(&made);
        remapped
    }
}

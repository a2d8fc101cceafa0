//! Passing an edit of a class default or a template on to its instances.

use foldhash::{HashMap, HashSet};

use super::apply::notify;
use super::compare::equal_objects;
use super::inline::{self, inline_objects};
use super::route::{self, Step};
use super::rules::fields_of;
use crate::Result;
use crate::heap::{ChangeCause, CopyMap, Heap, ObjectFlags, Purpose};
use crate::reflect::{ObjectId, Property, PropertyFlags, Struct, Value, ValueRef, View, registry};

/// Objects by their archetype.
type Instances = HashMap<ObjectId, Vec<ObjectId>>;

/// One value that has been replaced in an object.
pub(super) struct Change {
    pub(super) object: ObjectId,
    pub(super) route: Vec<Step>,
    pub(super) instanced: bool,
    pub(super) old: Value,
    pub(super) new: Value,
}

/// Whether any object may derive from this one. A subobject of an archetype is one too.
pub(super) fn may_have_instances(heap: &Heap, object: ObjectId) -> bool {
    let marks = ObjectFlags::DEFAULT_OBJECT | ObjectFlags::HAS_INSTANCES;
    heap.flags(object).intersects(marks)
        || heap.outers(object).any(|outer| heap.flags(outer).intersects(marks))
}

/// Makes the same change in every object that derives from the changed one and had the old value.
pub(super) fn propagate(heap: &mut Heap, change: Change) -> Result<()> {
    let instances = instances_by_archetype(heap, &change);
    let (mut pending, mut changed) = (vec![change], Vec::new());
    while let Some(change) = pending.pop() {
        for &instance in instances.get(&change.object).into_iter().flatten() {
            let (first, mut route) = (pending.len(), change.route.clone());
            let values = (change.old.as_ref(), change.new.as_ref());
            let (archetype, instances, made) = (change.object, &instances, &mut pending);
            Follower { archetype, instance, instances, made }.follow(
                heap,
                &mut route,
                change.instanced,
                values,
            )?;
            if pending.len() > first {
                changed.push((instance, change.route.clone()));
            }
        }
    }
    let mut inline = HashMap::default();
    for (mut object, mut route) in changed {
        // Those that own it inline hear of it too, as they do of an edit.
        loop {
            notify(heap, object, &route, ChangeCause::Propagation);
            let owner = heap.raw_outer(object);
            let held = inline.entry(owner).or_insert_with(|| routes_to_inline_objects(heap, owner));
            let Some(start) = held.get(&object) else { break };
            (object, route) = (owner, [&start[..], &route].concat());
        }
    }
    Ok(())
}

fn routes_to_inline_objects(heap: &Heap, owner: ObjectId) -> HashMap<ObjectId, Vec<Step>> {
    let mut routes = HashMap::default();
    let owns = |it: &Property| it.flags().contains(PropertyFlags::INSTANCED);
    if let Some(object) = heap.object(owner) {
        route::each_leaf(object, &mut Vec::new(), &mut |route, leaf| {
            if let View::Object(id) = leaf.view()
                && route.iter().filter_map(Step::property).any(owns)
            {
                routes.insert(id, route.to_vec());
            }
        });
    }
    routes
}

/// One instance, as it follows a change of its archetype.
struct Follower<'a> {
    archetype: ObjectId,
    instance: ObjectId,
    instances: &'a Instances,
    made: &'a mut Vec<Change>,
}

impl Follower<'_> {
    fn follow(
        &mut self,
        heap: &mut Heap,
        route: &mut Vec<Step>,
        instanced: bool,
        (old, new): (ValueRef<'_>, ValueRef<'_>),
    ) -> Result<()> {
        let Self { archetype, instance, .. } = *self;
        let current = heap.object(instance).and_then(|object| route::read(object, route));
        let Some(current) = current.filter(|_| old != new) else { return Ok(()) };
        let mut map = CopyMap::between(heap, archetype, instance);
        if let Some(kept) = equal_objects(heap, &map, old, current.get(), instanced) {
            let (old, mut new) = (current.get().to_value(), new.to_value());
            let sources = inline_objects(new.as_ref(), instanced).into_iter();
            let added = sources.filter(|source| !kept.contains_key(source));
            map.extend(added.filter_map(|it| Some((it, self.early_copy(heap, it)?))));
            map.extend(kept);
            heap.copy_owned_objects(
                new.as_mut(),
                instanced,
                instance,
                Purpose::Instance,
                &mut map,
            )?;
            // An instance that has the new key already, or whose adapter refuses, keeps what it has.
            if inline::write(heap, instance, route, instanced, new.clone(), Some(&map)).is_ok() {
                let route = route.clone();
                self.made.push(Change { object: instance, route, instanced, old, new });
            }
        } else if old.as_struct().is_some() {
            // The instance has changed some fields of the struct, and still follows in the others.
            for ((property, old), (_, new)) in fields_of(old).into_iter().zip(fields_of(new)) {
                let instanced = instanced || property.flags().contains(PropertyFlags::INSTANCED);
                route.push(Step::Property(property));
                self.follow(heap, route, instanced, (old.unboxed(), new.unboxed()))?;
                route.pop();
            }
        }
        Ok(())
    }

    /// The instance has a copy of a new child already if a reference to that child came first.
    fn early_copy(&self, heap: &Heap, child: ObjectId) -> Option<ObjectId> {
        let copies = self.instances.get(&child)?;
        copies.iter().copied().find(|&copy| heap.raw_outer(copy) == self.instance)
    }
}

/// The objects that may follow `change`, by the archetype that gave them its property.
fn instances_by_archetype(heap: &mut Heap, change: &Change) -> Instances {
    let top = change.object;
    let owner = change.route.first().and_then(Step::property).and_then(|it| it.owner());
    let has_property =
        |heap: &Heap, id| owner.is_none_or(|owner| Struct::is_a(heap.class_of(id), owner));
    let defaults =
        std::iter::once(top).chain(heap.outers(top)).find(|&it| heap.is_default_object(it));
    if let Some(defaults) = defaults {
        // One that was made later would start from its `Default`, and miss this edit.
        let base = heap.class_of(defaults);
        for class in registry().classes().filter(|class| class.is_a(base)) {
            heap.default_object_of(class);
        }
    }
    let archetype_of = |id| {
        // A template of a base class leaves the other properties to the class default.
        let archetype = heap
            .existing_archetype(id)
            .filter(|&it| has_property(heap, it) || !has_property(heap, id));
        archetype.or_else(|| heap.existing_default_object(heap.resolve(id)?).filter(|&it| it != id))
    };
    // The copies that new inline objects have already are needed too.
    let mut pending = inline_objects(change.new.as_ref(), change.instanced);
    pending.push(top);
    let (mut instances, mut seen) = (Instances::default(), HashSet::default());
    let mut asked = HashSet::default();
    while let Some(archetype) = pending.pop() {
        if !asked.insert(archetype) || !may_have_instances(heap, archetype) {
            continue;
        }
        let new = heap.possible_instances(archetype).into_iter().filter(|&id| seen.insert(id));
        new.filter_map(|id| Some((archetype_of(id)?, id))).for_each(|(archetype, id)| {
            instances.entry(archetype).or_default().push(id);
        });
        // Those that an earlier search has found are followed only now.
        pending.extend(instances.get(&archetype).into_iter().flatten());
    }
    instances
}

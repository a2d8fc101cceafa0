//! Passing a change of a class default or a template on to its instances.

use foldhash::{HashMap, HashSet};

use super::Override;
use super::compare::{equal_links, equal_objects};
use super::inline::inline_objects;
use super::list::inline_elements;
use super::path::{self, FieldPath, Path, is_instanced, path_text, shared_fields, starts_with};
use super::snapshot::{Snapshot, apply_change};
use crate::Result;
use crate::heap::{ChangeCause, CopyMap, Heap, PropertyChange, Purpose};
use crate::reflect::{Flow, Handles, Hold, ObjectId, Property, Value, ValueRef, View, registry};

/// One value that has been replaced in an object.
pub(crate) struct BaseChange {
    object: ObjectId,
    path: FieldPath,
    old: Value,
    /// The write went through the barrier, as those of a load or an undo do. So the instances that
    /// are older than it have snapshots, and the others have the new value.
    has_snapshots: bool,
}

impl BaseChange {
    /// For a property that had the value `old` before a load or an undo.
    pub(crate) fn of(object: ObjectId, property: &'static Property, old: ValueRef<'_>) -> Self {
        Self { object, path: vec![property], old: old.unboxed().to_value(), has_snapshots: true }
    }
}

/// What a load or an undo that has changed a base leaves to do for a property of an instance.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Follow,
    /// It has been given its value together with the base.
    Settled,
    /// It did not follow the change that is undone or redone.
    Unaffected,
}

type ReachOf<'a> = &'a dyn Fn(&Heap, ObjectId, &Property) -> Reach;

struct Propagation<'a> {
    heap: &'a mut Heap,
    reach_of: ReachOf<'a>,
    pending: Vec<BaseChange>,
    /// The instances that have followed, each with where.
    changed: Vec<(ObjectId, FieldPath)>,
    /// The same, and those that have only got a mark.
    reached: Vec<ObjectId>,
    /// The inline objects that the bases have lost.
    dropped: Vec<ObjectId>,
}

impl Heap {
    /// Runs `write`, which changes the object at `path` alone, and has its descendants follow.
    /// Returns those on which `post_edit_change` has run.
    pub(crate) fn write_and_propagate(
        &mut self,
        object: ObjectId,
        path: FieldPath,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<ObjectId>> {
        let old = self.value_at(object, &path).filter(|_| self.may_have_instances(object));
        let Some(old) = old.map(ValueRef::to_value) else {
            return write(self).map(|()| Vec::new());
        };
        if let Some(defaults) = self.enclosing_default_object(object) {
            // One that was made later would start from its `Default`, and miss this edit.
            let base = self.class_of(defaults);
            for class in registry().classes().filter(|class| class.is_a(base)) {
                self.default_object_of(class);
            }
        }
        self.without_snapshot(object, write)?;
        let change = BaseChange { object, path, old, has_snapshots: false };
        self.run_propagation(vec![change], &|_, _, _| Reach::Follow)
    }

    /// Has the descendants of objects follow what a load or an undo has made of those.
    pub(crate) fn propagate(&mut self, mut changes: Vec<BaseChange>, reach_of: ReachOf<'_>) {
        // A list decides which children there are, so it comes before the references to them.
        changes.reverse();
        changes.sort_by_key(|it| is_instanced(&it.path));
        // It fails only for a child that the base's own class could not have made.
        if let Err(error) = self.run_propagation(changes, reach_of) {
            log::error!("an instance cannot follow its template: {error}");
        }
    }

    /// The same for live objects that have been loaded into, each with the values that it had.
    pub(crate) fn propagate_values(
        &mut self,
        objects: &[(ObjectId, &Value)],
        is_in_load: &dyn Fn(ObjectId) -> bool,
    ) {
        let mut changes = Vec::new();
        // Restoring an actor in play says nothing about those that were spawned from it.
        let is_content = |id| self.is_template(id) || self.is_in_named_package(id);
        for &(id, old) in
            objects.iter().filter(|it| self.may_have_instances(it.0) && is_content(it.0))
        {
            let fields = old.as_ref().as_struct().into_iter().flat_map(|it| it.fields());
            let changed = fields.filter(|&(of, old)| {
                of.is_copied() && self.value_at(id, &[of]) != Some(old.unboxed())
            });
            changes.extend(changed.map(|(property, old)| BaseChange::of(id, property, old)));
        }
        self.propagate(changes, &|_, id, _| {
            if is_in_load(id) { Reach::Settled } else { Reach::Follow }
        });
    }

    fn run_propagation(
        &mut self,
        pending: Vec<BaseChange>,
        reach_of: ReachOf<'_>,
    ) -> Result<Vec<ObjectId>> {
        self.defer_collection(|heap| {
            let (since, (changed, reached, dropped)) = (heap.link_clock(), Default::default());
            let mut run = Propagation { heap, reach_of, pending, changed, reached, dropped };
            while let Some(change) = run.pending.pop() {
                run.pass_on(&change)?;
            }
            let Propagation { heap, changed, reached, dropped, .. } = run;
            heap.note_followers(since, &reached);
            dropped.into_iter().for_each(|id| heap.release_instances(id));
            Ok(heap.notify_instances(changed))
        })
    }

    /// An inline object has left a base. The instances of it that stay, such as the duplicates of an
    /// inherited element, keep their values and go over to its own template.
    fn release_instances(&mut self, template: ObjectId) {
        let is_held = |id| self.inline_in(self.raw_outer(id)).contains(&id);
        let mut pending = self.possible_instances(template);
        pending.retain(|&id| self.raw_template(id) == template && is_held(id));
        if pending.is_empty() || is_held(template) {
            return;
        }
        while let Some(id) = pending.pop() {
            pending
                .extend(self.inline_in(id).into_iter().filter(|&it| self.is_inherited_child(it)));
            self.set_template(id, self.raw_template(self.raw_template(id)));
        }
    }

    /// Runs `post_edit_change` on each instance, and on those that own it inline, as an edit does.
    fn notify_instances(&mut self, changed: Vec<(ObjectId, FieldPath)>) -> Vec<ObjectId> {
        let (mut places, mut notified) = (HashMap::default(), Vec::new());
        for (mut id, path) in changed {
            let (mut path, mut property) = (path_text(&path), Some(path[0]));
            loop {
                let cause = ChangeCause::Propagation;
                let change = PropertyChange { path, property, cause, is_only_members: false };
                notified.push(id);
                if self.has_post_edit_change(id) {
                    let run = |heap: &mut Self| heap.run_post_edit_change(id, &change);
                    self.watching_overrides(&mut std::iter::once(id), run);
                }
                let owner = self.raw_outer(id);
                let held = places.entry(owner).or_insert_with(|| self.inline_places(owner));
                let Some((start, first)) = held.get(&id) else { break };
                (id, path, property) = (owner, format!("{start}.{}", change.path), *first);
            }
        }
        notified
    }

    /// Where `owner` holds each of its inline objects: the path, and the first property of that.
    pub(super) fn inline_places(
        &self,
        owner: ObjectId,
    ) -> HashMap<ObjectId, (String, Option<&'static Property>)> {
        let mut places = HashMap::default();
        let Some(object) = self.object(owner) else { return places };
        object.visit::<Handles>(&mut |visit| {
            if visit.hold() == Hold::Instanced
                && let View::Object(id) = visit.value().view()
            {
                places.insert(id, (visit.path(), visit.way().last().and_then(|it| it.property())));
            }
            Flow::Enter
        });
        places
    }
}

impl Propagation<'_> {
    fn pass_on(&mut self, change: &BaseChange) -> Result<()> {
        let (&BaseChange { object: base, has_snapshots, .. }, path) = (change, &change.path);
        let Some(new) = self.heap.value_at(base, path).map(ValueRef::to_value) else {
            return Ok(());
        };
        let values @ (old, new) = (change.old.as_ref(), new.as_ref());
        if old == new {
            return Ok(());
        }
        let staying = HashSet::from_iter(inline_objects(new, is_instanced(path)));
        let left = inline_objects(old, is_instanced(path)).into_iter();
        self.dropped.extend(left.filter(|id| !staying.contains(id)));

        // Each entry holds the old snapshot too, so that no other gets its address.
        let mut snapshots: HashMap<_, (Snapshot, Snapshot)> = HashMap::default();
        for id in self.heap.possible_instances(base) {
            let heap = &*self.heap;
            let snapshot = heap.snapshot_of(id).filter(|_| heap.raw_template(id) == base).cloned();
            let reach = match (self.reach_of)(heap, id, path[0]) {
                // It may have followed without a write, as when both values lead to the instance.
                Reach::Unaffected if heap.has_inherited(id, base, path, new) => Reach::Settled,
                reach => reach,
            };
            // Nothing tells which objects of a Rust class had followed, and which are newer.
            let is_passed_over = has_snapshots
                && (reach == Reach::Unaffected
                    || snapshot.as_ref().map_or_else(|| !heap.has_base(id), |it| !it.is_filled()));
            if is_passed_over || heap.archetype_for(id, path[0]) != Some(base) {
                continue;
            }
            let is_settled = reach == Reach::Settled;
            if !is_settled && heap.shared_length(id, base, path) == path.len() {
                self.reach(id, change, values)?;
            }
            if let Some(old) = snapshot.filter(Snapshot::is_filled) {
                let (_, new) = snapshots.entry((old.address(), is_settled)).or_insert_with(|| {
                    let change =
                        |place: crate::ValueMut<'_>| apply_change(place, values, is_settled);
                    let new = self.heap.changed_snapshot(&old, base, path, change);
                    (old, new)
                });
                self.heap.set_snapshot(id, new.clone());
            }
        }
        Ok(())
    }

    fn reach(&mut self, id: ObjectId, change: &BaseChange, values: Values<'_>) -> Result<()> {
        let (heap, path) = (&mut *self.heap, &change.path);
        let old = heap.value_at(id, path).filter(|_| heap.may_have_instances(id)).map(Value::from);
        let has_base = heap.has_base(id);
        let mut follower = Follower { id, base: change.object, has_base, has_changed: false };
        heap.without_snapshot(id, |heap| follower.follow(heap, &mut path.clone(), values))?;
        self.reached.push(id);
        if follower.has_changed {
            self.changed.push((id, path.clone()));
            let change =
                |old| BaseChange { object: id, path: path.clone(), old, has_snapshots: false };
            self.pending.extend(old.map(change));
        }
        Ok(())
    }
}

/// What a base had, and what it has now.
type Values<'a> = (ValueRef<'a>, ValueRef<'a>);

/// One instance, as it follows a change of its archetype.
#[derive(Clone, Copy)]
struct Follower {
    id: ObjectId,
    base: ObjectId,
    /// Without one it stores no overrides, so its inline objects count by their values.
    has_base: bool,
    has_changed: bool,
}

impl Follower {
    fn follow(
        &mut self,
        heap: &mut Heap,
        path: &mut FieldPath,
        (old, new): Values<'_>,
    ) -> Result<()> {
        let (Self { id, base, has_base, .. }, instanced) = (*self, is_instanced(path));
        let own = heap.value_at(id, path).filter(|_| old != new && !heap.is_marked(id, path));
        let Some(own) = own else { return Ok(()) };
        if let Some(fields) = shared_fields(old, new).and(shared_fields(new, own)) {
            for field in fields {
                let Some(values) = path::read(old, &[field]).zip(path::read(new, &[field])) else {
                    continue;
                };
                path.push(field);
                self.follow(heap, path, values)?;
                path.pop();
            }
            return Ok(());
        }
        let last = heap.last_inherited(id, base, path);
        let mut map = heap.map_for(new, base, id);
        let elements = |value| inline_elements(value, instanced).filter(|_| has_base);
        if let Some((own, last)) =
            elements(own).and_then(|it| Some((it, elements(last.unwrap_or(old))?)))
        {
            let bases = (&last[..], &elements(new).unwrap_or_default()[..]);
            let list = heap.list_override(&own, bases, heap.list_mark(id, path));
            // What the base now does too must stay an override.
            heap.mark_list(id, path, &list);
            let overrides = [Override { path: path.clone(), list: Some(list) }];
            return self.store(heap, path, new, &overrides, map).map(drop);
        }
        if has_base && shared_fields(old, own).is_some() {
            // The payload has another type now, which takes the fields that the two have in common.
            let overrides = self.overrides_in(heap, path, old);
            let kept = self.store(heap, path, new, &overrides, map)?;
            heap.replace_marks(id, path, kept);
            return Ok(());
        }
        let equal = if has_base { equal_links } else { equal_objects };
        let inherited = |value| equal(heap, &map, value, own, instanced);
        let kept = last.into_iter().chain([old]).find_map(inherited);
        if let Some(kept) = kept {
            let staying = HashSet::from_iter(inline_objects(new, instanced));
            map.extend(kept.into_iter().filter(|it| !has_base || staying.contains(&it.0)));
            self.store(heap, path, new, &[], map)?;
        } else if has_base && path.iter().all(|it| it.is_copied()) && inherited(new).is_some() {
            // It has not inherited this value, although nothing would show that any more.
            heap.mark(id, path);
        }
        Ok(())
    }

    /// The overrides at `path` or inside it, from when the base had `old` there.
    fn overrides_in(&self, heap: &Heap, path: Path<'_>, old: ValueRef<'_>) -> Vec<Override> {
        let (Self { id, base, .. }, instanced) = (*self, is_instanced(path));
        let Some(own) = heap.value_at(id, path) else { return Vec::new() };
        let is_marked = heap.is_marked(id, path);
        if let Some(fields) = shared_fields(old, own).filter(|_| !is_marked) {
            let fields = fields.iter().filter(|it| it.is_copied());
            let fields =
                fields.filter_map(|it| Some(([path, &[it]].concat(), path::read(old, &[it])?)));
            return fields.flat_map(|(path, old)| self.overrides_in(heap, &path, old)).collect();
        }
        let list = match inline_elements(own, instanced).zip(inline_elements(old, instanced)) {
            _ if is_marked => None,
            Some((own, old)) => {
                Some(heap.list_override(&own, (&old, &old), heap.list_mark(id, path)))
            }
            None if heap.has_inherited(id, base, path, old) => return Vec::new(),
            None => None,
        };
        vec![Override { path: path.to_vec(), list }]
    }

    /// Gives the instance the base's value with these overrides, and returns those that fit it.
    fn store(
        &mut self,
        heap: &mut Heap,
        path: Path<'_>,
        source: ValueRef<'_>,
        overrides: &[Override],
        map: CopyMap,
    ) -> Result<Vec<Override>> {
        let Self { id, base, has_base, .. } = *self;
        // Only a plain write can have put an instance inside its own template.
        let sources = inline_objects(source, is_instanced(path));
        let is_inside = |&source: &ObjectId| heap.depends_on(source, id);
        let may_be_inside = heap.may_have_instances(id) || !heap.raw_outer(id).is_null();
        if may_be_inside && sources.iter().any(is_inside) {
            return Ok(overrides.to_vec());
        }
        debug_assert!(overrides.iter().all(|it| starts_with(&it.path, path)));
        let built = heap.build((id, base), path, source, overrides, map)?;
        heap.initialize_copies(&built.made, Purpose::Instance);
        if heap.value_at(id, path) == Some(built.value.as_ref()) {
            return Ok(built.overrides);
        }
        for (old, new) in built.map.displaced(heap) {
            if has_base && !heap.raw_template(old).is_null() && self.holds(heap, path, old) {
                heap.carry_overrides(old, new)?;
            }
        }
        self.has_changed = true;
        heap.replace_inline(id, path, built.value, &built.map)?;
        Ok(built.overrides)
    }

    fn holds(&self, heap: &Heap, path: Path<'_>, child: ObjectId) -> bool {
        let own = heap.value_at(self.id, path);
        own.is_some_and(|own| inline_objects(own, is_instanced(path)).contains(&child))
    }
}

//! A stack of steps to undo, or of steps to redo.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::identity::{self, Transition};
use super::record::{Change, Relink, value_of};
use super::timeline::{Author, Timeline};
use crate::Result;
use crate::gc::Collector;
use crate::heap::{Heap, Reach};
use crate::reflect::{ObjectId, Property};
use crate::world::World;

/// What a step has changed in one object. The values are in the timelines of the properties.
#[derive(Default)]
pub(super) struct Changed {
    transition: Option<Transition>,
    relink: Option<Box<Relink>>,
    properties: Vec<&'static Property>,
}

pub(super) struct UndoStep {
    number: u64,
    pub(super) label: String,
    /// By [`Heap::link_clock`].
    pub(super) began_at: u64,
    /// Hooks run in this order, which must not depend on a hash.
    pub(super) objects: BTreeMap<ObjectId, Changed>,
    /// The objects that own changed ones inline. The edit ran their `post_edit_change`, so undo does.
    pub(super) owners: Vec<ObjectId>,
    /// It was refused the last time that it was tried.
    pub(super) was_refused: bool,
}

/// The step has only the instances that there were. Those that are newer must follow its undoing.
pub(super) fn reach(
    (objects, began_at): (&BTreeMap<ObjectId, Changed>, u64),
    is_undo: bool,
    heap: &Heap,
    id: ObjectId,
    property: &Property,
) -> Reach {
    let is_in_step = objects.get(&id).is_some_and(|it| {
        it.relink.is_some()
            || it.transition.is_some_and(|it| it.before.garbage != it.after.garbage)
            || it.properties.iter().any(|&it| std::ptr::eq(it, property))
    });
    // What has happened to an actor in play says nothing about those that were spawned from it.
    let is_in_play =
        |base| heap.typed_outer::<World>(base).is_some() || heap.cast::<World>(base).is_some();
    // One that followed with no write, as it had the value or overrides it, has still seen the change.
    // A redo cannot tell that from a plain write to the base, unless a child got its template by it.
    let has_seen = || {
        let is_relinked = |child| objects.get(&child).is_some_and(|it| it.relink.is_some());
        is_undo || heap.inline_in(id).into_iter().any(is_relinked)
    };
    match is_in_step {
        true => Reach::Settled,
        false if heap.was_linked_before(id, began_at) && has_seen() => Reach::Settled,
        false if heap.was_linked_before(id, began_at) => Reach::Unaffected,
        false if heap.template_of(id).is_some_and(is_in_play) => Reach::Unaffected,
        false => Reach::Follow,
    }
}

impl UndoStep {
    fn bytes(&self) -> usize {
        self.objects.len() * size_of::<(ObjectId, Changed)>()
    }

    fn add_objects(&self, collector: &mut Collector) {
        for (&id, changed) in &self.objects {
            collector.add_even_if_garbage(id);
            changed.relink.iter().for_each(|it| it.add_roots(collector));
            if let Some(transition) = changed.transition {
                collector.add_even_if_garbage(transition.before.outer);
            }
        }
    }

    fn properties(&self) -> impl Iterator<Item = (ObjectId, &'static Property)> {
        self.objects.iter().flat_map(|(&id, it)| it.properties.iter().map(move |&of| (id, of)))
    }
}

#[derive(Default)]
struct Timelines {
    by_object: HashMap<ObjectId, Vec<(&'static Property, Timeline)>>,
    bytes: usize,
}

impl Timelines {
    fn get(&self, id: ObjectId, property: &Property) -> Option<&Timeline> {
        let found = self.by_object.get(&id)?.iter().find(|(of, _)| std::ptr::eq(*of, property));
        found.map(|(_, timeline)| timeline)
    }

    /// Lets `change` work on a timeline, which is kept only while it has entries.
    fn change<R>(
        &mut self,
        id: ObjectId,
        property: &'static Property,
        change: impl FnOnce(&mut Timeline) -> R,
    ) -> R {
        let all = self.by_object.entry(id).or_default();
        let at = all.iter().position(|(of, _)| std::ptr::eq(*of, property)).unwrap_or_else(|| {
            all.reserve_exact(1);
            all.push((property, Timeline::default()));
            all.len() - 1
        });
        let before = all[at].1.bytes();
        let result = change(&mut all[at].1);
        self.bytes = (self.bytes + all[at].1.bytes()).saturating_sub(before);
        if all[at].1.is_empty() {
            all.swap_remove(at);
        }
        if all.is_empty() {
            self.by_object.remove(&id);
        }
        result
    }
}

#[derive(Default)]
pub(super) struct Stack {
    /// The next to be taken back is last.
    pub(super) steps: VecDeque<UndoStep>,
    timelines: Timelines,
    next_number: u64,
}

impl Stack {
    /// The memory of the steps and their saved values.
    pub(super) fn bytes(&self) -> usize {
        self.timelines.bytes + self.steps.iter().map(UndoStep::bytes).sum::<usize>()
    }

    /// The next to be taken back is first.
    pub(super) fn labels(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().rev().map(|step| step.label.as_str())
    }

    /// Reports what all steps need.
    pub(super) fn add_roots(&self, collector: &mut Collector) {
        self.steps.iter().for_each(|step| step.add_objects(collector));
        let timelines = self.timelines.by_object.values().flatten();
        let values = timelines.flat_map(|(_, timeline)| timeline.values_of(None));
        values.for_each(|value| collector.add_reflected(value));
    }

    pub(super) fn add_roots_of(&self, step: &UndoStep, collector: &mut Collector) {
        step.add_objects(collector);
        let timelines = step.properties().filter_map(|(id, of)| self.timelines.get(id, of));
        let values = timelines.flat_map(|timeline| timeline.values_of(Some(step.number)));
        values.for_each(|value| collector.add_reflected(value));
    }

    /// Adds a step with no changes yet.
    pub(super) fn begin(&mut self, label: String, began_at: u64) {
        self.next_number += 1;
        let (number, (objects, owners)) = (self.next_number, Default::default());
        self.steps.push_back(UndoStep {
            number,
            label,
            began_at,
            objects,
            owners,
            was_refused: false,
        });
    }

    /// Adds changes that have just been made to the newest step.
    pub(super) fn extend(&mut self, heap: &Heap, changes: Vec<Change>, owners: Vec<ObjectId>) {
        let Some(step) = self.steps.back_mut() else { return };
        for Change { object, transition, relink, patches } in changes {
            let changed = step.objects.entry(object).or_default();
            changed.relink = match (changed.relink.take(), relink) {
                (Some(earlier), Some(later)) => earlier.then(*later),
                (earlier, later) => earlier.or(later),
            };
            changed.transition = match (changed.transition, transition) {
                (Some(earlier), Some(later)) => earlier.then(later),
                (earlier, later) => earlier.or(later),
            };
            for (property, patch) in patches {
                let Some(now) = value_of(heap, object, property) else { continue };
                let differs = self.timelines.change(object, property, |timeline| {
                    timeline.push(step.number, patch, now);
                    timeline.ends_with(step.number)
                });
                changed.properties.retain(|&known| !std::ptr::eq(known, property));
                changed.properties.extend(differs.then_some(property));
            }
            if changed.transition.is_none()
                && changed.relink.is_none()
                && changed.properties.is_empty()
            {
                step.objects.remove(&object);
            }
        }
        step.owners.extend(owners);
        step.owners.sort_unstable();
        step.owners.dedup();
    }

    /// `author`, who is not a step, is about to write to the object.
    pub(super) fn before_write(&mut self, heap: &Heap, id: ObjectId, author: Author) {
        let known = self.timelines.by_object.get(&id).into_iter().flatten();
        for property in Vec::from_iter(known.map(|&(property, _)| property)) {
            if let Some(now) = value_of(heap, id, property) {
                self.timelines.change(id, property, |it| it.before_write(author, now));
            }
        }
    }

    /// Takes out the newest step, with the changes that take it back, and whether nothing else has
    /// changed its properties since.
    ///
    /// # Errors
    ///
    /// If a later change outside any transaction is in the way. Then the step stays.
    pub(super) fn pop(&mut self, heap: &Heap) -> Result<(UndoStep, Vec<Change>, bool)> {
        let step = self.steps.back().expect("the caller has seen a step");
        let merge = |(id, property): (_, &'static Property)| {
            let Some(now) = value_of(heap, id, property) else { return Ok(None) };
            let merged = self.timelines.change(id, property, |it| it.merge(step.number, now));
            merged.map_err(|error| error.in_field(property.name()).in_object(heap.path_of(id)))
        };
        let merged = step.properties().map(merge).collect::<Result<Vec<_>>>()?;
        let transitions = step.objects.iter().filter_map(|(&id, it)| Some((id, it.transition?)));
        let transitions = identity::rebase(heap, transitions)?;

        let step = self.steps.pop_back().expect("it is still there");
        let is_exact = merged.iter().all(Option::is_none);
        let (mut merged, mut changes) = (merged.into_iter(), Vec::new());
        for (&object, changed) in &step.objects {
            let mut patches = Vec::new();
            for (&of, merged) in changed.properties.iter().zip(&mut merged) {
                let patch = self.timelines.change(object, of, |it| it.pop(step.number, merged));
                patches.push((of, patch));
            }
            changes.push(Change {
                object,
                transition: transitions.get(&object).copied(),
                relink: changed.relink.clone(),
                patches,
            });
        }
        Ok((step, changes, is_exact))
    }

    /// Drops the step at `index`, and leaves its changes as they are.
    pub(super) fn forget(&mut self, index: usize) {
        let Some(step) = self.steps.remove(index) else { return };
        for (id, property) in step.properties() {
            self.timelines.change(id, property, |timeline| timeline.forget(step.number));
        }
    }
}

//! Changes of structure that wait until no processor is running.

use std::any::TypeId;
use std::fmt;

use foldhash::HashSet;

use super::bundle::{Batch, keys_of};
use super::store::{Key, Prototype, Signature};
use super::{Bundle, Entity, Query};
use crate::gc::Collector;

pub(super) type Matcher = fn(&Signature) -> bool;

pub(super) enum Action {
    Spawn(Batch),
    Add(Batch),
    Remove(Vec<Key>),
    Destroy,
    AddAll(Matcher, Prototype),
    RemoveAll(Matcher, Vec<Key>),
    DestroyAll(Matcher),
}

/// Commands of one sort can be applied as one batch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Spawn(TypeId),
    Add(TypeId),
    Remove(TypeId),
    Destroy,
    /// It joins nothing, and nothing moves past it.
    WholeQuery,
}

pub(super) struct Step {
    sort: Sort,
    pub(super) action: Action,
    pub(super) entities: Vec<Entity>,
    /// A prefix of `entities`, as long as `indexed`. Most steps never need it.
    index: HashSet<Entity>,
    indexed: usize,
}

impl Step {
    fn new(sort: Sort, action: Action) -> Self {
        Self { sort, action, entities: Vec::new(), index: HashSet::default(), indexed: 0 }
    }

    fn touches(&mut self, entities: &[Entity]) -> bool {
        if entities.is_empty() {
            return false;
        }
        self.index.extend(&self.entities[self.indexed..]);
        self.indexed = self.entities.len();
        entities.iter().any(|entity| self.index.contains(entity))
    }
}

/// A queue of changes: what a processor asks for, to be applied after its phase.
///
/// The commands for any one entity apply in the order they were given, and one for a whole query
/// comes after all that were given before it and before all the rest. Within those rules, commands
/// of one kind and one bundle type form a batch, in the place of the first. A command for a dead
/// entity is skipped, and counted in
/// [`skipped_commands`](super::EntityManager::skipped_commands).
///
/// Queued fragments keep the objects that they refer to alive.
#[derive(Default)]
pub struct Commands {
    pub(super) steps: Vec<Step>,
}

impl Commands {
    /// Makes an entity. It has no handle until then; an [`OnAdd`](super::OnAdd) observer sees that.
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) {
        let step =
            self.step(Sort::Spawn(TypeId::of::<B>()), &[], || Action::Spawn(Batch::new::<B>()));
        if let Action::Spawn(batch) = &mut step.action {
            batch.push(bundle);
        }
    }

    /// Gives an entity fragments, in place of any that it has of the same types.
    #[track_caller]
    pub fn add<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        let step =
            self.step(Sort::Add(TypeId::of::<B>()), &[entity], || Action::Add(Batch::new::<B>()));
        if let Action::Add(batch) = &mut step.action {
            batch.push(bundle);
        }
    }

    /// Takes from an entity those fragments of `B` that it has.
    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        self.step(Sort::Remove(TypeId::of::<B>()), &[entity], || Action::Remove(keys_of::<B>()));
    }

    /// Destroys an entity.
    pub fn destroy(&mut self, entity: Entity) {
        self.destroy_batch(&[entity]);
    }

    /// Destroys several entities, such as all those of a chunk.
    pub fn destroy_batch(&mut self, entities: &[Entity]) {
        if !entities.is_empty() {
            self.step(Sort::Destroy, entities, || Action::Destroy);
        }
    }

    /// Gives a clone of `bundle` to each entity that matches `Q` when the command applies.
    #[track_caller]
    pub fn add_all<Q: Query>(&mut self, bundle: impl Bundle) {
        self.steps
            .push(Step::new(Sort::WholeQuery, Action::AddAll(Q::matches, Prototype::of(bundle))));
    }

    /// Takes the fragments of `B` from each entity that matches `Q` when the command applies.
    pub fn remove_all<Q: Query, B: Bundle>(&mut self) {
        self.steps.push(Step::new(Sort::WholeQuery, Action::RemoveAll(Q::matches, keys_of::<B>())));
    }

    /// Destroys each entity that matches `Q` when the command applies.
    pub fn destroy_all<Q: Query>(&mut self) {
        self.steps.push(Step::new(Sort::WholeQuery, Action::DestroyAll(Q::matches)));
    }

    /// The number of commands that wait.
    #[must_use]
    pub fn len(&self) -> usize {
        let count = |step: &Step| match &step.action {
            Action::Spawn(batch) => batch.len(),
            _ => step.entities.len().max(1),
        };
        self.steps.iter().map(count).sum()
    }

    /// Whether no command waits.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The step that commands of this sort for `entities` belong in, with the entities added.
    #[inline]
    fn step(&mut self, sort: Sort, entities: &[Entity], action: fn() -> Action) -> &mut Step {
        let at = self.joinable(sort, entities).unwrap_or_else(|| {
            self.steps.push(Step::new(sort, action()));
            self.steps.len() - 1
        });
        let step = &mut self.steps[at];
        step.entities.extend_from_slice(entities);
        step
    }

    /// The last step of this sort, unless a later one has to come before these commands.
    fn joinable(&mut self, sort: Sort, entities: &[Entity]) -> Option<usize> {
        let at = self
            .steps
            .iter()
            .rposition(|step| step.sort == sort || step.sort == Sort::WholeQuery)?;
        let (found, later) = self.steps[at..].split_first_mut()?;
        let is_blocked =
            found.sort == Sort::WholeQuery || later.iter_mut().any(|it| it.touches(entities));
        (!is_blocked).then_some(at)
    }

    pub(super) fn append(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        for step in later.steps {
            let Some(at) = self.joinable(step.sort, &step.entities) else {
                self.steps.push(step);
                continue;
            };
            let known = &mut self.steps[at];
            known.entities.extend(step.entities);
            if let (
                Action::Spawn(batch) | Action::Add(batch),
                Action::Spawn(more) | Action::Add(more),
            ) = (&mut known.action, step.action)
            {
                batch.append(more);
            }
        }
    }

    pub(super) fn report(&self, collector: &mut Collector) {
        for step in &self.steps {
            match &step.action {
                Action::Spawn(batch) | Action::Add(batch) => batch.report(collector),
                Action::AddAll(_, prototype) => prototype.report(collector),
                _ => {}
            }
        }
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").field("len", &self.len()).finish()
    }
}

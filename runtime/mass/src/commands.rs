//! Changes of structure that wait until no processor is running.

use std::any::TypeId;
use std::fmt;

use foldhash::HashSet;
use uobject_core::Collector;

use crate::bundle::{BundleBatch, keys_of};
use crate::store::{FragmentBatch, Key, Signature, report};
use crate::{Bundle, Entity, Query};

pub(crate) type Matcher = fn(&Signature) -> bool;

pub(crate) enum Action {
    Spawn(BundleBatch),
    Add(BundleBatch),
    Remove(Vec<Key>),
    Destroy,
    AddAll(Matcher, FragmentBatch),
    RemoveAll(Matcher, Vec<Key>),
    DestroyAll(Matcher),
}

/// Commands of one kind can be applied as one batch.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CommandKind {
    Spawn(TypeId),
    Add(TypeId),
    Remove(TypeId),
    Destroy,
    /// It joins nothing, and nothing moves past it.
    WholeQuery,
}

/// Commands that are applied as one batch.
pub(crate) struct QueueEntry {
    kind: CommandKind,
    pub(crate) action: Action,
    pub(crate) entities: Vec<Entity>,
    /// A prefix of `entities`, as long as `indexed`. Most entries never need it.
    index: HashSet<Entity>,
    indexed: usize,
}

impl QueueEntry {
    fn new(kind: CommandKind, action: Action) -> Self {
        Self { kind, action, entities: Vec::new(), index: HashSet::default(), indexed: 0 }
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
/// [`skipped_commands`](crate::EntityManager::skipped_commands).
///
/// Queued fragments keep the objects that they refer to alive.
#[derive(Default)]
pub struct Commands {
    pub(crate) entries: Vec<QueueEntry>,
}

impl Commands {
    /// Makes an entity. It has no handle until then; an [`OnAdd`](crate::OnAdd) observer sees that.
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) {
        let entry = self.entry(CommandKind::Spawn(TypeId::of::<B>()), &[], || {
            Action::Spawn(BundleBatch::new::<B>())
        });
        if let Action::Spawn(batch) = &mut entry.action {
            batch.push(bundle);
        }
    }

    /// Gives an entity fragments, in place of any that it has of the same types.
    #[track_caller]
    pub fn add<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        let entry = self.entry(CommandKind::Add(TypeId::of::<B>()), &[entity], || {
            Action::Add(BundleBatch::new::<B>())
        });
        if let Action::Add(batch) = &mut entry.action {
            batch.push(bundle);
        }
    }

    /// Takes from an entity those fragments of `B` that it has.
    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        self.entry(CommandKind::Remove(TypeId::of::<B>()), &[entity], || {
            Action::Remove(keys_of::<B>())
        });
    }

    /// Destroys an entity.
    pub fn destroy(&mut self, entity: Entity) {
        self.destroy_batch(&[entity]);
    }

    /// Destroys several entities, such as all those of a chunk.
    pub fn destroy_batch(&mut self, entities: &[Entity]) {
        if !entities.is_empty() {
            self.entry(CommandKind::Destroy, entities, || Action::Destroy);
        }
    }

    /// Gives a clone of `bundle` to each entity that matches `Q` when the command applies.
    #[track_caller]
    pub fn add_all<Q: Query>(&mut self, bundle: impl Bundle) {
        self.entries.push(QueueEntry::new(
            CommandKind::WholeQuery,
            Action::AddAll(Q::matches, FragmentBatch::prototype(bundle)),
        ));
    }

    /// Takes the fragments of `B` from each entity that matches `Q` when the command applies.
    pub fn remove_all<Q: Query, B: Bundle>(&mut self) {
        self.entries.push(QueueEntry::new(
            CommandKind::WholeQuery,
            Action::RemoveAll(Q::matches, keys_of::<B>()),
        ));
    }

    /// Destroys each entity that matches `Q` when the command applies.
    pub fn destroy_all<Q: Query>(&mut self) {
        self.entries.push(QueueEntry::new(CommandKind::WholeQuery, Action::DestroyAll(Q::matches)));
    }

    /// The number of commands that wait.
    #[must_use]
    pub fn len(&self) -> usize {
        let count = |entry: &QueueEntry| match &entry.action {
            Action::Spawn(batch) => batch.len(),
            _ => entry.entities.len().max(1),
        };
        self.entries.iter().map(count).sum()
    }

    /// Whether no command waits.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entry that commands of this kind for `entities` belong in, with the entities added.
    #[inline]
    fn entry(
        &mut self,
        kind: CommandKind,
        entities: &[Entity],
        action: fn() -> Action,
    ) -> &mut QueueEntry {
        let at = self.joinable(kind, entities).unwrap_or_else(|| {
            self.entries.push(QueueEntry::new(kind, action()));
            self.entries.len() - 1
        });
        let entry = &mut self.entries[at];
        entry.entities.extend_from_slice(entities);
        entry
    }

    /// The last entry of this kind, unless a later one has to come before these commands.
    fn joinable(&mut self, kind: CommandKind, entities: &[Entity]) -> Option<usize> {
        let at = self
            .entries
            .iter()
            .rposition(|entry| entry.kind == kind || entry.kind == CommandKind::WholeQuery)?;
        let (found, later) = self.entries[at..].split_first_mut()?;
        let is_blocked = found.kind == CommandKind::WholeQuery
            || later.iter_mut().any(|it| it.touches(entities));
        (!is_blocked).then_some(at)
    }

    pub(crate) fn append(&mut self, later: Self) {
        if self.is_empty() {
            *self = later;
            return;
        }
        for entry in later.entries {
            let Some(at) = self.joinable(entry.kind, &entry.entities) else {
                self.entries.push(entry);
                continue;
            };
            let known = &mut self.entries[at];
            known.entities.extend(entry.entities);
            if let (
                Action::Spawn(batch) | Action::Add(batch),
                Action::Spawn(more) | Action::Add(more),
            ) = (&mut known.action, entry.action)
            {
                batch.append(more);
            }
        }
    }

    pub(crate) fn report(&self, collector: &mut Collector) {
        for entry in &self.entries {
            match &entry.action {
                Action::Spawn(batch) | Action::Add(batch) => batch.report(collector),
                Action::AddAll(_, prototype) => {
                    report(&prototype.columns, &prototype.shared, collector)
                }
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

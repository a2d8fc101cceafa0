//! Changes of structure that wait until no processor is running.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;
use uobject_core::Collector;
use uobject_core::reflect::{Struct, UStruct};

use crate::bundle::{BundleBatch, keys_of};
use crate::entity::{Reservations, Reserver};
use crate::query::{Matcher, matcher};
use crate::store::{Delay, FragmentBatch, Key, report};
use crate::{Bundle, Entity, Query};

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
/// [`skipped_commands`](crate::EntityManager::skipped_commands). Signals are sent last.
///
/// Queued fragments keep the objects that they refer to alive.
#[derive(Default)]
pub struct Commands {
    pub(crate) entries: Vec<QueueEntry>,
    pub(crate) signals: Vec<(&'static Struct, Entity, Delay)>,
    pub(crate) reserver: Option<Reserver>,
}

impl Commands {
    /// Makes an entity, and gives its handle at once.
    ///
    /// Store the handle, or name it in later commands. It resolves once the queue has been applied,
    /// and never if that is dropped. A queue that no manager has lent gives null.
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let entity = self.reserver.as_mut().map_or(Entity::null(), Reserver::reserve);
        // No earlier command can name the entity, so none keeps this one from joining a batch.
        let entry = self.entry(CommandKind::Spawn(TypeId::of::<B>()), &[], || {
            Action::Spawn(BundleBatch::new::<B>())
        });
        if let Action::Spawn(batch) = &mut entry.action {
            batch.push(bundle);
        }
        entry.entities.push(entity);
        entity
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
            Action::AddAll(matcher::<Q>(), FragmentBatch::prototype(bundle)),
        ));
    }

    /// Takes the fragments of `B` from each entity that matches `Q` when the command applies.
    pub fn remove_all<Q: Query, B: Bundle>(&mut self) {
        self.entries.push(QueueEntry::new(
            CommandKind::WholeQuery,
            Action::RemoveAll(matcher::<Q>(), keys_of::<B>()),
        ));
    }

    /// Destroys each entity that matches `Q` when the command applies.
    pub fn destroy_all<Q: Query>(&mut self) {
        self.entries
            .push(QueueEntry::new(CommandKind::WholeQuery, Action::DestroyAll(matcher::<Q>())));
    }

    /// Wakes an entity for the processors whose trigger is [`OnSignal<S>`](crate::OnSignal).
    pub fn signal<S: UStruct>(&mut self, entity: Entity) {
        self.signal_after::<S>(entity, 0.0);
    }

    /// As [`signal`](Self::signal), once the manager's ticks have added up to `seconds`.
    ///
    /// # Panics
    ///
    /// If `seconds` is negative or not finite.
    #[track_caller]
    pub fn signal_after<S: UStruct>(&mut self, entity: Entity, seconds: f32) {
        match Delay::new(seconds) {
            Ok(delay) => self.signals.push((S::static_struct(), entity, delay)),
            Err(error) => panic!("{error}"),
        }
    }

    /// Has its spawns take their handles from `source`, one after another.
    pub(crate) fn reserving(&mut self, source: &Arc<Reservations>) -> &mut Self {
        if !self.reserver.as_ref().is_some_and(|it| it.is_of(source)) {
            self.reserver = Some(Reserver::new(source, None));
        }
        self
    }

    /// The number of commands that wait.
    #[must_use]
    pub fn len(&self) -> usize {
        self.signals.len() + self.entries.iter().map(|it| it.entities.len().max(1)).sum::<usize>()
    }

    /// Whether no command waits.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.signals.is_empty()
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
        self.signals.extend(later.signals);
        if self.entries.is_empty() {
            self.entries = later.entries;
            return;
        }
        for entry in later.entries {
            let named = if let Action::Spawn(_) = entry.action { &[][..] } else { &entry.entities };
            let Some(at) = self.joinable(entry.kind, named) else {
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

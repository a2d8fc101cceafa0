//! What waits for processors: signals, and changes that they have not seen.

use foldhash::HashSet;
use uobject_core::reflect::{InstancedStruct, registry};
use uobject_core::serial::PartlyUnknown;
use uobject_core::{Name, Result, ustruct};

use super::{SavedFragment, corrupt};
use crate::Entity;
use crate::schedule::work_of;
use crate::store::{Delay, Filter, Store};

/// The signals of one type that are not due yet.
#[ustruct(module = "Mass")]
#[derive(Debug)]
struct WaitingSignals {
    #[uproperty(save_game)]
    signal: SavedFragment,
    /// Each with its seconds left.
    #[uproperty(save_game)]
    entities: Vec<(Entity, f64)>,
}

/// The entities that signals have woken for one processor, which has not run since.
#[ustruct(module = "Mass")]
#[derive(Debug)]
struct WokenEntities {
    #[uproperty(save_game)]
    processor: Name,
    #[uproperty(save_game)]
    entities: Vec<Entity>,
}

#[ustruct(module = "Mass")]
#[derive(Debug)]
pub(super) struct SavedSignals {
    #[uproperty(save_game)]
    waiting: Vec<WaitingSignals>,
    #[uproperty(save_game)]
    woken: Vec<WokenEntities>,
}

impl SavedSignals {
    pub(super) fn of(store: &Store) -> Self {
        let live = |entity| store.locate(entity).map(|(archetype, row)| archetype.entities[row]);
        let mut saved = Self::default();
        for (signal, all) in store.signals.waiting() {
            let signal = InstancedStruct::from_value(signal.clone()).expect("a signal is a struct");
            let entities =
                all.into_iter().filter_map(|(it, left)| Some((live(it)?, left))).collect();
            saved.waiting.push(WaitingSignals { signal, entities });
        }
        for (&processor, all) in &store.signals.woken {
            let entities = all.iter().copied().filter_map(live).collect();
            saved.woken.push(WokenEntities { processor, entities });
        }
        saved.waiting.retain(|it| !it.entities.is_empty());
        saved.woken.retain(|it| !it.entities.is_empty());
        saved.woken.sort_by_key(|it| it.processor.as_str());
        saved
    }

    pub(super) fn check(&self) -> Result<()> {
        match self
            .waiting
            .iter()
            .flat_map(|it| &it.entities)
            .find(|it| Delay::exact(it.1).is_none())
        {
            Some((_, seconds)) => {
                Err(corrupt(format_args!("a signal waits for {seconds} seconds")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn restore(self, store: &mut Store, new_of: &dyn Fn(Entity) -> Option<Entity>) {
        for WaitingSignals { mut signal, entities } in self.waiting {
            // Only the type of a signal counts.
            let known = signal.get_mut::<PartlyUnknown>().and_then(PartlyUnknown::take_value);
            let Some(signal) = known.or(signal.into_value()) else { continue };
            let kind = store.signals.add_kind(signal);
            for (entity, delay) in
                entities.into_iter().filter_map(|it| new_of(it.0).zip(Delay::exact(it.1)))
            {
                store.signals.send_kind(kind, entity, delay);
            }
        }
        for WokenEntities { processor, entities } in self.woken {
            // The class may have been renamed.
            let processor =
                registry().class(processor.as_str()).map_or(processor, |it| Name::new(&it.path()));
            store
                .signals
                .woken
                .entry(processor)
                .or_default()
                .extend(entities.into_iter().filter_map(new_of));
        }
    }
}

/// The entities that one `Added` or `Changed` of a processor would pass. It has seen all the others.
#[ustruct(module = "Mass")]
pub(crate) struct Unseen {
    #[uproperty]
    processor: String,
    #[uproperty]
    fragment: String,
    #[uproperty]
    is_changed: bool,
    /// The processor was missing, so `entities` are those that it has seen, and all others are new.
    #[uproperty]
    lists_seen: bool,
    #[uproperty]
    entities: Vec<Entity>,
}

impl Unseen {
    pub(super) fn all_of(store: &Store) -> Vec<Self> {
        let mut all: Vec<_> = (store.watches.iter())
            .map(|watch| Self {
                processor: watch.processor.path(),
                fragment: watch.filter.ty.path(),
                is_changed: watch.filter.compare.is_some(),
                lists_seen: false,
                entities: watch.unseen(store),
            })
            .collect();
        let dormant = store.dormant_watches.iter().filter_map(|it| it.downcast_ref::<Self>());
        all.extend(dormant.cloned());
        all.sort_by(|a, b| {
            (&a.processor, &a.fragment, a.is_changed).cmp(&(
                &b.processor,
                &b.fragment,
                b.is_changed,
            ))
        });
        all
    }

    /// Takes the entities that the store has, but for its own, as seen.
    pub(super) fn restore(mut self, store: &mut Store) {
        let Ok(ty) = registry().find_struct(&self.fragment) else {
            // No entity gains or changes a fragment of an unknown type, so this stays true.
            self.entities.iter_mut().for_each(|it| *it = store.slots.marked(*it));
            return store.dormant_watches.push(self.into());
        };
        let (listed, lists_seen) = (HashSet::from_iter(self.entities.drain(..)), self.lists_seen);
        let is_seen = |entity: &Entity| listed.contains(entity) == lists_seen;
        let Some(class) = registry().class(&self.processor) else {
            // Nothing tells what changes while it is away, so a `Changed` passes all when it is back.
            if !self.is_changed {
                let all = store.archetypes.iter().filter(|it| it.signature.column(ty).is_some());
                let entities = all.flat_map(|it| &it.entities).copied().filter(is_seen).collect();
                store.dormant_watches.push(Self { lists_seen: true, entities, ..self }.into());
            }
            return;
        };
        let filters = work_of(class).map(|work| (work.query.access)().filters);
        let is_it = |it: &Filter| it.ty == ty && it.compare.is_some() == self.is_changed;
        let Some(filter) = filters.into_iter().flatten().find(is_it) else { return };
        let at = store.watch(class, filter);
        for archetype in store.archetypes.iter().filter(|it| it.signature.column(ty).is_some()) {
            for (row, _) in archetype.entities.iter().enumerate().filter(|it| is_seen(it.1)) {
                store.watches[at].see(archetype, row..row + 1, |_| {});
            }
        }
    }
}

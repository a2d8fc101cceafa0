//! The object that owns entities.

mod change;
mod direct;
mod session;
mod world;

use std::fmt;
use std::sync::Arc;

use uobject_core::Collector;
use uobject_core::reflect::{Class, IsA, ObjectPtr, Struct, UClass, UStruct, ValueMut, ValueRef};
use uobject_core::{Error, ErrorKind, Heap, ObjectHooks, Result, SubclassOf, uclass};

pub(super) use self::session::{Session, Settings};
use crate::entity::Reservations;
use crate::schedule::{Outputs, Plan};
use crate::store::Store;
use crate::threads::Threads;
use crate::unknown::UnknownColumns;
use crate::{Bundle, Commands, Entity, MassProcessor, Processor, Query, ReadOnlyQuery};

const BUSY: &str = "the entity manager is running a processor, which has its entities; use the \
                    chunk's `fragments`, `lookup` and `commands`, or the manager's `defer()`";

#[cold]
fn busy() -> Error {
    Error::new(ErrorKind::NotAllowed, BUSY)
}

#[derive(Default)]
struct State {
    store: Store,
    plan: Option<Box<Plan>>,
    threads: Threads,
    outputs: Outputs,
}

/// The state, unless a session has it; and the part of it that the manager's queue needs even then.
struct StateSlot(Option<Box<State>>, Arc<Reservations>);

impl Default for StateSlot {
    fn default() -> Self {
        let state = Box::<State>::default();
        let reservations = Arc::clone(&state.store.slots.reservations);
        Self(Some(state), reservations)
    }
}

/// A store of entities, and the processors that run on them.
///
/// It is an object: add it to the heap, and keep it alive like any other. If it is in a world, that
/// ticks it and gives it its net mode. Whatever may run processors or observers is a method
/// of [its handle](EntityManagerMethods) and takes `&mut Heap`:
/// `spawn`, `add`, `remove`, `destroy`, `tick`, `save` and `load`. Fragments are read and written
/// through the object itself.
///
/// ```
/// use uobject::mass::*;
/// use uobject::prelude::*;
///
/// #[ustruct]
/// struct Health {
///     #[uproperty]
///     points: i32,
/// }
///
/// #[ustruct]
/// struct Poisoned;
///
/// let mut heap = Heap::new();
/// let mass = heap.add(EntityManager::default());
/// heap.add_to_root(mass);
///
/// let rat = mass.spawn(&mut heap, Health { points: 10 })?;
/// mass.add(&mut heap, rat, Poisoned)?;
/// for (health, ()) in heap[mass].query_mut::<(&mut Health, With<Poisoned>)>() {
///     health.points -= 3;
/// }
/// assert_eq!(heap[mass].get::<Health>(rat).unwrap().points, 7);
/// # uobject::Result::<()>::Ok(())
/// ```
///
/// # Panics
///
/// Every method that looks at entities panics if a processor of this manager calls it.
#[uclass(final, transient, module = "Mass")]
pub struct EntityManager {
    /// How many threads run chunks. With 0 they are rayon's, with 1 it is the caller, and with more
    /// the manager starts a pool of its own.
    #[uproperty(edit_anywhere)]
    pub threads: usize,
    /// Whether it runs the processors that register themselves. If not, it has only those that are
    /// given to [`add_processor`](Self::add_processor).
    #[uproperty(edit_anywhere, default = true)]
    pub auto_register: bool,
    /// Whether the world that it is in runs its phases. A call of `tick` or `run_phase` turns this
    /// off, since the program then does that itself.
    #[uproperty(edit_anywhere, save_game, default = true)]
    pub ticks_with_world: bool,
    /// How many times in a row observers may answer each other's commands before it is an error.
    #[uproperty(edit_anywhere, default = 1000)]
    pub max_chain_rounds: usize,
    /// How many commands such a chain may give, after its first round, before it is an error.
    #[uproperty(edit_anywhere, default = 10_000_000)]
    pub max_chain_commands: usize,
    #[uproperty(skip)]
    state: StateSlot,
    #[uproperty(skip)]
    pub(crate) queue: Commands,
    chosen: Vec<(&'static Class, bool)>,
    skipped: u64,
    world_ticks: world::WorldTicks,
}

#[uclass]
impl ObjectHooks for EntityManager {
    fn post_init(_: ObjectPtr<Self>, heap: &mut Heap) {
        world::tick_managers(heap);
    }

    // No collection happens while a session has the state.
    fn add_referenced_objects(&self, collector: &mut Collector) {
        if let Some(state) = &self.state.0 {
            state.store.report(collector);
            state.outputs.report(collector);
        }
        self.queue.report(collector);
    }

    fn resource_size(&self) -> usize {
        self.try_store().map_or(0, Store::estimated_bytes)
    }
}

impl EntityManager {
    #[inline]
    pub(super) fn try_store(&self) -> Result<&Store> {
        self.state.0.as_ref().map(|state| &state.store).ok_or_else(busy)
    }

    pub(super) fn try_store_mut(&mut self) -> Result<&mut Store> {
        self.state.0.as_mut().map(|state| &mut state.store).ok_or_else(busy)
    }

    #[inline]
    #[track_caller]
    fn store(&self) -> &Store {
        &self.state.0.as_ref().expect(BUSY).store
    }

    #[inline]
    #[track_caller]
    fn store_mut(&mut self) -> &mut Store {
        &mut self.state.0.as_mut().expect(BUSY).store
    }

    /// The number of entities.
    #[must_use]
    #[track_caller]
    pub fn len(&self) -> usize {
        self.store().slots.len()
    }

    /// Whether there are no entities.
    #[must_use]
    #[track_caller]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `entity` is alive in this manager.
    #[must_use]
    #[track_caller]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store().locate(entity).is_some()
    }

    /// Whether `entity` is alive and has every fragment of `B`.
    #[must_use]
    #[track_caller]
    pub fn has<B: Bundle>(&self, entity: Entity) -> bool {
        self.store().has::<B>(entity)
    }

    /// A fragment of `entity`, if it is alive and has one of this type.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn get<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        self.store().get(entity)
    }

    /// As [`get`](Self::get), for writing.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn get_mut<T: UStruct>(&mut self, entity: Entity) -> Option<&mut T> {
        self.store_mut().get_mut(entity)
    }

    /// The value of `Shared<T>` for `entity`, if it is alive and has one.
    #[must_use]
    #[track_caller]
    pub fn get_shared<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        self.store().get_shared(entity)
    }

    /// As [`get`](Self::get), for a type that is known only at run time.
    #[must_use]
    #[track_caller]
    pub fn fragment(&self, entity: Entity, ty: &'static Struct) -> Option<ValueRef<'_>> {
        let (column, row) = self.store().cell(entity, ty)?;
        column.get(row)
    }

    /// As [`get_mut`](Self::get_mut), for a type that is known only at run time.
    #[must_use]
    #[track_caller]
    pub fn fragment_mut(&mut self, entity: Entity, ty: &'static Struct) -> Option<ValueMut<'_>> {
        let (column, row) = self.store_mut().cell_mut(entity, ty)?;
        column.get_mut(row)
    }

    /// The fragments and tags of `entity`, by the names of their types, without the shared ones.
    #[must_use]
    #[track_caller]
    pub fn fragments(&self, entity: Entity) -> Vec<ValueRef<'_>> {
        let Some((archetype, row)) = self.store().locate(entity) else { return Vec::new() };
        let mut values: Vec<_> =
            archetype.columns.iter().filter_map(|column| column.get(row)).collect();
        values.retain(|value| value.downcast_ref::<UnknownColumns>().is_none());
        values.sort_by_key(|value| crate::store::name_of(value.ty()));
        values
    }

    /// What `Q` gives for each entity that matches. Changes of structure reorder the entities.
    #[track_caller]
    pub fn query<Q: ReadOnlyQuery>(&self) -> impl Iterator<Item = Q::Item<'_>> {
        self.store().query::<Q>()
    }

    /// As [`query`](Self::query), for a query that may write.
    ///
    /// # Panics
    ///
    /// If `Q` writes a fragment that it also borrows elsewhere.
    #[track_caller]
    pub fn query_mut<Q: Query>(&mut self) -> impl Iterator<Item = Q::Item<'_>> {
        self.store_mut().chunks_mut::<Q>().flatten()
    }

    /// The number of entities that match `Q`, without visiting them.
    #[must_use]
    #[track_caller]
    pub fn count<Q: Query>(&self) -> usize {
        self.store().count::<Q>()
    }

    /// What `P`, or else a subclass that has its work, has worked out in its latest run.
    ///
    /// It is `None` before the first, also after a save game has been restored.
    #[must_use]
    #[track_caller]
    pub fn output<P: Processor>(&self) -> Option<&P::Output> {
        self.state.0.as_ref().expect(BUSY).outputs.latest(P::class())?.downcast_ref()
    }

    /// The paths of the types of those fragments of `entity` that the program does not have, such as
    /// a mod's. They were loaded with it, and are saved with it again.
    #[must_use]
    #[track_caller]
    pub fn unknown_fragments(&self, entity: Entity) -> Vec<&str> {
        let located = self.store().locate(entity);
        located.map(|(archetype, _)| crate::unknown::paths(archetype)).unwrap_or_default()
    }

    /// Queues changes for the next `flush` or the end of the next phase. Unlike the handle's own
    /// methods, this also works while a processor or an observer runs.
    pub fn defer(&mut self) -> &mut Commands {
        self.queue.reserving(&self.state.1)
    }

    /// How many commands have ever been skipped because their entity was dead.
    #[must_use]
    pub fn skipped_commands(&self) -> u64 {
        self.skipped
    }

    /// Runs `P` from now on, even if it does not register itself.
    pub fn add_processor<P: UClass + IsA<MassProcessor>>(&mut self) -> &mut Self {
        self.choose(P::class(), true)
    }

    /// Stops running `P`, even if it registers itself.
    pub fn remove_processor<P: UClass + IsA<MassProcessor>>(&mut self) -> &mut Self {
        self.choose(P::class(), false)
    }

    /// As [`add_processor`](Self::add_processor), for a class that is chosen at run time. One that is
    /// also made then, as by a Blueprint, never registers itself. A null class changes nothing.
    pub fn add_processor_of(&mut self, class: SubclassOf<MassProcessor>) -> &mut Self {
        class.get().into_iter().fold(self, |this, class| this.choose(class, true))
    }

    /// As [`remove_processor`](Self::remove_processor), for a class that is chosen at run time.
    pub fn remove_processor_of(&mut self, class: SubclassOf<MassProcessor>) -> &mut Self {
        class.get().into_iter().fold(self, |this, class| this.choose(class, false))
    }

    fn choose(&mut self, class: &'static Class, is_wanted: bool) -> &mut Self {
        self.chosen.retain(|(known, _)| *known != class);
        self.chosen.push((class, is_wanted));
        self
    }
}

impl fmt::Debug for EntityManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("EntityManager");
        if let Ok(store) = self.try_store() {
            fields.field("entities", &store.slots.len());
        }
        fields.field("queued", &self.queue.len()).finish_non_exhaustive()
    }
}

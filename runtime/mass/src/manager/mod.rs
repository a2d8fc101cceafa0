//! The object that owns entities.

mod change;
mod direct;
mod session;

use std::fmt;

use uobject_core::Collector;
use uobject_core::reflect::{Class, Struct, UStruct, ValueMut, ValueRef};
use uobject_core::{Error, ErrorKind, ObjectHooks, Result, uclass};

pub(super) use self::session::{Session, Settings};
use crate::query::{Access, Table};
use crate::schedule::{Plan, Threads};
use crate::store::Store;
use crate::{Bundle, Commands, Entity, Fragments, Processor, Query, ReadOnlyQuery, With};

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
}

/// Empty while a session has the state.
struct StateSlot(Option<Box<State>>);

impl Default for StateSlot {
    fn default() -> Self {
        Self(Some(Box::default()))
    }
}

/// A store of entities, and the processors that run on them.
///
/// It is an object: add it to the heap, with a world as its Outer if it is to follow that world's
/// net mode, and keep it alive like any other. Whatever may run processors or observers is a method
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
}

#[uclass]
impl ObjectHooks for EntityManager {
    // No collection happens while a session has the state.
    fn add_referenced_objects(&self, collector: &mut Collector) {
        self.state.0.iter().for_each(|state| state.store.report(collector));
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
        self.store()
            .locate(entity)
            .is_some_and(|(archetype, _)| With::<B>::matches(&archetype.signature))
    }

    /// A fragment of `entity`, if it is alive and has one of this type.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn get<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        let (column, row) = self.store().cell(entity, T::static_struct())?;
        column.as_slice()?.get(row)
    }

    /// As [`get`](Self::get), for writing.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn get_mut<T: UStruct>(&mut self, entity: Entity) -> Option<&mut T> {
        let (column, row) = self.store_mut().cell_mut(entity, T::static_struct())?;
        column.as_mut_slice()?.get_mut(row)
    }

    /// The value of `Shared<T>` for `entity`, if it is alive and has one.
    #[must_use]
    #[track_caller]
    pub fn get_shared<T: UStruct>(&self, entity: Entity) -> Option<&T> {
        self.store().locate(entity)?.0.signature.shared_value(T::static_struct())?.downcast_ref()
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
        values.sort_by_key(|value| crate::store::name_of(value.ty()));
        values
    }

    /// What `Q` gives for each entity that matches. Changes of structure reorder the entities.
    #[track_caller]
    pub fn query<Q: ReadOnlyQuery>(&self) -> impl Iterator<Item = Q::Item<'_>> {
        let matching = self.store().archetypes.iter().filter(|it| Q::matches(&it.signature));
        matching.flat_map(|archetype| Fragments::<Q>::of(Table::read_only(archetype)))
    }

    /// As [`query`](Self::query), for a query that may write.
    ///
    /// # Panics
    ///
    /// If `Q` writes a fragment that it also borrows elsewhere.
    #[track_caller]
    pub fn query_mut<Q: Query>(&mut self) -> impl Iterator<Item = Q::Item<'_>> {
        if let Some(overlap) = Access::of::<Q>().overlap() {
            panic!("{overlap}");
        }
        let matching =
            self.store_mut().archetypes.iter_mut().filter(|it| Q::matches(&it.signature));
        matching.flat_map(|archetype| Fragments::<Q>::of(Table::new(archetype)))
    }

    /// The number of entities that match `Q`, without visiting them.
    #[must_use]
    #[track_caller]
    pub fn count<Q: Query>(&self) -> usize {
        self.store().matching(Q::matches).map(|span| span.rows.len()).sum()
    }

    /// Queues changes for the next `flush` or the end of the next phase. Unlike the handle's own
    /// methods, this also works while a processor or an observer runs.
    pub fn defer(&mut self) -> &mut Commands {
        &mut self.queue
    }

    /// How many commands have ever been skipped because their entity was dead.
    #[must_use]
    pub fn skipped_commands(&self) -> u64 {
        self.skipped
    }

    /// Runs `P` from now on, even if it does not register itself.
    pub fn add_processor<P: Processor>(&mut self) -> &mut Self {
        self.choose(P::class(), true)
    }

    /// Stops running `P`, even if it registers itself.
    pub fn remove_processor<P: Processor>(&mut self) -> &mut Self {
        self.choose(P::class(), false)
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

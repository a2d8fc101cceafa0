//! The trait of processors, and the table that erases their types.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use uobject_core::Heap;
use uobject_core::reflect::{Class, IsA, ObjectPtr, UClass, ValueRef};

use crate::bundle::keys_of;
use crate::commands::Matcher;
use crate::query::{Access, LookupColumns, Table};
use crate::store::Key;
use crate::{Bundle, Commands, Entity, Fragments, Lookup, MassProcessor, Query, ReadOnlyQuery};

/// The work of a class that extends [`MassProcessor`]. Put `#[uclass]` on the `impl`.
///
/// Only `Query` and `execute` must be written. The attribute supplies the other types, and the
/// lifetimes of the references in a query.
///
/// ```
/// use uobject::mass::*;
/// use uobject::prelude::*;
///
/// #[ustruct]
/// struct Fuse {
///     #[uproperty]
///     seconds: f32,
/// }
///
/// #[uclass(extends = MassProcessor, defaults(phase = Phase::PostPhysics))]
/// struct Burn;
///
/// #[uclass]
/// impl Processor for Burn {
///     type Query = (Entity, &mut Fuse);
///
///     fn execute(&self, chunk: Chunk<'_, Self>) {
///         for (entity, fuse) in chunk.fragments {
///             fuse.seconds -= chunk.dt;
///             if fuse.seconds <= 0.0 {
///                 chunk.commands.destroy(entity);
///             }
///         }
///     }
/// }
///
/// let mut heap = Heap::new();
/// let mass = heap.add(EntityManager::default());
/// mass.spawn_batch(&mut heap, [Fuse { seconds: 1.0 }, Fuse { seconds: 3.0 }])?;
/// mass.tick(&mut heap, 2.0)?;
/// assert_eq!(heap[mass].len(), 1);
/// # uobject::Result::<()>::Ok(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a processor",
    label = "not a processor",
    note = "write `#[uclass] impl Processor for {Self}`, on a class with `extends = MassProcessor`"
)]
pub trait Processor: UClass + IsA<MassProcessor> {
    /// `#[uclass]` supplies this. Without the attribute the processor would never run.
    #[doc(hidden)]
    const ADD_UCLASS_TO_THIS_IMPL: ();

    /// The entities that it works on, and the fragments that it may touch.
    type Query: Query;

    /// When it runs: [`EachFrame`] (the default), [`OnAdd`] or [`OnRemove`].
    type Trigger: Trigger;

    /// Where it runs: [`AnyThread`] (the default) or [`GameThread`].
    type Thread: Thread;

    /// What it may read of any entity, through [`Chunk::lookup`]. By default, nothing.
    type Lookup: ReadOnlyQuery;

    /// Processes some of the entities that match. `self` holds the class defaults.
    fn execute(&self, chunk: Chunk<'_, Self>);
}

/// Some entities of one archetype, and all else that a [`Processor`] works with.
///
/// These are fields so that all of them can be used at once.
#[non_exhaustive]
pub struct Chunk<'a, P: Processor> {
    /// What the query borrows: an iterator over the entities, which can also give slices.
    pub fragments: Fragments<'a, P::Query>,
    /// The entities, in the same order. There is at least one.
    pub entities: &'a [Entity],
    /// The time step in seconds. For an observer of a change made outside a phase, it is zero.
    pub dt: f32,
    /// Changes to make after the phase, or, for an observer, after the change that it observes.
    pub commands: &'a mut Commands,
    /// A `&Heap`; or a `&mut Heap`, with `type Thread = GameThread`.
    pub heap: <P::Thread as Thread>::Heap<'a>,
    /// Fragments of any entity, as `type Lookup` declares.
    pub lookup: Lookup<'a, P::Lookup>,
}

impl<P: Processor> fmt::Debug for Chunk<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Chunk");
        fields.field("entities", &self.entities).field("dt", &self.dt).finish_non_exhaustive()
    }
}

/// What makes a processor run.
#[derive(PartialEq, Eq)]
pub enum Event {
    Frame,
    Add(Vec<Key>),
    Remove(Vec<Key>),
}

impl Event {
    /// The fragments whose addition, or whose removal, is this event.
    pub(crate) fn watched(&self, are_added: bool) -> &[Key] {
        match (self, are_added) {
            (Self::Add(keys), true) | (Self::Remove(keys), false) => keys,
            _ => &[],
        }
    }
}

/// When a [`Processor`] runs: [`EachFrame`], [`OnAdd`] or [`OnRemove`]. There can be no others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a trigger",
    label = "not a trigger",
    note = "write `OnAdd<{Self}>` or `OnRemove<{Self}>`, or leave `type Trigger` out to run each frame"
)]
pub trait Trigger: 'static {
    #[doc(hidden)]
    fn event() -> Event;
}

/// Runs a processor in its phase.
#[derive(Debug)]
pub enum EachFrame {}

/// Makes a processor an observer of the entities that gain any fragment of the [`Bundle`] `B`.
///
/// It runs after the change, on those of them that match its query. Spawning and loading count;
/// replacing a value does not.
#[derive(Debug)]
pub struct OnAdd<B>(PhantomData<B>);

/// Makes a processor an observer of the entities that lose any fragment of the [`Bundle`] `B`.
///
/// It runs before the change, on those of them that match its query. Destruction counts.
#[derive(Debug)]
pub struct OnRemove<B>(PhantomData<B>);

impl Trigger for EachFrame {
    fn event() -> Event {
        Event::Frame
    }
}

impl<B: Bundle> Trigger for OnAdd<B> {
    fn event() -> Event {
        Event::Add(keys_of::<B>())
    }
}

impl<B: Bundle> Trigger for OnRemove<B> {
    fn event() -> Event {
        Event::Remove(keys_of::<B>())
    }
}

/// The heap, as the scheduler lends it.
pub enum HeapBorrow<'a> {
    Shared(&'a Heap),
    Unique(&'a mut Heap),
}

/// Where a [`Processor`] runs: [`AnyThread`] or [`GameThread`]. There can be no others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a choice of thread",
    label = "neither `AnyThread` nor `GameThread`"
)]
pub trait Thread: 'static {
    /// The type of [`Chunk::heap`].
    type Heap<'a>;

    #[doc(hidden)]
    const IS_GAME_THREAD: bool;

    #[doc(hidden)]
    fn heap(borrow: HeapBorrow<'_>) -> Self::Heap<'_>;
}

/// Lets a processor's chunks run on any thread, beside each other and beside other processors.
/// They may read the heap.
#[derive(Debug)]
pub enum AnyThread {}

/// Runs a processor alone, on the caller's thread, with `&mut Heap`.
///
/// Since it may write to its own default object, `self` is a copy of that one's properties.
#[derive(Debug)]
pub enum GameThread {}

impl Thread for AnyThread {
    type Heap<'a> = &'a Heap;
    const IS_GAME_THREAD: bool = false;

    fn heap(borrow: HeapBorrow<'_>) -> &Heap {
        match borrow {
            HeapBorrow::Shared(heap) => heap,
            HeapBorrow::Unique(heap) => heap,
        }
    }
}

impl Thread for GameThread {
    type Heap<'a> = &'a mut Heap;
    const IS_GAME_THREAD: bool = true;

    fn heap(borrow: HeapBorrow<'_>) -> &mut Heap {
        match borrow {
            HeapBorrow::Unique(heap) => heap,
            HeapBorrow::Shared(_) => unreachable!("a processor on the game thread runs alone"),
        }
    }
}

/// All that a chunk needs besides its entities.
pub(crate) struct Context<'a> {
    pub(crate) processor: ValueRef<'a>,
    pub(crate) heap: HeapBorrow<'a>,
    pub(crate) commands: &'a mut Commands,
    pub(crate) index: &'a LookupColumns<'a>,
    pub(crate) dt: f32,
}

/// One call of `execute`.
pub(crate) type Job<'a> = Box<dyn FnOnce(Context<'_>) + Send + 'a>;

/// Gives the default object of a processor's class, even if it is marked as garbage.
pub(crate) type ReadDefaults = Box<dyn Fn(&Heap) -> ValueRef<'_> + Send + Sync>;

type Split = for<'a> fn(&mut Table<'a>, &[Range<usize>], usize, &mut Vec<Job<'a>>);

/// One of the two queries of a processor.
pub(crate) struct ErasedQuery {
    pub(crate) access: fn() -> Access,
    pub(crate) matches: Matcher,
}

impl ErasedQuery {
    const fn of<Q: Query>() -> Self {
        Self { access: Access::of::<Q>, matches: Q::matches }
    }
}

/// What `#[uclass] impl Processor` submits to `inventory`.
#[doc(hidden)]
pub struct ProcessorEntry {
    pub(crate) class: fn() -> &'static Class,
    pub(crate) default_object: fn(&mut Heap) -> (ObjectPtr<MassProcessor>, ReadDefaults),
    pub(crate) event: fn() -> Event,
    pub(crate) is_game_thread: bool,
    pub(crate) query: ErasedQuery,
    pub(crate) lookup: ErasedQuery,
    /// Makes jobs of at most so many rows, from ascending ranges of a table that matches.
    pub(crate) split: Split,
}

inventory::collect!(ProcessorEntry);

impl ProcessorEntry {
    /// The entry of `P`.
    #[must_use]
    pub const fn of<P: Processor>() -> Self {
        Self {
            class: P::class,
            default_object: |heap| {
                let object = heap.default_object::<P>();
                (object.upcast(), Box::new(move |heap| ValueRef::of_object(&heap[object])))
            },
            event: P::Trigger::event,
            is_game_thread: P::Thread::IS_GAME_THREAD,
            query: ErasedQuery::of::<P::Query>(),
            lookup: ErasedQuery::of::<P::Lookup>(),
            split: split::<P>,
        }
    }
}

fn split<'a, P: Processor>(
    table: &mut Table<'a>,
    ranges: &[Range<usize>],
    size: usize,
    jobs: &mut Vec<Job<'a>>,
) {
    let (mut rest, mut taken) = (P::Query::fetch(table), 0);
    for rows in ranges {
        P::Query::take(&mut rest, rows.start - std::mem::replace(&mut taken, rows.end));
        for entities in table.entities[rows.clone()].chunks(size) {
            let slices: <P::Query as Query>::Slices<'a> = P::Query::take(&mut rest, entities.len());
            jobs.push(Box::new(move |context| {
                let processor: &P =
                    context.processor.downcast_ref().expect("it is this class's default");
                processor.execute(Chunk {
                    fragments: Fragments::new(slices, entities.len()),
                    entities,
                    dt: context.dt,
                    commands: context.commands,
                    heap: P::Thread::heap(context.heap),
                    lookup: Lookup::new(context.index),
                });
            }));
        }
    }
}

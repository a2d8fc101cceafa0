//! The trait of processors, and what they are given.

use std::fmt;
use std::marker::PhantomData;

use uobject_core::Heap;
use uobject_core::reflect::{Class, IsA, Reflect, UClass, ValueRef};

use crate::bundle::{for_tuples, keys_of};
use crate::store::Key;
use crate::{
    Bundle, Commands, Entities, Entity, Fragments, Lookup, MassProcessor, Query, ReadOnlyQuery,
};

/// The work of a class that extends [`MassProcessor`]. Put `#[uclass]` on the `impl`.
///
/// Only `Query` and `execute` must be written. The attribute supplies the other types, and the
/// lifetimes of the references in a query. A processor that works only once a tick, in
/// [`before_chunks`](Self::before_chunks) or [`after_chunks`](Self::after_chunks), needs neither.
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

    /// `#[uclass]` sets this if the `impl` has `before_chunks` or `after_chunks`.
    #[doc(hidden)]
    const WORKS_ONCE_A_TICK: bool = false;

    /// The entities that it works on, and the fragments that it may touch.
    type Query: Query;

    /// When it runs: [`EachFrame`] (the default), [`OnSignal`], [`OnAdd`] or [`OnRemove`].
    type Trigger: Trigger;

    /// Where it runs: [`AnyThread`] (the default) or [`GameThread`].
    type Thread: Thread;

    /// What it may read of any entity, through [`Chunk::lookup`]. By default, nothing.
    type Lookup: ReadOnlyQuery;

    /// What it works out in each tick, for its chunks and for later processors. By default, `()`.
    ///
    /// It starts each run as its default value. It is never saved, and keeps the objects that its
    /// properties refer to alive.
    type Output: Reflect + Default;

    /// The processor whose `Output` it reads, or a tuple of them. It runs after those.
    type Input: ProcessorInput;

    /// Runs once before the chunks, with all the entities of the manager.
    ///
    /// A processor that has this or [`after_chunks`](Self::after_chunks) has its turn to itself.
    /// With [`EachFrame`] both run even if no entity matches; with another trigger they do not.
    fn before_chunks(&self, _tick: Tick<'_, Self>) {}

    /// Processes some of the entities that match. `self` holds the class defaults.
    fn execute(&self, chunk: Chunk<'_, Self>);

    /// As [`before_chunks`](Self::before_chunks), after them.
    fn after_chunks(&self, _tick: Tick<'_, Self>) {}
}

/// What a [`Processor`] works with in the parts that run once a tick.
///
/// These are fields so that all of them can be used at once.
#[non_exhaustive]
pub struct Tick<'a, P: Processor> {
    /// Every entity of the manager, for any number of queries.
    pub entities: Entities<'a>,
    /// The processor's own result.
    pub output: &'a mut P::Output,
    /// The results of the processors in `type Input`.
    pub input: <P::Input as ProcessorInput>::Outputs<'a>,
    /// As [`Chunk::dt`].
    pub dt: f32,
    /// As [`Chunk::commands`].
    pub commands: &'a mut Commands,
    /// As [`Chunk::heap`].
    pub heap: <P::Thread as Thread>::Heap<'a>,
}

impl<P: Processor> fmt::Debug for Tick<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tick").field("dt", &self.dt).finish_non_exhaustive()
    }
}

/// The outputs that a processor reads, in the order of its `Input`. No other crate can name this.
pub struct Inputs<'a>(pub(crate) &'a [ValueRef<'a>]);

/// Whose outputs a processor reads: a [`Processor`], or a tuple of them. There can be no others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a processor, or a tuple of processors",
    label = "not a processor",
    note = "name the processor whose `type Output` is wanted, and not that type"
)]
pub trait ProcessorInput: 'static {
    /// A reference to each output, in the same shape.
    type Outputs<'a>;

    #[doc(hidden)]
    fn classes(all: &mut Vec<&'static Class>);

    #[doc(hidden)]
    fn take<'a>(inputs: &mut Inputs<'a>) -> Self::Outputs<'a>;
}

#[diagnostic::do_not_recommend]
impl<P: Processor> ProcessorInput for P {
    type Outputs<'a> = &'a P::Output;

    fn classes(all: &mut Vec<&'static Class>) {
        all.push(P::class());
    }

    fn take<'a>(inputs: &mut Inputs<'a>) -> Self::Outputs<'a> {
        let output = inputs.0.split_off_first().and_then(|it| it.downcast_ref());
        output.expect("the plan has found each input")
    }
}

macro_rules! input_tuple {
    ($($name:ident $at:tt)*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($name: ProcessorInput),*> ProcessorInput for ($($name,)*) {
            type Outputs<'a> = ($($name::Outputs<'a>,)*);

            fn classes(all: &mut Vec<&'static Class>) {
                $($name::classes(all);)*
            }

            #[inline]
            fn take<'a>(inputs: &mut Inputs<'a>) -> Self::Outputs<'a> {
                ($($name::take(inputs),)*)
            }
        }
    };
}
for_tuples!(input_tuple);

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
    /// The processor's own result, as [`before_chunks`](Processor::before_chunks) has left it.
    pub output: &'a P::Output,
    /// The results of the processors in `type Input`.
    pub input: <P::Input as ProcessorInput>::Outputs<'a>,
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
    Signal(Vec<Key>),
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

/// When a [`Processor`] runs: [`EachFrame`], [`OnSignal`], [`OnAdd`] or [`OnRemove`]. There can be no
/// others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a trigger",
    label = "not a trigger",
    note = "write `OnSignal<{Self}>`, `OnAdd<{Self}>` or `OnRemove<{Self}>`, or leave `type Trigger` out to run each frame"
)]
pub trait Trigger: 'static {
    #[doc(hidden)]
    fn event() -> Event;
}

/// Runs a processor in its phase.
#[derive(Debug)]
pub enum EachFrame {}

/// Runs a processor in its phase, on the entities that have got the signal `S` since it last ran.
///
/// A signal is an empty `#[ustruct]`; with a tuple of them, any one counts. An entity comes once
/// however often it was signalled, and only if it matches the query. See
/// [`Commands::signal`] and [`EntityManagerMethods::signal`](crate::EntityManagerMethods::signal).
#[derive(Debug)]
pub struct OnSignal<S>(PhantomData<S>);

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

impl<S: Bundle> Trigger for OnSignal<S> {
    fn event() -> Event {
        Event::Signal(keys_of::<S>())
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

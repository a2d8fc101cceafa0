//! The table that erases the types of processors.

use uobject_core::Heap;
use uobject_core::reflect::{Class, Object, ObjectPtr, Type, ValueMut, ValueRef, type_of};

use crate::processor::{Event, HeapBorrow, Inputs};
use crate::query::{Access, LookupColumns, Matcher, Table, matcher};
use crate::store::Span;
use crate::{Chunk, Commands, Entities, Fragments, Lookup, Processor, ProcessorInput, Query};
use crate::{Thread, Tick, Trigger};

/// What each call into a processor needs.
pub(crate) struct Context<'a> {
    pub(crate) processor: ValueRef<'a>,
    pub(crate) heap: HeapBorrow<'a>,
    pub(crate) commands: &'a mut Commands,
    pub(crate) inputs: &'a [ValueRef<'a>],
    pub(crate) dt: f32,
}

/// What the chunks of one run share.
pub(crate) struct Chunks<'a> {
    pub(crate) index: LookupColumns<'a>,
    pub(crate) output: ValueRef<'a>,
}

/// One call of `before_chunks` or `after_chunks`.
pub(crate) struct Once<'a> {
    pub(crate) is_before: bool,
    pub(crate) entities: Entities<'a>,
    pub(crate) output: ValueMut<'a>,
}

/// One call of `execute`.
pub(crate) type Job<'a> = Box<dyn FnOnce(Context<'_>, &Chunks<'_>) + Send + 'a>;

/// Gives the part of a default object that has the work, even if it is marked as garbage.
pub(crate) type ReadDefaults = Box<dyn Fn(&Heap) -> ValueRef<'_> + Send + Sync>;

type Split = for<'a> fn(&mut Table<'a>, &[Span], usize, &mut Vec<Job<'a>>);

/// One of the two queries of a processor.
pub(crate) struct ErasedQuery {
    pub(crate) access: fn() -> Access,
    pub(crate) matches: Matcher,
}

/// What `#[uclass] impl Processor` submits to `inventory`.
#[doc(hidden)]
pub struct ProcessorEntry {
    pub(crate) class: fn() -> &'static Class,
    /// Takes the default object of the class, or of a subclass.
    pub(crate) read_defaults: fn(&Heap, ObjectPtr<Object>) -> ReadDefaults,
    pub(crate) event: fn() -> Event,
    pub(crate) is_game_thread: bool,
    pub(crate) query: ErasedQuery,
    pub(crate) lookup: ErasedQuery,
    /// Makes jobs of at most so many rows, from ascending spans of a table that matches.
    pub(crate) split: Split,
    pub(crate) once: Option<fn(Context<'_>, Once<'_>)>,
    pub(crate) output: fn() -> &'static Type,
    pub(crate) inputs: fn(&mut Vec<&'static Class>),
}

inventory::collect!(ProcessorEntry);

impl ProcessorEntry {
    /// The entry of `P`.
    #[must_use]
    pub const fn of<P: Processor>() -> Self {
        Self {
            class: P::class,
            read_defaults: |heap, object| {
                let object = heap.cast::<P>(object).expect("its class has this work");
                Box::new(move |heap| ValueRef::of_object(&heap[object]))
            },
            event: P::Trigger::event,
            is_game_thread: P::Thread::IS_GAME_THREAD,
            query: ErasedQuery { access: Access::of::<P::Query>, matches: P::Query::matches },
            lookup: ErasedQuery {
                access: Access::of::<P::Lookup>,
                matches: matcher::<P::Lookup>(),
            },
            split: split::<P>,
            once: if P::WORKS_ONCE_A_TICK { Some(once::<P>) } else { None },
            output: type_of::<P::Output>,
            inputs: P::Input::classes,
        }
    }
}

fn split<'a, P: Processor>(
    table: &mut Table<'a>,
    spans: &[Span],
    size: usize,
    jobs: &mut Vec<Job<'a>>,
) {
    let (mut rest, mut taken) = (P::Query::fetch(table), 0);
    for Span { rows, .. } in spans {
        P::Query::take(&mut rest, rows.start - std::mem::replace(&mut taken, rows.end));
        for entities in table.entities[rows.clone()].chunks(size) {
            let slices: <P::Query as Query>::Slices<'a> = P::Query::take(&mut rest, entities.len());
            jobs.push(Box::new(move |context, chunks| {
                let processor: &P =
                    context.processor.downcast_ref().expect("it is this class's default");
                processor.execute(Chunk {
                    fragments: Fragments::new(slices, entities.len()),
                    entities,
                    dt: context.dt,
                    commands: context.commands,
                    heap: P::Thread::heap(context.heap),
                    lookup: Lookup::new(&chunks.index),
                    output: chunks.output.downcast_ref().expect("it is this processor's output"),
                    input: P::Input::take(&mut Inputs(context.inputs)),
                });
            }));
        }
    }
}

fn once<P: Processor>(context: Context<'_>, once: Once<'_>) {
    let processor: &P = context.processor.downcast_ref().expect("it is this class's default");
    let tick = Tick {
        entities: once.entities,
        output: once.output.downcast_mut().expect("it is this processor's output"),
        input: P::Input::take(&mut Inputs(context.inputs)),
        dt: context.dt,
        commands: context.commands,
        heap: P::Thread::heap(context.heap),
    };
    if once.is_before { processor.before_chunks(tick) } else { processor.after_chunks(tick) }
}

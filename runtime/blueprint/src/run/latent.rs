//! Graphs that wait for time to pass in a world.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use foldhash::HashSet;
use uobject_core::call::HeapAccess;
use uobject_core::reflect::Hold;
use uobject_core::world::{Actor, World};
use uobject_core::{Collector, Extension, Heap, ObjectId, ObjectPtr, Result};

use super::{Address, Frame, Machine, Program, Word, fail};

/// Ticks are `f32`, so those that are meant to add up to a delay may fall short of it by this part.
const TOLERANCE: f64 = 1e-6;

/// One delay node of one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) owner: ObjectId,
    program: usize,
    pub(super) resume: Address,
}

pub(super) struct Suspended {
    pub(super) key: Key,
    pub(super) world: ObjectPtr<World>,
    /// In the world's time.
    pub(super) due: f64,
    pub(super) program: &'static Program,
    pub(super) frame: Frame,
}

#[derive(Default)]
pub(super) struct Delays {
    /// Oldest first.
    pub(super) waiting: Vec<Suspended>,
    keys: HashSet<Key>,
}

impl Extension for Delays {
    const NAME: &'static str = "suspended graphs";

    /// A delay keeps alive what its graph holds, but not the object that runs it.
    fn add_roots(&self, collector: &mut Collector) {
        for Suspended { key, program, frame, .. } in &self.waiting {
            let mut add = |id, hold| {
                if id != key.owner && hold != Hold::Weak {
                    collector.add_id(id);
                }
            };
            for word in &program.handles {
                add(ObjectId::from_bits(frame.words[word.0 as usize]), Hold::Strong);
            }
            frame.cells.iter().for_each(|cell| cell.as_ref().for_each_handle(&mut add));
        }
    }

    fn cycle_ended(heap: &mut Heap) {
        // What is destroyed but still allocated may yet come back by an undo.
        drop(Self::extract(heap, |graph, heap| {
            [graph.key.owner, graph.world.into()]
                .iter()
                .any(|&id| heap.class_even_if_garbage(id).is_none())
        }));
    }
}

impl Suspended {
    pub(super) fn is_alive(&self, heap: &Heap) -> bool {
        let actor = heap.cast::<Actor>(self.key.owner);
        heap.is_valid(self.key.owner)
            && heap.is_valid(self.world)
            && actor.is_none_or(|it| !heap[it].is_being_destroyed())
    }
}

impl Delays {
    /// Does nothing if this node is waiting for this object already.
    pub(super) fn add(
        heap: &mut Heap,
        owner: ObjectId,
        world: ObjectPtr<World>,
        seconds: f64,
        (program, resume): (&'static Program, Address),
        frame: impl FnOnce() -> Frame,
    ) {
        let key = Key { owner, program: std::ptr::from_ref(program).addr(), resume };
        let due = heap[world].time_seconds() + seconds;
        heap.on_world_tick(Self::tick);
        let delays = heap.extension_mut::<Self>();
        if delays.keys.insert(key) {
            delays.waiting.push(Suspended { key, world, due, program, frame: frame() });
        }
    }

    /// Removes the graphs that are `wanted`.
    pub(super) fn extract(
        heap: &mut Heap,
        wanted: impl Fn(&Suspended, &Heap) -> bool,
    ) -> Vec<Suspended> {
        heap.with_extension(|Self { waiting, keys }, heap| {
            let taken: Vec<_> = waiting.extract_if(.., |graph| wanted(graph, heap)).collect();
            for graph in &taken {
                keys.remove(&graph.key);
            }
            taken
        })
    }

    fn tick(heap: &mut Heap, world: ObjectPtr<World>, _: f32) {
        let now = heap[world].time_seconds();
        let mut due = Self::extract(heap, |graph, heap| {
            graph.world == world && (graph.due <= now || !graph.is_alive(heap))
        });
        due.sort_by(|a, b| a.due.total_cmp(&b.due));
        let resume = |heap: &mut Heap, Suspended { key, program, frame, .. }| {
            let heap = HeapAccess::Exclusive(heap);
            if let Err(error) = (Machine { program, frame, heap, failure: None }).run(key.resume) {
                log::error!(target: "uobject::script", "{error}");
            }
        };
        let mut first_panic = None;
        heap.defer_collection(|heap| {
            for graph in due {
                // An earlier one may have destroyed its object. One that panics does not stop the rest.
                if graph.is_alive(heap) {
                    let panic = catch_unwind(AssertUnwindSafe(|| resume(heap, graph))).err();
                    first_panic = first_panic.take().or(panic);
                }
            }
        });
        if let Some(panic) = first_panic {
            resume_unwind(panic);
        }
    }
}

impl Machine<'_> {
    /// The world of the object in `context`.
    pub(crate) fn world(&self, context: Word) -> Result<ObjectPtr<World>> {
        let object = self.handle(context);
        self.heap.world_of(object).ok_or_else(|| {
            let (path, cure) =
                (self.heap.path_of(object), "spawn it in one, or give it an Outer that has one");
            fail(format!("`{path}` is in no world; {cure}"))
        })
    }

    pub(super) fn delay(&mut self, seconds: Word, context: Word, resume: Address) -> Result<()> {
        let (owner, seconds) = (self.handle(Word::THIS), f64::from_bits(self.word(seconds)));
        if seconds.is_nan() {
            return Err(fail("the delay is not a number; check what `seconds` is computed from"));
        }
        if !self.heap.is_valid(owner) {
            return Ok(());
        }
        let (world, program) = (self.world(context)?, self.program);
        let seconds = seconds.max(0.0) * (1.0 - TOLERANCE);
        let frame = || self.frame.clone();
        Delays::add(self.heap.get_mut()?, owner, world, seconds, (program, resume), frame);
        Ok(())
    }
}

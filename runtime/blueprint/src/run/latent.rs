//! Graphs that wait for time to pass in a world.

use foldhash::HashMap;
use uobject_core::call::HeapAccess;
use uobject_core::reflect::Hold;
use uobject_core::world::{SavedTimer, Saving, Scheduler, Task, TimerHandle, World};
use uobject_core::{Collector, Extension, Heap, ObjectId, ObjectPtr, Result};

use super::{Address, Frame, Machine, Program, Word, fail};

/// One delay node of one object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) owner: ObjectId,
    program: usize,
    pub(super) resume: Address,
}

impl Key {
    pub(super) fn new(owner: ObjectId, program: &'static Program, resume: Address) -> Self {
        Self { owner, program: std::ptr::from_ref(program).addr(), resume }
    }
}

pub(super) struct Suspended {
    pub(super) key: Key,
    pub(super) program: &'static Program,
    pub(super) frame: Frame,
}

/// The timer of each delay node that may be waiting.
#[derive(Default)]
pub(super) struct Delays(pub(super) HashMap<Key, TimerHandle>);

impl Extension for Delays {
    fn cycle_ended(heap: &mut Heap) {
        // What is destroyed but still allocated may yet come back by an undo.
        heap.with_extension(|Self(timers), heap| {
            timers.retain(|key, _| heap.class_even_if_garbage(key.owner).is_some());
        });
    }
}

impl Task for Suspended {
    fn describe(&self) -> String {
        format!("a delay in `{}`", self.program.name)
    }

    fn run(self: Box<Self>, heap: &mut Heap, _: ObjectId) {
        let Self { key, program, frame } = *self;
        heap.extension_mut::<Delays>().0.remove(&key);
        let heap = HeapAccess::Exclusive(heap);
        if let Err(error) = (Machine { program, frame, heap, failure: None }).run(key.resume) {
            log::error!(target: "uobject::script", "{error}");
        }
    }

    /// A delay keeps alive what its graph holds, but not the object that runs it.
    fn add_roots(&self, collector: &mut Collector) {
        let mut add = |id, hold| {
            if id != self.key.owner && hold != Hold::Weak {
                collector.add_id(id);
            }
        };
        for word in &self.program.handles {
            add(ObjectId::from_bits(self.frame.words[word.0 as usize]), Hold::Strong);
        }
        self.frame.cells.iter().for_each(|cell| cell.as_ref().for_each_handle(&mut add));
    }

    fn reconnect(&mut self, new_handle: &dyn Fn(ObjectId) -> ObjectId) {
        for word in &self.program.handles {
            let bits = &mut self.frame.words[word.0 as usize];
            *bits = new_handle(ObjectId::from_bits(*bits)).bits();
        }
        for cell in &mut self.frame.cells {
            let handle = &mut |id: &mut ObjectId, _| *id = new_handle(*id);
            if let Err(error) = cell.as_mut().remap_references(handle, &mut |_| {}) {
                log::error!(target: "uobject::script", "{error}");
            }
        }
    }

    fn save(&self, saving: &mut Saving<'_>, _: ObjectId, timer: SavedTimer) {
        self.attach(saving, timer);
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
        let (key, heap) = (Key::new(owner, program, resume), self.heap.get_mut()?);
        let earlier = heap.extension_mut::<Delays>().0.get(&key).copied();
        if earlier.is_none_or(|it| Scheduler::time_left(heap, it).is_none()) {
            let task = Box::new(Suspended { key, program, frame: self.frame.clone() });
            let timer =
                Scheduler::schedule(heap, world, owner, seconds.clamp(0.0, f64::MAX), task)?;
            heap.extension_mut::<Delays>().0.insert(key, timer);
        }
        Ok(())
    }
}

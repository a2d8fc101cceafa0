//! The steps that can be undone and redone.

use super::record::Change;
use super::stack::Stack;
use super::timeline::Author;
use crate::gc::{Collector, Root};
use crate::heap::{ChangeCause, Extension, Heap};
use crate::reflect::ObjectId;

/// How much history a heap keeps. The oldest steps go first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UndoLimits {
    /// The most steps that can be undone; 256 by default. Zero turns history off.
    pub steps: usize,
    /// Roughly the most memory that the steps hold; 256 MiB by default. That is their saved values,
    /// and the objects that nothing else keeps alive, which each whole collection measures before
    /// it starts. The newest step is kept whatever its size.
    pub bytes: usize,
}

impl Default for UndoLimits {
    fn default() -> Self {
        Self { steps: 256, bytes: 256 << 20 }
    }
}

/// Whose writes the barrier is seeing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Writer {
    #[default]
    Outside,
    /// A transaction that will be a step, or an undo or a redo.
    Step,
    /// `post_edit_change` hooks after an undo or a redo. What they do is no new step.
    Hook,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) done: Stack,
    pub(super) undone: Stack,
    /// The key of `transact_merging` with which a transaction joins the newest step.
    pub(super) merging: Option<u64>,
    pub(super) limits: UndoLimits,
    pub(super) writer: Writer,
    /// The objects that must be watched again once there is another writer.
    written: Vec<ObjectId>,
}

impl Extension for History {
    const NAME: &'static str = "undo history";

    fn add_roots(&self, collector: &mut Collector) {
        self.done.add_roots(collector);
        self.undone.add_roots(collector);
    }

    /// Drops the steps that no longer fit, counting the objects that only the history keeps alive.
    fn cycle_starting(
        heap: &mut Heap,
        roots: &mut dyn FnMut(&mut Collector),
        heap_bytes: Option<usize>,
    ) {
        let history =
            heap.extension::<Self>().expect("it is called for an extension that is there");
        let Some(mut held) = history.held_bytes(heap, roots, heap_bytes) else { return };
        let Self { done, undone, limits, .. } = heap.extension_mut();
        let mut total: usize = held.iter().flatten().sum();
        while total + done.bytes() + undone.bytes() > limits.bytes {
            let mut stacks = [&mut *undone, &mut *done].into_iter().zip(&mut held);
            let Some((stack, held)) = stacks.rfind(|(stack, _)| stack.steps.len() > 1) else {
                break;
            };
            stack.forget(0);
            total -= held.pop().unwrap_or(0);
        }
    }
}

impl History {
    /// The stack from which an undo or a redo takes a step, and the one that it gives it to.
    pub(super) fn stacks(&mut self, cause: ChangeCause) -> (&mut Stack, &mut Stack) {
        match cause {
            ChangeCause::Undo => (&mut self.done, &mut self.undone),
            _ => (&mut self.undone, &mut self.done),
        }
    }

    pub(super) fn add(
        &mut self,
        heap: &Heap,
        (label, began_at): (String, u64),
        key: Option<u64>,
        (changes, owners): (Vec<Change>, Vec<ObjectId>),
    ) {
        self.undone = Stack::default();
        if key.is_none() || key != self.merging || self.done.steps.is_empty() {
            self.done.begin(label, began_at);
        }
        self.done.extend(heap, changes, owners);
        // A drag that is back where it began has changed nothing.
        let is_empty = self.done.steps.pop_back_if(|step| step.objects.is_empty()).is_some();
        self.merging = key.filter(|_| !is_empty);
        self.trim();
    }

    /// For each step that can be redone, and each that can be undone, the next one first: the memory
    /// of the objects that it keeps alive, and no root or earlier step does. It is `None` if the
    /// history is sure to fit.
    fn held_bytes(
        &self,
        heap: &Heap,
        roots: &mut dyn FnMut(&mut Collector),
        heap_bytes: Option<usize>,
    ) -> Option<[Vec<usize>; 2]> {
        let stacks = [&self.undone, &self.done];
        let free_bytes = self.limits.bytes.saturating_sub(self.done.bytes() + self.undone.bytes());
        if stacks.iter().all(|it| it.steps.len() <= 1)
            || heap_bytes.is_some_and(|it| it <= free_bytes)
        {
            return None;
        }
        // Often all that the history reaches would fit, and the rest of the heap need not be walked.
        let (graph, mut all, mut bytes) = (heap.graph_with(roots), Collector::new(), 0);
        self.add_roots(&mut all);
        graph.visit_new(&all, &mut Default::default(), &mut |id| {
            bytes += heap.object_bytes(id);
            bytes <= free_bytes
        });
        let mut reached =
            (bytes > free_bytes).then(|| graph.reached_without(&Root::Runtime(Self::NAME)))?;
        Some(stacks.map(|stack| {
            let held_by = |step| {
                let (mut holder, mut bytes) = (Collector::new(), 0);
                stack.add_roots_of(step, &mut holder);
                graph.visit_new(&holder, &mut reached, &mut |id| {
                    bytes += heap.object_bytes(id);
                    true
                });
                bytes
            };
            stack.steps.iter().rev().map(held_by).collect()
        }))
    }

    pub(super) fn trim(&mut self) {
        let UndoLimits { steps, bytes } = self.limits;
        while self.done.steps.len() > steps
            || (self.done.steps.len() > 1 && self.done.bytes() > bytes)
        {
            self.done.forget(0);
        }
        while self.undone.steps.len() > steps {
            self.undone.forget(0);
        }
    }
}

/// Has the history hear of the next write to each of `objects`.
pub(super) fn watch(heap: &mut Heap, objects: impl IntoIterator<Item = ObjectId>) {
    let listener = heap.listener_calling(before_write);
    heap.set_history_listener(listener);
    objects.into_iter().for_each(|id| heap.watch(id, listener));
}

/// Before the first write that is no step, copies the properties that steps have changed. The
/// difference then tells where their elements have gone.
fn before_write(heap: &mut Heap, id: ObjectId) {
    heap.with_extension(|history: &mut History, heap| {
        history.written.extend((history.writer != Writer::Outside).then_some(id));
        let author = match history.writer {
            Writer::Step => return,
            Writer::Outside => Author::Outside,
            Writer::Hook => Author::Hook,
        };
        history.done.before_write(heap, id, author);
        history.undone.before_write(heap, id, author);
    });
}

/// Runs `write` as `writer`. Inside a step or a hook, the writer stays what it is.
pub(super) fn writing<R>(heap: &mut Heap, writer: Writer, write: impl FnOnce(&mut Heap) -> R) -> R {
    struct Guard<'h>(&'h mut Heap);

    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            let history = self.0.extension_mut::<History>();
            history.writer = Writer::Outside;
            let written = std::mem::take(&mut history.written);
            watch(self.0, written);
        }
    }

    let history = heap.extension_mut::<History>();
    if history.writer != Writer::Outside {
        return write(heap);
    }
    history.writer = writer;
    let guard = Guard(heap);
    write(guard.0)
}

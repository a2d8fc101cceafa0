//! Running processors that do not conflict.
//!
//! Chunks are cut the same way for any number of threads, each fills a command queue of its own, and
//! the queues are joined in order. That is why the results never depend on the threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use uobject_core::Heap;
use uobject_core::reflect::ValueRef;
use uobject_core::world::NetMode;

use super::{Node, Outputs, rows};
use crate::entity::{Reservations, Reserver};
use crate::entry::{Chunks, Context, Job, Once};
use crate::processor::{Event, HeapBorrow};
use crate::query::{Copies, LookupColumns, Table};
use crate::store::{Span, Store};
use crate::threads::Threads;
use crate::{Commands, Entities};

/// The rows that one processor runs on, sorted by archetype and then by row.
struct Work {
    node: usize,
    spans: Vec<Span>,
    copies: Copies,
}

/// The chunks of one processor.
struct Task<'a> {
    node: &'a Node,
    jobs: Vec<Job<'a>>,
    /// How many jobs a thread takes at once, since filters and signals can leave tiny chunks.
    batch: usize,
    chunks: Chunks<'a>,
    inputs: Vec<ValueRef<'a>>,
    /// The number of the first handle that its first job may reserve.
    first_handle: u64,
}

/// All that processors run with.
pub(crate) struct Runner<'a> {
    pub(crate) nodes: &'a mut [Node],
    pub(crate) store: &'a mut Store,
    pub(crate) outputs: &'a mut Outputs,
    pub(crate) heap: &'a mut Heap,
    pub(crate) threads: &'a Threads,
    pub(crate) mode: NetMode,
    pub(crate) dt: f32,
}

impl Runner<'_> {
    /// Runs processors that do not conflict: an observer on `observed`, or else those of a phase.
    pub(crate) fn run(&mut self, wave: &[usize], observed: Option<&[Span]>) -> Commands {
        let (mut commands, mut all) = (Commands::default(), Vec::new());
        for &at in wave {
            all.extend(self.start(at, observed, &mut commands));
        }
        self.run_chunks(&all, &mut commands);
        for Work { node: at, spans, .. } in all {
            let node = &self.nodes[at];
            rows::accept_own_writes(node, self.store, &spans, node.event == Event::Frame);
            self.run_once(at, false, &mut commands);
        }
        commands
    }

    /// Does all that comes before the chunks of a processor. `None` if it does not run this time.
    fn start(
        &mut self,
        at: usize,
        observed: Option<&[Span]>,
        commands: &mut Commands,
    ) -> Option<Work> {
        let (node, store) = (&mut self.nodes[at], &mut *self.store);
        let (matches, is_each_frame) = (node.entry.query.matches, node.event == Event::Frame);
        let mut spans = match observed {
            Some(spans) => spans.to_vec(),
            None if is_each_frame => store.matching(matches).collect(),
            None => {
                let woken = store.signals.woken.remove(&node.path).unwrap_or_default();
                rows::of_entities(store, &woken)
            }
        };
        self.outputs.clear(node);
        node.settings.execution_flags.allows(self.mode).then_some(())?;
        spans.retain(|span| {
            is_each_frame || (!span.rows.is_empty() && matches(store.signature(span)))
        });
        if observed.is_none() || !spans.is_empty() {
            node.time = Some(Duration::ZERO);
        }
        if spans.is_empty() && !is_each_frame {
            return None;
        }
        self.run_once(at, true, commands);

        let (node, store) = (&mut self.nodes[at], &mut *self.store);
        let is_plain = node.query.filters.is_empty() && node.query.conflict(&node.lookup).is_none();
        if is_plain {
            return Some(Work { node: at, spans, copies: Copies::default() });
        }
        let start = Instant::now();
        if !node.query.filters.is_empty() {
            spans = rows::changed(node, store, &spans);
        }
        let copies = rows::copy_looked_up(node, store, &spans);
        node.add_time(start.elapsed());
        Some(Work { node: at, spans, copies })
    }

    /// Runs `before_chunks` or `after_chunks`, on the caller's thread.
    fn run_once(&mut self, at: usize, is_before: bool, commands: &mut Commands) {
        let node = &self.nodes[at];
        let Some(run) = node.entry.once else { return };
        let (start, mut output) = (Instant::now(), self.outputs.take(node));
        let copy;
        let (processor, heap) = if node.entry.is_game_thread {
            copy = (node.read_defaults)(self.heap).to_value();
            (copy.as_ref(), HeapBorrow::Unique(self.heap))
        } else {
            ((node.read_defaults)(self.heap), HeapBorrow::Shared(self.heap))
        };
        let inputs = &inputs(self.nodes, node, self.outputs);
        let commands = commands.reserving(&self.store.slots.reservations);
        let chunk_size = node.settings.chunk_size as usize;
        let entities = Entities { store: self.store, threads: self.threads, chunk_size };
        run(
            Context { processor, heap, commands, inputs, dt: self.dt },
            Once { is_before, entities, output: output.as_mut() },
        );
        self.outputs.put(node, output);
        self.nodes[at].add_time(start.elapsed());
    }

    fn run_chunks(&mut self, all: &[Work], commands: &mut Commands) {
        let busy = || all.iter().filter(|work| !work.spans.is_empty());
        if busy().next().is_none() {
            return;
        }
        let Store { archetypes, slots, .. } = &mut *self.store;
        let mut tables: Vec<_> = archetypes.iter_mut().map(Table::new).collect();
        let (mut tasks, mut count, first_handle) = (Vec::new(), 0, slots.reservations.next());
        for Work { node, spans, copies } in busy() {
            let (node, mut jobs) = (&self.nodes[*node], Vec::new());
            let size = node.settings.chunk_size as usize;
            for spans in spans.chunk_by(|a, b| a.archetype == b.archetype) {
                (node.entry.split)(&mut tables[spans[0].archetype], spans, size, &mut jobs);
            }
            let rows: usize = spans.iter().map(|span| span.rows.len()).sum();
            let is_sparse =
                matches!(node.event, Event::Signal(_)) || !node.query.filters.is_empty();
            let batch = if is_sparse { size / rows.div_ceil(jobs.len()) } else { 1 };
            let matches = node.entry.lookup.matches;
            let index = LookupColumns::new(slots, &mut tables, matches, &node.lookup, copies);
            let chunks = Chunks { index, output: self.outputs.get(node) };
            let (inputs, first_handle) =
                (inputs(self.nodes, node, self.outputs), first_handle + count as u64);
            count += jobs.len();
            tasks.push(Task { node, jobs, batch, chunks, inputs, first_handle });
        }
        let (source, dt) = (&slots.reservations, self.dt);
        let outcomes: Vec<_> = if tasks.iter().any(|task| task.node.is_on_game_thread()) {
            tasks.into_iter().map(|task| task.on_game_thread(self.heap, source, dt)).collect()
        } else {
            let heap = &*self.heap;
            let run =
                |task: Task<'_>, spread| task.sharing_heap(heap, source, count as u64, dt, spread);
            self.threads.run(count, |spread| match spread {
                true => tasks.into_par_iter().map(|task| run(task, true)).collect(),
                false => tasks.into_iter().map(|task| run(task, false)).collect(),
            })
        };
        for (work, (more, time)) in busy().zip(outcomes) {
            commands.append(more);
            self.nodes[work.node].add_time(time);
        }
    }
}

fn inputs<'a>(nodes: &'a [Node], node: &Node, outputs: &'a Outputs) -> Vec<ValueRef<'a>> {
    node.inputs.iter().map(|&at| outputs.get(&nodes[at])).collect()
}

/// Each of these gives the commands of the task, and its time.
impl Task<'_> {
    /// `count` is the number of jobs in all the tasks that run with this one.
    fn sharing_heap(
        self,
        heap: &Heap,
        source: &Arc<Reservations>,
        count: u64,
        dt: f32,
        spread: bool,
    ) -> (Commands, Duration) {
        let Self { node, jobs, batch, chunks, inputs, first_handle } = self;
        let (start, processor) = (Instant::now(), (node.read_defaults)(heap));
        let run = |mut commands: Commands, (at, job): (usize, Job<'_>)| {
            commands.reserver =
                Some(Reserver::new(source, Some((first_handle + at as u64, count))));
            let heap = HeapBorrow::Shared(heap);
            job(Context { processor, heap, commands: &mut commands, inputs: &inputs, dt }, &chunks);
            commands
        };
        let mut commands = Commands::default();
        if spread {
            let batches =
                jobs.into_par_iter().enumerate().fold_chunks(batch, Commands::default, run);
            // Splitting down to single batches keeps every thread busy until the end.
            let queues: Vec<_> = batches.with_max_len(1).collect();
            queues.into_iter().for_each(|queue| commands.append(queue));
        } else {
            let mut jobs = jobs.into_iter().enumerate();
            while jobs.len() > 0 {
                commands.append(jobs.by_ref().take(batch).fold(Commands::default(), run));
            }
        }
        (commands, start.elapsed())
    }

    fn on_game_thread(
        self,
        heap: &mut Heap,
        source: &Arc<Reservations>,
        dt: f32,
    ) -> (Commands, Duration) {
        let (start, mut queue) = (Instant::now(), Commands::default());
        let copy = (self.node.read_defaults)(heap).to_value();
        for job in self.jobs {
            let (processor, heap) = (copy.as_ref(), HeapBorrow::Unique(heap));
            let (commands, inputs) = (queue.reserving(source), &*self.inputs);
            job(Context { processor, heap, commands, inputs, dt }, &self.chunks);
        }
        (queue, start.elapsed())
    }
}

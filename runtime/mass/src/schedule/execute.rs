//! Running processors that do not conflict.
//!
//! Chunks are cut the same way for any number of threads, each fills a command queue of its own, and
//! the queues are joined in order. That is why the results never depend on the threads.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use uobject_core::world::NetMode;
use uobject_core::{Error, Heap, Result};

use super::{Node, Plan};
use crate::Commands;
use crate::processor::{Context, HeapBorrow, Job};
use crate::query::{LookupColumns, Table};
use crate::store::{Span, Store};

/// The threads that run chunks.
#[derive(Default)]
pub(crate) enum Threads {
    /// Rayon's current pool.
    #[default]
    Current,
    Caller,
    Pool(ThreadPool),
}

impl Threads {
    /// Follows [`EntityManager::threads`](crate::EntityManager::threads).
    pub(crate) fn resize(&mut self, count: usize) -> Result<()> {
        *self = match (count, &*self) {
            (0, _) => Self::Current,
            (1, _) => Self::Caller,
            (_, Self::Pool(pool)) if pool.current_num_threads() == count => return Ok(()),
            _ => {
                let builder = ThreadPoolBuilder::new().thread_name(|at| format!("mass-{at}"));
                Self::Pool(builder.num_threads(count).build().map_err(|error| {
                    Error::other(format!("could not start {count} threads; lower `threads`"))
                        .caused_by(error)
                })?)
            }
        };
        Ok(())
    }
}

/// The chunks of one processor.
struct Task<'a> {
    node: usize,
    jobs: Vec<Job<'a>>,
    index: LookupColumns<'a>,
}

/// What a task left behind: its node, its commands and its time.
type Outcome = (usize, Commands, Duration);

/// The conditions under which processors run.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub(crate) threads: &'a Threads,
    pub(crate) mode: NetMode,
    pub(crate) dt: f32,
}

impl Runner<'_> {
    /// Runs processors that do not conflict, on `spans` or else on all entities.
    pub(crate) fn run(
        self,
        plan: &mut Plan,
        wave: &[usize],
        spans: Option<&[Span]>,
        store: &mut Store,
        heap: &mut Heap,
    ) -> Commands {
        let mut tables: Vec<_> = store.archetypes.iter_mut().map(Table::new).collect();
        let mut tasks = Vec::new();
        for &at in wave {
            let node = &mut plan.nodes[at];
            if !node.settings.execution_flags.allows(self.mode) {
                continue;
            }
            let jobs = jobs(node, &mut tables, spans);
            if jobs.is_empty() {
                node.time = spans.map_or(Some(Duration::ZERO), |_| node.time);
            } else {
                let index = LookupColumns::new(
                    &store.slots,
                    &mut tables,
                    node.entry.lookup.matches,
                    &node.lookup,
                );
                tasks.push(Task { node: at, jobs, index });
            }
        }
        let mut commands = Commands::default();
        for (node, more, time) in self.run_tasks(&plan.nodes, tasks, heap) {
            commands.append(more);
            plan.nodes[node].time = Some(time);
        }
        commands
    }

    fn run_tasks(self, nodes: &[Node], tasks: Vec<Task<'_>>, heap: &mut Heap) -> Vec<Outcome> {
        let is_one_job = tasks.iter().map(|task| task.jobs.len()).sum::<usize>() <= 1;
        if tasks.iter().any(|task| nodes[task.node].entry.is_game_thread) {
            return tasks.into_iter().map(|task| self.on_game_thread(nodes, task, heap)).collect();
        }
        let heap = &*heap;
        let spread = |tasks: Vec<Task<'_>>| {
            tasks.into_par_iter().map(|task| self.sharing_heap(nodes, task, heap, true)).collect()
        };
        match self.threads {
            Threads::Current if !is_one_job => spread(tasks),
            Threads::Pool(pool) if !is_one_job => pool.install(|| spread(tasks)),
            _ => {
                tasks.into_iter().map(|task| self.sharing_heap(nodes, task, heap, false)).collect()
            }
        }
    }

    fn sharing_heap(self, nodes: &[Node], task: Task<'_>, heap: &Heap, spread: bool) -> Outcome {
        let (start, dt) = (Instant::now(), self.dt);
        let processor = (nodes[task.node].read_defaults)(heap);
        let run = |job: Job<'_>| {
            let (mut commands, heap) = (Commands::default(), HeapBorrow::Shared(heap));
            job(Context { processor, heap, commands: &mut commands, index: &task.index, dt });
            commands
        };
        let queues: Vec<_> = if spread {
            // Splitting down to single chunks keeps every thread busy until the end.
            task.jobs.into_par_iter().with_max_len(1).map(run).collect()
        } else {
            task.jobs.into_iter().map(run).collect()
        };
        let mut commands = Commands::default();
        queues.into_iter().for_each(|queue| commands.append(queue));
        (task.node, commands, start.elapsed())
    }

    fn on_game_thread(self, nodes: &[Node], task: Task<'_>, heap: &mut Heap) -> Outcome {
        let (start, dt, mut commands) = (Instant::now(), self.dt, Commands::default());
        let copy = (nodes[task.node].read_defaults)(heap).to_value();
        for job in task.jobs {
            let (processor, heap) = (copy.as_ref(), HeapBorrow::Unique(heap));
            job(Context { processor, heap, commands: &mut commands, index: &task.index, dt });
        }
        (task.node, commands, start.elapsed())
    }
}

/// The chunks of a processor. `spans` are sorted by archetype, and then by row.
fn jobs<'a>(node: &Node, tables: &mut [Table<'a>], spans: Option<&[Span]>) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    let mut split = |table: &mut Table<'a>, ranges: &[Range<usize>]| {
        if !table.entities.is_empty() && (node.entry.query.matches)(table.signature) {
            (node.entry.split)(table, ranges, node.settings.chunk_size as usize, &mut jobs);
        }
    };
    match spans {
        Some(spans) => {
            for spans in spans.chunk_by(|a, b| a.archetype == b.archetype) {
                let ranges: Vec<_> = spans.iter().map(|span| span.rows.clone()).collect();
                split(&mut tables[spans[0].archetype], &ranges);
            }
        }
        None => {
            for table in tables {
                let all = 0..table.entities.len();
                split(table, std::slice::from_ref(&all));
            }
        }
    }
    jobs
}

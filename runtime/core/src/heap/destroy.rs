//! The end of the dead: their hooks, then `Drop`, then their pages.
//!
//! An object moves to the list for its next stage before the user code of its present stage runs. So
//! if that code panics, a later call goes on from there, and nothing runs twice.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{FirstPanic, Heap, hooks};
use crate::gc::{Budget, Dead};
use crate::store::{PAGE_WORDS, Store, word_and_bit};

/// How long a heap that is being dropped waits for objects to be ready, at least. After that their
/// destruction goes on regardless, since there will be no later chance.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// The pause between two polls by a caller that has nothing else to do.
pub(super) const POLL_INTERVAL: Duration = Duration::from_micros(100);

#[derive(Default)]
pub(super) struct Destruction {
    to_begin: VecDeque<u32>,
    to_poll: VecDeque<u32>,
    /// Polled, and not ready.
    waiting: Vec<u32>,
    to_finish: VecDeque<u32>,
    to_free: VecDeque<(usize, u64)>,
    /// Whether a cycle is in these phases.
    pub(super) is_open: bool,
    /// When the cycle's last `begin_destroy` ran, if it had any.
    last_begun: Option<Instant>,
}

impl Destruction {
    pub(super) fn open(&mut self, dead: Dead) {
        self.to_begin.extend(dead.hooked);
        self.to_free.extend(dead.plain);
        self.is_open = true;
        self.last_begun = None;
        self.poll_again();
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        !self.has_hooks_to_run() && self.waiting.is_empty() && self.to_free.is_empty()
    }

    fn has_hooks_to_run(&self) -> bool {
        !(self.to_begin.is_empty() && self.to_poll.is_empty() && self.to_finish.is_empty())
    }

    pub(super) fn poll_again(&mut self) {
        self.to_poll.extend(self.waiting.drain(..));
    }

    /// Whether the cycle should stay open for objects that are not ready.
    pub(super) fn is_worth_waiting(&self, patience: Duration) -> bool {
        !self.waiting.is_empty() && self.last_begun.is_some_and(|begun| begun.elapsed() < patience)
    }

    pub(super) fn close(&mut self) {
        *self = Self { waiting: std::mem::take(&mut self.waiting), ..Self::default() };
    }

    /// Returns whether every hook that can run now has run.
    pub(super) fn run_hooks(&mut self, store: &mut Store, budget: &mut Budget) -> bool {
        while self.has_hooks_to_run() && !budget.is_spent() {
            if let Some(index) = self.to_begin.pop_front() {
                self.to_poll.push_back(index);
                if self.to_begin.is_empty() {
                    self.last_begun = Some(Instant::now());
                }
                store.dead_object(index).into_iter().for_each(hooks::begin_destroy);
            } else if let Some(index) = self.to_poll.pop_front() {
                self.to_finish.push_back(index);
                let object = store.dead_object(index);
                if object.is_some_and(|object| !hooks::is_ready_for_finish_destroy(object.shared()))
                {
                    self.waiting.extend(self.to_finish.pop_back());
                }
            } else if let Some(index) = self.to_finish.pop_front() {
                self.to_free.push_back(word_and_bit(index));
                store.dead_object(index).into_iter().for_each(hooks::finish_destroy);
            }
            budget.charge_unknown();
        }
        !self.has_hooks_to_run()
    }

    /// Returns whether every finished object is dropped.
    pub(super) fn free(&mut self, store: &mut Store, budget: &mut Budget) -> bool {
        while let Some((word, left)) = self.to_free.front_mut().filter(|_| !budget.is_spent()) {
            let rest = match budget.burst() {
                burst @ ..64 => (0..burst).fold(*left, |rest, _| rest & rest.wrapping_sub(1)),
                _ => 0,
            };
            store.drop_dead(*word, *left ^ rest, left);
            *left = rest;
            if rest == 0 {
                store.settle_page(*word / PAGE_WORDS);
                self.to_free.pop_front();
            }
            budget.charge_unknown();
        }
        self.to_free.is_empty()
    }
}

impl Heap {
    /// Can be called again after a panic, to go on.
    fn destroy_everything(&mut self) {
        let Self { store, gc, destruction, .. } = self;
        let budget = &mut { Budget::UNLIMITED };
        // First the dead of a cycle in progress, then all the rest.
        for everything in [false, true] {
            if everything {
                gc.kill_all(store, store.all_existing());
            }
            if let Some(dead) = gc.gather(store, |_, _| {}, budget) {
                destruction.to_begin.extend(dead.hooked);
                destruction.to_free.extend(dead.plain);
            }
        }
        destruction.last_begun.get_or_insert_with(Instant::now);
        loop {
            destruction.poll_again();
            destruction.run_hooks(store, budget);
            if !destruction.is_worth_waiting(gc.settings.finish_destroy_wait.max(LAST_WAIT)) {
                break;
            }
            std::thread::sleep(POLL_INTERVAL);
        }
        if !destruction.waiting.is_empty() {
            let count = destruction.waiting.len();
            log::warn!(
                "a heap was dropped while {count} objects were not ready for `finish_destroy`"
            );
            destruction.to_finish.extend(destruction.waiting.drain(..));
            destruction.run_hooks(store, budget);
        }
        destruction.free(store, budget);
    }
}

/// Destroys every object as a collection would. If a hook or a `Drop` panics, the others still run,
/// and the first panic then goes on.
impl Drop for Heap {
    fn drop(&mut self) {
        let mut panics = FirstPanic::default();
        while panics.catch(|| self.destroy_everything()).is_none() {}
        if !std::thread::panicking() {
            panics.resume();
        }
    }
}

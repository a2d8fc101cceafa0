//! Marking on several threads.
//!
//! Each thread works from a stack of its own, and gives half of it away when another is idle. The
//! calling thread is one of them, so a busy pool slows marking but never stalls it half done.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use super::Budget;
use super::scan::{Scanner, Scene, Work};
use crate::reflect::ObjectId;

/// A shorter stack is not worth splitting.
pub(super) const SPLIT: usize = if cfg!(test) { 2 } else { 128 };

/// How often an idle thread looks for a gift before it sleeps. A batch takes about a microsecond and
/// a wake-up fifty, so most waits end here.
const SPINS: usize = 2000;

struct Table {
    gifts: Vec<Vec<ObjectId>>,
    working: usize,
}

struct Team {
    table: Mutex<Table>,
    changed: Condvar,
    /// Idle threads for which no gift is on the table.
    hungry: AtomicUsize,
    /// The work is done, or the time is up, or a thread has panicked.
    over: AtomicBool,
}

impl Team {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn end(&self) {
        let _table = self.table();
        self.over.store(true, Relaxed);
        self.changed.notify_all();
    }

    #[cold]
    fn give(&self, stack: &mut Vec<ObjectId>) {
        let mut table = self.table();
        if self.hungry.load(Relaxed) > 0 {
            self.hungry.fetch_sub(1, Relaxed);
            // The older half, which in a tree holds the larger subtrees.
            table.gifts.push(stack.drain(..stack.len() / 2).collect());
            self.changed.notify_one();
        }
    }

    /// Waits for more work. `None` means that there will be none.
    fn receive(&self, was_working: bool) -> Option<Vec<ObjectId>> {
        let mut table = self.table();
        table.working -= usize::from(was_working);
        self.hungry.fetch_add(1, Relaxed);
        if table.gifts.is_empty() && table.working > 0 {
            drop(table);
            let fed = || self.hungry.load(Relaxed) == 0 || self.over.load(Relaxed);
            (0..SPINS).take_while(|_| !fed()).for_each(|_| std::hint::spin_loop());
            table = self.table();
        }
        while !self.over.load(Relaxed) {
            if let Some(gift) = table.gifts.pop() {
                table.working += 1;
                return Some(gift);
            }
            if table.working == 0 {
                break;
            }
            table = self.changed.wait(table).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn work(&self, scene: Scene<'_>, work: &mut Work, budget: &mut Budget, mut working: bool) {
        /// Whichever way one thread leaves, the others must not wait for it.
        struct EndOnExit<'a>(&'a Team);

        impl Drop for EndOnExit<'_> {
            fn drop(&mut self) {
                self.0.end();
            }
        }

        let _end = EndOnExit(self);
        let mut scanner = Scanner::<true>::new(scene);
        while !budget.is_spent() && !self.over.load(Relaxed) {
            if work.has_scans() {
                scanner.advance(work, budget);
                if work.found.strong.len() >= SPLIT && self.hungry.load(Relaxed) > 0 {
                    self.give(&mut work.found.strong);
                }
            } else if let Some(gift) = self.receive(working) {
                work.found.strong.extend(gift);
                working = true;
            } else {
                break;
            }
        }
    }
}

/// Whether there is a second thread to use. Inside a rayon job the others are presumed busy.
pub(super) fn is_available() -> bool {
    rayon::current_thread_index().is_none() && rayon::current_num_threads() > 1
}

/// Scans until the work or the budget runs out. What is left is in `work`.
pub(super) fn drain(scene: Scene<'_>, work: &mut Work, budget: &mut Budget) {
    let team = Team {
        table: Mutex::new(Table { gifts: Vec::new(), working: 1 }),
        changed: Condvar::new(),
        hungry: AtomicUsize::new(0),
        over: AtomicBool::new(false),
    };
    let mut shares: Vec<_> = (1..rayon::current_num_threads()).map(|_| Work::new()).collect();
    rayon::in_place_scope(|scope| {
        for share in &mut shares {
            let (team, mut budget) = (&team, *budget);
            scope.spawn(move |_| {
                // On its own stack, so that threads do not write to one cache line.
                let mut work = Work::new();
                team.work(scene, &mut work, &mut budget, false);
                *share = work;
            });
        }
        team.work(scene, work, budget, true);
    });
    for share in shares {
        work.found.add_all(&share.found);
        work.long_lists.extend(share.long_lists);
        work.reporters.extend(share.reporters);
        work.scanned += share.scanned;
    }
    work.found.strong.extend(team.table().gifts.drain(..).flatten());
    budget.charge_unknown();
}

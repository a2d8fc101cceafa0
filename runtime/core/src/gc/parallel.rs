//! Marking on several threads.
//!
//! Each thread works from a stack of its own, and gives half of it away when another is idle. The
//! calling thread is one of them.
//!
//! Waiting threads poll instead of blocking. A batch takes about a microsecond and a wake-up fifty,
//! so nearly every wait is over sooner that way. It also keeps all synchronisation in code that the
//! thread sanitizer instruments.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use super::Budget;
use super::scan::{Scanner, Scene, Work};
use crate::reflect::ObjectId;

/// A shorter stack is not worth splitting.
pub(super) const SPLIT: usize = if cfg!(test) { 2 } else { 128 };

/// Polls until there is a result: by spinning, then by yielding, then with short sleeps.
fn wait_for<R>(mut poll: impl FnMut() -> Option<R>) -> R {
    let mut tries = 0_u32;
    loop {
        if let Some(result) = poll() {
            return result;
        }
        tries = tries.saturating_add(1);
        match tries {
            ..500 => std::hint::spin_loop(),
            500..700 => std::thread::yield_now(),
            _ => std::thread::sleep(Duration::from_micros(30)),
        }
    }
}

struct Table {
    gifts: Vec<Vec<ObjectId>>,
    working: usize,
    /// What the other threads had when they stopped.
    leftovers: Vec<Work>,
}

struct Team {
    table: Mutex<Table>,
    /// Idle threads for which no gift is on the table.
    hungry: AtomicUsize,
    /// The length of `gifts`, for polling without the lock.
    offered: AtomicUsize,
    /// The work is done, or the time is up, or a thread has panicked.
    over: AtomicBool,
}

impl Team {
    fn table(&self) -> MutexGuard<'_, Table> {
        wait_for(|| match self.table.try_lock() {
            Ok(table) => Some(table),
            Err(TryLockError::Poisoned(table)) => Some(table.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        })
    }

    #[cold]
    fn give(&self, stack: &mut Vec<ObjectId>) {
        let mut table = self.table();
        if self.hungry.load(Relaxed) > 0 {
            self.hungry.fetch_sub(1, Relaxed);
            // The older half, which in a tree holds the larger subtrees.
            table.gifts.push(stack.drain(..stack.len() / 2).collect());
            self.offered.store(table.gifts.len(), Relaxed);
        }
    }

    /// Waits for more work. `None` means that there will be none.
    fn receive(&self, was_working: bool) -> Option<Vec<ObjectId>> {
        let mut table = self.table();
        table.working -= usize::from(was_working);
        if table.working == 0 && table.gifts.is_empty() {
            return None;
        }
        self.hungry.fetch_add(1, Relaxed);
        drop(table);
        wait_for(|| {
            if self.over.load(Relaxed) {
                return Some(None);
            }
            let mut table = (self.offered.load(Relaxed) > 0).then(|| self.table())?;
            let gift = table.gifts.pop()?;
            self.offered.store(table.gifts.len(), Relaxed);
            table.working += 1;
            Some(Some(gift))
        })
    }

    fn work(&self, scene: Scene<'_>, work: &mut Work, budget: &mut Budget, mut working: bool) {
        /// Whichever way one thread leaves, the others must not wait for it.
        struct EndOnExit<'a>(&'a Team);

        impl Drop for EndOnExit<'_> {
            fn drop(&mut self) {
                self.0.over.store(true, Relaxed);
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
    let team = &Team {
        table: Mutex::new(Table { gifts: Vec::new(), working: 1, leftovers: Vec::new() }),
        hungry: AtomicUsize::new(0),
        offered: AtomicUsize::new(0),
        over: AtomicBool::new(false),
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads() {
            let mut budget = *budget;
            scope.spawn(move |_| {
                let mut work = Work::new();
                team.work(scene, &mut work, &mut budget, false);
                team.table().leftovers.push(work);
            });
        }
        team.work(scene, work, budget, true);
    });
    let mut table = team.table();
    for left in table.leftovers.drain(..) {
        work.found.add_all(&left.found);
        work.large.extend(left.large);
        work.reporters.extend(left.reporters);
        work.scanned += left.scanned;
    }
    work.found.strong.extend(table.gifts.drain(..).flatten());
    budget.charge_unknown();
}

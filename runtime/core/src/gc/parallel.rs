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
use super::scan::{ScanContext, Scanner, Work};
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

/// Where the threads hand work to each other.
struct Exchange {
    /// Work that busy threads have shared, and no idle one has taken yet.
    stacks: Vec<Vec<ObjectId>>,
    working: usize,
    /// What the other threads had when they stopped.
    leftovers: Vec<Work>,
}

struct Workers {
    exchange: Mutex<Exchange>,
    /// Idle threads for which no stack has been shared yet.
    idle: AtomicUsize,
    /// The length of `stacks`, for polling without the lock.
    offered: AtomicUsize,
    /// The work is done, or the time is up, or a thread has panicked.
    over: AtomicBool,
}

impl Workers {
    fn exchange(&self) -> MutexGuard<'_, Exchange> {
        wait_for(|| match self.exchange.try_lock() {
            Ok(exchange) => Some(exchange),
            Err(TryLockError::Poisoned(exchange)) => Some(exchange.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        })
    }

    #[cold]
    fn share(&self, stack: &mut Vec<ObjectId>) {
        let mut exchange = self.exchange();
        if self.idle.load(Relaxed) > 0 {
            self.idle.fetch_sub(1, Relaxed);
            // The older half, which in a tree holds the larger subtrees.
            exchange.stacks.push(stack.drain(..stack.len() / 2).collect());
            self.offered.store(exchange.stacks.len(), Relaxed);
        }
    }

    /// Waits for more work. `None` means that there will be none.
    fn receive(&self, was_working: bool) -> Option<Vec<ObjectId>> {
        let mut exchange = self.exchange();
        exchange.working -= usize::from(was_working);
        if exchange.working == 0 && exchange.stacks.is_empty() {
            return None;
        }
        self.idle.fetch_add(1, Relaxed);
        drop(exchange);
        wait_for(|| {
            if self.over.load(Relaxed) {
                return Some(None);
            }
            let mut exchange = (self.offered.load(Relaxed) > 0).then(|| self.exchange())?;
            let stack = exchange.stacks.pop()?;
            self.offered.store(exchange.stacks.len(), Relaxed);
            exchange.working += 1;
            Some(Some(stack))
        })
    }

    fn work(
        &self,
        context: ScanContext<'_>,
        work: &mut Work,
        budget: &mut Budget,
        mut working: bool,
    ) {
        /// Whichever way one thread leaves, the others must not wait for it.
        struct EndOnExit<'a>(&'a Workers);

        impl Drop for EndOnExit<'_> {
            fn drop(&mut self) {
                self.0.over.store(true, Relaxed);
            }
        }

        let _end = EndOnExit(self);
        let mut scanner = Scanner::<true>::new(context);
        while !budget.is_spent() && !self.over.load(Relaxed) {
            if work.has_scans() {
                scanner.advance(work, budget);
                if work.found.strong.len() >= SPLIT && self.idle.load(Relaxed) > 0 {
                    self.share(&mut work.found.strong);
                }
            } else if let Some(stack) = self.receive(working) {
                work.found.strong.extend(stack);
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
pub(super) fn drain(context: ScanContext<'_>, work: &mut Work, budget: &mut Budget) {
    let workers = &Workers {
        exchange: Mutex::new(Exchange { stacks: Vec::new(), working: 1, leftovers: Vec::new() }),
        idle: AtomicUsize::new(0),
        offered: AtomicUsize::new(0),
        over: AtomicBool::new(false),
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads() {
            let mut budget = *budget;
            scope.spawn(move |_| {
                let mut work = Work::default();
                workers.work(context, &mut work, &mut budget, false);
                workers.exchange().leftovers.push(work);
            });
        }
        workers.work(context, work, budget, true);
    });
    let mut exchange = workers.exchange();
    for left in exchange.leftovers.drain(..) {
        work.found.add_all(&left.found);
        work.large.extend(left.large);
        work.reporters.extend(left.reporters);
        work.scanned += left.scanned;
    }
    work.found.strong.extend(exchange.stacks.drain(..).flatten());
    budget.charge_unknown();
}

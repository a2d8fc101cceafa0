//! Measures the time and the memory of a piece of work.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use uobject::Result;

/// What one unit of work costs.
pub struct Cost {
    pub nanoseconds: f64,
    /// The most that was allocated at once, beyond what was before.
    pub bytes: f64,
}

static ALLOCATED: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call is passed on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(ALLOCATED.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller has the same obligations.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, at: *mut u8, layout: Layout) {
        ALLOCATED.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller has the same obligations.
        unsafe { System.dealloc(at, layout) }
    }
}

/// The cost of work that is worth this many `units`.
pub fn whole<R>(units: usize, work: impl FnOnce() -> Result<R>) -> Result<Cost> {
    let before = ALLOCATED.load(Relaxed);
    PEAK.store(before, Relaxed);
    let (nanoseconds, result) = uobject_benches::time(units, work);
    let bytes = (PEAK.load(Relaxed) - before) as f64 / units as f64;
    result.map(|_| Cost { nanoseconds, bytes })
}

/// The cost of one of `count` calls.
pub fn each<R>(count: usize, mut call: impl FnMut(usize) -> Result<R>) -> Result<Cost> {
    whole(count, || {
        (0..count).try_for_each(|index| call(index).map(|it| drop(std::hint::black_box(it))))
    })
}

/// The cost of a call that should not depend on the size of what is around it.
///
/// The first call is not measured, since it may build an index or move a list to a larger block.
pub fn constant<R>(mut call: impl FnMut(usize) -> Result<R>) -> Result<Cost> {
    call(0)?;
    each(100, |index| call(index + 1))
}

//! Measures the time and the memory of a piece of work.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_long;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use uobject::Result;

/// What one unit of work costs.
pub struct Cost {
    pub nanoseconds: f64,
    /// The most that was allocated at once, beyond what was before.
    pub bytes: f64,
}

impl Cost {
    /// Makes one cost of several, with `pick` choosing among the times and among the sizes.
    pub fn among(all: &[Self], pick: fn(Vec<f64>) -> f64) -> Self {
        Self {
            nanoseconds: pick(all.iter().map(|it| it.nanoseconds).collect()),
            bytes: pick(all.iter().map(|it| it.bytes).collect()),
        }
    }
}

unsafe extern "C" {
    /// The microseconds that this process has run for. They leave out waits for the disk, and the
    /// turns of other processes, which a long job would meet and a short one miss.
    safe fn clock() -> c_long;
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
    let start = clock();
    let result = std::hint::black_box(work());
    let nanoseconds = (clock() - start) as f64 * 1000.0 / units as f64;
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
/// It is the median of five batches, since one call may build an index or double a table.
pub fn constant<R>(mut call: impl FnMut(usize) -> Result<R>) -> Result<Cost> {
    let batches = (0..5).map(|batch| each(20, |index| call(20 * batch + index)));
    Ok(Cost::among(&batches.collect::<Result<Vec<_>>>()?, uobject_benches::median))
}

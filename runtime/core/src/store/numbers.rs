//! Page numbers, shared by every heap of the process.
//!
//! A number belongs to one heap at a time, and remembers the highest serial that was issued under
//! it. Its next owner starts above that, so a stale or foreign handle never resolves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::PAGE_SLOTS;

/// The slot indexes of these pages fill a `u32`.
const MAX_PAGES: u32 = u32::MAX / PAGE_SLOTS as u32;

/// A number that has fewer serials left than this is not worth handing out again.
const WORN_OUT: u32 = u32::MAX - 1024;

struct PageNumbers {
    next: u32,
    /// Lowest first, to keep the page tables short.
    free: BinaryHeap<Reverse<(u32, u32)>>,
}

fn numbers() -> MutexGuard<'static, PageNumbers> {
    static NUMBERS: Mutex<PageNumbers> =
        Mutex::new(PageNumbers { next: 0, free: BinaryHeap::new() });
    NUMBERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An unused number and the highest serial ever issued under it.
pub(super) fn take() -> (u32, u32) {
    let mut numbers = numbers();
    if let Some(Reverse(reused)) = numbers.free.pop() {
        return reused;
    }
    let number = numbers.next;
    assert!(
        number < MAX_PAGES,
        "the heaps of this process have used up all {MAX_PAGES} object pages"
    );
    numbers.next += 1;
    (number, 0)
}

pub(super) fn give_back(number: u32, highest_serial: u32) {
    if highest_serial < WORN_OUT {
        numbers().free.push(Reverse((number, highest_serial)));
    }
}

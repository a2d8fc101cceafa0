//! Asking the operating system to back large blocks with large pages.
//!
//! Filling a fresh block is mostly the cost of its page faults, and one huge page saves 511 of them.

/// A huge page wastes at most half of a block this large.
const THRESHOLD: usize = 4 << 20;

/// A hint, which never changes what the memory holds.
#[inline]
pub(super) fn advise(block: *const u8, size: usize) {
    if size >= THRESHOLD {
        advise_system(block, size);
    }
}

#[cfg(target_os = "linux")]
fn advise_system(block: *const u8, size: usize) {
    use std::ffi::{c_int, c_void};

    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(address: *mut c_void, length: usize, advice: c_int) -> c_int;
    }
    let skipped = block.addr().wrapping_neg() % HUGE_PAGE;
    let length = (size - skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: this advice neither reads, writes nor unmaps memory. If it is refused, nothing changes.
    unsafe { madvise(block.wrapping_add(skipped).cast_mut().cast(), length, MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
fn advise_system(_: *const u8, _: usize) {}

/// `Vec::reserve` for a vector that is about to be filled, and may be large.
#[cfg(feature = "mass")]
pub(crate) fn reserve<T>(vector: &mut Vec<T>, more: usize) {
    if more > vector.capacity() - vector.len() {
        vector.reserve(more);
        advise(vector.as_ptr().cast(), vector.capacity() * size_of::<T>());
    }
}

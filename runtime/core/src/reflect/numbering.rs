//! Numbers that stand for process-wide identities within one file.
//!
//! Such an identity differs from run to run, so it cannot be written. Its rank in the order of first
//! use can, and still tells the identities of one file apart. An adapter is given no context, so the
//! save or the load lends this through its thread.

use std::cell::RefCell;
use std::marker::PhantomData;

thread_local! {
    static SEEN: RefCell<Option<Vec<u32>>> = const { RefCell::new(None) };
}

/// While this lives, [`Numbering::of`] gives numbers on its thread.
pub(crate) struct Numbering {
    outer: Option<Vec<u32>>,
    thread: PhantomData<*const ()>,
}

impl Numbering {
    pub(crate) fn begin() -> Self {
        Self { outer: SEEN.replace(Some(Vec::new())), thread: PhantomData }
    }

    /// Whether a heap is saving or loading on this thread.
    #[cfg(feature = "mass")]
    pub(crate) fn is_running() -> bool {
        SEEN.with_borrow(Option::is_some)
    }

    /// The number of `identity` in the save that is running, from 0.
    #[cfg(feature = "mass")]
    pub(crate) fn of(identity: u32) -> Option<usize> {
        SEEN.with_borrow_mut(|seen| {
            let seen = seen.as_mut()?;
            Some(seen.iter().position(|&it| it == identity).unwrap_or_else(|| {
                seen.push(identity);
                seen.len() - 1
            }))
        })
    }
}

impl Drop for Numbering {
    fn drop(&mut self) {
        SEEN.set(self.outer.take());
    }
}

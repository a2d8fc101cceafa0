//! Numbers that stand for process-wide ids within one file.

use std::cell::RefCell;
use std::marker::PhantomData;

thread_local! {
    // An adapter is given no context, so the save or the load lends this through its thread.
    static SEEN: RefCell<Option<Vec<u32>>> = const { RefCell::new(None) };
}

/// Lets an [`Adapter`](super::Adapter) save an id that differs from run to run, such as a counter's.
///
/// Each save of a heap numbers such ids in the order of first use. That tells apart those of one
/// file, and gives the same bytes in every run.
#[derive(Debug)]
pub struct Numbering {
    outer: Option<Vec<u32>>,
    thread: PhantomData<*const ()>,
}

impl Numbering {
    /// Starts a numbering on this thread, which lasts until the result is dropped.
    pub(crate) fn begin() -> Self {
        Self { outer: SEEN.replace(Some(Vec::new())), thread: PhantomData }
    }

    /// Whether a heap is saving or loading on this thread. Plain values, as of `to_json`, do not count.
    #[must_use]
    pub fn is_running() -> bool {
        SEEN.with_borrow(Option::is_some)
    }

    /// The number of `id`, from 0, if a numbering [is running](Self::is_running).
    #[must_use]
    pub fn of(id: u32) -> Option<usize> {
        SEEN.with_borrow_mut(|seen| {
            let seen = seen.as_mut()?;
            Some(seen.iter().position(|&it| it == id).unwrap_or_else(|| {
                seen.push(id);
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

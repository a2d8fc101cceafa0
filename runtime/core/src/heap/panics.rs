//! Running users' code in turn, so that one panic does not stop the rest.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The first panic of several calls, held back until all have run.
#[derive(Default)]
pub(crate) struct FirstPanic(Option<Box<dyn Any + Send>>);

impl FirstPanic {
    /// Runs `calls`, and then lets the first panic that it caught go on.
    #[inline]
    pub(crate) fn scope<R>(calls: impl FnOnce(&mut Self) -> R) -> R {
        let mut first = Self::default();
        let result = calls(&mut first);
        first.resume();
        result
    }

    /// Lets the panic go on, if there was one.
    #[inline]
    pub(crate) fn resume(self) {
        if let Some(panic) = self.0 {
            resume_unwind(panic);
        }
    }

    /// Gives `None` if `call` panics.
    #[inline]
    pub(crate) fn catch<R>(&mut self, call: impl FnOnce() -> R) -> Option<R> {
        catch_unwind(AssertUnwindSafe(call)).map_err(|panic| _ = self.0.get_or_insert(panic)).ok()
    }
}

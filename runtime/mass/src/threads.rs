//! The threads of a manager.

use rayon::{ThreadPool, ThreadPoolBuilder};
use uobject_core::{Error, Result};

/// The threads that run chunks.
#[derive(Default)]
pub(crate) enum Threads {
    /// Rayon's current pool.
    #[default]
    Current,
    Caller,
    Pool(ThreadPool),
}

impl Threads {
    /// Follows [`EntityManager::threads`](crate::EntityManager::threads).
    pub(crate) fn resize(&mut self, count: usize) -> Result<()> {
        *self = match (count, &*self) {
            (0, _) => Self::Current,
            (1, _) => Self::Caller,
            (_, Self::Pool(pool)) if pool.current_num_threads() == count => return Ok(()),
            _ => {
                let builder = ThreadPoolBuilder::new().thread_name(|at| format!("mass-{at}"));
                Self::Pool(builder.num_threads(count).build().map_err(|error| {
                    Error::other(format!("could not start {count} threads; lower `threads`"))
                        .caused_by(error)
                })?)
            }
        };
        Ok(())
    }

    /// Runs `work`, which is told whether to use rayon's current pool for its `count` parts.
    pub(crate) fn run<R: Send>(&self, count: usize, work: impl FnOnce(bool) -> R + Send) -> R {
        match self {
            Self::Current if count > 1 => work(true),
            Self::Pool(pool) if count > 1 => pool.install(|| work(true)),
            _ => work(false),
        }
    }
}

//! Stops scripts that loop or recurse without end.

use std::cell::Cell;

use crate::heap::Extension;
use crate::{Error, ErrorKind, Heap, Result};

/// How far a script may go before it is stopped with a script error.
///
/// ```
/// use uobject::script::ScriptLimits;
///
/// let mut heap = uobject::Heap::new();
/// heap.set_script_limits(ScriptLimits::new().steps(50_000));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct ScriptLimits {
    steps: u64,
    depth: u32,
}

impl ScriptLimits {
    /// The default limits, which each method states.
    pub const fn new() -> Self {
        Self { steps: 10_000_000, depth: 100 }
    }

    /// The steps that one call from Rust may take, with all the scripts that it runs; 10,000,000 by
    /// default. In a graph, a step is a call, a turn of a loop, an output of a sequence, or an exec
    /// wire that joins another.
    pub const fn steps(mut self, steps: u64) -> Self {
        self.steps = steps;
        self
    }

    /// How many scripts may be running inside each other; 100 by default. Each takes space on the
    /// thread's stack, so a much higher limit needs a larger one.
    pub const fn depth(mut self, scripts: u32) -> Self {
        self.depth = scripts;
        self
    }
}

impl Default for ScriptLimits {
    fn default() -> Self {
        Self::new()
    }
}

impl Extension for ScriptLimits {}

impl Heap {
    /// The limits on the scripts that run in this heap.
    pub fn script_limits(&self) -> ScriptLimits {
        self.extension().copied().unwrap_or_default()
    }

    /// Changes the limits on scripts, from the next call that no script is waiting for.
    pub fn set_script_limits(&mut self, limits: ScriptLimits) {
        *self.extension_mut() = limits;
    }
}

#[derive(Clone, Copy)]
enum Limit {
    Steps,
    Depth,
}

// A `const` function has only `&Heap`, and it is a thread's stack that the depth protects.
thread_local! {
    static LIMITS: Cell<ScriptLimits> = const { Cell::new(ScriptLimits::new()) };
    static STEPS_LEFT: Cell<u64> = const { Cell::new(0) };
    /// The limit that was reached. It stops every script that is running, also those that would
    /// never see the error because a Rust caller between them only logs it.
    static REACHED: Cell<Option<Limit>> = const { Cell::new(None) };
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Holds one call of a script to the [`ScriptLimits`] until it is dropped. Scripts of all languages
/// that run inside each other on one thread share the limits.
#[derive(Debug)]
pub struct RunningScript(std::marker::PhantomData<*const ()>);

impl RunningScript {
    /// Starts a call, which is a step, or fails if scripts nest too deep.
    #[inline]
    pub fn enter(heap: &Heap) -> Result<Self> {
        let depth = DEPTH.replace(DEPTH.get() + 1);
        let call = Self(std::marker::PhantomData);
        if depth == 0 {
            LIMITS.set(heap.script_limits());
            STEPS_LEFT.set(LIMITS.get().steps);
            REACHED.set(None);
        }
        if depth >= LIMITS.get().depth {
            return Err(stop(Limit::Depth));
        }
        call.step().map(|()| call)
    }

    /// Counts a step, or fails if none is left.
    #[inline(always)]
    pub fn step(&self) -> Result<()> {
        STEPS_LEFT.set(STEPS_LEFT.get().checked_sub(1).ok_or_else(|| stop(Limit::Steps))?);
        Ok(())
    }

    /// Fails if a script inside this one has reached a limit. Call it before returning.
    #[inline]
    pub fn finish(&self) -> Result<()> {
        REACHED.get().map_or(Ok(()), |limit| Err(stop(limit)))
    }
}

impl Drop for RunningScript {
    #[inline]
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

#[cold]
fn stop(limit: Limit) -> Error {
    let (first, ScriptLimits { steps, depth }) = (REACHED.get().unwrap_or(limit), LIMITS.get());
    REACHED.set(Some(first));
    STEPS_LEFT.set(0);
    let message = match first {
        Limit::Steps => format!(
            "a runaway loop took more than {steps} steps; end the loop, or raise `ScriptLimits::steps`"
        ),
        Limit::Depth => format!(
            "graphs are nested more than {depth} deep; end the recursion, or raise `ScriptLimits::depth`"
        ),
    };
    Error::new(ErrorKind::Script, message)
}

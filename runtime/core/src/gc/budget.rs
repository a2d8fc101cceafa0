//! How much one step may do.

use std::time::{Duration, Instant};

/// Units of work between two readings of the clock. A unit is about one object, so this keeps the
/// clock's cost near one percent and the overshoot within some tens of microseconds.
const UNITS_PER_READING: usize = 256;

/// While readings are closer together than this, more user code may run between them.
const QUICK: Duration = Duration::from_micros(10);

/// A step must wait for every thread that it wakes, and the system can keep one from running for most
/// of a millisecond. With less time left than this, that risk outweighs their help.
#[cfg(feature = "parallel")]
const WORTH_SHARING: Duration = Duration::from_millis(3);

#[derive(Clone, Copy)]
enum Limit {
    None,
    Until {
        deadline: Instant,
        /// The end of the step's first quarter.
        early: Instant,
        last_reading: Instant,
        burst: usize,
    },
    /// One piece of work, of the smallest size.
    Least,
}

/// A step's allowance. It is never spent before some work has been done.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    limit: Limit,
    units: usize,
    spent: bool,
}

impl Budget {
    pub(crate) const UNLIMITED: Self = Self { limit: Limit::None, units: 0, spent: false };

    pub(crate) fn new(start: Instant, time: Duration) -> Self {
        let limit = match start.checked_add(time) {
            _ if time.is_zero() => Limit::Least,
            Some(deadline) => {
                Limit::Until { deadline, early: start + time / 4, last_reading: start, burst: 1 }
            }
            None => Limit::None,
        };
        Self { limit, ..Self::UNLIMITED }
    }

    pub(crate) fn is_least(&self) -> bool {
        matches!(self.limit, Limit::Least)
    }

    pub(crate) fn is_unlimited(&self) -> bool {
        matches!(self.limit, Limit::None)
    }

    /// Ends the step unless it has only just begun, and says whether it did. Work that cannot be split
    /// then starts the next step, and does not add to this one.
    pub(crate) fn end_unless_early(&mut self) -> bool {
        let is_late =
            matches!(self.limit, Limit::Until { early, last_reading, .. } if last_reading > early);
        self.spent |= is_late;
        is_late
    }

    /// Whether enough time is left to wake other threads.
    #[cfg(feature = "parallel")]
    pub(crate) fn is_worth_sharing(&self) -> bool {
        match self.limit {
            Limit::None => true,
            Limit::Until { deadline, last_reading, .. } => deadline - last_reading >= WORTH_SHARING,
            Limit::Least => false,
        }
    }

    #[inline]
    pub(crate) fn is_spent(&self) -> bool {
        self.spent
    }

    /// Records work whose cost is known to be small.
    #[inline]
    pub(crate) fn charge(&mut self, units: usize) {
        self.units += units;
        if self.units >= UNITS_PER_READING || self.is_least() {
            self.charge_unknown();
        }
    }

    /// Records work that prepares a piece of work but is not one.
    pub(crate) fn charge_overhead(&mut self, units: usize) {
        if !self.is_least() {
            self.charge(units);
        }
    }

    /// How many calls of user code, each probably short, may run before the next charge.
    pub(crate) fn burst(&self) -> usize {
        match self.limit {
            Limit::None => usize::MAX,
            Limit::Until { burst, .. } => burst,
            Limit::Least => 1,
        }
    }

    /// Records work that may have taken any time, such as user code.
    pub(crate) fn charge_unknown(&mut self) {
        self.units = 0;
        self.spent = match &mut self.limit {
            Limit::None => false,
            Limit::Until { deadline, last_reading, burst, .. } => {
                let now = Instant::now();
                let was_quick = now - std::mem::replace(last_reading, now) < QUICK;
                *burst = if was_quick { (*burst * 2).min(64) } else { (*burst / 8).max(1) };
                now >= *deadline
            }
            Limit::Least => true,
        };
    }

    /// Runs a phase under this budget if it is incremental, and else to its end.
    pub(crate) fn phase<R>(&mut self, incremental: bool, run: impl FnOnce(&mut Self) -> R) -> R {
        if incremental {
            return run(self);
        }
        let result = run(&mut { Self::UNLIMITED });
        self.charge_unknown();
        result
    }
}

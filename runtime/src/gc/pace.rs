//! When `tick_gc` starts a cycle, and how hard it works on one.

use std::time::Duration;

use super::GcSettings;

/// How many times its usual length a step has grown just before allocation forces the cycle to end.
const GREATEST_SPEED_UP: f64 = 16.0;

/// The time since the last frame: a [`Duration`], or seconds as `f32` or `f64`.
///
/// Negative seconds and NaN count as no time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeltaTime(Duration);

impl From<Duration> for DeltaTime {
    fn from(time: Duration) -> Self {
        Self(time)
    }
}

impl From<f64> for DeltaTime {
    fn from(seconds: f64) -> Self {
        Self(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX))
    }
}

impl From<f32> for DeltaTime {
    fn from(seconds: f32) -> Self {
        f64::from(seconds).into()
    }
}

/// All amounts are in the store's running count of allocated bytes.
#[derive(Default)]
pub(crate) struct Pacer {
    since_cycle: Duration,
    frames: u32,
    allocated_at_start: u64,
    /// What was allocated between the starts of the last three cycles.
    demand: [u64; 2],
    /// What survived the last cycle, without what was allocated during it. Counting that too would
    /// let each cycle's garbage raise the next one's threshold without bound.
    survivors: u64,
}

impl Pacer {
    /// Counts a frame, and says whether it is one that must run a whole collection.
    pub(crate) fn tick(&mut self, DeltaTime(time): DeltaTime, settings: &GcSettings) -> bool {
        self.since_cycle = self.since_cycle.saturating_add(time);
        self.frames = self.frames.saturating_add(1);
        (1..=self.frames).contains(&settings.collect_every_frames)
    }

    pub(crate) fn cycle_started(&mut self, allocated: u64) {
        self.since_cycle = Duration::ZERO;
        self.frames = 0;
        self.demand = [self.demand[1], allocated - self.allocated_at_start];
        self.allocated_at_start = allocated;
    }

    /// What the program will probably allocate before the next cycle. Empty pages up to this much are
    /// kept, which spares steady churn a page fault for each; a lone spike or an idle cycle keeps none.
    pub(crate) fn steady_demand(&self) -> u64 {
        self.demand[0].min(self.demand[1])
    }

    pub(crate) fn set_survivors(&mut self, bytes: u64) {
        self.survivors = bytes;
    }

    /// Allocation since the last cycle started, as a fraction of what triggers one.
    fn pressure(&self, allocated: u64, settings: &GcSettings) -> f64 {
        let trigger = self.survivors as f64 * settings.growth_trigger;
        let trigger = trigger.max(settings.min_growth_bytes as f64).max(1.0);
        (allocated - self.allocated_at_start) as f64 / trigger
    }

    pub(crate) fn is_due(&self, allocated: u64, settings: &GcSettings) -> bool {
        self.since_cycle >= settings.time_between_cycles
            || self.pressure(allocated, settings) >= 1.0
    }

    /// The length of this frame's step. It grows with the square of the pressure, so light allocation
    /// goes unnoticed, and has no limit once another cycle is due.
    pub(crate) fn step_time(
        &self,
        usual: Duration,
        allocated: u64,
        settings: &GcSettings,
    ) -> Duration {
        let pressure = self.pressure(allocated, settings);
        if pressure >= 1.0 {
            return Duration::MAX;
        }
        let speed_up = 1.0 + (GREATEST_SPEED_UP - 1.0) * pressure * pressure;
        Duration::try_from_secs_f64(usual.as_secs_f64() * speed_up).unwrap_or(Duration::MAX)
    }
}

//! When `tick_gc` starts a cycle, and how hard it works on one.

use std::time::Duration;

use super::GcSettings;

/// How many times its usual length a step has grown just before allocation forces the cycle to end.
const GREATEST_SPEED_UP: f64 = 16.0;

/// A young cycle passes over every bitmap, so it waits until this fraction of the heap is new.
const NURSERY_SHARE: u64 = 16;

/// It also waits for this many new bytes, a few objects' worth, for each scan that the last one made.
/// So when much survives or much is written, young cycles give way to whole ones.
const BYTES_PER_YOUNG_SCAN: u64 = 256;

/// However much young cycles free, a whole one is due after this many times the usual allocation, or
/// old garbage would wait for the clock.
const MOST_TURNOVER: u64 = 8;

/// The time since the last frame: a [`Duration`], or seconds as `f32` or `f64`.
///
/// Negative seconds and NaN count as no time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DeltaTime(pub(crate) Duration);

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

/// A cycle that `tick_gc` may start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Due {
    Young,
    Whole,
}

/// All amounts are in the running count of allocated bytes, which takes in the objects' buffers.
#[derive(Default)]
pub(crate) struct Pacer {
    /// Whether `tick_gc` has ever been called. Nothing else starts young cycles.
    is_ticked: bool,
    since_whole_cycle: Duration,
    frames: u32,
    allocated_at_start: u64,
    allocated_at_whole_cycle: u64,
    /// What young cycles have freed since the last whole one.
    reclaimed: u64,
    /// The objects and roots that the last young cycle had to look at.
    young_work: u64,
    slots_at_start: u64,
    /// The bytes of the slots that were allocated between the starts of the last three cycles.
    demand: [u64; 2],
    /// What survived the last whole cycle, without what was allocated during it. Counting that too
    /// would let each cycle's garbage raise the next one's threshold without bound.
    survivors: u64,
}

impl Pacer {
    /// Counts a frame, and says whether it is one that must run a whole collection.
    pub(crate) fn tick(&mut self, DeltaTime(time): DeltaTime, settings: &GcSettings) -> bool {
        self.is_ticked = true;
        self.since_whole_cycle = self.since_whole_cycle.saturating_add(time);
        self.frames = self.frames.saturating_add(1);
        (1..=self.frames).contains(&settings.collect_every_frames)
    }

    pub(super) fn cycle_started(&mut self, allocated: u64, in_slots: u64, young: bool) {
        self.demand = [self.demand[1], in_slots - self.slots_at_start];
        (self.allocated_at_start, self.slots_at_start) = (allocated, in_slots);
        if !young {
            (self.since_whole_cycle, self.frames) = (Duration::ZERO, 0);
            (self.allocated_at_whole_cycle, self.reclaimed, self.young_work) = (allocated, 0, 0);
        }
    }

    pub(super) fn whole_cycle_ended(&mut self, survivors: u64) {
        self.survivors = survivors;
    }

    /// Survivors of the last whole cycle have turned out to own this much.
    pub(super) fn add_survivors(&mut self, bytes: u64) {
        self.survivors += bytes;
    }

    pub(super) fn young_cycle_ended(&mut self, freed: u64, work: usize) {
        self.reclaimed += freed;
        self.young_work = work as u64;
    }

    /// What the program will probably allocate before the next cycle. Empty pages up to this much are
    /// kept, which saves a steady program a page fault for each; a lone spike or an idle cycle keeps none.
    pub(super) fn steady_demand(&self) -> u64 {
        self.demand[0].min(self.demand[1])
    }

    /// A heap that is smaller than the least growth is cheap enough to mark whole.
    pub(super) fn expects_young_cycles(&self, heap_bytes: u64, settings: &GcSettings) -> bool {
        self.is_ticked && settings.young_cycles && heap_bytes > settings.min_growth_bytes as u64
    }

    /// The growth that makes a whole cycle due.
    fn trigger(&self, settings: &GcSettings) -> f64 {
        let trigger = self.survivors as f64 * settings.growth_trigger;
        trigger.max(settings.min_growth_bytes as f64).max(1.0)
    }

    pub(super) fn due(&self, allocated: u64, has_old: bool, settings: &GcSettings) -> Option<Due> {
        let young = allocated - self.allocated_at_start;
        let nursery = (self.survivors / NURSERY_SHARE).max(self.young_work * BYTES_PER_YOUNG_SCAN);
        let is_young_due =
            young > nursery && has_old && self.expects_young_cycles(self.survivors, settings);
        // A burst of allocation is not growth until a young cycle has failed to free it.
        let in_doubt = if is_young_due { young } else { 0 };
        let turnover = allocated - self.allocated_at_whole_cycle;
        let growth =
            turnover.saturating_sub(self.reclaimed + in_doubt).max(turnover / MOST_TURNOVER);
        let is_timed = settings.time_between_cycles != Duration::MAX;
        if (is_timed && self.since_whole_cycle >= settings.time_between_cycles)
            || growth as f64 >= self.trigger(settings)
        {
            return Some(Due::Whole);
        }
        is_young_due.then_some(Due::Young)
    }

    /// The length of this frame's step. It grows with the square of the pressure, so light allocation
    /// goes unnoticed, and has no limit once a whole cycle's worth has been allocated.
    pub(crate) fn step_time(
        &self,
        usual: Duration,
        allocated: u64,
        settings: &GcSettings,
    ) -> Duration {
        let pressure = (allocated - self.allocated_at_start) as f64 / self.trigger(settings);
        if pressure >= 1.0 {
            return Duration::MAX;
        }
        let speed_up = 1.0 + (GREATEST_SPEED_UP - 1.0) * pressure * pressure;
        Duration::try_from_secs_f64(usual.as_secs_f64() * speed_up).unwrap_or(Duration::MAX)
    }
}

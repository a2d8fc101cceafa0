//! The collector's switches and pace, and their console names.

use std::time::Duration;

use self::Setting::{Fraction, Frames, Limit, Size, Switch, Time};
use crate::error::{Error, ErrorKind, Result};

/// How a heap collects. Change it through `Heap::gc_settings_mut`.
///
/// The first four fields are independent switches. The three incremental ones matter to
/// `collect_step` and `tick_gc`: a phase whose switch is off runs whole, whatever the budget.
///
/// ```
/// use uobject::prelude::*;
///
/// let mut heap = Heap::new();
/// heap.gc_settings_mut().parallel_marking = false;
/// heap.gc_settings_mut().apply("gc.IncrementalReachabilityTimeLimit=0.002")?;
/// assert_eq!(heap.gc_settings().marking_time_limit.as_millis(), 2);
///
/// heap.gc_settings_mut().set_time_limit(std::time::Duration::from_millis(1));
/// assert_eq!(heap.gc_settings().get("gc.IncrementalGCTimePerFrame")?, "0.001");
/// # Ok::<(), uobject::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GcSettings {
    /// Marks large heaps on rayon's threads too, except in steps of 3 ms or less, which waiting for
    /// a thread could overrun. It needs the `parallel` feature, and is on with it.
    pub parallel_marking: bool,
    /// Lets a step stop in the middle of marking. On by default.
    pub incremental_marking: bool,
    /// Lets a step stop while it gathers the dead. On by default.
    pub incremental_gathering: bool,
    /// Lets a step stop while it runs destruction hooks and frees. On by default.
    pub incremental_destruction: bool,
    /// Lets `tick_gc` run cheap cycles over only the objects made since the last one. On by default.
    pub young_cycles: bool,
    /// Whether new clusters may be made. On by default.
    pub create_clusters: bool,
    /// The fewest objects that are worth a cluster; 5 by default.
    pub min_cluster_size: usize,
    /// Checks each marking against a plain full mark, and panics before anything reachable is freed.
    pub verify: bool,
    /// Times the work on clusters too, and logs the [costs](super::GcStats::analytics) of each cycle.
    pub dump_analytics: bool,
    /// The time after which `tick_gc` starts a cycle even if nothing was allocated; 60 s by default.
    /// [`Duration::MAX`] turns such cycles off.
    pub time_between_cycles: Duration,
    /// `tick_gc` starts a cycle once the heap has grown by this fraction; 1.0, double, by default.
    pub growth_trigger: f64,
    /// Growth by fewer bytes than this starts no cycle; 4 MiB by default.
    pub min_growth_bytes: usize,
    /// What `tick_gc` spends on a step that begins in marking; 2 ms by default.
    pub marking_time_limit: Duration,
    /// What `tick_gc` spends on any other step; 2 ms by default. A frame has one step, so the two
    /// limits never add up.
    pub purge_time_limit: Duration,
    /// If not zero, `tick_gc` runs a whole collection once in this many calls. For testing.
    pub collect_every_frames: u32,
    /// How long `collect` waits for objects that are not ready for `finish_destroy`, before it
    /// leaves them to later calls; 100 ms by default.
    pub finish_destroy_wait: Duration,
}

impl Default for GcSettings {
    fn default() -> Self {
        Self {
            parallel_marking: cfg!(feature = "parallel"),
            incremental_marking: true,
            incremental_gathering: true,
            incremental_destruction: true,
            young_cycles: true,
            create_clusters: true,
            min_cluster_size: 5,
            verify: false,
            dump_analytics: false,
            time_between_cycles: Duration::from_secs(60),
            growth_trigger: 1.0,
            min_growth_bytes: 4 << 20,
            marking_time_limit: Duration::from_millis(2),
            purge_time_limit: Duration::from_millis(2),
            collect_every_frames: 0,
            finish_destroy_wait: Duration::from_millis(100),
        }
    }
}

/// A setting, by the way in which the console writes it.
enum Setting<'a> {
    Switch(&'a mut bool),
    Size(&'a mut usize),
    Frames(&'a mut u32),
    Fraction(&'a mut f64),
    Time(&'a mut Duration),
    /// A time for which zero or less means no limit, as in Unreal.
    Limit(&'a mut Duration),
}

impl Setting<'_> {
    fn show(self) -> String {
        match self {
            Switch(is_on) => u8::from(*is_on).to_string(),
            Size(size) => size.to_string(),
            Frames(frames) => frames.to_string(),
            Fraction(fraction) => fraction.to_string(),
            Time(time) => time.as_secs_f64().to_string(),
            Limit(&mut Duration::MAX) => "0".to_owned(),
            Limit(time) => Time(&mut Duration::from_nanos(1).max(*time)).show(),
        }
    }

    /// On failure, says what was expected.
    fn read(self, text: &str) -> Result<(), &'static str> {
        const WHOLE: &str = "a whole number that is not negative";
        let number = text.parse::<f64>().ok();
        let seconds = number.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        match self {
            Switch(is_on) => {
                *is_on = match text.to_ascii_lowercase().as_str() {
                    "true" | "on" | "yes" => true,
                    "false" | "off" | "no" => false,
                    // Unreal's switches are integers.
                    number => number.parse::<i32>().or(Err("0, 1, true or false"))? != 0,
                }
            }
            Size(size) => *size = text.parse().or(Err(WHOLE))?,
            Frames(frames) => *frames = text.parse().or(Err(WHOLE))?,
            Fraction(fraction) => {
                let number = number.filter(|number| (0.0..f64::INFINITY).contains(number));
                *fraction = number.ok_or("a number that is not negative")?;
            }
            Time(time) => *time = seconds.ok_or("a number of seconds that is not negative")?,
            Limit(time) if number.is_some_and(|seconds| seconds <= 0.0) => *time = Duration::MAX,
            Limit(time) => *time = seconds.ok_or("a number of seconds, or 0 for no limit")?,
        }
        Ok(())
    }
}

type Accessor = fn(&mut GcSettings) -> Setting<'_>;

/// Unreal's names, and for the last four, which Unreal lacks, names in its style.
const VARIABLES: [(&str, Accessor); 16] = [
    ("gc.AllowParallelGC", |s| Switch(&mut s.parallel_marking)),
    ("gc.AllowIncrementalReachability", |s| Switch(&mut s.incremental_marking)),
    ("gc.AllowIncrementalGather", |s| Switch(&mut s.incremental_gathering)),
    ("gc.IncrementalBeginDestroyEnabled", |s| Switch(&mut s.incremental_destruction)),
    ("gc.CreateGCClusters", |s| Switch(&mut s.create_clusters)),
    ("gc.MinGCClusterSize", |s| Size(&mut s.min_cluster_size)),
    ("gc.VerifyAssumptions", |s| Switch(&mut s.verify)),
    ("gc.DumpAnalyticsToLog", |s| Switch(&mut s.dump_analytics)),
    ("gc.TimeBetweenPurgingPendingKillObjects", |s| Limit(&mut s.time_between_cycles)),
    ("gc.IncrementalReachabilityTimeLimit", |s| Limit(&mut s.marking_time_limit)),
    ("gc.IncrementalGCTimePerFrame", |s| Time(&mut s.purge_time_limit)),
    ("gc.CollectGarbageEveryFrame", |s| Frames(&mut s.collect_every_frames)),
    ("gc.AllowYoungCycles", |s| Switch(&mut s.young_cycles)),
    ("gc.GrowthTrigger", |s| Fraction(&mut s.growth_trigger)),
    ("gc.MinGrowthBytes", |s| Size(&mut s.min_growth_bytes)),
    ("gc.FinishDestroyWait", |s| Time(&mut s.finish_destroy_wait)),
];

const NO_LIMIT: &str = "the heap grows as it needs to, and has no limit on objects";
const POOL: &str = "the permanent pool has no fixed size; fill it with `Heap::make_all_permanent`";
const BY_HAND: &str = "no cluster is made unasked; call `Heap::create_cluster`";
const GARBAGE: &str = "references to garbage always read as invalid, and never keep it alive";

/// Unreal's variables that have no meaning here, with the reasons.
const NOT_APPLICABLE: [(&str, &str); 11] = [
    (
        "gc.MultithreadedDestructionEnabled",
        "objects are dropped on the collecting thread; pass slow work to another from `begin_destroy`",
    ),
    ("gc.GarbageEliminationEnabled", GARBAGE),
    ("gc.PendingKillEnabled", GARBAGE),
    ("gc.ActorClusteringEnabled", BY_HAND),
    ("gc.AssetClustreringEnabled", BY_HAND),
    ("gc.BlueprintClusteringEnabled", "a Blueprint's class is no object, so it is never marked"),
    ("gc.NumRetriesBeforeForcingGC", "no other thread can lock the heap, so no cycle is put off"),
    ("gc.MaxObjectsNotConsideredByGC", POOL),
    ("gc.SizeOfPermanentObjectPool", POOL),
    ("gc.MaxObjectsInEditor", NO_LIMIT),
    ("gc.MaxObjectsInGame", NO_LIMIT),
];

fn variable(name: &str) -> Result<Accessor> {
    if let Some((name, why)) = NOT_APPLICABLE.iter().find(|it| it.0.eq_ignore_ascii_case(name)) {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("`{name}` does not apply here: {why}"),
        ));
    }
    let found = VARIABLES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, field)| field).ok_or_else(|| {
        let distance =
            |known: &&str| strsim::levenshtein(&known.to_lowercase(), &name.to_lowercase());
        let nearest = GcSettings::console_names().min_by_key(distance).unwrap_or_default();
        let message = format!(
            "there is no collector setting `{name}`; the nearest is `{nearest}`, \
             and `GcSettings::console_names` lists them all"
        );
        Error::new(ErrorKind::NotFound, message)
    })
}

impl GcSettings {
    /// Gives `tick_gc` this much of each frame, by setting both
    /// [`marking_time_limit`](Self::marking_time_limit) and
    /// [`purge_time_limit`](Self::purge_time_limit).
    pub fn set_time_limit(&mut self, limit: Duration) {
        (self.marking_time_limit, self.purge_time_limit) = (limit, limit);
    }

    /// The console name of every setting.
    pub fn console_names() -> impl Iterator<Item = &'static str> {
        VARIABLES.iter().map(|&(name, _)| name)
    }

    /// Reads a setting by its console name, in any case. Switches are `0` or `1`, and times seconds.
    ///
    /// # Errors
    ///
    /// If no setting has this name. For a variable of Unreal's that does not apply here, the error is
    /// of the kind `Unsupported` and says why.
    pub fn get(&self, name: &str) -> Result<String> {
        Ok(variable(name)?(&mut self.clone()).show())
    }

    /// Changes a setting by its console name, in any case.
    ///
    /// As in Unreal, zero or less turns off `gc.TimeBetweenPurgingPendingKillObjects` and
    /// `gc.IncrementalReachabilityTimeLimit`: the field becomes [`Duration::MAX`].
    ///
    /// # Errors
    ///
    /// If no setting has this name, or the value does not suit it. Nothing is changed then.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        variable(name)?(self).read(value.trim()).map_err(|expected| {
            Error::new(ErrorKind::TypeMismatch, format!("`{name}` takes {expected}, not `{value}`"))
        })
    }

    /// Runs one console line: `name=value`, `name value`, or a name alone, which means `name=1`.
    ///
    /// # Errors
    ///
    /// As for [`set`](Self::set).
    pub fn apply(&mut self, line: &str) -> Result<()> {
        let line = line.trim();
        let parts = line.split_once('=').or_else(|| line.split_once(char::is_whitespace));
        let (name, value) = parts.unwrap_or((line, "1"));
        self.set(name.trim(), value)
    }
}

//! The timers that objects have set for themselves as they began play.
//!
//! A restore needs them for two things. A `begin_play` that runs again must not set a timer that the
//! game has cleared. And one that does not run again must keep a timer that the save never knew, such
//! as one that a patch has added.

use std::collections::BTreeMap;

use super::World;
use crate::{ObjectId, ObjectPtr};

/// What a timer was set with.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "saving"), allow(dead_code))]
pub(super) struct Setting {
    pub(super) serial: u64,
    pub(super) world: ObjectPtr<World>,
    pub(super) seconds: f64,
    pub(super) period: f64,
}

/// Those of one method of one object.
#[derive(Default)]
pub(super) struct InitialTimer {
    /// Empty if only a save game has told of them.
    pub(super) settings: Vec<Setting>,
    /// A timer of the method has been cleared, and none has been set since.
    pub(super) is_cleared: bool,
    /// The [ticks](super::resume::ticks) of its world when a restore said so.
    pub(super) restored: Option<u64>,
}

/// By owner and method.
pub(super) type InitialTimers = BTreeMap<(ObjectId, &'static str), InitialTimer>;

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
    /// The serial of the timer that the last restore put in its place. A field that is not saved may
    /// still have the old handle.
    pub(super) restored_as: Option<u64>,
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

/// The serial of the timer that a restore has put in the place of this one.
pub(super) fn restored_as(all: &InitialTimers, (owner, serial): (ObjectId, u64)) -> Option<u64> {
    let own = all.range((owner, "")..).take_while(|it| it.0.0 == owner);
    own.flat_map(|it| &it.1.settings).find(|it| it.serial == serial)?.restored_as
}

//! Worlds, levels, actors and components, and how an object finds its world.
//!
//! There is no current world. Each function that needs one takes an object and asks it.

mod actor;
mod callbacks;
mod component;
mod context;
#[cfg(feature = "saving")]
mod ended;
mod game;
mod identity;
mod initial;
mod join;
mod level;
mod members;
mod outers;
mod play;
mod resume;
#[cfg(feature = "saving")]
mod save;
mod scheduler;
mod spawn;
mod subsystem;
mod ticking;
mod timers;

pub use actor::{Actor, ActorMethods, EndPlayReason};
pub use callbacks::{TickCallback, TickGroup};
pub use component::{ActorComponent, ActorComponentMethods};
pub use context::{WorldErrorMode, get_world_from_context};
pub use context::{get_all_actors_of_class, get_game_instance, spawn_actor_from_class};
pub use game::{GameInstance, GameInstanceMethods};
pub use level::{Level, LevelMethods};
pub use play::{NetMode, World, WorldMethods};
#[cfg(feature = "saving")]
pub use save::{RestoredObjects, RestoredState, SavedState, SavedStateEntry, SavedTimer, Saving};
pub use scheduler::{Scheduler, Task, TimerHandle};
pub use subsystem::{GameInstanceSubsystem, GameInstanceSubsystemMethods};
pub use subsystem::{Subsystem, SubsystemMethods, WorldSubsystem, WorldSubsystemMethods};
pub use subsystem::{get_subsystem, start_subsystem};
pub use timers::TimerMode;

use crate::reflect::{ObjectId, ObjectMethods, ObjectPtr, UClass};
use crate::{Heap, Result};
use identity::KeptState;
use subsystem::Subsystems;

/// The handle that a hand-written method of a method table was called on.
fn handle<T>(methods: &ObjectMethods) -> ObjectPtr<T> {
    ObjectPtr::from_id(methods.0)
}

/// How far an actor, a component or a subsystem has got. It is not saved, so a loaded one begins play anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Dormant,
    /// An actor's components are beginning, so it is owed no `end_play` yet.
    Beginning,
    Playing,
    /// Its `begin_play` panicked. It does not tick, but is owed its `end_play`.
    Failed,
    /// It is dormant again once it is garbage, so that it begins anew if undo brings it back.
    Ending,
}

impl Stage {
    fn has_begun(self) -> bool {
        matches!(self, Self::Playing | Self::Failed)
    }
}

impl Heap {
    fn expect_valid<T: UClass>(&self, object: ObjectPtr<T>) -> Result<()> {
        let invalid =
            || self.invalid_handle(object.id()).context(format_args!("no `{}`", T::CLASS));
        self.get(object).map(drop).ok_or_else(invalid)
    }

    fn valid_among<T>(&self, objects: &[ObjectPtr<T>]) -> Vec<ObjectPtr<T>> {
        objects.iter().copied().filter(|&object| self.is_valid(object)).collect()
    }

    /// Ends an object whatever holds it.
    fn retire(&mut self, object: ObjectId) {
        #[cfg(feature = "saving")]
        ended::note(self, object);
        self.remove_from_root(object);
        self.mark_as_garbage(object);
    }
}

//! Worlds, levels, actors and components, and how an object finds its world.
//!
//! There is no current world. Each function that needs one takes an object and asks it.

mod actor;
mod component;
mod context;
mod game;
mod level;
mod play;

pub use actor::{Actor, ActorMethods, EndPlayReason};
pub use component::{ActorComponent, ActorComponentMethods};
pub use context::WorldErrorMode;
pub use context::{get_all_actors_of_class, get_game_instance, spawn_actor_from_class};
pub use game::{GameInstance, GameInstanceMethods};
pub use level::{Level, LevelMethods};
pub use play::{NetMode, World, WorldMethods};

use crate::reflect::{ObjectMethods, ObjectPtr};

/// The handle that a hand-written method of a method table was called on.
fn handle<T>(methods: &ObjectMethods) -> ObjectPtr<T> {
    ObjectPtr::from_id(methods.0)
}

/// How far an actor or a component has got. It is not saved, so a loaded one begins play anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Dormant,
    Playing,
    Ended,
}

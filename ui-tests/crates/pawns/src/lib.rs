//! The middle of a hierarchy that spans three crates.

use creatures::Creature;
use creatures::engine::{self, prelude::*};

#[path = "../../creatures/src/hygiene.rs"]
pub mod hygiene;

/// A creature that can be steered.
#[uclass(crate = creatures::engine, extends = Creature, defaults(health = 50))]
pub struct Pawn {
    /// How fast it goes.
    #[uproperty(meta(edit_condition = "health > 0"))]
    pub speed: f32,
}

#[uclass(crate = creatures::engine)]
impl Pawn {
    /// Adds its own kind.
    #[ufunction(override)]
    #[must_use]
    pub fn describe(&self) -> String {
        self.base.describe_impl() + ", pawn"
    }
}

//! The root of a hierarchy that spans three crates.

pub use engine;
use engine::prelude::*;

pub mod functions;
pub mod hygiene;

/// Anything alive.
#[uclass(crate = engine)]
pub struct Creature {
    /// Whom it follows.
    #[uproperty]
    pub leader: ObjectPtr<Self>,
    /// How much it can take.
    #[uproperty(default = 10)]
    pub health: i32,
}

#[uclass(crate = engine)]
impl Creature {
    /// What it is, from the most general kind on.
    #[ufunction(virtual)]
    #[must_use]
    pub fn describe(&self) -> String {
        format!("creature of {}", self.health)
    }
}

//! One class, which a program can reach only through the registry.

#![no_implicit_prelude]

/// A blade.
#[::uobject::uclass]
pub struct Sword {
    /// What a hit takes.
    #[uproperty(default = 7)]
    pub damage: i32,
}

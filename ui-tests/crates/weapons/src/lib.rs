//! Types that a program can reach only through the registry.

#![no_implicit_prelude]

/// A blade.
#[::uobject::uclass]
pub struct Sword {
    /// What a hit takes.
    #[uproperty(default = 7)]
    pub damage: i32,
}

/// Nothing in Rust makes or reads these, and that raises no warning.
#[::uobject::uenum]
enum Edge {
    Blunt,
    Sharp {
        angle: f32,
    },
    #[deprecated = "files may still have it"]
    Notched(u8),
}

#[::uobject::ustruct]
struct Blade {
    #[uproperty]
    edge: Edge,
}

#[::uobject::uclass(extends = Sword)]
struct Sabre {
    #[uproperty]
    blade: Blade,
}

//! Declarations at odds with their ancestors.

use uobject::prelude::*;

#[uclass]
struct Room;

#[uclass(extends = Room)]
struct Vault;

#[uclass(within = Vault)]
struct Safe {
    #[uproperty]
    code: u32,
}

#[uclass(extends = Safe, within = Room)]
struct Looser;

#[uclass(extends = Safe)]
struct Between;

#[uclass(extends = Between)]
struct Hiding {
    #[uproperty]
    code: u64,
}

#[uclass(final)]
struct Last;

#[uclass(extends = Last)]
struct AfterLast;

#[uclass(deprecated)]
struct Old;

#[uclass(extends = Old)]
struct Live;

#[uclass(extends = Room)]
struct NoFile {
    #[uproperty(config)]
    volume: f32,
}

#[ustruct]
struct Closed;

#[ustruct(extends = Closed)]
struct StillClosed {
    #[uproperty(blueprint_read_only)]
    value: i32,
}

fn main() {}

use uobject::prelude::*;

#[uenum]
pub enum Mode {
    #[UMETA(hidden)]
    Idle,
    Firing,
}

fn main() {}

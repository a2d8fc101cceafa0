use uobject::prelude::*;

#[uenum]
pub enum Mode {
    #[umeta(hidden)]
    Idle,
    Firing,
}

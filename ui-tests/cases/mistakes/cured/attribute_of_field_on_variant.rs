use uobject::prelude::*;

#[uenum]
pub enum Mode {
    #[umeta(display_name = "Off")]
    Idle,
    Firing,
}

use uobject::prelude::*;

#[uenum]
pub enum Mode {
    Idle,
    Firing,
}

use uobject::prelude::*;

#[uenum]
pub enum Mode {
    #[uproperty(display_name = "Off")]
    Idle,
    Firing,
}

fn main() {}

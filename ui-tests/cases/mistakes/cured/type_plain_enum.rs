use uobject::prelude::*;

#[uenum]
pub enum Mode {
    Idle,
    Firing,
}

#[uclass]
pub struct Turret {
    #[uproperty]
    pub mode: Mode,
}

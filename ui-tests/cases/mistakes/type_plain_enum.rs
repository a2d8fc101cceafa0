use uobject::prelude::*;

pub enum Mode {
    Idle,
    Firing,
}

#[uclass]
pub struct Turret {
    #[uproperty]
    pub mode: Mode,
}

fn main() {}

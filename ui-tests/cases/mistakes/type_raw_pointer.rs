use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub target: *mut Actor,
}

fn main() {}

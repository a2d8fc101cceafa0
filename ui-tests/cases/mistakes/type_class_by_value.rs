use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub target: Actor,
}

fn main() {}

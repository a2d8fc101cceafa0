use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub target: Gd<Actor>,
}

fn main() {}

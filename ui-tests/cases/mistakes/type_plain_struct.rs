use uobject::prelude::*;

#[derive(Default, Clone)]
pub struct Ammo;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub ammo: Ammo,
}

fn main() {}

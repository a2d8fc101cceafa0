use uobject::prelude::*;

#[ustruct]
pub struct Ammo;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub ammo: Ammo,
}

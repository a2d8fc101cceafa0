use uobject::prelude::*;

#[uclass]
pub struct Ammo;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub ammo: ObjectPtr<Ammo>,
}

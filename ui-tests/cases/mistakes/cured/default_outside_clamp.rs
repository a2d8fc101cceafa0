use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 100, meta(clamp_max = 100))]
    pub health: i32,
}

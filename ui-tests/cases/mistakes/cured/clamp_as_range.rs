use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(clamp_min = 0, clamp_max = 10))]
    pub health: i32,
}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(clamp_max = 255))]
    pub health: u8,
}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 1.5f32)]
    pub speed: f32,
}

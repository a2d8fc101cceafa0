use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 100.0)]
    pub speed: f32,
}

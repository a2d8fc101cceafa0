use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 1.5f)]
    pub speed: f32,
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 100)]
    pub speed: f32,
}

fn main() {}

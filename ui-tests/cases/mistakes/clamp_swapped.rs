use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(clamp_min = 10, clamp_max = 1))]
    pub health: i32,
}

fn main() {}

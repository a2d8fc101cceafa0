use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta = (clamp_min = 0))]
    pub health: i32,
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = 500, meta(clamp_max = 100))]
    pub health: i32,
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(clamp_mim = 0))]
    pub health: i32,
}

fn main() {}

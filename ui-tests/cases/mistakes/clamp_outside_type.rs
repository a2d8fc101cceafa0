use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(clamp_max = 300))]
    pub health: u8,
}

fn main() {}

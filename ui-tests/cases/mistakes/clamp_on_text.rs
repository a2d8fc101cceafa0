use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(clamp_max = 8))]
    pub label: String,
}

fn main() {}

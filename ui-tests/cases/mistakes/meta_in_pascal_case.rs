use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(ClampMin = 0))]
    pub health: i32,
}

fn main() {}

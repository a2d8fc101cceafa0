use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(range = (0, 10))]
    pub health: i32,
}

fn main() {}

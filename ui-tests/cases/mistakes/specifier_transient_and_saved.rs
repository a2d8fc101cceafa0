use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(transient, save_game)]
    pub health: i32,
}

fn main() {}

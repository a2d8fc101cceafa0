use uobject::prelude::*;

#[uclass]
pub struct Creature {
    #[uproperty]
    pub health: i32,
}

#[uclass(extends = Creature)]
pub struct Rat {
    #[uproperty(default = 5)]
    pub health: i32,
}

fn main() {}

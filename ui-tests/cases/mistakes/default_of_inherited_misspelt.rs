use uobject::prelude::*;

#[uclass]
pub struct Creature {
    #[uproperty]
    pub health: i32,
}

#[uclass(extends = Creature, defaults(helth = 5))]
pub struct Rat;

fn main() {}

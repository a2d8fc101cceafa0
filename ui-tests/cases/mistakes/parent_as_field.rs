use uobject::prelude::*;

#[uclass]
pub struct Fixture;

#[uclass]
pub struct Door {
    pub base: Fixture,
}

fn main() {}

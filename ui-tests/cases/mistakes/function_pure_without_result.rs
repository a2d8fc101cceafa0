use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(blueprint_pure)]
    pub fn knock(&self) {}
}

fn main() {}

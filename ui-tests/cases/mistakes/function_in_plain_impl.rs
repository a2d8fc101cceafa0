use uobject::prelude::*;

#[uclass]
pub struct Door;

impl Door {
    #[ufunction(blueprint_callable)]
    pub fn open(&mut self) {}
}

fn main() {}

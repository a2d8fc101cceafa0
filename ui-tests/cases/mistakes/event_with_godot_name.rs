use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    pub fn _ready(&mut self) {}
}

fn main() {}

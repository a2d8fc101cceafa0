use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    pub fn post_load(&mut self) {}
}

fn main() {}

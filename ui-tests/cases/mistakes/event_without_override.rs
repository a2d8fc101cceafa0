use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Door {
    pub fn begin_play(&mut self) {}
}

fn main() {}

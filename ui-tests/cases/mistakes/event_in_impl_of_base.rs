use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl Actor for Door {
    fn begin_play(&mut self) {}
}

fn main() {}

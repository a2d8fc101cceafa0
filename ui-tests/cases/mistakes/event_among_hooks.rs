use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

#[uclass]
impl ObjectHooks for Door {
    fn BeginPlay(&mut self) {}
}

fn main() {}

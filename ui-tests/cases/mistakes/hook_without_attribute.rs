use uobject::prelude::*;

#[uclass]
pub struct Door;

impl ObjectHooks for Door {
    fn begin_destroy(&mut self) {}
}

fn main() {}

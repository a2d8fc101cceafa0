use uobject::prelude::*;

#[uclass(extends = Actor)]
pub struct Door;

impl Door {
    #[ufunction(override)]
    pub fn begin_play(&mut self) {}
}

fn main() {}

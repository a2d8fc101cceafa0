use uobject::prelude::*;

#[uclass(base = Actor)]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn begin_play(&mut self) {}
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(override)]
    fn begin_destroy(&mut self) {}
}

fn main() {}

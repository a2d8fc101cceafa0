use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(&self, _by: &Actor) {}
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(&mut self, _heap: &mut Heap) {}
}

fn main() {}

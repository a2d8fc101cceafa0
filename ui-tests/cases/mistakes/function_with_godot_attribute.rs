use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[func]
    pub fn open(&mut self) {}
}

pub fn open(heap: &mut Heap, door: ObjectPtr<Door>) {
    door.open(heap);
}

fn main() {}

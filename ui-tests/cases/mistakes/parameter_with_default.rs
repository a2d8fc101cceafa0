use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(&self, _angle: i32 = 5) {}
}

pub fn open(heap: &Heap, door: ObjectPtr<Door>) {
    door.open(heap, 1);
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(&self, #[uparam(default = 5)] _angle: i32) {}
}

pub fn open(heap: &Heap, door: ObjectPtr<Door>) {
    door.open(heap, 1);
}

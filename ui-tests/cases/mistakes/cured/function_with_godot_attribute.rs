use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(blueprint_callable)]
    pub fn open(&mut self) {}
}

pub fn open(heap: &mut Heap, door: ObjectPtr<Door>) {
    door.open(heap);
}

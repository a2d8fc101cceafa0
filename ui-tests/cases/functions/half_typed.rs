use uobject::prelude::*;

#[uclass]
pub struct Door {
    pub width: i32,
}

#[uclass]
impl Door {
    #[ufunction(blueprint_pure)]
    pub fn half(&self) -> i32 { self.width / }

    #[ufunction]
    pub fn whole(&self) {}
}

pub fn caller(door: ObjectPtr<Door>, heap: &Heap) -> i32 {
    door.whole(heap);
    door.half(heap)
}

fn main() {}

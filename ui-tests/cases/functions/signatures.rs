use uobject::prelude::*;

#[uclass]
pub struct Door {
    label: String,
}

pub struct Key;

#[ustruct]
pub struct Lock {}

#[uclass]
impl Door {
    #[ufunction]
    fn by_value(self) {}

    #[ufunction]
    fn both(&mut self, _heap: &Heap) {}

    #[ufunction]
    fn upgraded(&self, _heap: &mut Heap) {}

    #[ufunction]
    fn no_heap(_this: ObjectPtr<Self>) {}

    #[ufunction]
    fn generic<T: Copy>(&self, _value: T) {}

    #[ufunction]
    async fn later(&self) {}

    #[ufunction]
    fn label(&self) -> &str { &self.label }

    #[ufunction]
    fn nested(&self, _name: Option<&str>, _any: impl Copy) {}

    #[ufunction(virtual, blueprint_callable)]
    fn unreflected(&mut self, _key: Key) {}

    #[ufunction]
    fn unreflected_result(&self) -> Key { Key }

    #[ufunction(blueprint_callable)]
    fn closed_to_scripts(&self, _lock: Lock) {}

    #[ufunction]
    fn max(&self) {}

    #[ufunction]
    fn bad_default(&self, #[uparam(default = true)] _count: i32) {}

    #[ufunction]
    fn bad_params(&self, #[uparam(ref)] _a: i32, #[uparam(default = 1)] _b: &mut i32) {}
}

// The faulty functions are still there to be called.
pub fn caller(door: ObjectPtr<Door>, heap: &Heap) {
    door.generic(heap, 1);
    door.no_heap(heap);
}

fn main() {}

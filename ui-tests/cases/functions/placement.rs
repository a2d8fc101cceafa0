use uobject::prelude::*;

#[uclass]
pub struct Door;

impl Door {
    #[ufunction(blueprint_callable)]
    pub fn open(&self, #[uparam(default = 1)] _speed: i32) {}
}

#[ufunction]
pub struct Hinge;

#[uclass]
impl Door {
    #[ufunction]
    const LIMIT: i32 = 1;

    fn close(&self, #[uparam(ref)] _speed: &mut i32) {}

    #[ufunction]
    fn lock(&self) {}

    #[ufunction]
    fn lock(&self, _key: i32) {}
}

#[uclass]
impl ObjectHooks for Door {
    fn post_lod(_this: ObjectPtr<Self>, _heap: &mut Heap) {}

    fn begin_play(&mut self) {}

    #[ufunction(override)]
    fn begin_destroy(&mut self) {}
}

#[uclass]
pub struct Window;

#[macro_export]
macro_rules! shared_hooks {
    () => {
        fn begin_destroy(&mut self) {}
    };
}

#[uclass]
impl ObjectHooks for Window {
    shared_hooks!();
}

fn main() {}

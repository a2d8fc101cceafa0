use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(blueprint_native_event)]
    pub fn on_open(&self);
}

fn main() {}

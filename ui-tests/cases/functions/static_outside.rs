use uobject::prelude::*;

#[uclass]
pub struct Door;

impl Door {
    #[ufunction(blueprint_pure)]
    pub fn count() -> i32 { 0 }
}

fn main() {}

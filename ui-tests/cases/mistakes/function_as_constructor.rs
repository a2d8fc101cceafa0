use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn new() -> Self {
        Self
    }
}

fn main() {}

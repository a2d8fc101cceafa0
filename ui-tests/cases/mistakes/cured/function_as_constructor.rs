use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    pub fn new() -> Self {
        Self
    }
}

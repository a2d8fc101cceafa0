use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    pub fn width(&self) -> i32 {
        1
    }
}

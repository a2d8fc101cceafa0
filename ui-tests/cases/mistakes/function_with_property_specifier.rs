use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction(edit_anywhere)]
    pub fn knock(&self) {}
}

fn main() {}

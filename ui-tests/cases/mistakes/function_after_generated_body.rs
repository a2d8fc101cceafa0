use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    GENERATED_BODY!();
    #[ufunction]
    pub fn knock(&self) {}
}

fn main() {}

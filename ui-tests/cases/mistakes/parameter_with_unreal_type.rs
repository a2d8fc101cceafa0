use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[ufunction]
    pub fn say(&self, _text: FString) {}
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass]
impl Door {
    #[uproperty(blueprint_read_only)]
    pub fn width(&self) -> i32 {
        1
    }
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[reflect(ignore)]
    pub cached: i32,
}

fn main() {}

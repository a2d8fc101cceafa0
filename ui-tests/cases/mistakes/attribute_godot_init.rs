use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[init(val = 3)]
    pub width: i32,
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Door {}

#[uclass]
impl Door {
    #[signal]
    fn opened(angle: i32);
}

fn main() {}

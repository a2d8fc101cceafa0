use uobject::prelude::*;

#[uclass]
pub struct Lever {
    #[uproperty]
    pub on_pull: Box<dyn Fn(i32)>,
}

fn main() {}

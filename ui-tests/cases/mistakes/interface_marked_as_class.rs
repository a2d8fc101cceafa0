use uobject::prelude::*;

#[uclass]
pub trait Usable {
    fn is_on(&self) -> bool;
}

fn main() {}

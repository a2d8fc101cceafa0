use uobject::prelude::*;

#[uinterface]
pub trait Usable {
    fn is_on(&self) -> bool;
}

#[uclass(extends = dyn Usable)]
pub struct Door;

fn main() {}

use uobject::prelude::*;

#[uinterface]
pub trait Usable {
    fn is_on(&self) -> bool;
}

#[ufunction]
pub fn press(_target: &dyn Usable) {}

fn main() {}

use uobject::prelude::*;

#[uinterface]
pub trait Usable {
    fn is_on(&self) -> bool;
}

#[uclass]
pub struct Door;

#[uclass]
impl Usable for Door {
    fn is_on(&self) -> bool {
        true
    }
}

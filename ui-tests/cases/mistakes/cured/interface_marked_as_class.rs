use uobject::prelude::*;

#[uinterface]
pub trait Usable {
    fn is_on(&self) -> bool;
}

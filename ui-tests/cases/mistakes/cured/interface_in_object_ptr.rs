use uobject::prelude::*;

#[uinterface]
pub trait Usable {
    fn is_on(&self) -> bool;
}

#[uclass]
pub struct Lever {
    #[uproperty]
    pub target: InterfacePtr<dyn Usable>,
}

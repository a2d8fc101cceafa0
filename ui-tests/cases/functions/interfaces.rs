use uobject::prelude::*;

pub trait Plain {}

#[uinterface]
pub trait Usable {
    const RANGE: f32;

    fn make() -> i32;

    fn twin(&self) -> ObjectPtr<Self>;
}

#[uinterface]
pub trait Fancy: Plain {}

#[uinterface(blueprintable)]
pub trait Scripted {
    #[ufunction(blueprint_callable)]
    fn poke(&self);
}

#[uinterface(meta(cannot_implement_interface_in_blueprint))]
pub trait Native {
    #[ufunction(blueprint_native_event)]
    fn prod(&self);
}

#[uinterface]
pub struct NotATrait;

#[uclass]
pub struct Lever {
    #[uproperty]
    pub linked: InterfacePtr<dyn Plain>,
}

#[uclass]
impl Plain for Lever {}

impl Scripted for Lever {
    fn poke(&self) {}
}

#[uclass]
impl Native for Lever {
    #[ufunction(exec)]
    fn prod(&self) {}
}

pub fn convert(object: ObjectPtr<Object>) -> InterfacePtr<dyn Native> {
    object.into()
}

fn main() {}

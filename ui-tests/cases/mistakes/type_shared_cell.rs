use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub target: std::rc::Rc<std::cell::RefCell<Actor>>,
}

fn main() {}

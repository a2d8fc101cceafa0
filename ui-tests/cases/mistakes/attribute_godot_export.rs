use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[export]
    pub next: ObjectPtr<Door>,
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Turret {
    pub target: ObjectPtr<Actor>,
}

fn main() {}

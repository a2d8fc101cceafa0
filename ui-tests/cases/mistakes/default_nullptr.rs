use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty(default = nullptr)]
    pub target: ObjectPtr<Actor>,
}

fn main() {}

use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty]
    pub target: ObjectPtr<Actor>,
}

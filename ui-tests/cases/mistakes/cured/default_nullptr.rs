use uobject::prelude::*;

#[uclass]
pub struct Turret {
    #[uproperty(default = Default::default())]
    pub target: ObjectPtr<Actor>,
}

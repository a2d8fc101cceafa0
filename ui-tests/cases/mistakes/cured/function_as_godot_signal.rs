use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(blueprint_assignable)]
    pub opened: MulticastDelegate<(i32,)>,
}

use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(instanced)]
    pub lock: ObjectPtr<Object>,
}

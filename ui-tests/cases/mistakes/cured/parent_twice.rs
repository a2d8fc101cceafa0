use uobject::prelude::*;

#[uclass]
pub struct Lock;

#[uclass(extends = Actor)]
pub struct Door {
    #[uproperty]
    pub lock: ObjectPtr<Lock>,
}

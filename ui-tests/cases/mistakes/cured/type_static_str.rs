use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty]
    pub label: String,
}

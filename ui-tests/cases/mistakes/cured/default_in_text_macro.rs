use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = "Gate")]
    pub label: Name,
}

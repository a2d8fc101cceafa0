use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(meta(max_length = 8))]
    pub label: String,
}

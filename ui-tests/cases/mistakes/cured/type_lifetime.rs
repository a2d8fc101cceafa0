use uobject::prelude::*;

#[ustruct]
pub struct Sign {
    #[uproperty]
    pub label: String,
}

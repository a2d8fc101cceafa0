use uobject::prelude::*;

#[ustruct]
pub struct Stats {
    #[uproperty(renamed_from = "hp")]
    pub health: i32,
}

use uobject::prelude::*;

#[ustruct]
pub struct Loot {
    #[uproperty]
    pub weight: f32,
}

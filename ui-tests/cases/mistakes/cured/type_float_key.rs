use uobject::prelude::*;

#[ustruct]
pub struct Curve {
    #[uproperty]
    pub points: std::collections::HashMap<u32, f32>,
}

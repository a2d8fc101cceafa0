use uobject::prelude::*;

#[ustruct]
pub struct Curve {
    #[uproperty]
    pub points: std::collections::HashMap<f32, f32>,
}

fn main() {}

#![deny(warnings)]

use uobject::prelude::*;

#[ustruct]
pub struct Score {
    #[uproperty]
    pub points: u32,
    #[uproperty]
    pub player: String,
}

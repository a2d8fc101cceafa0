#![deny(warnings)]

use uobject::prelude::*;

#[ustruct]
pub struct Score {
    pub points: u32,
    pub player: String,
}

fn main() {}

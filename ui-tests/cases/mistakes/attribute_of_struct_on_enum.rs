use uobject::prelude::*;

#[ustruct]
pub enum Mode {
    Idle,
    Firing,
}

fn main() {}

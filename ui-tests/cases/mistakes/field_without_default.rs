use uobject::prelude::*;

#[uclass]
pub struct Timer {
    pub started: std::time::Instant,
}

fn main() {}

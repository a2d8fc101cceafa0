use uobject::prelude::*;

#[uclass]
pub struct Timer {
    pub started: Option<std::time::Instant>,
}

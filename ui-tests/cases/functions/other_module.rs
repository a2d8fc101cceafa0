mod door {
    use uobject::prelude::*;

    #[uclass]
    pub struct Door;
}

use door::Door;
use uobject::prelude::*;

#[uclass]
impl Door {
    #[ufunction]
    pub fn open(&self) {}
}

fn main() {}

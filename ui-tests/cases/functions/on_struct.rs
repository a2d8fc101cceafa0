use uobject::prelude::*;

#[ustruct]
pub struct Damage {
    #[uproperty]
    pub amount: i32,
}

#[uclass]
impl Damage {
    #[ufunction]
    pub fn doubled(&self) -> i32 { self.amount * 2 }
}

fn main() {}

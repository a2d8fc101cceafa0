use uobject::prelude::*;

#[uclass(extends = BlueprintFunctionLibrary)]
pub struct Maths;

#[uclass]
impl Maths {
    #[ufunction(blueprint_pure)]
    pub fn double(value: i32) -> i32 {
        value * 2
    }
}

fn main() {}

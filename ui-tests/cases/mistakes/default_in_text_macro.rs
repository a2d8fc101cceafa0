use uobject::prelude::*;

#[uclass]
pub struct Door {
    #[uproperty(default = TEXT("Gate"))]
    pub label: Name,
}

fn main() {}

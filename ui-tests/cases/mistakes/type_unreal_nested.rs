use uobject::prelude::*;

#[uclass]
pub struct Team {
    #[uproperty]
    pub members: TMap<FName, TObjectPtr<AActor>>,
}

fn main() {}

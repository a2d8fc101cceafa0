use uobject::prelude::*;

#[uclass]
pub struct Lever {
    #[uproperty]
    pub on_pull: Delegate<(i32,)>,
}

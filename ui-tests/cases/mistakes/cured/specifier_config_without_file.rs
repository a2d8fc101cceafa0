use uobject::prelude::*;

#[uclass(config = Game)]
pub struct Settings {
    #[uproperty(config)]
    pub volume: i32,
}

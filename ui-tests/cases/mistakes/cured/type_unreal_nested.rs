use uobject::prelude::*;

#[uclass]
pub struct Team {
    #[uproperty]
    pub members: std::collections::HashMap<Name, ObjectPtr<Actor>>,
}

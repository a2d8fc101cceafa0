use uobject::prelude::*;

#[uclass(custom_default)]
pub struct Door {
    #[uproperty]
    pub width: i32,
}

impl Default for Door {
    fn default() -> Self {
        Self { width: 3 }
    }
}

//! The classes of the project whose life is played.

use std::collections::HashMap;

use uobject::prelude::*;

#[ustruct]
pub struct LifeStats {
    #[uproperty]
    pub attack: i32,
    #[uproperty]
    pub defence: i32,
}

#[uclass]
pub struct LifeCore {
    #[uproperty(edit_anywhere)]
    pub size: i32,
}

#[uclass(default_to_instanced, edit_inline_new)]
pub struct LifeRule {
    #[uproperty(edit_anywhere)]
    pub number: i32,
    #[uproperty(edit_anywhere)]
    pub strength: i32,
}

/// Stands for a container from another crate.
#[derive(Clone, Default)]
pub struct Bag(pub Vec<ObjectPtr<LifeItem>>);

pub struct BagAsVec;

impl Adapter<Bag> for BagAsVec {
    type Repr = Vec<ObjectPtr<LifeItem>>;

    fn to_repr(bag: &Bag) -> Self::Repr {
        bag.0.clone()
    }

    fn from_repr(items: Self::Repr) -> uobject::Result<Bag> {
        Ok(Bag(items))
    }

    fn default_value() -> Bag {
        Bag::default()
    }
}

#[uclass(extends = DataAsset)]
pub struct LifeItem {
    #[uproperty(edit_defaults_only)]
    pub price: i32,
    #[uproperty(edit_anywhere)]
    pub stats: LifeStats,
    #[uproperty(edit_anywhere, default = Text::localized("Items", "title", "Untitled"))]
    pub title: Text,
    #[uproperty(visible_anywhere, default_subobject = LifeCore)]
    pub core: ObjectPtr<LifeCore>,
    #[uproperty(edit_anywhere)]
    pub levels: Vec<i32>,
    #[uproperty(edit_anywhere)]
    pub stock: HashMap<i32, i32>,
    #[uproperty(edit_anywhere)]
    pub rules: Vec<ObjectPtr<LifeRule>>,
    #[uproperty(edit_anywhere)]
    pub upgrade: ObjectPtr<LifeItem>,
    #[uproperty(edit_anywhere)]
    pub hint: SoftObjectPtr<LifeItem>,
    #[uproperty(edit_anywhere, with = BagAsVec)]
    pub bag: Bag,
    #[uproperty]
    pub on_signal: MulticastDelegate,
}

#[uclass(extends = Actor)]
pub struct LifeGuard {
    #[uproperty]
    pub number: i32,
    #[uproperty]
    pub ticks: i32,
    #[uproperty]
    pub panics: bool,
    #[uproperty]
    pub follows: ObjectPtr<LifeGuard>,
}

#[uclass]
impl LifeGuard {
    #[ufunction(override)]
    fn tick(&mut self, _delta_seconds: f32) {
        self.ticks += 1;
        if self.panics {
            // This unwinds without the panic hook, which would fill the test's output.
            std::panic::resume_unwind(Box::new("a guard panicked"));
        }
    }
}

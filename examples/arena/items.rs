//! Items and their rules, loot, and quests.

use std::iter::repeat_n;

use uobject::prelude::*;

/// Decides whether the player may pick an item up.
#[uclass(abstract, edit_inline_new, default_to_instanced)]
pub struct ItemRule {}

#[uclass]
impl ItemRule {
    /// Why a player of `level`, who has `carried` already, cannot take another.
    #[ufunction(virtual)]
    pub fn objection(&self, _carried: u32, _level: u32) -> Option<String> {
        None
    }
}

/// Limits how many may be carried.
#[uclass(extends = ItemRule)]
pub struct StackLimit {
    #[uproperty(edit_anywhere, default = 1, meta(clamp_min = 1))]
    pub most: u32,
}

#[uclass]
impl StackLimit {
    #[ufunction(override)]
    fn objection(&self, carried: u32, _level: u32) -> Option<String> {
        (carried >= self.most).then(|| format!("the bag holds only {}", self.most))
    }
}

/// Keeps an item from beginners.
#[uclass(extends = ItemRule)]
pub struct NeedsLevel {
    #[uproperty(edit_anywhere, default = 2, meta(clamp_min = 1, clamp_max = 99))]
    pub level: u32,
}

#[uclass]
impl NeedsLevel {
    #[ufunction(override)]
    fn objection(&self, _carried: u32, level: u32) -> Option<String> {
        (level < self.level).then(|| format!("it needs level {}", self.level))
    }
}

/// A kind of item.
#[uclass(extends = DataAsset)]
pub struct Item {
    /// What the player sees.
    #[uproperty(edit_anywhere, category = "Item")]
    pub title: Text,
    /// All of these must agree to a pick-up.
    #[uproperty(edit_anywhere, category = "Item")]
    pub rules: Vec<ObjectPtr<ItemRule>>,
}

/// Something that the player is given.
#[ustruct]
pub struct Reward {}

/// Gold for the purse.
#[ustruct(extends = Reward)]
pub struct Gold {
    #[uproperty(edit_anywhere)]
    pub amount: u32,
}

/// An item for the bag.
#[ustruct(extends = Reward)]
pub struct Gift {
    #[uproperty(edit_anywhere)]
    pub item: ObjectPtr<Item>,
}

/// A row of `Loot.csv`.
#[ustruct]
pub struct LootRow {
    /// How often it drops, relative to the other rows.
    #[uproperty(edit_anywhere, default = 1)]
    pub weight: u32,
    #[uproperty(edit_anywhere, meta(exclude_base_struct))]
    pub reward: InstancedStruct<Reward>,
}

/// A goal with a prize.
#[uclass(extends = DataAsset)]
pub struct Quest {
    #[uproperty(edit_anywhere)]
    pub title: Text,
    #[uproperty(edit_anywhere, default = 1, meta(clamp_min = 1))]
    pub kills: u32,
    #[uproperty(edit_anywhere, meta(exclude_base_struct))]
    pub reward: InstancedStruct<Reward>,
}

/// Picks a reward by the weights of the rows.
pub fn roll(loot: &DataTable<LootRow>, dice: &mut fastrand::Rng) -> InstancedStruct<Reward> {
    let tickets = loot.rows().iter().flat_map(|row| repeat_n(&row.reward, row.weight as usize));
    dice.choice(Vec::from_iter(tickets)).cloned().unwrap_or_default()
}

//! The types of a small role-playing game.

use std::collections::{BTreeMap, BTreeSet};

use uobject::edit::Field;
use uobject::prelude::*;
use uobject_editor::egui;

/// A condition on carrying an item.
#[uclass(abstract, edit_inline_new, default_to_instanced, module = "Game")]
pub struct ItemRule {
    /// What the player is told when the rule says no.
    #[uproperty(edit_anywhere)]
    pub message: Text,
}

/// Limits how many fit in one slot.
#[uclass(extends = ItemRule, display_name = "Stack Limit", module = "Game")]
pub struct StackLimitRule {
    /// The most that one slot holds.
    #[uproperty(edit_anywhere, default = 1, meta(clamp_min = 1, clamp_max = 99))]
    pub max_stack: i32,
}

/// Keeps the item from inexperienced heroes.
#[uclass(extends = ItemRule, display_name = "Minimum Level", module = "Game")]
pub struct LevelRule {
    #[uproperty(edit_anywhere, default = 1, meta(ui_min = 1, ui_max = 60))]
    pub level: u8,
}

/// What using an item does.
#[ustruct(module = "Game")]
pub struct Effect {
    #[uproperty(edit_anywhere, default = 10, meta(clamp_min = 0))]
    pub amount: i32,
}

/// Restores health.
#[ustruct(extends = Effect, module = "Game")]
pub struct Heal {
    #[uproperty(edit_anywhere)]
    pub over_time: bool,
    #[uproperty(edit_anywhere, default = 5.0, meta(edit_condition = "over_time", units = "s"))]
    pub duration: f32,
}

/// Takes health away.
#[ustruct(extends = Effect, module = "Game")]
pub struct Damage {
    #[uproperty(edit_anywhere)]
    pub area: Area,
}

/// Damage that goes on.
#[ustruct(extends = Damage, module = "Game")]
pub struct Poison {
    #[uproperty(edit_anywhere, default = 8.0, meta(units = "s"))]
    pub duration: f32,
}

#[uenum(module = "Game")]
#[derive(Debug, PartialEq)]
pub enum Area {
    Target,
    Circle { radius: f32 },
    Cone { length: f32, angle: f32 },
}

#[uenum(module = "Game")]
#[derive(Copy, Debug, PartialEq)]
pub enum Rarity {
    Common,
    Rare,
    Legendary,
}

#[uenum(module = "Game", meta(bitflags))]
pub enum Hero {
    Knight,
    Ranger,
    Witch,
}

/// A colour, which has a control of its own.
#[ustruct(module = "Game")]
pub struct Tint {
    #[uproperty(default = [200; 3])]
    pub rgb: [u8; 3],
}

impl Tint {
    pub fn control(ui: &mut egui::Ui, tint: &mut Self, field: &Field) -> egui::Response {
        ui.color_edit_button_srgb(&mut tint.rgb).accessible_name(field.label())
    }
}

/// Something that a hero can carry.
#[uclass(extends = DataAsset, module = "Game")]
pub struct Item {
    /// The name that the player sees.
    #[uproperty(edit_anywhere, category = "Item")]
    pub title: Text,
    #[uproperty(edit_anywhere, category = "Item", meta(multi_line))]
    pub description: String,
    #[uproperty(edit_anywhere, category = "Item")]
    pub rarity: Rarity,
    #[uproperty(edit_anywhere, category = "Item", default = 1.0)]
    #[uproperty(meta(clamp_min = 0, ui_max = 20, units = "kg"))]
    pub weight: f32,
    #[uproperty(edit_anywhere, category = "Item")]
    pub tint: Tint,
    /// Where the hand holds it.
    #[uproperty(edit_anywhere, advanced_display, category = "Item")]
    pub grip: [f32; 3],
    #[uproperty(edit_anywhere, advanced_display, category = "Item")]
    pub tags: BTreeSet<Name>,

    /// Every rule must allow it.
    #[uproperty(edit_anywhere, category = "Use")]
    pub rules: Vec<ObjectPtr<ItemRule>>,
    #[uproperty(edit_anywhere, category = "Use", meta(exclude_base_struct, show_tree_view))]
    pub effects: Vec<InstancedStruct<Effect>>,
    #[uproperty(edit_anywhere, category = "Use", default = 0b111, meta(bitmask, bitmask_enum = Hero))]
    pub heroes: u8,
    /// It is used up after this many uses.
    #[uproperty(edit_anywhere, category = "Use")]
    pub charges: Option<u32>,

    #[uproperty(edit_anywhere, category = "Trade")]
    pub price: u64,
    #[uproperty(edit_anywhere, category = "Trade|Crafting")]
    pub upgrade: ObjectPtr<Item>,
    #[uproperty(edit_anywhere, category = "Trade|Crafting", meta(clamp_min = 1))]
    pub ingredients: BTreeMap<Name, u32>,
}

#[uclass]
impl Item {
    /// Sets the price from the rarity and the effects.
    #[ufunction(call_in_editor, category = "Trade")]
    pub fn suggest_price(&mut self) {
        let power = self.effects.iter().filter_map(|it| it.get::<Effect>()).map(|it| it.amount);
        self.price = (5 + u64::from(power.sum::<i32>().unsigned_abs())) << (2 * self.rarity as u8);
    }
}

/// A merchant.
#[uclass(extends = DataAsset, module = "Game")]
pub struct Shop {
    #[uproperty(edit_anywhere)]
    pub stock: Vec<SoftObjectPtr<Item>>,
    #[uproperty(edit_anywhere, meta(row_type = Monster))]
    pub guard: RowHandle<Monster>,
    #[uproperty(edit_anywhere)]
    pub waived_rule: SubclassOf<ItemRule>,
    /// The takings of each day.
    #[uproperty(edit_anywhere)]
    pub ledger: Vec<i32>,
}

/// A row of the bestiary.
#[ustruct(module = "Game")]
pub struct Monster {
    #[uproperty(edit_anywhere, default = 10, meta(clamp_min = 1))]
    pub health: i32,
    #[uproperty(edit_anywhere, default = 1.0, meta(units = "m/s"))]
    pub speed: f32,
    #[uproperty(edit_anywhere)]
    pub flies: bool,
    #[uproperty(edit_anywhere)]
    pub rarity: Rarity,
    #[uproperty(edit_anywhere)]
    pub loot: SoftObjectPtr<Item>,
    #[uproperty(edit_anywhere)]
    pub haunts: Vec<Name>,
}

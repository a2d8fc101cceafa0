//! Generic structs and enums.

mod declaring;
mod files;
#[cfg(feature = "blueprint")]
mod scripts;
mod using;

use uobject::prelude::*;

#[uclass(module = "gen")]
pub struct Trinket {
    #[uproperty(edit_anywhere)]
    pub worth: i32,
}

#[ustruct(module = "gen", blueprint_type)]
#[derive(Debug, PartialEq)]
pub struct Chance<T> {
    #[uproperty(edit_anywhere, blueprint_read_write, save_game)]
    pub value: T,
    #[uproperty(edit_anywhere, blueprint_read_write, default = 1.0, meta(clamp_min = 0))]
    pub weight: f32,
}

pub fn chance<T>(value: T) -> Chance<T> {
    Chance { value, weight: 0.5 }
}

#[ustruct(module = "gen")]
#[derive(Debug, PartialEq)]
pub struct Bough<T> {
    #[uproperty(edit_anywhere)]
    pub value: T,
    #[uproperty(edit_anywhere)]
    pub children: Vec<Self>,
}

#[ustruct(module = "gen")]
#[derive(Debug, PartialEq)]
pub struct Lattice<T, const N: usize = 2> {
    #[uproperty(edit_anywhere)]
    pub cells: [[T; N]; N],
}

#[uenum(module = "gen", blueprint_type)]
#[derive(Debug, PartialEq)]
pub enum OneOf<A, B> {
    Neither,
    First(A),
    Second { value: B, count: u8 },
}

#[uenum(module = "gen")]
#[derive(Debug, PartialEq)]
pub enum Formula<T> {
    Constant(T),
    Applied(Box<Application<T>>),
}

#[ustruct(module = "gen")]
#[derive(Debug, PartialEq)]
pub struct Application<T> {
    #[uproperty]
    pub arguments: Vec<Formula<T>>,
}

#[uclass(module = "gen", config = Game)]
pub struct Coffer {
    #[uproperty(edit_anywhere, save_game, meta(title_property = "weight"))]
    pub drops: Vec<Chance<ObjectPtr<Trinket>>>,
    #[uproperty(edit_anywhere, config, blueprint_read_write)]
    pub gold: Chance<u32>,
    #[uproperty(edit_anywhere, meta(edit_condition = "gold.value > 0 && gold.weight > 0"))]
    pub tree: Bough<OneOf<u8, ObjectPtr<Trinket>>>,
    #[uproperty]
    pub formula: Formula<ObjectPtr<Trinket>>,
    #[uproperty(edit_anywhere)]
    pub extra: InstancedStruct,
}

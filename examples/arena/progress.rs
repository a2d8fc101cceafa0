//! The saved game, in its second version.

use std::collections::HashMap;

use uobject::prelude::*;

use crate::items::{Item, Quest};

/// What the player has achieved.
///
/// Version 1 of the game called this `SaveGame`, called `gold` `coins`, and listed each carried
/// item in `inventory`. `slot-v1.json` is a file that it wrote.
#[uclass(renamed_from = "SaveGame", version = 2, migrate = count_the_inventory)]
pub struct Progress {
    #[uproperty]
    pub kills: u32,
    #[uproperty(renamed_from = "coins")]
    pub gold: u32,
    /// How many of each item are carried.
    #[uproperty]
    pub bag: HashMap<ObjectPtr<Item>, u32>,
    /// Soft, so that it is loaded only once the fight is under way.
    #[uproperty]
    pub quest: SoftObjectPtr<Quest>,
}

impl Progress {
    pub fn level(&self) -> u32 {
        1 + self.kills / 5
    }
}

fn count_the_inventory(progress: &mut Progress, old: &mut OldFields<'_>) -> uobject::Result<()> {
    for item in old.get::<Vec<ObjectPtr<Item>>>("inventory")? {
        *progress.bag.entry(item).or_default() += 1;
    }
    Ok(())
}

//! The saved game, in its second version.

use std::collections::HashMap;

use uobject::prelude::*;

use crate::items::{Gift, Gold, Item, Quest, Reward};

/// What the player has achieved.
///
/// Version 1 of the game called this `SaveGame`, called `gold` `coins`, and listed each carried
/// item in `inventory`. `slot-v1.json` is a file that it wrote.
#[uclass(renamed_from = "SaveGame", version = 2, migrate = count_the_inventory)]
pub struct Progress {
    #[uproperty(save_game)]
    pub kills: u32,
    #[uproperty(save_game, renamed_from = "coins")]
    pub gold: u32,
    /// How many of each item are carried.
    #[uproperty(save_game)]
    pub bag: HashMap<ObjectPtr<Item>, u32>,
    /// Soft, so that it is in memory only when a round ends.
    #[uproperty(save_game)]
    pub quest: SoftObjectPtr<Quest>,
}

#[uclass]
impl Progress {
    /// Takes `reward` if its rules allow, and says what happened.
    #[ufunction]
    pub fn receive(
        this: ObjectPtr<Self>,
        heap: &mut Heap,
        reward: InstancedStruct<Reward>,
    ) -> String {
        if let Some(Gold { amount, .. }) = reward.get() {
            heap[this].gold += amount;
            return format!("{amount} gold");
        }
        let Some(&Gift { item, .. }) = reward.get() else { return "nothing".to_owned() };
        if let Some(why) = this.objection_to(heap, item) {
            return format!("a {}, but {why}", heap[item].title);
        }
        *heap[this].bag.entry(item).or_default() += 1;
        format!("a {}", heap[item].title)
    }

    #[ufunction]
    fn objection_to(&self, heap: &Heap, item: ObjectPtr<Item>) -> Option<String> {
        let (carried, level) = (self.bag.get(&item).map_or(0, |&count| count), 1 + self.kills / 5);
        heap[item].rules.iter().find_map(|rule| rule.objection(heap, carried, level))
    }

    /// Loads the quest, and hands over its prize if it is done.
    #[ufunction]
    pub fn settle_quest(this: ObjectPtr<Self>, heap: &mut Heap) -> uobject::Result<()> {
        let Self { quest, kills, .. } = heap[this];
        if quest.is_null() {
            return Ok(());
        }
        let quest = quest.load(heap)?;
        if kills < heap[quest].kills {
            say!("\"{}\" needs {} more", heap[quest].title, heap[quest].kills - kills);
        } else {
            heap[this].quest = SoftObjectPtr::null();
            let prize = this.receive(heap, heap[quest].reward.clone());
            say!("\"{}\" is done, for {prize}", heap[quest].title);
        }
        Ok(())
    }

    #[ufunction]
    pub fn describe(&self, heap: &Heap) -> String {
        let line =
            |(&item, count): (&ObjectPtr<Item>, _)| format!("{count} x {}", heap[item].title);
        let mut bag = Vec::from_iter(self.bag.iter().map(line));
        bag.sort();
        format!("{} kills, {} gold, {}", self.kills, self.gold, bag.join(", "))
    }
}

fn count_the_inventory(progress: &mut Progress, old: &mut OldFields<'_>) -> uobject::Result<()> {
    for item in old.get::<Vec<ObjectPtr<Item>>>("inventory")? {
        *progress.bag.entry(item).or_default() += 1;
    }
    Ok(())
}

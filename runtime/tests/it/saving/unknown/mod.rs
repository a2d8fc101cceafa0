//! What a load cannot place is kept, written back, and comes alive when its type returns.
//!
//! The `Full` types are those of a game with a mod, and the `Base` ones those of the game alone.
//! Redirects turn the mod off and on.

mod keeping;
mod reviving;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use uobject::serial::Redirects;
use uobject::{ErrorKind, Result};

use super::*;

#[uclass(default_to_instanced)]
pub struct UkPerk {
    #[uproperty(save_game)]
    pub power: i32,
}

#[uclass(extends = UkPerk)]
pub struct UkModPerk {
    #[uproperty(save_game)]
    pub bonus: f32,
    #[uproperty(save_game)]
    pub owner: ObjectPtr<Object>,
    #[uproperty(save_game)]
    pub inner: ObjectPtr<UkPerk>,
}

#[ustruct]
#[derive(Debug, PartialEq)]
pub struct UkBurn {
    #[uproperty]
    pub damage: i32,
}

#[ustruct]
#[derive(Debug, PartialEq)]
pub struct UkModFrost {
    #[uproperty]
    pub seconds: f32,
    #[uproperty]
    pub source: ObjectPtr<Object>,
}

#[uenum]
#[derive(Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UkFullMetal {
    Iron,
    Mithril,
    Gold,
}

#[uenum]
#[derive(Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UkBaseMetal {
    Iron,
    Gold,
}

#[ustruct]
#[derive(Debug, PartialEq)]
pub struct UkFullSlot {
    #[uproperty(save_game)]
    pub item: i32,
    #[uproperty(save_game)]
    pub charm: String,
    #[uproperty(save_game)]
    pub count: i32,
}

#[ustruct]
#[derive(Debug, PartialEq)]
pub struct UkBaseSlot {
    #[uproperty(save_game)]
    pub item: i32,
    #[uproperty(save_game)]
    pub count: i32,
}

#[uenum]
#[derive(Debug, PartialEq)]
pub enum UkFullTask {
    Idle,
    Forge(UkFullMetal),
    Carry { slot: UkFullSlot, haste: i32 },
    Swap(i32, UkFullSlot),
}

#[uenum]
#[derive(Debug, PartialEq)]
pub enum UkBaseTask {
    Idle,
    Forge(UkBaseMetal),
    Carry { slot: UkBaseSlot },
    Swap(i32, UkBaseSlot),
}

macro_rules! hero {
    ($name:ident, $metal:ty, $slot:ty, $task:ty, { $($more:tt)* }) => {
        #[uclass(extends = DataAsset)]
        pub struct $name {
            #[uproperty(save_game, edit_anywhere)]
            pub health: i32,
            $($more)*
            #[uproperty(save_game, edit_anywhere)]
            pub best: ObjectPtr<UkPerk>,
            #[uproperty(save_game, edit_anywhere)]
            pub perks: Vec<ObjectPtr<UkPerk>>,
            #[uproperty]
            pub any: Option<ObjectPtr<Object>>,
            #[uproperty]
            pub watched: WeakObjectPtr<UkPerk>,
            #[uproperty]
            pub ranks: HashMap<WeakObjectPtr<UkPerk>, i32>,
            #[uproperty]
            pub class: SubclassOf<UkPerk>,
            #[uproperty(save_game)]
            pub effects: Vec<InstancedStruct>,
            #[uproperty]
            pub auras: InstancedStructContainer,
            #[uproperty]
            pub metal: $metal,
            #[uproperty]
            pub coins: Vec<$metal>,
            #[uproperty]
            pub seen: BTreeSet<$metal>,
            #[uproperty]
            pub ores: BTreeMap<$metal, $slot>,
            #[uproperty]
            pub veins: BTreeMap<i32, $metal>,
            #[uproperty(save_game)]
            pub hand: $slot,
            #[uproperty(save_game)]
            pub slots: Vec<$slot>,
            #[uproperty]
            pub nested: Option<Box<(i32, [Vec<$slot>; 2])>>,
            #[uproperty]
            pub tasks: Vec<$task>,
        }
    };
}

hero!(UkFullHero, UkFullMetal, UkFullSlot, UkFullTask, {
    #[uproperty(save_game)]
    pub mana: u128,
    #[uproperty]
    pub pet: ObjectPtr<UkPerk>,
});
hero!(UkBaseHero, UkBaseMetal, UkBaseSlot, UkBaseTask, {});

fn mod_off() -> Redirects {
    let mut redirects = Redirects::new();
    redirects.add_type("UkFullHero", "UkBaseHero");
    redirects.add_type("UkModPerk", "Gone").add_type("UkModFrost", "GoneToo");
    redirects
}

fn mod_on() -> Redirects {
    let mut redirects = Redirects::new();
    redirects.add_type("UkBaseHero", "UkFullHero");
    redirects
}

fn slot(item: i32) -> UkFullSlot {
    UkFullSlot { item, charm: format!("charm {item}"), count: 1 }
}

fn fill(heap: &mut Heap, hero: ObjectPtr<UkFullHero>) {
    use UkFullMetal::{Gold, Iron, Mithril};
    let [plain, pet] = [1, 2].map(|power| heap.add_in(hero, UkPerk { power }));
    let modded =
        heap.add_in(hero, UkModPerk { bonus: 0.1, owner: hero.upcast(), ..Default::default() });
    (heap[modded].power, heap[modded].inner) = (4242, heap.add_in(modded, UkPerk { power: 3 }));
    let frost = || InstancedStruct::untyped(UkModFrost { seconds: 1.5, source: plain.upcast() });
    let burn = || InstancedStruct::untyped(UkBurn { damage: 5 });
    let modded = modded.upcast::<UkPerk>();
    let it = &mut heap[hero];
    (it.health, it.mana, it.pet, it.best) = (10, u128::MAX, pet, modded);
    (it.perks, it.any, it.watched) = (vec![plain, modded], Some(modded.upcast()), modded.into());
    it.ranks = HashMap::from([(plain.into(), 1), (modded.into(), 2)]);
    it.class = SubclassOf::of::<UkModPerk>();
    (it.effects, it.auras) =
        (vec![frost(), burn()], [burn(), frost(), burn()].into_iter().collect());
    (it.metal, it.coins, it.seen) = (Mithril, vec![Gold, Mithril, Iron], [Mithril, Gold].into());
    it.ores = [(Iron, slot(1)), (Mithril, slot(2)), (Gold, slot(3))].into();
    it.veins = [(1, Mithril), (2, Gold)].into();
    (it.hand, it.slots) = (slot(4), (5..9).map(slot).collect());
    it.nested = Some(Box::new((1, [vec![], vec![slot(9)]])));
    it.tasks = vec![
        UkFullTask::Forge(Mithril),
        UkFullTask::Carry { slot: slot(10), haste: 2 },
        UkFullTask::Swap(1, slot(11)),
    ];
}

fn full_file(options: impl Into<SaveOptions>) -> Vec<u8> {
    let mut heap = Heap::new();
    let hero = heap.add(UkFullHero::default());
    fill(&mut heap, hero);
    heap.save_with(hero, &options.into()).unwrap()
}

/// A heap without the mod, and the hero in it.
fn without_mod(file: &[u8]) -> (Heap, ObjectPtr<UkBaseHero>) {
    let mut heap = Heap::new();
    heap.gc_settings_mut().verify = true;
    let loaded = heap.load_with(file, &LoadOptions::new().redirects(mod_off())).unwrap();
    assert!(loaded.report.has_losses());
    assert!(loaded.report.losses().all(|loss| loss.is_kept()), "{:?}", loaded.report);
    heap.add_to_root(loaded.root);
    (heap, loaded.root)
}

fn with_mod(file: &[u8]) -> (Heap, ObjectPtr<UkFullHero>) {
    let mut heap = Heap::new();
    let hero = heap.load_with(file, &LoadOptions::new().strict().redirects(mod_on())).unwrap().root;
    (heap, hero)
}

#[track_caller]
fn assert_revives(file: &[u8], original: &[u8]) {
    let [revived, original] = [file, original].map(|file| {
        let (heap, hero) = with_mod(file);
        String::from_utf8(heap.save(hero, Format::Json).unwrap()).unwrap()
    });
    assert_eq!(revived, original);
}

/// The hero with the mod on again, after `change` has run without it.
fn after(change: impl FnOnce(&mut Heap, ObjectPtr<UkBaseHero>)) -> (Heap, ObjectPtr<UkFullHero>) {
    let (mut heap, hero) = without_mod(&full_file(Format::Binary));
    change(&mut heap, hero);
    with_mod(&heap.save(hero, Format::Json).unwrap())
}

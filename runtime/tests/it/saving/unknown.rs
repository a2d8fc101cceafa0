//! What a load cannot place is kept, written back, and comes alive when its type returns.
//!
//! The `Full` types are those of a game with a mod, and the `Base` ones those of the game alone.
//! Redirects turn the mod off and on.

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

#[test]
fn a_mod_can_be_off_for_a_save_in_any_format() {
    for (first, second) in FORMATS.into_iter().flat_map(|it| FORMATS.map(|other| (it, other))) {
        let original = full_file(first);
        let (mut heap, hero) = without_mod(&original);
        heap.collect();
        let once = heap.save(hero, second).unwrap();
        assert_revives(&once, &original);
        assert_revives(&convert(&once, first), &original);

        let (heap, hero) = without_mod(&convert(&once, first));
        assert_revives(&heap.save(hero, first).unwrap(), &original);
        let json = heap.save(hero, Format::Json).unwrap();
        assert_eq!(String::from_utf8(json), String::from_utf8(convert(&once, Format::Json)));
    }
}

#[test]
fn the_program_sees_nothing_of_it() {
    for format in FORMATS {
        let (heap, hero) = without_mod(&full_file(format));
        let it = &heap[hero];
        assert!(it.best.is_null() && it.perks[1].is_null() && it.any.is_none());
        assert!(it.effects[0].is_empty() && it.auras.len() == 2 && it.ranks.len() == 1);
        assert_eq!(it.coins, [UkBaseMetal::Gold, UkBaseMetal::Iron]);
    }
}

#[test]
fn deltas_and_save_games_keep_it() {
    for format in FORMATS {
        let plain = || SaveOptions::new(format);
        for options in [plain().delta(), plain().save_game(), plain().save_game().delta()] {
            let original = full_file(options.clone());
            let (heap, hero) = without_mod(&original);
            assert_revives(&heap.save_with(hero, &options).unwrap(), &original);
        }
    }
}

#[test]
fn a_save_game_has_the_unknown_data_of_marked_fields_only() {
    let options = SaveOptions::new(Format::Json).save_game();
    let (mut heap, hero) = without_mod(&full_file(Format::Binary));
    let (new_heap, restored) = with_mod(&heap.save_with(hero, &options).unwrap());
    let restored = &new_heap[restored];
    assert_eq!((new_heap[restored.best].power, restored.hand.item), (4242, 4));
    assert!(restored.pet.is_null() && restored.coins.is_empty() && restored.mana == 0);

    // Restoring replaces what the save game has, and leaves the rest.
    let (mut played, full) = with_mod(&full_file(Format::Binary));
    (played[full].mana, played[full].best) = (7, ObjectPtr::null());
    let slot = played.save_with(full, &options).unwrap();
    for _ in 0..2 {
        let into = LoadOptions::new().existing(hero).redirects(mod_off());
        heap.load_with::<UkBaseHero>(&slot, &into).unwrap();
    }
    let (new_heap, restored) = with_mod(&heap.save_with(hero, &options).unwrap());
    assert_eq!(new_heap[restored].mana, 7);
    let (new_heap, restored) = with_mod(&heap.save(hero, Format::Binary).unwrap());
    let restored = &new_heap[restored];
    assert_eq!((new_heap[restored.pet].power, restored.coins.len(), restored.mana), (2, 3, 7));
    assert!(restored.best.is_null());
}

#[test]
fn it_is_traced_and_dies_with_its_owner() {
    let before = {
        let (mut heap, hero) = with_mod(&full_file(Format::Json));
        heap.add_to_root(hero);
        heap.collect();
        heap.len()
    };
    let (mut heap, hero) = without_mod(&full_file(Format::Json));
    while heap.collect_step(std::time::Duration::ZERO).is_none() {}
    assert_eq!(heap.len(), before);
    let pet = heap.objects::<UkPerk>().find(|&it| heap[it].power == 2).unwrap();
    assert!(heap.why_alive(pet).unwrap().to_string().contains("(unknown data)"));

    heap.remove_from_root(hero);
    heap.collect();
    assert_eq!(heap.len(), 0);

    let (mut heap, hero) = without_mod(&full_file(Format::Json));
    assert_eq!(heap.make_permanent(hero), before);
    heap.collect();
    assert_revives(&heap.save(hero, Format::Json).unwrap(), &full_file(Format::Json));
}

#[test]
fn it_follows_duplicates_and_instances() -> Result<()> {
    let original = full_file(Format::Json);
    let (mut heap, hero) = without_mod(&original);
    let duplicate = heap.duplicate(hero, heap.transient())?;
    let instance = heap.create(NewObject::from_template(hero))?;
    heap.drop_unknown_data(hero)?;
    for copy in [duplicate, instance] {
        assert_revives(
            &heap.save_with(copy, &SaveOptions::new(Format::Binary).only_owned())?,
            &original,
        );
    }
    Ok(())
}

#[test]
fn it_yields_to_a_later_write() {
    let (heap, hero) = after(|heap, hero| {
        let other = heap.add_in(hero, UkPerk { power: 9 });
        let it = &mut heap[hero];
        (it.best, it.perks, it.metal) = (other, vec![other], UkBaseMetal::Gold);
        it.effects[0] = InstancedStruct::untyped(UkBurn { damage: 1 });
        it.veins.insert(1, UkBaseMetal::Iron);
        it.ores.remove(&UkBaseMetal::Iron);
        (it.nested, it.tasks[0]) = (None, UkBaseTask::Idle);
    });
    let it = &heap[hero];
    assert_eq!((heap[it.best].power, it.perks.len(), it.metal), (9, 1, UkFullMetal::Gold));
    assert_eq!(it.effects[0].get(), Some(&UkBurn { damage: 1 }));
    assert_eq!(it.veins[&1], UkFullMetal::Iron);
    assert_eq!(it.ores, [(UkFullMetal::Mithril, slot(2)), (UkFullMetal::Gold, slot(3))].into());
    assert_eq!(it.tasks[..2], [UkFullTask::Forge(UkFullMetal::Mithril), UkFullTask::Idle]);
    assert!(it.nested.is_none());
}

#[test]
fn an_object_that_nothing_wants_any_more_is_not_saved() {
    let (mut heap, hero) = without_mod(&full_file(SaveOptions::new(Format::Json).save_game()));
    let other = heap.add_in(hero, UkPerk::default());
    (heap[hero].best, heap[hero].perks) = (other, Vec::new());
    assert!(!String::from_utf8(heap.save(hero, Format::Json).unwrap()).unwrap().contains("4242"));
}

#[test]
fn undo_brings_back_what_an_edit_replaced() -> Result<()> {
    let original = full_file(Format::Json);
    let (mut heap, hero) = without_mod(&original);
    heap.edit(hero, "perks[1]", Edit::Remove)?;
    let (edited, full) = with_mod(&heap.save(hero, Format::Json)?);
    assert_eq!(edited[full].perks.len(), 1);
    assert!(heap.undo());
    assert_revives(&heap.save(hero, Format::Json)?, &original);
    Ok(())
}

#[test]
fn it_stays_with_its_element_when_a_list_changes() {
    let charms = |change: fn(&mut Vec<UkBaseSlot>)| {
        let (heap, hero) = after(|heap, hero| change(&mut heap[hero].slots));
        for slot in heap[hero].slots.iter().filter(|slot| !slot.charm.is_empty()) {
            assert_eq!(slot.charm, format!("charm {}", slot.item));
        }
        Vec::from_iter(heap[hero].slots.iter().map(|slot| !slot.charm.is_empty()))
    };
    const NEW: UkBaseSlot = UkBaseSlot { item: 20, count: 4 };
    assert_eq!(charms(|slots| slots.reverse()), [true; 4]);
    assert_eq!(charms(|slots| _ = slots.swap_remove(0)), [true; 3]);
    assert_eq!(charms(|slots| slots.iter_mut().for_each(|it| it.count += 1)), [true; 4]);
    assert_eq!(charms(|slots| slots.insert(1, NEW)), [true, false, true, true, true]);
    assert_eq!(charms(|slots| _ = (slots.remove(0), slots.push(NEW))), [true, true, true, false]);
    let changed_and_pushed = charms(|slots| _ = (slots[3].count = 2, slots.push(NEW)));
    assert_eq!(changed_and_pushed, [true, true, true, true, false]);

    let (heap, hero) = after(|heap, hero| {
        let new = heap.add_in(hero, UkPerk { power: 9 });
        heap[hero].perks.insert(0, new);
    });
    assert_eq!(Vec::from_iter(heap[hero].perks.iter().map(|&it| heap[it].power)), [9, 1, 4242]);
}

#[test]
fn it_can_be_listed_and_dropped() -> Result<()> {
    let (mut heap, hero) = without_mod(&full_file(Format::Binary));
    let all = heap.unknown_data(hero)?;
    let at = |path: &str| all.iter().find(|it| it.property_path == path).expect(path);
    assert!(at("").type_path.as_ref().unwrap().ends_with("UkModPerk"));
    assert_eq!(at("perks[1]").type_path, at("").type_path);
    assert!(at("effects[0]").type_path.as_ref().unwrap().ends_with("UkModFrost"));
    for path in ["mana", "slots[3].charm", "metal", "coins[1]", "veins[1]"] {
        assert_eq!(at(path).object, hero.upcast());
    }
    assert_eq!(heap.drop_unknown_data(hero)?, all);
    assert_eq!(heap.unknown_data(hero)?, []);
    let file = heap.save(hero, Format::Json)?;
    heap.load_with::<UkBaseHero>(&file, &LoadOptions::new().strict().redirects(mod_off())).map(drop)
}

#[test]
fn a_file_is_saved_over_only_if_all_is_written_back() -> Result<()> {
    let (folder, original) = (tempfile::tempdir()?, full_file(Format::Json));
    let (file, mut heap) = (folder.path().join("hero.sav"), Heap::new());
    std::fs::write(&file, &original)?;
    *heap.redirects_mut() = mod_off();
    let hero = heap.load_file::<UkBaseHero>(&file)?.root;
    let other = heap.add(UkBaseHero::default());
    for _ in 0..2 {
        heap.save_file(hero, &file, Format::Binary)?;
        for (root, format) in [(hero, Format::Text), (other, Format::Binary)] {
            assert_eq!(
                heap.save_file(root, &file, format).unwrap_err().kind(),
                ErrorKind::DataLoss
            );
        }
    }
    heap[hero].slots = (30..33).map(|item| UkBaseSlot { item, count: 9 }).collect();
    let error = heap.save_file(hero, &file, Format::Json).unwrap_err();
    assert!(error.message().contains("which elements"), "{error}");
    assert_revives(&std::fs::read(&file)?, &original);
    heap.drop_unknown_data(hero)?;
    heap.save_file(hero, &file, Format::Text)?;

    // A value that does not fit a type which the program has is not unknown data.
    let misfit = String::from_utf8(original).unwrap().replace("\"health\": 10", "\"health\": 1e99");
    std::fs::write(&file, misfit)?;
    let loaded = heap.load_file::<UkBaseHero>(&file)?;
    assert!(loaded.report.losses().any(|it| it.kind() == NoteKind::Mismatch && !it.is_kept()));
    let error = heap.save_file(loaded.root, &file, Format::Json).unwrap_err();
    assert!(error.message().contains("1e99"), "{error}");
    Ok(())
}

#[test]
fn packages_keep_it_with_what_they_import() -> Result<()> {
    for format in FORMATS {
        let (game, extra) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let open = |has_mod: bool| {
            let mut heap = Heap::new();
            *heap.redirects_mut() = if has_mod { mod_on() } else { mod_off() };
            heap.mount("/Game", &game).unwrap();
            has_mod.then(|| heap.mount("/Mod", &extra).unwrap());
            heap
        };
        let mut heap = open(true);
        let [heroes, perks, pets, mods] = ["/Game/Hero", "/Game/Perk", "/Game/Pet", "/Mod/Perk"]
            .map(|name| heap.new_package(name).unwrap());
        let hero = heap.add_asset(heroes, "Hero", UkFullHero::default())?;
        fill(&mut heap, hero);
        let shared =
            heap.add_asset(perks, "Perk", UkModPerk { bonus: 2.0, ..Default::default() })?;
        heap[hero].pet = heap.add_asset(pets, "Pet", UkPerk { power: 6 })?;
        heap[hero].any = Some(heap.add_asset(mods, "Perk", UkPerk { power: 7 })?.upcast());
        heap[hero].best = shared.upcast();
        heap.save_dirty_packages_with(&format.into())?;

        let mut heap = open(false);
        let hero = heap.load_object::<UkBaseHero>("/Game/Hero.Hero")?;
        heap.add_to_root(hero);
        heap.collect();
        assert!(heap.dirty_packages().is_empty());
        heap[hero].health = 11;
        heap.rename_asset(heap.find::<UkPerk>("/Game/Pet.Pet").unwrap(), "Dog")?;
        heap.save_dirty_packages()?;
        heap.save_package(heap.find("/Game/Perk").unwrap())?;

        let mut revived = open(true);
        let full = revived.load_object::<UkFullHero>("/Game/Hero.Hero")?;
        assert!(!revived.load_report(revived.package_of(full).unwrap()).unwrap().has_losses());
        let it = &revived[full];
        assert_eq!(revived.path_of(it.pet), "/Game/Dog.Dog");
        assert_eq!(revived.path_of(it.any.unwrap()), "/Mod/Perk.Perk");
        assert_eq!(revived[revived.cast::<UkModPerk>(it.best).unwrap()].bonus, 2.0);
        assert_eq!((it.health, revived[it.perks[1]].power, &it.slots[0]), (11, 4242, &slot(5)));

        // Reloading replaces it, and dropping it is a change.
        let package = heap.package_of(hero).unwrap();
        let count = heap.unknown_data(package)?.len();
        heap.reload_package(package)?;
        assert_eq!(heap.drop_unknown_data(package)?.len(), count);
        assert!(heap.is_dirty(package));
    }
    Ok(())
}

#[uclass(version = 1)]
struct UkSpellOne {
    #[uproperty]
    seconds: f64,
    #[uproperty]
    range: i32,
    #[uproperty]
    cost: i32,
    #[uproperty]
    color: String,
    #[uproperty]
    level: i32,
}

#[uclass(version = 2, migrate = to_two)]
struct UkSpellTwo {
    #[uproperty]
    millis: u64,
    #[uproperty]
    cost: i32,
    #[uproperty(deprecated)]
    level: i32,
}

fn to_two(spell: &mut UkSpellTwo, old: &mut OldFields<'_>) -> Result<()> {
    (spell.millis, spell.cost) = ((old.get::<f64>("seconds")? * 1000.0) as u64, spell.cost * 10);
    Ok(())
}

#[uclass(version = 3, migrate = to_three)]
struct UkSpellThree {
    #[uproperty]
    millis: u64,
    #[uproperty]
    cost: i32,
    #[uproperty]
    centimeters: i32,
    #[uproperty]
    color: String,
}

fn to_three(spell: &mut UkSpellThree, old: &mut OldFields<'_>) -> Result<()> {
    if old.version() < 2 {
        (spell.millis, spell.cost) =
            ((old.get::<f64>("seconds")? * 1000.0) as u64, spell.cost * 10);
        spell.centimeters = old.get::<i32>("range")? * 100;
    }
    Ok(())
}

/// Loads a file whose root is an `Old` as a `New`.
fn load_as<Old: UClass, New: UClass>(heap: &mut Heap, file: &[u8]) -> Loaded<New> {
    let mut redirects = Redirects::new();
    redirects.add_type(Old::CLASS.name(), New::CLASS.name());
    heap.load_with(file, &LoadOptions::new().redirects(redirects)).unwrap()
}

#[test]
fn a_removed_field_revives_through_migrate_with_its_version() -> Result<()> {
    for format in FORMATS {
        let mut heap = Heap::new();
        let one =
            heap.add(UkSpellOne { seconds: 1.5, range: 4, cost: 2, color: "red".into(), level: 7 });
        let file = heap.save(one, format)?;
        let two = load_as::<UkSpellOne, UkSpellTwo>(&mut heap, &file).root;
        let file = heap.save(two, format)?;
        let again = heap.load::<UkSpellTwo>(&file)?;
        assert_eq!((heap[again.root].millis, heap[again.root].cost), (1500, 20));
        let unknown = NoteKind::UnknownProperty;
        assert_eq!(losses(&again.report), [(unknown, "range"), (unknown, "color")]);
        assert_eq!(heap.save(again.root, format)?, file);

        let three = load_as::<UkSpellTwo, UkSpellThree>(&mut heap, &file);
        assert!(!three.report.has_losses(), "{}", three.report);
        let UkSpellThree { millis, cost, centimeters, color, .. } = &heap[three.root];
        assert_eq!((*millis, *cost, *centimeters, &**color), (1500, 20, 400, "red"));
    }
    Ok(())
}

#[test]
fn an_unknown_object_revives_through_migrate_with_its_version() -> Result<()> {
    let mut heap = Heap::new();
    let spell = heap.add(UkSpellOne { seconds: 2.0, ..Default::default() });
    let hero = heap.add(UkBaseHero { any: Some(spell.upcast()), ..Default::default() });
    let file = String::from_utf8(heap.save(hero, Format::Json)?).unwrap();
    let hero = heap.load::<UkBaseHero>(file.replace("UkSpellOne", "Gone").as_bytes())?.root;
    let file = String::from_utf8(convert(&heap.save(hero, Format::Binary)?, Format::Json)).unwrap();
    let hero = heap.load::<UkBaseHero>(file.replace("Gone", "UkSpellTwo").as_bytes())?.root;
    assert_eq!(heap[heap.cast::<UkSpellTwo>(heap[hero].any.unwrap()).unwrap()].millis, 2000);
    Ok(())
}

#[uclass]
struct UkMobOne {
    #[uproperty]
    hp: i32,
}

#[uclass]
struct UkMobTwo {
    #[uproperty]
    health: i32,
}

#[uclass]
struct UkMobThree {
    #[uproperty(renamed_from = "hp")]
    health: i32,
}

#[test]
fn a_rename_that_was_forgotten_loses_neither_the_old_value_nor_a_new_one() -> Result<()> {
    for (written, expected) in [(0, 40), (70, 70)] {
        let mut heap = Heap::new();
        let one = heap.add(UkMobOne { hp: 40 });
        let file = heap.save(one, Format::Json)?;
        let two = load_as::<UkMobOne, UkMobTwo>(&mut heap, &file).root;
        heap[two].health = written;
        let file = heap.save(two, Format::Json)?;
        let three = load_as::<UkMobTwo, UkMobThree>(&mut heap, &file);
        assert_eq!((heap[three.root].health, three.report.has_losses()), (expected, false));
    }
    Ok(())
}

#[test]
fn long_lists_keep_more_than_the_report_lists() {
    let (mut heap, hero) = with_mod(&full_file(Format::Binary));
    heap[hero].slots = (0..20_000).map(slot).collect();
    let original = heap.save(hero, Format::Binary).unwrap();
    let (heap, hero) = without_mod(&original);
    assert_revives(&heap.save(hero, Format::Binary).unwrap(), &original);
}

#[uclass]
struct UkBell {
    #[uproperty(default_subobject = UkPerk)]
    core: ObjectPtr<UkPerk>,
    #[uproperty]
    on_ring: MulticastDelegate<()>,
}

#[uclass]
impl UkModPerk {
    #[ufunction]
    fn hear(&mut self) {
        self.power += 1;
    }
}

#[test]
fn bindings_and_replaced_default_subobjects_come_back() -> Result<()> {
    for format in FORMATS {
        let mut heap = Heap::new();
        let bell = heap.add(UkBell::default());
        let core = heap.add_in(bell, UkModPerk::default());
        heap[bell].core = core.upcast();
        heap.bind(bell, |it| &mut it.on_ring, core, "hear")?;
        let file = heap.save(bell, format)?;
        let off = heap.load_with::<UkBell>(&file, &LoadOptions::new().redirects(mod_off()))?.root;
        assert_eq!(heap.class_of(heap[off].core), UkPerk::CLASS);
        let file = heap.save(off, format)?;
        let on = heap.load::<UkBell>(&file)?.root;
        heap.broadcast(on, |it| &it.on_ring, ());
        assert_eq!(heap[heap[on].core].power, 1);
    }
    Ok(())
}

#[uclass]
struct UkTidy {
    #[uproperty]
    best: ObjectPtr<UkPerk>,
    #[uproperty]
    perks: Vec<ObjectPtr<UkPerk>>,
}

#[uclass]
impl ObjectHooks for UkTidy {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].perks.retain(|perk| !perk.is_null());
        if heap[this].best.is_null() {
            heap[this].best = heap[this].perks[0];
        }
    }
}

#[test]
fn what_post_load_tidies_away_is_kept() -> Result<()> {
    let mut heap = Heap::new();
    let (modded, plain) = (heap.add(UkModPerk::default()).upcast(), heap.add(UkPerk::default()));
    let tidy = heap.add(UkTidy { best: modded, perks: vec![modded, plain] });
    let file = heap.save(tidy, Format::Json)?;
    let off = heap.load_with::<UkTidy>(&file, &LoadOptions::new().redirects(mod_off()))?.root;
    assert_eq!(heap[off].perks, [heap[off].best]);
    let saved = heap.save(off, Format::Binary)?;
    let on = heap.load::<UkTidy>(&saved)?.root;
    assert_eq!(heap.save(on, Format::Json)?, file);
    Ok(())
}

#[uclass(extends = Actor)]
struct UkModTrap {
    #[uproperty]
    victim: ObjectPtr<Actor>,
}

#[uclass(extends = ActorComponent)]
struct UkModAura {
    #[uproperty]
    radius: f32,
}

#[test]
fn a_level_keeps_the_actors_and_components_of_a_mod() -> Result<()> {
    for format in FORMATS {
        let content = tempfile::tempdir()?;
        let open = |has_mod: bool| {
            let mut heap = Heap::new();
            if !has_mod {
                heap.redirects_mut().add_type("UkModTrap", "Gone").add_type("UkModAura", "GoneToo");
            }
            heap.mount("/Game", &content).unwrap();
            heap
        };
        let spawn = |heap: &mut Heap, level: ObjectPtr<Level>, name: &str| {
            level.spawn_actor_with(heap, NewObject::<Actor>::new().name(name), |_, _| Ok(()))
        };
        let mut heap = open(true);
        let package = heap.new_package("/Game/Cave")?;
        let level = heap.add_asset(package, "Cave", Level::default())?;
        spawn(&mut heap, level, "Rock")?;
        let trap = level.spawn_actor::<UkModTrap>(&mut heap)?;
        let guard = spawn(&mut heap, level, "Guard")?;
        heap[trap].victim = guard;
        let aura = guard.add_component::<UkModAura>(&mut heap)?;
        heap[aura].radius = 3.0;
        heap.save_package_with(package, &format.into())?;
        let text =
            || convert(&std::fs::read(content.path().join("Cave.uobj")).unwrap(), Format::Json);
        let original = String::from_utf8(text());

        let mut heap = open(false);
        let level = heap.load_object::<Level>("/Game/Cave.Cave")?;
        let package = heap.package_of(level).unwrap();
        heap.save_package(package)?;
        assert_eq!(String::from_utf8(text()), original);
        let rock = heap.find::<Actor>("/Game/Cave.Cave:Rock").unwrap();
        rock.destroy(&mut heap);
        spawn(&mut heap, level, "Torch")?;
        heap.add_to_root(level);
        heap.collect();
        heap.save_package(package)?;

        let mut heap = open(true);
        let level = heap.load_object::<Level>("/Game/Cave.Cave")?;
        let actors = heap[level].actors().to_vec();
        let trap = actors.iter().find_map(|&actor| heap.cast::<UkModTrap>(actor)).unwrap();
        let guard = heap[trap].victim;
        assert!(actors.len() == 3 && heap.name_of(guard) == "Guard");
        assert_eq!(heap[heap.cast::<UkModAura>(heap[guard].components()[0]).unwrap()].radius, 3.0);
    }
    Ok(())
}

#[test]
fn a_table_keeps_rows_of_an_unknown_type_when_one_is_renamed() -> Result<()> {
    let mut heap = Heap::new();
    let rows = [("Ice", 1.0), ("Snow", 2.0)]
        .map(|(name, seconds)| (Name::new(name), UkModFrost { seconds, ..Default::default() }));
    let table = heap.add(DataTableAsset::new(rows.into_iter().collect::<DataTable<_>>()));
    let (file, off) = (heap.save(table, Format::Binary)?, LoadOptions::new().redirects(mod_off()));
    let table = heap.load_with::<DataTableAsset>(&file, &off)?.root;
    heap[table].rename_row("Snow", "Sleet")?;
    let file = heap.save(table, Format::Binary)?;
    let table = heap.load::<DataTableAsset>(&file)?.root;
    let seconds = heap[table].iter::<UkModFrost>().map(|(name, row)| (name.as_str(), row.seconds));
    assert_eq!(Vec::from_iter(seconds), [("Ice", 1.0), ("Sleet", 2.0)]);
    Ok(())
}

#[test]
fn variants_keep_what_they_inherit_and_what_they_override() -> Result<()> {
    for format in FORMATS {
        let content = tempfile::tempdir()?;
        let open = |redirects| {
            let mut heap = Heap::new();
            *heap.redirects_mut() = redirects;
            heap.mount("/Game", &content).unwrap();
            heap
        };
        let mut heap = open(mod_on());
        let [bases, variants] =
            ["/Game/Base", "/Game/Elite"].map(|it| heap.new_package(it).unwrap());
        let base = heap.add_asset(bases, "Base", UkFullHero::default())?;
        fill(&mut heap, base);
        let request = NewObject::from_template(base).outer(variants).name("Elite").as_template();
        let elite = heap.create(request)?;
        heap[variants].assets = vec![elite.upcast()];
        let (own, inherited) = (heap.add_in(elite, UkPerk { power: 8 }), heap[elite].best);
        heap[elite].perks.insert(0, own);
        (heap[inherited].power, heap[elite].mana, heap[elite].hand.count) = (77, 5, 6);
        heap.save_dirty_packages_with(&format.into())?;

        let mut heap = open(mod_off());
        let elite = heap.load_object::<UkBaseHero>("/Game/Elite.Elite")?;
        heap.add_to_root(elite);
        heap.collect();
        assert!(heap.dirty_packages().is_empty());
        heap[elite].slots.pop();
        let spawned = heap.create(NewObject::from_template(elite))?;
        let in_full = heap.save(spawned, format)?;
        heap.save_dirty_packages()?;

        let mut heap = open(mod_on());
        let base = heap.load_object::<UkFullHero>("/Game/Base.Base")?;
        heap[base].hand.charm = "later".into();
        let elite = heap.load_object::<UkFullHero>("/Game/Elite.Elite")?;
        let spawned = heap.load_with::<UkFullHero>(&in_full, &LoadOptions::new().strict())?.root;
        for (hero, charm) in [(elite, "later"), (spawned, "charm 4")] {
            let it = &heap[hero];
            assert_eq!(Vec::from_iter(it.perks.iter().map(|&it| heap[it].power)), [8, 1, 77]);
            assert_eq!((it.mana, it.hand.count, &*it.hand.charm), (5, 6, charm));
            assert_eq!(it.slots, [slot(5), slot(6), slot(7)]);
            assert_eq!((heap[it.pet].power, heap.outer(it.pet)), (2, Some(hero.upcast())));
            assert_eq!(heap[heap.cast::<UkModPerk>(it.best).unwrap()].bonus, 0.1);
        }
    }
    Ok(())
}

#[test]
fn a_field_that_is_unknown_twice_over_keeps_both_values() -> Result<()> {
    let file = r#"{"$uobject": 2, "root": {"$ref": "A"}, "objects": {"A": {"class": "UkMobTwo",
        "values": {"hp": 0, "$unknown": [{"hp": 40}]}}}}"#;
    let mut heap = Heap::new();
    let two = heap.load::<UkMobTwo>(file.as_bytes())?.root;
    let file = heap.save(two, Format::Binary)?;
    let three = load_as::<UkMobTwo, UkMobThree>(&mut heap, &file);
    assert_eq!((heap[three.root].health, three.report.has_losses()), (40, false));
    Ok(())
}

#[uclass(extends = Actor)]
struct UkGuard {
    #[uproperty(save_game)]
    perks: Vec<ObjectPtr<UkPerk>>,
    #[uproperty(save_game)]
    watches: ObjectPtr<Actor>,
}

#[test]
fn a_save_game_keeps_references_to_the_unknown_objects_of_a_design() -> Result<()> {
    let content = tempfile::tempdir()?;
    let open = |has_mod: bool| {
        let mut heap = Heap::new();
        if !has_mod {
            heap.redirects_mut().add_type("UkModTrap", "Gone").add_type("UkModPerk", "GoneToo");
        }
        heap.mount("/Game", &content).unwrap();
        let world = heap.add(World::default());
        (heap, world)
    };
    let (mut heap, _) = open(true);
    let package = heap.new_package("/Game/Cave")?;
    let level = heap.add_asset(package, "Cave", Level::default())?;
    let guard = level.spawn_actor::<UkGuard>(&mut heap)?;
    heap[guard].watches = level.spawn_actor::<UkModTrap>(&mut heap)?.upcast();
    heap[guard].perks =
        vec![heap.add_in(guard, UkModPerk { bonus: 2.0, ..Default::default() }).upcast()];
    heap.save_package(package)?;

    let options = SaveOptions::new(Format::Binary).save_game();
    let (mut heap, world) = open(false);
    let design = heap.load_object::<Level>("/Game/Cave.Cave")?;
    world.load_level(&mut heap, design)?;
    let mut save = heap.save_with(world, &options)?;
    for has_mod in [false, true] {
        let (mut heap, world) = open(has_mod);
        let report = heap.load_with::<World>(&save, &LoadOptions::new().existing(world))?.report;
        assert!(report.losses().all(|loss| loss.is_kept() && !has_mod), "{report}");
        let guard = &heap[world.actors_of::<UkGuard>(&heap)[0]];
        assert_eq!(heap.cast::<UkModTrap>(guard.watches).is_some(), has_mod);
        let perk = heap.cast::<UkModPerk>(guard.perks[0]);
        assert_eq!(perk.map(|perk| heap[perk].bonus), has_mod.then_some(2.0));
        save = heap.save_with(world, &options)?;
    }
    Ok(())
}

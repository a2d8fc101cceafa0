//! Unknown data through versions, levels, tables and variants.

use super::*;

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

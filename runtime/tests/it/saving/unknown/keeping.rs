//! Unknown data through saves, copies and edits.

use super::*;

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

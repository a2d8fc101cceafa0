//! Saves that meet a later version of the game.

use super::references::{expect_link, link};
use super::*;

fn kinds(report: &Report) -> Vec<NoteKind> {
    report.iter().map(|note| note.kind()).collect()
}

#[test]
fn a_patch_takes_effect_and_its_new_actors_stay() {
    for format in FORMATS {
        let mut run = Run::with(&["Cave"]);
        run.at("Cave.A").kills = 7;
        let (save, mut run) = (run.save(format), Run::new());
        let design = run.design("Cave");
        let placed = design.actors_of::<SgMob>(&run.heap)[0];
        run.heap[placed].speed = 11;
        run.heap.rename(placed, "Alpha").unwrap();
        run.spawn_in(design, "C");

        run.restore(&save);
        assert_eq!(log(), ["Alpha is back with 7", "B is back with 0", "C begins with 0"]);
        assert_eq!(run.at("Cave.Alpha").speed, 11);
        let added = run.mob("Cave.C");
        run.restore(&save);
        assert_eq!((run.mob("Cave.C"), log().len()), (added, 0));
        run.at("Cave.C").kills = 1;
        run.restore(&save);
        assert_eq!(log(), ["SgMob_0 ends", "C begins with 0"]);
        run.destroy("Cave.C");
        run.restore(&save);
        assert_eq!(run.actors(), ["Cave.Alpha", "Cave.B", "Cave.C"]);
    }
}

#[test]
fn the_state_of_removed_actors_is_kept_until_they_are_back() {
    for format in FORMATS {
        let mut run = Run::with(&["Cave", "Town"]);
        link(&mut run, "Cave.A", "Cave.B");
        link(&mut run, "Cave.B", "Town.A");
        run.heap.set_property(run.mob("Cave.B"), "vitals.hp", 40).unwrap();
        run.destroy("Town.B");
        let (save, mut run) = (run.save(format), Run::new());
        for level in ["Cave", "Town"] {
            run.design(level).actors_of::<SgMob>(&run.heap)[1].destroy(&mut run.heap);
        }
        let strict = LoadOptions::new().existing(run.world).strict();
        assert_eq!(
            run.heap.load_with::<World>(&save, &strict).unwrap_err().kind(),
            ErrorKind::DataLoss
        );

        for _ in 0..2 {
            assert_eq!(kinds(&run.try_restore(&save).unwrap()), [NoteKind::UnresolvedReference]);
        }
        assert_eq!(run.actors(), ["Cave.A", "Town.A"]);
        run.stream_out("Cave");
        assert!(run.world.stream_in(&mut run.heap, "Cave").unwrap().report.has_losses());
        let (save, mut run) = (run.save(format), Run::new());
        run.restore(save);
        assert_eq!(run.actors(), ["Town.A", "Cave.A", "Cave.B"]);
        expect_link(&mut run, "Cave.A", "Cave.B");
        expect_link(&mut run, "Cave.B", "Town.A");
        assert_eq!(run.heap.property::<i32>(run.mob("Cave.B"), "vitals.hp").unwrap(), &40);
    }
}

#[test]
fn a_mod_can_be_off_for_one_save() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    let level = run.heap[run.world].persistent_level();
    let request = NewObject::<SgModded>::new().name("Mage");
    let mage = level.spawn_actor_with(&mut run.heap, request, |_, _| Ok(()))?;
    run.heap[mage].mana = 4242;
    link(&mut run, "Cave.A", "Mage");
    let off = run.json().replace("Games.SgModded", "Mod.Mage");

    for format in FORMATS {
        let mut run = Run::new();
        assert_eq!(kinds(&run.try_restore(&off)?), [NoteKind::UnknownType]);
        assert_eq!(run.actors(), ["Cave.A", "Cave.B"]);
        run.heap.collect();
        let (save, mut run) = (run.save(format), Run::new());
        run.heap.redirects_mut().add_type("/Script/Mod.Mage", "/Script/Games.SgModded");
        assert!(!run.try_restore(save)?.has_losses());
        expect_link(&mut run, "Cave.A", "Mage");
        assert_eq!(run.heap[run.find::<SgModded>("Mage").unwrap()].mana, 4242);
    }
    Ok(())
}

#[test]
fn a_level_whose_design_is_gone_is_kept() -> Result<()> {
    let mut run = Run::with(&["Cave", "Town"]);
    run.at("Town.A").kills = 3;
    let (off, mut run) = (run.json().replace("/Game/Town.Town", "/Mod/Town.Town"), Run::new());
    assert_eq!(kinds(&run.try_restore(off)?), [NoteKind::UnresolvedReference]);
    assert_eq!(run.actors(), ["Cave.A", "Cave.B"]);
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    run.heap.redirects_mut().add_package("/Mod/Town", "/Game/Town");
    run.restore(save);
    assert_eq!(run.at("Town.A").kills, 3);
    Ok(())
}

#[test]
fn a_field_that_is_marked_no_more_comes_from_the_level() {
    let save = Run::with(&["Cave"]).json().replace("\"kills\": 0", "\"speed\": 50");
    for mut run in [Run::new(), Run::with(&["Cave"])] {
        run.restore(&save);
        assert_eq!(run.at("Cave.A").speed, 3);
    }
}

#[uclass(module = "Games", extends = Actor, version = 1, migrate = add_the_silver)]
struct SgPurse {
    #[uproperty(save_game)]
    gold: i32,
    loads: i32,
}

fn add_the_silver(purse: &mut SgPurse, old: &mut OldFields<'_>) -> Result<()> {
    purse.gold += old.get::<i32>("silver")? / 10;
    Ok(())
}

#[uclass]
impl ObjectHooks for SgPurse {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].loads += 1;
    }
}

#[test]
fn old_values_migrate_once_and_post_load_runs() -> Result<()> {
    let mut run = Run::new();
    run.world.spawn_actor::<SgPurse>(&mut run.heap)?;
    let save = run.json().replace("\"$version\": 1", "\"silver\": 30");
    for mut run in [run, Run::new()] {
        assert_eq!(kinds(&run.try_restore(&save)?), [NoteKind::Migrated]);
        let purse = &run.heap[run.world.actors_of::<SgPurse>(&run.heap)[0]];
        assert_eq!((purse.gold, purse.loads), (3, 1));
    }
    Ok(())
}

#[test]
fn designs_are_loaded_from_their_files() -> Result<()> {
    let (folder, mut run) = (tempfile::tempdir()?, Run::new());
    run.heap.mount("/Game", folder.path())?;
    let (design, slot) = (run.design("Cave"), folder.path().join("slot.sav"));
    let unnamed = design.spawn_actor::<SgMob>(&mut run.heap)?;
    let package = run.heap.package_of(design).unwrap();
    run.heap[package].assets.push(design.upcast());
    run.heap.save_package_with(package, &Format::Json.into())?;
    run.load("Cave");
    let path = format!("Cave.{}", run.heap.name_of(unnamed));
    run.at(&path).kills = 4;
    run.heap.save_file(run.world, &slot, game(Format::Binary))?;

    run.heap = Heap::new();
    run.heap.mount("/Game", folder.path())?;
    run.world = run.heap.add(World::default());
    run.heap.add_to_root(run.world);
    run.heap.load_file_with::<World>(&slot, &LoadOptions::new().existing(run.world).strict())?;
    run.stream_out("Cave");
    assert!(run.heap.find::<Level>("/Game/Cave.Cave").is_none());
    run.stream_in("Cave");
    assert_eq!((run.at(&path).kills, run.at("Cave.A").speed), (4, 3));
    Ok(())
}

#[test]
fn a_removed_field_is_written_back_until_it_is_dropped() -> Result<()> {
    let (folder, mut run) = (tempfile::tempdir()?, Run::with(&["Cave"]));
    run.spawn("Boss");
    let old = run
        .json()
        .replace("\"kills\": 0", "\"luck\": 4242")
        .replace("Games.SgMob\",\n\t\t\t\"name", "Mod.Gone\",\n\t\t\t\"name");
    let slot = folder.path().join("slot.sav");
    for mut run in [run, Run::new()] {
        std::fs::write(&slot, &old)?;
        let options = LoadOptions::new().existing(run.world);
        for format in [Format::Binary, Format::Json] {
            let report = run.heap.load_file_with::<World>(&slot, &options)?.report;
            assert!(report.has_losses() && report.iter().all(|it| it.is_kept()), "{report}");
            run.heap.collect();
            run.heap.save_file(run.world, &slot, game(format))?;
        }
        assert_eq!(std::fs::read_to_string(&slot)?.matches("4242").count(), 3);
        assert_eq!(run.heap.drop_unknown_data(run.world)?.len(), 3);
        assert!(!run.json().contains("4242") && run.heap.unknown_data(run.world)?.is_empty());
    }
    Ok(())
}

#[test]
fn a_placed_actor_whose_class_is_gone_keeps_its_state() -> Result<()> {
    let (folder, mut run) = (tempfile::tempdir()?, Run::new());
    run.heap.mount("/Game", folder.path())?;
    let design = run.design("Cave");
    let package = run.heap.package_of(design).unwrap();
    run.heap[package].assets.push(design.upcast());
    for name in ["Mage", "Slain"] {
        design.spawn_actor_with(
            &mut run.heap,
            NewObject::<SgModded>::new().name(name),
            |_, _| Ok(()),
        )?;
    }
    run.heap.save_package_with(package, &Format::Json.into())?;
    run.load("Cave");
    run.at("Cave.Mage").kills = 4;
    run.destroy("Cave.Slain");

    let mut save = run.save(Format::Binary);
    for is_on in [false, true] {
        run.heap = Heap::new();
        run.heap.mount("/Game", folder.path())?;
        run.world = run.heap.add(World::default());
        if !is_on {
            run.heap.redirects_mut().add_type("/Script/Games.SgModded", "/Script/Mod.Gone");
        }
        assert_eq!(run.try_restore(&save)?.has_losses(), !is_on);
        assert_eq!(run.actors().len(), if is_on { 3 } else { 2 });
        save = run.save(Format::Binary);
    }
    assert_eq!(run.at("Cave.Mage").kills, 4);
    Ok(())
}

#[test]
fn a_copy_of_a_placed_actor_outlasts_a_rename_in_the_design() -> Result<()> {
    let mut run = Run::with(&["Cave"]);
    let copy = run.heap.duplicate(run.mob("Cave.A"), run.find::<Level>("Cave").unwrap())?;
    run.heap.rename(copy, "Twin")?;
    let (save, mut run) = (run.save(Format::Binary), Run::new());
    run.heap.rename(run.heap.find::<SgMob>("/Game/Cave.Cave:A").unwrap(), "Boss")?;
    run.restore(save);
    assert_eq!(run.at("Cave.Twin").speed, 3);
    Ok(())
}

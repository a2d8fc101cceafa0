//! Inheritance across files: what is written, and what a later run makes of it.

use std::fs;

use uobject::ErrorKind;
use uobject::edit::Edit;
use uobject::prelude::*;
use uobject::serial::NoteKind;

use super::prefabs::*;

fn change_goblin(it: &mut Project) {
    for path in [
        "speed",
        "tier",
        "stats.armor",
        "stats.luck",
        "bonus.armor",
        "bonus.luck",
        "vitals.hp",
        "vitals.mana",
        "rules[2].power",
    ] {
        it.set("Goblin", path, 50);
    }
    let goblin = it.mob("Goblin");
    it.add_rule(goblin, VrRule { power: 4, range: 0 });
}

#[track_caller]
fn assert_follows_changed_goblin(it: &mut Project) {
    for name in ["A", "Elite"] {
        let paths = [
            "speed",
            "tier",
            "stats.armor",
            "stats.luck",
            "bonus.armor",
            "bonus.luck",
            "vitals.hp",
            "vitals.mana",
        ];
        assert_eq!(paths.map(|path| it.get(name, path)), [50, 0, 5, 50, 50, 6, 7, 50], "{name}");
        assert_eq!(it.rules(name), [(2, 0), (9, 0), (50, 8), (4, 0)], "{name}");
    }
}

#[test]
fn a_change_of_the_base_reaches_descendants_whenever_they_are_loaded() {
    for format in FORMATS {
        for loads_first in [false, true] {
            let mut it = Project::with_overrides(format);
            it.restart();
            let files = [it.file("Elite"), it.file("Cave")];
            if loads_first {
                it.mob("A");
            }
            change_goblin(&mut it);
            it.save();
            assert_follows_changed_goblin(&mut it);
            it.restart();
            assert_follows_changed_goblin(&mut it);
            assert_eq!([it.file("Elite"), it.file("Cave")], files);
            for name in ["Goblin", "Elite", "Cave"] {
                it.assert_saves_as_it_is(name);
            }
        }
    }
}

#[test]
fn a_descendant_is_its_link_and_its_overrides() {
    let mut it = Project::with_overrides(Format::Json);
    it.restart();
    let [elite, cave] = ["Elite", "Cave"].map(|name| String::from_utf8(it.file(name)).unwrap());
    assert!(elite.contains("/Game/Goblin.Goblin") && !elite.contains("\"speed\""), "{elite}");
    assert_eq!(cave.matches("\"class\"").count(), 4, "{cave}");
    let (placed, elite) = (it.mob("A"), it.mob("Elite"));
    assert!(it.heap.is_template(elite) && !it.heap.is_template(placed));
    let [own, base] = [placed, elite].map(|mob| it.heap[mob].rules[1]);
    assert_eq!(it.heap.archetype_of(own), Some(base.upcast()));
    assert!(it.heap.is_overridden(elite, "tier") && !it.heap.is_overridden(placed, "tier"));
    assert!(it.heap.dirty_packages().is_empty());
}

#[test]
fn a_reloaded_base_reaches_its_loaded_descendants_again_and_again() {
    for format in FORMATS {
        let mut it = Project::with_overrides(format);
        it.restart();
        let placed = it.mob("A");
        let kept = (it.heap[placed].vitals, it.heap[placed].rules[0]);
        it.elsewhere(change_goblin);
        assert!(it.heap.reload_changed_packages().iter().all(|(_, result)| result.is_ok()));
        assert_follows_changed_goblin(&mut it);

        // The level sorts first, and overrides a rule that only the new Goblin has.
        it.elsewhere(|it| {
            let goblin = it.mob("Goblin");
            it.add_rule(goblin, VrRule { power: 5, range: 0 });
            it.set("A", "rules[4].range", 1);
            it.set("A", "vitals.hp", 1);
        });
        let results = it.heap.reload_changed_packages();
        assert!(
            results.len() == 2 && results.iter().all(|(_, result)| result.is_ok()),
            "{results:?}"
        );
        assert_eq!((it.rules("A")[4], it.get("A", "vitals.hp")), ((5, 1), 1));
        assert_eq!((it.heap[placed].vitals, it.heap[placed].rules[0]), kept);
        it.assert_saves_as_it_is("Cave");
    }
}

#[test]
fn discarding_changes_ends_the_overrides_of_children_that_the_file_leaves_out() {
    let mut it = Project::new(Format::Json);
    it.restart();
    it.set("Elite", "rules[0].power", 40);
    it.set("Elite", "vitals.hp", 40);
    it.edit("Elite", "rules[1]", Edit::Remove);
    assert_eq!(it.rules("A"), [(40, 0), (3, 0)]);
    let package = it.package("Elite");
    it.heap.discard_changes(package).unwrap();
    for name in ["Elite", "A"] {
        assert_eq!(
            (it.rules(name), it.get(name, "vitals.hp")),
            (vec![(1, 0), (2, 0), (3, 0)], 100)
        );
    }
    it.assert_saves_as_it_is("Elite");
}

#[test]
fn a_missing_base_is_reported_and_its_link_is_written_back() {
    for format in FORMATS {
        let mut it = Project::with_overrides(format);
        it.restart();
        it.elsewhere(change_goblin);
        let goblin = it.file("Goblin");
        fs::remove_file(it.path("Goblin")).unwrap();

        let count = it.heap.objects::<Object>().count();
        let error =
            it.heap.load_package_with("/Game/Elite", &LoadOptions::new().strict()).unwrap_err();
        assert_eq!(
            (error.kind(), it.heap.objects::<Object>().count()),
            (ErrorKind::DataLoss, count)
        );
        let report = it.heap.load_package("/Game/Elite").unwrap().report;
        let [note] = report.iter().as_slice() else { panic!("{report}") };
        assert!(
            note.kind() == NoteKind::UnresolvedReference
                && note.message().contains("/Game/Goblin.Goblin")
        );
        assert_eq!([it.get("Elite", "speed"), it.get("Elite", "vitals.hp")], [0, 7]);
        let placed = it.mob("A");
        let _root = it.heap.root(placed);
        it.heap.collect();
        it.assert_saves_as_it_is("Elite");
        it.assert_saves_as_it_is("Cave");

        it.set("Elite", "rules[0].range", 3);
        it.set("Elite", "stats.luck", 3);
        it.restart();
        fs::write(it.path("Goblin"), goblin).unwrap();
        assert_eq!(it.rules("A"), [(2, 0), (9, 3), (50, 8), (4, 0)]);
        assert_eq!(
            ["speed", "stats.luck", "bonus.armor"].map(|path| it.get("A", path)),
            [50, 3, 50]
        );
    }
}

#[test]
fn the_overrides_of_a_removed_rule_go_with_it_and_a_duplicate_of_it_stays() {
    for format in FORMATS {
        let mut it = Project::new(format);
        it.set("Elite", "rules[0].range", 8);
        it.edit("Elite", "rules[0]", Edit::Duplicate);
        it.restart();
        it.assert_saves_as_it_is("Elite");
        it.reopen();
        it.edit("Goblin", "rules[0]", Edit::Remove);
        it.restart();
        assert!(!it.heap.load_package("/Game/Elite").unwrap().report.has_losses());
        assert_eq!(it.rules("A"), [(1, 8), (2, 0), (3, 0)]);
    }
}

#[test]
fn descendants_take_the_new_class_of_their_base() {
    let mut it = Project::with_overrides(Format::Json);
    it.restart();
    it.edit("Goblin", "rules[2]", Edit::SetClass(VrFireRule::CLASS));
    it.restart();
    it.replace("Goblin", "Variants.VrMob", "Variants.VrBoss");
    let placed = it.mob("A");
    assert!(it.heap.cast::<VrBoss>(placed).is_some());
    assert!(it.heap.cast::<VrFireRule>(it.heap[placed].rules[2]).is_some());
    assert_eq!((it.rules("A")[2].1, it.get("A", "stats.armor")), (8, 5));
}

#[test]
fn a_variant_keeps_a_class_of_its_own() {
    let mut it = Project::new(Format::Binary);
    let goblin = it.mob("Goblin");
    it.asset("Boss", NewObject::<VrBoss>::new().template(goblin));
    it.restart();
    it.set("Goblin", "speed", 3);
    let boss = it.mob("Boss");
    assert!(it.heap.cast::<VrBoss>(boss).is_some() && it.heap[boss].speed == 3);
}

#[test]
fn prefabs_nest_and_may_share_a_package() {
    for format in FORMATS {
        let mut it = Project::new(format);
        let poison = it.asset("Poison", NewObject::<VrRule>::new().as_template());
        let (goblin, package) = (it.mob("Goblin"), it.package("Poison"));
        let strong = it
            .heap
            .create(NewObject::from_template(poison).outer(package).name("Strong").as_template())
            .unwrap();
        it.heap.edit_property(strong, "range", 2).unwrap();
        let rule = it.heap.create(NewObject::from_template(strong).outer(goblin)).unwrap();
        it.edit("Goblin", "rules", Edit::Push(uobject::Value::new(rule)));
        it.restart();
        let poison = it.heap.load_object::<VrRule>("/Game/Poison.Poison").unwrap();
        it.heap.edit_property(poison, "power", 6).unwrap();
        it.restart();
        assert_eq!(it.rules("A")[3], (6, 2));
    }
}

#[test]
fn a_cycle_of_templates_is_refused() {
    let mut it = Project::new(Format::Json);
    it.restart();
    it.replace("Elite", "/Game/Goblin.Goblin", "/Game/Cave.Cave:A");
    let error = it.heap.load_package("/Game/Cave").unwrap_err();
    assert!(error.message().contains("cycle"), "{error}");
    assert!(it.heap.find::<Package>("/Game/Elite").is_none());
}

#[test]
fn an_object_whose_template_is_in_no_saved_package_is_written_in_full() {
    let mut it = Project::empty(Format::Json);
    let unmounted = it.heap.new_package("/Scratch/Base").unwrap();
    for (name, outer) in [("One", it.heap.transient()), ("Two", unmounted)] {
        let base = it.heap.add_in(outer, VrMob { speed: 5, ..VrMob::default() });
        it.asset(name, NewObject::from_template(base));
        let package = it.package(name);
        it.heap.save_package(package).unwrap();
    }
    it.reopen();
    assert_eq!([it.get("One", "speed"), it.get("Two", "speed")], [5, 5]);
}

#[test]
fn a_new_base_is_saved_with_its_variant_and_a_renamed_or_unloaded_one_keeps_it() {
    let mut it = Project::new(Format::Json);
    let cave = it.package("Cave");
    it.heap.save_package(cave).unwrap();
    it.reopen();
    let (_, goblin) = (it.mob("Elite"), it.mob("Goblin"));
    it.heap.rename_asset(goblin, "Imp").unwrap();
    it.restart();

    let (elite, imp) = (it.mob("Elite"), it.package("Imp"));
    let _root = it.heap.root(elite);
    it.heap.mark_as_garbage(imp);
    it.heap.collect();
    it.assert_saves_as_it_is("Elite");
    it.reopen();
    it.set("Imp", "speed", 3);
    assert_eq!(it.get("A", "speed"), 3);
}

#[test]
fn references_find_inherited_children_that_no_file_has() {
    for format in FORMATS {
        let mut it = Project::new(format);
        let (elite, placed) = (it.mob("Elite"), it.mob("A"));
        let note = it.asset("Note", NewObject::<VrNote>::new());
        it.heap[note].about = it.heap[elite].rules[1].upcast();
        it.heap[placed].watched = it.heap[placed].rules[2].into();
        it.restart();
        let note = it.heap.load_object::<VrNote>("/Game/Note.Note").unwrap();
        let (elite, placed) = (it.mob("Elite"), it.mob("A"));
        assert_eq!(it.heap[note].about, it.heap[elite].rules[1].upcast::<Object>());
        assert_eq!(it.heap[placed].watched, it.heap[placed].rules[2].into());
    }
}

#[test]
fn unknown_data_stays_among_the_overrides() {
    let mut it = Project::with_overrides(Format::Json);
    let elite = it.mob("Elite");
    let rule = it.heap.add_in(elite, VrFireRule::default());
    it.edit("Elite", "rules", Edit::Push(uobject::Value::new(rule)));
    it.restart();
    it.replace("Elite", "Variants.VrFireRule", "Mod.VrFireRule");
    it.replace("Elite", "\"armor\": 5", "\"thorns\": 5");
    it.assert_saves_as_it_is("Elite");
    assert_eq!(it.get("Elite", "stats.armor"), 0);
}

#[test]
fn a_package_that_is_a_delta_stays_one() {
    let mut it = Project::empty(Format::Json);
    it.asset("Plain", NewObject::<VrMob>::new());
    it.heap.save_dirty_packages_with(&SaveOptions::new(Format::Json).delta()).unwrap();
    it.reopen();
    it.assert_saves_as_it_is("Plain");
    it.set("Plain", "speed", 2);
    it.restart();
    let defaults = it.heap.default_object::<VrMob>();
    it.heap.edit_property(defaults, "vitals.hp", 9).unwrap();
    assert_eq!([it.get("Plain", "speed"), it.get("Plain", "vitals.hp")], [2, 9]);
}

#[cfg(feature = "blueprint")]
#[test]
fn objects_of_a_blueprint_follow_its_defaults_in_packages_and_in_deltas() {
    let register = |number: i32| {
        let json = r#"{"$blueprint": 1, "package": "/Game/VrOrc", "classes": {"VrOrc":
            {"extends": "VrMob", "defaults": {"speed": NN, "tier": NN, "vitals.hp": NN}}}}"#;
        let blueprint =
            uobject::blueprint::Blueprint::from_json(json.replace("NN", &number.to_string()));
        blueprint.unwrap().register().unwrap().subclass::<VrMob>("VrOrc").unwrap()
    };
    let mut it = Project::empty(Format::Json);
    let orc = it.asset("Chief", NewObject::of(register(1)));
    it.heap[orc].tier = 7;
    let deltas =
        FORMATS.map(|format| it.heap.save_with(orc, &SaveOptions::new(format).delta()).unwrap());
    it.restart();
    it.assert_saves_as_it_is("Chief");

    register(2);
    it.reopen();
    let loose = deltas.map(|delta| it.heap.load::<VrMob>(&delta).unwrap().root);
    for orc in loose.into_iter().chain([it.mob("Chief")]) {
        let orc = &it.heap[orc];
        assert_eq!((orc.speed, orc.tier, it.heap[orc.vitals].hp), (2, 7, 2));
    }
}

#[test]
fn the_golden_variant_and_level() {
    for (format, end) in [(Format::Json, "-json"), (Format::Binary, "")] {
        let mut it = Project::with_overrides(format);
        it.restart();
        for (name, file) in [("Goblin", "base"), ("Elite", "variant"), ("Cave", "level")] {
            let has_dividers = format == Format::Json && name != "Goblin";
            let today = if has_dividers { "-json-dividers" } else { end };
            crate::saving::golden_assets::golden(&format!("{file}-v2{today}.uobj"), it.file(name));
            let first = format!("{}/tests/golden/{file}-v2{end}.uobj", env!("CARGO_MANIFEST_DIR"));
            fs::copy(first, it.path(name)).unwrap();
        }
        change_goblin(&mut it);
        assert_follows_changed_goblin(&mut it);
    }
}

#[test]
fn a_pasted_copy_shares_the_template_and_keeps_its_overrides() {
    let mut it = Project::with_overrides(Format::Json);
    it.set("A", "speed", 777);
    it.set("A", "rules[0].range", 4);
    it.edit("A", "rules[1]", Edit::Remove);
    let placed = it.mob("A");
    let text = it.heap.copy_objects(&[placed.into()]).unwrap();
    it.restart();
    let level = it.heap.load_object::<Level>("/Game/Cave.Cave").unwrap();
    let pasted = it.heap.paste_objects(text.as_bytes(), &LoadOptions::new().outer(level)).unwrap();
    assert!(pasted.report.is_empty(), "{}", pasted.report);
    it.mob("A").destroy(&mut it.heap);
    it.heap.rename(pasted.value[0], "A").unwrap();
    it.restart();
    change_goblin(&mut it);
    assert_eq!(["speed", "stats.luck", "vitals.mana"].map(|path| it.get("A", path)), [777, 50, 50]);
    assert_eq!(it.rules("A"), [(2, 4), (50, 8), (4, 0)]);
}

#[test]
fn loaded_descendants_follow_a_base_that_is_reloaded_with_another_class() {
    let mut it = Project::with_overrides(Format::Json);
    it.restart();
    it.mob("A");
    it.elsewhere(change_goblin);
    it.replace("Goblin", "Variants.VrMob", "Variants.VrBoss");
    assert!(it.heap.reload_changed_packages().iter().all(|(_, result)| result.is_ok()));
    assert_follows_changed_goblin(&mut it);
    it.restart();
    it.set("Goblin", "speed", 2);
    assert_eq!(it.get("A", "speed"), 2);
}

#[test]
fn a_delta_says_which_child_of_its_template_each_object_stands_for() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let base = heap.add(VrMob::default());
        heap[base].rules =
            [1, 2, 3].map(|power| heap.add_in(base, VrRule { power, range: 0 })).into();
        let instance = heap.create(NewObject::from_template(base)).unwrap();
        heap[instance].rules.reverse();
        let delta = heap.save_with(instance, &SaveOptions::new(format).template(base)).unwrap();
        let loaded =
            heap.load_with::<VrMob>(&delta, &LoadOptions::new().template(base)).unwrap().root;
        let keys = |mob: ObjectPtr<VrMob>| {
            Vec::from_iter(heap[mob].rules.iter().map(|&it| heap.key_of(it)))
        };
        assert_eq!(keys(loaded), keys(instance));
    }
}

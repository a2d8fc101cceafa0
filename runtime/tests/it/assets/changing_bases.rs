//! Variants whose bases are migrated, saved later, pulled, or found again.

use std::fs;

use uobject::edit::Edit;
use uobject::prelude::*;

use super::prefabs::*;

#[ustruct(module = "Variants", version = 2, migrate = from_tenths)]
struct VrLife {
    #[uproperty]
    health: i32,
    #[uproperty]
    shield: i32,
    #[uproperty]
    regen: i32,
}

fn from_tenths(life: &mut VrLife, old: &mut OldFields<'_>) -> uobject::Result<()> {
    life.health = old.get::<i32>("hp")? * 10;
    life.shield = old.get::<i32>("ward")? + 1;
    Ok(())
}

#[uclass(module = "Variants")]
struct VrHero {
    #[uproperty]
    life: VrLife,
    #[uproperty]
    past_lives: Vec<VrLife>,
}

/// A base of version 1, and a variant of it with these values.
fn old_heroes(values: &str) -> Project {
    let it = Project::empty(Format::Json);
    let base = r#""values": {"life": {"$version": 1, "hp": 4, "ward": 6, "regen": 1}}"#.to_owned();
    let variant = format!(r#""inherits": {{"$import": "/Game/Old.Old"}}, "values": {values}"#);
    for (name, rest) in [("Old", base), ("Young", variant)] {
        let text = r#"{"$uobject": 2, "root": {"$ref": "P"}, "objects": {
            "P": {"class": "/Script/CoreUObject.Package", "name": "/Game/NAME",
                  "values": {"assets": [{"$ref": "H"}]}},
            "H": {"class": "/Script/Variants.VrHero", "name": "NAME", "outer": "P", REST}}}"#;
        fs::write(it.path(name), text.replace("NAME", name).replace("REST", &rest)).unwrap();
    }
    it
}

#[test]
fn a_migration_converts_the_overrides_and_makes_no_others() {
    for (field, values, path) in [
        (r#""regen": 2"#, [40, 7, 2], "life.regen"),
        (r#""hp": 9"#, [90, 7, 1], "life.health"),
        (r#""hp": 0"#, [0, 7, 1], "life.health"),
    ] {
        let mut it = old_heroes(&format!(r#"{{"life": {{"$version": 1, {field}}}}}"#));
        for _ in 0..2 {
            let hero = it.heap.load_object::<VrHero>("/Game/Young.Young").unwrap();
            let life = &it.heap[hero].life;
            assert_eq!([life.health, life.shield, life.regen], values);
            assert_eq!(it.heap.overrides(hero), [path]);
            let package = it.package("Young");
            it.heap.save_package(package).unwrap();
            it.reopen();
        }
    }
}

#[test]
fn a_value_that_is_overridden_whole_must_have_what_its_migration_reads() {
    let mut it = old_heroes(r#"{"past_lives": [{"$version": 1, "hp": 1}]}"#);
    let error = it.heap.load_package("/Game/Young").unwrap_err();
    assert!(error.to_string().contains("no field `ward`"), "{error}");
}

#[test]
fn a_level_is_saved_with_the_base_whose_new_rule_it_overrides() {
    for format in FORMATS {
        let mut it = Project::new(format);
        it.restart();
        let (goblin, cave) = (it.mob("Goblin"), it.package("Cave"));
        it.add_rule(goblin, VrRule { power: 4, range: 0 });
        it.heap.save_package(cave).unwrap();
        assert!(it.heap.is_dirty(goblin));
        it.set("A", "rules[3].range", 9);
        it.heap.save_package(cave).unwrap();
        it.reopen();
        assert_eq!(it.rules("A")[3], (4, 9));
    }
}

#[test]
fn a_removed_rule_that_a_descendant_overrode_does_not_become_an_asset() {
    let mut it = Project::new(Format::Json);
    it.set("A", "rules[0].range", 9);
    it.restart();
    it.mob("A");
    it.edit("Goblin", "rules[0]", Edit::Remove);
    it.save();
    for name in ["Goblin", "Elite"] {
        let package = it.package(name);
        assert_eq!(it.heap[package].assets.len(), 1, "{name}");
    }
}

#[test]
fn a_base_and_a_level_that_reorders_its_rules_are_pulled_together() {
    let mut it = Project::new(Format::Json);
    it.edit("A", "rules[0]", Edit::MoveTo(1));
    it.restart();
    it.mob("A");
    it.elsewhere(|it| {
        it.mob("A");
        it.edit("Goblin", "rules[2]", Edit::Remove);
    });
    let results = it.heap.reload_changed_packages();
    assert!(results.len() == 2 && results.iter().all(|it| it.1.is_ok()), "{results:?}");
    assert_eq!(it.rules("A"), [(2, 0), (1, 0)]);
}

#[test]
fn descendants_get_their_overrides_back_when_a_variant_finds_its_base_again() {
    for (format, is_edited) in FORMATS.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut it = Project::new(format);
        it.set("A", "rules[0].range", 8);
        it.edit("A", "rules[1]", Edit::Remove);
        it.restart();
        let goblin = it.file("Goblin");
        fs::remove_file(it.path("Goblin")).unwrap();
        let placed = it.mob("A");
        if is_edited {
            it.set("A", "stats.luck", 1);
        }
        fs::write(it.path("Goblin"), goblin).unwrap();
        let elite = it.package("Elite");
        it.heap.reload_package(elite).unwrap();
        assert_eq!((it.mob("A"), it.heap.is_dirty(placed)), (placed, is_edited));
        for _ in 0..2 {
            assert_eq!(it.rules("A"), [(1, 8), (3, 0)]);
            assert_eq!((it.get("A", "speed"), it.get("A", "stats.luck")), (777, is_edited.into()));
            it.restart();
        }
    }
}

#[test]
fn undoing_every_edit_leaves_no_override() {
    let edits: [fn(&mut Project); 4] = [
        |it| {
            let goblin = it.mob("Goblin");
            it.heap
                .transact("Add", |heap| goblin.add_component::<VrVitals>(heap).map(drop))
                .unwrap();
        },
        |it| {
            it.edit("Elite", "rules", Edit::Add);
            it.edit("Elite", "rules[3]", Edit::SetClass(VrRule::class()));
            it.edit("Elite", "", Edit::ApplyToBase);
        },
        |it| {
            it.edit("Elite", "rules[1]", Edit::MoveTo(0));
            it.edit("Goblin", "rules[0]", Edit::MoveTo(2));
        },
        |it| {
            it.edit("Elite", "rules[0]", Edit::Remove);
            it.edit("Goblin", "rules[0]", Edit::Remove);
        },
    ];
    for edit in edits {
        let mut it = Project::new(Format::Json);
        it.restart();
        let mobs = [it.mob("Elite"), it.mob("A")];
        edit(&mut it);
        let edited = mobs.map(|mob| it.heap.overrides(mob));
        for _ in 0..2 {
            while it.heap.try_undo().unwrap() {}
            assert_eq!(mobs.map(|mob| it.heap.overrides(mob).len()), [0, 0]);
            while it.heap.try_redo().unwrap() {}
            assert_eq!(mobs.map(|mob| it.heap.overrides(mob)), edited);
        }
    }
}

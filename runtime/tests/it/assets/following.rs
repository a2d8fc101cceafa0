//! The packages of descendants, when their base is edited, reloaded, unloaded or given another class.

use uobject::edit::Edit;
use uobject::prelude::*;

use super::prefabs::*;

fn dirty(it: &Project) -> Vec<String> {
    it.heap
        .dirty_packages()
        .into_iter()
        .map(|package| it.heap.name_of(package).to_string())
        .collect()
}

fn opened(format: Format) -> Project {
    let mut it = Project::with_overrides(format);
    it.restart();
    let placed = it.mob("A");
    it.heap.add_to_root(placed);
    it
}

#[track_caller]
fn reload(it: &mut Project) {
    let results = it.heap.reload_changed_packages();
    assert!(!results.is_empty() && results.iter().all(|it| it.1.is_ok()), "{results:?}");
}

#[test]
fn following_a_base_is_no_unsaved_change() {
    for format in FORMATS {
        let mut it = opened(format);
        let goblin = it.mob("Goblin");
        for path in ["speed", "vitals.mana", "rules[1].power"] {
            it.set("Goblin", path, 50);
        }
        it.add_rule(goblin, VrRule { power: 4, range: 0 });
        assert_eq!((it.get("A", "speed"), dirty(&it)), (50, vec!["/Game/Goblin".into()]));
        while it.heap.try_undo().unwrap() {}
        assert_eq!((it.get("A", "speed"), dirty(&it)), (777, vec!["/Game/Goblin".into()]));
        while it.heap.try_redo().unwrap() {}
        it.save();
        assert_eq!(dirty(&it), [""; 0]);

        // Both an object that has followed, and a child that it has got so, are still watched.
        let placed = it.mob("A");
        it.heap[placed].speed = 1;
        assert_eq!(dirty(&it), ["/Game/Cave"]);
        it.set("Elite", "rules[3].range", 2);
        assert_eq!(dirty(&it), ["/Game/Cave", "/Game/Elite"]);
        it.restart();
        assert_eq!((it.get("A", "speed"), it.rules("A")[3]), (1, (4, 2)));
    }
}

#[test]
fn a_change_of_a_descendant_stays_unsaved_when_it_follows_or_is_undone() {
    let mut it = opened(Format::Json);
    it.set("A", "stats.luck", 1);
    it.set("Goblin", "speed", 2);
    assert_eq!(dirty(&it), ["/Game/Cave", "/Game/Goblin"]);
    it.save();
    while it.heap.try_undo().unwrap() {}
    assert_eq!(dirty(&it), ["/Game/Cave", "/Game/Goblin"]);
}

#[uclass(module = "Variants")]
struct VrSign {
    #[uproperty(edit_anywhere)]
    size: i32,
    #[uproperty(transient)]
    edits: u32,
}

#[uclass]
impl ObjectHooks for VrSign {
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, _: &uobject::PropertyChange) {
        heap[this].edits += 1;
    }
}

#[test]
fn a_hook_that_overrides_nothing_leaves_a_descendant_clean() {
    let mut it = Project::empty(Format::Json);
    let base = it.asset("Base", NewObject::<VrSign>::new().as_template());
    let sign = it.asset("Sign", NewObject::from_template(base));
    it.save();
    it.heap.edit_property(base, "size", 2).unwrap();
    assert_eq!((it.heap[sign].edits, dirty(&it)), (1, vec!["/Game/Base".into()]));
}

#[test]
fn a_level_whose_file_would_change_by_following_is_dirty_but_can_be_reloaded() {
    let mut it = opened(Format::Json);
    it.set("A", "rules[0].range", 9);
    it.save();
    let cave = it.file("Cave");
    it.elsewhere(|it| it.edit("Goblin", "rules[1]", Edit::Remove));
    reload(&mut it);
    assert!(dirty(&it).contains(&"/Game/Cave".into()) && it.file("Cave") == cave);
    it.elsewhere(|it| it.set("A", "speed", 5));
    reload(&mut it);
    assert_eq!(it.get("A", "speed"), 5);
}

#[test]
fn descendants_follow_the_copy_of_a_base_that_is_loaded_after_an_unload() {
    for collects in [false, true] {
        let mut it = opened(Format::Json);
        let (elite, placed) = (it.mob("Elite"), it.mob("A"));
        let goblin = it.mob("Goblin");
        let spawned = it.heap.create(NewObject::from_template(goblin)).unwrap();
        it.heap.add_to_root(spawned);
        for speed in [1, 2] {
            let package = it.package("Goblin");
            it.heap.mark_as_garbage(package);
            if collects {
                it.heap.collect();
            }
            it.elsewhere(|it| it.set("Goblin", "speed", speed));
            let goblin = it.mob("Goblin");
            assert_eq!(it.heap.archetype_of(elite), Some(goblin.upcast()));
            assert_eq!([placed, spawned].map(|mob| it.heap[mob].speed), [speed; 2]);
            assert_eq!(dirty(&it), [""; 0]);
        }
        it.set("Goblin", "rules[2].power", 50);
        assert_eq!(it.rules("A"), [(2, 0), (9, 0), (50, 8)]);
        let goblin = it.mob("Goblin");
        it.heap.rename_asset(goblin, "Imp").unwrap();
        it.restart();
        assert_eq!(it.rules("A"), [(2, 0), (9, 0), (50, 8)]);
    }
}

#[test]
fn loaded_descendants_take_the_class_that_their_base_is_loaded_with() {
    for unloads in [false, true] {
        let mut it = opened(Format::Json);
        let (goblin, elite, old) = (it.mob("Goblin"), it.mob("Elite"), it.mob("A"));
        let note = it.asset("Note", NewObject::<VrNote>::new());
        it.heap[note].about = it.heap[old].rules[0].upcast();
        let spawned = it.heap.create(NewObject::from_template(elite)).unwrap();
        it.set("A", "rules[0].range", 4);
        it.save();
        for (from, to) in [("VrMob", "VrBoss"), ("VrBoss", "VrMob")] {
            it.replace("Goblin", &format!("Variants.{from}"), &format!("Variants.{to}"));
            if unloads {
                let package = it.package("Goblin");
                it.heap.mark_as_garbage(package);
                it.mob("Goblin");
            } else {
                reload(&mut it);
            }
            assert!(it.mob("Goblin") != goblin && !it.heap.is_valid(old));
            let (elite, placed) = (it.mob("Elite"), it.mob("A"));
            assert_eq!([elite, placed].map(|mob| it.heap.class_of(mob).name()), [to; 2]);
            let level = it.heap.find::<Level>("/Game/Cave.Cave").unwrap();
            assert_eq!(it.heap[level].actors(), [placed.upcast::<Actor>()]);
            assert_eq!(it.heap[note].about, it.heap[placed].rules[0].upcast::<Object>());
            assert_eq!(it.rules("A"), [(2, 4), (9, 0), (3, 8)]);
            assert!(it.heap.is_template(elite) && it.heap.overrides(placed) == ["rules[0].range"]);
            assert_eq!(it.heap.archetype_of(spawned), Some(elite.upcast()));
            it.save();
            assert!(!String::from_utf8(it.file("Elite")).unwrap().contains("own_class"));
        }
        it.set("Goblin", "speed", 2);
        assert_eq!((it.heap[spawned].speed, it.get("A", "speed")), (2, 2));
        it.restart();
        assert_eq!((it.rules("A")[0], it.get("A", "vitals.hp")), ((2, 4), 7));
    }
}

#[test]
fn overrides_are_the_same_after_a_restart() {
    for format in FORMATS {
        let mut it = Project::new(format);
        let (goblin, elite) = (it.mob("Goblin"), it.mob("Elite"));
        for (mob, path) in
            [(elite, "stats"), (elite, "bonus"), (goblin, "stats.luck"), (goblin, "vitals.hp")]
        {
            it.heap.set_overridden(mob, path, true).unwrap();
        }
        for _ in 0..2 {
            let (goblin, elite) = (it.mob("Goblin"), it.mob("Elite"));
            assert_eq!(it.heap.overrides(elite), ["stats.armor", "stats.luck", "bonus"]);
            assert_eq!(it.heap.overrides(goblin), ["stats.luck", "vitals.hp"]);
            it.restart();
        }
        let (goblin, defaults) = (it.mob("Goblin"), it.heap.default_object::<VrMob>());
        it.heap.edit_property(defaults, "stats.luck", 3).unwrap();
        assert_eq!(it.heap[goblin].stats.luck, 0);
    }
}

#[test]
fn undo_brings_back_dropped_unknown_data() {
    let mut it = Project::new(Format::Json);
    let goblin = it.mob("Goblin");
    let rule = it.heap.add_in(goblin, VrFireRule::default());
    it.edit("Goblin", "rules", Edit::Push(uobject::Value::new(rule)));
    it.restart();
    it.replace("Goblin", "Variants.VrFireRule", "Mod.VrFireRule");
    it.replace("Goblin", "\"tier\"", "\"thorns\"");
    let package = it.package("Goblin");
    let (_root, before) = (it.heap.root(package), it.heap.save(package, Format::Json).unwrap());
    let dropped = it.heap.transact("Drop", |heap| heap.drop_unknown_data(package)).unwrap();
    assert!(dropped.len() >= 2);
    for _ in 0..2 {
        it.heap.collect();
        assert_eq!(it.heap.unknown_data(package).unwrap(), []);
        assert!(it.heap.try_undo().unwrap());
        assert_eq!(it.heap.unknown_data(package).unwrap(), dropped);
        assert_eq!(it.heap.save(package, Format::Json).unwrap(), before);
        assert!(it.heap.try_redo().unwrap());
    }
}

//! The whole editor, on copies of the example's assets.

use std::fs;

use egui::{Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use uobject::prelude::*;
use uobject_editor::Editor;

use crate::driver::{User, editor_on, samples};
use crate::game::*;

fn asset<'a, T: UClass>(ui: &'a Harness<'_, Editor>, package: &str) -> Option<&'a T> {
    let (heap, name) = (ui.state().heap(), package.rsplit('/').next()?);
    heap.get(heap.find(format!("/Game/{package}.{name}"))?)
}

/// The class of each rule of an item, with its limit if it has one.
fn rules(ui: &Harness<'_, Editor>, item: &str) -> Vec<(&'static str, Option<i32>)> {
    let heap = ui.state().heap();
    let describe =
        |&rule| (heap.class_of(rule).name(), heap.property(rule, "max_stack").ok().copied());
    asset::<Item>(ui, item).unwrap().rules.iter().map(describe).collect()
}

#[test]
fn a_rule_is_added_clamped_undone_copied_saved_and_found_again() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("Rope");
    ui.click("Add to rules");
    ui.click("rules[0]");
    assert!(ui.sees("Minimum Level") && !ui.sees("Item Rule"));
    ui.click("Stack Limit");
    ui.enter("rules[0].max_stack", "500");
    assert_eq!(ui.value_of("rules[0].max_stack"), "99");

    ui.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(rules(&ui, "Items/Rope"), [("StackLimitRule", Some(1))]);
    ui.click("Undo");
    assert_eq!(ui.value_of("rules[0]"), "None");
    ui.state_mut().heap_mut().collect();
    ui.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    ui.press(Modifiers::COMMAND, Key::Y);
    assert_eq!(rules(&ui, "Items/Rope"), [("StackLimitRule", Some(99))]);

    let text = ui.copy("Actions for rules[0]");
    assert!(text.starts_with("Begin Object Class=/Script/Game.StackLimitRule"), "{text}");
    ui.click("Add to rules");
    ui.pick("Actions for rules[1]", "Paste");
    ui.enter("rules[0].max_stack", "7");

    assert!(ui.sees("Rope (unsaved)") && ui.sees("1 unsaved"));
    ui.press(Modifiers::COMMAND, Key::S);
    assert!(ui.sees("Rope") && !ui.reads("unsaved"));

    let mut ui = editor_on(folder.path());
    assert_eq!(
        rules(&ui, "Items/Rope"),
        [("StackLimitRule", Some(7)), ("StackLimitRule", Some(99))]
    );
    ui.click("Rope");
    assert_eq!(
        (ui.value_of("rules[1]"), ui.value_of("rules[1].max_stack")),
        ("Stack Limit".into(), "99".into())
    );
}

#[test]
fn looking_at_every_asset_changes_none() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    for name in
        ["Elixir", "Potion", "Rope", "Dagger", "Bestiary", "Apothecary", "OldLantern", "Heap"]
    {
        ui.click(name);
    }
    assert!(ui.state().heap().dirty_packages().is_empty());
    assert_eq!(ui.state().heap().undo_labels().count(), 0);
}

#[test]
fn half_typed_text_goes_to_its_own_asset_and_is_saved() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("Rope");
    ui.write("title", "Cord");
    ui.click("Dagger");
    ui.write("price", "321");
    ui.press(Modifiers::COMMAND, Key::S);

    let ui = editor_on(folder.path());
    let (rope, dagger) =
        (asset::<Item>(&ui, "Items/Rope").unwrap(), asset::<Item>(&ui, "Items/Dagger").unwrap());
    assert_eq!((rope.title.as_str(), dagger.price), ("Cord", 321));
    assert_ne!(dagger.title.as_str(), "Cord");
}

#[test]
fn a_whole_asset_is_pasted_over_several() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("Potion");
    ui.copy("Actions for the selection");
    ui.click("Rope");
    ui.get_by_label("Dagger").click_modifiers(Modifiers::COMMAND);
    ui.settle();
    ui.pick("Actions for the selection", "Paste");
    for item in ["Items/Rope", "Items/Dagger"] {
        assert_eq!(rules(&ui, item), rules(&ui, "Items/Potion"));
    }
    assert!(ui.sees("2 unsaved"));
    ui.click("Undo");
    assert_eq!(rules(&ui, "Items/Rope"), []);
}

#[test]
fn assets_are_made_duplicated_and_unmade() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("New…");
    ui.pick("Type of asset", "Item");
    ui.write("Folder box", "/Game/Items");
    ui.enter("Name box", "Rope");
    assert!(ui.reads("is taken"));
    ui.enter("Name box", "Torch");
    ui.pick("upgrade", "/Game/Items/Potion.Potion");
    ui.click("Open upgrade");
    ui.click("Duplicate…");
    ui.click("Duplicate");
    assert_eq!(rules(&ui, "Items/PotionCopy"), rules(&ui, "Items/Potion"));

    let exists = |name: &str| folder.path().join(format!("Items/{name}.uobj")).exists();
    assert!(!exists("Torch"));
    ui.click("Save");
    assert!(exists("Torch") && exists("PotionCopy"));
    ui.click("Undo");
    assert!(!ui.sees("PotionCopy") && exists("PotionCopy"));
    ui.click("Save");
    assert!(exists("Torch") && !exists("PotionCopy"));
    ui.click("Redo");
    ui.click("Save");
    assert!(exists("PotionCopy"));
}

#[test]
fn references_follow_a_rename_and_its_undoing() {
    let folder = samples();
    let check = |name: &str, gone: &str| {
        let ui = editor_on(folder.path());
        let path = format!("/Game/Items/{name}.{name}");
        assert_eq!(
            ui.state().heap().path_of(asset::<Item>(&ui, "Items/Potion").unwrap().upgrade),
            path
        );
        assert!(
            asset::<Shop>(&ui, "World/Apothecary")
                .unwrap()
                .stock
                .iter()
                .any(|it| it.path() == path)
        );
        assert!(!ui.sees(gone) && ui.sees("Reports (1)"));
    };
    let mut ui = editor_on(folder.path());
    ui.click("Elixir");
    ui.click("Rename…");
    ui.enter("Name box", "Panacea");
    ui.click("Save");
    check("Panacea", "Elixir");
    ui.click("Undo");
    ui.click("Save");
    check("Elixir", "Panacea");
}

#[test]
fn a_table_is_edited_exported_and_imported() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    let health = |ui: &Harness<'_, Editor>, row: &str| {
        Some(asset::<DataTableAsset>(ui, "World/Bestiary")?.get::<Monster>(row)?.health)
    };
    ui.click("Bestiary");
    ui.click("Add row");
    ui.enter(r#"Key of rows["New"]"#, "Imp");
    ui.enter(r#"rows["Imp"].health"#, "-4");
    ui.pick("Actions for row Imp", "Move up");
    ui.click("Details of row Imp");
    ui.click(r#"Add to rows["Imp"].haunts"#);
    assert_eq!(health(&ui, "Imp"), Some(1));

    ui.click("Export CSV…");
    ui.click("Export");
    let file = folder.path().join("World/Bestiary.csv");
    let csv = fs::read_to_string(&file).unwrap();
    assert!(csv.lines().rev().nth(1).unwrap().starts_with("Imp,"), "{csv}");

    fs::write(&file, "Name,Health,Smell\nYeti,many,0\n").unwrap();
    ui.click("Import CSV…");
    ui.click("Import");
    assert!(ui.reads("many") && health(&ui, "Imp").is_some());
    fs::write(&file, "Name,Health,Smell\nYeti,300,0\n").unwrap();
    ui.click("Import");
    assert!(ui.reads("Smell"));
    ui.click("OK");
    assert_eq!((health(&ui, "Yeti"), health(&ui, "Imp")), (Some(300), None));
    ui.click("Undo");
    assert_eq!((health(&ui, "Yeti"), health(&ui, "Imp")), (None, Some(1)));

    ui.click("Apothecary");
    ui.pick("guard.row_name", "Imp");
    assert_eq!(
        asset::<Shop>(&ui, "World/Apothecary")
            .unwrap()
            .guard
            .get(ui.state().heap())
            .unwrap()
            .health,
        1
    );
}

/// Asks the window to close, and tells whether the editor stopped that.
fn close_is_stopped(ui: &mut Harness<'_, Editor>) -> bool {
    ui.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    ui.step();
    let is_stopped = sent(ui, &ViewportCommand::CancelClose);
    ui.settle();
    is_stopped
}

fn sent(ui: &Harness<'_, Editor>, command: &ViewportCommand) -> bool {
    ui.output().viewport_output[&ViewportId::ROOT].commands.contains(command)
}

#[test]
fn closing_asks_only_if_something_is_unsaved() {
    for (answer, price) in [("Save and close", 9), ("Close without saving", 2)] {
        let folder = samples();
        let mut ui = editor_on(folder.path());
        assert!(!close_is_stopped(&mut ui));
        ui.click("Rope");
        ui.write("price", "9");
        assert!(close_is_stopped(&mut ui) && ui.sees("/Game/Items/Rope"));
        ui.click("Cancel");
        assert!(close_is_stopped(&mut ui));
        ui.get_by_label(answer).click_accesskit();
        ui.step();
        assert!(sent(&ui, &ViewportCommand::Close) && !close_is_stopped(&mut ui));
        assert_eq!(asset::<Item>(&editor_on(folder.path()), "Items/Rope").unwrap().price, price);
    }
}

#[test]
fn losses_are_shown_and_never_saved_over_unasked() {
    let folder = samples();
    fs::write(folder.path().join("Broken.uobj"), "{ not json").unwrap();
    let mut ui = editor_on(folder.path());
    ui.click("Reports (2)");
    assert!(ui.reads("/Game/Broken could not be loaded") && ui.reads("oil"));
    ui.click("Assets");
    ui.click("New…");
    ui.pick("Type of asset", "Shop");
    ui.enter("Name box", "Broken");
    assert!(ui.reads("exists already"));
    ui.click("Cancel");

    ui.click("OldLantern");
    assert!(ui.reads("Some of its file could not be loaded"));
    ui.enter("price", "1");
    let has = |text| {
        fs::read_to_string(folder.path().join("Items/OldLantern.uobj")).unwrap().contains(text)
    };
    ui.click("Save");
    assert!(ui.reads("Not everything was saved") && has("\"many\""));
    ui.click("Save anyway");
    assert!(!has("\"many\"") && has("\"oil\"") && ui.sees("Reports (1)"));

    fs::remove_file(folder.path().join("Broken.uobj")).unwrap();
    ui.click("Refresh");
    assert!(ui.sees("Reports"));
}

#[test]
fn the_heap_view_counts_times_and_explains() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("Heap");
    ui.click("Collect now");
    assert!(ui.sees(&format!("{} objects", ui.state().heap().len())) && ui.reads("Longest pause"));
    ui.click("LevelRule");
    ui.click("LevelRule_0");
    assert!(ui.reads("which holds, in rules[") && ui.sees("level"));

    ui.click("Class default");
    ui.enter("message", "No");
    assert!(ui.reads("class default objects"));
    let defaults = ui.state_mut().heap_mut().default_object::<LevelRule>();
    assert_eq!(ui.state().heap()[defaults].message.as_str(), "No");
}

#[test]
fn an_edit_of_a_class_default_is_not_lost_unasked() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    let defaults = ui.state_mut().heap_mut().default_object::<Dungeon>();
    ui.state_mut().select([defaults]);
    ui.settle();
    assert!(ui.sees("Class defaults are not saved") && !close_is_stopped(&mut ui));
    ui.click("Add to cellar");
    assert!(close_is_stopped(&mut ui) && ui.reads("The defaults of Dungeon"));
    assert!(ui.sees("Close without saving") && !ui.sees("Save and close"));
}

#[uclass(extends = DataAsset, module = "EditorTests")]
struct Dungeon {
    #[uproperty(edit_anywhere)]
    cellar: DataTable<Monster>,
    #[uproperty(edit_anywhere)]
    tower: DataTable<Monster>,
}

#[test]
fn a_table_property_has_a_grid_and_a_file_of_its_own() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    let rows = |ui: &Harness<'_, Editor>| {
        let Dungeon { cellar, tower, .. } = asset(ui, "Keep").unwrap();
        [cellar, tower]
            .map(|it| Vec::from_iter(it.iter().map(|(name, row)| (name.as_str(), row.health))))
    };
    ui.click("New…");
    ui.pick("Type of asset", "Dungeon");
    ui.enter("Name box", "Keep");
    ui.click("Tower table");
    ui.click("Add row");
    ui.enter(r#"Key of tower["New"]"#, "Bat");
    ui.enter(r#"tower["Bat"].health"#, "-4");
    ui.pick(r#"tower["Bat"].loot"#, "/Game/Items/Rope.Rope");
    ui.pick("Actions for row Bat", "Duplicate");
    ui.pick("Actions for row Bat_1", "Move up");
    let bats = vec![("Bat_1", 1), ("Bat", 1)];
    assert_eq!(rows(&ui), [vec![], bats.clone()]);

    ui.click("Export CSV…");
    ui.click("Export");
    fs::rename(folder.path().join("Keep.tower.csv"), folder.path().join("Keep.cellar.csv"))
        .unwrap();
    ui.click("Cellar table");
    ui.click("Import CSV…");
    assert!(ui.get_by_label("File box").rect().width() > 300.0);
    ui.click("Import");
    ui.click("Undo");
    assert_eq!(rows(&ui), [vec![], bats.clone()]);
    ui.click("Redo");
    ui.click("Save");

    let ui = editor_on(folder.path());
    assert_eq!(rows(&ui), [bats.clone(), bats]);
    let loot = asset::<Dungeon>(&ui, "Keep").unwrap().cellar["Bat"].loot;
    assert_eq!(loot.path(), "/Game/Items/Rope.Rope");
}

#[test]
fn the_runtimes_own_structs_are_not_offered_as_rows() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("New…");
    ui.click("Type of asset");
    assert!(ui.sees("Table of Damage") && !ui.reads("Row Handle"));
}

#[uclass(extends = Actor, module = "EditorTests")]
struct Trap {
    #[uproperty(edit_anywhere)]
    depth: u32,
}

#[uclass]
impl ObjectHooks for Trap {
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, _: &PropertyChange) {
        assert!(heap[this].depth > 0, "too shallow");
    }
}

#[test]
fn an_actor_is_opened_from_its_level_and_its_hook_may_panic_on_undo() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    let heap = ui.state_mut().heap_mut();
    let package = heap.new_package("/Game/Cave").unwrap();
    let level = heap.add_asset(package, "Cave", Level::default()).unwrap();
    let trap = level.spawn_actor::<Trap>(heap).unwrap();
    ui.settle();
    ui.click("Cave (unsaved)");
    ui.click("Open level_actors[0]");
    ui.enter("depth", "3");
    ui.click("Undo");
    assert!(ui.reads("too shallow") && ui.state().heap()[trap].depth == 0);
    ui.click("Back to Cave");
    assert_eq!(ui.state().selection(), [level.upcast()]);
}

#[test]
fn a_half_typed_cell_is_stored_when_another_table_is_opened() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("New…");
    ui.pick("Type of asset", "Dungeon");
    ui.enter("Name box", "Keep");
    ui.click("Tower table");
    ui.click("Add row");
    ui.write(r#"tower["New"].health"#, "7");
    ui.click("Cellar table");
    assert_eq!(asset::<Dungeon>(&ui, "Keep").unwrap().tower["New"].health, 7);
}

#[test]
fn a_refused_undo_says_why_and_can_be_skipped() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    ui.click("Rope");
    ui.enter("price", "7");
    let heap = ui.state_mut().heap_mut();
    let rope = heap.find::<Item>("/Game/Items/Rope.Rope").unwrap();
    heap[rope].price = 8;
    ui.click("Undo");
    assert!(ui.reads("cannot undo `Edit Price`") && ui.reads("undo again to skip"));
    ui.click("Undo");
    let heap = ui.state().heap();
    assert_eq!((heap[rope].price, heap.undo_labels().count()), (8, 0));
}

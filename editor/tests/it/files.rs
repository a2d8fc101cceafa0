//! What saving does to the files on disk.

use std::fs;
use std::path::Path;

use egui_kittest::Harness;
use uobject_editor::Editor;

use crate::driver::{User, editor_on, samples};

fn select(ui: &mut Harness<'_, Editor>, asset: &str) {
    let unsaved = format!("{asset} (unsaved)");
    ui.click(if ui.sees(&unsaved) { &unsaved } else { asset });
}

fn rename(ui: &mut Harness<'_, Editor>, asset: &str, name: &str) {
    select(ui, asset);
    ui.click("Rename…");
    ui.enter("Name box", name);
}

/// Makes a shop beside the selection.
fn new_shop(ui: &mut Harness<'_, Editor>, name: &str) {
    ui.click("New…");
    ui.pick("Type of asset", "Shop");
    ui.enter("Name box", name);
}

#[track_caller]
fn save_unasked(ui: &mut Harness<'_, Editor>) {
    ui.click("Save");
    assert!(ui.sees("Saved") && !ui.reads("unsaved"));
}

fn text_of(folder: impl AsRef<Path>, item: &str) -> Option<String> {
    fs::read_to_string(folder.as_ref().join(format!("Items/{item}.uobj"))).ok()
}

fn change_on_disk(folder: impl AsRef<Path>, item: &str) -> Option<String> {
    let text = text_of(&folder, item).unwrap_or_default() + "\n";
    fs::write(folder.as_ref().join(format!("Items/{item}.uobj")), &text).unwrap();
    Some(text)
}

fn set_read_only(folder: impl AsRef<Path>, item: &str, is_read_only: bool) {
    let file = folder.as_ref().join(format!("Items/{item}.uobj"));
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(is_read_only);
    fs::set_permissions(file, permissions).unwrap();
}

#[test]
fn a_new_asset_takes_the_name_that_a_rename_has_freed() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    rename(&mut ui, "Rope", "Cord");
    new_shop(&mut ui, "Rope");
    save_unasked(&mut ui);
    assert!(text_of(&folder, "Rope").unwrap().contains("Game.Shop"));
    assert!(text_of(&folder, "Cord").unwrap().contains("Game.Item"));

    ui.click("Undo");
    ui.click("Undo");
    save_unasked(&mut ui);
    assert!(text_of(&folder, "Rope").unwrap().contains("Game.Item"));
    assert_eq!(text_of(&folder, "Cord"), None);
}

#[test]
fn two_assets_swap_names() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    for (asset, name) in [("Rope", "Spare"), ("Dagger", "Rope"), ("Spare", "Dagger")] {
        rename(&mut ui, asset, name);
    }
    save_unasked(&mut ui);

    let mut ui = editor_on(folder.path());
    ui.click("Dagger");
    assert!(ui.value_of("price") == "2" && ui.sees("Rope") && ui.sees("Reports (1)"));
}

#[test]
fn an_old_file_with_more_than_was_loaded_is_not_lost_unasked() {
    for (item, why) in [("OldLantern", "could not be loaded"), ("Rope", "has changed")] {
        for is_name_reused in [false, true] {
            let folder = samples();
            let mut ui = editor_on(folder.path());
            rename(&mut ui, item, "Thing");
            if is_name_reused {
                new_shop(&mut ui, item);
            }
            let old =
                if item == "Rope" { change_on_disk(&folder, item) } else { text_of(&folder, item) };
            ui.click("Save");
            assert_eq!(text_of(&folder, item), old);
            assert!(ui.reads(why) && !ui.reads("SaveOptions"));
            ui.click("Save anyway");
            assert!(text_of(&folder, item) != old && !ui.reads("unsaved"));
            ui.click("Undo");
            save_unasked(&mut ui);
        }
    }
}

#[test]
fn a_refreshed_file_is_removed_unasked() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    change_on_disk(&folder, "Rope");
    ui.click("Refresh");
    rename(&mut ui, "Rope", "Cord");
    save_unasked(&mut ui);
    assert_eq!(text_of(&folder, "Rope"), None);
}

#[test]
fn insisting_covers_only_the_files_that_were_named() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    rename(&mut ui, "Rope", "Cord");
    new_shop(&mut ui, "Stall");
    let (rope, stall) = (change_on_disk(&folder, "Rope"), change_on_disk(&folder, "Stall"));
    ui.click("Save");
    assert!(ui.reads("has not loaded") && text_of(&folder, "Stall") == stall);
    ui.click("Save anyway");
    assert!(ui.reads("Rope.uobj") && text_of(&folder, "Stall") == stall);
    assert_eq!(text_of(&folder, "Rope"), rope);
    ui.click("Save anyway");
    assert!(text_of(&folder, "Stall") != stall && text_of(&folder, "Rope").is_none());
}

#[test]
fn a_read_only_file_is_not_removed() {
    let folder = samples();
    set_read_only(&folder, "Rope", true);
    let mut ui = editor_on(folder.path());
    rename(&mut ui, "Rope", "Cord");
    ui.click("Save");
    assert!(text_of(&folder, "Rope").is_some() && ui.reads("read-only"));
}

#[test]
fn a_save_that_half_failed_leaves_no_stray_file() {
    let folder = samples();
    set_read_only(&folder, "Dagger", true);
    let mut ui = editor_on(folder.path());
    ui.click("Dagger");
    ui.enter("price", "1");
    rename(&mut ui, "Rope", "Cord");
    ui.click("Save");
    ui.click("OK");
    rename(&mut ui, "Cord", "Twine");
    set_read_only(&folder, "Dagger", false);
    save_unasked(&mut ui);
    let exists = |item| text_of(&folder, item).is_some();
    assert_eq!(["Rope", "Cord", "Twine"].map(exists), [false, false, true]);
}

#[test]
fn an_old_file_is_not_reused_until_its_asset_is_safe() {
    let folder = samples();
    let mut ui = editor_on(folder.path());
    let rope = text_of(&folder, "Rope");
    rename(&mut ui, "Rope", "Cord");
    new_shop(&mut ui, "Rope");
    fs::create_dir(folder.path().join("Items/Cord.uobj")).unwrap();
    ui.click("Save");
    assert!(text_of(&folder, "Rope") == rope && !ui.sees("Save anyway"));
}

//! Names of packages, and the files that they stand for.

use std::fs;

use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Tome, edit_json, library, mounted, tome};

#[test]
fn a_decomposed_accent_loads_and_saves_back() {
    let content = library();
    let file = content.path().join("E\u{301}te\u{301}/Cafe\u{301}.uobj");
    fs::create_dir(file.parent().unwrap()).unwrap();
    fs::rename(content.path().join("C.uobj"), &file).unwrap();
    let mut heap = mounted(&content);
    assert_eq!(heap.list_packages("/Game/Été").unwrap(), ["/Game/Été/Café"]);
    let found = heap.load_object::<Tome>("/Game/Été/Café.Tome").unwrap();
    heap[found].pages = 9;
    heap.new_package("/Game/été/Thé").unwrap();
    heap.save_dirty_packages().unwrap();
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 2);
    let mut heap = Heap::new();
    let package = heap.load_file::<Package>(&file).unwrap().root;
    assert_eq!(heap[heap.cast::<Tome>(heap[package].assets[0]).unwrap()].pages, 9);
}

#[test]
fn a_name_that_windows_cannot_store_is_refused() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Auxiliary/Com10").unwrap();
    for name in ["What?", "A*B", "A|B", "A<B", "Aux", "nul/A", "Com1", "LPT²"] {
        let name = format!("/Game/{name}");
        assert_eq!(heap.new_package(&name).unwrap_err().kind(), ErrorKind::InvalidName);
        assert_eq!(heap.rename(package, &name).unwrap_err().kind(), ErrorKind::InvalidName);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_windows_cannot_store_still_opens_and_saves() {
    let content = library();
    fs::rename(content.path().join("C.uobj"), content.path().join("What?.uobj")).unwrap();
    let mut heap = mounted(&content);
    let package = heap.load_package("/Game/What?").unwrap().root;
    heap.save_package(package).unwrap();
}

#[test]
fn a_file_of_another_case_is_seen_whoever_has_just_made_it() {
    let content = tempfile::tempdir().unwrap();
    let mut heaps = [mounted(&content), mounted(&content)];
    for round in 0..20 {
        let [first, second] = heaps.get_disjoint_mut([round % 2, 1 - round % 2]).unwrap();
        assert!(second.load_package(&format!("/Game/DIR/P{round}")).is_err());
        let package = first.new_package(format!("/Game/Dir/p{round}")).unwrap();
        first.save_package(package).unwrap();
        let twin = second.new_package(format!("/Game/DIR/P{round}")).unwrap();
        assert_eq!(second.save_package(twin).unwrap_err().kind(), ErrorKind::DataLoss);
    }
}

#[test]
fn a_new_folder_gets_one_spelling() {
    let content = tempfile::tempdir().unwrap();
    let mut heap = mounted(&content);
    for name in ["/Game/Arms/Axe", "/Game/ARMS/Bow"] {
        heap.new_package(name).unwrap();
    }
    heap.save_dirty_packages().unwrap();
    assert_eq!(fs::read_dir(&content).unwrap().count(), 1);
}

#[test]
fn a_loose_file_that_loaded_with_losses_is_not_overwritten_by_any_spelling() {
    let (content, mut heap) = (tempfile::tempdir().unwrap(), Heap::new());
    let (file, saved) = (content.path().join("A.uobj"), heap.add(tome(1)));
    heap.save_file(saved, &file, Format::Json).unwrap();
    edit_json(&content, "\"pages\": 1", "\"pages\": \"many\"");
    let loaded = heap.load_file::<Tome>(&file).unwrap().root;
    fs::create_dir(content.path().join("Sub")).unwrap();
    for path in [&file, &content.path().join("Sub/../A.uobj")] {
        let error = heap.save_file(loaded, path, Format::Json).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::DataLoss);
    }
    heap.save_file(loaded, content.path().join("Other"), Format::Json).unwrap();
    heap.save_file(loaded, &file, SaveOptions::new(Format::Json).overwrite()).unwrap();
    heap.save_file(loaded, &file, Format::Json).unwrap();
}

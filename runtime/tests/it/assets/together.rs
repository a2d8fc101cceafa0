//! Saving several packages at once, and beside other writers and readers.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tempfile::TempDir;
use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Tome, edit_json, library, mounted, tome};

fn load(content: &TempDir, path: &str) -> (Heap, ObjectPtr<Tome>) {
    let mut heap = mounted(content);
    let object = heap.load_object(path).unwrap();
    (heap, object)
}

fn names(content: &TempDir) -> Vec<Name> {
    mounted(content).list_packages("/Game").unwrap()
}

#[test]
fn an_import_is_saved_too_and_stays_saved() {
    for home in ["/Game/Shelf/B", "/Game/New"] {
        let content = library();
        let (mut heap, c) = load(&content, "/Game/C.Tome");
        let package = heap.load_package(home).map(|it| it.root).or_else(|_| heap.new_package(home));
        let unlisted = heap.add_in(package.unwrap(), Tome { cites: c, ..tome(8) });
        heap[c].cites = unlisted;
        heap.save_package(heap.package_of(c).unwrap()).unwrap();
        assert_eq!(heap.dirty_packages(), []);

        let mut heap = mounted(&content);
        let package = heap.load_package(home).unwrap().root;
        heap.save_package(package).unwrap();
        let (heap, c) = load(&content, "/Game/C.Tome");
        assert_eq!(heap[heap[c].cites].pages, 8);
    }
}

#[test]
fn an_imported_object_stays_in_its_file_when_its_owner_lets_go() {
    let content = library();
    let (mut heap, c) = load(&content, "/Game/C.Tome");
    let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
    heap[c].cites = heap[a].appendix;
    heap.save_dirty_packages().unwrap();
    heap[a].appendix = ObjectPtr::null();
    heap.save_dirty_packages().unwrap();
    let (heap, c) = load(&content, "/Game/C.Tome");
    assert_eq!(heap[heap[c].cites].pages, 10);
}

#[test]
fn an_import_that_cannot_be_saved_refuses_the_save() {
    let content = library();
    let (mut heap, c) = load(&content, "/Game/C.Tome");
    let package = heap.new_package("/Nowhere/A").unwrap();
    heap[c].cites = heap.add_asset(package, "A", tome(1)).unwrap();
    let error = heap.save_package(heap.package_of(c).unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DataLoss);
    assert!(heap.save_dirty_packages().unwrap_err().message().contains("no mount"));
}

#[test]
fn a_duplicate_in_a_package_is_saved_once() {
    for lists_it in [false, true] {
        let content = library();
        let (mut heap, c) = load(&content, "/Game/C.Tome");
        let package = heap.package_of(c).unwrap();
        let copy = heap.duplicate(c, package).unwrap();
        heap[package].assets.extend(lists_it.then_some(copy.upcast()));
        heap.save_dirty_packages().unwrap();
        let (heap, c) = load(&content, "/Game/C.Tome");
        assert_eq!(heap[heap.package_of(c).unwrap()].assets.len(), 2);
    }
}

#[test]
fn files_follow_their_packages() {
    let content = library();
    let (mut heap, a) = load(&content, "/Game/A.Tome");
    let [first, second] = [a, heap[a].cites].map(|it| heap.package_of(it).unwrap());
    for (package, name) in [(first, "/Game/X"), (second, "/Game/A"), (first, "/Game/Shelf/B")] {
        heap.rename(package, name).unwrap();
    }
    let c = heap.load_package("/Game/C").unwrap().root;
    heap.delete_package(c).unwrap();
    heap.collect();
    heap.save_dirty_packages().unwrap();
    assert_eq!(names(&content), ["/Game/A", "/Game/Shelf/B"]);
    let (later, b) = load(&content, "/Game/A.Tome");
    assert_eq!((later[b].pages, later[later[b].cites].pages), (2, 1));

    heap.rename(first, "/Game/Moved").unwrap();
    heap.save_package(first).unwrap();
    heap.save_dirty_packages().unwrap();
    assert_eq!(names(&content), ["/Game/A", "/Game/Moved"]);
}

#[test]
fn one_refusal_stops_all_and_a_changed_file_is_not_removed() {
    let content = library();
    let (mut heap, a) = load(&content, "/Game/A.Tome");
    heap.rename(heap.package_of(a).unwrap(), "/Game/Moved").unwrap();
    edit_json(&content, "\"pages\": 10", "\"pages\": 11");
    assert_eq!(heap.save_dirty_packages().unwrap_err().kind(), ErrorKind::DataLoss);
    assert_eq!(names(&content), ["/Game/A", "/Game/C", "/Game/Shelf/B"]);
    heap.save_dirty_packages_with(&SaveOptions::default().overwrite()).unwrap();
    assert_eq!(names(&content), ["/Game/C", "/Game/Moved", "/Game/Shelf/B"]);
}

#[test]
fn a_change_anywhere_in_a_binary_file_is_noticed() {
    let (content, count) = (tempfile::tempdir().unwrap(), 12);
    let mut heap = mounted(&content);
    let package = heap.new_package("/Game/Set").unwrap();
    (0..count).for_each(|n| _ = heap.add_asset(package, format!("V{n}"), tome(1)).unwrap());
    heap.save_package(package).unwrap();
    for n in 0..count {
        let (mut other, volume) = load(&content, &format!("/Game/Set.V{n}"));
        other[volume].pages = 2;
        other.save_dirty_packages().unwrap();
        assert_eq!(heap.save_package(package).unwrap_err().kind(), ErrorKind::DataLoss);
        assert!(matches!(heap.reload_changed_packages()[..], [(_, Ok(_))]));
    }
}

#[test]
fn a_file_that_another_writer_has_moved_does_not_come_back() {
    let content = library();
    let ((mut heap, c), mut waiting) = (load(&content, "/Game/C.Tome"), mounted(&content));
    let mut request = waiting.load_async::<Tome>("/Game/C.Tome");
    while request.progress() < 1.0 {
        std::thread::yield_now();
    }
    let (mut other, theirs) = load(&content, "/Game/C.Tome");
    other.rename(other.package_of(theirs).unwrap(), "/Game/D").unwrap();
    other.save_dirty_packages().unwrap();

    assert_eq!(request.wait(&mut waiting).unwrap_err().kind(), ErrorKind::NotFound);
    heap[c].pages = 7;
    assert_eq!(heap.save_dirty_packages().unwrap_err().kind(), ErrorKind::DataLoss);
    assert_eq!(names(&content), ["/Game/A", "/Game/D", "/Game/Shelf/B"]);
}

#[test]
fn a_read_only_package_that_was_only_borrowed_stops_no_save() {
    let content = library();
    let (mut heap, a) = load(&content, "/Game/A.Tome");
    let file = content.path().join("A.uobj");
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(file, permissions).unwrap();
    let b = heap[a].cites;
    (heap[a].pages, heap[b].pages) = (1, 7);
    heap.save_dirty_packages().unwrap();
    assert_eq!(heap.dirty_packages(), []);
    let (heap, b) = load(&content, "/Game/Shelf/B.Tome");
    assert_eq!(heap[b].pages, 7);
}

/// Threads open their own handles, so they contend for the locks just as processes do.
#[test]
fn each_save_of_two_writers_lands_or_is_refused() {
    let content = library();
    let write = || {
        let (mut added, mut made) = (0, 0);
        for round in 0..30 {
            let (mut heap, a) = load(&content, "/Game/A.Tome");
            let b = heap[a].cites;
            heap[b].pages += 1;
            let new = heap.new_package(format!("/Game/New/P{round}")).unwrap();
            for (package, count) in [(heap.package_of(b).unwrap(), &mut added), (new, &mut made)] {
                match heap.save_package(package) {
                    Ok(()) => *count += 1,
                    Err(error) => assert_eq!(error.kind(), ErrorKind::DataLoss),
                }
            }
        }
        (added, made)
    };
    let (one, other) = std::thread::scope(|scope| {
        let other = scope.spawn(write);
        (write(), other.join().unwrap())
    });
    let (heap, b) = load(&content, "/Game/Shelf/B.Tome");
    assert_eq!((heap[b].pages, one.1 + other.1), (2 + one.0 + other.0, 30));
}

#[test]
fn a_load_during_a_save_sees_all_of_it_or_none() {
    let (content, is_done) = (library(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                let (heap, a) = load(&content, "/Game/A.Tome");
                assert_eq!(heap[a].pages + 1, heap[heap[a].cites].pages);
            }
        });
        let (mut heap, a) = load(&content, "/Game/A.Tome");
        let saved = (0..40).try_for_each(|_| {
            [a, heap[a].cites].into_iter().for_each(|it| heap[it].pages += 1);
            heap.save_dirty_packages()
        });
        is_done.store(true, Relaxed);
        saved.unwrap();
    });
}

#[test]
fn a_later_save_removes_what_a_kill_has_left() {
    let (source, content) = (library(), tempfile::tempdir().unwrap());
    fs::copy(source.path().join("C.uobj"), content.path().join("C.uobj")).unwrap();
    let (mut heap, c) = load(&content, "/Game/C.Tome");
    fs::create_dir(content.path().join(".uobject-save")).unwrap();
    for name in [".uobject-new", ".uobject-x7GqA1", ".uobject-notes.txt", ".uobject-save/0.new"] {
        fs::write(content.path().join(name), "half").unwrap();
    }
    heap.save_package(heap.package_of(c).unwrap()).unwrap();
    assert_eq!(fs::read_dir(&content).unwrap().count(), 2);
    assert!(content.path().join(".uobject-notes.txt").exists());
}

#[test]
fn only_a_temporary_package_may_stay_unsaved() {
    let content = library();
    let (mut heap, c) = load(&content, "/Game/C.Tome");
    let scratch = heap.new_package("/Temp/Preview").unwrap();
    heap[c].pages = 7;
    heap.save_dirty_packages().unwrap();
    assert_eq!(heap.dirty_packages(), [scratch]);

    heap.rename(heap.package_of(c).unwrap(), "/Temp/C").unwrap();
    assert!(heap.save_dirty_packages().unwrap_err().message().contains("no mount"));
    heap.discard_changes(heap.package_of(c).unwrap()).unwrap();
    heap.rename(scratch, "/Gmae/Typo").unwrap();
    assert!(heap.save_dirty_packages().unwrap_err().message().contains("no mount"));
    let (heap, c) = load(&content, "/Game/C.Tome");
    assert_eq!(heap[c].pages, 7);
}

#[test]
fn a_save_game_refers_only_to_what_a_restart_would_find() {
    let content = library();
    let (mut heap, c) = load(&content, "/Game/C.Tome");
    let slot = content.path().join("slot.sav");
    let [new, in_code] = ["/Game/New", "/Code/A"].map(|it| heap.new_package(it).unwrap());
    let targets = [new, heap.package_of(c).unwrap(), in_code]
        .map(|package| heap.add_asset(package, "Fresh", tome(5)).unwrap());
    let games = targets.map(|cites| heap.add(Tome { cites, ..tome(0) }));
    for game in &games[..2] {
        let error = heap.save_file(*game, &slot, Format::Binary).unwrap_err();
        assert!(error.kind() == ErrorKind::DataLoss && !slot.exists());
    }
    heap.save_file(games[2], &slot, Format::Binary).unwrap();
    heap.save_package(new).unwrap();
    heap.save_file(games[0], &slot, Format::Binary).unwrap();
    let mut heap = mounted(&content);
    let game = heap.load_file::<Tome>(&slot).unwrap().root;
    assert_eq!(heap[heap[game].cites].pages, 5);
}

#[cfg(unix)]
#[test]
fn two_spellings_of_a_new_folder_are_one_lock() {
    let (project, mut heap) = (tempfile::tempdir().unwrap(), Heap::new());
    for (root, folder) in [("/Game", "content"), ("/Mod", "build/../content")] {
        heap.mount(root, project.path().join(folder)).unwrap();
        heap.new_package(format!("{root}{root}Item")).unwrap();
    }
    heap.save_dirty_packages().unwrap();
    assert_eq!(heap.list_packages("/Game").unwrap(), ["/Game/GameItem", "/Game/ModItem"]);
}

#[cfg(unix)]
#[test]
fn a_journal_touches_nothing_outside_its_mount() {
    let project = tempfile::tempdir().unwrap();
    let (content, outside) = (project.path().join("content"), project.path().join("Out.uobj"));
    fs::create_dir_all(content.join(".uobject-save")).unwrap();
    std::os::unix::fs::symlink(project.path(), content.join("Link")).unwrap();
    for path in ["../Out.uobj", "Link/Out.uobj", outside.to_str().unwrap()] {
        // This says that the file was removed, and is to be put back.
        let journal = format!(
            r#"{{"version": 1, "marker": ".uobject-save/pending-0",
                "files": [{{"path": "{path}", "existed": true, "checksum": null}}]}}"#
        );
        for (name, text) in [("journal", &*journal), ("pending-0", "[]"), ("0.old", "old")] {
            fs::write(content.join(".uobject-save").join(name), text).unwrap();
        }
        let mut heap = Heap::new();
        heap.mount("/Game", &content).unwrap();
        assert!(heap.load_package("/Game/A").unwrap_err().message().contains("journal"));
        assert!(!outside.exists());
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    if let Some(content) = std::env::var_os("UOBJECT_TEST_CONTENT") {
        let mut heap = Heap::new();
        heap.mount("/Game", content).unwrap();
        let a = heap.load_object::<Tome>("/Game/A.Tome").unwrap();
        heap[a].pages = 7;
        let large = heap.new_package("/Game/Large").unwrap();
        (0..9000).for_each(|n| _ = heap.add_asset(large, format!("Volume{n}"), tome(n)));
        return println!("refused: {}", heap.save_dirty_packages().unwrap_err());
    }
    let content = library();
    // A limit on the size of files fails a write part of the way through, as a full disk does.
    let mut child = std::process::Command::new("sh");
    child.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh"]);
    child.arg(std::env::current_exe().unwrap()).env("UOBJECT_TEST_CONTENT", content.path());
    let output =
        child.args(["a_full_disk_leaves_every_file_as_it_was", "--nocapture"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("no file has changed"), "{output:?}");
    assert_eq!(fs::read_dir(&content).unwrap().count(), 3);
    let (heap, a) = load(&content, "/Game/A.Tome");
    assert_eq!(heap[a].pages, 1);
}

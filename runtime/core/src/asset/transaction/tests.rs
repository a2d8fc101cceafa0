//! A save of two mounts, killed or failed at each of its steps.

use std::cell::Cell;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

use crate::{DataAsset, Heap, Package};

const KILLED: i32 = 77;

thread_local! {
    /// How many steps pass before one is stopped, and whether by the death of the process.
    static STOP: Cell<Option<(u32, bool)>> = const { Cell::new(None) };
}

pub(super) fn step() -> io::Result<()> {
    match STOP.take() {
        // This runs no destructors, so the disk is left as by a kill.
        Some((0, true)) => std::process::exit(KILLED),
        Some((0, false)) => return Err(io::ErrorKind::StorageFull.into()),
        stop => STOP.set(stop.map(|(left, kills)| (left - 1, kills))),
    }
    Ok(())
}

fn mounted(project: &Path, roots: &[&str]) -> Heap {
    let mut heap = Heap::new();
    roots.iter().for_each(|root| heap.mount(&format!("/{root}"), project.join(root)).unwrap());
    heap
}

fn old_project() -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    let mut heap = mounted(project.path(), &["Game", "Mod"]);
    for name in ["/Game/Items/Axe", "/Game/Gone", "/Mod/Chest"] {
        let package = heap.new_package(name).unwrap();
        heap.add_asset(package, "Old", DataAsset::default()).unwrap();
    }
    heap.save_dirty_packages().unwrap();
    project
}

/// Renames one package, deletes one, makes one, and changes one of another mount.
fn changed(project: &Path) -> Heap {
    let mut heap = mounted(project, &["Game", "Mod"]);
    let [axe, gone, chest] = ["/Game/Items/Axe", "/Game/Gone", "/Mod/Chest"]
        .map(|it| heap.load_package(it).unwrap().root);
    heap.rename(axe, "/Game/Arms/Maul").unwrap();
    heap.delete_package(gone).unwrap();
    heap.rename(heap[chest].assets[0], "New").unwrap();
    heap.new_package("/Mod/Fresh").unwrap();
    heap
}

/// The packages and assets that a heap with just one mount finds.
fn contents(project: &Path, root: &str) -> String {
    let mut heap = mounted(project, &[root]);
    let mut paths = Vec::new();
    for name in heap.list_packages(&format!("/{root}")).unwrap() {
        let package: crate::ObjectPtr<Package> = heap.load_package(name.as_str()).unwrap().root;
        paths.push(heap[package].assets.first().map_or(name.to_string(), |&it| heap.path_of(it)));
    }
    paths.join(" ")
}

/// Checks that the project is all old or all new, whichever mount is opened first.
fn is_new(project: &Path, order: [&str; 2]) -> bool {
    let mut found = order.map(|root| contents(project, root));
    found.sort();
    let is_new = found == ["/Game/Arms/Maul.Old", "/Mod/Chest.New /Mod/Fresh"];
    assert!(
        is_new || found == ["/Game/Gone.Old /Game/Items/Axe.Old", "/Mod/Chest.Old"],
        "{found:?}"
    );
    mounted(project, &order);
    for entry in order.iter().flat_map(|root| fs::read_dir(project.join(root)).unwrap()) {
        assert!(!entry.unwrap().file_name().to_string_lossy().starts_with('.'));
    }
    is_new
}

#[test]
fn a_kill_at_each_step_leaves_all_old_or_all_new() {
    if let Ok(steps) = env::var("UOBJECT_TEST_STEPS") {
        let (project, stop) = (Path::new("."), Some((steps.parse().unwrap(), true)));
        if env::var_os("UOBJECT_TEST_RECOVER").is_some() {
            STOP.set(stop);
            return drop(mounted(project, &["Game", "Mod"]));
        }
        let mut heap = changed(project);
        STOP.set(stop);
        return heap.save_dirty_packages().unwrap();
    }
    let is_killed = |project: &Path, steps: u32, recovers: bool| {
        let mut child = Command::new(env::current_exe().unwrap());
        child.arg("a_kill_at_each_step_leaves_all_old_or_all_new").current_dir(project);
        child.env("UOBJECT_TEST_STEPS", steps.to_string());
        // A child that is killed frees nothing, which the address sanitizer would call a leak.
        child.env("ASAN_OPTIONS", "detect_leaks=0");
        let output =
            child.envs(recovers.then_some(("UOBJECT_TEST_RECOVER", "1"))).output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | KILLED)), "{output:?}");
        !output.status.success()
    };
    let mut outcomes = Vec::new();
    'steps: for steps in 0.. {
        let mut seen = Vec::new();
        for order in [["Game", "Mod"], ["Mod", "Game"]] {
            let project = old_project();
            if !is_killed(project.path(), steps, false) {
                break 'steps;
            }
            seen.push(is_new(project.path(), order));
        }
        assert_eq!(seen[0], seen[1]);
        outcomes.push(seen[0]);
    }
    let old = outcomes.partition_point(|is_new| !is_new);
    assert!(outcomes.is_sorted() && old > 15 && old < outcomes.len(), "{outcomes:?}");

    // The longest rollback is itself killed at each step.
    for steps in 0.. {
        let project = old_project();
        assert!(is_killed(project.path(), old as u32 - 1, false));
        let was_killed = is_killed(project.path(), steps, true);
        assert!(!is_new(project.path(), ["Mod", "Game"]));
        if !was_killed {
            break;
        }
    }
}

#[test]
fn a_failure_at_each_step_changes_nothing_and_the_save_can_be_repeated() {
    for steps in 0.. {
        let project = old_project();
        let mut heap = changed(project.path());
        STOP.set(Some((steps, false)));
        let is_saved = heap.save_dirty_packages().is_ok();
        let is_last = STOP.take().is_some();
        assert_eq!(is_new(project.path(), ["Game", "Mod"]), is_saved);
        assert_eq!(heap.dirty_packages().is_empty(), is_saved);
        heap.save_dirty_packages().unwrap();
        assert!(is_new(project.path(), ["Game", "Mod"]));
        if is_last {
            break;
        }
    }
}

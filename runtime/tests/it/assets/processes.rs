//! Real processes that write side by side, and that are killed at any moment.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Tome, tome};

const FOLDER: &str = "UOBJECT_TEST_PROJECT";

/// Runs `test` again, in a process for which [`project_of_child`] is `project`.
fn spawn(test: &str, project: &Path, role: &str) -> Child {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args([test, "--nocapture"]).env(FOLDER, project).env("UOBJECT_TEST_ROLE", role);
    child.stdout(Stdio::piped()).spawn().unwrap()
}

fn project_of_child() -> Option<PathBuf> {
    std::env::var_os(FOLDER).map(PathBuf::from)
}

/// One mount lies inside the folder of the other.
fn open(project: &Path) -> Heap {
    let mut heap = Heap::new();
    heap.mount("/Game", project).unwrap();
    heap.mount("/Mod", project.join("Mod")).unwrap();
    heap
}

/// `/Game/Index.Tome` cites a tome of the other mount, and the two have as many pages.
fn project() -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    let mut heap = open(project.path());
    let [index, volume] = ["/Game/Index", "/Mod/Shelf/V0"].map(|it| heap.new_package(it).unwrap());
    let cites = heap.add_asset(volume, "V0", tome(0)).unwrap();
    heap.add_asset(index, "Tome", Tome { cites, ..tome(0) }).unwrap();
    heap.save_dirty_packages().unwrap();
    project
}

/// Adds a page to both, and moves the cited one to a new file. Returns the count.
fn add_page(project: &Path) -> uobject::Result<u32> {
    let mut heap = open(project);
    let index = heap.load_object::<Tome>("/Game/Index.Tome").unwrap();
    let (volume, pages) = (heap[index].cites, heap[index].pages + 1);
    assert_eq!(heap[volume].pages + 1, pages);
    (heap[index].pages, heap[volume].pages) = (pages, pages);
    heap.rename_asset(volume, &format!("V{pages}")).unwrap();
    heap.save_dirty_packages().map(|()| pages)
}

fn saved_counts(child: &mut Child) -> impl Iterator<Item = u32> + use<> {
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.filter_map(|line| line.unwrap().split_once("saved ")?.1.parse().ok())
}

#[test]
fn each_save_of_three_processes_lands_or_is_refused() {
    if let Some(project) = project_of_child() {
        return (0..30).for_each(|_| match add_page(&project) {
            Ok(pages) => println!("saved {pages}"),
            Err(error) => assert_eq!(error.kind(), ErrorKind::DataLoss, "{error}"),
        });
    }
    let (project, mut saved) = (project(), Vec::new());
    for mut child in [""; 3].map(|it| spawn("each_save_of_three_processes", project.path(), it)) {
        saved.extend(saved_counts(&mut child));
        assert!(child.wait().unwrap().success());
    }
    saved.sort_unstable();
    assert!(saved.len() >= 30);
    assert_eq!(saved, Vec::from_iter(1..add_page(project.path()).unwrap()));
    assert_eq!(open(project.path()).list_packages("/Mod").unwrap().len(), 1);
}

#[test]
fn a_kill_at_any_moment_loses_no_finished_save() {
    if let Some(project) = project_of_child() {
        loop {
            println!("saved {}", add_page(&project).unwrap());
        }
    }
    let project = project();
    for round in 0..40 {
        let mut child = spawn("a_kill_at_any_moment_loses", project.path(), "");
        let mut saved = saved_counts(&mut child);
        let first = saved.next().unwrap();
        std::thread::sleep(Duration::from_micros(round * 373));
        child.kill().and_then(|()| child.wait()).unwrap();
        let last = saved.last().unwrap_or(first);
        assert!((last + 1..=last + 2).contains(&add_page(project.path()).unwrap()));
        for (folder, entries) in [("", 2), ("Mod", 1), ("Mod/Shelf", 1)] {
            assert_eq!(project.path().join(folder).read_dir().unwrap().count(), entries);
        }
    }
}

#[uclass(module = "Assets", config = Tallies)]
pub struct TwoTallies {
    #[uproperty(config)]
    pub left: u32,
    #[uproperty(config)]
    pub right: u32,
}

#[test]
fn two_processes_save_different_keys_of_one_config_file() {
    let open = |project: &Path| {
        let mut heap = Heap::new();
        heap.load_config(Config::open(project).unwrap()).unwrap();
        let tallies = heap.new_object::<TwoTallies>(heap.transient());
        (heap, tallies)
    };
    if let Some(project) = project_of_child() {
        let is_left = std::env::var("UOBJECT_TEST_ROLE").unwrap() == "left";
        return (0..100).for_each(|_| {
            let (mut heap, tallies) = open(&project);
            let TwoTallies { left, right, .. } = &mut heap[tallies];
            *if is_left { left } else { right } += 1;
            heap.save_config(tallies).unwrap();
        });
    }
    let project = tempfile::tempdir().unwrap();
    for child in ["left", "right"].map(|it| spawn("save_different_keys_of_one", project.path(), it))
    {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    let (heap, tallies) = open(project.path());
    assert_eq!((heap[tallies].left, heap[tallies].right), (100, 100));
}

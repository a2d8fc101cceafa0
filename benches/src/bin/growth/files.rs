//! Packages in a folder.

use tempfile::TempDir;
use uobject::Result;
use uobject::prelude::*;

use crate::Case;
use crate::meter::{constant, each, whole};
use crate::types::{Item, assets, items};

fn mounted(folder: &TempDir) -> Result<Heap> {
    let mut heap = Heap::new();
    heap.mount("/Game", folder)?;
    Ok(heap)
}

/// A heap with `count` rooted assets that are not saved yet, each in a package of its own.
fn unsaved(count: usize) -> Result<(TempDir, Heap, Vec<ObjectPtr<Item>>)> {
    let folder = tempfile::tempdir()?;
    let mut heap = mounted(&folder)?;
    let all = (0..count).map(|at| {
        let package = heap.new_package(format!("/Game/Item{at}"))?;
        heap.add_to_root(package);
        heap.add_asset(package, format!("Item{at}"), Item::default())
    });
    let all = all.collect::<Result<_>>()?;
    Ok((folder, heap, all))
}

fn saved(count: usize) -> Result<(TempDir, Heap, Vec<ObjectPtr<Item>>)> {
    let (folder, mut heap, all) = unsaved(count)?;
    heap.save_dirty_packages()?;
    Ok((folder, heap, all))
}

pub const CASES: &[Case] = &[
    ("save_package, first time, in one folder", 200, |n| {
        let (_folder, mut heap, all) = unsaved(n)?;
        each(n, |at| heap.save_package(heap.package_of(all[at]).unwrap()))
    }),
    ("save_package of one among many", 200, |n| {
        let (_folder, mut heap, all) = saved(n)?;
        constant(|at| {
            heap[all[at]].power += 1;
            heap.save_package(heap.package_of(all[at]).unwrap())
        })
    }),
    ("save_dirty_packages, all new", 200, |n| {
        let (_folder, mut heap, _) = unsaved(n)?;
        whole(n, || heap.save_dirty_packages())
    }),
    ("save_package and reload_package, large", 5_000, |n| {
        let (folder, (mut heap, package, _)) = (tempfile::tempdir()?, assets(n)?);
        heap.mount("/Game", &folder)?;
        whole(n, || Ok((heap.save_package(package)?, heap.reload_package(package)?)))
    }),
    ("load_package, each", 200, |n| {
        let (folder, ..) = saved(n)?;
        let mut heap = mounted(&folder)?;
        each(n, |at| heap.load_package(&format!("/Game/Item{at}")))
    }),
    ("load_package with a chain of imports", 200, |n| {
        let (folder, mut heap, all) = unsaved(n)?;
        all.windows(2).for_each(|pair| heap[pair[0]].others.push(pair[1]));
        heap.save_dirty_packages()?;
        let mut heap = mounted(&folder)?;
        whole(n, || heap.load_package("/Game/Item0"))
    }),
    ("load_async, each", 200, |n| {
        let (folder, ..) = saved(n)?;
        let mut heap = mounted(&folder)?;
        each(n, |at| heap.load_async::<Item>(&format!("/Game/Item{at}.Item{at}")).wait(&mut heap))
    }),
    ("load_package of a missing name", 200, |n| {
        let (_folder, mut heap, _) = saved(n)?;
        constant(|at| Ok(heap.load_package(&format!("/Game/Missing{at}")).unwrap_err()))
    }),
    ("load_package in another case", 200, |n| {
        let (folder, ..) = saved(n)?;
        let mut heap = mounted(&folder)?;
        constant(|at| heap.load_package(&format!("/Game/ITEM{at}")))
    }),
    ("load_object of a missing name", 5_000, |n| {
        let (mut heap, ..) = assets(n)?;
        constant(|_| Ok(heap.load_object::<Item>("/Game/Items.Missing").unwrap_err()))
    }),
    ("list_packages, dirty_packages, reload_changed", 200, |n| {
        let (_folder, mut heap, _) = saved(n)?;
        whole(n, || {
            Ok((
                heap.list_packages("/Game")?,
                heap.dirty_packages(),
                heap.reload_changed_packages(),
            ))
        })
    }),
    ("is_dirty of a package with many imports", 200, |n| {
        let (_folder, mut heap, all) = unsaved(n)?;
        heap[all[0]].others = all.clone();
        heap.save_dirty_packages()?;
        constant(|_| Ok(heap.is_dirty(all[0])))
    }),
    ("write each asset, then collect", 200, |n| {
        let (_folder, mut heap, all) = saved(n)?;
        whole(n, || {
            all.iter().for_each(|&it| heap[it].power += 1);
            Ok(heap.collect())
        })
    }),
    ("save_file and load_file, many files", 200, |n| {
        let (folder, mut heap, all) = unsaved(1)?;
        each(n, |at| {
            let file = folder.path().join(format!("slot{at}.sav"));
            heap.save_file(all[0], &file, Format::Binary)?;
            heap.load_file::<Item>(&file)
        })
    }),
    ("load_object in a transaction, in a large heap", 20_000, |n| {
        let (folder, ..) = saved(100)?;
        let (mut heap, ..) = items(n);
        heap.mount("/Game", &folder)?;
        constant(|at| {
            heap.transact("Load", |heap| {
                heap.load_object::<Item>(&format!("/Game/Item{at}.Item{at}"))
            })
        })
    }),
    ("discard_changes of one among many", 200, |n| {
        let (_folder, mut heap, all) = saved(n)?;
        constant(|at| {
            heap[all[at]].power += 1;
            heap.discard_changes(heap.package_of(all[at]).unwrap())
        })
    }),
];

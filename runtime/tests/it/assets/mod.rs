//! Mounts, packages on disk, background loading and safe writing.

mod background;
mod changing_bases;
mod faults;
mod following;
mod foreign;
mod merging;
mod migrated_bases;
mod names;
mod packages;
mod prefabs;
mod processes;
#[cfg(feature = "serde")]
mod serde_formats;
mod together;
mod unloading;
mod unsaved;
mod variants;

use tempfile::TempDir;
use uobject::prelude::*;

#[uclass(module = "Assets", extends = DataAsset)]
pub struct Tome {
    #[uproperty]
    pub pages: u32,
    #[uproperty]
    pub cites: ObjectPtr<Tome>,
    #[uproperty(instanced)]
    pub appendix: ObjectPtr<Tome>,
    #[uproperty]
    pub sequel: SoftObjectPtr<Tome>,
}

fn mounted(content: &TempDir) -> Heap {
    let mut heap = Heap::new();
    heap.mount("/Game", content).unwrap();
    heap
}

fn tome(pages: u32) -> Tome {
    Tome { pages, ..Tome::default() }
}

/// Writes `/Game/A.Tome` and `/Game/Shelf/B.Tome`, which cite each other, and `/Game/C.Tome`, which
/// is the sequel of the first.
fn library() -> TempDir {
    let content = tempfile::tempdir().unwrap();
    let mut heap = mounted(&content);
    let packages =
        ["/Game/A", "/Game/Shelf/B", "/Game/C"].map(|name| heap.new_package(name).unwrap());
    let [a, b, c] =
        [0, 1, 2].map(|at| heap.add_asset(packages[at], "Tome", tome(at as u32 + 1)).unwrap());
    (heap[a].cites, heap[b].cites) = (b, a);
    heap[a].sequel = SoftObjectPtr::to(&heap, c);
    heap[a].appendix = heap.add_in(a, tome(10));
    heap[c].cites = heap.add(tome(20));
    for (package, format) in
        packages.into_iter().zip([Format::Json, Format::Binary, Format::Binary])
    {
        heap.save_package_with(package, &format.into()).unwrap();
    }
    content
}

/// Changes the text of the package `/Game/A`.
fn edit_json(content: &TempDir, from: &str, to: &str) {
    let path = content.path().join("A.uobj");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.contains(from), "{text}");
    std::fs::write(path, text.replacen(from, to, 1)).unwrap();
}

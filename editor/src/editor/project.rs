//! The mounted packages: loading them, making assets, and saving.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use uobject::prelude::*;
use uobject::reflect::Struct;
use uobject::{Error, ErrorKind, Result};

/// How long one frame may spend on loading.
const LOAD_BUDGET: Duration = Duration::from_millis(30);

/// Keeps the packages alive, under a name that the heap view can show.
#[derive(Default)]
struct Keeper(Mutex<Vec<ObjectPtr<Package>>>);

impl Keeper {
    fn packages(&self) -> MutexGuard<'_, Vec<ObjectPtr<Package>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl GcObject for Keeper {
    fn name(&self) -> String {
        "editor's open packages".to_owned()
    }

    fn add_referenced_objects(&self, collector: &mut Collector) {
        collector.extend(self.packages().iter());
    }
}

struct Open {
    /// Its name when it was last loaded or saved.
    on_disk: Option<Name>,
    /// The editor made it, so to undo that and save may remove its file.
    is_new: bool,
}

pub(super) struct Project {
    keeper: Arc<Keeper>,
    waiting: VecDeque<Name>,
    open: BTreeMap<ObjectPtr<Package>, Open>,
    /// The packages that could not be loaded, and the mounts that could not be listed.
    pub(super) failures: Vec<(Name, Error)>,
}

/// What a new asset is.
#[derive(Clone, Copy)]
pub(super) enum Blank {
    Object(&'static Class),
    Table(&'static Struct),
    CopyOf(ObjectPtr<Object>),
}

fn is_mounted(heap: &Heap, package: Name) -> bool {
    let name = package.as_str().to_lowercase();
    heap.mounts().any(|(root, _)| name.starts_with(&format!("{}/", root.as_str().to_lowercase())))
}

impl Project {
    pub(super) fn new(heap: &mut Heap) -> Self {
        let (keeper, waiting, open, failures) = Default::default();
        let mut project = Self { keeper, waiting, open, failures };
        heap.add_gc_object(&project.keeper);
        project.scan(heap);
        project
    }

    /// Looks for packages on disk, to be loaded over the next frames. Pickers and renaming need
    /// every asset in the heap.
    pub(super) fn scan(&mut self, heap: &Heap) {
        self.failures.clear();
        self.waiting.clear();
        let outdated = self.outdated_files(heap);
        for (root, _) in heap.mounts() {
            match heap.list_packages(root.as_str()) {
                Ok(names) => {
                    self.waiting.extend(names.into_iter().filter(|it| !outdated.contains(it)))
                }
                Err(error) => self.failures.push((root, error)),
            }
        }
    }

    /// Loads for a while, and keeps alive every mounted package, however it came into the heap.
    pub(super) fn update(&mut self, heap: &mut Heap) {
        let start = Instant::now();
        self.adopt(heap);
        while start.elapsed() < LOAD_BUDGET
            && let Some(name) = self.waiting.pop_front()
        {
            match heap.load_package(name.as_str()) {
                Ok(loaded) => self.keep(heap, loaded.root),
                Err(error) => self.failures.push((name, error)),
            }
        }
    }

    fn adopt(&mut self, heap: &Heap) {
        heap.objects::<Package>().for_each(|package| self.keep(heap, package));
    }

    fn keep(&mut self, heap: &Heap, package: ObjectPtr<Package>) {
        if !self.open.contains_key(&package) && is_mounted(heap, heap.name_of(package)) {
            self.keeper.packages().push(package);
            let on_disk = heap.package_format(package).map(|_| heap.name_of(package));
            self.open.insert(package, Open { on_disk, is_new: false });
        }
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn packages<'a>(
        &'a self,
        heap: &'a Heap,
    ) -> impl Iterator<Item = ObjectPtr<Package>> + 'a {
        self.open.keys().copied().filter(|&package| heap.is_valid(package))
    }

    /// The names of files whose packages have been renamed, or were new and have been undone.
    fn outdated_files(&self, heap: &Heap) -> Vec<Name> {
        let ours =
            self.open.iter().filter(|&(&package, open)| open.is_new || heap.is_valid(package));
        let names = ours.filter_map(|(&package, open)| {
            open.on_disk.filter(|&name| !heap.is_valid(package) || heap.name_of(package) != name)
        });
        names.filter(|name| heap.find::<Package>(name.as_str()).is_none()).collect()
    }

    /// What saving would write or remove, in words.
    pub(super) fn unsaved(&self, heap: &Heap) -> Vec<String> {
        let dirty = self.packages(heap).filter(|&package| heap.is_dirty(package));
        let mut lines: Vec<_> = dirty.map(|package| heap.name_of(package).to_string()).collect();
        lines
            .extend(self.outdated_files(heap).iter().map(|name| format!("{name} (to be removed)")));
        lines.sort();
        lines
    }

    /// Saves every dirty package, and returns the errors. With `insist`, it also replaces files that
    /// loaded with losses or have changed on disk.
    pub(super) fn save(&mut self, heap: &mut Heap, insist: bool) -> Vec<Error> {
        let mut errors = Vec::new();
        for package in Vec::from_iter(self.packages(heap).filter(|&it| heap.is_dirty(it))) {
            let options = SaveOptions::new(heap.package_format(package).unwrap_or(Format::Json));
            errors.extend(
                heap.save_package_with(
                    package,
                    &if insist { options.overwrite() } else { options },
                )
                .err(),
            );
        }
        // An old file goes only once all that replaces it is safe.
        if errors.is_empty() {
            errors.extend(
                self.outdated_files(heap)
                    .into_iter()
                    .filter_map(|name| remove_file(heap, name).err()),
            );
        }
        for (&package, open) in &mut self.open {
            if errors.is_empty() {
                open.on_disk = heap.is_valid(package).then(|| heap.name_of(package));
            } else if open.on_disk.is_none() && heap.package_format(package).is_some() {
                open.on_disk = Some(heap.name_of(package));
            }
        }
        errors
    }

    /// A file that is not loaded must not be replaced by a new package of the same name.
    fn check_no_file(&self, heap: &Heap, package: &str) -> Result<()> {
        let file = heap.package_file(package)?;
        let is_ours = heap.find::<Package>(package).is_some()
            || self.outdated_files(heap).iter().any(|it| *it == package);
        if file.exists() && !is_ours {
            return Err(Error::new(
                ErrorKind::NameTaken,
                "this file exists already; choose another name",
            )
            .in_file(file));
        }
        Ok(())
    }

    /// Makes an asset in a package of its own, which is named after it.
    pub(super) fn create(
        &mut self,
        heap: &mut Heap,
        folder: &str,
        name: &str,
        blank: Blank,
    ) -> Result<ObjectPtr<Object>> {
        let path = format!("{}/{name}", folder.trim_end_matches('/'));
        self.check_no_file(heap, &path)?;
        let (package, asset) = heap.transact(format!("Create {name}"), |heap| {
            let package = heap.new_package(&path)?;
            let asset = match blank {
                Blank::Object(class) => {
                    heap.create(NewObject::of(SubclassOf::new(class)?).outer(package))?
                }
                Blank::Table(row) => heap.add_in(package, DataTableAsset::empty(row)?).upcast(),
                Blank::CopyOf(source) => heap.duplicate(source, package)?,
            };
            heap.rename(asset, name)?;
            heap[package].assets.push(asset);
            Ok((package, asset))
        })?;
        self.keep(heap, package);
        self.open.entry(package).and_modify(|open| open.is_new = true);
        Ok(asset)
    }

    pub(super) fn rename(
        &self,
        heap: &mut Heap,
        asset: ObjectPtr<Object>,
        name: &str,
    ) -> Result<()> {
        let package = heap.package_of(asset).map(|package| heap.name_of(package));
        if let Some((folder, last)) = package.and_then(|package| package.as_str().rsplit_once('/'))
            && heap.name_of(asset) == last
        {
            self.check_no_file(heap, &format!("{folder}/{name}"))?;
        }
        heap.rename_asset(asset, name)
    }
}

fn remove_file(heap: &Heap, package: Name) -> Result<()> {
    let file = heap.package_file(package.as_str())?;
    match std::fs::remove_file(&file) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
            Err(Error::from(error).context("cannot remove the old file").in_file(file))
        }
        _ => Ok(()),
    }
}

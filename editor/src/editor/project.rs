//! The mounted packages: loading them, making assets, and saving.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;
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

pub(super) struct Project {
    keeper: Arc<Keeper>,
    waiting: VecDeque<Name>,
    open: BTreeSet<ObjectPtr<Package>>,
    /// Whether each file that was loaded or saved had losses that are not kept, by the name that its package had then.
    has_losses: BTreeMap<Name, bool>,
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
        let (keeper, waiting, open, has_losses, failures) = Default::default();
        let mut project = Self { keeper, waiting, open, has_losses, failures };
        heap.add_gc_object(&project.keeper);
        project.scan(heap);
        project
    }

    /// Looks for packages on disk, to be loaded over the next frames. Pickers and renaming need
    /// every asset in the heap.
    fn scan(&mut self, heap: &Heap) {
        self.failures.clear();
        self.waiting.clear();
        let removed = heap.removed_packages();
        for (root, _) in heap.mounts() {
            match heap.list_packages(root.as_str()) {
                Ok(names) => self
                    .waiting
                    .extend(names.into_iter().filter(|it| removed.binary_search(it).is_err())),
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
        if !self.open.contains(&package) && is_mounted(heap, heap.name_of(package)) {
            self.keeper.packages().push(package);
            self.open.insert(package);
            self.note_file(heap, package);
        }
    }

    /// Records the file that a package has just been loaded from or saved to, if there is one.
    fn note_file(&mut self, heap: &Heap, package: ObjectPtr<Package>) {
        let Some(report) = heap.load_report(package) else { return };
        let name = heap.name_of(package);
        self.has_losses.insert(name, report.losses().any(|loss| !loss.is_kept()));
        self.failures.retain(|&(failed, _)| failed != name);
    }

    /// Looks for new files, and reloads those that have changed. Returns how many it reloaded.
    pub(super) fn refresh(&mut self, heap: &mut Heap) -> usize {
        self.scan(heap);
        let mut reloaded = 0;
        for (package, result) in heap.reload_changed_packages() {
            match result {
                Ok(_) => {
                    self.note_file(heap, package);
                    reloaded += 1;
                }
                Err(_) if heap.is_dirty(package) => {
                    let why = "its file has changed on disk, but it has unsaved edits too";
                    self.failures
                        .push((heap.name_of(package), Error::new(ErrorKind::DataLoss, why)));
                }
                Err(error) => self.failures.push((heap.name_of(package), error)),
            }
        }
        reloaded
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub(super) fn packages<'a>(
        &'a self,
        heap: &'a Heap,
    ) -> impl Iterator<Item = ObjectPtr<Package>> + 'a {
        self.open.iter().copied().filter(|&package| heap.is_valid(package))
    }

    /// What saving would write or remove, in words.
    pub(super) fn unsaved(&self, heap: &Heap) -> Vec<String> {
        let dirty = self.packages(heap).filter(|&package| heap.is_dirty(package));
        let mut lines: Vec<_> = dirty.map(|package| heap.name_of(package).to_string()).collect();
        lines.extend(heap.removed_packages().iter().map(|name| format!("{name} (to be removed)")));
        lines.sort();
        lines
    }

    /// Saves all that has changed or nothing, and returns the errors. Of the files that hold
    /// something that the editor does not have, it replaces or removes only those in `given_up`.
    pub(super) fn save(&mut self, heap: &mut Heap, given_up: &[PathBuf]) -> Vec<Error> {
        let options =
            given_up.iter().fold(SaveOptions::new(Format::Json), SaveOptions::overwrite_file);
        if let Err(error) = heap.save_dirty_packages_with(&options) {
            return vec![self.reword(heap, error)];
        }
        self.has_losses.clear();
        Vec::from_iter(self.packages(heap)).into_iter().for_each(|it| self.note_file(heap, it));
        Vec::new()
    }

    /// The heap's refusal is worded for a programmer.
    fn reword(&self, heap: &Heap, error: Error) -> Error {
        let Some(file) = error.file().filter(|_| error.kind() == ErrorKind::DataLoss) else {
            return error;
        };
        let is_file = |name: &Name| heap.package_file(name.as_str()).is_ok_and(|it| it == file);
        let why = match self.has_losses.iter().find(|(name, _)| is_file(name)) {
            None => "the editor has not loaded this file, and saving would replace it",
            Some((_, true)) => {
                "some of this file could not be loaded, and saving would lose that part"
            }
            Some(_) => "this file has changed on disk, and saving would lose those changes",
        };
        Error::new(ErrorKind::DataLoss, why).in_file(file)
    }

    /// A file that is not loaded must not be replaced by a new package of the same name.
    fn check_no_file(heap: &Heap, package: &str) -> Result<()> {
        let file = heap.package_file(package)?;
        let is_ours = heap.find::<Package>(package).is_some()
            || heap.removed_packages().iter().any(|it| *it == package);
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
        Self::check_no_file(heap, &path)?;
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
            heap[package].assets = vec![asset];
            Ok((package, asset))
        })?;
        self.keep(heap, package);
        Ok(asset)
    }

    pub(super) fn rename(heap: &mut Heap, asset: ObjectPtr<Object>, name: &str) -> Result<()> {
        let package = heap.package_of(asset).map(|package| heap.name_of(package));
        if let Some((folder, last)) = package.and_then(|package| package.as_str().rsplit_once('/'))
            && heap.name_of(asset) == last
        {
            Self::check_no_file(heap, &format!("{folder}/{name}"))?;
        }
        heap.rename_asset(asset, name)
    }
}

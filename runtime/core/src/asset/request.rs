//! Loading in the background.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::file::Observer;
use super::load::{Opened, ReadAhead, read_ahead};
use super::mount::Mounts;
use super::package_files::PackageFiles;
use crate::heap::{Extension, Heap, Package};
use crate::reflect::{Class, Object, ObjectPtr, SoftObjectPtr, UClass};
use crate::serial::table::package_part;
use crate::serial::{Limits, LoadOptions};
use crate::{Error, ErrorKind, Result, StrongObjectPtr};

/// What a request and the reading thread share.
#[derive(Default)]
struct Progress {
    expected: AtomicU64,
    read: AtomicU64,
    is_cancelled: AtomicBool,
    files: OnceLock<Result<ReadAhead>>,
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the load was cancelled; request it again")
}

impl Observer for Progress {
    fn expect(&self, bytes: u64) {
        self.expected.fetch_add(bytes, Relaxed);
    }

    fn advance(&self, bytes: u64) -> Result<()> {
        self.read.fetch_add(bytes, Relaxed);
        if self.is_cancelled.load(Relaxed) { Err(cancelled()) } else { Ok(()) }
    }
}

type Job = Box<dyn FnOnce() + Send>;

/// The jobs of the heap's reading thread, which takes them in order. It is `None` while there is no
/// thread, which ends when it finds no job.
#[derive(Default)]
struct ReadQueue(Arc<Mutex<Option<VecDeque<Job>>>>);

impl Extension for ReadQueue {}

impl ReadQueue {
    fn submit(&self, job: Job) -> Result<()> {
        let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if jobs.is_none() {
            let reader = Self(Arc::clone(&self.0));
            let work = move || std::iter::from_fn(|| reader.next()).for_each(|job| job());
            std::thread::Builder::new().name("uobject reader".into()).spawn(work)?;
        }
        jobs.get_or_insert_default().push_back(job);
        Ok(())
    }

    fn next(&self) -> Option<Job> {
        let mut jobs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        jobs.take_if(|jobs| jobs.is_empty());
        jobs.as_mut()?.pop_front()
    }
}

/// A load that is under way, from [`Heap::load_async`]. Dropping it cancels the load.
///
/// Another thread reads and checks the files. The objects appear, all at once, in the call of
/// [`poll`](Self::poll) or [`wait`](Self::wait) that finds that done. From then on the request keeps
/// the result alive until it is dropped.
///
/// ```
/// use uobject::prelude::*;
///
/// # let content = tempfile::tempdir()?;
/// # let mut heap = Heap::new();
/// # heap.mount("/Game", &content)?;
/// # let quests = heap.new_package("/Game/Quests")?;
/// # heap.add_asset(quests, "Dragon", DataAsset::default())?;
/// # heap.save_package(quests)?;
/// # heap.collect();
/// let mut request = heap.load_async::<DataAsset>("/Game/Quests.Dragon");
/// let quest = loop {
///     if let Some(result) = request.poll(&mut heap) {
///         break result?;
///     }
///     // Draw a frame, with `request.progress()`.
/// };
/// heap.collect();
/// assert!(heap.is_valid(quest));
/// # uobject::Result::<()>::Ok(())
/// ```
#[must_use = "dropping a request cancels it"]
pub struct LoadRequest<T> {
    request: Request,
    class: PhantomData<fn() -> T>,
}

struct Request {
    path: String,
    class: &'static Class,
    progress: Arc<Progress>,
    /// `None` while the files are being read.
    result: Option<Result<StrongObjectPtr<Object>>>,
}

impl Request {
    fn finish(&mut self, heap: &mut Heap, files: Result<ReadAhead>) {
        let loaded = files.and_then(|files| {
            // The request may have lain unpolled while files were saved again.
            let is_outdated = files.values().any(Opened::is_outdated);
            let files = if is_outdated { ReadAhead::default() } else { files };
            heap.load_object_from(&self.path, self.class, &files)
        });
        self.result =
            Some(loaded.and_then(|id| heap.pin(id.into()).ok_or_else(|| heap.invalid_handle(id))));
    }

    fn advance(&mut self, heap: &mut Heap, blocks: bool) -> Option<Result<ObjectPtr<Object>>> {
        if self.result.is_none() {
            let files =
                if blocks { self.progress.files.wait() } else { self.progress.files.get()? };
            self.finish(heap, files.clone());
            // This lets go of the files.
            self.progress = Arc::default();
        }
        let result = self.result.as_ref()?;
        Some(result.as_ref().map(StrongObjectPtr::ptr).map_err(Error::clone))
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }
}

impl<T> LoadRequest<T> {
    /// The result, or `None` while files are being read. It never blocks on them.
    pub fn poll(&mut self, heap: &mut Heap) -> Option<Result<ObjectPtr<T>>> {
        self.request
            .advance(heap, false)
            .map(|result| result.map(|object| ObjectPtr::from_id(object.id())))
    }

    /// Blocks until the files are read, and returns the result, which the request goes on keeping
    /// alive.
    ///
    /// # Errors
    ///
    /// If the request was cancelled, or as for [`Heap::load_object`].
    pub fn wait(&mut self, heap: &mut Heap) -> Result<ObjectPtr<T>> {
        self.request.advance(heap, true);
        self.poll(heap).expect("the request has waited for its files")
    }

    /// The share of the bytes that have been read, from 0 to 1. It can fall back when a file turns
    /// out to import others.
    #[must_use]
    pub fn progress(&self) -> f32 {
        let Progress { expected, read, .. } = &*self.request.progress;
        match self.request.result {
            Some(_) => 1.0,
            None => (read.load(Relaxed) as f32 / expected.load(Relaxed).max(1) as f32).min(1.0),
        }
    }

    /// Stops the reading, and lets go of any result. Later polls give an error.
    pub fn cancel(&mut self) {
        self.request.progress.is_cancelled.store(true, Relaxed);
        self.request.result = Some(Err(cancelled()));
    }
}

impl<T> std::fmt::Debug for LoadRequest<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LoadRequest")
            .field("path", &self.request.path)
            .field("progress", &self.progress())
            .finish()
    }
}

impl Heap {
    /// Starts to load the object at `path`, as [`load_object`](Self::load_object) would, without
    /// blocking on any file.
    pub fn load_async<T: UClass>(&mut self, path: &str) -> LoadRequest<T> {
        LoadRequest { request: self.request_load(path, T::CLASS), class: PhantomData }
    }

    fn request_load(&mut self, path: &str, class: &'static Class) -> Request {
        let redirects = self.redirects_for(&LoadOptions::new());
        let path = redirects.object_path(path).into_owned();
        let package = package_part(&path).to_owned();
        let mut request = Request { path, class, progress: Arc::default(), result: None };
        if self.find::<Package>(&package).is_some() {
            request.finish(self, Ok(ReadAhead::default()));
            return request;
        }
        let (mounts, loaded) =
            (Mounts::of(self), self.extension_mut::<PackageFiles>().loaded_names.clone());
        let progress = Arc::clone(&request.progress);
        let read = move || {
            let (rules, is_resident) =
                ((&*redirects, Limits::new()), |it: &str| loaded.contains(it));
            let read = || read_ahead(&mounts, vec![package], rules, &is_resident, &*progress);
            // After a panic the caller reads the files itself, and so meets it on its own thread.
            let files = catch_unwind(AssertUnwindSafe(read)).unwrap_or(Ok(ReadAhead::default()));
            drop(progress.files.set(files));
        };
        if let Err(error) = self.extension_mut::<ReadQueue>().submit(Box::new(read)) {
            request.result = Some(Err(error.context("cannot start the thread that reads files")));
        }
        request
    }
}

impl<T: UClass> SoftObjectPtr<T> {
    /// Starts to load the target. See [`Heap::load_async`].
    pub fn load_async(self, heap: &mut Heap) -> LoadRequest<T> {
        heap.load_async(self.path().as_str())
    }
}

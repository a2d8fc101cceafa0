//! Loading in the background.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use super::file::Observer;
use super::load::{Disk, Opened, open, package_part};
use super::mount::Mounts;
use crate::heap::{Extension, Heap, Package};
use crate::reflect::{Class, Object, ObjectPtr, SoftObjectPtr, UClass};
use crate::serial::{Limits, LoadOptions, Redirects};
use crate::{Error, ErrorKind, Name, Result, StrongObjectPtr};

type Files = Result<HashMap<Name, Opened>>;

/// What a request and the reading thread share.
#[derive(Default)]
struct Progress {
    expected: AtomicU64,
    read: AtomicU64,
    is_cancelled: AtomicBool,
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

/// The reading of one package and its imports, with all that it needs from the heap.
struct Job {
    package: String,
    mounts: Mounts,
    redirects: Arc<Redirects>,
    resident: HashSet<Name>,
    progress: Arc<Progress>,
    result: Sender<Files>,
}

impl Job {
    fn read(&self) -> Files {
        let mut files = HashMap::default();
        let mut pending = vec![self.package.clone()];
        while let Some(name) = pending.pop() {
            self.progress.advance(0)?;
            if Name::existing(&name)
                .is_some_and(|it| self.resident.contains(&it) || files.contains_key(&it))
            {
                continue;
            }
            if let Some(opened) = open(&self.mounts, &name, Limits::new(), &*self.progress)? {
                let imports = opened.archive.imports().map(|path| self.redirects.object_path(path));
                pending.extend(
                    imports.map(|path| package_part(&path).to_owned()).collect::<HashSet<_>>(),
                );
                files.insert(Name::from(name), opened);
            }
        }
        Ok(files)
    }
}

/// The heap's reading thread, which takes jobs in order and ends with the heap.
#[derive(Default)]
struct Reader(Option<Sender<Job>>);

impl Extension for Reader {
    const NAME: &'static str = "file reader";
}

impl Reader {
    fn submit(&mut self, job: Job) -> Result<()> {
        let unsent = match &self.0 {
            Some(jobs) => jobs.send(job).err().map(|failure| failure.0),
            None => Some(job),
        };
        let Some(job) = unsent else { return Ok(()) };
        let (jobs, queue) = mpsc::channel();
        let work = move || {
            std::iter::once(job).chain(queue).for_each(|job: Job| drop(job.result.send(job.read())))
        };
        std::thread::Builder::new().name("uobject reader".into()).spawn(work)?;
        self.0 = Some(jobs);
        Ok(())
    }
}

enum State {
    /// Locked only so that a request is `Sync`.
    Reading(Mutex<Receiver<Files>>),
    Done(Result<StrongObjectPtr<Object>>),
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
    state: State,
}

impl Request {
    fn finish(&mut self, heap: &mut Heap, files: Files) {
        let loaded = files.and_then(|files| {
            heap.load_object_from(&self.path, self.class, &Disk::new(Limits::new(), files))
        });
        self.state = State::Done(
            loaded.and_then(|id| heap.pin(id.into()).ok_or_else(|| heap.invalid_handle(id))),
        );
    }

    fn advance(&mut self, heap: &mut Heap, blocks: bool) -> Option<Result<ObjectPtr<Object>>> {
        if let State::Reading(files) = &mut self.state {
            let files = files.get_mut().unwrap_or_else(PoisonError::into_inner);
            match if blocks { files.recv().map_err(Into::into) } else { files.try_recv() } {
                Ok(files) => self.finish(heap, files),
                Err(TryRecvError::Empty) => {}
                // The thread is gone, so the files are read here.
                Err(TryRecvError::Disconnected) => self.finish(heap, Ok(HashMap::default())),
            }
        }
        let State::Done(result) = &self.state else { return None };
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

    /// Blocks until the files are read, and returns the result.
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
        match self.request.state {
            State::Done(_) => 1.0,
            State::Reading(_) => {
                (read.load(Relaxed) as f32 / expected.load(Relaxed).max(1) as f32).min(1.0)
            }
        }
    }

    /// Stops the reading, and lets go of any result. Later polls give an error.
    pub fn cancel(&mut self) {
        self.request.progress.is_cancelled.store(true, Relaxed);
        self.request.state = State::Done(Err(cancelled()));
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
        let (result, files) = mpsc::channel();
        let state = State::Reading(Mutex::new(files));
        let mut request = Request { path, class, progress: Arc::default(), state };
        if self.find::<Package>(&package).is_some() {
            request.finish(self, Ok(HashMap::default()));
            return request;
        }
        let resident = self.objects::<Package>().map(|package| self.name_of(package)).collect();
        let progress = Arc::clone(&request.progress);
        let job = Job { package, mounts: Mounts::of(self), redirects, resident, progress, result };
        if let Err(error) = self.extension_mut::<Reader>().submit(job) {
            request.state =
                State::Done(Err(error.context("cannot start the thread that reads files")));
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

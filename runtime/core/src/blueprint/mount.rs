//! Blueprints in mounted folders.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use once_cell::sync::Lazy;

use super::{Blueprint, Registered};
use crate::serial::TypeLoader;
use crate::{Error, ErrorKind, Heap, Name, Result, registry};

/// What the name of a Blueprint's file ends in.
const EXTENSION: &str = "blueprint.json";

/// Loading recurses through the files that need each other.
const LONGEST_CHAIN: usize = 256;

/// What a package was last registered from. Types belong to the process, and so does this.
struct Loaded {
    blueprint: Blueprint,
    needed: Vec<Registered>,
    registered: Registered,
}

static LOADED: Lazy<Mutex<HashMap<Name, Loaded>>> = Lazy::new(Mutex::default);

crate::__submit!(TypeLoader(|heap, path| match package_of(path).filter(|it| has_file(heap, it)) {
    Some(package) => heap.load_blueprint(package).map(|_| true),
    None => Ok(false),
}));

/// The package of a path such as `/Game/Doors.BP_Door`, unless that is in Rust.
pub(super) fn package_of(path: &str) -> Option<&str> {
    let (package, _) = path.split_once('.')?;
    (package.starts_with('/') && !package.starts_with("/Script/")).then_some(package)
}

fn has_file(heap: &Heap, package: &str) -> bool {
    heap.blueprint_file(package).is_ok_and(|file| file.is_file())
}

impl Registered {
    /// Whether no later Blueprint has taken the place of one of its types.
    fn is_current(&self) -> bool {
        self.classes().all(|class| registry().class(class.path()) == Some(class))
            && self
                .structs()
                .all(|body| registry().find_struct(body.path()).is_ok_and(|it| it == body))
    }

    fn is_same(&self, other: &Self) -> bool {
        self.classes().eq(other.classes()) && self.structs().eq(other.structs())
    }
}

/// One call of [`Heap::load_blueprint`].
struct Load<'a> {
    heap: &'a Heap,
    loaded: &'a mut HashMap<Name, Loaded>,
    /// The packages that wait for the next one.
    waiting: Vec<Name>,
    done: HashMap<Name, Registered>,
}

impl Load<'_> {
    fn package(&mut self, package: &str) -> Result<Registered> {
        let (file, name) = (self.heap.blueprint_file(package)?, Name::new(package));
        if let Some(registered) = self.done.get(&name) {
            return Ok(registered.clone());
        }
        if self.waiting.contains(&name) {
            let chain =
                self.waiting.iter().map(|name| name.as_str()).collect::<Vec<_>>().join("` needs `");
            let message = format!(
                "`{chain}` needs `{package}`; put types that need each other in one Blueprint"
            );
            return Err(Error::new(ErrorKind::InvalidDeclaration, message).in_file(file));
        }
        if self.waiting.len() == LONGEST_CHAIN {
            let message = format!(
                "a chain of over {LONGEST_CHAIN} Blueprints, from `{}`, needs this one; merge some",
                self.waiting[0]
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message).in_file(file));
        }
        let blueprint = Blueprint::from_file(&file)?;
        if name != blueprint.package() {
            let message =
                format!("this is the file of `{package}`; move it, or correct its `package`");
            return Err(blueprint
                .source
                .place(Error::new(ErrorKind::InvalidName, message), blueprint.package.at)
                .in_file(file));
        }
        // A package that has no file may have been registered by hand. If not, its uses are faults.
        self.waiting.push(name);
        let needs = blueprint
            .needs()
            .into_iter()
            .filter(|package| has_file(self.heap, package))
            .collect::<Vec<_>>();
        let needed =
            needs.into_iter().map(|package| self.package(package)).collect::<Result<Vec<_>>>()?;
        self.waiting.pop();

        let is_unchanged = |old: &&Loaded| {
            let same_needs = old.needed.len() == needed.len()
                && old.needed.iter().zip(&needed).all(|(a, b)| a.is_same(b));
            old.blueprint == blueprint && same_needs && old.registered.is_current()
        };
        let unchanged =
            self.loaded.get(&name).filter(is_unchanged).map(|old| old.registered.clone());
        let registered = unchanged.map_or_else(|| blueprint.register(), Ok)?;
        self.loaded.insert(name, Loaded { blueprint, needed, registered: registered.clone() });
        self.done.insert(name, registered.clone());
        Ok(registered)
    }
}

impl Heap {
    /// The file of the Blueprint `package`, which need not exist. After
    /// `heap.mount("/Game", "content")`, that of `/Game/Doors` is `content/Doors.blueprint.json`.
    ///
    /// # Errors
    ///
    /// As for [`Heap::package_file`].
    pub fn blueprint_file(&self, package: &str) -> Result<PathBuf> {
        self.mounted_file(package, EXTENSION)
    }

    /// Reads the Blueprint `package` from its mount and registers it, after those that it imports or
    /// names by path. If none of the files has changed since, it gives the same types as before.
    ///
    /// Loading an object, or a [`SoftClassPtr`](crate::SoftClassPtr), does this by itself for a type
    /// that is not registered.
    ///
    /// # Errors
    ///
    /// As for [`Blueprint::from_file`] and [`Blueprint::register`], and if Blueprints need each other.
    pub fn load_blueprint(&self, package: &str) -> Result<Registered> {
        let loaded = &mut *LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        Load { heap: self, loaded, waiting: Vec::new(), done: HashMap::default() }.package(package)
    }
}

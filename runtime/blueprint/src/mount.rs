//! Blueprints in mounted folders.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use uobject_core::script::{Registered, Token};
use uobject_core::{Error, ErrorKind, Heap, Name, Result, registry};

use crate::document::Blueprint;

/// What the name of a Blueprint's file ends in.
const EXTENSION: &str = "blueprint.json";

/// Loading recurses through the files that need each other.
const MAX_CHAIN: usize = 256;

/// What a package was last registered from. Types belong to the process, and so does this.
struct LastSource {
    blueprint: Blueprint,
    needed: Vec<Registered>,
    registered: Registered,
}

static LOADED: LazyLock<Mutex<HashMap<Name, LastSource>>> = LazyLock::new(Mutex::default);

uobject_core::type_loader!(|heap, path| match package_of(path).filter(|it| has_file(heap, it)) {
    Some(package) => heap.load_blueprint(package).map(|_| true),
    None => Ok(false),
});

/// The package of a path such as `/Game/Doors.BP_Door`, unless that is in Rust.
fn package_of(path: &str) -> Option<&str> {
    let (package, _) = path.split_once('.')?;
    (package.starts_with('/') && !package.starts_with("/Script/")).then_some(package)
}

fn has_file(heap: &Heap, package: &str) -> bool {
    heap.blueprint_file(package).is_ok_and(|file| file.is_file())
}

/// The names of the types and functions that a Blueprint uses.
fn names(blueprint: &Blueprint) -> Vec<&str> {
    let mut names = Vec::new();
    for definition in blueprint.types.types() {
        let types = definition.variables.iter().map(|variable| &variable.ty);
        let types = types.chain(definition.components.iter().map(|component| &component.class));
        names.extend(types.chain(&definition.extends).flat_map(Token::type_names));
    }
    for (_, graph) in blueprint.graphs() {
        let function = &graph.definition;
        let variables = function.inputs.iter().chain(&function.outputs).chain(&graph.locals);
        names.extend(
            variables.map(|it| &it.ty).chain(&function.returns).flat_map(Token::type_names),
        );
        names.extend(graph.nodes.iter().map(|(_, node)| &*node.name.text));
    }
    names
}

/// The path of the type in `name`, if that is not registered and lies in no Blueprint's file.
fn missing_type<'a>(heap: &Heap, name: &'a str) -> Option<&'a str> {
    let package = package_of(name)?;
    let end = name.match_indices(['.', ':']).nth(1).map_or(name.len(), |(at, _)| at);
    let path = &name[..end];
    let is_known = registry().class(path).is_some() || registry().find_struct(path).is_ok();
    (!is_known && !has_file(heap, package)).then_some(path)
}

/// The other Blueprints that one imports, or in which it names a type or a function by path.
fn needs(blueprint: &Blueprint) -> Vec<&str> {
    let mut packages: Vec<_> = names(blueprint).into_iter().filter_map(package_of).collect();
    packages.extend(blueprint.imports.iter().map(|package| &*package.text));
    packages.retain(|package| !package.eq_ignore_ascii_case(blueprint.package()));
    packages.sort_unstable();
    packages.dedup();
    packages
}

/// Whether no later Blueprint has taken the place of one of these types.
fn is_current(types: &Registered) -> bool {
    types.classes().all(|class| registry().class(class.path()) == Some(class))
        && types
            .structs()
            .all(|body| registry().find_struct(body.path()).is_ok_and(|it| it == body))
}

fn are_same((a, b): (&Registered, &Registered)) -> bool {
    a.classes().eq(b.classes()) && a.structs().eq(b.structs())
}

/// One call of [`LoadBlueprints::load_blueprint`].
struct Load<'a> {
    heap: &'a Heap,
    loaded: &'a mut HashMap<Name, LastSource>,
    /// The packages that wait for the next one.
    waiting: Vec<Name>,
    done: HashMap<Name, Registered>,
    /// The types that a Blueprint which failed has named, and that another loader may make.
    missing: &'a mut Vec<String>,
}

impl Load<'_> {
    fn package(&mut self, package: &str) -> Result<Registered> {
        let (file, name) = (self.heap.blueprint_file(package)?, Name::new(package));
        if let Some(registered) = self.done.get(&name) {
            return Ok(registered.clone());
        }
        if self.waiting.contains(&name) {
            let chain: String = self.waiting.iter().map(|it| format!("`{it}` needs ")).collect();
            let message =
                format!("{chain}`{package}`; put types that need each other in one Blueprint");
            return Err(Error::new(ErrorKind::InvalidDeclaration, message).in_file(file));
        }
        if self.waiting.len() == MAX_CHAIN {
            let message = format!(
                "a chain of over {MAX_CHAIN} Blueprints, from `{}`, needs this one; merge some",
                self.waiting[0]
            );
            return Err(Error::new(ErrorKind::LimitExceeded, message).in_file(file));
        }
        let blueprint = Blueprint::read(&file, self.heap.redirects())?;
        if name != blueprint.package() {
            let message =
                format!("this is the file of `{package}`; move it, or correct its `package`");
            let (error, at) =
                (Error::new(ErrorKind::InvalidName, message), blueprint.types.package().at);
            return Err(at.locate(error, &blueprint.text).in_file(file));
        }
        // A package that has no file may have been registered by hand. If not, its uses are faults.
        self.waiting.push(name);
        let heap = self.heap;
        let needs = needs(&blueprint).into_iter().filter(|package| has_file(heap, package));
        let needed = needs.map(|package| self.package(package)).collect::<Result<Vec<_>>>()?;
        self.waiting.pop();

        let is_unchanged = |old: &&LastSource| {
            let same_needs =
                old.needed.len() == needed.len() && old.needed.iter().zip(&needed).all(are_same);
            old.blueprint == blueprint && same_needs && is_current(&old.registered)
        };
        let unchanged =
            self.loaded.get(&name).filter(is_unchanged).map(|old| old.registered.clone());
        let registered = unchanged.map_or_else(|| blueprint.register(), Ok).inspect_err(|_| {
            let missing = names(&blueprint).into_iter().filter_map(|it| missing_type(heap, it));
            self.missing.extend(missing.map(str::to_owned));
        })?;
        self.loaded.insert(name, LastSource { blueprint, needed, registered: registered.clone() });
        self.done.insert(name, registered.clone());
        Ok(registered)
    }
}

/// The methods of [`Heap`] for Blueprints in mounted folders. The prelude has this trait.
pub trait LoadBlueprints {
    /// The file of the Blueprint `package`, which need not exist. After
    /// `heap.mount("/Game", "content")`, that of `/Game/Doors` is `content/Doors.blueprint.json`.
    ///
    /// # Errors
    ///
    /// As for [`Heap::package_file`].
    fn blueprint_file(&self, package: &str) -> Result<PathBuf>;

    /// Reads the Blueprint `package` from its mount and registers it, after those that it imports or
    /// names by path. If none of the files has changed since, it gives the same types as before.
    ///
    /// Loading an object, or a [`SoftClassPtr`](uobject_core::SoftClassPtr), does this by itself for a type
    /// that is not registered.
    ///
    /// # Errors
    ///
    /// As for [`Blueprint::from_file`] and [`Blueprint::register`], and if Blueprints need each other.
    fn load_blueprint(&self, package: &str) -> Result<Registered>;
}

impl LoadBlueprints for Heap {
    fn blueprint_file(&self, package: &str) -> Result<PathBuf> {
        self.mounted_file(package, EXTENSION)
    }

    fn load_blueprint(&self, package: &str) -> Result<Registered> {
        loop {
            let mut missing = Vec::new();
            let result = {
                let loaded = &mut *LOADED.lock().unwrap_or_else(PoisonError::into_inner);
                let (waiting, done) = Default::default();
                Load { heap: self, loaded, waiting, done, missing: &mut missing }.package(package)
            };
            // Other loaders run outside the lock, since they may load Blueprints themselves.
            missing.sort_unstable();
            missing.dedup();
            let mut has_more_types = false;
            for path in missing {
                has_more_types |= self.load_type(&path)?;
            }
            if !has_more_types {
                return result;
            }
        }
    }
}

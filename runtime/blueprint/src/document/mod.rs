//! A Blueprint as a document: what its file says, before any name in it is looked up.

mod dot;
mod graph;
mod node;
mod read;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use graph::Graph;
pub(crate) use graph::{ENTRY, SELF};
pub use node::Node;
pub(crate) use node::{Input, NodeKind, THEN};
use uobject_core::Result;
use uobject_core::script::{self, Token, TypeBuilder};
use uobject_core::serial::{Limits, Redirects};

/// The version of the JSON format that is written, and the latest that is read.
const VERSION: u64 = 1;

/// The key of a file's version.
const MARK: &str = "$blueprint";
/// The only key of a record that is a link, not a constant.
const FROM: &str = "$from";

/// A class or a struct of a [`Blueprint`], whose functions are graphs.
pub type TypeDef = script::TypeDef<Graph>;

/// The classes and structs of one package, as a document that can be read, built and written.
///
/// Nothing in it is looked up or checked against the program until [`register`](Self::register).
/// The [module](crate) has an example of each way to make one.
#[derive(Clone)]
#[must_use]
pub struct Blueprint {
    pub(crate) types: TypeBuilder<Graph>,
    pub(crate) imports: Vec<Token>,
    /// The text and the file that it was read from, for its errors.
    pub(crate) text: String,
    pub(crate) file: Option<PathBuf>,
}

/// Blueprints are equal if they say the same, wherever they came from.
impl PartialEq for Blueprint {
    fn eq(&self, other: &Self) -> bool {
        self.types == other.types && self.imports == other.imports
    }
}

impl std::fmt::Debug for Blueprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Blueprint")
            .field(&self.file)
            .field(&self.imports)
            .field(&self.types)
            .finish()
    }
}

impl Blueprint {
    /// An empty Blueprint for a package such as `/Game/Doors`.
    pub fn new(package: &str) -> Self {
        let types = TypeBuilder::in_package(package.into());
        Self { types, imports: Vec::new(), text: String::new(), file: None }
    }

    /// Names another Blueprint that [`load_blueprint`](crate::LoadBlueprints::load_blueprint) loads first.
    pub fn import(mut self, package: &str) -> Self {
        self.imports.push(package.into());
        self
    }

    /// Adds a class or a struct. The order of types does not matter.
    pub fn with(self, definition: TypeDef) -> Self {
        Self { types: self.types.with(definition), ..self }
    }

    /// Reads JSON text, or its bytes.
    ///
    /// # Errors
    ///
    /// If it is not JSON, or comes from a newer version. Otherwise [`Error::faults`](uobject_core::Error::faults) lists each
    /// place that does not follow the format.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        read::blueprint(json.as_ref(), Arc::default())
    }

    /// Reads a JSON file. Errors name the file, here and in [`register`](Self::register).
    ///
    /// # Errors
    ///
    /// If the file cannot be read, and as for [`from_json`](Self::from_json).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), Arc::default())
    }

    /// Reads a file whose gameplay tags `redirects` may have renamed.
    pub(crate) fn read(path: &Path, redirects: Arc<Redirects>) -> Result<Self> {
        let bytes = uobject_core::asset::read_file(path, Limits::new());
        let read = bytes.and_then(|bytes| read::blueprint(&bytes, redirects));
        Ok(Self { file: Some(path.to_owned()), ..read.map_err(|error| error.in_file(path))? })
    }

    /// Writes JSON with one variable or node a line, which reads back as an equal Blueprint.
    ///
    /// # Errors
    ///
    /// If a builder was given a value that JSON cannot hold, such as a handle.
    pub fn to_json(&self) -> Result<String> {
        write::blueprint(self)
    }

    /// The package that its types are in.
    #[must_use]
    pub fn package(&self) -> &str {
        &self.types.package().text
    }

    /// Each graph, with the name of its class.
    pub fn graphs(&self) -> impl Iterator<Item = (&str, &Graph)> {
        let types = self.types.types().iter();
        types.flat_map(|of| of.functions.iter().map(|graph| (&*of.name.text, graph)))
    }
}

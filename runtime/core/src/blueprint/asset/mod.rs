//! A Blueprint as a document: what its file says, before any name in it is looked up.

mod dot;
mod graph;
mod literal;
mod node;
mod read;
pub(super) mod specifier;
mod write;

use std::path::{Path, PathBuf};

pub use graph::Graph;
pub(super) use graph::{ENTRY, SELF};
pub(super) use literal::Literal;
pub use node::Node;
pub(super) use node::{Input, NodeKind, THEN};

use crate::{Error, Position, Result, Value};

/// The version of the JSON format that is written, and the latest that is read.
const VERSION: u64 = 1;

/// The offset of something in the text that it was read from. What a builder makes has none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct At(Option<usize>);

/// Documents are equal if they say the same, however they were laid out.
impl PartialEq for At {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A name, or other text that is looked up, with the place where it was written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Word {
    pub(super) it: String,
    pub(super) at: At,
}

fn word(text: &str) -> Word {
    Word { it: text.to_owned(), at: At(None) }
}

/// Values by name: specifiers, or changed defaults.
pub(super) type Settings = Vec<(Word, Literal)>;

/// Where a document came from, for its errors.
#[derive(Clone, Default)]
pub(super) struct Source {
    text: String,
    file: Option<PathBuf>,
}

impl Source {
    /// Gives `error` the line and column of `at`.
    pub(super) fn place(&self, error: Error, at: At) -> Error {
        match at.0.filter(|_| !self.text.is_empty()) {
            Some(offset) => error.at(Position::in_text(self.text.as_bytes(), offset)),
            None => error,
        }
    }

    /// Whether errors would name the same places in both.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.file == other.file && self.text == other.text
    }

    pub(super) fn name_file(&self, error: Error) -> Error {
        self.file.iter().fold(error, Error::in_file)
    }
}

impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file.fmt(f)
    }
}

/// The classes and structs of one package, as a document that can be read, built and written.
///
/// Nothing in it is looked up or checked against the program until [`register`](Self::register).
/// The [module](super) has an example of each way to make one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Blueprint {
    pub(super) package: Word,
    pub(super) imports: Vec<Word>,
    pub(super) types: Vec<TypeDef>,
    pub(super) source: Source,
}

impl Blueprint {
    /// An empty Blueprint for a package such as `/Game/Doors`.
    pub fn new(package: &str) -> Self {
        Self {
            package: word(package),
            imports: Vec::new(),
            types: Vec::new(),
            source: Source::default(),
        }
    }

    /// Names another Blueprint that [`Heap::load_blueprint`](crate::Heap::load_blueprint) loads first.
    pub fn import(mut self, package: &str) -> Self {
        self.imports.push(word(package));
        self
    }

    /// Adds a class or a struct. The order of types does not matter.
    pub fn with(mut self, definition: TypeDef) -> Self {
        // A file lists its structs first, and reading one back gives an equal document.
        let structs = self.types.partition_point(|known| !known.is_class);
        let place = if definition.is_class { self.types.len() } else { structs };
        self.types.insert(place, definition);
        self
    }

    /// Reads JSON text, or its bytes.
    ///
    /// # Errors
    ///
    /// If it is not JSON, or comes from a newer version. Otherwise [`Error::faults`] lists each
    /// place that does not follow the format.
    pub fn from_json(json: impl AsRef<[u8]>) -> Result<Self> {
        read::blueprint(json.as_ref())
    }

    /// Reads a JSON file. Errors name the file, here and in [`register`](Self::register).
    ///
    /// # Errors
    ///
    /// If the file cannot be read, and as for [`from_json`](Self::from_json).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read =
            crate::asset::file::read(path, crate::serial::Limits::new()).and_then(Self::from_json);
        let mut blueprint = read.map_err(|error| error.in_file(path))?;
        blueprint.source.file = Some(path.to_owned());
        Ok(blueprint)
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
        &self.package.it
    }

    /// Each graph, with the name of its class.
    pub fn graphs(&self) -> impl Iterator<Item = (&str, &Graph)> {
        self.types.iter().flat_map(|of| of.functions.iter().map(|graph| (&*of.name.it, graph)))
    }
}

/// A class or a struct of a [`Blueprint`].
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct TypeDef {
    pub(super) name: Word,
    pub(super) is_class: bool,
    pub(super) extends: Option<Word>,
    pub(super) implements: Vec<Word>,
    pub(super) specifiers: Settings,
    pub(super) variables: Vec<Variable>,
    pub(super) defaults: Settings,
    pub(super) functions: Vec<Graph>,
}

impl TypeDef {
    /// A class that extends the `blueprintable` class with the name or path `parent`.
    pub fn class(name: &str, parent: &str) -> Self {
        Self { is_class: true, ..Self::structure(name).extends(parent) }
    }

    /// A struct.
    pub fn structure(name: &str) -> Self {
        Self { name: word(name), ..Self::default() }
    }

    /// Names the type that it extends.
    pub fn extends(mut self, parent: &str) -> Self {
        self.extends = Some(word(parent));
        self
    }

    /// Adds an interface to a class, whose functions its graphs may then override.
    pub fn implements(mut self, interface: &str) -> Self {
        self.implements.push(word(interface));
        self
    }

    /// Adds a specifier, such as `("abstract", true)`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((word(key), Literal::of(&value.into())));
        self
    }

    /// Adds a property.
    pub fn variable(mut self, variable: impl Into<Variable>) -> Self {
        self.variables.push(variable.into());
        self
    }

    /// Changes the default of an inherited property.
    pub fn default_value(mut self, property: &str, value: impl Into<Value>) -> Self {
        self.defaults.push((word(property), Literal::of(&value.into())));
        self
    }

    /// Adds a function to a class.
    pub fn function(mut self, graph: Graph) -> Self {
        self.functions.push(graph);
        self
    }
}

/// A property of a [`TypeDef`], or a parameter or a local variable of a [`Graph`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Variable {
    pub(super) name: Word,
    pub(super) ty: Word,
    pub(super) default: Option<Literal>,
    pub(super) specifiers: Settings,
}

impl Variable {
    /// A variable whose type is written as in Rust, such as `Vec<ObjectPtr<Actor>>`.
    pub fn new(name: &str, ty: &str) -> Self {
        Self { name: word(name), ty: word(ty), default: None, specifiers: Vec::new() }
    }

    /// Gives its first value.
    pub fn default_value(mut self, value: impl Into<Value>) -> Self {
        self.default = Some(Literal::of(&value.into()));
        self
    }

    /// Adds a specifier, such as `("save_game", true)` or `("category", "Door")`.
    pub fn specifier(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.specifiers.push((word(key), Literal::of(&value.into())));
        self
    }
}

/// From a name and a type.
impl From<(&str, &str)> for Variable {
    fn from((name, ty): (&str, &str)) -> Self {
        Self::new(name, ty)
    }
}

//! The names and the constants in definitions, each with its place in a script's text.

use std::sync::Arc;

use crate::reflect::{Kind, Type};
use crate::serial::json::Json;
use crate::serial::{LoadOptions, Redirects};
use crate::{Error, ErrorKind, Name, Position, Result, Value, ValueMut, registry};

/// The byte at which something starts in the text that it was read from, if it was read.
///
/// All offsets are equal, so definitions are equal if they say the same, however they were laid out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offset(pub Option<usize>);

impl PartialEq for Offset {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Offset {
    /// Gives `error` the line and the column of this offset in `text`.
    #[must_use]
    pub fn locate(self, error: Error, text: &str) -> Error {
        let offset = self.0.filter(|_| !text.is_empty());
        offset.map(|at| Position::in_text(text.as_bytes(), at)).into_iter().fold(error, Error::at)
    }
}

/// A name, a type or other text that is looked up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Token {
    /// What was written.
    pub text: String,
    /// Where it was written.
    pub at: Offset,
}

impl Token {
    /// Each name and path in it, if it is a type such as `Vec<ObjectPtr<Actor>>`.
    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.text.split(super::type_expr::ends_name).filter(|name| !name.is_empty())
    }
}

impl From<&str> for Token {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), at: Offset(None) }
    }
}

/// A value in the JSON form that saved files use, which it keeps until its type is known.
#[derive(Clone, Debug)]
pub struct Constant {
    json: Result<Json>,
    redirects: Option<Arc<Redirects>>,
    /// Where it was written.
    pub at: Offset,
}

impl PartialEq for Constant {
    fn eq(&self, other: &Self) -> bool {
        matches!((&self.json, &other.json), (Ok(a), Ok(b)) if a == b)
    }
}

impl Constant {
    /// A constant that was parsed from a script's text.
    #[must_use]
    pub fn parsed(json: &Json) -> Self {
        Self { json: Ok(json.clone()), redirects: None, at: Offset(Some(json.at)) }
    }

    /// The same, with its gameplay tags renamed by [a heap's redirects](crate::Heap::redirects).
    #[must_use]
    pub fn redirected(self, redirects: &Arc<Redirects>) -> Self {
        Self { redirects: Some(Arc::clone(redirects)), ..self }
    }

    /// The constant for a value.
    pub fn of(value: impl Into<Value>) -> Self {
        Self { json: Json::of(value.into().as_ref()), redirects: None, at: Offset(None) }
    }

    /// Its JSON, or an error if it was made of a value that has none, such as a handle.
    pub fn json(&self) -> Result<&Json> {
        self.json.as_ref().map_err(Error::clone)
    }

    /// Its value as a `ty`, by the rules of loading. Any loss is an error.
    pub fn to_value(&self, ty: &'static Type) -> Result<Value> {
        let mut value = Value::default_of(ty);
        self.store(value.as_mut()).map(|()| value)
    }

    /// A struct keeps the fields that are left out. An error of the kind `Unsupported` means that
    /// the constant refers to an object.
    pub(super) fn store(&self, mut into: ValueMut<'_>) -> Result<()> {
        let (json, ty) = (self.json()?, into.ty());
        // A soft reference keeps its text, and a bare name may come to mean another class.
        if let (Kind::SoftClass(_), Some(name)) = (ty.kind(), json.as_str())
            && !(name.starts_with('/') || Name::NONE == *name)
        {
            return into.set(registry().find_class(name)?);
        }
        let Err(error) = json.store(into.reborrow(), &LoadOptions::new().strict()) else {
            return self.redirects.as_ref().map_or(Ok(()), |it| it.apply_to_tags(into));
        };
        // The loader's positions count from the start of the constant, and its cures are for saves.
        let path = error.property_path().map(|path| format!("in `{path}`: ")).unwrap_or_default();
        let message = match error.message().split_once("; correct the file") {
            _ if error.kind() == ErrorKind::Unsupported => {
                "only a class's default or a whole pin can name an object; use a soft reference"
            }
            Some((cause, _)) => &format!("{cause}; give a constant that a `{ty}` can hold"),
            None => error.message(),
        };
        Err(Error::new(error.kind(), path + message))
    }
}

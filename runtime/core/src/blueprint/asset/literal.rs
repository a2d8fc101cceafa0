//! Constants, which are kept as JSON until their types are known.

use super::At;
use super::write::one_line;
use crate::reflect::{Kind, Type, type_of};
use crate::serial::json::{Json, Shape};
use crate::serial::node::key;
use crate::serial::{self, LoadOptions};
use crate::{Error, ErrorKind, Name, Result, Value, ValueMut, registry};

/// A value in the JSON form that saved files use.
#[derive(Clone, Debug)]
pub(in crate::blueprint) struct Literal {
    /// On one line. A builder keeps the error for a value that has no such form.
    json: Result<String>,
    pub(in crate::blueprint) at: At,
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.json().is_ok_and(|json| other.json().is_ok_and(|other| json == other))
    }
}

impl Literal {
    pub(super) fn read(json: &Json<'_>) -> Self {
        Self { json: Ok(one_line(json)), at: At(Some(json.at)) }
    }

    pub(super) fn of(value: &Value) -> Self {
        let json = serial::reflected_to_json(value.as_ref());
        Self { json: json.and_then(|json| Ok(one_line(&Json::parse(&json)?))), at: At::default() }
    }

    pub(in crate::blueprint) fn json(&self) -> Result<&str> {
        self.json.as_deref().map_err(Error::clone)
    }

    fn tree(&self) -> Option<Json<'_>> {
        Json::parse(self.json().ok()?).ok()
    }

    /// The string that it is.
    pub(in crate::blueprint) fn text(&self) -> Option<String> {
        self.tree()?.as_str().map(str::to_owned)
    }

    /// The path in a string or in `{"$import": ..}`.
    pub(in crate::blueprint) fn object_path(&self) -> Option<String> {
        let tree = self.tree()?;
        let path = tree.get(key::IMPORT).unwrap_or(&tree).as_str()?;
        path.starts_with('/').then(|| path.to_owned())
    }

    /// The type that it has where nothing asks for one.
    pub(in crate::blueprint) fn natural_type(&self) -> Option<&'static Type> {
        fn of(json: &Json<'_>) -> Option<&'static Type> {
            Some(match (&json.shape, json.text) {
                (Shape::String(_), _) => type_of::<String>(),
                (Shape::List(items), _) => {
                    let types = items.iter().map(of).collect::<Option<Vec<_>>>()?;
                    Type::list_of(types.iter().find(|ty| ty.is::<f64>()).or(types.first())?)
                }
                (Shape::Record(_), _) | (_, "null") => return None,
                (_, "true" | "false") => type_of::<bool>(),
                (_, number) if number.contains(['.', 'e', 'E']) => type_of::<f64>(),
                _ => type_of::<i64>(),
            })
        }
        of(&self.tree()?)
    }

    /// Stores it by the rules of loading, under which a struct keeps the fields that are left out.
    /// Any loss is an error, and one of the kind `Unsupported` means that it refers to an object.
    pub(in crate::blueprint) fn store(&self, mut into: ValueMut<'_>) -> Result<()> {
        let (json, ty) = (Json::parse(self.json()?)?, into.ty());
        // A soft reference keeps its text, and a bare name may come to mean another class.
        if let (Kind::SoftClass(_), Some(name)) = (ty.kind(), json.as_str())
            && !(name.starts_with('/') || Name::NONE == *name)
        {
            return into.set(registry().find_class(name)?);
        }
        let stored = serial::json_to_reflected(json.text, into, &LoadOptions::new().strict());
        stored.map_err(|error| {
            // The loader's positions count from the start of the constant, and its cures are for saves.
            let path = error.property_path().map(|path| format!("in `{path}`: ")).unwrap_or_default();
            let message = match error.message().split_once("; correct the file") {
                _ if error.kind() == ErrorKind::Unsupported => {
                    "only a class's default or a whole pin can name an object; use a soft reference".to_owned()
                }
                Some((cause, _)) if path.is_empty() && json.as_str().is_some() => {
                    format!("{cause}; give a constant of that type, or a link as `{{\"$from\": \"node.pin\"}}`")
                }
                Some((cause, _)) => format!("{cause}; give a constant that a `{ty}` can hold"),
                None => error.message().to_owned(),
            };
            Error::new(error.kind(), path + &message)
        })
    }

    pub(in crate::blueprint) fn to_value(&self, ty: &'static Type) -> Result<Value> {
        let mut value = Value::default_of(ty);
        self.store(value.as_mut()).map(|()| value)
    }
}

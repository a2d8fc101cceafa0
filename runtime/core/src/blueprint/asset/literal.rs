//! Constants, which are kept as JSON until their types are known.

use super::At;

use crate::reflect::{Kind, Type, type_of};
use crate::serial::json::{Json, Shape};

use crate::serial::LoadOptions;
use crate::{Error, ErrorKind, Name, Result, Value, ValueMut, registry};

/// A value in the JSON form that saved files use.
#[derive(Clone, Debug)]
pub(in crate::blueprint) struct Literal {
    /// A builder keeps the error for a value that has no such form.
    json: Result<Json>,
    pub(in crate::blueprint) at: At,
}

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        self.json().is_ok_and(|json| other.json().is_ok_and(|other| json == other))
    }
}

impl Literal {
    pub(super) fn read(json: &Json) -> Self {
        Self { json: Ok(json.clone()), at: At(Some(json.at)) }
    }

    pub(super) fn of(value: &Value) -> Self {
        Self { json: Json::of(value.as_ref()), at: At::default() }
    }

    pub(in crate::blueprint) fn json(&self) -> Result<&Json> {
        self.json.as_ref().map_err(Error::clone)
    }

    /// The string that it is.
    pub(in crate::blueprint) fn text(&self) -> Option<String> {
        self.json().ok()?.as_str().map(str::to_owned)
    }

    /// The path in a string or in `{"$import": ..}`.
    pub(in crate::blueprint) fn object_path(&self) -> Option<String> {
        let tree = self.json().ok()?;
        let path = tree.as_import().or(tree.as_str())?;
        path.starts_with('/').then(|| path.to_owned())
    }

    /// The type that it has where nothing asks for one.
    pub(in crate::blueprint) fn natural_type(&self) -> Option<&'static Type> {
        fn of(json: &Json) -> Option<&'static Type> {
            Some(match &json.shape {
                Shape::String(_) => type_of::<String>(),
                Shape::List(items) => {
                    let types = items.iter().map(of).collect::<Option<Vec<_>>>()?;
                    Type::list_of(types.iter().find(|ty| ty.is::<f64>()).or(types.first())?)
                }
                Shape::Record(_) | Shape::Null => return None,
                Shape::Bool(_) => type_of::<bool>(),
                Shape::Number(number) if number.contains(['.', 'e', 'E']) => type_of::<f64>(),
                Shape::Number(_) => type_of::<i64>(),
            })
        }
        of(self.json().ok()?)
    }

    /// Stores it by the rules of loading, under which a struct keeps the fields that are left out.
    /// Any loss is an error, and one of the kind `Unsupported` means that it refers to an object.
    pub(in crate::blueprint) fn store(&self, mut into: ValueMut<'_>) -> Result<()> {
        let (json, ty) = (self.json()?, into.ty());
        // A soft reference keeps its text, and a bare name may come to mean another class.
        if let (Kind::SoftClass(_), Some(name)) = (ty.kind(), json.as_str())
            && !(name.starts_with('/') || Name::NONE == *name)
        {
            return into.set(registry().find_class(name)?);
        }
        let stored = json.store(into, &LoadOptions::new().strict()).map(drop);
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

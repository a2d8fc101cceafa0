//! The adapter behind `#[uproperty(serde)]`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::serde_probe::Probe;
use crate::reflect::Adapter;
use crate::{Error, ErrorKind, Result};

/// Stands a value in by its JSON text. One that JSON would change cannot be saved.
pub struct SerdeAdapter;

impl<T: Serialize + DeserializeOwned + Default> Adapter<T> for SerdeAdapter {
    type Repr = String;

    fn to_repr(value: &T) -> String {
        // Not JSON, so it can be shown but never read back as some other value.
        value
            .serialize(Probe::default())
            .and_then(|()| serde_json::to_string(value))
            .unwrap_or_else(|error| format!("<{error}>"))
    }

    fn from_repr(json: String) -> Result<T> {
        serde_json::from_str(&json).map_err(|error| {
            let name = std::any::type_name::<T>();
            Error::new(
                ErrorKind::TypeMismatch,
                format!("`{json}` is not the JSON of a `{name}`: {error}"),
            )
        })
    }

    fn default_value() -> T {
        T::default()
    }

    fn check_repr(json: &String) -> Result<()> {
        let read = match json.strip_prefix('<') {
            Some(reason) => Err(Error::new(ErrorKind::DataLoss, reason.trim_end_matches('>'))),
            None => <Self as Adapter<T>>::from_repr(json.clone()).map(drop),
        };
        read.map_err(|error| {
            error.context("JSON cannot hold this value; reflect it with `with = Adapter`")
        })
    }
}

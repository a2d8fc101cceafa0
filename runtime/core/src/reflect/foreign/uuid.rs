//! `Uuid`, which stands as its usual text.

use uuid::Uuid;

use crate::reflect::{Adapter, Reflect, TypeOf, adapted};
use crate::{Error, ErrorKind, Result};

struct Hyphenated;

impl Adapter<Uuid> for Hyphenated {
    type Repr = String;
    const NAME: Option<&'static str> = Some("uuid::Uuid");

    fn to_repr(id: &Uuid) -> String {
        id.to_string()
    }

    fn from_repr(text: String) -> Result<Uuid> {
        text.parse().map_err(|_| {
            let message =
                format!("`{text}` is not a GUID; write 32 hex digits, with or without hyphens");
            Error::new(ErrorKind::Syntax, message)
        })
    }

    fn default_value() -> Uuid {
        Uuid::nil()
    }
}

impl Reflect for Uuid {
    const TYPE: TypeOf<Self> = adapted::<Self, Hyphenated>();
}

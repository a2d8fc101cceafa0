//! `Uuid`, which stands as its usual text.

use uuid::Uuid;

use crate::reflect::{Adapter, Reflect, TypeOf, adapted_type};
use crate::{Error, ErrorKind, Result};

struct Hyphenated;

impl Adapter<Uuid> for Hyphenated {
    type Repr = String;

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
    // SAFETY: an adapted type has the layout and operations of its first parameter.
    const TYPE: TypeOf<Self> = unsafe { TypeOf::new(adapted_type::<Self, Hyphenated>()) };
}

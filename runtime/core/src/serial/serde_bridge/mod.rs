//! Reflected values in serde's formats.

mod read;
mod write;

use serde::de::DeserializeSeed;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::reflect::{Property, Reflect, ValueMut, ValueRef, default_of};

/// Makes any reflected plain value `Serialize` and `Deserialize`, for RON, TOML and the like.
///
/// Structs and enums have the shapes that serde's derives would give them, with inherited fields
/// first and `transient` ones left out. Names and text are strings. An instanced struct is an
/// optional map with one entry, from the path of its type to its payload. A missing field keeps
/// its default, except that a missing option is `None`; an unknown field is an error. So is a
/// reference to an object, unless it is null or soft.
///
/// To write a value without giving it up, serialize a [`ValueRef`] of it.
///
/// ```
/// use uobject::prelude::*;
/// use uobject::serial::Serde;
///
/// #[ustruct]
/// struct Volume {
///     #[uproperty]
///     music: u8,
/// }
///
/// let Serde(volume): Serde<Volume> = toml::from_str("music = 7")?;
/// assert_eq!(toml::to_string(&Serde(volume))?, "music = 7\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Serde<T>(pub T);

impl<T: Reflect> Serialize for Serde<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ValueRef::new(&self.0).serialize(serializer)
    }
}

impl<'de, T: Reflect> Deserialize<'de> for Serde<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut value = default_of::<T>();
        read::InPlace(ValueMut::new(&mut value)).deserialize(deserializer).map(|()| Self(value))
    }
}

/// Which of serde's forms the fields of a struct or a variant have.
enum SerdeForm {
    Newtype,
    Tuple(usize),
    Named(usize),
}

impl SerdeForm {
    fn of(fields: &[Property]) -> Self {
        let is_unnamed = |field: &Property| field.name().starts_with(|c: char| c.is_ascii_digit());
        match kept(fields).count() {
            count if fields.is_empty() || !fields.iter().all(is_unnamed) => Self::Named(count),
            1 => Self::Newtype,
            count => Self::Tuple(count),
        }
    }
}

fn is_kept(field: &Property) -> bool {
    !field.flags().contains(crate::PropertyFlags::TRANSIENT)
}

fn kept(fields: &[Property]) -> impl Iterator<Item = &Property> {
    fields.iter().filter(|field| is_kept(field))
}

/// Whether a string holds [`Text`](crate::Text) in Unreal's syntax, which can carry its identity.
fn is_text_literal(text: &str) -> bool {
    ["NSLOCTEXT(", "INVTEXT(", "LOCTABLE(", "\""].iter().any(|start| text.starts_with(start))
}

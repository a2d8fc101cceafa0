//! Reflection for the types of other crates.

#[cfg(feature = "bitflags")]
mod bitflags;
#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "indexmap")]
mod indexmap;
#[cfg(feature = "saving")]
mod serde;
#[cfg(feature = "saving")]
mod serde_probe;
#[cfg(feature = "smallvec")]
mod smallvec;
#[cfg(feature = "uuid")]
mod uuid;

#[cfg(feature = "bitflags")]
pub use self::bitflags::{BitFlags, FlagsName};
#[cfg(feature = "saving")]
pub use self::serde::SerdeAdapter;
#[cfg(feature = "smallvec")]
pub(super) use self::smallvec::small_vec_type;

//! Reflection for the types of other crates.

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "saving")]
mod serde;
#[cfg(feature = "saving")]
mod serde_probe;
#[cfg(feature = "uuid")]
mod uuid;

#[cfg(feature = "saving")]
pub use self::serde::SerdeAdapter;

//! Reflection for the types of other crates.

#[cfg(feature = "glam")]
mod glam;
mod serde;
mod serde_probe;
#[cfg(feature = "uuid")]
mod uuid;

pub use self::serde::SerdeAdapter;

//! Reflection for the types of other crates.

#[cfg(feature = "glam")]
mod glam;
mod serde;
#[cfg(feature = "uuid")]
mod uuid;

pub use self::serde::SerdeAdapter;

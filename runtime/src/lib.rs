//! Unreal's object model for Rust.

//! The attribute macros of `uobject`.

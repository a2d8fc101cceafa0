//! Integration tests, one module a topic.
mod calls;
mod declarations;
mod reflection;

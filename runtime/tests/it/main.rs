//! Integration tests, one module a topic.
mod declarations;
mod reflection;

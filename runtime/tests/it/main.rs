//! Integration tests, one module a topic.
mod calls;
mod collector;
mod declarations;
mod reflection;

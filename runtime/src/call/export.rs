//! The registry as JSON.

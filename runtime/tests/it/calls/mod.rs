//! Functions, delegates, interfaces and worlds.

#[cfg(feature = "script")]
mod builder;
mod by_name;
mod closures;
mod console;
mod context;
mod delegates;
mod dispatch;
#[cfg(feature = "script")]
mod hooks;
mod interfaces;
mod many_listeners;
mod null;
mod pins;
mod scripts;
mod world;
mod world_limits;
mod world_members;
mod world_panics;
mod world_random;
mod world_restored;

/// Checks that `result` is an error whose text has each of `parts`.
#[track_caller]
fn assert_error<T: std::fmt::Debug>(result: uobject::Result<T>, parts: &[&str]) {
    let text = result.unwrap_err().to_string();
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in: {text}");
    }
}

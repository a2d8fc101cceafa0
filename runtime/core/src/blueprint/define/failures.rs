//! Blueprints that have failed to register.
//!
//! An attempt makes types, which are never freed. So one that could only fail as before, such as
//! each poll of a file with a typo, is answered from here.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use once_cell::sync::Lazy;

use crate::blueprint::Blueprint;
use crate::{Error, Result};

/// How many failed versions of one package are remembered.
const MOST_VERSIONS: usize = 8;

#[derive(Default)]
struct Failures {
    /// Oldest first.
    by_package: HashMap<String, Vec<(Blueprint, Error)>>,
    /// How many Blueprints have registered. Each may bring a type that a failed one lacked.
    successes: u64,
}

fn failures() -> MutexGuard<'static, Failures> {
    static FAILURES: Lazy<Mutex<Failures>> = Lazy::new(Mutex::default);
    FAILURES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The error that `blueprint` has given, if nothing has changed since; or else what `register` gives.
pub(super) fn unless_known<T>(
    blueprint: &Blueprint,
    register: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let successes = {
        let known = failures();
        let mut versions = known.by_package.get(blueprint.package()).into_iter().flatten();
        let is_same = |old: &Blueprint| old.source.is_same(&blueprint.source) && old == blueprint;
        if let Some((_, error)) = versions.find(|(old, _)| is_same(old)) {
            return Err(error.clone());
        }
        known.successes
    };
    let result = register();
    let mut known = failures();
    match &result {
        Ok(_) => *known = Failures { successes: known.successes + 1, ..Failures::default() },
        Err(error) if known.successes == successes => {
            let versions = known.by_package.entry(blueprint.package().to_owned()).or_default();
            versions.drain(..versions.len().saturating_sub(MOST_VERSIONS - 1));
            versions.push((blueprint.clone(), error.clone()));
        }
        Err(_) => {}
    }
    result
}

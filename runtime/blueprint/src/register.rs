//! Registers a Blueprint, and remembers those that have failed.
//!
//! An attempt makes types, which are never freed. So one that could only fail as before, such as
//! each poll of a file with a typo, is answered from memory.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use uobject_core::script::{Faults, Registered};
use uobject_core::{Error, Result};

use crate::document::Blueprint;

/// How many failed versions of one package are remembered.
const MAX_VERSIONS: usize = 8;

struct Failure {
    blueprint: Blueprint,
    error: Error,
    /// [`Registered::total`] at the time. Each later package may bring a type that this one lacked.
    registered: u64,
}

/// By package, oldest first.
static FAILURES: Mutex<BTreeMap<String, Vec<Failure>>> = Mutex::new(BTreeMap::new());

impl Blueprint {
    /// Checks the Blueprint against the program, compiles its graphs, and adds its types to the
    /// [`registry`](uobject_core::registry), for every heap.
    ///
    /// Registering a type's path again makes a new type, which look-ups and loads then find.
    /// Existing objects and subclasses keep the old one. No type is ever freed.
    ///
    /// # Errors
    ///
    /// [`Error::faults`] lists the first 50 faults, each by its class, function, node and pin, and by its
    /// line if the Blueprint was read from JSON. Then nothing is registered.
    pub fn register(&self) -> Result<Registered> {
        let failures = || FAILURES.lock().unwrap_or_else(PoisonError::into_inner);
        let (package, registered) = (self.package(), Registered::total());
        let is_same = |old: &&Failure| {
            let Failure { blueprint: it, .. } = old;
            old.registered == registered
                && it.file == self.file
                && it.text == self.text
                && it == self
        };
        if let Some(old) = failures().get(package).into_iter().flatten().find(is_same) {
            return Err(old.error.clone());
        }
        let faults = Faults::new(&self.text, self.file.as_deref());
        let result = self.types.register_script("Blueprint", faults);
        result.inspect(|_| drop(failures().remove(package))).inspect_err(|error| {
            let mut failures = failures();
            let versions = failures.entry(package.to_owned()).or_default();
            versions.drain(..versions.len().saturating_sub(MAX_VERSIONS - 1));
            versions.push(Failure { blueprint: self.clone(), error: error.clone(), registered });
        })
    }
}

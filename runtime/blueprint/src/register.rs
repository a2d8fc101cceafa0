//! Registers a Blueprint, and remembers those that have failed.
//!
//! An attempt makes types, which are never freed. So one that could only fail as before, such as
//! each poll of a file with a typo, is answered from memory.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use uobject_core::script::{Faults, Registered};
use uobject_core::{Error, Result};

use crate::document::Blueprint;

/// How many failed versions of one package are remembered.
const MOST_VERSIONS: usize = 8;

#[derive(Default)]
struct Failures {
    /// Oldest first.
    by_package: BTreeMap<String, Vec<(Blueprint, Error)>>,
    /// The [`Registered::total`] when these failed. Each later package may bring a type that they lacked.
    registered: u64,
}

/// The failures since the last package of any language was registered.
fn failures() -> MutexGuard<'static, Failures> {
    static FAILURES: Mutex<Failures> =
        Mutex::new(Failures { by_package: BTreeMap::new(), registered: 0 });
    let mut failures = FAILURES.lock().unwrap_or_else(PoisonError::into_inner);
    let registered = Registered::total();
    if failures.registered != registered {
        *failures = Failures { registered, ..Failures::default() };
    }
    failures
}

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
        let before = {
            let known = failures();
            let mut versions = known.by_package.get(self.package()).into_iter().flatten();
            let is_same =
                |old: &Self| old.file == self.file && old.text == self.text && old == self;
            if let Some((_, error)) = versions.find(|(old, _)| is_same(old)) {
                return Err(error.clone());
            }
            known.registered
        };
        let faults = Faults::new(&self.text, self.file.as_deref());
        self.types.register_script("Blueprint", faults).inspect_err(|error| {
            let mut known = failures();
            if known.registered == before {
                let versions = known.by_package.entry(self.package().to_owned()).or_default();
                versions.drain(..versions.len().saturating_sub(MOST_VERSIONS - 1));
                versions.push((self.clone(), error.clone()));
            }
        })
    }
}

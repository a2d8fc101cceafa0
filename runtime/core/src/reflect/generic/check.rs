//! The rules of a generic declaration whose answers depend on the arguments.
//!
//! A generic constant may not read the static that describes a type, so these wait for start-up.

use std::panic::catch_unwind;

use super::Instance;
use crate::reflect::{Reflect, StrongHandles, type_of};

/// What is wrong with one instance.
#[derive(Default)]
pub struct Faults(Vec<String>);

impl Faults {
    /// Adds a fault of `field`, unless it `is_met`. In `wording`, `{T}` stands for `ty`.
    pub fn require(
        &mut self,
        is_met: bool,
        field: &str,
        wording: &str,
        ty: &dyn std::fmt::Display,
    ) {
        if !is_met {
            self.0.push(format!("`{field}`: {}", wording.replace("{T}", &ty.to_string())));
        }
    }

    /// Whether a `Field`, whose type is written with `T`, may own a `T` that holds a strong
    /// reference. One that is smaller and has no destructor, such as a typed id, cannot.
    #[must_use]
    pub fn holds_through<Field, T: Reflect>() -> bool {
        (std::mem::needs_drop::<Field>() || size_of::<Field>() >= size_of::<T>())
            && type_of::<T>().can_hold::<StrongHandles>()
    }
}

impl Instance {
    /// Each rule that it breaks.
    pub(in crate::reflect) fn faults(&self) -> Vec<String> {
        let check = self.source.check;
        // The rules that the compiler evaluates for plain types fail by a panic.
        let found = catch_unwind(|| {
            let mut found = Faults::default();
            check(&mut found);
            found.0
        });
        found.unwrap_or_else(|panic| match panic.downcast() {
            Ok(message) => vec![*message],
            Err(panic) => std::panic::resume_unwind(panic),
        })
    }
}

//! The start-up check of `get_options` on a struct's field.
//!
//! The function is one of whichever object holds the struct, so no macro can look for it.

use crate::reflect::validate::Rule;
use crate::reflect::{Registry, Struct};
use crate::{Error, ErrorKind};

crate::__submit!(Rule(holders_offer_options));

fn holders_offer_options(registry: &Registry, faults: &mut Vec<Error>) {
    for structure in registry.structs() {
        for property in structure.own_properties() {
            let Some(function) = property.meta().text("get_options") else { continue };
            let is_it = |other: &'static Struct| other.is_a(structure);
            for class in registry.classes() {
                let mut held = class.own_properties().iter().map(|held| held.ty());
                if class.function(function).is_none()
                    && held.any(|ty| ty.contains(|part| part.as_struct().is_some_and(is_it)))
                {
                    let place = class.location().map(|at| format!(" ({at})")).unwrap_or_default();
                    let message = format!(
                        "`{structure}.{}` gets its options from `{function}`, which its holder `{class}`{place} \
                         lacks; add a `#[ufunction]` of that name to `{class}`",
                        property.name()
                    );
                    faults.push(Error::new(ErrorKind::InvalidDeclaration, message));
                }
            }
        }
    }
}

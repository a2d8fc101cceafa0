//! Every specifier and meta key. The macros, Blueprints and `docs/specifiers.md` all come from here.
//!
//! After changing a row, run `UPDATE_DOCS=1 cargo test -p uobject-specifiers` to rewrite that page.

mod functions;
mod properties;
mod types;

use crate::{Spec, Target};

/// The effect of a specifier that is checked and can be read at run time, but that nothing acts on.
const RECORDED: &str = "";

/// Writes rows as `place name [targets] form effect;`, one a line. If Blueprints take the specifier,
/// `+ [targets]` after the first list says on which of their items.
macro_rules! rows {
    ($(
        $place:ident $name:literal [$($target:ident)*] $(+ [$($blueprint:ident)+])?
        $form:ident $effect:expr;
    )*) => {
        pub(super) static ROWS: &[crate::Spec] = &[$(crate::Spec {
            name: $name,
            targets: &[$(crate::Target::$target),*],
            blueprint_targets: &[$($(crate::Target::$blueprint),+)?],
            place: crate::Placement::$place,
            form: crate::Form::$form,
            is_recorded_only: $effect.is_empty(),
            #[cfg(test)]
            effect: $effect,
        }),*];
    };
}
use rows;

/// Every row.
pub fn all() -> impl Iterator<Item = &'static Spec> + Clone {
    properties::ROWS.iter().chain(types::ROWS).chain(functions::ROWS)
}

/// The rows that a Rust item takes.
pub fn of(target: Target) -> impl Iterator<Item = &'static Spec> {
    all().filter(move |spec| spec.targets.contains(&target))
}

/// The rows that an item of a Blueprint takes.
pub fn of_blueprint(target: Target) -> impl Iterator<Item = &'static Spec> + Clone {
    all().filter(move |spec| spec.blueprint_targets.contains(&target))
}

/// The row called `name` among those that a Rust item takes.
pub fn find(name: &str, target: Target) -> Option<&'static Spec> {
    // Plain loops: this runs for every specifier, and macros are built without optimisation.
    for rows in [properties::ROWS, types::ROWS, functions::ROWS] {
        let mut index = 0;
        while index < rows.len() {
            let spec = &rows[index];
            if spec.name.len() == name.len() && spec.name == name && spec.targets.contains(&target)
            {
                return Some(spec);
            }
            index += 1;
        }
    }
    None
}

//! Every specifier and meta key. Parsing, suggestions and `docs/specifiers.md` all come from here.
//!
//! After changing a row, run `UPDATE_DOCS=1 cargo test -p uobject-macros` to rewrite that page.

mod functions;
mod properties;
mod types;

use super::spec::{Form, Place, Spec, Target};

/// The effect of a specifier that is checked and can be read at run time, but that nothing acts on.
const RECORDED: &str = "";

const fn row(
    place: Place,
    name: &'static str,
    targets: &'static [Target],
    form: Form,
    effect: &'static str,
) -> Spec {
    let effect = if effect.is_empty() { None } else { Some(effect) };
    Spec { name, targets, place, form, effect }
}

/// Writes rows as `place name targets form effect;`, one a line.
macro_rules! rows {
    ($($place:ident $name:literal [$($target:ident)+] $form:ident $effect:expr;)*) => {
        pub(super) static ROWS: &[super::Spec] = &[$(super::row(
            super::Place::$place,
            $name,
            &[$(super::Target::$target),+],
            super::Form::$form,
            $effect,
        )),*];
    };
}
use rows;

pub(super) fn all() -> impl Iterator<Item = &'static Spec> {
    properties::ROWS.iter().chain(types::ROWS).chain(functions::ROWS)
}

pub(super) fn of(target: Target) -> impl Iterator<Item = &'static Spec> {
    all().filter(move |spec| spec.targets.contains(&target))
}

pub(super) fn find(name: &str, target: Target) -> Option<&'static Spec> {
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

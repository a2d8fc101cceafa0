//! Which rows a search leaves.

use uobject::edit::{Category, Field};
use uobject::prelude::*;

/// The search looks into this many elements of a container, and no further.
const SEARCHED_ELEMENTS: usize = 50;

/// The words that a row must have, in lower case. With none, every row matches.
#[derive(Clone, Default)]
pub(super) struct Search(Vec<String>);

impl Search {
    pub(super) fn new(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.0.is_empty() || {
            let text = text.to_lowercase();
            self.0.iter().all(|word| text.contains(word))
        }
    }

    pub(super) fn matches_field(&self, field: &Field) -> bool {
        self.0.is_empty() || {
            let name = field.property().map_or("", Property::name);
            self.matches(&format!("{} {name}", field.label()))
        }
    }

    /// Whether the field, or anything below it, matches.
    pub(super) fn finds_in(&self, heap: &Heap, field: &Field) -> bool {
        let is_in = |below: Field| self.finds_in(heap, &below);
        let count = field.count(heap).unwrap_or(0);
        let keys = || if count <= SEARCHED_ELEMENTS { field.keys(heap) } else { Vec::new() };
        self.matches_field(field)
            || field.content(heap).is_some_and(is_in)
            || field.children(heap).into_iter().any(is_in)
            || (0..count.min(SEARCHED_ELEMENTS)).filter_map(|at| field.element(heap, at)).any(is_in)
            || keys().iter().filter_map(|key| field.entry(heap, key)).any(is_in)
    }

    pub(super) fn finds_in_category(&self, heap: &Heap, category: &Category) -> bool {
        self.matches(&category.name)
            || category.fields.iter().any(|field| self.finds_in(heap, field))
            || category.buttons.iter().any(|function| self.matches(&function.display_name()))
            || category.categories.iter().any(|inner| self.finds_in_category(heap, inner))
    }

    pub(super) fn is_active(&self) -> bool {
        !self.0.is_empty()
    }
}

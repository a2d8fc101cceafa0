//! One field across all the objects that are selected.

use std::iter::successors;

use uobject::Result;
use uobject::edit::{Access, Field};
use uobject::prelude::*;

#[derive(Clone)]
pub(crate) struct Shown {
    pub(crate) first: Field,
    others: Vec<Field>,
}

impl Shown {
    pub(crate) fn new(first: Field, others: Vec<Field>) -> Self {
        Self { first, others }
    }

    pub(crate) fn one(field: Field) -> Self {
        Self::new(field, Vec::new())
    }

    /// `field`, which lies below the first of these, if every other object shows it too.
    pub(crate) fn below(&self, heap: &Heap, field: Field) -> Option<Self> {
        let others = self.others.iter().map(|other| field.on(heap, other.root()));
        let shown = Self { others: others.collect::<Option<_>>()?, first: field };
        (shown.access() != Access::Hidden).then_some(shown)
    }

    pub(crate) fn content(&self, heap: &Heap) -> Option<Self> {
        self.below(heap, self.first.content(heap)?)
    }

    /// What is behind every option, payload, stand-in and inline reference.
    pub(crate) fn innermost(&self, heap: &Heap) -> Self {
        self.content(heap).map_or_else(|| self.clone(), |content| content.innermost(heap))
    }

    pub(crate) fn children(&self, heap: &Heap) -> Vec<Self> {
        self.first.children(heap).into_iter().filter_map(|child| self.below(heap, child)).collect()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Field> {
        std::iter::once(&self.first).chain(&self.others)
    }

    pub(crate) fn access(&self) -> Access {
        self.others.iter().map(Field::access).fold(self.first.access(), Access::max)
    }

    pub(crate) fn is_editable(&self) -> bool {
        self.access() == Access::Editable
    }

    /// The number of elements that every object has.
    pub(crate) fn count(&self, heap: &Heap) -> Option<usize> {
        self.all().map(|field| field.count(heap)).min()?
    }

    pub(crate) fn is_mixed(&self, heap: &Heap) -> bool {
        self.others.iter().any(|other| !self.first.is_like(heap, other))
    }

    pub(crate) fn differs_in<T: PartialEq>(&self, aspect: impl Fn(&Field) -> T) -> bool {
        self.others.iter().any(|other| aspect(other) != aspect(&self.first))
    }

    /// Gives each object its own of `edits`, or changes none.
    pub(crate) fn edit(&self, heap: &mut Heap, edits: &[Edit], is_drag: bool) -> Result<()> {
        let label = edits[0].label(&self.first);
        // A template goes before its instances, so that it shows which of them its edit has reached.
        let mut fields: Vec<_> = self.all().zip(edits).collect();
        fields.sort_by_cached_key(|(field, _)| {
            let archetypes =
                successors(Some(field.root()), |&id| heap.archetype_of(id).map(Into::into));
            archetypes.count()
        });
        let on_all = |heap: &mut Heap| {
            let values = |heap: &Heap, field: &Field| heap.object(field.object()).map(Value::from);
            let before = |&(field, edit): &(&Field, &Edit)| {
                (fields.len() > 1 && adds_up(edit)).then(|| values(heap, field))
            };
            let before = Vec::from_iter(fields.iter().map(before));
            for (&(field, edit), before) in fields.iter().zip(before) {
                if before.is_none_or(|before| before == values(heap, field)) {
                    field.edit(heap, edit.clone())?;
                }
            }
            Ok(())
        };
        if is_drag {
            heap.transact_merging(label, (self.first.root(), self.first.path().to_string()), on_all)
        } else {
            heap.transact(label, on_all)
        }
    }
}

/// Whether making the edit twice does more than making it once.
fn adds_up(edit: &Edit) -> bool {
    use Edit::{Add, Duplicate, Insert, MoveTo, Push, Remove, SetKey};
    matches!(edit, Add | Insert(_) | Push(_) | Remove | Duplicate | MoveTo(_) | SetKey(_))
}

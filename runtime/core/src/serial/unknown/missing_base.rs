//! The link of an object whose template a load did not find, which the next save writes back.

use std::sync::Arc;

use super::Unknown;
use crate::heap::{Heap, ListOverride, Override};
use crate::reflect::{ObjectId, Property, Value};

/// Meanwhile the object has the values of its class, and its overrides.
pub(crate) struct MissingBase {
    /// It has its template, and the missing one is further up.
    pub(crate) is_linked: bool,
    /// `None` for a child that stands for one in the missing base of its Outer.
    pub(crate) path: Option<Box<str>>,
    pub(crate) own_class: bool,
    pub(crate) has_fallback: bool,
    /// The overrides in the file. Without the base, the values cannot show all that these say.
    pub(crate) saved: Vec<Override>,
    /// What the object had after the load, to tell what has changed since.
    pub(crate) loaded: (Value, Vec<Override>),
}

fn under<'a>(
    all: &'a [Override],
    property: &'static Property,
) -> impl Iterator<Item = &'a Override> {
    all.iter().filter(move |it| it.overlaps(&[property]))
}

impl MissingBase {
    /// The overrides to write: those of the file, where the object has not changed.
    pub(crate) fn overrides(&self, heap: &Heap, id: ObjectId) -> Vec<Override> {
        let (now, (values, marks), mut all) = (heap.overrides_of(id), &self.loaded, Vec::new());
        for (property, old) in values.as_ref().as_struct().into_iter().flat_map(|it| it.fields()) {
            if heap.value_at(id, &[property]) == Some(old.unboxed())
                && under(heap.marks_of(id), property).eq(under(marks, property))
            {
                all.extend(under(&self.saved, property).cloned());
            } else if heap.value_at(id, &[property]).is_some() && !property.is_copied() {
                all.push(Override::whole(&[property]));
            } else {
                all.extend(under(&now, property).map(|it| self.with_saved_places(it)));
            }
        }
        all
    }

    /// Gives a changed list back what the file said of the inherited elements.
    fn with_saved_places(&self, now: &Override) -> Override {
        let saved =
            self.saved.iter().find(|it| it.overlaps(&now.path)).and_then(|it| it.list.as_ref());
        let Some((saved, list)) = saved.zip(now.list.as_ref()) else { return now.clone() };
        let places = foldhash::HashMap::from_iter(saved.added.iter().copied());
        let added = list.added.iter().map(|&(id, _)| (id, places.get(&id).copied().flatten()));
        let list = ListOverride { added: added.collect(), ..saved.clone() };
        Override { path: now.path.clone(), list: Some(list) }
    }
}

impl Heap {
    /// It ends when the object, or the template that lacked one, is given a template.
    pub(crate) fn missing_base(&self, id: ObjectId) -> Option<&MissingBase> {
        let stored = |id| self.unknown(id)?.missing_base.as_deref();
        let missing = stored(id)?;
        match self.template_of(id).filter(|&template| !self.is_unlisted(template)) {
            Some(template) => stored(template).and(Some(missing)).filter(|it| it.is_linked),
            None => Some(missing).filter(|it| !it.is_linked),
        }
    }

    pub(crate) fn set_missing_base(&mut self, id: ObjectId, missing: MissingBase) {
        self.change_unknown(id, |it: &mut Unknown| it.missing_base = Some(Arc::new(missing)));
    }
}

//! Giving an object that a load has linked to its template the unknown data of what it inherits.
//!
//! Its own file leaves that out. But a value that it overrides later, a save game and a copy that is
//! saved in full all need it.

use foldhash::HashMap;

use super::parts::{field_of, with_content};
use super::{Fields, Unknown, Unplaced};
use crate::error::Result;
use crate::heap::{Attachment, CopyMap, Heap, ListOverride, Override, Purpose, inline_elements};
use crate::reflect::{Hold, Object, ObjectId, ObjectPtr, Property, ValueMut, ValueRef};

/// Takes out of `fields`, which are of `base`, what `own` does not inherit. Both are at the first
/// `depth` properties of each of `overrides`.
fn keep_inherited(
    fields: &mut Fields,
    (base, own): (ValueRef<'_>, ValueRef<'_>),
    overrides: &[&Override],
    depth: usize,
) {
    fields.parts.retain_mut(|(property, part)| {
        let Some((base, own)) = field_of(base, property).zip(field_of(own, property)) else {
            return false;
        };
        let is_here = |it: &&Override| it.path[depth].name() == property.name();
        let inside = Vec::from_iter(overrides.iter().copied().filter(is_here));
        let whole = inside.iter().find(|it| it.path.len() == depth + 1);
        match (whole, &mut *part) {
            _ if !property.is_copied() => return false,
            _ if inside.is_empty() => {}
            // The nulls that a list of inline objects inherits come before its own.
            (Some(Override { list: Some(_), .. }), Unplaced::Elements(list)) => {
                let nulls = |list| {
                    let elements = inline_elements(list, true).into_iter().flatten().enumerate();
                    elements.filter(|(_, id)| id.is_null()).map(|(at, _)| at)
                };
                let places: HashMap<_, _> = nulls(base).zip(nulls(own)).collect();
                list.parts.retain_mut(|(at, _)| places.get(at).map(|&own| *at = own).is_some());
            }
            (None, Unplaced::Fields(inner)) => with_content(base, |base| {
                with_content(own, |own| keep_inherited(inner, (base, own), &inside, depth + 1));
            }),
            _ => return false,
        }
        !part.is_empty()
    });
}

/// The file has only the added elements of the list at `path`, and `list` has the inherited ones too.
fn renumber(unplaced: &mut Unplaced, path: &[&Property], added: &ListOverride, list: ValueRef<'_>) {
    match (&mut *unplaced, path) {
        (Unplaced::Fields(fields), [first, rest @ ..]) => {
            let parts = fields.parts.iter_mut().filter(|it| it.0.name() == first.name());
            parts.for_each(|(_, part)| renumber(part, rest, added, list));
        }
        (Unplaced::Elements(elements), []) => {
            // Of several nulls, the last are the object's own.
            let mut all = inline_elements(list, true).unwrap_or_default().into_iter().enumerate();
            let place = |it: &(ObjectId, _)| all.rfind(|&(_, id)| id == it.0).map(|(at, _)| at);
            let mut places = Vec::from_iter(added.added.iter().rev().map(place));
            places.reverse();
            for (at, _) in &mut elements.parts {
                *at = places.get(*at).copied().flatten().unwrap_or(*at);
            }
            unplaced.remember(list);
        }
        _ => {}
    }
}

impl Heap {
    /// Moves the unknown data of added elements to where those are among the inherited ones.
    fn renumber_added(&mut self, id: ObjectId) {
        let Some(mut unplaced) = self.unknown(id).and_then(|it| it.unplaced.clone()) else {
            return;
        };
        for Override { path, list } in self.marks_of(id) {
            if let Some((added, list)) = list.as_ref().zip(self.value_at(id, path)) {
                renumber(&mut unplaced, path, added, list);
            }
        }
        self.change_unknown(id, |own| own.unplaced = Some(unplaced));
    }

    /// Comes after [`inherit`](Self::inherit). Returns the new objects, on which no hook has run.
    pub(crate) fn inherit_unknown(&mut self, id: ObjectId) -> Result<Vec<ObjectId>> {
        self.renumber_added(id);
        let Some((base, mut unknown)) = self.inheritable_unknown(id) else { return Ok(Vec::new()) };
        let mut sources = Vec::new();
        unknown.for_each_handle(&mut |id, hold| sources.push((id, hold)));
        let owned = sources.iter().filter(|(_, hold)| *hold != Hold::Weak);
        let mut owned = Vec::from_iter(owned.map(|&(id, _)| ObjectPtr::<Object>::from(id)));
        let mut map = CopyMap::between(self, base, id);
        let made = self.copy_objects_of(
            ValueMut::new(&mut owned),
            false,
            id,
            Purpose::Instance,
            &mut map,
        )?;
        // The file has a stand-in of its own for an inherited child that overrides something.
        for (source, _) in sources.into_iter().filter(|it| it.1 != Hold::Weak) {
            if let Some(copy) =
                map.copy_of(self, source).filter(|&it| it != source && self.is_stand_in(it))
            {
                self.set_template(copy, source);
            }
        }
        unknown.remap(true, &|source| map.copy_of(self, source).unwrap_or(source));
        if let Some((mut inherited, values)) = unknown.unplaced.zip(self.object(id)) {
            inherited.remember(values);
            self.change_unknown(id, |own| match &mut own.unplaced {
                Some(own) => own.merge(inherited),
                None => own.unplaced = Some(inherited),
            });
        }
        Ok(made.iter().map(|it| it.copy).collect())
    }

    /// The template of the object, and what that has for it.
    fn inheritable_unknown(&self, id: ObjectId) -> Option<(ObjectId, Unknown)> {
        let base = self.template_of(id)?;
        let (unknown, values) = (self.unknown(base)?, (self.object(base)?, self.object(id)?));
        let Unplaced::Fields(mut fields) = unknown.current(values.0, &mut 0).unplaced? else {
            return None;
        };
        keep_inherited(&mut fields, values, &Vec::from_iter(self.marks_of(id)), 0);
        let unplaced = Some(Unplaced::Fields(fields)).filter(|it| !it.is_empty());
        unplaced.is_some().then(|| (base, Unknown { unplaced, ..Unknown::default() }))
    }
}

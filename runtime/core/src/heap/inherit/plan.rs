//! Making another instance of a template that has not changed, without searching it for what it owns.
//!
//! A plan has only the shape of the template. The values are copied from its objects each time.

use std::sync::Arc;

use foldhash::HashMap;

use super::link::NewLink;
use crate::heap::instancing::{Copied, Instancing, Purpose};
use crate::heap::{CopyMap, Extension, Heap, SubobjectKey};
use crate::reflect::{Class, Copying, Duplicator, Hold, ObjectId, Type, TypeSet, Value};
use crate::{Name, Result};

#[derive(Default)]
struct Plans(HashMap<ObjectId, Arc<Plan>>);

impl Extension for Plans {
    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|Self(plans), heap| plans.retain(|&template, _| heap.exists(template)));
    }
}

struct Plan {
    /// The template, then what it owns. Each comes after its Outer.
    parts: Vec<Part>,
    positions: HashMap<ObjectId, usize>,
    /// It holds while no template has been edited, and none of its objects has been written.
    edits: u64,
}

struct Part {
    source: ObjectId,
    class: &'static Class,
    duplicator: Duplicator,
    outer: usize,
    name: Option<Name>,
    key: SubobjectKey,
    link: NewLink,
    /// It takes some values from its class default object.
    needs_defaults: bool,
    has_references: bool,
}

/// The types of which a copy may lack a field.
struct NotAllCopied;

impl TypeSet for NotAllCopied {
    fn has(ty: &Type) -> bool {
        ty.as_struct().is_some_and(|it| !it.properties().iter().all(|field| field.is_copied()))
    }
}

/// Frees the copies, unless they are taken.
struct Unfinished<'h>(&'h mut Heap, Vec<Copied>);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.1.iter().rev().for_each(|it| self.0.discard(it.copy));
    }
}

impl Heap {
    /// Copies `source` as an object of `class`, with all that it owns. No hook runs.
    ///
    /// The copy of `source` comes first. The others may be left out if none needs initializing.
    pub(in crate::heap) fn instantiate(
        &mut self,
        source: ObjectId,
        class: &'static Class,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<Vec<Copied>> {
        let is_repeat =
            self.links.templates.contains_key(&source) && self.class_of(source) == class;
        let plan = is_repeat.then(|| self.extension::<Plans>()?.0.get(&source).cloned()).flatten();
        if let Some(plan) = plan.filter(|it| self.is_current(it))
            && let Some(made) = self.follow_plan(&plan, outer, name)?
        {
            return Ok(made);
        }
        let made = Instancing::new(self, Purpose::Instance, &mut CopyMap::default())
            .copy_one(source, class, outer, name)?;
        if is_repeat && let Some(plan) = self.plan_of(&made) {
            self.extension_mut::<Plans>().0.insert(source, Arc::new(plan));
        }
        Ok(made)
    }

    fn is_current(&self, plan: &Plan) -> bool {
        plan.edits == self.links.edits
            && plan.parts.iter().all(|it| it.link.is_current() && self.is_valid(it.source))
    }

    /// `None` unless the copies have the Outers and the keys of their sources, as nearly all do.
    fn plan_of(&mut self, made: &[Copied]) -> Option<Plan> {
        let positions: HashMap<_, _> = made.iter().map(|it| it.source).zip(0..).collect();
        let mut parts = Vec::with_capacity(made.len());
        for (at, &Copied { source, copy }) in made.iter().enumerate() {
            let outer = if at == 0 { 0 } else { *positions.get(&self.raw_outer(source))? };
            let (class, key) = (self.resolve(source)?, self.raw_key(source));
            let is_in_place = self.raw_outer(copy) == made[outer].copy && self.raw_key(copy) == key;
            if (at > 0 && !is_in_place)
                || self.is_unlisted(source)
                || self.attachment(source).is_some()
            {
                return None;
            }
            let (mut has_handles, mut has_paths) = (false, false);
            self.object(source)?
                .for_each_reference(&mut |id, _| has_handles |= !id.is_null(), &mut |path| {
                    has_paths |= path != Name::NONE
                });
            let needs_defaults = class.ty().can_hold::<NotAllCopied>();
            let has_references =
                has_handles || has_paths || (needs_defaults && class.ty().can_refer_to_objects());
            let (name, link) = (self.raw_name(source), self.new_link(source));
            parts.push(Part {
                source,
                class,
                duplicator: Duplicator::of(class),
                outer,
                name,
                key,
                link,
                needs_defaults,
                has_references,
            });
        }
        Some(Plan { parts, positions, edits: self.links.edits })
    }

    /// `None`, with nothing made, if a reference leads to an object that the plan should have.
    fn follow_plan(
        &mut self,
        plan: &Plan,
        outer: ObjectId,
        name: Option<Name>,
    ) -> Result<Option<Vec<Copied>>> {
        let Unfinished(heap, made) = &mut Unfinished(self, Vec::with_capacity(plan.parts.len()));
        let mut has_names = false;
        for part in &plan.parts {
            let mut value = Value::default_of(part.class.ty());
            if part.needs_defaults
                && let Some(defaults) =
                    heap.existing_default_object(part.class).and_then(|it| heap.object(it))
            {
                value.as_mut().copy_fields(defaults, Copying::Properties)?;
            }
            let source = heap.object(part.source).expect("the plan is current");
            part.duplicator.copy(value.as_mut(), source);
            let place = made.get(part.outer).map(|it| (it.copy, part.name));
            let (outer, name) = place.unwrap_or((outer, name));
            let copy = heap.insert_value(value, outer);
            made.push(Copied { source: part.source, copy });
            // Inside an object with no stored name, only those with names of their own are placed.
            if name.is_some() || place.is_none() || has_names {
                heap.place_new(copy, outer, name);
                has_names |= heap.has_stored_name(copy);
            }
            if place.is_some() {
                heap.init_key(copy, part.key)
            } else {
                heap.init_key_from_name(copy)
            }
            heap.link_new(copy, &part.link);
        }
        let (mut others, mut next) = (Vec::new(), 1);
        for (_, it) in plan.parts.iter().zip(&*made).filter(|(part, _)| part.has_references) {
            heap.remap_object(it.copy, &mut |id, hold| {
                // The parts are in the order in which references first lead to them.
                let expected = made.get(next).filter(|it| it.source == *id).inspect(|_| next += 1);
                match expected.or_else(|| plan.positions.get(id).map(|&at| &made[at])) {
                    Some(it) => *id = it.copy,
                    None => others.extend((!id.is_null()).then_some((*id, hold))),
                }
            })?;
        }
        let is_owner = |id| id == plan.parts[0].source || heap.is_default_object(id);
        let is_owned = |&(id, hold): &(ObjectId, Hold)| {
            heap.is_valid(id)
                && (hold == Hold::Instanced || is_owner(id) || heap.outers(id).any(is_owner))
        };
        if others.iter().any(is_owned) {
            return Ok(None);
        }
        if plan.parts.iter().all(|it| it.class.is_known_plain()) {
            made.truncate(1);
        }
        Ok(Some(std::mem::take(made)))
    }
}

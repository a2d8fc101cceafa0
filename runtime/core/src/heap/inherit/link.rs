//! The link from an object to its template, and back.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Override;
use super::snapshot::Snapshot;
use super::table::SlotTable;
use crate::heap::{Heap, ObjectFlags};
use crate::reflect::{ObjectId, Property};
use crate::{Error, ErrorKind, Result};

/// What an object stores beside its values.
#[derive(Clone, Default)]
pub(crate) struct Inheritance {
    /// Null if it has none but its class default object.
    template: ObjectId,
    /// The template's values when the object last took them.
    pub(super) inherited: Option<Snapshot>,
    /// The overrides that stay even while they equal the base.
    marks: Option<Arc<Vec<Override>>>,
    /// When it was linked, by [`Heap::link_clock`]. It has missed the changes of its base before that.
    linked_at: u64,
}

impl PartialEq for Inheritance {
    fn eq(&self, other: &Self) -> bool {
        self.template == other.template
            && self.inherited == other.inherited
            && self.marks() == other.marks()
    }
}

impl Inheritance {
    pub(crate) fn template(&self) -> ObjectId {
        self.template
    }

    fn marks(&self) -> &[Override] {
        self.marks.as_deref().map_or(&[], Vec::as_slice)
    }

    /// This, with what differs between `before` and `after` as it was before.
    pub(crate) fn undoing(mut self, before: &Self, after: &Self) -> Self {
        if (before.template, &before.inherited) != (after.template, &after.inherited) {
            (self.template, self.inherited) = (before.template, before.inherited.clone());
        }
        if before.marks() != after.marks() {
            let only_in = |a: &Self, b: &Self| {
                Vec::from_iter(a.marks().iter().filter(|it| !b.marks().contains(it)).cloned())
            };
            let (ended, made) = (only_in(before, after), only_in(after, before));
            let mut marks = self.marks().to_vec();
            marks.retain(|mark| !ended.iter().chain(&made).any(|it| it.overlaps(&mark.path)));
            marks.extend(ended);
            self.set_marks(marks);
        }
        self
    }

    fn set_marks(&mut self, mut marks: Vec<Override>) {
        marks.sort_by(|a, b| a.names().cmp(b.names()));
        self.marks = (!marks.is_empty()).then(|| Arc::new(marks));
    }
}

#[derive(Default)]
pub(super) struct Template {
    /// The objects that were made from it. Some may have died, or have another template by now.
    instances: Vec<ObjectId>,
    /// What stands for its present values, unless it has been written since it was last asked.
    pub(super) present: Option<Snapshot>,
}

/// What every new instance of one listed template stores.
pub(super) struct NewLink {
    template: ObjectId,
    snapshot: Snapshot,
    is_kept: bool,
}

impl NewLink {
    /// Whether the template has had no plain write since.
    pub(super) fn is_current(&self) -> bool {
        !self.snapshot.is_filled()
    }
}

#[derive(Default)]
pub(in crate::heap) struct Links {
    pub(super) objects: SlotTable<Inheritance>,
    pub(super) templates: HashMap<ObjectId, Template>,
    /// Dead templates go when there are this many, so they cost constant time each.
    prune_at: usize,
    clock: u64,
    /// Counts the writes to templates that fill no snapshot.
    pub(super) edits: u64,
}

impl Heap {
    /// The link and the marks of an object, for [`Self::restore_inheritance`].
    pub(crate) fn inheritance(&self, id: ObjectId) -> Inheritance {
        self.links.objects.get(id).cloned().unwrap_or_default()
    }

    pub(crate) fn set_inheritance(&mut self, id: ObjectId, new: Inheritance) {
        self.before_write(id, true);
        self.restore_inheritance(id, new);
    }

    /// The same without the barrier, for an object that is new or has just been written.
    pub(crate) fn restore_inheritance(&mut self, id: ObjectId, new: Inheritance) {
        let (template, old) = (new.template, self.raw_template(id));
        let is_needed = new != Inheritance::default() || self.links.objects.get(id).is_some();
        if !is_needed || !self.exists(id) {
            return;
        }
        self.links.objects.insert(id, new, |id| self.store.exists(id));
        if old == template {
            return;
        }
        let is_listed = !template.is_null() && !self.is_unlisted(template);
        let is_kept = is_listed && self.is_kept_by_instances(template);
        self.store.set_kept_template(id, if is_kept { template } else { ObjectId::NULL });
        self.set_flags(template, ObjectFlags::HAS_INSTANCES, true);
        // Most objects come from default objects, and their class finds them at no cost to creation.
        if is_listed {
            self.list_instance(id, template);
        }
    }

    /// Without its base, an object could not be saved as its overrides.
    fn is_kept_by_instances(&self, template: ObjectId) -> bool {
        self.flags(template).contains(ObjectFlags::TEMPLATE) || self.is_in_named_package(template)
    }

    /// For a listed template that has instances already.
    pub(super) fn new_link(&mut self, template: ObjectId) -> NewLink {
        let is_kept = self.is_kept_by_instances(template);
        NewLink { template, snapshot: self.present_snapshot(template), is_kept }
    }

    /// As [`Self::init_template`], with all that can be worked out ahead.
    #[inline]
    pub(super) fn link_new(&mut self, id: ObjectId, link: &NewLink) {
        let (template, inherited) = (link.template, Some(link.snapshot.clone()));
        let new = Inheritance { template, inherited, marks: None, linked_at: self.links.clock };
        self.links.objects.insert(id, new, |id| self.store.exists(id));
        if link.is_kept {
            self.store.set_kept_template(id, template);
        }
        let known = self.links.templates.get_mut(&template).expect("it has instances already");
        self.store.push_pruning(&mut known.instances, id);
    }

    fn list_instance(&mut self, id: ObjectId, template: ObjectId) {
        let (Links { templates, prune_at, .. }, store) = (&mut self.links, &self.store);
        if templates.len() >= *prune_at {
            templates.retain(|&template, _| store.exists(template));
            *prune_at = (templates.len() * 2).max(64);
            templates.shrink_to(*prune_at);
        }
        store.push_pruning(&mut templates.entry(template).or_default().instances, id);
    }

    /// The template that the object was given, even if that is gone. It is null if there is none.
    pub(crate) fn raw_template(&self, id: ObjectId) -> ObjectId {
        self.links.objects.get(id).map_or(ObjectId::NULL, |it| it.template)
    }

    /// The living template of the object, unless that is just its class default object.
    pub(crate) fn template_of(&self, id: ObjectId) -> Option<ObjectId> {
        Some(self.raw_template(id)).filter(|&template| self.is_valid(template))
    }

    /// Links a new object, which has the template's present values where it does not override them.
    pub(in crate::heap) fn init_template(&mut self, id: ObjectId, template: ObjectId) {
        if let Some(link) = self.link_to(id, template) {
            self.restore_inheritance(id, link);
        }
    }

    /// The same for an object of any age, which keeps its marks. Null ends the link.
    pub(crate) fn set_template(&mut self, id: ObjectId, template: ObjectId) {
        self.before_write(id, true);
        let link = self.link_to(id, template).unwrap_or_default();
        self.restore_inheritance(id, Inheritance { marks: self.inheritance(id).marks, ..link });
    }

    fn link_to(&mut self, id: ObjectId, template: ObjectId) -> Option<Inheritance> {
        let is_implied =
            self.is_default_object(template) && self.resolve(template) == self.resolve(id);
        (!is_implied && !template.is_null()).then(|| {
            let inherited = (!self.is_unlisted(template)).then(|| self.present_snapshot(template));
            Inheritance { template, inherited, marks: None, linked_at: self.links.clock }
        })
    }

    /// Gives a duplicate the template and the marks of its source.
    pub(in crate::heap) fn copy_inheritance(&mut self, source: ObjectId, copy: ObjectId) {
        if let Some(found) = self.links.objects.get(source).cloned() {
            self.restore_inheritance(copy, Inheritance { linked_at: self.links.clock, ..found });
        }
    }

    /// A time that is later than all links so far, and no later than any that follow.
    pub(crate) fn link_clock(&mut self) -> u64 {
        self.links.clock += 1;
        self.links.clock
    }

    /// The latest [`link_clock`](Self::link_clock).
    #[cfg_attr(not(feature = "assets"), expect(dead_code))]
    pub(crate) fn link_time(&self) -> u64 {
        self.links.clock
    }

    /// Whether the object got its template before `time`.
    pub(crate) fn was_linked_before(&self, id: ObjectId, time: u64) -> bool {
        self.links.objects.get(id).is_some_and(|it| !it.template.is_null() && it.linked_at < time)
    }

    /// The overrides that are stored, and not only seen from the values.
    pub(crate) fn marks_of(&self, id: ObjectId) -> &[Override] {
        self.links.objects.get(id).map_or(&[], Inheritance::marks)
    }

    /// Replaces them. This changes what is saved, so it counts as a write.
    pub(crate) fn set_marks(&mut self, id: ObjectId, marks: Vec<Override>) {
        let mut new = self.inheritance(id);
        new.set_marks(marks);
        if new.marks() != self.marks_of(id) {
            self.set_inheritance(id, new);
        }
    }

    /// Whether the object inherits from data, and not only from the defaults of a Rust class: it has
    /// a template, or a class that was made at run time.
    pub(crate) fn has_base(&self, id: ObjectId) -> bool {
        self.existing_archetype(id).is_some_and(|archetype| {
            let defaults = self.enclosing_default_object(archetype);
            defaults.is_none_or(|it| self.class_of(it).location().is_none())
        })
    }

    /// The class default object that `id` is or lies in.
    pub(super) fn enclosing_default_object(&self, id: ObjectId) -> Option<ObjectId> {
        std::iter::once(id).chain(self.outers(id)).find(|&it| self.is_default_object(it))
    }

    /// The object that gives `id` its value of `property`. A template of a base class leaves the
    /// properties that it lacks to the class default object.
    pub(crate) fn archetype_for(&self, id: ObjectId, property: &Property) -> Option<ObjectId> {
        let has_it = |&it: &ObjectId| {
            it != id && self.object(it).and_then(|it| it.as_struct()?.get(property)).is_some()
        };
        let defaults = || self.existing_default_object(self.resolve(id)?).filter(has_it);
        self.existing_archetype(id).filter(has_it).or_else(defaults)
    }

    /// Whether the object stands for the child with its key in its Outer's archetype.
    pub(crate) fn is_inherited_child(&self, id: ObjectId) -> bool {
        let archetypes =
            self.existing_archetype(id).zip(self.existing_archetype(self.raw_outer(id)));
        archetypes.is_some_and(|(own, owner)| {
            self.raw_key(own) == self.raw_key(id)
                && (self.raw_outer(own) == owner || self.inline_in(owner).contains(&own))
        })
    }

    /// Whether any object may derive from this one. A subobject of an archetype is one too.
    pub(crate) fn may_have_instances(&self, id: ObjectId) -> bool {
        let marks = ObjectFlags::DEFAULT_OBJECT | ObjectFlags::HAS_INSTANCES;
        std::iter::once(id).chain(self.outers(id)).any(|it| self.flags(it).intersects(marks))
    }

    /// Every valid object that may have `archetype` as its own, once, and some that have not. Those of
    /// a class default object include all objects of its class.
    pub(crate) fn possible_instances(&self, archetype: ObjectId) -> Vec<ObjectId> {
        let Some(class) = self.resolve(archetype) else { return Vec::new() };
        if self.is_unlisted(archetype) {
            return self.store.valid_ids(class).collect();
        }
        let listed = self.links.templates.get(&archetype);
        let mut found = listed.map(|it| it.instances.clone()).unwrap_or_default();
        // A default subobject without a template goes by its key.
        if let Some(outer) = self.owner_of_subobject(archetype) {
            let owners = self.possible_instances(outer).into_iter();
            let key = self.raw_key(archetype);
            found.extend(owners.filter_map(|it| self.keyed_child(it, key)));
        }
        let mut seen = HashSet::default();
        found.retain(|&id| self.is_valid(id) && seen.insert(id));
        found
    }

    /// Whether `id` is `other`, or leads to it through templates and inline objects.
    pub(crate) fn depends_on(&self, id: ObjectId, other: ObjectId) -> bool {
        let (mut pending, mut seen) = (vec![id], HashSet::default());
        while let Some(id) = pending.pop() {
            if id == other {
                return true;
            }
            let next = self.inline_in(id).into_iter().chain(self.template_of(id));
            pending.extend(next.filter(|&it| seen.insert(it)));
        }
        false
    }

    /// Refuses to put an instance of `template` inside `holder`, if that is part of the template.
    pub(crate) fn check_nesting(&self, template: ObjectId, holder: ObjectId) -> Result<()> {
        let may_be_part = self.may_have_instances(holder) || self.is_inside(holder, template);
        if !(may_be_part || holder == template)
            || self.is_unlisted(template)
            || !self.depends_on(template, holder)
        {
            return Ok(());
        }
        let (template, holder) = (self.path_of(template), self.path_of(holder));
        let message = format!(
            "an instance of `{template}` in `{holder}` would make that contain itself without end; \
             refer to the template with a pointer that is not `instanced`"
        );
        Err(Error::new(ErrorKind::NotAllowed, message))
    }
}

//! What an object overrides: its marks, and all that differs from what it last inherited.

use super::compare::equal_links;
use super::list::{ListOverride, inline_elements, is_null_key};
use super::path::{self, FieldPath, Path, field_path, is_instanced, shared_fields, starts_with};
use crate::heap::{CopyMap, Heap};
use crate::reflect::path::PathStep;
use crate::reflect::{ObjectId, ValueRef};

/// One value that an object does not take from its base. No path of an object starts with another.
#[derive(Clone, Debug)]
pub(crate) struct Override {
    pub(crate) path: FieldPath,
    /// Without it, the whole value is overridden.
    pub(crate) list: Option<ListOverride>,
}

impl PartialEq for Override {
    fn eq(&self, other: &Self) -> bool {
        self.path.len() == other.path.len() && self.overlaps(&other.path) && self.list == other.list
    }
}

impl Override {
    pub(crate) fn whole(path: Path<'_>) -> Self {
        Self { path: path.to_vec(), list: None }
    }

    /// Whether it is at `path`, inside it or around it.
    pub(crate) fn overlaps(&self, path: Path<'_>) -> bool {
        starts_with(&self.path, path) || starts_with(path, &self.path)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.path.iter().map(|it| it.name())
    }
}

impl Heap {
    /// Whether a mark overrides all that is at `path`.
    pub(super) fn is_marked(&self, id: ObjectId, path: Path<'_>) -> bool {
        self.marks_of(id).iter().any(|it| it.list.is_none() && starts_with(path, &it.path))
    }

    pub(super) fn list_mark(&self, id: ObjectId, path: Path<'_>) -> Option<&ListOverride> {
        self.marks_of(id).iter().find(|it| starts_with(path, &it.path))?.list.as_ref()
    }

    /// Replaces the marks at `path` and inside it.
    pub(super) fn replace_marks(
        &mut self,
        id: ObjectId,
        path: Path<'_>,
        new: impl IntoIterator<Item = Override>,
    ) {
        let others = self.marks_of(id).iter().filter(|it| !starts_with(&it.path, path)).cloned();
        self.set_marks(id, others.chain(new).collect());
    }

    pub(crate) fn mark(&mut self, id: ObjectId, path: Path<'_>) {
        if !self.is_marked(id, path) {
            self.replace_marks(id, path, [Override::whole(path)]);
        }
    }

    /// Stores the removals and the reordering of a list. Its own elements need no mark.
    pub(super) fn mark_list(&mut self, id: ObjectId, path: Path<'_>, list: &ListOverride) {
        let list = Some(list.to_mark(|&key| !is_null_key(key))).filter(|it| !it.is_empty());
        self.replace_marks(
            id,
            path,
            list.is_some().then(|| Override { path: path.to_vec(), list }),
        );
    }

    /// Ends the marks at `path`. One on a struct around it goes to the other fields.
    pub(crate) fn unmark(&mut self, id: ObjectId, path: Path<'_>) {
        let around = self.marks_of(id).iter().find(|it| starts_with(path, &it.path));
        let (start, mut others) = (around.map_or(path.len(), |it| it.path.len()), Vec::new());
        for len in start..path.len() {
            let body = self.value_at(id, &path[..len]).and_then(path::fields);
            let fields = body.into_iter().flat_map(|it| it.struct_type().properties());
            let fields = fields.filter(|&it| it.is_copied() && !std::ptr::eq(it, path[len]));
            others.extend(fields.map(|it| Override::whole(&[&path[..len], &[it]].concat())));
        }
        self.replace_marks(id, &path[..start], others);
    }

    /// The place that is overridden by a change at `steps`, and whether they lead to the whole of it.
    pub(crate) fn override_path(&self, id: ObjectId, steps: &[PathStep]) -> (FieldPath, bool) {
        let Some(object) = self.object(id) else { return Default::default() };
        let (mut path, is_whole) = field_path(object, steps);
        let base = path.first().and_then(|first| self.archetype_for(id, first));
        let shared = base.map_or(path.len(), |base| self.shared_length(id, base, &path));
        let is_whole = is_whole && shared == path.len();
        path.truncate(shared);
        (path, is_whole)
    }

    /// Makes an override of the checked edit that has just been made at `steps`.
    pub(crate) fn mark_edit(&mut self, id: ObjectId, steps: &[PathStep]) {
        let (path, _) = self.override_path(id, steps);
        if !path.iter().all(|it| it.is_copied()) || !self.has_base(id) || self.is_marked(id, &path)
        {
            return;
        }
        let base = self.archetype_for(id, path[0]);
        match base.and_then(|base| self.present_list_override(id, base, &path)) {
            Some(list) => self.mark_list(id, &path, &list),
            None => self.mark(id, &path),
        }
    }

    /// Ends the override at `steps`, where the object has just been given the value of its base.
    pub(crate) fn mark_reset(&mut self, id: ObjectId, steps: &[PathStep]) {
        let (path, is_whole) = self.override_path(id, steps);
        if !is_whole {
            // An element that is back is no longer removed.
            if self.list_mark(id, &path).is_some() {
                self.mark_edit(id, steps);
            }
            return;
        }
        self.end_override(id, &path);
    }

    /// For an object that has the present value of its base at `path`.
    pub(crate) fn end_override(&mut self, id: ObjectId, path: Path<'_>) {
        self.unmark(id, path);
        let template = self.raw_template(id);
        if let Some(old) = self.snapshot_of(id).filter(|it| it.is_filled()).cloned()
            && let Some(value) = self.value_at(template, path).map(ValueRef::to_value)
        {
            self.before_write(id, false);
            let new = self.changed_snapshot(&old, template, path, |mut it| _ = it.replace(value));
            self.set_snapshot(id, new);
        }
    }

    /// How the value at `path` differs from that of `base`, if it is a list of inline objects.
    fn present_list_override(
        &self,
        id: ObjectId,
        base: ObjectId,
        path: Path<'_>,
    ) -> Option<ListOverride> {
        let elements = |value: Option<_>| inline_elements(value?, is_instanced(path));
        let (own, new) = (elements(self.value_at(id, path))?, elements(self.value_at(base, path))?);
        let old = elements(self.last_inherited(id, base, path));
        let mark = self.list_mark(id, path);
        // An element of an unknown class loads as null, and then only the file's keys tell the order.
        let is_from_file = |it: &&ListOverride| {
            !it.added.is_empty() || it.order.as_ref().is_some_and(|it| !it.is_empty())
        };
        if let Some(mark) = mark.filter(is_from_file).filter(|_| new.iter().any(|it| it.is_null()))
        {
            let built = mark.apply(self, &new);
            let is_same = |(&a, &b): (&ObjectId, &ObjectId)| {
                a == b || (!a.is_null() && self.raw_template(b) == a)
            };
            if built.len() == own.len() && built.iter().zip(&own).all(is_same) {
                return Some(mark.clone());
            }
        }
        Some(self.list_override(&own, (old.as_ref().unwrap_or(&new), &new), mark))
    }

    /// What a save must write of an object that it stores as a link, in the order of the properties.
    pub(crate) fn overrides_of(&self, id: ObjectId) -> Vec<Override> {
        let mut found = Vec::new();
        let properties = self.resolve(id).map_or(&[][..], |class| class.properties());
        for property in properties.iter().filter(|it| it.is_copied()) {
            self.find_overrides(id, &mut vec![property], &mut found);
        }
        found
    }

    /// Adds the overrides at `path` and inside it.
    pub(super) fn find_overrides(
        &self,
        id: ObjectId,
        path: &mut FieldPath,
        found: &mut Vec<Override>,
    ) {
        let Some(own) = self.value_at(id, path) else { return };
        let base = self.archetype_for(id, path[0]).filter(|_| !self.is_marked(id, path));
        let Some((base, new)) = base.and_then(|it| Some((it, self.value_at(it, path)?))) else {
            return found.push(Override::whole(path));
        };
        let old = self.last_inherited(id, base, path);
        if let Some(fields) = shared_fields(own, new) {
            for field in fields.iter().filter(|it| it.is_copied()) {
                path.push(field);
                self.find_overrides(id, path, found);
                path.pop();
            }
        } else if let Some(list) = self.present_list_override(id, base, path) {
            found.extend(
                (!list.is_empty()).then(|| Override { path: path.clone(), list: Some(list) }),
            );
        } else if !old.into_iter().chain([new]).any(|it| self.has_inherited(id, base, path, it)) {
            found.push(Override::whole(path));
        }
    }

    /// Whether the object has at `path` what it would get from this value of `base`.
    pub(super) fn has_inherited(
        &self,
        id: ObjectId,
        base: ObjectId,
        path: Path<'_>,
        value: ValueRef<'_>,
    ) -> bool {
        self.value_at(id, path).is_some_and(|own| {
            if !own.ty().can_refer_to_objects() && own == value {
                return true;
            }
            let map = CopyMap::between(self, base, id);
            equal_links(self, &map, value, own, is_instanced(path)).is_some()
        })
    }
}

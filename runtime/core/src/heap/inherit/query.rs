//! Asking what an object overrides, and where its values come from.

use foldhash::HashSet;

use super::inline::inline_objects;
use super::path::{FieldPath, Path, is_instanced, path_text};
use crate::heap::Heap;
use crate::reflect::path::PathStep;
use crate::reflect::{ClassFlags, Kind, Object, ObjectId, ObjectPtr, PathRef, View};
use crate::{Error, ErrorKind, Result};

impl Heap {
    /// Makes the value at `path` an override that stays even while it equals the base, or ends that.
    ///
    /// The value does not change, so one that differs from the base is overridden still; a
    /// [reset](crate::edit::Edit::Reset) ends both. A list of inline objects that is overridden in this
    /// way gets no more elements from its base. The mark is saved, and a transaction records it.
    ///
    /// ```
    /// use uobject::prelude::*;
    ///
    /// #[uclass]
    /// struct Lamp {
    ///     #[uproperty(edit_anywhere)]
    ///     watts: u32,
    /// }
    ///
    /// let mut heap = Heap::new();
    /// let base = heap.create(NewObject::<Lamp>::new().as_template())?;
    /// let dark = heap.create(NewObject::from_template(base))?;
    /// heap.set_overridden(dark, "watts", true)?;
    /// heap.edit_property(base, "watts", 60)?;
    /// assert_eq!(heap[dark].watts, 0);
    /// # uobject::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the handle is not valid, or the path is empty or leads nowhere.
    pub fn set_overridden<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
        overridden: bool,
    ) -> Result<()> {
        let (holder, path) = self.override_place(object.into(), path.into())?;
        if overridden {
            self.mark(holder, &path)
        } else {
            self.unmark(holder, &path)
        }
        Ok(())
    }

    /// Whether the value at `path`, or any part of it, does not follow the object's base. That includes
    /// the fields of inline objects. An element of any other container is overridden with the whole.
    ///
    /// An object of a Rust class that has no template overrides only what
    /// [`set_overridden`](Self::set_overridden) has marked. A path that leads nowhere gives `false`.
    #[must_use]
    pub fn is_overridden<'p>(
        &self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
    ) -> bool {
        let root = object.into();
        let Ok((holder, path)) = self.override_place(root, path.into()) else { return false };
        if !self.has_base(holder) {
            let is_added = self.has_base(root) && self.is_inside(holder, root);
            return is_added || self.has_marks(holder, &path);
        }
        let children =
            self.value_at(holder, &path).map(|it| inline_objects(it, is_instanced(&path)));
        let mut children = self.with_inline_objects(children.unwrap_or_default()).into_iter();
        self.overrides_at(holder, &path)
            || children.any(|it| self.has_base(it) && !self.overrides_of(it).is_empty())
    }

    /// The paths of all that the object and its inline objects override, such as `speed` and
    /// `perks[1].power`. A struct is given field by field. A list is among them if it has gained, lost or reordered elements.
    #[must_use]
    pub fn overrides(&self, object: impl Into<ObjectId>) -> Vec<String> {
        let (mut pending, mut paths) = (vec![(object.into(), String::new())], Vec::new());
        let mut seen = HashSet::default();
        while let Some((id, prefix)) = pending.pop() {
            let own =
                if self.has_base(id) { self.overrides_of(id) } else { self.marks_of(id).into() };
            let mut own = Vec::from_iter(own.into_iter().rev().map(|it| it.path));
            while let Some(path) = own.pop() {
                // A file does not tell an override of a struct from those of all its fields.
                let body = self.value_at(id, &path).and_then(|it| it.ty().as_struct());
                let body = body.filter(|it| !it.flags().contains(ClassFlags::ATOMIC));
                let fields =
                    body.into_iter().flat_map(|it| it.properties()).filter(|it| it.is_copied());
                let count = own.len();
                own.extend(fields.rev().map(|it| [&path[..], &[it]].concat()));
                paths.extend((own.len() == count).then(|| format!("{prefix}{}", path_text(&path))));
            }
            let places = self.inline_places(id);
            for child in self.inline_in(id).into_iter().rev().filter(|&it| seen.insert(it)) {
                pending.extend(places.get(&child).map(|it| (child, format!("{prefix}{}.", it.0))));
            }
        }
        paths
    }

    /// The object that decides the value at `path`: the nearest that overrides any part of it, going
    /// from the object that holds it through its templates to a class default object.
    ///
    /// For a field of a subobject that is a subobject too, whose [`outer`](Self::outer) is the prefab.
    /// This takes `&mut self` because a class default object is made on first use.
    ///
    /// # Errors
    ///
    /// As [`set_overridden`](Self::set_overridden).
    pub fn value_source<'p>(
        &mut self,
        object: impl Into<ObjectId>,
        path: impl Into<PathRef<'p>>,
    ) -> Result<ObjectPtr<Object>> {
        let (mut id, path) = self.override_place(object.into(), path.into())?;
        loop {
            self.archetype_of(id);
            match self.archetype_for(id, path[0]) {
                Some(base) if !self.overrides_at(id, &path) => id = base,
                _ => return Ok(id.into()),
            }
        }
    }

    fn overrides_at(&self, id: ObjectId, path: Path<'_>) -> bool {
        let base = self.archetype_for(id, path[0]);
        let len = base.map_or(path.len(), |base| self.shared_length(id, base, path));
        let mut found = Vec::new();
        if path.iter().all(|it| it.is_copied()) {
            self.find_overrides(id, &mut path[..len].to_vec(), &mut found);
        }
        !found.is_empty()
    }

    /// Whether there is a mark on the value at `path`, or on an inline object in it.
    pub(crate) fn has_marks(&self, id: ObjectId, path: Path<'_>) -> bool {
        self.marks_of(id).iter().any(|it| it.overlaps(path))
            || self.value_at(id, path).is_some_and(|it| self.holds_marks(it, is_instanced(path)))
    }

    /// Whether an inline object in `value` has a mark.
    pub(crate) fn holds_marks(&self, value: crate::ValueRef<'_>, instanced: bool) -> bool {
        let children = self.with_inline_objects(inline_objects(value, instanced));
        children.into_iter().any(|it| !self.marks_of(it).is_empty())
    }

    /// The object that holds the value at `path`, and the part of it that is overridden with that value.
    fn override_place(&self, root: ObjectId, path: PathRef<'_>) -> Result<(ObjectId, FieldPath)> {
        let find = || {
            let object = |id| self.object(id).ok_or_else(|| self.invalid_handle(id));
            let (mut holder, mut value, mut steps) = (root, object(root)?, Vec::new());
            for segment in path.to_path()?.segments() {
                // An adapted value is overridden whole, so the rest of the path does not matter.
                while !matches!(value.ty().kind(), Kind::Adapted(_))
                    && let Some(step) = segment.resolve(value)?
                {
                    let is_last = step.segment().is_some();
                    if let (PathStep::Target, View::Object(id) | View::Weak(id)) =
                        (&step, value.view())
                    {
                        (holder, value, steps) = (id, object(id)?, Vec::new());
                    } else {
                        value = step
                            .get(value)
                            .ok_or_else(|| not_found("the value is not there"))?
                            .unboxed();
                        steps.push(step);
                    }
                    if is_last {
                        break;
                    }
                }
            }
            match steps.is_empty() {
                true => Err(not_found("the path is empty; name a property")),
                false => Ok((holder, self.override_path(holder, &steps).0)),
            }
        };
        find().map_err(|error| error.in_field(path).in_object(self.path_of(root)))
    }
}

fn not_found(message: &'static str) -> Error {
    Error::new(ErrorKind::NotFound, message)
}

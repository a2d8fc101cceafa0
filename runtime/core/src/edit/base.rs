//! Applying an instance's overrides to its template.

use super::rules::not_allowed;
use super::{Access, Field};
use crate::Result;
use crate::heap::{CopyMap, Heap, Override, inline_objects, path_text};
use crate::reflect::{Hold, ObjectId, ValueRef};

impl Field {
    /// Whether the value, or any part of it, does not follow the base. See [`Heap::is_overridden`].
    #[must_use]
    pub fn is_overridden(&self, heap: &Heap) -> bool {
        match self.is_object() {
            true => !heap.overrides(self.object()).is_empty(),
            false => heap.is_overridden(self.root(), &self.path()),
        }
    }

    pub(super) fn apply_to_base(&self, heap: &mut Heap) -> Result<()> {
        let holder = self.object();
        if heap.template_of(holder).is_none_or(|base| heap.is_unlisted(base)) {
            return Err(not_allowed(
                "the object has no template; to give one a new inline object, apply the property \
                 that holds it",
            ));
        }
        let (path, is_whole) = heap.override_path(holder, self.local_route());
        let value = self.value(heap);
        let children = value.map(|it| inline_objects(it.get(), self.rules.instanced));
        let mut pending = children.unwrap_or_default();
        // An inline element stands for what it overrides, and not for its list.
        let is_element = !is_whole && self.is_inline();
        if !is_element || !pending.iter().all(|&it| heap.is_inherited_child(it)) {
            for found in heap.overrides_of(holder).into_iter().filter(|it| it.overlaps(&path)) {
                let is_named = found.path.len() <= path.len();
                let found = if is_named { Override { path: path.clone(), ..found } } else { found };
                apply_override(heap, holder, &found, is_named)?;
            }
        }
        while let Some(child) = pending.pop() {
            if heap.is_inherited_child(child) && heap.template_of(child).is_some() {
                let mut all = heap.overrides_of(child).into_iter();
                all.try_for_each(|it| apply_override(heap, child, &it, false))?;
                pending.extend(heap.inline_in(child));
            }
        }
        Ok(())
    }
}

/// Unless the user has named it, an override that the base may not have is passed over.
fn apply_override(heap: &mut Heap, id: ObjectId, it: &Override, is_named: bool) -> Result<()> {
    let (base, path) = (heap.raw_template(id), &it.path);
    let target = match heap.field(base, path_text(path).as_str()) {
        Ok(target) if is_named || target.access() == Access::Editable => target,
        Err(error) if is_named => return Err(error),
        _ => return Ok(()),
    };
    target.rules.expect_editable().map_err(|error| error.context("on the template"))?;
    let Some(mut value) = heap.value_at(id, path).map(ValueRef::to_duplicate) else {
        return Ok(());
    };

    let mut top = id;
    while heap.is_inherited_child(top) && heap.template_of(heap.raw_outer(top)).is_some() {
        top = heap.raw_outer(top);
    }
    let sources = heap.with_inline_objects(inline_objects(value.as_ref(), target.rules.instanced));
    let values = sources.iter().filter_map(|&it| heap.object(it));
    if let Some(stranger) =
        values.chain([value.as_ref()]).find_map(|it| find_stranger(heap, it, top))
    {
        let path = heap.path_of(stranger);
        let message =
            format!("a template cannot refer to `{path}`, which lies beside its instance");
        return if is_named { Err(not_allowed(message)) } else { Ok(()) };
    }
    let mut map = CopyMap::between(heap, top, heap.raw_template(top));
    let inherited = sources.iter().filter(|&&it| heap.is_inherited_child(it));
    let inherited = inherited.filter(|&&it| heap.raw_outer(it) == id);
    map.extend(Vec::from_iter(inherited.filter_map(|&it| Some((it, heap.template_of(it)?)))));
    target.duplicate_objects(heap, &mut value, &mut map)?;
    let copies = CopyMap::of(map.iter().filter(|&(own, copy)| heap.raw_template(own) != copy));

    // The instance has the new value already, so the mark keeps it out of the propagation.
    heap.mark(id, path);
    target.store_copy(heap, value, Some(&copies))?;
    for (own, copy) in copies.iter() {
        heap.set_template(own, copy);
        heap.set_marks(own, Vec::new());
    }
    heap.end_override(id, path);
    Ok(())
}

/// An object that `value` refers to, and that belongs to the same level or asset as the instance
/// `top`, but not to that instance.
fn find_stranger(heap: &Heap, value: ValueRef<'_>, top: ObjectId) -> Option<ObjectId> {
    let home = |id| heap.outers(id).take_while(|&it| !heap.is_package(it)).last();
    let own_home = home(top).filter(|&it| Some(it) != home(heap.raw_template(top)))?;
    let mut found = None;
    heap.for_each_target(value, &mut |id, hold| {
        let is_own = hold == Hold::Instanced || id == top || heap.is_inside(id, top);
        found =
            found.or((!is_own && heap.is_valid(id) && home(id) == Some(own_home)).then_some(id));
    });
    found
}

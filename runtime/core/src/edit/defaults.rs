//! The value that a field has when nobody has changed it.

use foldhash::HashSet;

use super::Field;
use super::route::{self, FieldValue, Step};
use crate::Result;
use crate::asset::rules::Origin;
use crate::heap::{CopyMap, Heap, Purpose, equal_objects, inline_elements, inline_objects};
use crate::reflect::{ObjectId, PropertyFlags, Value, View};

/// Where a default is.
enum Baseline {
    /// In the same place of this object. It may be huge, and is looked at in every frame.
    Archetype(ObjectId),
    /// In this element of the same list of that object.
    Element(ObjectId, usize),
    Fresh(Value),
}

impl Baseline {
    fn source(&self) -> ObjectId {
        if let Self::Archetype(id) | Self::Element(id, _) = self { *id } else { ObjectId::NULL }
    }

    fn read<'a>(&'a self, heap: &'a Heap, field: &Field) -> Option<FieldValue<'a>> {
        let found = match self {
            Self::Archetype(id) => route::read(heap.object(*id)?, field.local_route()),
            Self::Element(id, at) => {
                let (_, list) = field.local_route().split_last()?;
                route::read(heap.object(*id)?, &[list, &[Step::Nth(*at)]].concat())
            }
            Self::Fresh(value) => route::read(value.as_ref(), &[]),
        };
        found.filter(|found| found.get().ty() == field.ty())
    }
}

impl Field {
    /// Whether the value differs from its default, or has been made an override. Inline objects are compared by their values.
    ///
    /// The default is what the object's archetype has in that place, or else what the `Default` of a
    /// struct around the value has. An element that neither has is not counted as changed. This
    /// takes `&mut Heap` because a class default object is made on first use.
    #[must_use]
    pub fn is_changed(&self, heap: &mut Heap) -> bool {
        let changed = self.default(heap).and_then(|default| {
            let map = CopyMap::between(heap, default.source(), self.object());
            let (default, value) = (default.read(heap, self)?, self.value(heap)?);
            Some(
                equal_objects(heap, &map, default.get(), value.get(), self.rules.instanced)
                    .is_none(),
            )
        });
        let (path, is_whole) = heap.override_path(self.object(), self.local_route());
        let holds_marks = |it: FieldValue<'_>| heap.holds_marks(it.get(), self.rules.instanced);
        changed == Some(true)
            || (is_whole && heap.marks_of(self.object()).iter().any(|it| it.overlaps(&path)))
            || self.value(heap).is_some_and(holds_marks)
    }

    /// Whether `other` has the same value. Inline objects are compared by their values.
    #[must_use]
    pub fn is_like(&self, heap: &Heap, other: &Self) -> bool {
        self.value(heap).zip(other.value(heap)).is_some_and(|(a, b)| {
            let map = CopyMap::between(heap, self.object(), other.object());
            equal_objects(heap, &map, a.get(), b.get(), self.rules.instanced).is_some()
        })
    }

    fn default(&self, heap: &mut Heap) -> Option<Baseline> {
        let (holder, route) = (self.object(), self.local_route());
        let is_class_default = heap.is_default_object(holder);
        if route.iter().any(|step| matches!(step, Step::Key(_)))
            || (is_class_default && self.rules.has(PropertyFlags::DEFAULT_SUBOBJECT))
        {
            return None;
        }
        if !is_class_default {
            let archetype = heap.archetype_of(holder)?.id();
            if let Some(element) = self.inherited_element(heap, archetype) {
                return element.map(|at| Baseline::Element(archetype, at));
            }
            // A template of a base class lacks the properties that the holder's class adds.
            for source in [archetype, heap.default_object_of(heap.class_of(holder)).id()] {
                if Baseline::Archetype(source).read(heap, self).is_some() {
                    return Some(Baseline::Archetype(source));
                }
            }
        }
        let object = heap.object(holder)?;
        let mut starts = (usize::from(!is_class_default)..route.len())
            .filter(|&at| matches!(route[at], Step::Property(_)));
        starts.find_map(|at| {
            let around = route::read(object, &route[..at])?;
            let fresh = Value::default_of(around.get().ty());
            let found = route::read(fresh.as_ref(), &route[at..])?;
            (found.get().ty() == self.ty()).then(|| Baseline::Fresh(found.get().to_value()))
        })
    }

    /// If this is an element of a list of inline objects that is merged with that of `base`: the index
    /// of the element with its key there, unless the holder has added it.
    fn inherited_element(&self, heap: &Heap, base: ObjectId) -> Option<Option<usize>> {
        let (&Step::Nth(at), list) = self.local_route().split_last()? else { return None };
        let (path, is_whole) = heap.override_path(self.object(), list);
        let elements = |id| inline_elements(heap.value_at(id, &path)?, self.rules.instanced);
        let is_merged = is_whole && heap.has_base(self.object());
        let (own, inherited) = (elements(self.object()).filter(|_| is_merged)?, elements(base)?);
        let key = |id| heap.is_valid(id).then(|| heap.raw_key(id));
        Some(match key(*own.get(at)?) {
            Some(own) => inherited.into_iter().position(|id| key(id) == Some(own)),
            // An element that was cleared gets back what is missing in its place.
            None => inherited.get(at).and_then(|&missing| {
                own.into_iter().all(|id| key(id) != key(missing)).then_some(at)
            }),
        })
    }

    /// The default subobject that is here, if it was made from that of the default.
    pub(super) fn original_subobject(&self, heap: &mut Heap) -> Option<Self> {
        let is_subobject = self.is_inline() && self.rules.has(PropertyFlags::DEFAULT_SUBOBJECT);
        let own = self.content(heap).filter(|_| is_subobject)?;
        let default = self.default(heap)?;
        let View::Object(id) = default.read(heap, self)?.get().view() else { return None };
        let is_original = heap.existing_archetype(own.object()) == Some(id);
        (is_original && heap.resolve(id)?.ty() == own.ty()).then_some(own)
    }

    /// The default as a value for the holder, with inline objects of its own. The parts that a reset
    /// may not change are as they are now. The map leads from the default's objects to the value's.
    pub(super) fn fresh_default(&self, heap: &mut Heap) -> Result<(Value, CopyMap)> {
        let default = self.default(heap);
        let copy =
            default.and_then(|it| Some((it.read(heap, self)?.get().to_value(), it.source())));
        let old = self.value(heap).ok_or_else(route::gone)?.get().to_value();
        if copy.is_none() && self.rules.has(PropertyFlags::DEFAULT_SUBOBJECT) {
            return Ok((old, CopyMap::default()));
        }
        let (instanced, holder) = (self.rules.instanced, self.object());
        let (mut value, source) =
            copy.unwrap_or_else(|| (Value::default_of(self.ty()), ObjectId::NULL));
        let keep_locked = |heap: &Heap, value: &mut Value| {
            self.rules.conform(heap, Origin::Default, value.as_mut(), Some(old.as_ref()))
        };
        keep_locked(heap, &mut value)?;
        let mut map = CopyMap::between(heap, source, holder);
        if !source.is_null() && value.ty().can_refer_to_objects() {
            // The holder's own inline objects stay, where the locked parts have kept them.
            let own = HashSet::from_iter(inline_objects(old.as_ref(), instanced));
            let locked = inline_objects(value.as_ref(), instanced).into_iter();
            map.extend(locked.filter(|id| own.contains(id)).map(|id| (id, id)));
            heap.copy_owned_objects(
                value.as_mut(),
                instanced,
                holder,
                Purpose::Instance,
                &mut map,
            )?;
            // That has remapped the references in the locked parts too.
            keep_locked(heap, &mut value)?;
        }
        Ok((value, map))
    }
}

//! The value that a field has when nobody has changed it.

use super::Field;
use super::owned::{self, Likeness, Lineage};
use super::route::{self, Step};
use crate::Result;
use crate::heap::Heap;
use crate::reflect::{ObjectId, PropertyFlags, Value};

impl Field {
    /// Whether the value differs from its default. Inline objects are compared by their values.
    ///
    /// The default is what the object's archetype has in that place, or else what the `Default` of a
    /// struct around the value has. An element that neither has is not counted as changed. This
    /// takes `&mut Heap` because a class default object is made on first use.
    pub fn is_changed(&self, heap: &mut Heap) -> bool {
        let Some((default, source)) = self.default(heap) else { return false };
        self.value(heap).is_some_and(|value| {
            let mut likeness = Likeness::new(heap, source, self.object());
            !likeness.alike(default.as_ref(), value.get(), self.rules.instanced)
        })
    }

    /// Whether `other` has the same value. Inline objects are compared by their values.
    #[must_use]
    pub fn is_like(&self, heap: &Heap, other: &Self) -> bool {
        self.value(heap).zip(other.value(heap)).is_some_and(|(a, b)| {
            let mut likeness = Likeness::new(heap, self.object(), other.object());
            likeness.alike(a.get(), b.get(), self.rules.instanced)
        })
    }

    /// The default, and the object that it lies in, if any.
    fn default(&self, heap: &mut Heap) -> Option<(Value, ObjectId)> {
        let (holder, route) = (self.object(), self.local_route());
        let is_class_default = heap.is_default_object(holder);
        if route.iter().any(|step| matches!(step, Step::Key(_)))
            || (is_class_default && self.rules.has(PropertyFlags::DEFAULT_SUBOBJECT))
        {
            return None;
        }
        let fitting = |found: route::FieldValue<'_>| {
            (found.get().ty() == self.ty()).then(|| found.get().to_value())
        };
        if !is_class_default {
            let archetype = heap.archetype_of(holder)?.id();
            // A template of a base class lacks the properties that the holder's class adds.
            for source in [archetype, heap.default_object_of(heap.class_of(holder)).id()] {
                if let Some(value) = route::read(heap.object(source)?, route).and_then(fitting) {
                    return Some((value, source));
                }
            }
        }
        let object = heap.object(holder)?;
        let mut starts = (usize::from(!is_class_default)..route.len())
            .filter(|&at| matches!(route[at], Step::Property(_)));
        starts.find_map(|at| {
            let around = route::read(object, &route[..at])?;
            let fresh = Value::default_of(around.get().ty());
            Some((route::read(fresh.as_ref(), &route[at..]).and_then(fitting)?, ObjectId::NULL))
        })
    }

    /// The default as a value for the holder, with inline objects of its own.
    pub(super) fn fresh_default(&self, heap: &mut Heap) -> Result<Value> {
        let Some((mut value, source)) = self.default(heap) else {
            let is_fixed = self.rules.has(PropertyFlags::DEFAULT_SUBOBJECT);
            let kept = self.value(heap).filter(|_| is_fixed).map(|value| value.get().to_value());
            return Ok(kept.unwrap_or_else(|| Value::default_of(self.ty())));
        };
        let known = owned::counterparts(heap, source, self.object());
        owned::adopt(
            heap,
            &mut value,
            self.rules.instanced,
            self.object(),
            Lineage::Instance,
            known,
        )?;
        Ok(value)
    }
}

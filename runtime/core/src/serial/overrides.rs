//! What a delta is measured against, and the properties that it keeps regardless.

use crate::heap::{Heap, Override};
use crate::reflect::{Class, ObjectId, Property, PropertyFlags, Value, ValueRef};

enum Values<'a> {
    Borrowed(ValueRef<'a>),
    /// The class has no default object yet, and a save cannot make one.
    Unmade(Value),
}

/// The values that a struct or an object has unless its file says otherwise.
pub(crate) struct Baseline<'a> {
    values: Values<'a>,
    overridden: &'a [Override],
}

impl<'a> Baseline<'a> {
    pub(super) fn of(
        heap: &'a Heap,
        id: ObjectId,
        class: &'static Class,
        template: Option<ObjectId>,
    ) -> Self {
        let archetype =
            template.or_else(|| heap.existing_default_object(class)).filter(|found| *found != id);
        let values = archetype.and_then(|archetype| heap.object(archetype));
        let values =
            values.map_or_else(|| Values::Unmade(Value::default_of(class.ty())), Values::Borrowed);
        Self { values, overridden: heap.marks_of(id) }
    }

    fn get(&self, property: &Property) -> Option<ValueRef<'_>> {
        let values = match &self.values {
            Values::Borrowed(values) => *values,
            // Config will change this when the default object is made.
            Values::Unmade(_) if property.flags().contains(PropertyFlags::CONFIG) => return None,
            Values::Unmade(values) => values.as_ref(),
        };
        let is_overridden = self.overridden.iter().any(|it| std::ptr::eq(it.path[0], property));
        values.as_struct()?.get(property).filter(|_| !is_overridden)
    }

    /// Whether a delta leaves out `property`, whose value is `value`.
    pub(crate) fn omits(&self, property: &Property, value: ValueRef<'_>) -> bool {
        self.get(property) == Some(value)
    }

    /// The baseline of the fields of `property`, if it is a struct that is compared field by field.
    pub(crate) fn inside(&self, property: &Property) -> Option<Baseline<'_>> {
        let is_atomic =
            property.ty().as_struct()?.flags().contains(crate::reflect::ClassFlags::ATOMIC);
        let values = self.get(property).filter(|_| !is_atomic)?;
        Some(Baseline { values: Values::Borrowed(values), overridden: &[] })
    }
}

//! What a delta is measured against, and the properties that it keeps regardless.

use crate::heap::{Heap, ListOverride, Override};
use crate::reflect::{Class, ObjectId, Property, PropertyFlags, Value, ValueRef};

enum Values<'a> {
    Borrowed(ValueRef<'a>),
    /// The class has no default object yet, and a save cannot make one.
    Unmade(Value),
    /// The heap has said what is overridden. This many fields of each path lead here.
    Linked(usize),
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

    /// For an object that is written as these overrides. Those of one property must be neighbours.
    pub(crate) fn of_link(overridden: &'a [Override]) -> Self {
        Self { values: Values::Linked(0), overridden }
    }

    /// Of a link, the overrides at `property` and inside it, and how long its path is.
    fn at(&self, property: &Property) -> Option<(&'a [Override], usize)> {
        let Values::Linked(depth) = self.values else { return None };
        let is_here = |it: &Override| std::ptr::eq(it.path[depth], property);
        let rest = &self.overridden[self.overridden.iter().take_while(|it| !is_here(it)).count()..];
        Some((&rest[..rest.iter().take_while(|it| is_here(it)).count()], depth + 1))
    }

    /// How the list in `property` differs from the base's, if it is written so.
    pub(crate) fn list(&self, property: &Property) -> Option<&'a ListOverride> {
        let (here, length) = self.at(property)?;
        here.first().filter(|it| it.path.len() == length)?.list.as_ref()
    }

    fn get(&self, property: &Property) -> Option<ValueRef<'_>> {
        let values = match &self.values {
            Values::Borrowed(values) => *values,
            // Config will change this when the default object is made.
            Values::Unmade(_) if property.flags().contains(PropertyFlags::CONFIG) => return None,
            Values::Unmade(values) => values.as_ref(),
            Values::Linked(_) => return None,
        };
        let is_overridden = self.overridden.iter().any(|it| std::ptr::eq(it.path[0], property));
        values.as_struct()?.get(property).filter(|_| !is_overridden)
    }

    /// Whether a delta leaves out `property`, whose value is `value`.
    pub(crate) fn omits(&self, property: &Property, value: ValueRef<'_>) -> bool {
        self.at(property)
            .map_or_else(|| self.get(property) == Some(value), |(here, _)| here.is_empty())
    }

    /// The baseline of the fields of `property`, if it is a struct that is compared field by field.
    pub(crate) fn inside(&self, property: &Property) -> Option<Baseline<'_>> {
        if let Some((overridden, length)) = self.at(property) {
            let is_partial = overridden.first().is_none_or(|it| it.path.len() > length);
            return is_partial.then_some(Baseline { values: Values::Linked(length), overridden });
        }
        let is_atomic =
            property.ty().as_struct()?.flags().contains(crate::reflect::ClassFlags::ATOMIC);
        let values = self.get(property).filter(|_| !is_atomic)?;
        Some(Baseline { values: Values::Borrowed(values), overridden: &[] })
    }
}

//! What a delta is measured against, and the properties that it keeps regardless.

use foldhash::HashMap;

use crate::error::Result;
use crate::heap::{Extension, Heap};
use crate::reflect::{Class, ObjectId, Property, PropertyFlags, Value, ValueRef};

/// The names of each object's overridden properties.
#[derive(Default)]
struct Overrides(HashMap<ObjectId, Vec<&'static str>>);

impl Extension for Overrides {
    const NAME: &'static str = "overridden properties";

    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension::<Self, _>(|overrides, heap| {
            overrides.0.retain(|&id, _| heap.exists(id))
        });
    }
}

impl Heap {
    /// Makes a delta save a property even while it equals the default, or ends that.
    ///
    /// The mark is kept by saving and loading a delta.
    ///
    /// # Errors
    ///
    /// If the handle is not valid, or its class has no such property.
    pub fn set_overridden(
        &mut self,
        object: impl Into<ObjectId>,
        property: &str,
        overridden: bool,
    ) -> Result<()> {
        let id = object.into();
        let name = self
            .resolve(id)
            .ok_or_else(|| self.invalid_handle(id))?
            .find_property(property)?
            .name();
        let mut names = self.overridden(id).to_vec();
        names.retain(|other| *other != name);
        names.extend(overridden.then_some(name));
        // This changes what is saved, so it counts as a write.
        let _ = self.object_mut(id);
        self.replace_overridden(id, names);
        Ok(())
    }

    /// Whether [`set_overridden`](Self::set_overridden) has marked the property.
    #[must_use]
    pub fn is_overridden(&self, object: impl Into<ObjectId>, property: &str) -> bool {
        let id = object.into();
        let property = self.resolve(id).and_then(|class| class.property(property));
        property.is_some_and(|property| self.overridden(id).contains(&property.name()))
    }

    pub(super) fn overridden(&self, id: ObjectId) -> &[&'static str] {
        self.extension::<Overrides>().and_then(|all| all.0.get(&id)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn replace_overridden(&mut self, id: ObjectId, names: Vec<&'static str>) {
        let all = &mut self.extension_mut::<Overrides>().0;
        if names.is_empty() {
            all.remove(&id);
        } else {
            all.insert(id, names);
        }
    }
}

enum Values<'a> {
    Borrowed(ValueRef<'a>),
    /// The class has no default object yet, and a save cannot make one.
    Unmade(Value),
}

/// The values that a struct or an object has unless its file says otherwise.
pub(crate) struct Baseline<'a> {
    values: Values<'a>,
    overridden: &'a [&'static str],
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
        Self { values, overridden: heap.overridden(id) }
    }

    fn get(&self, property: &Property) -> Option<ValueRef<'_>> {
        let values = match &self.values {
            Values::Borrowed(values) => *values,
            // Config will change this when the default object is made.
            Values::Unmade(_) if property.flags().contains(PropertyFlags::CONFIG) => return None,
            Values::Unmade(values) => values.as_ref(),
        };
        values.as_struct()?.get(property).filter(|_| !self.overridden.contains(&property.name()))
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

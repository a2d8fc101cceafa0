//! Changing the class of an inline object, or the type of an instanced struct.

use super::Field;
use super::choices::picked_type;
use super::route::{self, Step};
use super::rules::{fields_of, not_allowed};
use crate::Result;
use crate::asset::rules::Origin;
use crate::heap::{CopyMap, Heap, NewObject, Purpose};
use crate::reflect::{
    Class, Flow, Handles, Kind, Object, ObjectId, Property, PropertyFlags, Struct, SubclassOf,
    Value, ValueRef, View,
};

impl Field {
    /// The struct or inline object that is here now, behind any options.
    fn current_body(&self, heap: &Heap) -> Option<Self> {
        let mut inner = std::iter::successors(self.content(heap), |field| field.content(heap));
        inner.find(|field| field.ty().as_struct().is_some())
    }

    pub(super) fn with_class(&self, heap: &mut Heap, class: &'static Class) -> Result<Value> {
        let ty = picked_type(self.ty());
        if !self.rules.instanced || !matches!(ty.kind(), Kind::Object(_) | Kind::Interface(_)) {
            return Err(not_allowed(
                "it is not an inline object; mark the property `instanced`, or use `Edit::Set`",
            ));
        }
        let old = self.current_body(heap);
        if old.as_ref().is_some_and(|old| old.ty() == class.ty()) {
            return self.editable_copy(heap);
        }
        self.rules.check_inline_class(ty, class)?;
        let request = NewObject::<Object>::of(SubclassOf::new(class)?).outer(self.object());
        let new = heap.create(request.without_joining())?.id();
        let source = old.as_ref().map_or(ObjectId::NULL, Self::object);
        let mut map = CopyMap::of(old.map(|_| (source, new)));
        for (property, mut value) in shared_fields(heap.object(source), class) {
            let instanced = property.flags().contains(PropertyFlags::INSTANCED);
            heap.copy_owned_objects(value.as_mut(), instanced, new, Purpose::Duplicate, &mut map)?;
            if let Ok(value) = heap.field(new, property.name())?.carried(heap, value) {
                let route = [Step::Property(property)];
                route::write(heap.object_mut(new).ok_or_else(route::gone)?, &route, value)?;
                heap.name_subobject(new, property);
            }
        }
        map.iter().try_for_each(|(_, copy)| clear_misfits(heap, copy, new))?;
        Value::from(new).convert(self.ty(), heap)
    }

    /// A value from another type must still obey the clamps and filters of its new place.
    fn carried(&self, heap: &Heap, mut value: Value) -> Result<Value> {
        self.rules.conform(heap, Origin::Fresh, value.as_mut(), None)?;
        Ok(value.as_ref().unboxed().to_value())
    }

    pub(super) fn with_struct(&self, heap: &Heap, payload: &'static Struct) -> Result<Value> {
        let ty = picked_type(self.ty());
        if !matches!(ty.kind(), Kind::InstancedStruct(_)) {
            return Err(not_allowed(format!(
                "a `{ty}` is not an instanced struct; use `Edit::Set`"
            )));
        }
        self.rules.check_struct(ty, payload)?;
        let old = self.current_body(heap).and_then(|old| old.value(heap));
        if old.as_ref().is_some_and(|old| old.get().ty() == payload.ty()) {
            return self.editable_copy(heap);
        }
        let mut new = Value::default_of(payload.ty());
        for (property, mut value) in shared_fields(old.as_ref().map(|old| old.get()), payload) {
            let rules = self.rules.of_field(property, new.as_ref());
            let fits = rules.conform(heap, Origin::Fresh, value.as_mut(), None);
            let place = new.as_mut().as_struct().and_then(|body| body.get(property));
            place.filter(|_| fits.is_ok()).map(|mut place| place.replace(value)).transpose()?;
        }
        new.convert(self.ty(), heap)
    }
}

/// Makes null the references of `object` to `target` that its class does not fit.
fn clear_misfits(heap: &mut Heap, object: ObjectId, target: ObjectId) -> Result<()> {
    let (Some(values), mut misfits) = (heap.object(object), Vec::new()) else { return Ok(()) };
    values.visit::<Handles>(&mut |visit| {
        let value = visit.value();
        if matches!(value.view(), View::Object(id) | View::Weak(id) if id == target)
            && value.ty().check_target(heap.class_of(target)).is_err()
        {
            misfits.push((visit.steps(), Value::default_of(value.ty())));
        }
        Flow::Enter
    });
    // A map's value is written before its key, since the route to it names the old key.
    misfits.into_iter().rev().try_for_each(|(route, null)| {
        route::write(heap.object_mut(object).ok_or_else(route::gone)?, &route, null)
    })
}

/// The properties of `to` that `from` has too, with copies of its values.
fn shared_fields(
    from: Option<ValueRef<'_>>,
    to: &'static Struct,
) -> Vec<(&'static Property, Value)> {
    let shared = from.into_iter().flat_map(fields_of).filter_map(|(old, value)| {
        let new = to.exact_property(old.name()).filter(|new| new.ty() == old.ty())?;
        (!new.flags().contains(PropertyFlags::TRANSIENT)).then(|| (new, value.to_value()))
    });
    shared.collect()
}

//! What each object started from, so that a save writes only what has changed in that object.

use std::sync::Arc;

use foldhash::HashMap;

use super::{State, is_default, original_key};
use crate::Heap;
use crate::compact::address;
use crate::heap::ObjectFlags;
use crate::reflect::{ObjectId, Property, Value};

struct Baseline {
    value: Arc<Value>,
    /// Whether the object changed to this value, and saved it.
    is_own: bool,
}

/// By object and property. An object with no entry started from what its class has now.
#[derive(Default)]
pub(super) struct Baselines(HashMap<(ObjectId, u64), Baseline>);

impl Baselines {
    pub(super) fn set(
        &mut self,
        id: ObjectId,
        property: &'static Property,
        value: Value,
        is_own: bool,
    ) {
        self.0.insert((id, address(property)), Baseline { value: value.into(), is_own });
    }

    /// Records that the present instances of a class default object started from `old`.
    pub(super) fn keep(
        &mut self,
        heap: &Heap,
        defaults: ObjectId,
        property: &'static Property,
        old: Value,
    ) {
        let (class, old) = (heap.class_of(defaults), Arc::new(old));
        for id in heap.objects_of_class(class).map(ObjectId::from) {
            if heap.class_of(id) == class && !heap.flags(id).contains(ObjectFlags::FROM_VALUE) {
                let baseline = Baseline { value: Arc::clone(&old), is_own: false };
                self.0.entry((id, address(property))).or_insert(baseline);
            }
        }
    }

    pub(super) fn forget_dead(&mut self, heap: &Heap) {
        self.0.retain(|&(id, _), _| heap.exists(id));
    }
}

/// How a value stands to the object's baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Unchanged,
    Changed,
    /// The object has saved it, and the config still gives it. It may yet go to another layer.
    Saved,
}

impl State {
    /// What config last gave the default object that `id` is, or started from.
    pub(super) fn class_value(
        &self,
        heap: &Heap,
        id: ObjectId,
        property: &'static Property,
    ) -> Value {
        let class_defaults = || heap.existing_default_object(heap.class_of(id));
        let defaults = if is_default(heap, id) { Some(id) } else { class_defaults() };
        let applied = defaults.and_then(|id| self.applied.get(original_key(id, property)));
        applied.cloned().unwrap_or_else(|| self.original(heap, id, property))
    }

    pub(super) fn status(
        &self,
        heap: &Heap,
        id: ObjectId,
        property: &'static Property,
        value: &Value,
    ) -> Status {
        let is_in_code = || {
            let in_code = Value::default_of(heap.class_of(id).ty());
            in_code.as_ref().as_struct().and_then(|all| all.get(property)) == Some(value.as_ref())
        };
        match self.baselines.0.get(&(id, address(property))) {
            Some(baseline) if *baseline.value != *value => Status::Changed,
            Some(baseline) if baseline.is_own => Status::Saved,
            Some(_) => Status::Unchanged,
            None if self.class_value(heap, id, property) == *value => Status::Unchanged,
            None if heap.flags(id).contains(ObjectFlags::FROM_VALUE) && is_in_code() => {
                Status::Unchanged
            }
            None => Status::Changed,
        }
    }
}

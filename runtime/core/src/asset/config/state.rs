//! The config of a heap, and the values that it has given to objects.

use std::sync::Arc;

use foldhash::HashMap;

use super::apply::Applier;
use super::files::Config;
use super::sections::{Owner, Sections, config_properties, owners};
use crate::heap::{Extension, ObjectFlags};
use crate::reflect::{Class, ClassFlags, ObjectId, Property, Value};
use crate::serial::LoadOptions;
use crate::{Heap, Result};

/// One `config` property of one object.
#[derive(Clone, Copy)]
pub(super) struct ConfigSlot {
    pub(super) object: ObjectId,
    pub(super) property: &'static Property,
}

impl ConfigSlot {
    pub(super) fn all_of(heap: &Heap, object: ObjectId) -> impl Iterator<Item = Self> + use<> {
        config_properties(heap.class_of(object)).map(move |property| Self { object, property })
    }

    fn key(self) -> (ObjectId, &'static str) {
        (self.object, self.property.name())
    }

    pub(super) fn value(self, heap: &Heap) -> Value {
        let field = heap.object(self.object).and_then(|it| it.as_struct()?.get(self.property));
        field.expect("the object is valid, and has the property").to_value()
    }

    /// Its default in the Rust declaration of `class`.
    fn in_code(self, class: &Class) -> Value {
        let all = Value::default_of(class.ty());
        let field = all.as_ref().as_struct().and_then(|all| all.get(self.property));
        field.expect("the class has the property").to_value()
    }

    /// The sections that give it its value, in the order they apply.
    pub(super) fn owners(self, heap: &Heap) -> Vec<Owner> {
        owners(heap.class_of(self.object), section_name(heap, self.object), self.property)
    }
}

/// Whether the object is a class default object, or a subobject of one.
pub(super) fn is_default(heap: &Heap, id: ObjectId) -> bool {
    heap.is_default_object(id) || heap.outers(id).any(|link| heap.is_default_object(link))
}

/// The name that the object's own section would have. A generated name does not last, so it has none.
pub(super) fn section_name(heap: &Heap, id: ObjectId) -> Option<&'static str> {
    let has_section = heap.resolve(id)?.flags().contains(ClassFlags::PER_OBJECT_CONFIG)
        && !heap.is_default_object(id);
    has_section.then(|| heap.raw_name(id)).flatten().map(|name| name.as_str())
}

/// The values of a default object's property.
#[derive(Clone)]
pub(super) struct DefaultValues {
    /// From before config changed it. Lines apply to this, so that loading twice gives what loading
    /// once does.
    pub(super) original: Value,
    /// What config last made of that.
    pub(super) applied: Value,
}

impl DefaultValues {
    fn new(original: Value) -> Self {
        Self { applied: original.clone(), original }
    }
}

/// How the value of a [`ConfigSlot`] compares with what the object started with, or last saved or reloaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    Unchanged,
    Changed,
    /// The object has changed it and saved it. It may yet go to another layer.
    Saved,
}

#[derive(Default)]
pub(super) struct ConfigState {
    pub(super) config: Config,
    pub(super) sections: Sections,
    defaults: HashMap<(ObjectId, &'static str), DefaultValues>,
    /// The value that an instance started with, or last saved or reloaded, and its status while it
    /// still equals that. An instance with no entry started with the present class default.
    baselines: HashMap<(ObjectId, &'static str), (Arc<Value>, Status)>,
    pub(super) is_listening: bool,
}

impl Extension for ConfigState {
    const NAME: &'static str = "config";

    fn cycle_ended(heap: &mut Heap) {
        heap.with_extension(|state: &mut Self, heap| {
            state.baselines.retain(|&(id, _), _| heap.exists(id));
        });
    }
}

impl ConfigState {
    /// The values of the default object that the slot's object is, or was made from.
    pub(super) fn defaults_of(&self, heap: &Heap, mut slot: ConfigSlot) -> DefaultValues {
        if !is_default(heap, slot.object) {
            let defaults = heap.existing_default_object(heap.class_of(slot.object));
            slot.object = defaults.expect("the class default object was made first");
        }
        let known = self.defaults.get(&slot.key()).cloned();
        known.unwrap_or_else(|| DefaultValues::new(slot.value(heap)))
    }

    pub(super) fn status(&mut self, heap: &Heap, slot: ConfigSlot) -> Status {
        let (class, value) = (heap.class_of(slot.object), slot.value(heap));
        if heap.is_default_object(slot.object) && class.package().starts_with("/Script/") {
            // The program may have written to the default object, so its original is taken from the class.
            let in_code = || DefaultValues::new(slot.in_code(class));
            self.defaults.entry(slot.key()).or_insert_with(in_code);
        }
        let is_from_value = heap.flags(slot.object).contains(ObjectFlags::FROM_VALUE);
        match self.baselines.get(&slot.key()) {
            Some((baseline, status)) if **baseline == value => *status,
            None if self.defaults_of(heap, slot).applied == value => Status::Unchanged,
            None if is_from_value && slot.in_code(class) == value => Status::Unchanged,
            _ => Status::Changed,
        }
    }

    pub(super) fn record_saved(&mut self, heap: &Heap, slot: ConfigSlot) {
        if !is_default(heap, slot.object) {
            self.baselines.insert(slot.key(), (slot.value(heap).into(), Status::Saved));
        }
    }

    /// The values that `sections` give to objects. Unless `all` are wanted, those of an instance are
    /// the ones in its own section.
    pub(super) fn values_from(
        &self,
        heap: &Heap,
        sections: &Sections,
        mut applier: Applier<'_>,
        objects: &[ObjectId],
        all: bool,
    ) -> Result<Vec<(ConfigSlot, Value)>> {
        let mut values = Vec::new();
        for slot in objects.iter().flat_map(|&id| ConfigSlot::all_of(heap, id)) {
            let (owners, is_default) = (slot.owners(heap), is_default(heap, slot.object));
            let lines = sections.lines(&owners, slot.property);
            let is_set = (owners.iter().zip(&lines))
                .any(|((_, name), lines)| (is_default || name.is_some()) && !lines.is_empty());
            if all || is_set || self.defaults.contains_key(&slot.key()) {
                let original = self.defaults_of(heap, slot).original;
                values.push((slot, applier.apply(slot.property, &lines, original)?));
            }
        }
        applier.check().map(|()| values)
    }

    /// As [`Self::values_from`], by the present config.
    pub(super) fn values(
        &self,
        heap: &Heap,
        objects: &[ObjectId],
        all: bool,
    ) -> Result<Vec<(ConfigSlot, Value)>> {
        let redirects = heap.redirects_for(&LoadOptions::new());
        let applier = Applier::new(heap, self.config.limits, &redirects);
        self.values_from(heap, &self.sections, applier, objects, all)
    }

    pub(super) fn store(&mut self, heap: &mut Heap, values: Vec<(ConfigSlot, Value)>) {
        for (slot @ ConfigSlot { object, property }, value) in values {
            if is_default(heap, object) {
                let DefaultValues { original, applied } = self.defaults_of(heap, slot);
                if applied != value && heap.is_default_object(object) {
                    self.keep_baselines(heap, slot, applied.into());
                }
                let values = DefaultValues { original, applied: value.clone() };
                self.defaults.insert(slot.key(), values);
            } else {
                self.baselines.insert(slot.key(), (value.clone().into(), Status::Unchanged));
            }
            let field = heap.object_mut(object).and_then(|it| it.as_struct()?.get(property));
            drop(field.map(|mut field| field.replace(value)));
        }
    }

    /// Records that the present instances of a class default object started with `old`.
    fn keep_baselines(&mut self, heap: &Heap, slot: ConfigSlot, old: Arc<Value>) {
        let class = heap.class_of(slot.object);
        for object in heap.objects_of_class(class).map(ObjectId::from) {
            let is_from_value = heap.flags(object).contains(ObjectFlags::FROM_VALUE);
            if heap.class_of(object) == class && !is_from_value {
                let baseline = (Arc::clone(&old), Status::Unchanged);
                self.baselines.entry(ConfigSlot { object, ..slot }.key()).or_insert(baseline);
            }
        }
    }
}

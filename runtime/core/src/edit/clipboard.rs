//! Copy and paste, in Unreal's text.

use super::route::{self, Step};
use super::rules::{Role, Rules, fields_of, not_allowed, sibling};
use super::{Access, Field};
use crate::asset::rules::Origin;
use crate::heap::{CopyMap, Heap, equal_objects, inline_objects};
use crate::reflect::{ObjectId, PropertyFlags, Value};
use crate::serial::LoadOptions;
use crate::{Error, ErrorKind, Result};

impl Field {
    /// The value as text for the clipboard, which [`Edit::Paste`](super::Edit::Paste) reads.
    ///
    /// An object is a `Begin Object` block, and any other value is property text such as
    /// `(X=1,Y=2)`. Inline objects are written out, and other references are paths.
    ///
    /// # Errors
    ///
    /// If the value is no longer there, or has an inline object whose class cannot be saved.
    pub fn copy(&self, heap: &Heap) -> Result<String> {
        let object = if self.is_inline() { self.content(heap) } else { Some(self.clone()) };
        if let Some(object) = object.filter(Self::is_object) {
            return heap.copy_objects(&[object.object()]);
        }
        let value = self.value(heap).ok_or_else(route::gone)?;
        let mut inline = inline_objects(value.get(), self.rules.instanced);
        inline.retain(|&id| heap.is_valid(id));
        if inline.is_empty() {
            heap.export_text(value.get())
        } else {
            heap.copy_value(value.get(), &inline)
        }
    }

    /// The value that `text` stands for here, with inline objects that belong to the holder.
    pub(super) fn pasted(&self, heap: &mut Heap, text: &str) -> Result<Value> {
        let holder = self.object();
        let (value, loaded) = heap.created_by(|heap| self.parsed(heap, text));
        // Text can also name an object that is there already, and that another may own.
        let (mut value, mut map) = (value?, CopyMap::of(loaded.iter().map(|&id| (id, id))));
        let (copied, copies) =
            heap.created_by(|heap| self.duplicate_objects(heap, &mut value, &mut map));
        copied?;
        for id in loaded.into_iter().chain(copies) {
            if heap.is_inside(id, holder) {
                conform_object(heap, id)?;
            }
        }
        if self.is_inline()
            && let Some(&id) = inline_objects(value.as_ref(), true).first()
        {
            let class = heap.class_of(id);
            if self.content(heap).is_none_or(|old| old.ty() != class.ty()) {
                self.rules.check_inline_class(self.ty(), class)?;
            }
        }
        self.conformed(heap, value, Origin::Pasted)
    }

    fn parsed(&self, heap: &mut Heap, text: &str) -> Result<Value> {
        if !text.trim_start().starts_with("Begin Object") {
            return Ok(heap.import_text(text, self.ty())?.value);
        }
        if self.is_inline() {
            return Value::from(paste_one(heap, text, self.object())?).convert(self.ty(), heap);
        }
        let mut value = Value::default_of(self.ty());
        let options = LoadOptions::new().outer(self.object()).strict();
        heap.load_reflected(value.as_mut(), text.as_bytes(), &options).map(|_| value)
    }

    /// Gives this object the values of the one in `text`.
    pub(super) fn paste_object(&self, heap: &mut Heap, text: &str) -> Result<()> {
        let outer = heap.outer(self.object()).map_or(heap.transient, Into::into);
        let (source, mut scratch) = heap.created_by(|heap| paste_one(heap, text, outer));
        let source = source?;
        scratch.retain(|&id| id == source || heap.is_inside(id, source));
        let mut map = CopyMap::of([(source, self.object())]);
        let mut values = Vec::new();
        self.find_values(heap, source, &mut map, &mut values);
        if values.is_empty() {
            let (from, to) = (heap.class_of(source), self.ty());
            return Err(not_allowed(format!(
                "the copied `{from}` has no property that can be edited in a `{to}`"
            )));
        }
        // What is equal stays, with its inline objects, which the other values may point at.
        values.retain(|(field, value)| {
            let kept = field.value(heap).and_then(|own| {
                equal_objects(heap, &map, value.as_ref(), own.get(), field.rules.instanced)
            });
            kept.map(|kept| map.extend(kept)).is_none()
        });
        let (copied, copies) = heap.created_by(|heap| {
            values
                .iter_mut()
                .try_for_each(|(field, value)| field.duplicate_objects(heap, value, &mut map))
        });
        copied?;
        copies.into_iter().try_for_each(|id| conform_object(heap, id))?;
        for (field, value) in values {
            let name = field.property().map_or("", |property| property.name());
            let value = field.conformed(heap, value, Origin::Pasted);
            field.store(heap, value.map_err(|error| error.in_field(name))?)?;
        }
        scratch.into_iter().for_each(|id| heap.mark_as_garbage(id));
        Ok(())
    }

    /// Lists the editable properties that `source` has too, each with its value there. The inline
    /// objects of the other properties stay, and so join `map`.
    fn find_values(
        &self,
        heap: &Heap,
        source: ObjectId,
        map: &mut CopyMap,
        values: &mut Vec<(Self, Value)>,
    ) {
        let uncopied = PropertyFlags::TRANSIENT
            | PropertyFlags::DUPLICATE_TRANSIENT
            | PropertyFlags::TEXT_EXPORT_TRANSIENT;
        for child in self.properties_to_overwrite(heap) {
            let property = child.property().filter(|it| !it.flags().intersects(uncopied));
            let found = property.and_then(|it| sibling(heap.object(source)?, it.name()));
            let found = found.map(|(_, value)| value.unboxed()).filter(|it| it.ty() == child.ty());
            let Some((value, own)) = found.zip(child.value(heap)) else { continue };
            if child.access() == Access::Editable {
                values.push((child, value.to_value()));
                continue;
            }
            let fits = |&(from, to): &(ObjectId, ObjectId)| heap.can_stand_for(to, from);
            let pairs = heap.match_by_position(value, own.get(), child.rules.instanced);
            if let Some((fixed, &(inner, _))) = child.fixed_subobject(heap).zip(pairs.first()) {
                map.extend(pairs.into_iter().filter(fits));
                fixed.find_values(heap, inner, map, values);
            } else {
                map.extend(heap.match_descendants(pairs).into_iter().filter(fits));
            }
        }
    }
}

fn paste_one(heap: &mut Heap, text: &str, outer: ObjectId) -> Result<ObjectId> {
    // An edit clamps afterwards, where an import would refuse.
    let options = LoadOptions::new().outer(outer).strict();
    match heap.paste_with(text.as_bytes(), &options, None)?.value[..] {
        [only] => Ok(only.id()),
        ref all => {
            let message = format!("the text has {} objects; copy just one", all.len());
            Err(Error::new(ErrorKind::TypeMismatch, message))
        }
    }
}

/// Text may have been written by hand, so a pasted object obeys its clamps and filters too.
fn conform_object(heap: &mut Heap, id: ObjectId) -> Result<()> {
    let Some(object) = heap.object(id).filter(|_| !heap.is_default_object(id)) else {
        return Ok(());
    };
    let (rules, mut clamped) = (Rules::of_object(Role::of(heap, id)), Vec::new());
    for (property, value) in fields_of(object) {
        let (rules, mut new) = (rules.of_field(property, object), value.unboxed().to_value());
        if rules.access == Access::Editable {
            let conformed = rules.conform(heap, Origin::Fresh, new.as_mut(), None);
            conformed.map_err(|error| error.in_field(property.name()))?;
            clamped.extend((new.as_ref() != value.unboxed()).then_some((property, new)));
        }
    }
    clamped.into_iter().try_for_each(|(property, new)| {
        route::write(heap.object_mut(id).ok_or_else(route::gone)?, &[Step::Property(property)], new)
    })
}

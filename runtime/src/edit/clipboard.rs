//! Copy and paste, in Unreal's text.

use super::conform::{Conformer, Origin};
use super::owned::{self, Counterparts, Lineage};
use super::route::{self, Step};
use super::rules::{Rules, fields_of, not_allowed, sibling};
use super::{Access, Field};
use crate::heap::Heap;
use crate::reflect::{ObjectId, Value};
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
        let mut value = self.value(heap).ok_or_else(route::gone)?.get().to_value();
        let mut inline = owned::inline_objects(value.as_mut(), self.rules.instanced);
        inline.retain(|&id| heap.is_valid(id));
        if inline.is_empty() {
            heap.export_text(value.as_ref())
        } else {
            heap.copy_value(value.as_ref(), &inline)
        }
    }

    /// The value that `text` stands for here, with inline objects that belong to the holder.
    pub(super) fn pasted(&self, heap: &mut Heap, text: &str) -> Result<Value> {
        let (holder, before) = (self.object(), heap.census());
        let mut value = Value::default_of(self.ty());
        if !text.trim_start().starts_with("Begin Object") {
            value = heap.import_text(text, self.ty())?.value;
        } else if self.is_inline() {
            value = Value::from(paste_one(heap, text, holder)?).convert(self.ty(), heap)?;
        } else {
            heap.load_reflected(
                value.as_mut(),
                text.as_bytes(),
                &LoadOptions::new().outer(holder).strict(),
            )?;
        }
        // Text can also name an object that is there already, and that another may own.
        let inline = owned::inline_objects(value.as_mut(), self.rules.instanced).into_iter();
        let new: Counterparts =
            inline.filter(|&id| !before.contains(id)).map(|id| (id, id)).collect();
        owned::adopt(heap, &mut value, self.rules.instanced, holder, Lineage::Duplicate, new)?;
        for id in heap.made_since(&before) {
            if heap.is_inside(id, holder) {
                conform_object(heap, id)?;
            }
        }
        if self.is_inline()
            && let Some(&id) = owned::inline_objects(value.as_mut(), true).first()
        {
            let class = heap.class_of(id);
            if self.content(heap).is_none_or(|old| old.ty() != class.ty()) {
                self.rules.check_inline_class(self.ty(), class)?;
            }
        }
        self.conformed(heap, value, Origin::Pasted)
    }

    /// Gives this object the values of the one in `text`.
    pub(super) fn paste_object(&self, heap: &mut Heap, text: &str) -> Result<()> {
        let (outer, before) =
            (heap.outer(self.object()).map_or(heap.transient, Into::into), heap.census());
        let source = paste_one(heap, text, outer)?;
        let mut scratch = heap.made_since(&before);
        scratch.retain(|&id| id == source || heap.is_inside(id, source));
        if !self.take_values(heap, source)? {
            let (from, to) = (heap.class_of(source), self.ty());
            return Err(not_allowed(format!(
                "the copied `{from}` has no property that can be edited in a `{to}`"
            )));
        }
        scratch.into_iter().for_each(|id| heap.mark_as_garbage(id));
        Ok(())
    }

    /// Returns whether the two objects have an editable property in common.
    fn take_values(&self, heap: &mut Heap, source: ObjectId) -> Result<bool> {
        let mut has_any = false;
        for child in self.properties_to_overwrite(heap) {
            let name = child.property().map_or("", |property| property.name());
            let found = heap.object(source).and_then(|source| sibling(source, name));
            let found = found.map(|(_, value)| value.unboxed()).filter(|it| it.ty() == child.ty());
            let Some(mut value) = found.map(Value::from) else { continue };
            if let Some(fixed) = child.fixed_subobject(heap) {
                for inner in owned::inline_objects(value.as_mut(), true) {
                    has_any |= fixed.take_values(heap, inner)?;
                }
            } else if child.access() == Access::Editable {
                has_any = true;
                let known = Counterparts::from_iter([(source, self.object())]);
                let before = heap.census();
                if !child.holds(heap, &value, source) {
                    owned::adopt(
                        heap,
                        &mut value,
                        child.rules.instanced,
                        self.object(),
                        Lineage::Duplicate,
                        known,
                    )?;
                    heap.made_since(&before)
                        .into_iter()
                        .try_for_each(|id| conform_object(heap, id))?;
                    let value = child
                        .conformed(heap, value, Origin::Pasted)
                        .map_err(|it| it.in_field(name))?;
                    child.store(heap, value)?;
                }
            }
        }
        Ok(has_any)
    }

    fn holds(&self, heap: &Heap, value: &Value, source: ObjectId) -> bool {
        let mut likeness = owned::Likeness::new(heap, source, self.object());
        self.value(heap)
            .is_some_and(|own| likeness.alike(value.as_ref(), own.get(), self.rules.instanced))
    }
}

fn paste_one(heap: &mut Heap, text: &str, outer: ObjectId) -> Result<ObjectId> {
    match heap.paste_objects(text.as_bytes(), &LoadOptions::new().outer(outer).strict())?.value[..]
    {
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
    let (rules, mut mended) = (Rules::of_object(heap.is_template(id)), Vec::new());
    for (property, value) in fields_of(object) {
        let (rules, mut new) = (rules.of_field(property, object), value.unboxed().to_value());
        if rules.access == Access::Editable {
            let conformed =
                Conformer { heap, origin: Origin::Fresh }.conform(rules, new.as_mut(), None);
            conformed.map_err(|error| error.in_field(property.name()))?;
            mended.extend((new.as_ref() != value.unboxed()).then_some((property, new)));
        }
    }
    mended.into_iter().try_for_each(|(property, new)| {
        route::write(heap.object_mut(id).ok_or_else(route::gone)?, &[Step::Property(property)], new)
    })
}

//! Copy and paste, in Unreal's text.

use super::conform::{Conformer, Origin};
use super::kin::{self, Kin};
use super::likeness::Likeness;
use super::owned;
use super::route::{self, Step};
use super::rules::{Role, Rules, fields_of, not_allowed, sibling};
use super::{Access, Field};
use crate::heap::{Counterparts, Heap, Lineage};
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
        let mut new = heap.made_since(&before).into_iter().map(|id| (id, id)).collect();
        heap.transplant(
            value.as_mut(),
            self.rules.instanced,
            holder,
            Lineage::Duplicate,
            &mut new,
        )?;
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
        let mut known = Counterparts::from_iter([(source, self.object())]);
        let mut values = Vec::new();
        self.find_values(heap, source, &mut known, &mut values);
        if values.is_empty() {
            let (from, to) = (heap.class_of(source), self.ty());
            return Err(not_allowed(format!(
                "the copied `{from}` has no property that can be edited in a `{to}`"
            )));
        }
        // What is equal stays, with its inline objects, which the other values may point at.
        values.retain(|(field, value)| {
            let (kin, own) = (Kin::only(heap, known.clone()), field.value(heap));
            let instanced = field.rules.instanced;
            let kept = own.and_then(|own| Likeness::of(kin, value.as_ref(), own.get(), instanced));
            kept.map(|kept| known.extend(kept)).is_none()
        });
        let before = heap.census();
        for (field, value) in &mut values {
            let (instanced, holder) = (field.rules.instanced, field.object());
            heap.transplant(value.as_mut(), instanced, holder, Lineage::Duplicate, &mut known)?;
        }
        heap.made_since(&before).into_iter().try_for_each(|id| conform_object(heap, id))?;
        for (field, value) in values {
            let name = field.property().map_or("", |property| property.name());
            let value = field.conformed(heap, value, Origin::Pasted);
            field.store(heap, value.map_err(|error| error.in_field(name))?)?;
        }
        scratch.into_iter().for_each(|id| heap.mark_as_garbage(id));
        Ok(())
    }

    /// Lists the editable properties that `source` has too, each with its value there. The inline
    /// objects of the other properties stay, and so are `known`.
    fn find_values(
        &self,
        heap: &Heap,
        source: ObjectId,
        known: &mut Counterparts,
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
            let pairs = kin::inline_pairs(heap, value, own.get(), child.rules.instanced);
            let mut fitting = pairs.clone();
            fitting.retain(|&(from, to)| heap.can_stand_for(to, from));
            if let Some((fixed, &(inner, _))) = child.fixed_subobject(heap).zip(pairs.first()) {
                known.extend(fitting);
                fixed.find_values(heap, inner, known, values);
            } else {
                known.extend(kin::pair_down(heap, fitting));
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
    let (rules, mut mended) = (Rules::of_object(Role::of(heap, id)), Vec::new());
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

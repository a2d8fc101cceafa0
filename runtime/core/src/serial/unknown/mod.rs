//! Unknown data: what a load could not place, which stays with its owner for the next save.
//!
//! An object of an unknown class becomes an [`UnknownObject`], a *stand-in*, so that it keeps its
//! name, its Outer and its children. Anything else is an [`Unplaced`] beside the owner's values.

mod align;
mod inherit;
mod kept;
mod list;
mod missing_base;
mod parts;
mod review;
mod select;
mod unknown_struct;
mod unplaced;

use std::any::Any;
use std::sync::Arc;

pub(crate) use align::ElementHash;
pub(crate) use kept::{Kept, Source, copy_node};
pub use list::UnknownData;
pub(crate) use missing_base::MissingBase;
pub(crate) use parts::{as_map, elements_of, field_of, hash_of, owner_of, with_content};
pub(crate) use review::Review;
pub use unknown_struct::{AnyOrUnknown, HandleStruct, PartlyUnknown, UnknownStruct};
pub(crate) use unknown_struct::{is_stand_in, refuse_stand_in};
pub(crate) use unplaced::{
    Elements, Entries, Entry, Fields, LeftOut, RemovedField, Unplaced, Versions,
};

use crate::heap::{Attachment, Heap};
use crate::reflect::{Hold, ObjectId, UClass, Value, ValueRef};
use crate::uclass;

/// Why a save leaves unknown data out, if [`Unknown::current`] has counted some as unclear.
pub(crate) const UNCLEAR: &str =
    "a list has changed so much that it is unclear which elements its unknown data belongs to";

/// Stands for an object whose class the program does not have.
#[uclass(final, hide_dropdown, module = "CoreUObject")]
pub(crate) struct UnknownObject {}

/// The object that a stand-in stands for.
#[derive(Clone)]
pub(crate) struct SavedObject {
    pub(crate) class: Arc<str>,
    pub(crate) template: Option<Arc<str>>,
    pub(crate) base: Option<SavedBase>,
    pub(crate) own_class: bool,
    pub(crate) values: Kept,
}

/// A [`Base`](super::table::Base) that outlasts its file.
#[derive(Clone)]
pub(crate) enum SavedBase {
    Class,
    Outer,
    /// A reference to the template.
    Template(Kept),
}

/// The unknown data of one object.
#[derive(Clone, Default)]
pub(crate) struct Unknown {
    /// Of a stand-in.
    pub(crate) object: Option<SavedObject>,
    /// Of any other object.
    pub(crate) unplaced: Option<Unplaced>,
    /// Objects that stay with this one, though none of its values leads to them: stand-ins, and the
    /// children that only its missing base could give a place.
    pub(crate) stand_ins: Vec<ObjectId>,
    pub(crate) missing_base: Option<Arc<MissingBase>>,
}

impl Unknown {
    pub(crate) fn is_empty(&self) -> bool {
        self.object.is_none()
            && self.unplaced.is_none()
            && self.stand_ins.is_empty()
            && self.missing_base.is_none()
    }

    /// Whether the object has all of it from its template.
    pub(crate) fn is_inherited(&self) -> bool {
        self.object.is_none()
            && self.stand_ins.is_empty()
            && self.missing_base.is_none()
            && self.unplaced.as_ref().is_none_or(Unplaced::is_inherited)
    }

    pub(crate) fn into_attachment(self) -> Option<Arc<dyn Attachment>> {
        (!self.is_empty()).then(|| Arc::new(self) as _)
    }

    /// What the object still has, now that its values are these. It adds to `unclear` as a [`Review`] does.
    pub(crate) fn current(&self, values: ValueRef<'_>, unclear: &mut usize) -> Self {
        let mut review = Review::default();
        let unplaced = self.unplaced.as_ref().and_then(|it| review.current(it, values));
        *unclear += review.unclear;
        let (stand_ins, missing_base) = (self.stand_ins.clone(), self.missing_base.clone());
        Self { object: self.object.clone(), unplaced, stand_ins, missing_base }
    }

    /// The same for a copy of the object, which has yet to [`Unplaced::remember`] its values.
    pub(crate) fn remap(&mut self, is_instance: bool, copy_of: &dyn Fn(ObjectId) -> ObjectId) {
        let kept = &|kept: &mut Kept| {
            kept.targets.iter_mut().for_each(|id| *id = copy_of(*id));
            kept.source = if is_instance { Source::Template } else { kept.source };
        };
        // A key whose adapter refuses is not found again, like one that was removed.
        let key = &|key: &mut Value| {
            _ = key.as_mut().remap_references(&mut |id, _| *id = copy_of(*id), &mut |_| {});
        };
        if let Some(SavedObject { base, values, .. }) = &mut self.object {
            kept(values);
            if let Some(SavedBase::Template(template)) = base {
                kept(template);
            }
        }
        self.unplaced.iter_mut().for_each(|unplaced| unplaced.rewrite(kept, key));
        self.stand_ins.iter_mut().for_each(|id| *id = copy_of(*id));
        self.missing_base.take_if(|_| is_instance);
    }
}

impl Attachment for Unknown {
    fn for_each_handle(&self, each: &mut dyn FnMut(ObjectId, Hold)) {
        self.stand_ins.iter().for_each(|&id| each(id, Hold::Strong));
        let each = &mut |kept: &Kept, hold| {
            let hold = if kept.is_weak { Hold::Weak } else { hold };
            kept.targets.iter().for_each(|&id| each(id, hold));
        };
        if let Some(SavedObject { base, values, .. }) = &self.object {
            each(values, Hold::Strong);
            if let Some(SavedBase::Template(template)) = base {
                each(template, Hold::Strong);
            }
        }
        self.unplaced.iter().for_each(|unplaced| unplaced.for_each_kept(Hold::Strong, each));
    }

    fn for_copy(
        &self,
        source: ValueRef<'_>,
        copy: ValueRef<'_>,
        is_instance: bool,
        copy_of: &dyn Fn(ObjectId) -> ObjectId,
    ) -> Option<Arc<dyn Attachment>> {
        let mut unknown = self.current(source, &mut 0);
        unknown.remap(is_instance, copy_of);
        unknown.unplaced.iter_mut().for_each(|unplaced| unplaced.remember(copy));
        unknown.into_attachment()
    }
}

impl Heap {
    #[inline]
    pub(crate) fn unknown(&self, id: ObjectId) -> Option<&Unknown> {
        (&**self.attachment(id)? as &dyn Any).downcast_ref()
    }

    /// Lets `change` alter the unknown data of an object, which starts empty.
    pub(crate) fn change_unknown(&mut self, id: ObjectId, change: impl FnOnce(&mut Unknown)) {
        let mut unknown = self.unknown(id).cloned().unwrap_or_default();
        change(&mut unknown);
        self.attach(id, unknown.into_attachment());
    }

    /// Takes the values that an object has once its hooks have run for those that it was loaded with.
    pub(crate) fn accept_loaded_values(&mut self, id: ObjectId) {
        let old = self.unknown(id).and_then(|unknown| unknown.unplaced.as_ref());
        let Some((old, values)) = old.zip(self.object(id)) else { return };
        let mut review = Review { is_of_load: true, unclear: 0 };
        let mut unplaced = review.current(old, values);
        // Otherwise a save must find it unclear too.
        if review.unclear == 0 {
            unplaced.iter_mut().for_each(|unplaced| unplaced.remember(values));
            self.change_unknown(id, |unknown| unknown.unplaced = unplaced);
        }
    }

    pub(crate) fn is_stand_in(&self, id: ObjectId) -> bool {
        self.resolve(id) == Some(UnknownObject::CLASS)
    }
}

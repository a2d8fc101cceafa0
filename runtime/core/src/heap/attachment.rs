//! Reading, replacing and copying the [`Attachment`] of an object.

use std::sync::Arc;

use super::{CopyMap, Heap};
use crate::reflect::{Hold, ObjectId};
pub(crate) use crate::store::Attachment;

impl Heap {
    #[inline]
    pub(crate) fn attachment(&self, id: ObjectId) -> Option<&Arc<dyn Attachment>> {
        self.store.attachment(id)
    }

    /// Replaces the attachment, which counts as a write, and returns the old one.
    pub(crate) fn attach(
        &mut self,
        id: ObjectId,
        new: Option<Arc<dyn Attachment>>,
    ) -> Option<Arc<dyn Attachment>> {
        let old = self.attachment(id).cloned();
        if old.is_some() || new.is_some() {
            self.before_write(id, true);
            self.store.set_attachment(id, new);
        }
        old
    }

    /// Adds what the attachment of an object refers to, each with whether it is inline there.
    #[inline]
    pub(crate) fn add_attached_targets(&self, id: ObjectId, targets: &mut Vec<(ObjectId, bool)>) {
        if let Some(attachment) = self.attachment(id) {
            attachment.for_each_handle(&mut |id, hold| targets.push((id, hold == Hold::Instanced)));
        }
    }

    /// Gives `copy`, whose references are final, what is attached to `source`.
    #[inline]
    pub(crate) fn copy_attachment(
        &mut self,
        (source, copy): (ObjectId, ObjectId),
        is_instance: bool,
        map: &CopyMap,
    ) {
        if let Some(attachment) = self.attachment(source)
            && let Some((from, to)) = self.object_even_if_garbage(source).zip(self.object(copy))
        {
            let copy_of = &|id| map.copy_of(self, id).unwrap_or(id);
            let new = attachment.for_copy(from, to, is_instance, copy_of);
            self.attach(copy, new);
        }
    }
}

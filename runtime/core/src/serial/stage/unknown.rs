//! The part of staging that keeps unknown data: stand-ins, and what objects could not place.

use std::sync::Arc;

use foldhash::HashMap;

use super::File;
use crate::error::{Error, Result};
use crate::heap::{Attachment, Heap};
use crate::reflect::{Class, ObjectId, ValueRef};
use crate::serial::loader::{Link, Loader};
use crate::serial::table::{Base, Omitted};
use crate::serial::unknown::Unknown;

/// What each live object had attached before a load.
pub(super) type OldAttachments = Vec<(ObjectId, Option<Arc<dyn Attachment>>)>;

impl File<'_> {
    /// Why an object in `outer` needs a stand-in, if it does. `class` is what its file says.
    #[inline]
    pub(super) fn reason_to_stand_in(
        &self,
        heap: &Heap,
        object: u32,
        class: &Result<&'static Class>,
        outer: ObjectId,
    ) -> Option<Error> {
        let class = match class {
            Err(reason) => return self.document.has_trees().then(|| reason.clone()),
            Ok(_) if self.loader.skipped.is_empty() || !heap.is_stand_in(outer) => return None,
            Ok(class) => class,
        };
        let inherits = self.document.table().detail(object as usize).base == Some(Base::Outer);
        (inherits || heap.check_outer(class, outer).is_err())
            .then(|| Error::other("it depends on its Outer, whose class is unknown"))
    }

    /// Notes that the object at `link` is a stand-in, for which a note is due.
    pub(super) fn add_stand_in(&mut self, object: u32, link: Link, reason: &Error) -> Result<Link> {
        let skipped = self.skip(self.document.table().objects[object as usize], reason)?;
        if let (Link::Object(id, _), Link::Skipped(at)) = (link, skipped) {
            self.loader.unknown.stand_ins.insert(id, at as usize);
        }
        Ok(link)
    }

    /// Keeps what has found no place in `values`, which were just read for `id`.
    #[inline]
    pub(super) fn keep_unplaced(
        &mut self,
        loader: &mut Loader<'_>,
        (object, id): (usize, ObjectId),
        values: ValueRef<'_>,
        is_live: bool,
        resets: bool,
    ) -> Result<()> {
        if is_live || loader.notes.has_unsettled() {
            let is_save_game = self.document.table().omitted.contains(Omitted::SAVE_GAME);
            let live = (is_live && (is_save_game || !resets)).then_some(id);
            let unknown = loader.keep_unknown(self.document, object, values, live)?;
            let had_any = loader.heap().is_some_and(|heap| heap.unknown(id).is_some());
            self.unknown
                .extend(unknown.or_else(|| had_any.then(Unknown::default)).map(|it| (id, it)));
        }
        Ok(())
    }

    /// Gives each stand-in that nothing refers to to its Outer, or else to the root. It comes before
    /// the notes for those, and says whether each has found a holder.
    pub(super) fn hold_unreached(&mut self) -> bool {
        let (loader, table) = (&self.loader, self.document.table());
        let (mut held, mut are_all_held) = (HashMap::<_, Vec<_>>::default(), true);
        if loader.unknown.stand_ins.is_empty() {
            return false;
        }
        for (entry, link) in table.objects.iter().zip(&loader.links) {
            let Some((id, _)) = link.object() else {
                are_all_held = false;
                continue;
            };
            let skipped = loader.unknown.stand_ins.get(&id).map(|&at| &loader.skipped[at]);
            if skipped.is_some_and(|it| !it.reported && !it.is_held) {
                match entry.outer.or(self.root).and_then(|it| loader.links[it as usize].object()) {
                    Some((holder, _)) => held.entry(holder).or_default().push(id),
                    None => are_all_held = false,
                }
            }
        }
        for (id, unknown) in &mut self.unknown {
            unknown.stand_ins = held.remove(id).unwrap_or_default();
        }
        let of_holder = |(id, stand_ins)| (id, Unknown { stand_ins, ..Unknown::default() });
        self.unknown.extend(held.into_iter().map(of_holder));
        are_all_held
    }

    /// Gives the objects their unknown data, before anything is copied from them.
    pub(super) fn attach_unknown(&mut self, heap: &mut Heap, old: &mut OldAttachments) {
        for (id, unknown) in &mut self.unknown {
            let replaced = heap.attach(*id, std::mem::take(unknown).into_attachment());
            old.extend(self.existing.contains(id).then_some((*id, replaced)));
        }
    }

    /// Comes after the hooks, and after the default subobjects that replace unknown ones.
    pub(super) fn accept_loaded_values(&self, heap: &mut Heap) {
        self.unknown.iter().for_each(|&(id, _)| heap.accept_loaded_values(id));
    }
}

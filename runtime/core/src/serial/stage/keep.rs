//! Making the unknown data of an object that a load has read.

use super::Document;
use crate::error::Result;
use crate::reflect::{ObjectId, ValueRef};
use crate::serial::loader::Loader;
use crate::serial::node::Node;
use crate::serial::table::{Base, Omitted};
use crate::serial::unknown::{SavedBase, SavedObject, Source, Unknown, Unplaced, field_of};

impl Loader<'_> {
    /// The unknown data of an object of `document` that has just been read as `values`. It is to be
    /// called for each object, since it also settles whether that one's losses are kept.
    ///
    /// `live` is the object that keeps the values which the file leaves out, if there is one.
    #[inline]
    pub(crate) fn keep_unknown(
        &mut self,
        document: &dyn Document,
        object: usize,
        values: ValueRef<'_>,
        live: Option<ObjectId>,
    ) -> Result<Option<Unknown>> {
        let live = live.filter(|&id| self.heap().is_some_and(|heap| heap.unknown(id).is_some()));
        if !self.notes.has_unsettled() && live.is_none() {
            return Ok(None);
        }
        self.gather_unknown(document, object, values, live)
    }

    #[cold]
    fn gather_unknown(
        &mut self,
        document: &dyn Document,
        object: usize,
        values: ValueRef<'_>,
        live: Option<ObjectId>,
    ) -> Result<Option<Unknown>> {
        if !document.has_trees() {
            self.notes.settle(false);
            return Ok(live.and_then(|id| self.heap()?.unknown(id).cloned()));
        }
        let node = self.saved_values(document, object)?;
        let (mut unplaced, is_kept) = match self.notes.has_unsettled() {
            true => self.find_unplaced(&node, values)?,
            false => (None, false),
        };
        self.notes.settle(is_kept);
        let old = live
            .zip(self.heap())
            .and_then(|(id, heap)| heap.unknown(id)?.current(heap.object(id)?, &mut 0).unplaced);
        if let Some(mut old) = old
            && self.outlasts(&mut old, &node, values)
        {
            old.remember(values);
            match &mut unplaced {
                Some(new) => new.merge(old),
                None => unplaced = Some(old),
            }
        }
        Ok(Some(Unknown { unplaced, ..Unknown::default() }))
    }

    fn saved_values<'d>(&mut self, document: &'d dyn Document, object: usize) -> Result<Node<'d>> {
        let is_save_game = document.table().omitted.contains(Omitted::SAVE_GAME);
        self.unknown.source = if is_save_game { Source::SaveGame } else { Source::File };
        document.tree(object, &mut self.budget)
    }

    /// Takes from the unknown data of a live struct what `node` replaces. Says whether any is left.
    fn outlasts(&self, old: &mut Unplaced, node: &Node<'_>, value: ValueRef<'_>) -> bool {
        let (Unplaced::Fields(fields), Node::Record(saved), Some(body)) =
            (&mut *old, node, value.unboxed().ty().as_struct())
        else {
            return false;
        };
        // A save game says nothing of the removed fields that a level has.
        let is_save_game = self.unknown.source == Source::SaveGame;
        fields.removed.retain(|field| is_save_game && field.saved.source != Source::SaveGame);
        fields.parts.retain_mut(|(property, part)| {
            let is_it = |name| self.peek_property(body, name).is_some_and(|it| it == *property);
            let given = saved.iter().find(|(name, _)| is_it(name)).zip(field_of(value, property));
            given.is_none_or(|((_, node), value)| self.outlasts(part, node, value))
        });
        !old.is_empty()
    }

    /// The unknown data of the stand-in for an object of `document`.
    #[cold]
    pub(crate) fn keep_object(
        &mut self,
        document: &dyn Document,
        object: usize,
    ) -> Result<Unknown> {
        let (table, sort) = (document.table(), document.table().sort_of(object));
        let mut values = self.saved_values(document, object)?;
        // Without the class, a save could not write the dividers again.
        if let Some(archive) = document.as_archive().filter(|_| table.detail(object).base.is_some())
        {
            values = archive.node(Some(object), &mut self.budget)?;
        }
        let (class, template) = (&table.strings[sort.class], sort.template);
        self.budget.allocate(1, class.len() + size_of::<Unknown>())?;
        let detail = table.detail(object);
        let mut template_at = |node| self.keep(&node).map(SavedBase::Template);
        let base = detail.base.map(|base| match base {
            Base::Class => Ok(SavedBase::Class),
            Base::Outer => Ok(SavedBase::Outer),
            Base::Import(path) => template_at(Node::Import(table.strings[path].into())),
            Base::Object(number) => template_at(Node::Object(number)),
        });
        let object = SavedObject {
            base: base.transpose()?,
            own_class: detail.own_class,
            class: class.into(),
            template: template.map(|path| table.strings[path].into()),
            values: self.keep(&values)?,
        };
        Ok(Unknown { object: Some(object), ..Unknown::default() })
    }
}

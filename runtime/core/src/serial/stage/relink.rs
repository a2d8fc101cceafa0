//! Linking objects that have their values already: pasted ones, and those whose base was replaced.

use super::File;
use crate::error::Result;
use crate::heap::Heap;
use crate::reflect::ObjectId;
use crate::serial::NoteKind;
use crate::serial::node::excerpt;
use crate::serial::table::Base;

fn are_related(heap: &Heap, a: ObjectId, b: ObjectId) -> bool {
    heap.can_stand_for(a, b) || heap.can_stand_for(b, a)
}

impl File<'_> {
    /// Gives pasted objects the templates and the marks of those that were copied. The text has all
    /// their values, so one whose template is not here is whole without it.
    pub(super) fn link_pasted(&mut self, heap: &mut Heap) -> Result<()> {
        let table = self.document.table();
        if self.document.has_trees() {
            return Ok(());
        }
        // Text has an Outer before its children.
        for object in 0..table.objects.len() {
            let Some((id, _)) = self.loader.links[object].object() else { continue };
            if let Some(Base::Import(path)) = table.detail(object).base {
                let (path, outer) =
                    (self.loader.redirects.object_path(&table.strings[path]), heap.raw_outer(id));
                let found = heap.find::<crate::Object>(&*path).map(ObjectId::from);
                match found
                    .filter(|&it| !self.loader.pasted.contains(&it) && are_related(heap, it, id))
                {
                    Some(template) => {
                        heap.check_nesting(template, outer)?;
                        heap.set_template(id, template);
                        let is_child = table.objects[object].outer.is_some()
                            && heap.template_of(outer) == Some(heap.raw_outer(template));
                        // A duplicate of an inherited element has the same template, and comes after it.
                        let holder = heap.keyed_child(outer, heap.raw_key(template));
                        if is_child
                            && holder.is_none_or(|it| heap.template_of(it) != Some(template))
                        {
                            heap.take_key(id, heap.raw_key(template));
                        }
                    }
                    None => {
                        let message = format!(
                            "the template `{}` is not here, so the object follows none",
                            excerpt(&path)
                        );
                        self.note(heap, id, NoteKind::Missing, &message)?;
                    }
                }
            }
            for place in self.document.marks(object).split_terminator(',') {
                // The value of a field that is gone has had its note.
                _ = heap.set_overridden(id, place, true);
            }
        }
        Ok(())
    }
}

impl Heap {
    /// [`replace_templates`](Self::replace_templates), where an actor keeps its number in its level.
    pub(crate) fn move_instances(
        &mut self,
        pairs: &[(ObjectId, ObjectId)],
        moves_references: bool,
    ) {
        let replaced = self.replace_templates(pairs, moves_references).into_iter();
        let orders =
            Vec::from_iter(replaced.filter_map(|(old, new)| Some((new, self.list_order(old)?))));
        self.set_list_orders(orders.into_iter());
    }
}

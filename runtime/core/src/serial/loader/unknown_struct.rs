//! Loading an instanced struct that keeps its unknown data in itself.

use super::{Fitted, Loader};
use crate::error::Result;
use crate::reflect::{InstancedStruct, Type, Value, ValueMut, type_of};
use crate::serial::node::Node;
use crate::serial::report::LossMark;
use crate::serial::unknown::{AnyOrUnknown, HandleStruct, PartlyUnknown, UnknownStruct};

/// Text has no shape without its types, so it cannot be kept.
fn has_text(node: &Node<'_>) -> bool {
    match node {
        Node::List(items) => items.iter().any(has_text),
        Node::Record(fields) => fields.iter().any(|it| has_text(&it.1)),
        _ => matches!(node, Node::Unread(_)),
    }
}

impl Loader<'_> {
    /// Whether an instanced struct of this type keeps its unknown data in itself.
    #[inline]
    pub(crate) fn takes_stand_ins(ty: &'static Type) -> bool {
        ty == type_of::<InstancedStruct<AnyOrUnknown>>()
    }

    /// Fills an instanced struct that [takes stand-ins](Self::takes_stand_ins).
    pub(super) fn instanced_or_unknown(
        &mut self,
        node: &Node<'_>,
        mut into: ValueMut<'_>,
    ) -> Fitted {
        // The object around it may be recording, and has no part in this.
        let (mark, recorder) = (self.notes.loss_mark(), self.unknown.recorder.take());
        let fitted = self.instanced(node, into.reborrow());
        let fitted = fitted.and_then(|fitted| Ok(self.keep_losses(mark, node, into)? || fitted));
        self.unknown.recorder = recorder;
        fitted
    }

    /// `into` has been read from `node` since `mark`. Puts what was lost into a stand-in there, and
    /// says whether there was any.
    pub(crate) fn keep_losses(
        &mut self,
        mark: LossMark,
        node: &Node<'_>,
        into: ValueMut<'_>,
    ) -> Result<bool> {
        let into =
            into.downcast_mut::<InstancedStruct<AnyOrUnknown>>().expect("it takes stand-ins");
        let losses = self.notes.losses.since(mark.losses);
        if losses.all == 0 || has_text(node) {
            return Ok(false);
        }
        self.budget
            .allocate(losses.all, size_of::<PartlyUnknown>() + size_of::<UnknownStruct>())?;
        let (stand_in, is_kept): (Value, _) = match into.value() {
            None if losses.can_be_kept() => {
                (UnknownStruct::new(&self.keep(node)?, &mut |it| self.handle(it))?.into(), true)
            }
            Some(value) if let (Some(places), is_kept) = self.find_unplaced(node, value)? => {
                let value = std::mem::take(into).into_value().expect("it has been read");
                (PartlyUnknown::new(value, places, &mut |it| self.handle(it))?.into(), is_kept)
            }
            _ => return Ok(false),
        };
        if is_kept {
            self.notes.settle_as_kept(mark);
        }
        *into = InstancedStruct::from_value(stand_in)?;
        Ok(true)
    }

    fn handle(&mut self, node: &Node<'_>) -> Result<Option<InstancedStruct>> {
        // The references of a kept value are no longer those of the file.
        let body = HandleStruct::matching(node).filter(|_| node.references() == 0);
        let Some(mut value) = body.map(|it| self.fresh(it.ty())).transpose()? else {
            return Ok(None);
        };
        let notes = self.aside(&mut |this| this.assign(node, value.as_mut()).map(drop))?;
        notes.is_empty().then(|| InstancedStruct::from_value(value)).transpose()
    }
}

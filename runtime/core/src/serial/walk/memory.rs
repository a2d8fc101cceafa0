//! Counts the memory that loading a save will ask for, so that a save which could not load is refused.

use super::Graph;
use crate::error::Result;
use crate::reflect::{Kind, Type, View};
use crate::serial::layout::boxed_bytes;
use crate::serial::limits::{self, large_bytes};

impl Graph<'_> {
    #[inline]
    fn count(&self, count: usize, ty: &Type) {
        let bytes = large_bytes(count, ty.layout().size() + boxed_bytes(ty));
        self.large_bytes.set(self.large_bytes.get().saturating_add(bytes));
    }

    /// Counts what a load allocates for the direct parts of a value of `ty`. Each writer calls this.
    #[inline]
    pub(crate) fn count_parts(&self, ty: &Type, view: &View<'_>) {
        match *view {
            View::List(list) if !matches!(ty.kind(), Kind::Array(_)) => {
                self.count(list.len(), list.element_type());
            }
            View::Set(set) => self.count(set.len(), set.0.map_type().key()),
            View::Map(map) => {
                self.count(map.len(), map.map_type().key());
                self.count(map.len(), map.map_type().value());
            }
            View::Option(Some(inner)) => {
                self.count(1, ty);
                self.count(1, inner.ty());
            }
            View::InstancedStruct(Some(payload)) => self.count(1, payload.ty()),
            View::InstancedStructContainer(all) => all.iter().for_each(|it| self.count(1, it.ty())),
            View::Enum(body) => {
                let boxes = body.variant().fields().iter().filter(|it| boxed_bytes(it.ty()) > 0);
                boxes.for_each(|field| self.count(1, field.ty()));
            }
            _ => {}
        }
    }

    /// Checks the objects, and all that has been counted, against the limits.
    pub(crate) fn check_memory(&self) -> Result<()> {
        self.objects.iter().for_each(|(_, class)| self.count(1, class.ty()));
        // The rest is for what else a load counts, such as long strings.
        let limit = self.limits.large_allocation;
        if self.large_bytes.get() > limit - limit / 16 {
            let cause = format_args!("loading this would ask for too much memory");
            return Err(limits::exceeded("allocation", cause, limit));
        }
        Ok(())
    }
}

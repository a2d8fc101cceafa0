//! Writing what an object overrides.

use super::Emitter;
use crate::error::Result;
use crate::heap::{ListOverride, Override, SubobjectKey, path_text};
use crate::reflect::{Property, ValueRef, View};
use crate::serial::node::{Node, key};
use crate::serial::overrides::Baseline;

impl Emitter<'_> {
    /// All values of an object that has no base, and the paths of its marks.
    pub(super) fn with_marks(&mut self, values: ValueRef<'_>, marks: &[Override]) -> Result<()> {
        self.open_record(values, None, None, 0)?;
        self.sink.key(key::OVERRIDDEN);
        let paths = marks.iter().map(|it| Node::Str(path_text(&it.path).into()));
        Node::List(paths.collect()).emit(self.sink);
        self.sink.end_record();
        Ok(())
    }

    /// The value of a property that differs from `baseline`.
    pub(super) fn overridden(
        &mut self,
        property: &Property,
        value: ValueRef<'_>,
        baseline: &Baseline<'_>,
        depth: usize,
    ) -> Result<()> {
        if let Some(list) = baseline.list(property) {
            return self.list_override(list, depth);
        }
        match (baseline.inside(property), value.view()) {
            (Some(inner), View::InstancedStruct(Some(payload))) => {
                self.partial_payload(payload, &inner, depth)
            }
            (Some(inner), View::Struct(_)) => {
                self.record(value.unboxed(), None, Some(&inner), depth)
            }
            _ => self.value(value, depth),
        }
    }

    pub(crate) fn partial_payload(
        &mut self,
        payload: ValueRef<'_>,
        baseline: &Baseline<'_>,
        depth: usize,
    ) -> Result<()> {
        let path = payload.ty().as_struct().expect("a payload is a struct").path();
        self.record(payload, Some((key::TYPE, &path)), Some(baseline), depth)
    }

    fn list_override(&mut self, list: &ListOverride, depth: usize) -> Result<()> {
        self.graph.limits.deeper(self.graph.limits.deeper(depth)?)?;
        self.sink.begin_record();
        self.sink.key(key::ADDED);
        self.sink.begin_list();
        for &(id, _) in &list.added {
            self.sink.item();
            self.reference(id, false)?;
        }
        self.sink.end_list();
        let mut keys = |name, keys: &mut dyn Iterator<Item = Option<SubobjectKey>>| {
            let text = |key: SubobjectKey| Node::Str(format!("{:016x}", key.to_bits()).into());
            self.sink.key(name);
            Node::List(keys.map(|key| key.map_or(Node::Null, text)).collect()).emit(self.sink);
        };
        if list.added.iter().any(|it| it.1.is_some()) {
            keys(key::BEFORE, &mut list.added.iter().map(|it| it.1));
        }
        if !list.removed.is_empty() {
            keys(key::REMOVED, &mut list.removed.iter().copied().map(Some));
        }
        if let Some(order) = &list.order {
            keys(key::ORDER, &mut order.iter().copied().map(Some));
        }
        self.sink.end_record();
        Ok(())
    }
}

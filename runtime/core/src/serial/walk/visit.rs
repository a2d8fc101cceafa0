//! Finding the strong references in the saved parts of a value.
//!
//! This is the hot path of saving, and fixes the order of a file's objects. So it reads a struct's fields
//! from its compiled [`Layout`], and orders entries itself, where `ValueRef::visit` does neither.

use super::fingerprint::Fingerprints;
use super::{Graph, Pair};
use crate::error::Result;
use crate::reflect::{
    EnumRef, Handles, Hold, MapRef, ObjectId, Property, PropertyFlags, ValueRef, View,
};
use crate::serial::layout::{Filter, Layout, Payload};
use crate::serial::overrides::Baseline;

fn inside(hold: Hold, property: &Property, filter: Filter) -> Hold {
    let owning = if filter.text { PropertyFlags::EXPORT } else { PropertyFlags::INSTANCED };
    if property.flags().contains(owning) { Hold::Instanced } else { hold }
}

/// Meets references in an order that depends on the values alone. Errors gain their property path.
pub(super) trait Visitor<'h> {
    fn graph(&self) -> &Graph<'h>;

    fn reference(&mut self, id: ObjectId, hold: Hold) -> Result<()>;

    /// Takes the entries of a set or map whose keys hold references.
    fn unordered(&mut self, entries: Vec<Pair<'h>>, hold: Hold, depth: usize) -> Result<()>;

    fn visit_object(&mut self, values: ValueRef<'h>, baseline: Option<Baseline<'_>>) -> Result<()> {
        self.visit_fields(values, baseline.as_ref(), Hold::Strong, 0)
    }

    fn visit(&mut self, value: ValueRef<'h>, hold: Hold, depth: usize) -> Result<()> {
        if !value.ty().can_hold::<Handles>() {
            return Ok(());
        }
        match value.view() {
            View::Object(id) => self.reference(id, hold),
            View::Option(Some(inner)) | View::InstancedStruct(Some(inner)) => {
                self.visit(inner, hold, depth)
            }
            View::List(_) | View::Tuple(_) | View::InstancedStructContainer(_) => {
                let depth = self.graph().limits.deeper(depth)?;
                value.parts().try_for_each(|(part, element)| {
                    self.visit(element, hold, depth).map_err(|error| part.locate(error))
                })
            }
            View::Set(set) => self.visit_entries(set.0, hold, depth),
            View::Map(map) => self.visit_entries(map, hold, depth),
            View::Struct(_) => self.visit_fields(value.unboxed(), None, hold, depth),
            View::Enum(body) => self.visit_variant(body, hold, depth),
            View::Adapted(repr) => {
                let mut found = Vec::new();
                let each = &mut |id, hold| {
                    found.push((id, hold));
                    Ok(())
                };
                Immediate { graph: self.graph(), each }.visit(repr.as_ref(), hold, depth)?;
                found.into_iter().try_for_each(|(id, hold)| self.reference(id, hold))
            }
            _ => Ok(()),
        }
    }

    fn visit_fields(
        &mut self,
        value: ValueRef<'h>,
        baseline: Option<&Baseline<'_>>,
        hold: Hold,
        depth: usize,
    ) -> Result<()> {
        let (depth, filter) = (self.graph().limits.deeper(depth)?, self.graph().filter);
        let body = value.ty().as_struct().expect("the caller found a struct");
        for field in Layout::of(body).fields_with_handles(filter) {
            let (property, part) = (field.property, field.place.of(value));
            if !baseline.is_some_and(|baseline| baseline.omits(property, part)) {
                let hold = inside(hold, property, filter);
                let visited = match field.place.object(value) {
                    Some(id) => self.reference(id, hold),
                    None => self.visit(part, hold, depth),
                };
                visited.map_err(|error| error.in_field(property.name()))?;
            }
        }
        Ok(())
    }

    fn visit_variant(&mut self, body: EnumRef<'h>, hold: Hold, depth: usize) -> Result<()> {
        let (payload, filter) = (Payload::of(body.variant()), self.graph().filter);
        for (field, part) in body.fields().filter(|(field, _)| payload.saves(field, filter)) {
            let visited =
                self.visit(part, inside(hold, field, filter), self.graph().limits.deeper(depth)?);
            visited.map_err(|error| error.in_field(field.name()))?;
        }
        Ok(())
    }

    fn visit_entries(&mut self, map: MapRef<'h>, hold: Hold, depth: usize) -> Result<()> {
        let depth = self.graph().limits.deeper(depth)?;
        if map.is_empty() {
            return Ok(());
        }
        if map.map_type().key().can_hold::<Handles>() {
            let graph = self.graph();
            let entries = map.iter().filter(|(key, _)| !graph.is_dead_key(*key)).collect();
            return self.unordered(entries, hold, depth);
        }
        for (key, value) in self.graph().entries(map) {
            self.visit(value, hold, depth).map_err(|error| error.in_element(key.as_path_key()))?;
        }
        Ok(())
    }
}

/// Gives each reference to a function, and lets no entries wait. Those of an adapter's stand-in
/// cannot, since it is soon dropped.
pub(super) struct Immediate<'a, 'e> {
    pub(super) graph: &'a Graph<'a>,
    pub(super) each: &'e mut dyn FnMut(ObjectId, Hold) -> Result<()>,
}

impl<'a> Visitor<'a> for Immediate<'a, '_> {
    fn graph(&self) -> &Graph<'a> {
        self.graph
    }

    fn reference(&mut self, id: ObjectId, hold: Hold) -> Result<()> {
        (self.each)(id, hold)
    }

    fn unordered(&mut self, entries: Vec<Pair<'a>>, hold: Hold, depth: usize) -> Result<()> {
        for (key, value) in Fingerprints::default().sort(self.graph, entries).into_iter().flatten()
        {
            self.visit(key, hold, depth)?;
            self.visit(value, hold, depth)?;
        }
        Ok(())
    }
}

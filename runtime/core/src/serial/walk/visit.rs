//! Finding the strong references in the saved parts of a value.

use super::ties::Prints;
use super::{Graph, Pair};
use crate::error::Result;
use crate::reflect::{
    EnumRef, Hold, Kind, MapRef, ObjectId, Property, PropertyFlags, ValueRef, View,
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
        if !matches!(value.ty().kind(), Kind::Object(_)) && !value.ty().can_hold_handles() {
            return Ok(());
        }
        match value.view() {
            View::Object(id) => self.reference(id, hold),
            View::Option(Some(inner)) | View::InstancedStruct(Some(inner)) => {
                self.visit(inner, hold, depth)
            }
            View::List(list) => self.visit_each(&mut list.iter(), hold, depth),
            View::Tuple(tuple) => self.visit_each(&mut tuple.iter(), hold, depth),
            View::InstancedStructContainer(all) => self.visit_each(&mut all.iter(), hold, depth),
            View::Set(set) => self.visit_entries(set.0, hold, depth),
            View::Map(map) => self.visit_entries(map, hold, depth),
            View::Struct(_) => self.visit_fields(value.unboxed(), None, hold, depth),
            View::Enum(body) => self.visit_variant(body, hold, depth),
            View::Adapted(repr) => {
                let mut listing = Listing { graph: self.graph(), found: Vec::new() };
                listing.visit(repr.as_ref(), hold, depth)?;
                let found = listing.found;
                found.into_iter().try_for_each(|(id, hold)| self.reference(id, hold))
            }
            _ => Ok(()),
        }
    }

    fn visit_each(
        &mut self,
        items: &mut dyn Iterator<Item = ValueRef<'h>>,
        hold: Hold,
        depth: usize,
    ) -> Result<()> {
        let depth = self.graph().limits.deeper(depth)?;
        for (index, item) in items.enumerate() {
            self.visit(item, hold, depth).map_err(|error| error.in_element(index))?;
        }
        Ok(())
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
        if map.map_type().key().can_hold_handles() {
            let graph = self.graph();
            let entries = map.iter().filter(|(key, _)| !graph.is_dead_key(*key)).collect();
            return self.unordered(entries, hold, depth);
        }
        for (key, value) in self.graph().entries(map) {
            self.visit(value, hold, depth)
                .map_err(|error| error.in_element(format_args!("{key:?}")))?;
        }
        Ok(())
    }
}

/// Lists the references in an adapter's stand-in, whose entries cannot wait since it is soon dropped.
struct Listing<'a> {
    graph: &'a Graph<'a>,
    found: Vec<(ObjectId, Hold)>,
}

impl<'a> Visitor<'a> for Listing<'a> {
    fn graph(&self) -> &Graph<'a> {
        self.graph
    }

    fn reference(&mut self, id: ObjectId, hold: Hold) -> Result<()> {
        self.found.push((id, hold));
        Ok(())
    }

    fn unordered(&mut self, entries: Vec<Pair<'a>>, hold: Hold, depth: usize) -> Result<()> {
        for (key, value) in Prints::default().sort(self.graph, entries).into_iter().flatten() {
            self.visit(key, hold, depth)?;
            self.visit(value, hold, depth)?;
        }
        Ok(())
    }
}

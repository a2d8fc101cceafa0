//! Choosing the unknown data that a save wants.

use super::parts::{as_map, elements_of, field_of, with_content};
use super::{Fields, Source, Unknown, Unplaced};
use crate::reflect::{Property, ValueRef, View};
use crate::serial::layout::{Filter, Layout, Payload, goes_by_mark};
use crate::serial::overrides::Baseline;

impl Unknown {
    /// Leaves only what a save wants. `template` is what it writes `values` as a delta against.
    pub(crate) fn select(
        &mut self,
        values: ValueRef<'_>,
        filter: Filter,
        template: Option<&Baseline<'_>>,
    ) {
        self.unplaced.take_if(|unplaced| !select(unplaced, values, filter, template));
    }
}

/// Says whether anything is left.
fn select(
    unplaced: &mut Unplaced,
    value: ValueRef<'_>,
    filter: Filter,
    template: Option<&Baseline<'_>>,
) -> bool {
    let inner = |part: &mut Unplaced, value: ValueRef<'_>| select(part, value, filter, None);
    with_content(value, |value| match unplaced {
        Unplaced::Whole { .. } => {}
        Unplaced::Fields(it) => select_fields(it, value, filter, template),
        Unplaced::Elements(it) => {
            let elements = elements_of(value);
            it.parts.retain_mut(|(index, part)| inner(part, elements[*index]));
        }
        Unplaced::Entries(it) => it.parts.retain_mut(|entry| {
            let found = as_map(value).and_then(|map| map.get(entry.key.as_ref()));
            entry.in_key.take_if(|part| !inner(part, entry.key.as_ref()));
            entry.in_value.take_if(|part| !found.is_some_and(|found| inner(part, found)));
            entry.in_key.is_some() || entry.in_value.is_some()
        }),
    });
    !unplaced.is_empty()
}

fn select_fields(
    fields: &mut Fields,
    value: ValueRef<'_>,
    filter: Filter,
    template: Option<&Baseline<'_>>,
) {
    let body = value.ty().as_struct();
    // Only a save game can tell that a removed field was marked for one.
    let by_mark = body.is_some_and(|body| goes_by_mark(body, filter));
    fields.removed.retain(|field| match field.saved.source {
        Source::SaveGame => true,
        Source::Template if template.is_some() => false,
        Source::Template | Source::File => !by_mark,
    });
    let is_saved = |property: &Property| match (body, value.view()) {
        (Some(body), _) => {
            Layout::of(body).fields(filter).iter().any(|it| it.property.name() == property.name())
        }
        (_, View::Enum(body)) => Payload::of(body.variant()).saves(property, filter),
        _ => false,
    };
    fields.parts.retain_mut(|(property, part)| {
        let Some(field) = field_of(value, property).filter(|_| is_saved(property)) else {
            return false;
        };
        let is_omitted = template.is_some_and(|it| it.omits(property, field));
        let inside = template.and_then(|it| it.inside(property));
        if let (Some(_), Unplaced::Elements(list)) =
            (template.and_then(|it| it.list(property)), &mut *part)
        {
            list.parts.retain(|(_, part)| !part.is_inherited());
        }
        !(is_omitted && part.is_inherited()) && select(part, field, filter, inside.as_ref())
    });
}

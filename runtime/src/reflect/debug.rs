//! `Debug` output by reflection.

use std::fmt;

use super::{MapRef, Order, Property, ValueRef, View};

/// Prints as `#[derive(Debug)]` would, with inherited fields first and hashed entries sorted.
impl fmt::Debug for ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view() {
            View::Bool(value) => value.fmt(f),
            View::Char(value) => value.fmt(f),
            View::Number(value) => fmt::Display::fmt(&value, f),
            View::String(value) => value.fmt(f),
            View::Name(value) | View::Soft(value) => value.fmt(f),
            View::Text(value) => value.fmt(f),
            View::Option(value) => value.fmt(f),
            View::List(list) => f.debug_list().entries(list.iter()).finish(),
            View::Tuple(tuple) if tuple.iter().len() == 0 => f.write_str("()"),
            View::Tuple(tuple) => {
                tuple.iter().fold(&mut f.debug_tuple(""), |out, value| out.field(&value)).finish()
            }
            View::Set(set) => {
                f.debug_set().entries(entries(set.0).iter().map(|(key, _)| key)).finish()
            }
            View::Map(map) => f.debug_map().entries(entries(map)).finish(),
            View::Struct(body) => record(f, body.struct_type().name(), body.fields()),
            View::Enum(body) => record(f, body.variant().name(), body.fields()),
            View::Object(id) | View::Weak(id) => id.fmt(f),
            View::Class(Some(class)) => class.fmt(f),
            View::InstancedStruct(Some(payload)) => payload.fmt(f),
            View::Class(None) | View::InstancedStruct(None) => f.write_str("None"),
            View::InstancedStructContainer(container) => container.fmt(f),
            View::Delegate(binding) => binding.fmt(f),
            View::MulticastDelegate(bindings) => bindings.fmt(f),
            View::Adapted(repr) => repr.fmt(f),
        }
    }
}

fn entries(map: MapRef<'_>) -> Vec<(ValueRef<'_>, ValueRef<'_>)> {
    let mut entries: Vec<_> = map.iter().collect();
    if map.map_type().order() == Order::Hashed {
        entries.sort_by_cached_key(|(key, _)| format!("{key:?}"));
    }
    entries
}

fn record<'a>(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    fields: impl Iterator<Item = (&'static Property, ValueRef<'a>)> + Clone,
) -> fmt::Result {
    if fields.clone().all(|(field, _)| field.name().starts_with(|c: char| c.is_ascii_digit())) {
        fields.fold(&mut f.debug_tuple(name), |out, (_, value)| out.field(&value)).finish()
    } else {
        let mut out = f.debug_struct(name);
        fields.fold(&mut out, |out, (field, value)| out.field(field.name(), &value)).finish()
    }
}

//! The order in which the entries of sets and maps are written.

use std::cmp::Ordering;

use super::{Graph, Target, is_saved};
use crate::reflect::{Binding, Handles, MapRef, Number, ObjectId, Order, ValueRef, View};

/// A key and its value. In a set, the value is `()`.
pub(crate) type Pair<'a> = (ValueRef<'a>, ValueRef<'a>);

fn compare_numbers(a: Number, b: Number) -> Ordering {
    match (a, b) {
        (Number::U128(a), Number::U128(b)) => a.cmp(&b),
        _ if a.kind().is_float() => a.to_f64().total_cmp(&b.to_f64()),
        _ => a.to_i128().cmp(&b.to_i128()),
    }
}

impl Graph<'_> {
    /// Whether `key` is a reference to an object that is gone or is never saved.
    pub(super) fn is_dead_key(&self, key: ValueRef<'_>) -> bool {
        match (key.view(), self.heap) {
            (View::Object(id) | View::Weak(id), Some(heap)) if !self.is_game => {
                !id.is_null()
                    && !heap.resolve(id).is_some_and(is_saved)
                    && self.unloaded_path(id).is_none()
            }
            _ => false,
        }
    }

    /// The entries to write, in their order. Those whose keys would turn into null are left out,
    /// since such keys would collide.
    pub(crate) fn entries<'a>(&self, map: MapRef<'a>) -> Vec<Pair<'a>> {
        let mut entries: Vec<_> = map.iter().collect();
        let by_handle = map.map_type().key().can_hold::<Handles>();
        if by_handle {
            entries.retain(|(key, _)| match key.view() {
                View::Weak(id) if !id.is_null() => {
                    !matches!(self.target(id, true), Ok(Target::Null))
                }
                View::Object(id) if self.is_game && !id.is_null() => {
                    !matches!(self.target(id, false), Ok(Target::Null))
                }
                _ => !self.is_dead_key(*key),
            });
        }
        if map.map_type().order() == Order::Hashed
            || (by_handle && map.map_type().order() == Order::Sorted)
        {
            entries.sort_by(|a, b| self.compare(a.0, b.0).then_with(|| self.compare(a.1, b.1)));
        }
        entries
    }

    fn compare_all<'a>(
        &self,
        a: &mut dyn Iterator<Item = ValueRef<'a>>,
        b: &mut dyn Iterator<Item = ValueRef<'a>>,
    ) -> Ordering {
        loop {
            match (a.next(), b.next()) {
                (Some(a), Some(b)) => match self.compare(a, b) {
                    Ordering::Equal => {}
                    unequal => return unequal,
                },
                (a, b) => return a.is_some().cmp(&b.is_some()),
            }
        }
    }

    /// A total order on values, in which references go by what is written for them.
    fn compare<'a>(&self, a: ValueRef<'a>, b: ValueRef<'a>) -> Ordering {
        let target = |id: ObjectId| self.target(id, true).ok();
        let binding = |binding: &Binding| (target(binding.target), binding.function);
        let flat = |map| self.entries(map).into_iter().flat_map(|(key, value)| [key, value]);
        let parts = |value: ValueRef<'a>| value.parts().map(|(_, part)| part);
        match (a.view(), b.view()) {
            (View::Bool(a), View::Bool(b)) => a.cmp(&b),
            (View::Char(a), View::Char(b)) => a.cmp(&b),
            (View::Number(a), View::Number(b)) => compare_numbers(a, b),
            (View::Set(a), View::Set(b)) => self.compare_all(&mut flat(a.0), &mut flat(b.0)),
            (View::Map(a), View::Map(b)) => self.compare_all(&mut flat(a), &mut flat(b)),
            (View::Struct(a), View::Struct(b)) if a.struct_type() != b.struct_type() => {
                a.struct_type().cmp(b.struct_type())
            }
            (View::Enum(a), View::Enum(b)) if a.variant() != b.variant() => {
                a.variant().index().cmp(&b.variant().index())
            }
            (View::Object(a), View::Object(b)) | (View::Weak(a), View::Weak(b)) => {
                target(a).cmp(&target(b))
            }
            (View::Class(a), View::Class(b)) => a.map(|it| it.path()).cmp(&b.map(|it| it.path())),
            (View::Delegate(a), View::Delegate(b)) => binding(&a).cmp(&binding(&b)),
            (View::MulticastDelegate(a), View::MulticastDelegate(b)) => {
                a.iter().map(binding).cmp(b.iter().map(binding))
            }
            (View::Adapted(a), View::Adapted(b)) => self.compare(a.as_ref(), b.as_ref()),
            (x, y) if let Some((x, y)) = x.as_str().zip(y.as_str()) => x.cmp(y),
            _ => self.compare_all(&mut parts(a), &mut parts(b)),
        }
    }
}

//! The changes that edits and undo make to one value.

use super::route;
use crate::reflect::{
    InstancedStruct, InstancedStructContainer, ListMut, ListRef, MapMut, PlainField, Value,
    ValueMut, ValueRef, View, ViewMut,
};

/// A change that becomes its own inverse when it is [applied](Self::apply).
#[derive(Clone)]
pub(super) enum Action {
    /// Replaces the value.
    Set(Value),
    /// Swaps these fields, which are not properties, with those of this struct.
    SetUnreflected(Value, Vec<&'static PlainField>),
    /// Replaces `remove` elements of a list, from the index `at`.
    Splice {
        at: usize,
        remove: usize,
        insert: Vec<Value>,
    },
    MoveElement {
        from: usize,
        to: usize,
    },
    /// Adds an entry to a map or a set. In an ordered map it goes before the key `next`, or last.
    Insert {
        key: Value,
        value: Value,
        next: Option<Value>,
    },
    Remove {
        key: Value,
    },
    MoveEntry {
        key: Value,
        next: Option<Value>,
    },
    Rekey {
        from: Value,
        to: Value,
    },
}

impl Action {
    pub(super) fn insert_element(at: usize, element: Value) -> Self {
        Self::Splice { at, remove: 0, insert: vec![element] }
    }

    pub(super) fn remove_element(at: usize) -> Self {
        Self::Splice { at, remove: 1, insert: Vec::new() }
    }

    /// Whether it adds, removes or moves elements, so that routes to them lead elsewhere.
    pub(super) fn moves_elements(&self) -> bool {
        !matches!(self, Self::Set(_) | Self::SetUnreflected(..))
    }

    /// The values that it holds.
    pub(super) fn values(&self) -> impl Iterator<Item = ValueRef<'_>> {
        let (fixed, more): ([Option<&Value>; 3], &[Value]) = match self {
            Self::Set(value) | Self::SetUnreflected(value, _) | Self::Remove { key: value } => {
                ([Some(value), None, None], &[])
            }
            Self::Splice { insert, .. } => ([None; 3], insert),
            Self::MoveElement { .. } => ([None; 3], &[]),
            Self::Insert { key, value, next } => ([Some(key), Some(value), next.as_ref()], &[]),
            Self::Rekey { from, to } => ([Some(from), Some(to), None], &[]),
            Self::MoveEntry { key, next } => ([Some(key), next.as_ref(), None], &[]),
        };
        fixed.into_iter().flatten().chain(more).map(Value::as_ref)
    }

    /// Returns `None` if `target` is not a value that the action was made for.
    pub(super) fn apply(&mut self, target: ValueMut<'_>) -> Option<()> {
        let mut target = target.unboxed();
        match self {
            Self::Set(value) => target.swap(value.as_mut()).ok(),
            Self::SetUnreflected(other, fields) => {
                fields.iter().try_for_each(|field| field.swap(target.reborrow(), other.as_mut()))
            }
            _ => match target.view() {
                ViewMut::List(mut list) => {
                    list.batch(|list| self.on_list(list, 0).ok_or_else(route::gone)).ok()
                }
                ViewMut::InstancedStructContainer(packed) => self.on_packed(packed),
                view => self.on_map(route::entries_of(view)?),
            },
        }
    }

    /// `list` holds the elements from the index `start` on.
    fn on_list(&mut self, mut list: ListMut<'_>, start: usize) -> Option<()> {
        match self {
            Self::Splice { at, remove, insert } if *at + *remove <= start + list.len() => {
                let at = *at - start;
                let removed = (at..at + *remove).rev().map(|index| list.remove(index).ok());
                let mut removed = removed.collect::<Option<Vec<_>>>()?;
                removed.reverse();
                *remove = insert.len();
                let mut new = (at..).zip(std::mem::replace(insert, removed));
                new.try_for_each(|(index, element)| list.insert(index, element).ok())
            }
            Self::MoveElement { from, to } => {
                list.move_element(*from - start, *to - start).ok()?;
                std::mem::swap(from, to);
                Some(())
            }
            _ => None,
        }
    }

    /// The elements from the first that changes are taken out as a list, and then packed again.
    /// Those in the action are `InstancedStruct`s.
    fn on_packed(&mut self, packed: &mut InstancedStructContainer) -> Option<()> {
        let start = match *self {
            Self::Splice { at, .. } => at,
            Self::MoveElement { from, to } => from.min(to),
            _ => return None,
        };
        let tail = (start..packed.len()).rev().filter_map(|index| packed.remove(index));
        let mut tail: Vec<InstancedStruct> = tail.collect();
        tail.reverse();
        let ViewMut::List(list) = ValueMut::new(&mut tail).view() else { return None };
        let applied = self.on_list(list, start);
        for payload in tail.into_iter().filter_map(InstancedStruct::into_value) {
            packed.push_value(payload).ok()?;
        }
        applied
    }

    fn on_map(&mut self, mut map: MapMut<'_>) -> Option<()> {
        let after =
            |map: &MapMut<'_>, key: &Value| map.as_ref().key_after(key.as_ref()).map(Value::from);
        *self = match std::mem::replace(self, Self::MoveElement { from: 0, to: 0 }) {
            Self::Insert { key, value, next } => {
                map.insert(key.clone(), value).ok()?;
                map.move_before(key.as_ref(), next.as_ref().map(Value::as_ref));
                Self::Remove { key }
            }
            Self::Remove { key } => {
                let (key, next) =
                    (map.as_ref().own_key(key.as_ref())?.to_value(), after(&map, &key));
                Self::Insert { value: map.remove(key.as_ref())?, key, next }
            }
            Self::MoveEntry { key, next } => {
                let old = after(&map, &key);
                map.move_before(key.as_ref(), next.as_ref().map(Value::as_ref));
                Self::MoveEntry { key, next: old }
            }
            Self::Rekey { from, to } => {
                let own = map.as_ref().own_key(from.as_ref())?.to_value();
                route::rekey(map, &from, to.clone()).ok()?;
                Self::Rekey { from: to, to: own }
            }
            _ => return None,
        };
        Some(())
    }
}

/// The elements of a list, an array or a container of instanced structs.
#[derive(Clone, Copy)]
pub(super) enum Elements<'a> {
    List(ListRef<'a>),
    Packed(&'a InstancedStructContainer),
}

impl<'a> Elements<'a> {
    pub(super) fn of(value: ValueRef<'a>) -> Option<Self> {
        match value.view() {
            View::List(list) => Some(Self::List(list)),
            View::InstancedStructContainer(all) => Some(Self::Packed(all)),
            _ => None,
        }
    }

    pub(super) fn len(self) -> usize {
        match self {
            Self::List(list) => list.len(),
            Self::Packed(all) => all.len(),
        }
    }

    pub(super) fn at(self, index: usize) -> ValueRef<'a> {
        let found = match self {
            Self::List(list) => list.get(index),
            Self::Packed(all) => all.value(index),
        };
        found.expect("the index is in range")
    }

    pub(super) fn iter(self) -> impl Iterator<Item = ValueRef<'a>> {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// An element in the form that an [`Action::Splice`] of this container holds.
    pub(super) fn wrap(self, element: Value) -> Value {
        match self {
            Self::List(_) => element,
            Self::Packed(_) => {
                Value::new(<InstancedStruct>::from_value(element).expect("it holds structs"))
            }
        }
    }
}

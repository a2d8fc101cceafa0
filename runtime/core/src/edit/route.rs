//! The way from an object to a value inside it, in steps that need no look-up by name.

pub(super) use crate::reflect::path::PathStep as Step;
use crate::reflect::{MapMut, Value, ValueMut, ValueRef, View, ViewMut};
use crate::{Error, ErrorKind, Result};

/// A value that was read from the heap: a borrow, or the stand-in of an adapted value.
pub struct FieldValue<'a>(MaybeOwned<'a>);

enum MaybeOwned<'a> {
    Borrowed(ValueRef<'a>),
    Owned(Value),
}

impl FieldValue<'_> {
    /// The value.
    #[must_use]
    pub fn get(&self) -> ValueRef<'_> {
        match &self.0 {
            MaybeOwned::Borrowed(value) => *value,
            MaybeOwned::Owned(value) => value.as_ref().unboxed(),
        }
    }
}

impl std::fmt::Debug for FieldValue<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(f)
    }
}

/// The value at the end of `route`, which enters no object.
pub(super) fn read<'a>(value: ValueRef<'a>, route: &[Step]) -> Option<FieldValue<'a>> {
    let Some((step, rest)) = route.split_first() else {
        return Some(FieldValue(MaybeOwned::Borrowed(value.unboxed())));
    };
    let copied =
        |from: ValueRef<'_>| Some(FieldValue(MaybeOwned::Owned(read(from, rest)?.get().into())));
    match (step, value.view()) {
        (Step::Repr, View::Adapted(repr)) => copied(repr.as_ref()),
        (Step::Key(key), View::Map(map)) => {
            map.get(key.as_ref()).and_then(|_| copied(key.as_ref()))
        }
        (Step::Key(key), View::Set(set)) if set.contains(key.as_ref()) => copied(key.as_ref()),
        _ => read(step.get(value)?, rest),
    }
}

pub(super) fn gone() -> Error {
    Error::new(ErrorKind::NotFound, "the value is no longer there; look the field up again")
}

pub(super) fn key_taken(key: &Value) -> Error {
    Error::new(ErrorKind::NameTaken, format!("the key {key:?} is there already; choose another"))
}

/// Stores `new` at the end of `route`. After an error, nothing has changed.
pub(super) fn write(value: ValueMut<'_>, route: &[Step], new: Value) -> Result<()> {
    let Some((step, rest)) = route.split_first() else {
        return value.unboxed().replace(new).map(drop);
    };
    if step.lies_in_place() {
        return write(step.get_mut(value).ok_or_else(gone)?, rest, new);
    }
    match (step, value.view()) {
        (Step::Repr, ViewMut::Adapted(mut adapted)) => {
            let mut repr = adapted.repr();
            write(repr.as_mut(), rest, new)?;
            adapted.set_repr(repr)
        }
        (Step::Key(old), view) => {
            let mut key = old.clone();
            write(key.as_mut(), rest, new)?;
            rekey(entries_of(view).ok_or_else(gone)?, old, key)
        }
        _ => Err(gone()),
    }
}

/// The value at the end of `route`, if each step leads to a part that lies in place.
pub(super) fn reach<'a>(value: ValueMut<'a>, route: &[Step]) -> Option<ValueMut<'a>> {
    route.iter().try_fold(value, |value, step| step.get_mut(value)).map(ValueMut::unboxed)
}

/// Values compare names by spelling, and a map does not.
pub(super) fn is_same_key(a: ValueRef<'_>, b: ValueRef<'_>) -> bool {
    match (a.view(), b.view()) {
        (View::Name(a), View::Name(b)) => a == b,
        _ => a == b,
    }
}

/// A map, or a set as the map that it is.
pub(super) fn entries_of(view: ViewMut<'_>) -> Option<MapMut<'_>> {
    match view {
        ViewMut::Map(map) => Some(map),
        ViewMut::Set(set) => Some(set.0),
        _ => None,
    }
}

/// Gives an entry another key, and leaves it in its place.
pub(super) fn rekey(mut map: MapMut<'_>, old: &Value, new: Value) -> Result<()> {
    let is_respelling = is_same_key(old.as_ref(), new.as_ref());
    if !is_respelling && map.peek(new.as_ref()).is_some() {
        return Err(key_taken(&new));
    }
    let next = map.as_ref().key_after(old.as_ref()).map(Value::from);
    let value = map.remove(old.as_ref()).ok_or_else(gone)?;
    map.insert(new.clone(), value)?;
    map.move_before(new.as_ref(), next.as_ref().map(Value::as_ref));
    Ok(())
}

//! Adding, removing, moving and duplicating the elements of containers.
//!
//! Each function only works out the [`Action`], so that a failure changes nothing.

use super::action::{Action, Elements};
use super::route::{self, Step};
use super::rules::not_allowed;
use super::{Edit, Field};
use crate::asset::rules::Origin;
use crate::asset::rules::RowType;
use crate::heap::{CopyMap, Heap};
use crate::reflect::{
    InstancedStruct, Kind, MapRef, NoObjects, Number, Type, Value, ValueRef, View, ViewMut,
    out_of_range, type_of,
};
use crate::{Error, ErrorKind, Result};

/// The field of a container, in the heap that gets any new inline objects.
pub(super) struct Container<'a> {
    pub(super) heap: &'a mut Heap,
    pub(super) field: &'a Field,
}

fn unfit(edit: &Edit, ty: &Type) -> Error {
    Error::new(ErrorKind::TypeMismatch, format!("the edit `{edit:?}` does not apply to a `{ty}`"))
}

impl Container<'_> {
    /// What an edit does to the container itself, or, with `element`, to that element.
    pub(super) fn action(&mut self, edit: Edit, element: Option<&Step>) -> Result<Action> {
        let (rules, ty) = (self.field.rules, self.field.ty());
        rules.expect_editable()?;
        let len = self.field.count(self.heap).ok_or_else(|| unfit(&edit, ty))?;
        match edit {
            Edit::MoveTo(_) if !self.field.is_reorderable() => {
                return Err(not_allowed(format!(
                    "the order of this `{ty}` is fixed; edit its elements in place"
                )));
            }
            Edit::MoveTo(to) if to >= len => return Err(out_of_range(to, len)),
            Edit::MoveTo(_) => {}
            Edit::Insert(index) if index > len => return Err(out_of_range(index, len)),
            _ => rules.expect_resizable()?,
        }
        match ty.kind() {
            Kind::Map(map) => self.on_map((map.key(), map.value()), edit, element),
            Kind::Set(set) => self.on_map((set.element(), type_of::<()>()), edit, element),
            Kind::Array(_) if !matches!(edit, Edit::MoveTo(_)) => {
                Err(not_allowed(format!("`{ty}` has a fixed length; use a `Vec`")))
            }
            Kind::InstancedStructContainer if matches!(edit, Edit::Add | Edit::Insert(_)) => {
                Err(not_allowed("its elements cannot be empty; use `Edit::Push` with a struct"))
            }
            Kind::List(list) if list.rebuilt_from().is_some() => {
                let action = self.on_list(len, edit, element)?;
                self.check_accepts(&action).map(|()| action)
            }
            _ => self.on_list(len, edit, element),
        }
    }

    /// A foreign list may refuse its new elements, so a copy is asked first.
    fn check_accepts(&self, action: &Action) -> Result<()> {
        let Action::Splice { at, remove, insert } = action else { return Ok(()) };
        let mut copy = self.read(|list| Some(list.to_value()))?;
        let ViewMut::List(mut list) = copy.as_mut().view() else { return Ok(()) };
        list.batch(|mut list| {
            (0..*remove).try_for_each(|_| list.remove(*at).map(drop))?;
            insert.iter().rev().try_for_each(|element| list.insert(*at, element.clone()))
        })
    }

    fn read<R>(&self, read: impl FnOnce(ValueRef<'_>) -> Option<R>) -> Result<R> {
        self.field.value(self.heap).and_then(|it| read(it.get())).ok_or_else(route::gone)
    }

    fn read_map<R>(&self, read: impl FnOnce(MapRef<'_>) -> Option<R>) -> Result<R> {
        self.read(|value| match value.view() {
            View::Map(map) => read(map),
            View::Set(set) => read(set.0),
            _ => None,
        })
    }

    fn on_list(&mut self, len: usize, edit: Edit, element: Option<&Step>) -> Result<Action> {
        let ty = self.read(|list| match list.view() {
            View::List(list) => Some(list.element_type()),
            _ => Some(type_of::<InstancedStruct>()),
        })?;
        Ok(match (edit, element) {
            (Edit::Add, None) => Action::insert_element(len, self.fresh(ty)?),
            (Edit::Insert(index), None) => Action::insert_element(index, self.fresh(ty)?),
            (Edit::Push(value), None) => Action::insert_element(len, self.given(value, ty)?),
            (Edit::Remove, Some(&Step::Nth(index))) => Action::remove_element(index),
            (Edit::MoveTo(to), Some(&Step::Nth(from))) => Action::MoveElement { from, to },
            (Edit::Duplicate, Some(&Step::Nth(index))) => {
                let copy = |all: Elements<'_>| all.wrap(all.at(index).to_duplicate());
                let copy = self.read(|list| Elements::of(list).map(copy))?;
                Action::insert_element(index + 1, self.with_own_objects(copy)?)
            }
            (edit, _) => return Err(unfit(&edit, self.field.ty())),
        })
    }

    fn on_map(
        &mut self,
        (key_type, value_type): (&'static Type, &'static Type),
        edit: Edit,
        element: Option<&Step>,
    ) -> Result<Action> {
        let old_key = match element {
            Some(Step::Entry(key) | Step::Key(key)) => Some(key.clone()),
            _ => None,
        };
        Ok(match (edit, old_key) {
            (Edit::Add, None) => {
                let first = self.fresh(key_type)?;
                let key = self.read_map(|map| Some(free_key(map, first)))??;
                Action::Insert { key, value: self.fresh(value_type)?, next: None }
            }
            (Edit::Push(key), None) => {
                let key = match self.field.ty().kind() {
                    Kind::Set(_) => self.given(key, key_type)?,
                    _ => self.given_key(key, key_type)?,
                };
                if self.read_map(|map| Some(map.get(key.as_ref()).is_some()))? {
                    return Err(route::key_taken(&key));
                }
                Action::Insert { key, value: self.fresh(value_type)?, next: None }
            }
            (Edit::Remove, Some(key)) => Action::Remove { key },
            (Edit::Duplicate, Some(old)) => {
                let (copy, key, next) = self.read_map(|map| {
                    let next = map.key_after(old.as_ref()).map(Value::from);
                    Some((map.get(old.as_ref())?.to_duplicate(), free_key(map, old), next))
                })?;
                Action::Insert { key: key?, value: self.with_own_objects(copy)?, next }
            }
            (Edit::MoveTo(to), Some(key)) => {
                let next = self.read_map(|map| {
                    let keys = map.iter().map(|(known, _)| known);
                    let mut others = keys.filter(|&known| !route::is_same_key(known, key.as_ref()));
                    Some(others.nth(to).map(Value::from))
                })?;
                Action::MoveEntry { key, next }
            }
            (edit, _) => return Err(unfit(&edit, self.field.ty())),
        })
    }

    fn fresh(&self, ty: &'static Type) -> Result<Value> {
        self.field.fresh_part(self.heap, ty)
    }

    fn given(&mut self, value: Value, ty: &'static Type) -> Result<Value> {
        let mut value = self.field.converted(self.heap, value, ty)?;
        self.field.take_ownership(self.heap, &mut value, false)?;
        self.field.rules.conform(self.heap, Origin::Given, value.as_mut(), None).map(|()| value)
    }

    /// Clamps are for a map's values, and the filters for its keys too.
    fn given_key(&self, key: Value, ty: &'static Type) -> Result<Value> {
        let key = self.heap.convert(key, ty)?;
        self.field.rules.check_target(Some(self.heap), key.as_ref().unboxed()).map(|()| key)
    }

    fn with_own_objects(&mut self, mut copy: Value) -> Result<Value> {
        self.field.duplicate_objects(self.heap, &mut copy, &mut CopyMap::default())?;
        Ok(copy)
    }
}

impl Field {
    /// The default of an element or a content of this field, within its clamps.
    pub(super) fn fresh_part(&self, heap: &Heap, ty: &'static Type) -> Result<Value> {
        let mut value = match (self.rules.row_type, ty.kind()) {
            (Some(RowType::OfRows(row)), Kind::InstancedStruct(_)) => {
                Value::default_of(row.ty()).convert(ty, heap)?
            }
            _ => Value::default_of(ty),
        };
        self.rules.conform(heap, Origin::Fresh, value.as_mut(), None)?;
        Ok(value)
    }
}

/// A key that the map lacks: `first`, or one that is counted on from it.
fn free_key(map: MapRef<'_>, first: Value) -> Result<Value> {
    /// Up to this many entries, every key is tried in turn, so that the first gap is filled.
    const FEW: usize = 64;
    let nth = |n| nth_key(first.as_ref(), n)?.convert(first.ty(), &NoObjects).ok();
    let is_free = |key: &Value| map.get(key.as_ref()).is_none();
    let is_taken = |n| nth(n).is_some_and(|key| !is_free(&key));
    // Doubling and then halving finds the end of a run of taken keys.
    let (mut low, mut high) = (0, map.len());
    if map.len() > FEW && is_taken(0) {
        while is_taken(high) {
            high = high.saturating_mul(2);
        }
        while low < high {
            let middle = low.midpoint(high);
            if is_taken(middle) { low = middle + 1 } else { high = middle }
        }
    }
    (low..).map_while(nth).chain((0..low).map_while(nth)).find(is_free).ok_or_else(|| {
        let ty = first.ty();
        let message = format!("no free `{ty}` key is at hand; change the key {first:?} first");
        Error::new(ErrorKind::NameTaken, message)
    })
}

/// The key that is `n` on from `first`, before it is converted to that type.
fn nth_key(first: ValueRef<'_>, n: usize) -> Option<Value> {
    match first.view() {
        View::Number(number) => {
            Some(Number::from(number.to_i128().unwrap_or(0).checked_add(n as i128)?).into())
        }
        View::Bool(_) => [false, true].into_iter().nth(n).map(Value::new),
        View::Char(_) => ('a'..=char::MAX).nth(n).map(Value::new),
        View::Enum(_) => {
            let variants = first.ty().as_enum()?.variants().iter();
            variants.filter(|it| !it.meta().has("hidden")).nth(n).map(|it| it.to_value())
        }
        view @ (View::String(_) | View::Name(_) | View::Text(_)) => {
            let stem = view.as_str().filter(|stem| crate::Name::NONE != *stem).unwrap_or("New");
            Some(Value::new(if n == 0 { stem.to_owned() } else { format!("{stem}_{n}") }))
        }
        View::Adapted(_) if let Some(number) = first.to_number() => {
            nth_key(Value::from(number).as_ref(), n)
        }
        View::Adapted(repr) => nth_key(repr.as_ref(), n),
        _ => (n == 0).then(|| first.to_value()),
    }
}

//! Adding, removing, moving and duplicating the elements of containers.
//!
//! Each function works on a copy of the container, so that a failure changes nothing.

use super::conform::{Conformer, Origin};
use super::route::{self, Step};
use super::rules::{len_of, not_allowed};
use super::{Edit, Field};
use crate::asset::rules::RowType;
use crate::heap::{Counterparts, Heap, Lineage};
use crate::reflect::{
    InstancedStruct, InstancedStructContainer, Kind, ListMut, MapMut, NoObjects, Number, Order,
    Type, Value, ValueRef, View, ViewMut, out_of_range,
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
    /// Applies an edit of the container itself, or, with `element`, of that element.
    pub(super) fn apply(
        &mut self,
        value: &mut Value,
        edit: Edit,
        element: Option<&Step>,
    ) -> Result<()> {
        let (rules, ty) = (self.field.rules, value.ty());
        let len = len_of(value.as_ref()).ok_or_else(|| unfit(&edit, ty))?;
        match edit {
            Edit::MoveTo(_) if !self.field.is_reorderable() => {
                return Err(not_allowed(format!(
                    "the order of this `{ty}` is fixed; edit its elements in place"
                )));
            }
            Edit::MoveTo(to) if to >= len => return Err(out_of_range(to, len)),
            Edit::MoveTo(_) => {}
            _ => rules.expect_resizable()?,
        }
        match (value.as_mut().view(), element) {
            (ViewMut::InstancedStructContainer(packed), _) => self.on_packed(packed, edit, element),
            (ViewMut::List(list), _) => self.on_list(list, edit, element),
            (view, _) => {
                self.on_map(route::entries_of(view).ok_or_else(route::gone)?, edit, element)
            }
        }
    }

    fn on_packed(
        &mut self,
        packed: &mut InstancedStructContainer,
        edit: Edit,
        element: Option<&Step>,
    ) -> Result<()> {
        if matches!(edit, Edit::Add | Edit::Insert(_)) {
            return Err(not_allowed(
                "its elements cannot be empty; use `Edit::Push` with a struct",
            ));
        }
        let payloads = packed.iter().map(|payload| InstancedStruct::from_value(payload.to_value()));
        let mut list = Value::new(payloads.collect::<Result<Vec<InstancedStruct>>>()?);
        if let ViewMut::List(list) = list.as_mut().view() {
            self.on_list(list, edit, element)?;
        }
        *packed = list.take::<Vec<InstancedStruct>>().into_iter().flatten().collect();
        Ok(())
    }

    fn on_list(&mut self, mut list: ListMut<'_>, edit: Edit, element: Option<&Step>) -> Result<()> {
        let ty = list.element_type();
        match (edit, element) {
            (Edit::Add, None) => list.push(self.fresh(ty)?),
            (Edit::Insert(index), None) => list.insert(index, self.fresh(ty)?),
            (Edit::Push(value), None) => list.push(self.given(value, ty)?),
            (Edit::Remove, Some(&Step::Nth(index))) => list.remove(index).map(drop),
            (Edit::MoveTo(to), Some(&Step::Nth(index))) => list.move_element(index, to),
            (Edit::Duplicate, Some(&Step::Nth(index))) => {
                let source = list.reborrow().get(index).ok_or_else(route::gone)?;
                let copy = self.duplicate(source.as_ref())?;
                list.insert(index + 1, copy)
            }
            (edit, _) => Err(unfit(&edit, self.field.ty())),
        }
    }

    fn on_map(&mut self, mut map: MapMut<'_>, edit: Edit, element: Option<&Step>) -> Result<()> {
        let (key_type, value_type) = (map.map_type().key(), map.map_type().value());
        let old_key = match element {
            Some(Step::Entry(key) | Step::Key(key)) => Some(key),
            _ => None,
        };
        match (edit, old_key) {
            (Edit::Add, None) => {
                let key = free_key(&map, self.fresh(key_type)?)?;
                map.insert(key, self.fresh(value_type)?).map(drop)
            }
            (Edit::Push(key), None) => {
                let key = match self.field.ty().kind() {
                    Kind::Set(_) => self.given(key, key_type)?,
                    _ => self.given_key(key, key_type)?,
                };
                if map.peek(key.as_ref()).is_some() {
                    return Err(route::key_taken(&key));
                }
                map.insert(key, self.fresh(value_type)?).map(drop)
            }
            (Edit::Remove, Some(key)) => map.remove(key.as_ref()).map(drop).ok_or_else(route::gone),
            (Edit::Duplicate, Some(key)) => {
                let source = map.peek(key.as_ref()).ok_or_else(route::gone)?;
                let (copy, new_key) = (self.duplicate(source)?, free_key(&map, key.clone())?);
                if map.map_type().order() != Order::Inserted {
                    return map.insert(new_key, copy).map(drop);
                }
                let after = position(&mut map, key)? + 1;
                reorder(map, |entries| entries.insert(after, (new_key, copy)))
            }
            (Edit::MoveTo(to), Some(key)) => {
                let from = position(&mut map, key)?;
                reorder(map, |entries| {
                    let entry = entries.remove(from);
                    entries.insert(to, entry);
                })
            }
            (edit, _) => Err(unfit(&edit, self.field.ty())),
        }
    }

    fn fresh(&self, ty: &'static Type) -> Result<Value> {
        self.field.fresh_part(self.heap, ty)
    }

    fn given(&mut self, value: Value, ty: &'static Type) -> Result<Value> {
        let mut value = self.field.converted(self.heap, value, ty)?;
        self.field.take_ownership(self.heap, &mut value, None)?;
        let conformer = Conformer { heap: self.heap, origin: Origin::Given };
        conformer.conform(self.field.rules, value.as_mut(), None).map(|()| value)
    }

    /// Clamps are for a map's values, and the filters for its keys too.
    fn given_key(&self, key: Value, ty: &'static Type) -> Result<Value> {
        let key = key.convert(ty, self.heap)?;
        self.field.rules.check_choice(self.heap, key.as_ref().unboxed()).map(|()| key)
    }

    fn duplicate(&mut self, source: ValueRef<'_>) -> Result<Value> {
        let (mut copy, instanced, owner) =
            (source.to_value(), self.field.rules.instanced, self.field.object());
        let known = &mut Counterparts::default();
        self.heap.transplant(copy.as_mut(), instanced, owner, Lineage::Duplicate, known)?;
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
        Conformer { heap, origin: Origin::Fresh }.conform(self.rules, value.as_mut(), None)?;
        Ok(value)
    }
}

fn position(map: &mut MapMut<'_>, key: &Value) -> Result<usize> {
    let is_it = |known| route::is_same_key(known, key.as_ref());
    map.reborrow().entries().position(|(known, _)| is_it(known)).ok_or_else(route::gone)
}

fn reorder(mut map: MapMut<'_>, change: impl FnOnce(&mut Vec<(Value, Value)>)) -> Result<()> {
    let mut entries = map.drain();
    change(&mut entries);
    entries.into_iter().try_for_each(|(key, value)| map.insert(key, value).map(drop))
}

/// A key that the map lacks: `first`, or one that is counted on from it.
fn free_key(map: &MapMut<'_>, first: Value) -> Result<Value> {
    let ty = first.ty();
    let candidates: Box<dyn Iterator<Item = Value>> = match first.as_ref().view() {
        View::Number(number) => {
            let start = number.to_i128().unwrap_or(0);
            Box::new((start..=i128::MAX).map(|n| Number::from(n).into()))
        }
        View::Bool(_) => Box::new([false, true].into_iter().map(Value::new)),
        View::Char(_) => Box::new(('a'..=char::MAX).map(Value::new)),
        View::Enum(_) => {
            let variants = ty.as_enum().into_iter().flat_map(|body| body.variants());
            Box::new(variants.filter(|it| !it.meta().has("hidden")).map(|it| it.to_value()))
        }
        view @ (View::String(_) | View::Name(_) | View::Text(_)) => {
            let stem =
                view.as_str().filter(|stem| crate::Name::NONE != *stem).unwrap_or("New").to_owned();
            let name = move |n| if n == 0 { stem.clone() } else { format!("{stem}_{n}") };
            Box::new((0_usize..).map(name).map(Value::new))
        }
        _ => Box::new(std::iter::once(first.clone())),
    };
    let mut keys = candidates.map_while(|key| key.convert(ty, &NoObjects).ok());
    keys.find(|key| map.peek(key.as_ref()).is_none()).ok_or_else(|| {
        let message = format!("no free `{ty}` key is at hand; change the key {first:?} first");
        Error::new(ErrorKind::NameTaken, message)
    })
}

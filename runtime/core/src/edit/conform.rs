//! Making a new value obey the specifiers of its place, at every depth.

use super::Access;
use super::rules::{Rules, fields_of, is_null, len_of};
use crate::heap::Heap;
use crate::reflect::{
    Kind, MapMut, Number, NumberKind, Property, Value, ValueMut, ValueRef, View, ViewMut,
};
use crate::{Error, ErrorKind, Result};

/// Where a value comes from, which decides how its faults are treated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The caller gave it. A change to a field that cannot be edited is refused.
    Given,
    /// It is pasted text, which has every field. Those that cannot be edited keep their values.
    Pasted,
    /// It is a new element, which may be null for now.
    Fresh,
    /// It is the default, which is taken as it is. Fields that cannot be edited keep their values,
    /// and so do those that `no_clear` or `edit_fixed_size` keeps from it.
    Default,
}

pub(super) struct Conformer<'h> {
    pub(super) heap: &'h Heap,
    pub(super) origin: Origin,
}

impl Conformer<'_> {
    /// Clamps the numbers in `new`, and refuses what no clamp can mend. `old` is what it replaces.
    pub(super) fn conform(
        &self,
        rules: Rules,
        new: ValueMut<'_>,
        old: Option<ValueRef<'_>>,
    ) -> Result<()> {
        let mut new = new.unboxed();
        self.check(rules, new.as_ref(), old)?;
        if matches!(new.ty().kind(), Kind::Struct(_) | Kind::Enum(_)) {
            return self.conform_fields(rules, new, old);
        }
        let number =
            if let View::Number(number) = new.as_ref().view() { Some(number) } else { None };
        // Elements can be matched with the old ones only where they cannot come and go.
        let is_fixed =
            rules.expect_resizable().is_err() || matches!(new.ty().kind(), Kind::Array(_));
        match (new.reborrow().view(), old.map(ValueRef::view)) {
            (ViewMut::Number(_) | ViewMut::Set(_), _) if self.origin == Origin::Default => Ok(()),
            (ViewMut::Number(mut place), _) => {
                number.map_or(Ok(()), |number| place.set(clamp(rules, number, place.kind())?))
            }
            (ViewMut::Option(option), Some(View::Option(old))) => {
                self.each(rules, option.get(), old)
            }
            (ViewMut::Option(option), _) => self.each(rules, option.get(), None),
            (ViewMut::InstancedStruct(payload), Some(View::InstancedStruct(old))) => {
                self.each(rules, payload.get(), old)
            }
            (ViewMut::InstancedStruct(payload), _) => self.each(rules, payload.get(), None),
            (ViewMut::Tuple(tuple), Some(View::Tuple(old))) => {
                self.elements(rules, tuple.elements(), old.iter())
            }
            (ViewMut::Tuple(tuple), _) => self.elements(rules, tuple.elements(), None),
            (ViewMut::List(list), Some(View::List(old))) if is_fixed => {
                self.elements(rules, list.elements(), old.iter())
            }
            (ViewMut::List(list), _) => self.elements(rules, list.elements(), None),
            (ViewMut::InstancedStructContainer(all), _) => {
                self.elements(rules, all.iter_mut(), None)
            }
            (ViewMut::Map(map), Some(View::Map(old))) => {
                self.entries(rules, map, &|key| old.get(key))
            }
            (ViewMut::Map(map), _) => self.entries(rules, map, &|_| None),
            (ViewMut::Set(mut set), _) => set.drain().into_iter().try_for_each(|mut element| {
                self.conform(rules, element.as_mut(), None)?;
                if set.0.peek(element.as_ref()).is_some() {
                    let message =
                        format!("two elements would both be clamped to {element:?}; change one");
                    return Err(Error::new(ErrorKind::OutOfRange, message));
                }
                set.insert(element).map(drop)
            }),
            (ViewMut::Adapted(mut adapted), old) => {
                let mut repr = adapted.repr();
                let old = if let Some(View::Adapted(old)) = old { Some(old) } else { None };
                self.conform(rules, repr.as_mut(), old.as_ref().map(Value::as_ref))?;
                if repr == adapted.repr() { Ok(()) } else { adapted.set_repr(repr) }
            }
            _ => Ok(()),
        }
    }

    /// The rules that look at the value as a whole.
    fn check(&self, rules: Rules, new: ValueRef<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
        if self.origin == Origin::Default {
            return Ok(());
        }
        if self.origin != Origin::Fresh && is_null(self.heap, new) {
            rules.expect_clearable()?;
        }
        rules.check_whole(Some(self.heap), new, old)
    }

    /// What has not changed is left as it is, even if Rust code has put it out of range.
    fn part(&self, rules: Rules, new: ValueMut<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
        let old = old.filter(|old| old.ty() == new.ty());
        if old == Some(new.as_ref()) { Ok(()) } else { self.conform(rules, new, old) }
    }

    fn each(
        &self,
        rules: Rules,
        new: Option<ValueMut<'_>>,
        old: Option<ValueRef<'_>>,
    ) -> Result<()> {
        new.map_or(Ok(()), |new| self.part(rules, new, old))
    }

    fn elements<'a, 'b>(
        &self,
        rules: Rules,
        new: impl Iterator<Item = ValueMut<'a>>,
        old: impl IntoIterator<Item = ValueRef<'b>>,
    ) -> Result<()> {
        let mut old = old.into_iter();
        new.enumerate().try_for_each(|(index, new)| {
            self.part(rules, new, old.next()).map_err(|error| error.in_element(index))
        })
    }

    fn entries<'b>(
        &self,
        rules: Rules,
        new: MapMut<'_>,
        old: &dyn Fn(ValueRef<'_>) -> Option<ValueRef<'b>>,
    ) -> Result<()> {
        new.entries().try_for_each(|(key, value)| {
            let checked = match self.origin {
                Origin::Default => Ok(()),
                _ => rules.check_choice(self.heap, key.unboxed()),
            };
            (checked.and_then(|()| self.part(rules, value, old(key))))
                .map_err(|error| error.in_element(format_args!("{key:?}")))
        })
    }

    fn conform_fields(
        &self,
        rules: Rules,
        new: ValueMut<'_>,
        old: Option<ValueRef<'_>>,
    ) -> Result<()> {
        let siblings = new.as_ref();
        let inner: Vec<_> =
            fields_of(siblings).into_iter().map(|(of, _)| rules.of_field(of, siblings)).collect();
        let old = old.map(fields_of).unwrap_or_default();
        let fields: Vec<(&'static Property, ValueMut<'_>)> = match new.view() {
            ViewMut::Struct(body) => body.fields().collect(),
            ViewMut::Enum(body) => body.fields().collect(),
            _ => Vec::new(),
        };
        for ((property, mut new), rules) in fields.into_iter().zip(inner) {
            let old = old.iter().find(|(of, _)| std::ptr::eq(*of, property)).map(|&(_, old)| old);
            let conformed = match old {
                Some(old) if self.keeps(rules, new.as_ref(), old) => {
                    new.replace(old.to_value()).map(drop)
                }
                _ if rules.access == Access::Editable => self.part(rules, new, old),
                Some(old) if old != new.as_ref() => rules.expect_editable(),
                _ => Ok(()),
            };
            conformed.map_err(|error| error.in_field(property.name()))?;
        }
        Ok(())
    }

    /// Whether a field keeps its `old` value, and the rest of its struct changes.
    fn keeps(&self, rules: Rules, new: ValueRef<'_>, old: ValueRef<'_>) -> bool {
        let is_locked = rules.access != Access::Editable;
        match self.origin {
            Origin::Given | Origin::Fresh => false,
            Origin::Pasted => is_locked,
            Origin::Default => is_locked || rules.check_shape(self.heap, new, len_of(old)).is_err(),
        }
    }
}

/// `number` within the clamps of a place of this `kind`. It need not fit that kind beforehand.
pub(super) fn clamp(rules: Rules, number: Number, kind: NumberKind) -> Result<Number> {
    rules.clamp(number, kind)
}

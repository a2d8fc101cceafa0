//! Making a new value obey the specifiers of its property, at every depth.

use super::tags::TagCheck;
use super::{Access, Role, Rules, has_rule, is_null, keys_of, len_of};
use crate::heap::Heap;
use crate::reflect::{
    Kind, MapMut, Property, PropertyFlags, SetMut, Struct, Type, TypeSet, Value, ValueMut,
    ValuePart, ValueRef, View, ViewMut,
};
use crate::serial::layout::Filter;
use crate::serial::node::excerpt;
use crate::{Error, ErrorKind, Result};

/// Where a value comes from, which decides how its faults are treated.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// The caller gave it. A change to a field that cannot be edited is refused.
    Given,
    /// It is pasted text, which has every field. Those that cannot be edited keep their values.
    Pasted,
    /// It is a new element, which may be null for now.
    Fresh,
    /// It is the default, which is taken as it is. Fields that cannot be edited keep their values,
    /// and so do those that `no_clear` or `edit_fixed_size` keeps from it.
    Default,
    /// It comes from a table or from foreign text, where nobody watches as a number is clamped, so
    /// such a number is refused. Any field that text can give may change.
    Imported,
}

/// The types whose values can break a rule, even if their own property has no specifier.
enum Ruled {}

impl TypeSet for Ruled {
    fn has(ty: &Type) -> bool {
        match ty.kind() {
            Kind::Soft(_) | Kind::SoftClass(_) | Kind::Class(_) => true,
            _ if ty.is_gameplay_tag() => true,
            Kind::Struct(body) => body.properties().iter().any(has_rule),
            Kind::Enum(body) => body.variants().iter().flat_map(|it| it.fields()).any(has_rule),
            _ => false,
        }
    }
}

const IN_TEXT: Filter = Filter { text: true, save_game: false };

/// The properties of `body` that text gives, and whose values can break a rule.
pub(crate) fn ruled_properties(body: &'static Struct) -> &'static [&'static Property] {
    struct Cached(Vec<&'static Property>);
    let is_ruled =
        |it: &&Property| IN_TEXT.allows(it) && (has_rule(it) || it.ty().can_hold::<Ruled>());
    &body.cached(|| Cached(body.properties().iter().filter(is_ruled).collect())).0
}

impl Rules {
    /// Clamps the numbers in `new`, and refuses what no clamp can correct. `old` is what it replaces,
    /// which gives the lengths and keys that are fixed.
    pub(crate) fn conform(
        self,
        heap: &Heap,
        origin: Origin,
        new: ValueMut<'_>,
        old: Option<ValueRef<'_>>,
    ) -> Result<()> {
        Conformer { heap: Some(heap), origin, tags: TagCheck::new(old) }.conform(self, new, old)
    }
}

/// Refuses the [imported](Origin::Imported) `property` of `new` if a checked edit would refuse or
/// clamp any of it. `old` is the same struct before the import. A value that is as it was there is
/// the program's own choice, and is checked only if it `is_stated` in the input.
pub(crate) fn check_imported(
    heap: Option<&Heap>,
    property: &'static Property,
    [new, old]: [ValueRef<'_>; 2],
    is_stated: bool,
) -> Result<()> {
    let [value, old] = [new, old].map(|it| it.part_at(ValuePart::Field(property)));
    let Some(value) = value.filter(|_| is_stated || value != old) else { return Ok(()) };
    let rules = Rules::of_object(Role::Asset).of_field(property, new);
    Conformer { heap, origin: Origin::Imported, tags: TagCheck::new(old) }.part(
        rules,
        value.to_value().as_mut(),
        old,
    )
}

struct Conformer<'h> {
    heap: Option<&'h Heap>,
    origin: Origin,
    tags: TagCheck<'h>,
}

impl Conformer<'_> {
    fn conform(&self, rules: Rules, new: ValueMut<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
        let mut new = new.unboxed();
        if self.origin != Origin::Default {
            self.check_not_cleared(rules, new.as_ref())?;
            rules.check_whole(self.heap, new.as_ref(), old)?;
            self.tags.check(rules, self.heap, new.as_ref())?;
        }
        if let Kind::Number(kind) = new.ty().stand_in().kind()
            && let Some(number) = new.as_ref().to_number()
        {
            return match self.origin {
                Origin::Imported => rules.check_number(number, kind),
                // An adapted value may be more exact than its number, so it changes only if it must.
                Origin::Given | Origin::Pasted | Origin::Fresh => {
                    match rules.clamp(number, kind)? {
                        clamped if clamped.cast(kind) == Some(number) => Ok(()),
                        clamped => new.set(clamped),
                    }
                }
                Origin::Default => Ok(()),
            };
        }
        // Elements can be matched with the old ones only where they cannot come and go.
        let is_fixed =
            rules.has(PropertyFlags::EDIT_FIXED_SIZE) || matches!(new.ty().kind(), Kind::Array(_));
        match new.reborrow().view() {
            ViewMut::Struct(_) | ViewMut::Enum(_) => self.fields(rules, new, old),
            ViewMut::Map(map) => self.entries(rules, map, old),
            ViewMut::Set(set) if self.origin != Origin::Default => self.set(rules, set),
            ViewMut::Adapted(mut adapted) => {
                let (mut repr, old) = (adapted.repr(), old.map(ValueRef::view));
                let old = if let Some(View::Adapted(old)) = old { Some(old) } else { None };
                self.conform(rules, repr.as_mut(), old.as_ref().map(Value::as_ref))?;
                let is_unchanged = self.origin == Origin::Imported || repr == adapted.repr();
                if is_unchanged { Ok(()) } else { adapted.set_repr(repr) }
            }
            _ => new.try_for_each_part(|part, new| {
                let old = old.filter(|_| is_fixed || !matches!(part, ValuePart::Index(_)));
                self.part(rules, new, old.and_then(|old| old.part_at(part)))
            }),
        }
    }

    fn check_not_cleared(&self, rules: Rules, new: ValueRef<'_>) -> Result<()> {
        if self.origin == Origin::Fresh || !is_null(self.heap, new) {
            return Ok(());
        }
        rules.expect_clearable().map_err(|error| match (self.origin, new.view()) {
            (Origin::Imported, View::Object(_) | View::Weak(_)) => {
                error.context("it is none, or was not found")
            }
            _ => error,
        })
    }

    /// An edit leaves what it has not changed as it is, even if Rust code has put it out of range.
    fn part(&self, rules: Rules, new: ValueMut<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
        let old = old.filter(|old| old.ty() == new.ty());
        let is_unchanged = self.origin != Origin::Imported && old == Some(new.as_ref());
        if is_unchanged { Ok(()) } else { self.conform(rules, new, old) }
    }

    fn set(&self, rules: Rules, mut set: SetMut<'_>) -> Result<()> {
        let elements = keys_of(set.0.as_ref());
        set.drain();
        elements.into_iter().enumerate().try_for_each(|(index, mut element)| {
            self.conform(rules, element.as_mut(), None).map_err(|error| error.in_element(index))?;
            if set.0.peek(element.as_ref()).is_some() {
                let message =
                    format!("two elements would both be clamped to {element:?}; change one");
                return Err(Error::new(ErrorKind::OutOfRange, message));
            }
            set.insert(element).map(drop)
        })
    }

    /// Clamps are for a map's values, and the class filters for its keys too.
    fn entries(&self, rules: Rules, mut map: MapMut<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
        keys_of(map.as_ref()).iter().map(Value::as_ref).try_for_each(|key| {
            let locate = |error: Error| error.in_element(excerpt(&format!("{key:?}")));
            if self.origin != Origin::Default {
                rules.check_target(self.heap, key.unboxed()).map_err(locate)?;
                self.tags.check(rules, self.heap, key.unboxed()).map_err(locate)?;
            }
            let old = old.and_then(|old| old.part_at(ValuePart::Entry(key)));
            map.reborrow().get(key).map_or(Ok(()), |new| self.part(rules, new, old).map_err(locate))
        })
    }

    fn fields(&self, rules: Rules, new: ValueMut<'_>, old: Option<ValueRef<'_>>) -> Result<()> {
        let (siblings, is_imported) = (new.as_ref(), self.origin == Origin::Imported);
        if is_imported && rules.row_type.is_none() && !new.ty().can_hold::<Ruled>() {
            return Ok(());
        }
        // An imported element that is new starts as the default of its type, or of its variant.
        let is_new = is_imported && !old.is_some_and(|old| old.has_shape_of(siblings));
        let default = is_new.then(|| match siblings.view() {
            View::Enum(body) => body.variant().to_value(),
            _ => Value::default_of(siblings.ty()),
        });
        let old = default.as_ref().map(Value::as_ref).or(old);
        let properties = siblings.parts().filter_map(|(part, _)| part.property());
        let mut inner =
            Vec::from_iter(properties.map(|it| rules.of_field(it, siblings))).into_iter();
        new.try_for_each_part(|part, mut new| {
            let rules = inner.next().expect("each field has rules");
            match old.and_then(|old| old.part_at(part)) {
                _ if is_imported && !part.property().is_some_and(|it| IN_TEXT.allows(it)) => Ok(()),
                Some(old) if self.keeps(rules, new.as_ref(), old) => {
                    new.replace(old.to_value()).map(drop)
                }
                old if is_imported || rules.access == Access::Editable => {
                    self.part(rules, new, old)
                }
                Some(old) if old != new.as_ref() => rules.expect_editable(),
                _ => Ok(()),
            }
        })
    }

    /// Whether a field keeps its `old` value, and the rest of its struct changes.
    fn keeps(&self, rules: Rules, new: ValueRef<'_>, old: ValueRef<'_>) -> bool {
        let is_locked = rules.access != Access::Editable;
        match self.origin {
            Origin::Given | Origin::Fresh | Origin::Imported => false,
            Origin::Pasted => is_locked,
            Origin::Default => is_locked || rules.check_shape(self.heap, new, len_of(old)).is_err(),
        }
    }
}

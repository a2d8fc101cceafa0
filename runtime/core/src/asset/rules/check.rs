//! Refusing a value that breaks a rule at any depth, where nobody watches as a number is clamped.

use super::{ValueRules, fields_of, has_rule, is_null};
use crate::Result;
use crate::heap::Heap;
use crate::reflect::{Kind, Property, PropertyFlags, Struct, Type, Value, ValueRef, View};
use crate::serial::layout::Filter;
use crate::serial::node::excerpt;

const IN_TEXT: Filter = Filter { text: true, save_game: false };

/// Whether a value of `ty` can break a rule, even if its own property has no specifier.
fn has_rules_inside(ty: &'static Type) -> bool {
    let (mut seen, mut pending) = (foldhash::HashSet::default(), vec![ty]);
    while let Some(ty) = pending.pop() {
        match ty.kind() {
            _ if !seen.insert(std::ptr::from_ref(ty)) => {}
            Kind::Soft(_) | Kind::SoftClass(_) | Kind::Class(_) => return true,
            Kind::InstancedStruct(_) | Kind::InstancedStructContainer => return true,
            Kind::Struct(body) if body.properties().iter().any(has_rule) => return true,
            Kind::Enum(body) if body.variants().iter().flat_map(|it| it.fields()).any(has_rule) => {
                return true;
            }
            Kind::Adapted(adapted) => pending.push(adapted.repr()),
            _ => ty.for_each_part(&mut |part| pending.push(part)),
        }
    }
    false
}

/// The properties of `body` that text gives, and whose values can break a rule.
pub(crate) fn ruled_properties(body: &'static Struct) -> &'static [&'static Property] {
    struct Ruled(Vec<&'static Property>);
    let is_ruled =
        |it: &&Property| IN_TEXT.allows(it) && (has_rule(it) || has_rules_inside(it.ty()));
    &body.cached(|| Ruled(body.properties().iter().filter(is_ruled).collect())).0
}

impl ValueRules {
    /// Refuses `value` if a checked edit would refuse or clamp any of it. `default` is what it
    /// replaces, which gives the lengths and keys that are fixed.
    pub(crate) fn check(
        self,
        heap: Option<&Heap>,
        value: ValueRef<'_>,
        default: Option<ValueRef<'_>>,
    ) -> Result<()> {
        let value = value.unboxed();
        let default = default.map(ValueRef::unboxed).filter(|it| it.ty() == value.ty());
        if is_null(heap, value) {
            self.expect_clearable().map_err(|error| match value.view() {
                View::Object(_) | View::Weak(_) => error.context("it is none, or was not found"),
                _ => error,
            })?;
        }
        self.check_whole(heap, value, default)?;
        // Elements can be matched with the default's only where they cannot come and go.
        let is_fixed = self.has(PropertyFlags::EDIT_FIXED_SIZE)
            || matches!(value.ty().kind(), Kind::Array(_) | Kind::Tuple(_));
        let each = |values: &mut dyn Iterator<Item = ValueRef<'_>>| {
            let defaults: Vec<_> = match default.filter(|_| is_fixed).map(ValueRef::view) {
                Some(View::List(list)) => list.iter().collect(),
                Some(View::Tuple(tuple)) => tuple.iter().collect(),
                _ => Vec::new(),
            };
            values.enumerate().try_for_each(|(index, value)| {
                let checked = self.check(heap, value, defaults.get(index).copied());
                checked.map_err(|error| error.in_element(index))
            })
        };
        match (value.view(), default.map(ValueRef::view)) {
            (View::Number(number), _) if let Kind::Number(kind) = value.ty().kind() => {
                self.check_number(number, kind)
            }
            (View::Struct(_) | View::Enum(_), _) => self.check_fields(heap, value, default),
            (View::Option(Some(inner)), Some(View::Option(default)))
            | (View::InstancedStruct(Some(inner)), Some(View::InstancedStruct(default))) => {
                self.check(heap, inner, default)
            }
            (View::Option(Some(inner)) | View::InstancedStruct(Some(inner)), _) => {
                self.check(heap, inner, None)
            }
            (View::Adapted(repr), Some(View::Adapted(default))) => {
                self.check(heap, repr.as_ref(), Some(default.as_ref()))
            }
            (View::Adapted(repr), _) => self.check(heap, repr.as_ref(), None),
            (View::List(list), _) => each(&mut list.iter()),
            (View::Tuple(tuple), _) => each(&mut tuple.iter()),
            (View::Set(set), _) => each(&mut set.0.in_stable_order().into_iter().map(|it| it.0)),
            (View::InstancedStructContainer(all), _) => each(&mut all.iter()),
            // Clamps are for a map's values, and the filters for its keys too.
            (View::Map(map), default) => {
                map.in_stable_order().into_iter().try_for_each(|(key, value)| {
                    let default =
                        if let Some(View::Map(map)) = default { map.get(key) } else { None };
                    (self.check_choice(heap, key.unboxed()))
                        .and_then(|()| self.check(heap, value, default))
                        .map_err(|error| error.in_element(excerpt(&format!("{key:?}"))))
                })
            }
            _ => Ok(()),
        }
    }

    fn check_fields(
        self,
        heap: Option<&Heap>,
        value: ValueRef<'_>,
        default: Option<ValueRef<'_>>,
    ) -> Result<()> {
        let ruled =
            value.ty().as_struct().map(ruled_properties).filter(|_| self.row_type.is_none());
        if ruled.is_some_and(<[_]>::is_empty) {
            return Ok(());
        }
        // A new element starts as the default of its type, or of its variant.
        let fresh = match (value.view(), default.map(ValueRef::view)) {
            (View::Enum(body), _) if body.fields().len() == 0 => return Ok(()),
            (View::Enum(a), Some(View::Enum(b))) if a.variant().index() == b.variant().index() => {
                None
            }
            (View::Enum(body), _) => Some(body.variant().to_value()),
            _ => default.is_none().then(|| Value::default_of(value.ty())),
        };
        let defaults = fresh.as_ref().map(Value::as_ref).or(default).map(fields_of);
        for ((property, field), (_, default)) in
            fields_of(value).into_iter().zip(defaults.unwrap_or_default())
        {
            if ruled.map_or(IN_TEXT.allows(property), |all| {
                all.iter().any(|it| std::ptr::eq(*it, property))
            }) {
                let checked = self.of_field(property, value).check(heap, field, Some(default));
                checked.map_err(|error| error.in_field(property.name()))?;
            }
        }
        Ok(())
    }
}

//! What the specifiers of a property say about its values, and about who may change them. Checked
//! edits and imports share it.

mod access;
mod choices;
mod conform;
mod numbers;
mod paste;
mod tags;

pub use access::Access;
pub(crate) use access::Role;
pub(crate) use choices::RowType;
pub(crate) use conform::{Origin, check_imported, ruled_properties};

use crate::heap::Heap;
use crate::reflect::{MapRef, Meta, Number, Property, PropertyFlags, Value, ValueRef, View};
use crate::{Error, ErrorKind, Result};

/// The specifiers that govern one value. An element or a payload has those of its property.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) property: Option<&'static Property>,
    /// The length of the list that `array_clamp` names.
    index_limit: Option<usize>,
    pub(crate) row_type: Option<RowType>,
    /// Strong references here own their targets.
    pub(crate) instanced: bool,
    pub(crate) access: Access,
    /// The property that limits `access`.
    limited_by: Option<&'static Property>,
    role: Role,
}

/// Whether `property` has a specifier that a rule reads. Imports skip the others.
fn has_rule(property: &Property) -> bool {
    const KEYS: [&str; 11] = [
        "clamp_min",
        "clamp_max",
        "multiple",
        "array_clamp",
        "max_length",
        "read_only_keys",
        "allowed_classes",
        "disallowed_classes",
        "meta_class",
        "must_implement",
        "row_type",
    ];
    property.flags().intersects(PropertyFlags::NO_CLEAR | PropertyFlags::EDIT_FIXED_SIZE)
        || KEYS.iter().any(|key| property.meta().has(key))
}

impl Rules {
    pub(crate) fn of_object(role: Role) -> Self {
        let (property, index_limit, row_type, instanced, limited_by) = Default::default();
        Self {
            property,
            index_limit,
            row_type,
            instanced,
            access: Access::Editable,
            limited_by,
            role,
        }
    }

    /// The rules of the field `property` of the struct `siblings`, whose rules are `self`. Its
    /// `edit_condition` is not applied yet.
    pub(crate) fn of_field(self, property: &'static Property, siblings: ValueRef<'_>) -> Self {
        let list = property.meta().text("array_clamp").and_then(|name| sibling(siblings, name));
        let inner = Self {
            property: Some(property),
            index_limit: list.and_then(|(_, list)| len_of(list)),
            row_type: RowType::of(property, siblings, self.row_type),
            instanced: self.instanced || property.flags().contains(PropertyFlags::INSTANCED),
            ..self
        };
        inner.limited_to(access::declared_access(property, self.role))
    }

    pub(crate) fn meta(self) -> Meta {
        self.property.map(Property::meta).unwrap_or_default()
    }

    pub(crate) fn has(self, flag: PropertyFlags) -> bool {
        self.property.is_some_and(|property| property.flags().contains(flag))
    }

    pub(crate) fn expect_resizable(self) -> Result<()> {
        if self.has(PropertyFlags::EDIT_FIXED_SIZE) {
            return Err(not_allowed("it has `edit_fixed_size`; edit the elements that are there"));
        }
        Ok(())
    }

    pub(crate) fn expect_clearable(self) -> Result<()> {
        if let Some(RowType::OfRows(row)) = self.row_type {
            return Err(not_allowed(format!("each row is a `{row}`; remove the row instead")));
        }
        if self.has(PropertyFlags::NO_CLEAR) {
            return Err(not_allowed("it has `no_clear`; give it another value instead of none"));
        }
        Ok(())
    }

    /// Checks `no_clear` and `edit_fixed_size`, which even a default may break.
    pub(crate) fn check_shape<'h>(
        self,
        heap: impl Into<Option<&'h Heap>>,
        new: ValueRef<'_>,
        old_len: Option<usize>,
    ) -> Result<()> {
        if is_null(heap, new) {
            self.expect_clearable()?;
        }
        if len_of(new) == old_len { Ok(()) } else { self.expect_resizable() }
    }

    /// The rules that look at `new` as a whole, but for `no_clear`. `old` is what it replaces.
    fn check_whole(
        self,
        heap: Option<&Heap>,
        new: ValueRef<'_>,
        old: Option<ValueRef<'_>>,
    ) -> Result<()> {
        if let Some(old) = old {
            if len_of(old) != len_of(new) {
                self.expect_resizable()?;
            }
            if let Some(property) = self.property.filter(|it| it.meta().has("read_only_keys"))
                && let (View::Map(old), View::Map(new)) = (old.view(), new.view())
                && old.len() == new.len()
                && new.iter().any(|(key, _)| old.get(key).is_none())
            {
                return Err(not_allowed(format!("`{}` has `read_only_keys`", property.name())));
            }
        }
        let limit = self.meta().number("max_length").and_then(Number::to_i128);
        if let (Some(limit), Some(text)) = (limit, new.view().as_str())
            && text.chars().count() as i128 > limit
        {
            let message =
                format!("the text is longer than its `max_length`; use at most {limit} characters");
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        self.check_target(heap, new)
    }
}

pub(crate) fn not_allowed(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::NotAllowed, message)
}

/// The field `name` of a struct, an object or an enum's variant.
pub(crate) fn sibling<'a>(
    siblings: ValueRef<'a>,
    name: &str,
) -> Option<(&'static Property, ValueRef<'a>)> {
    fields_of(siblings).into_iter().find(|(property, _)| property.name() == name)
}

/// The fields of a struct, an object or an enum's variant.
pub(crate) fn fields_of(value: ValueRef<'_>) -> Vec<(&'static Property, ValueRef<'_>)> {
    value.parts().map_while(|(part, field)| Some((part.property()?, field))).collect()
}

/// The keys of a map or a set, in an order that does not depend on a hash.
pub(crate) fn keys_of(map: MapRef<'_>) -> Vec<Value> {
    map.in_stable_order().into_iter().map(|(key, _)| key.to_value()).collect()
}

pub(crate) fn len_of(value: ValueRef<'_>) -> Option<usize> {
    match value.view() {
        View::List(list) => Some(list.len()),
        View::Set(set) => Some(set.len()),
        View::Map(map) => Some(map.len()),
        View::InstancedStructContainer(all) => Some(all.len()),
        _ => None,
    }
}

pub(crate) fn is_null<'h>(heap: impl Into<Option<&'h Heap>>, value: ValueRef<'_>) -> bool {
    match value.view() {
        View::Object(id) | View::Weak(id) => {
            heap.into().map_or(id.is_null(), |heap| !heap.is_valid(id))
        }
        View::Soft(path) => path.is_none(),
        View::Class(class) => class.is_none(),
        View::Option(content) | View::InstancedStruct(content) => content.is_none(),
        _ => false,
    }
}

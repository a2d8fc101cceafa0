//! Who may change a property.

use std::ops::Deref;

use super::condition;
use crate::Result;
use crate::asset::rules::{self, ValueRules};
pub(super) use crate::asset::rules::{fields_of, len_of, not_allowed, sibling};
use crate::heap::{DataAsset, Heap};
use crate::reflect::{Enum, ObjectId, Property, PropertyFlags, ValueRef, Variant};

/// What an editor may do with a [`Field`](super::Field). The order is from most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Access {
    /// It may be changed.
    Editable,
    /// It is only shown: it, or a struct around it, has a `visible_*` specifier.
    ReadOnly,
    /// It is shown, but an `edit_condition` on it or around it is false.
    Disabled,
    /// It is not shown.
    Hidden,
}

/// Which of the `*_defaults_only` and `*_instance_only` specifiers apply to an object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A default object, a template, or what is inside either.
    Defaults,
    Instance,
    /// A data asset, or what is inside one. It is an instance that holds a design, so both apply.
    Asset,
}

impl Role {
    pub(super) fn of(heap: &Heap, object: ObjectId) -> Self {
        if heap.is_template(object) {
            Self::Defaults
        } else if heap.cast::<DataAsset>(object).or_else(|| heap.typed_outer(object)).is_some() {
            Self::Asset
        } else {
            Self::Instance
        }
    }
}

/// The specifiers that govern one value. An element or a payload has those of its property.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    values: ValueRules,
    pub(super) access: Access,
    /// The property that limits `access`.
    blame: Option<&'static Property>,
    role: Role,
    /// Strong references here own their targets.
    pub(super) instanced: bool,
}

impl Deref for Rules {
    type Target = ValueRules;

    fn deref(&self) -> &ValueRules {
        &self.values
    }
}

impl Rules {
    pub(super) fn of_object(role: Role) -> Self {
        let values = ValueRules::default();
        Self { values, access: Access::Editable, blame: None, role, instanced: false }
    }

    /// The rules in the object that a reference leads to. A read-only reference still lets its
    /// target be edited, which is how a fixed subobject is declared.
    pub(super) fn entering(self, role: Role) -> Self {
        match self.access {
            Access::Editable | Access::ReadOnly => Self::of_object(role),
            access => Self { access, blame: self.blame, ..Self::of_object(role) },
        }
    }

    /// The rules of a map's key or a set's element.
    pub(super) fn of_key(self) -> Self {
        if self.access == Access::Editable && self.meta().has("read_only_keys") {
            return Self { access: Access::ReadOnly, blame: self.property, ..self };
        }
        self
    }

    /// The rules of a field of `siblings`, before its condition is looked at.
    pub(super) fn of_field(self, property: &'static Property, siblings: ValueRef<'_>) -> Self {
        let inner = Self {
            values: self.values.of_field(property, siblings),
            instanced: self.instanced || property.flags().contains(PropertyFlags::INSTANCED),
            ..self
        };
        inner.limited_to(declared_access(property, self.role))
    }

    pub(super) fn with_condition(self, heap: &Heap, siblings: ValueRef<'_>) -> Self {
        match self.meta().text("edit_condition") {
            Some(text) if !condition::holds(heap, siblings, text) => {
                let hides = self.meta().has("edit_condition_hides");
                self.limited_to(if hides { Access::Hidden } else { Access::Disabled })
            }
            _ => self,
        }
    }

    fn limited_to(self, access: Access) -> Self {
        if access > self.access { Self { access, blame: self.property, ..self } } else { self }
    }

    pub(super) fn check_choice(self, heap: &Heap, value: ValueRef<'_>) -> Result<()> {
        self.values.check_choice(Some(heap), value)
    }

    /// Checks `no_clear` and `edit_fixed_size`, which even a default may break.
    pub(super) fn check_shape(
        self,
        heap: &Heap,
        new: ValueRef<'_>,
        old_len: Option<usize>,
    ) -> Result<()> {
        if is_null(heap, new) {
            self.expect_clearable()?;
        }
        if len_of(new) == old_len { Ok(()) } else { self.expect_resizable() }
    }

    pub(super) fn expect_editable(self) -> Result<()> {
        let Some(property) = self.blame else { return Ok(()) };
        let (name, meta) = (property.name(), property.meta());
        let declared = declared_access(property, self.role);
        let flags = property.flags();
        let reason = match meta.text("edit_condition") {
            Some(text) if declared < self.access => format!("can be edited only while `{text}`"),
            _ if declared == Access::Editable => "has `read_only_keys`".to_owned(),
            _ if flags.contains(PropertyFlags::EDIT_DEFAULTS_ONLY) => {
                "is `edit_defaults_only`; edit the class default, a template or a data asset"
                    .to_owned()
            }
            _ if flags.contains(PropertyFlags::EDIT_INSTANCE_ONLY) => {
                "is `edit_instance_only`; edit an instance".to_owned()
            }
            _ => "is not editable; give it `edit_anywhere`, or use `set_property`".to_owned(),
        };
        Err(not_allowed(format!("`{name}` {reason}")))
    }
}

fn declared_access(property: &Property, role: Role) -> Access {
    use PropertyFlags as F;
    let (editable, visible) = match role {
        Role::Defaults => (F::EDIT_DEFAULTS_ONLY, F::VISIBLE_DEFAULTS_ONLY),
        Role::Instance => (F::EDIT_INSTANCE_ONLY, F::VISIBLE_INSTANCE_ONLY),
        Role::Asset => (
            F::EDIT_DEFAULTS_ONLY | F::EDIT_INSTANCE_ONLY,
            F::VISIBLE_DEFAULTS_ONLY | F::VISIBLE_INSTANCE_ONLY,
        ),
    };
    let flags = property.flags();
    if flags.intersects(F::EDIT_ANYWHERE | editable) || follows_container(property) {
        Access::Editable
    } else if flags.intersects(F::VISIBLE_ANYWHERE | visible) {
        Access::ReadOnly
    } else {
        Access::Hidden
    }
}

/// An enum's payload, and a struct that says nothing to editors, are edited like a tuple.
fn follows_container(property: &Property) -> bool {
    let is_silent = |property: &Property| !property.flags().intersects(PropertyFlags::SHOWN);
    is_silent(property)
        && property
            .owner()
            .is_none_or(|it| it.as_class().is_none() && it.properties().iter().all(is_silent))
}

pub(super) fn is_null(heap: &Heap, value: ValueRef<'_>) -> bool {
    rules::is_null(Some(heap), value)
}

/// The bits that a variant stands for in a `bitmask` integer.
pub(super) fn mask_of(owner: &Enum, variant: &Variant) -> i128 {
    let (meta, value) = (owner.meta(), variant.discriminant());
    if meta.has("flags") || meta.has("use_enum_values_as_mask_values_in_editor") {
        return value;
    }
    u32::try_from(value).ok().and_then(|bit| 1_i128.checked_shl(bit)).unwrap_or(0)
}

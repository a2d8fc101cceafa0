//! Who may change a property.

use super::{Rules, not_allowed};
use crate::Result;
use crate::heap::{DataAsset, Heap};
use crate::reflect::{ObjectId, Property, PropertyFlags};

/// What an editor may do with a [`Field`](crate::edit::Field). The order is from most to least.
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
pub(crate) enum Role {
    /// A default object, a template, or what is inside either.
    Defaults,
    Instance,
    /// A data asset, or what is inside one. It is an instance that holds a design, so both apply.
    Asset,
}

impl Role {
    pub(crate) fn of(heap: &Heap, object: ObjectId) -> Self {
        if heap.is_template(object) {
            Self::Defaults
        } else if heap.cast::<DataAsset>(object).or_else(|| heap.typed_outer(object)).is_some() {
            Self::Asset
        } else {
            Self::Instance
        }
    }
}

impl Rules {
    /// The rules in the object that a reference leads to. A read-only reference still lets its
    /// target be edited, which is how a fixed subobject is declared.
    pub(crate) fn entering(self, role: Role) -> Self {
        match self.access {
            Access::Editable | Access::ReadOnly => Self::of_object(role),
            access => Self { access, limited_by: self.limited_by, ..Self::of_object(role) },
        }
    }

    /// The rules of a map's key or a set's element.
    pub(crate) fn of_key(self) -> Self {
        if self.access == Access::Editable && self.meta().has("read_only_keys") {
            return Self { access: Access::ReadOnly, limited_by: self.property, ..self };
        }
        self
    }

    pub(crate) fn limited_to(self, access: Access) -> Self {
        if access > self.access { Self { access, limited_by: self.property, ..self } } else { self }
    }

    pub(crate) fn expect_editable(self) -> Result<()> {
        let Some(property) = self.limited_by else { return Ok(()) };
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

pub(super) fn declared_access(property: &Property, role: Role) -> Access {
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

/// An enum's payload, and a struct with no `edit_*` or `visible_*` field, are edited like a tuple.
fn follows_container(property: &Property) -> bool {
    let is_unmarked = |property: &Property| !property.flags().intersects(PropertyFlags::SHOWN);
    is_unmarked(property)
        && property
            .owner()
            .is_none_or(|it| it.as_class().is_none() && it.properties().iter().all(is_unmarked))
}

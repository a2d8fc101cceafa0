//! Reflected fields.

use std::fmt;

use super::{Class, ClassFlags, Kind, Meta, PropertyFlags, Struct, Type};
use crate::name::lookup::Named;

/// A reflected field of a class, a struct or an enum variant.
pub struct Property {
    name: &'static str,
    offset: usize,
    ty: &'static Type,
    flags: PropertyFlags,
    meta: Meta,
    owner: Option<&'static Struct>,
}

/// The classes that `ty` points at strongly, directly or in containers.
pub(super) fn target_classes(ty: &Type) -> Vec<&'static Class> {
    let mut found = Vec::new();
    match ty.kind() {
        Kind::Object(class) => found.push(class),
        Kind::Adapted(adapted) => return target_classes(adapted.repr()),
        // The fields of these have flags of their own.
        Kind::Struct(_) | Kind::Enum(_) => {}
        _ => ty.for_each_part(&mut |part| found.extend(target_classes(part))),
    }
    found
}

impl Property {
    pub(super) fn new(
        name: &'static str,
        offset: usize,
        ty: &'static Type,
        meta: Meta,
        owner: Option<&'static Struct>,
    ) -> Self {
        let is_instanced =
            |class: &&Class| class.flags().contains(ClassFlags::DEFAULT_TO_INSTANCED);
        let flags = PropertyFlags::resolve(meta, target_classes(ty).iter().any(is_instanced));
        Self { name, offset, ty: ty.resolved(), flags, meta, owner }
    }

    /// The same property, for the list of a type that derives from its owner.
    pub(super) fn inherited(&self) -> Self {
        Self { ..*self }
    }

    /// The name of the field, without any `r#`. The fields of a tuple struct are `0`, `1` and so on.
    #[must_use]
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The type of the field.
    #[must_use]
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// The specifiers in force.
    #[must_use]
    #[inline]
    pub fn flags(&self) -> PropertyFlags {
        self.flags
    }

    /// The specifiers and meta keys as they were written.
    #[must_use]
    pub fn meta(&self) -> Meta {
        self.meta
    }

    /// The class or struct that declares it; `None` for a field of an enum variant.
    #[must_use]
    pub fn owner(&self) -> Option<&'static Struct> {
        self.owner
    }

    /// `display_name`, or else the name as words.
    #[must_use]
    pub fn display_name(&self) -> String {
        self.meta.display_name_or(self.name)
    }

    /// `tool_tip`, or else the doc comment.
    #[must_use]
    pub fn tool_tip(&self) -> Option<&'static str> {
        self.meta.tool_tip()
    }

    /// `category`, whose levels are separated by bars.
    #[must_use]
    pub fn category(&self) -> Option<&'static str> {
        self.meta.text("category")
    }

    #[inline]
    pub(crate) fn offset(&self) -> usize {
        self.offset
    }
}

/// An inherited property equals the one in the type that declares it.
impl PartialEq for Property {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.owner.is_some() && self.owner == other.owner && self.name == other.name)
    }
}

impl Eq for Property {}

impl Named for Property {
    fn current_name(&self) -> &str {
        self.name
    }

    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool {
        self.meta.was_named(is_match)
    }

    fn is_boolean(&self) -> bool {
        matches!(self.ty.kind(), Kind::Bool)
    }
}

impl fmt::Debug for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.ty)
    }
}

//! Descriptions of structs, which are also the bodies of classes.

use std::sync::atomic::{AtomicUsize, Ordering};

use once_cell::sync::OnceCell;

use super::cache::Cache;
use super::fields::{Fields, Locator, Unreflected, is_reflected};
use super::identity::{Identity, identity_methods};
use super::{Class, ClassFlags, MetaValue, Property, Reflect, Type, type_of};
use crate::name::loose::{FEW_NAMES, NamedList};
use crate::name::{NameTable, lookup};
use crate::{Error, ErrorKind, Result};

/// A type declared with `#[ustruct]`.
///
/// # Safety
///
/// `STRUCT` must describe `Self`, or be its generic declaration. Only the macro implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reflected struct",
    label = "not a `#[ustruct]`",
    note = "put `#[ustruct]` on `{Self}`, or name a struct that has it"
)]
pub unsafe trait UStruct: Reflect + Default {
    /// For constants. That of a generic struct is its declaration, so all else calls `static_struct`.
    #[doc(hidden)]
    const STRUCT: &'static Struct;

    #[doc(hidden)]
    const IS_GENERIC: bool = false;

    /// The description of this struct.
    #[must_use]
    fn static_struct() -> &'static Struct {
        if Self::IS_GENERIC { type_of::<Self>().own_struct(Self::STRUCT) } else { Self::STRUCT }
    }
}

/// The description of a struct, or of the fields of a class.
///
/// ```
/// use uobject::prelude::*;
///
/// #[ustruct]
/// pub struct Stats {
///     #[uproperty(edit_anywhere)]
///     pub max_health: u32,
/// }
///
/// let health = Stats::static_struct().property("MaxHealth").unwrap();
/// assert_eq!(format!("{}: {}", health.name(), health.ty()), "max_health: u32");
/// assert!(health.flags().contains(PropertyFlags::EDIT_ANYWHERE));
/// ```
pub struct Struct {
    /// Use [`Struct::ty`]: a struct made at run time has its real one in `late`.
    pub(super) native_type: Type,
    pub(super) native_class: Option<&'static Class>,
    pub(super) identity: Identity,
    /// Use [`Struct::parent`]: a generic one is here as its declaration, and has a `parent_type`.
    pub(super) parent: Option<&'static Struct>,
    pub(super) parent_type: Option<&'static Type>,
    pub(super) fields: &'static Fields,
    pub(super) locator: Locator,
    pub(super) late: OnceCell<Box<Late>>,
    pub(super) linked: OnceCell<Linked>,
    pub(super) cache: Cache,
}

/// The parts of a struct made at run time that point back at it.
pub(super) struct Late {
    pub(super) ty: Type,
    pub(super) class: Option<&'static Class>,
}

/// What is worked out on first use.
pub(super) struct Linked {
    index: usize,
    /// From the root down to the struct itself.
    ancestors: Box<[&'static Struct]>,
    properties: &'static [Property],
    by_name: NameTable<Member>,
}

/// A property with what a path needs of it next, which saves two dependent loads a step.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) property: &'static Property,
    pub(super) ty: &'static Type,
    pub(super) body: Option<&'static Struct>,
}

impl Linked {
    pub(super) fn new(this: &'static Struct, own: impl Iterator<Item = Property>) -> Self {
        static NEXT_INDEX: AtomicUsize = AtomicUsize::new(0);
        let inherited = this.parent().map_or(&[][..], Struct::properties);
        let properties =
            &*inherited.iter().map(Property::inherited).chain(own).collect::<Vec<_>>().leak();
        let above = this.parent().map_or(&[][..], |parent| &parent.linked().ancestors);
        let members = properties.iter().map(|property| {
            let ty = property.ty();
            (property.name(), Member { property, ty, body: ty.as_struct() })
        });
        Self {
            index: NEXT_INDEX.fetch_add(1, Ordering::Relaxed),
            ancestors: above.iter().copied().chain([this]).collect(),
            properties,
            by_name: NameTable::new(members),
        }
    }
}

identity_methods!(Struct);

impl Struct {
    /// This description with the lifetime that it really has, so that users need not write it.
    #[inline(always)]
    pub(crate) const fn forever(&self) -> &'static Self {
        // SAFETY: each initialises a static, as `declare` demands, or is leaked by its maker before
        // any use, and no way is given to move or drop one.
        unsafe { &*(self as *const Self) }
    }

    #[inline(always)]
    fn linked(&self) -> &'static Linked {
        let this = self.forever();
        this.linked.get().unwrap_or_else(|| this.link())
    }

    #[cold]
    #[inline(never)]
    fn link(&'static self) -> &'static Linked {
        self.identity.expect_values();
        self.linked.get_or_init(|| {
            let offsets = self.locate(&Unreflected::default());
            let rows = self.fields.rows().zip(offsets).filter(|((_, _, ty), _)| is_reflected(ty));
            let own = rows.map(|((at, name, ty), offset)| {
                Property::new(name, offset, ty, self.fields.meta(at), Some(self))
            });
            Linked::new(self, own)
        })
    }

    /// The offsets of the properties that it declares in Rust. Its other fields are told to `others`.
    fn locate(&self, others: &Unreflected) -> Vec<usize> {
        // SAFETY: `declare` has the layout, the fields and the locator of one type. A struct that is
        // made at run time lists no fields here.
        unsafe { self.locator.offsets(self.native_type.layout, self.fields.names.len(), others) }
    }

    /// What it and its bases tell of their fields that are not properties.
    pub(super) fn unreflected(&self) -> Unreflected {
        let others = Unreflected::default();
        // Every base is at offset 0.
        for level in std::iter::successors(Some(self), |level| level.parent()) {
            level.locate(&others);
        }
        others
    }

    /// This struct as a type.
    #[must_use]
    #[inline]
    pub fn ty(&self) -> &'static Type {
        let this = self.forever();
        this.late.get().map_or(&this.native_type, |late| &late.ty)
    }

    /// The class that this is the body of, if it is one.
    #[must_use]
    #[inline]
    pub fn as_class(&self) -> Option<&'static Class> {
        self.native_class.or_else(|| self.late.get()?.class)
    }

    /// The struct that it extends.
    #[must_use]
    #[inline]
    pub fn parent(&self) -> Option<&'static Struct> {
        self.parent_type.map_or(self.parent, Type::as_struct)
    }

    /// Whether it is `base` or derives from it. This takes constant time.
    #[must_use]
    #[inline]
    pub fn is_a(&self, base: &Struct) -> bool {
        self == base || {
            let depth = base.linked().ancestors.len() - 1;
            self.linked().ancestors.get(depth).is_some_and(|&ancestor| ancestor == base)
        }
    }

    /// [`Struct::is_a`], as an error that says so.
    pub(crate) fn expect_a(&self, base: &Struct) -> Result<()> {
        if self.is_a(base) {
            return Ok(());
        }
        let (ancestors, path) = (self.linked().ancestors.iter(), base.path());
        let message = if ancestors.clone().any(|it| it.path() == path) {
            format!(
                "`{path}` was loaded again, and this `{self}` is of another version of it; save and load older objects to move them over, and look the type up anew"
            )
        } else if ancestors.clone().any(|it| it.name() == base.name()) {
            format!("`{}` is not a `{path}`; use that or a type that extends it", self.path())
        } else {
            format!("`{self}` is not a `{base}`; use `{base}` or a type that extends it")
        };
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }

    /// Every property, inherited ones first, in the order of declaration.
    #[must_use]
    #[inline]
    pub fn properties(&self) -> &'static [Property] {
        self.linked().properties
    }

    /// The properties that it declares itself.
    #[must_use]
    pub fn own_properties(&self) -> &'static [Property] {
        &self.properties()[self.parent().map_or(0, |parent| parent.properties().len())..]
    }

    /// The property that `name` names: by its exact name, then by `renamed_from`, then without
    /// case and underscores, then without Unreal's `b` prefix on a boolean.
    #[must_use]
    #[inline]
    pub fn property(&self, name: &str) -> Option<&'static Property> {
        self.exact_property(name).or_else(|| self.loose_property(name))
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn exact_property(&self, name: impl AsRef<[u8]>) -> Option<&'static Property> {
        self.member(name.as_ref()).map(|member| member.property)
    }

    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn member(&self, name: &[u8]) -> Option<Member> {
        self.linked().by_name.get(name)
    }

    /// [`Self::member`] for a short name and a struct that has been used before. It makes no
    /// call, so its caller keeps all in registers.
    #[cfg_attr(debug_assertions, inline)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn quick_member(&self, name: &str) -> Option<Member> {
        self.linked.get()?.by_name.get_short(name)
    }

    #[cold]
    fn loose_property(&self, name: &str) -> Option<&'static Property> {
        let properties = self.properties();
        if properties.len() <= FEW_NAMES {
            return lookup::find(properties.iter(), name);
        }
        self.cached(|| NamedList::new(properties)).find(name)
    }

    /// [`Struct::property`], with an error that suggests the nearest names.
    pub fn find_property(&self, name: &str) -> Result<&'static Property> {
        self.property(name).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("`{self}` has no property `{name}`"))
                .suggesting(name, self.properties().iter().map(Property::name))
        })
    }

    /// The specifiers in force, inherited ones too.
    #[must_use]
    pub fn flags(&self) -> ClassFlags {
        // Not part of `Linked`: a property asks its target for these while it is being linked.
        *self.cached(|| {
            let inherited = self.parent().map(Self::flags).unwrap_or_default();
            ClassFlags::resolve(self.meta(), inherited)
        })
    }

    /// The value of `key` on this type, or else on the nearest ancestor that has it.
    #[must_use]
    pub fn inherited_meta(&self, key: &str) -> Option<MetaValue> {
        self.meta().get(key).or_else(|| self.parent()?.inherited_meta(key))
    }

    /// A small number that no other struct or class in the process has, for side tables. It
    /// depends on the order of first use, so nothing that is saved or shown may depend on it.
    #[inline]
    pub(crate) fn index(&'static self) -> usize {
        self.linked().index
    }

    /// Whether this crate declares it.
    pub(crate) fn is_built_in(&self) -> bool {
        self.identity.is_built_in()
    }

    /// The plan of type `P` for this struct, which is built once.
    #[inline]
    pub(crate) fn cached<P: Send + Sync + 'static>(&self, build: impl FnOnce() -> P) -> &'static P {
        self.cache.get_or_build(&self.identity, build)
    }
}

//! Descriptions of enums.

use std::alloc::Layout;
use std::fmt;

use once_cell::sync::OnceCell;

use super::cache::Cache;
use super::declare::VariantDecl;
use super::identity::{Identity, identity_methods};
use super::{Meta, Number, NumberKind, Property, Type, Value, View};
use crate::name::lookup::{self, Named};
use crate::{Error, ErrorKind, Result};

/// A type declared with `#[uenum]`. Only the macro implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reflected enum",
    label = "not a `#[uenum]`",
    note = "put `#[uenum]` on `{Self}`, or name an enum that has it"
)]
pub trait UEnum: super::Reflect + Default {
    /// For constants. That of a generic enum is its declaration, so all else calls `static_enum`.
    #[doc(hidden)]
    const ENUM: &'static Enum;

    /// The description of this enum.
    #[must_use]
    fn static_enum() -> &'static Enum {
        super::type_of::<Self>().own_enum(Self::ENUM)
    }
}

/// The description of a `#[uenum]`.
///
/// ```
/// use uobject::prelude::*;
///
/// #[uenum]
/// pub enum Rarity {
///     Common,
///     VeryRare,
/// }
///
/// let variant = Rarity::static_enum().variant("very_rare").unwrap();
/// assert_eq!(variant.display_name(), "Very Rare");
/// assert!(matches!(variant.to_value().take(), Ok(Rarity::VeryRare)));
/// ```
pub struct Enum {
    pub(super) ty: Type,
    pub(super) identity: Identity,
    /// The enum's primitive `repr`, which fixes where its tag and fields are.
    pub(super) tag: NumberKind,
    /// What is used in place of `tag` for an enum that has no such `repr`.
    pub(super) untagged: Option<&'static Untagged>,
    pub(super) declared: &'static [VariantDecl],
    pub(super) variants: OnceCell<Box<[Variant]>>,
    pub(super) cache: Cache,
}

/// How to reach into an enum whose layout the compiler chooses, and whose variants have one field each.
pub(super) struct Untagged {
    /// The index of the variant that a value is.
    pub(super) index: unsafe fn(*const u8) -> usize,
    /// Where the field of the variant with this index lies.
    pub(super) offset: fn(usize) -> usize,
    /// Writes the variant with this index, with the default in its field, to uninitialised memory.
    pub(super) write: unsafe fn(usize, *mut u8),
}

/// One variant of an [`Enum`].
pub struct Variant {
    owner: &'static Enum,
    name: &'static str,
    index: usize,
    tag: Number,
    discriminant: i128,
    meta: Meta,
    fields: Box<[Property]>,
}

identity_methods!(Enum);

impl Enum {
    /// This description with the lifetime that it really has, so that users need not write it.
    #[inline(always)]
    pub(crate) const fn forever(&self) -> &'static Self {
        // SAFETY: each initialises a static, as `declare` demands, or is leaked before any use, and
        // no way is given to move or drop one.
        unsafe { &*(self as *const Self) }
    }

    /// This enum as a type.
    #[must_use]
    pub const fn ty(&self) -> &'static Type {
        &self.forever().ty
    }

    /// The variants, in the order of declaration.
    #[must_use]
    #[inline]
    pub fn variants(&self) -> &'static [Variant] {
        let this = self.forever();
        this.variants.get_or_init(|| {
            this.identity.expect_values();
            this.declared.iter().enumerate().map(|(at, variant)| this.link(at, variant)).collect()
        })
    }

    /// With a primitive `repr`, a variant is laid out as a `repr(C)` struct that starts with the tag.
    fn link(&'static self, index: usize, variant: &VariantDecl) -> Variant {
        let mut layout: Layout = self.tag.ty().layout();
        let fields = variant.fields.rows().map(|(at, name, ty)| {
            let offset;
            (layout, offset) = layout.extend(ty.layout()).expect("the enum exists, so it fits");
            let offset = self.untagged.map_or(offset, |untagged| (untagged.offset)(index));
            Property::new(name, offset, ty, variant.fields.meta(at), None)
        });
        // A `u128` beyond every `i128` is declared with its bits.
        let tag = match self.tag {
            NumberKind::U128 => Number::U128(variant.discriminant.cast_unsigned()),
            kind => Number::I128(variant.discriminant).cast(kind).expect("a tag fits its repr"),
        };
        Variant {
            owner: self,
            name: variant.name,
            index,
            tag,
            discriminant: variant.discriminant,
            meta: Meta(variant.meta),
            fields: fields.collect(),
        }
    }

    /// The variant that `name` names: by its exact name, then by `renamed_from`, then without case
    /// and underscores.
    #[must_use]
    pub fn variant(&self, name: &str) -> Option<&'static Variant> {
        let variants = self.variants().iter();
        variants
            .clone()
            .find(|variant| variant.name == name)
            .or_else(|| lookup::find(variants, name))
    }

    /// [`Enum::variant`], with an error that suggests the nearest names.
    pub(crate) fn find_variant(&self, name: &str) -> Result<&'static Variant> {
        self.variant(name).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("`{self}` has no variant `{name}`"))
                .suggesting(name, self.variants().iter().map(Variant::name))
        })
    }

    /// Whether any variant has fields.
    #[must_use]
    pub fn has_payloads(&self) -> bool {
        self.declared.iter().any(|variant| !variant.fields.names.is_empty())
    }

    /// The plan of type `P` for this enum, which is built once.
    #[inline]
    pub(crate) fn cached<P: Send + Sync + 'static>(&self, build: impl FnOnce() -> P) -> &'static P {
        self.cache.get_or_build(&self.identity, build)
    }

    /// # Safety
    ///
    /// `at` must hold a value of this enum.
    #[inline]
    pub(super) unsafe fn variant_at(&'static self, at: *const u8) -> &'static Variant {
        if let Some(untagged) = self.untagged {
            // SAFETY: the caller vouches for the value.
            return &self.variants()[unsafe { (untagged.index)(at) }];
        }
        // SAFETY: a primitive `repr` puts the tag first.
        let tag = unsafe { self.tag.read(at) };
        let variants = self.variants();
        // Most enums have a byte for a tag and count from zero.
        if let Number::U8(index) = tag
            && let Some(variant) = variants.get(usize::from(index))
            && variant.discriminant == i128::from(index)
        {
            return variant;
        }
        variants.iter().find(|variant| variant.tag == tag).expect("every variant is declared")
    }
}

impl Variant {
    /// The name of the variant.
    #[must_use]
    #[inline]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its place in [`Enum::variants`].
    #[must_use]
    #[inline]
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its value, as `as i128` gives it.
    #[must_use]
    pub fn discriminant(&self) -> i128 {
        self.discriminant
    }

    /// Its payload. Unnamed fields are `0`, `1` and so on.
    #[must_use]
    #[inline]
    pub fn fields(&self) -> &[Property] {
        &self.fields
    }

    /// The field that `name` names, by the rules of [`Struct::property`](super::Struct::property).
    #[must_use]
    pub fn field(&self, name: &str) -> Option<&Property> {
        let exact = self.fields.iter().find(|field| field.name() == name);
        exact.or_else(|| lookup::find(self.fields.iter(), name))
    }

    /// The specifiers and meta keys as they were written.
    #[must_use]
    pub fn meta(&self) -> Meta {
        self.meta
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

    /// A value of this variant, with the default in each field. For the enum's default variant,
    /// that is the enum's own `Default`.
    #[must_use]
    pub fn to_value(&self) -> Value {
        if let Some(untagged) = self.owner.untagged {
            // SAFETY: it writes a value of the owner.
            return unsafe { Value::build(self.owner.ty(), |at| (untagged.write)(self.index, at)) };
        }
        if !self.fields.is_empty()
            && let Some(value) = self.as_default()
        {
            return value;
        }
        // SAFETY: the tag and every field are written, at the offsets that the `repr` gives them.
        // A panic in a field's `Default` leaks the earlier fields. The tag is last, because an enum
        // that can have no value has no room for one.
        unsafe {
            Value::build(self.owner.ty(), |at| {
                for field in &self.fields {
                    field.ty().init(at.add(field.offset()));
                }
                self.tag.write(at);
            })
        }
    }

    /// The enum's default, if it is this variant. Only that knows each `default = ..`.
    fn as_default(&self) -> Option<Value> {
        struct DefaultIndex(usize);
        let default = || Value::default_of(self.owner.ty());
        let index_of = |value: &Value| match value.as_ref().view() {
            View::Enum(body) => body.variant().index,
            _ => unreachable!("the owner is an enum"),
        };
        let usual = self.owner.cached(|| DefaultIndex(index_of(&default()))).0;
        // A `Default` of the user's own need not give the same variant each time.
        (usual == self.index).then(default).filter(|value| index_of(value) == self.index)
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Variant {}

impl Named for Variant {
    fn current_name(&self) -> &str {
        self.name
    }

    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool {
        self.meta.was_named(is_match)
    }
}

impl fmt::Debug for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.owner, self.name)
    }
}

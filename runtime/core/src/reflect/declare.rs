//! The tables that the macros emit.
//!
//! An expansion holds one `static` built by a `declare` function, the trait impls that point at
//! it, and a [`Registration`]. All else is worked out here on first use.

use std::any::TypeId;
use std::panic::Location;

use once_cell::sync::OnceCell;

use super::cache::Cache;
use super::fields::{Fields, Locate, Locator, is_reflected};
use super::identity::{Genericity, Identity};
use super::ty::init_native;
use super::{
    Class, Enum, Kind, Meta, MetaEntry, MetaValue, NumberKind, Struct, Type, TypeOf, copy,
};

/// No other crate can name this, so none can implement a trait that has a constant of it.
///
/// That is for the traits whose answers an expansion vouches for. A sealing supertrait would add
/// errors of its own to theirs.
pub struct Seal;

/// One variant of an enum.
pub struct VariantDecl {
    /// The name, without `r#`.
    pub name: &'static str,
    /// The value of its tag.
    pub discriminant: i128,
    /// All its fields, in order.
    pub fields: Fields,
    /// Every specifier and meta key.
    pub meta: &'static [MetaEntry],
}

/// What a class, a struct or an enum submits to `inventory`.
pub struct Registration(pub(super) &'static Type);

inventory::collect!(Registration);

impl Registration {
    /// Lists a class, a struct or an enum.
    #[must_use]
    pub const fn new(ty: &'static Type) -> Self {
        Self(ty)
    }
}

/// A native class as a type, for [`Registration`] and [`MetaValue::Type`](super::MetaValue::Type).
#[must_use]
pub const fn class_type(class: &'static Class) -> &'static Type {
    &class.body.native_type
}

/// A native struct as a type.
#[must_use]
pub const fn struct_type(structure: &'static Struct) -> &'static Type {
    &structure.native_type
}

/// Whether the field `name`, which `owner` lists, has turned out not to be reflected.
#[must_use]
pub fn is_unreflected(owner: &Struct, name: &str) -> bool {
    let mut fields = owner.fields.names.iter().zip(owner.fields.types);
    fields.any(|(own, ty)| *own == name && !is_reflected(ty.0))
}

/// What `Deref` gives, for constants.
#[must_use]
pub const fn class_body(class: &'static Class) -> &'static Struct {
    &class.body
}

#[track_caller]
const fn identity(name: &'static str, home: &'static str, meta: &'static [MetaEntry]) -> Identity {
    let location = Some(Location::caller());
    Identity { name, home, meta: Meta(meta), location, genericity: Genericity::None }
}

/// The type of a generic declaration. Its layout is not that of its kind, so it can have no value.
const fn valueless(kind: Kind) -> Type {
    enum Declaration {}
    fn init(ty: &'static Type, _: *mut u8) {
        panic!("`{ty}` is generic, so only its instances have values")
    }
    Type { id: TypeId::of::<Declaration>(), init, ..Type::native::<()>(kind) }
}

/// In a generic declaration, stands for the type of a field or a parent that depends on the arguments.
/// The rules give it the benefit of the doubt.
pub static DEPENDENT: Struct = {
    let fields = &Fields { names: &[""], types: &[], words: &["save_game\0"], more: &[] };
    let meta = &[("blueprint_type", MetaValue::Flag)];
    // SAFETY: it initialises this static.
    unsafe { Struct::declare_generic(&DEPENDENT, "", "", None, meta, fields) }
};

impl Struct {
    pub(super) const fn assemble(
        native_type: Type,
        native_class: Option<&'static Class>,
        identity: Identity,
        parent: Option<&'static Struct>,
        fields: &'static Fields,
        locator: Locator,
    ) -> Self {
        // A constant is evaluated once, and not again for each of a user's types.
        let late = const { OnceCell::new() };
        let linked = const { OnceCell::new() };
        let cache = const { Cache::new() };
        let parent_type = None;
        Self {
            native_type,
            native_class,
            identity,
            parent,
            parent_type,
            fields,
            locator,
            late,
            linked,
            cache,
        }
    }

    /// Gives the type of the parent, which it takes to find one that is an instance of a generic struct.
    ///
    /// # Safety
    ///
    /// It must be the type of the field that holds the parent.
    #[doc(hidden)]
    #[must_use]
    pub const unsafe fn extending(mut self, parent_type: &'static Type) -> Self {
        self.parent_type = Some(parent_type);
        self
    }

    /// The declaration of a generic struct.
    ///
    /// # Safety
    ///
    /// The result initialises the static `this`.
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub const unsafe fn declare_generic(
        this: &'static Self,
        name: &'static str,
        module_path: &'static str,
        parent: Option<&'static Self>,
        meta: &'static [MetaEntry],
        fields: &'static Fields,
    ) -> Self {
        let identity =
            Identity { genericity: Genericity::Declaration, ..identity(name, module_path, meta) };
        Self::assemble(valueless(Kind::Struct(this)), None, identity, parent, fields, Locator::NONE)
    }

    /// # Safety
    ///
    /// 1. The result initialises the static `this`.
    /// 2. Each of `fields` is a distinct, aligned field of `T` with that type or `UNREFLECTED`, and
    ///    `locate` gives the addresses of just those, in order. Whatever else it lists is
    ///    a field of `T` too.
    /// 3. If there is a `parent`, `T` has a field of that struct at offset 0, not among `fields`.
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub const unsafe fn declare<T: Default + Clone + Send + Sync + 'static>(
        this: &'static Self,
        name: &'static str,
        module_path: &'static str,
        parent: Option<&'static Self>,
        meta: &'static [MetaEntry],
        fields: &'static Fields,
        locate: Locate<T>,
    ) -> Self {
        let ty = Type::native::<T>(Kind::Struct(this));
        Self::assemble(
            ty,
            None,
            identity(name, module_path, meta),
            parent,
            fields,
            Locator::new(locate),
        )
    }

    /// # Safety
    ///
    /// This must have been made by `declare::<T>`.
    #[doc(hidden)]
    #[must_use]
    pub const unsafe fn type_of<T>(&'static self) -> TypeOf<T> {
        // SAFETY: `declare::<T>` described `T`.
        unsafe { TypeOf::new(&self.native_type) }
    }
}

impl Class {
    /// # Safety
    ///
    /// As for `Struct::declare`. The parent `Object` needs no field.
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub const unsafe fn declare<T: Default + Send + Sync + 'static>(
        this: &'static Self,
        name: &'static str,
        module_path: &'static str,
        parent: Option<&'static Self>,
        meta: &'static [MetaEntry],
        fields: &'static Fields,
        locate: Locate<T>,
    ) -> Self {
        let kind = Kind::Struct(&this.body);
        let ty = Type::with_operations::<T>(kind, init_native::<T>, copy::clone_by_plan);
        let base = if let Some(parent) = parent { Some(&parent.body) } else { None };
        let identity = identity(name, module_path, meta);
        let handles = super::dynamic::HandleIds::of::<T>();
        let body = Struct::assemble(ty, Some(this), identity, base, fields, Locator::new(locate));
        Self::assemble(body, parent, handles)
    }
}

impl Enum {
    pub(super) const fn assemble(
        ty: Type,
        identity: Identity,
        tag: NumberKind,
        declared: &'static [VariantDecl],
    ) -> Self {
        let variants = const { OnceCell::new() };
        let cache = const { Cache::new() };
        Self { ty, identity, tag, untagged: None, declared, variants, cache }
    }

    /// The declaration of a generic enum.
    ///
    /// # Safety
    ///
    /// The result initialises the static `this`.
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub const unsafe fn declare_generic(
        this: &'static Self,
        name: &'static str,
        module_path: &'static str,
        tag: NumberKind,
        meta: &'static [MetaEntry],
        variants: &'static [VariantDecl],
    ) -> Self {
        let identity =
            Identity { genericity: Genericity::Declaration, ..identity(name, module_path, meta) };
        Self::assemble(valueless(Kind::Enum(this)), identity, tag, variants)
    }

    /// # Safety
    ///
    /// 1. The result initialises the static `this`.
    /// 2. `T` is an enum whose only `repr` is the integer type `tag`.
    /// 3. `variants` lists all its variants with their discriminants, and each lists all its fields
    ///    in order with their types.
    #[doc(hidden)]
    #[must_use]
    #[track_caller]
    pub const unsafe fn declare<T: Default + Clone + Send + Sync + 'static>(
        this: &'static Self,
        name: &'static str,
        module_path: &'static str,
        tag: NumberKind,
        meta: &'static [MetaEntry],
        variants: &'static [VariantDecl],
    ) -> Self {
        let ty = Type::native::<T>(Kind::Enum(this));
        Self::assemble(ty, identity(name, module_path, meta), tag, variants)
    }

    /// # Safety
    ///
    /// This must have been made by `declare::<T>`.
    #[doc(hidden)]
    #[must_use]
    pub const unsafe fn type_of<T>(&'static self) -> TypeOf<T> {
        // SAFETY: `declare::<T>` described `T`.
        unsafe { TypeOf::new(&self.ty) }
    }
}

/// States what the compiler could work out by itself. But descriptions refer to each other in cycles,
/// and it would search all of them again for the static of each declared type.
macro_rules! thread_safe {
    ($($ty:ident { $($field:ident)* })*) => {$(
        // SAFETY: each field is, or the constant below would not compile.
        unsafe impl Send for $ty {}
        // SAFETY: as above.
        unsafe impl Sync for $ty {}

        const _: fn(&$ty) = |$ty { $($field),* }| {
            $(let _: &(dyn Send + Sync) = $field;)*
        };
    )*};
}

thread_safe! {
    Type { kind recipe layout id made_at_run_time init clone drop }
    Struct { native_type native_class identity parent parent_type fields locator late linked cache }
    Enum { ty identity tag untagged declared variants cache }
}

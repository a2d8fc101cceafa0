//! Descriptions of reflected types.

use std::alloc::Layout;
use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use super::{
    AdaptedType, ArrayType, Class, Enum, Interface, ListType, MapType, NumberKind, OptionType,
    Recipe, SetType, Signature, Struct, TupleField,
};
use crate::{Error, ErrorKind, Result};

/// A value that can be a property, a parameter or an element of a reflected container.
///
/// `#[ustruct]` and `#[uenum]` implement this. Classes do not: a property holds an
/// [`ObjectPtr`](super::ObjectPtr) to one. For a type from another crate, see
/// [`Adapter`](super::Adapter).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a reflected type",
    label = "not reflected",
    note = "mark your own type with `#[ustruct]` or `#[uenum]`, and hold a class as `ObjectPtr<{Self}>`",
    note = "for a type from another crate, write `#[uproperty(with = Adapter)]` or `#[uproperty(serde)]`",
    note = "a `bitflags!` type needs `uobject::reflect_bitflags!(Type);`, and it, `SmallVec` and `IndexMap` need the feature of their crate's name"
)]
pub trait Reflect: Clone + Send + Sync + 'static {
    #[doc(hidden)]
    const TYPE: TypeOf<Self>;

    /// `TYPE` in a form that a field's table reads without a call, which compiles faster.
    #[doc(hidden)]
    const __ERASED: Erased = Erased(Self::TYPE.0);

    /// Expansions call this and `__copy` in place of `Default` and `Clone`, so that a field whose
    /// type is not reflected gives one error and not three.
    #[doc(hidden)]
    #[must_use]
    #[inline]
    fn __initial() -> Self {
        super::default_of()
    }

    #[doc(hidden)]
    #[must_use]
    #[inline]
    fn __copy(&self) -> Self {
        self.clone()
    }
}

/// The description of `T`.
#[must_use]
#[inline]
pub const fn type_of<T: Reflect>() -> &'static Type {
    T::TYPE.0
}

/// No other crate can name this, so none can give `Reflect::__ERASED` another value.
pub struct Erased(pub &'static Type);

/// A [`Type`] that is known to describe `T`. Making one is what is unsafe, so [`Reflect`] is not.
#[doc(hidden)]
pub struct TypeOf<T>(&'static Type, PhantomData<fn(T) -> T>);

impl<T> TypeOf<T> {
    /// # Safety
    ///
    /// The layout, kind and operations of `ty` must be those of `T`.
    #[must_use]
    pub const unsafe fn new(ty: &'static Type) -> Self {
        Self(ty, PhantomData)
    }

    #[must_use]
    pub const fn get(self) -> &'static Type {
        self.0
    }
}

/// The shape of a reflected type.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
// A tag of its own is quicker to test than one packed into a payload.
#[repr(u8)]
pub enum Kind {
    /// `bool`.
    Bool,
    /// `char`.
    Char,
    /// Any integer or float.
    Number(NumberKind),
    /// `String`.
    String,
    /// [`Name`](crate::Name).
    Name,
    /// [`Text`](super::Text).
    Text,
    /// `Option<T>`.
    Option(&'static OptionType),
    /// `Box<T>`. Views, paths and files see straight through it.
    Box(&'static Type),
    /// `[T; N]`.
    Array(&'static ArrayType),
    /// A tuple.
    Tuple(&'static [TupleField]),
    /// `Vec<T>`, `VecDeque<T>`, `Box<[T]>` or another list.
    List(&'static ListType),
    /// `HashSet<T>`, `BTreeSet<T>` or another set.
    Set(&'static SetType),
    /// `HashMap<K, V>`, `BTreeMap<K, V>`, a data table or another map.
    Map(&'static MapType),
    /// A `#[ustruct]`, or the fields of an object.
    Struct(&'static Struct),
    /// A `#[uenum]`.
    Enum(&'static Enum),
    /// [`ObjectPtr`](super::ObjectPtr) to this class.
    Object(&'static Class),
    /// [`WeakObjectPtr`](super::WeakObjectPtr) to this class.
    Weak(&'static Class),
    /// A strong reference to any object that implements this interface.
    Interface(&'static Interface),
    /// [`SoftObjectPtr`](super::SoftObjectPtr) to this class.
    Soft(&'static Class),
    /// [`SubclassOf`](super::SubclassOf) this class.
    Class(&'static Class),
    /// [`SoftClassPtr`](super::SoftClassPtr) to this class.
    SoftClass(&'static Class),
    /// [`InstancedStruct`](super::InstancedStruct) with this base, or with none.
    InstancedStruct(Option<&'static Struct>),
    /// [`InstancedStructContainer`](super::InstancedStructContainer).
    InstancedStructContainer,
    /// A delegate with one binding.
    Delegate(&'static Signature),
    /// A delegate with a list of bindings.
    MulticastDelegate(&'static Signature),
    /// A type such as `Duration` or `NonZero<u8>`, or a foreign one, seen through an [`Adapter`](super::Adapter).
    Adapted(&'static AdaptedType),
}

pub(super) type InitFn = unsafe fn(&'static Type, *mut u8);
pub(super) type CloneFn = unsafe fn(&'static Type, *const u8, *mut u8);
pub(super) type DropFn = unsafe fn(&'static Type, *mut u8);

/// The description of a reflected type: its shape, and how to make, copy and drop its values.
///
/// Its `Display` is the type as it is written in Rust. With `{:#}`, each class, struct, enum and
/// interface in it is given by its path.
///
/// ```
/// use uobject::reflect::{Kind, type_of};
///
/// let ty = type_of::<Vec<Option<u8>>>();
/// assert_eq!(ty.to_string(), "Vec<Option<u8>>");
/// assert!(matches!(ty.kind(), Kind::List(_)));
/// ```
pub struct Type {
    /// Take a struct or an enum from [`Type::kind`]: here, that of a generic type is its declaration.
    pub(super) kind: Kind,
    pub(super) recipe: Option<&'static Recipe>,
    pub(super) layout: Layout,
    /// The Rust type that values may be cast to. Some types made at run time have none.
    pub(super) id: TypeId,
    /// A type made at run time equals only itself, whatever its `id`.
    pub(super) made_at_run_time: bool,
    pub(super) init: InitFn,
    pub(super) clone: CloneFn,
    pub(super) drop: Option<DropFn>,
}

// These three are compiled for every declared type. They cast with `as` and call no pointer
// method, since each would be one more function for an unoptimised build to generate.
pub(super) unsafe fn init_native<T: Default>(_: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives room for a `T`.
    unsafe { std::ptr::write(at as *mut T, T::default()) }
}

pub(super) unsafe fn clone_native<T: Clone>(_: &'static Type, from: *const u8, to: *mut u8) {
    // SAFETY: the caller gives a valid `T`, and room for another.
    unsafe { std::ptr::write(to as *mut T, T::clone(&*(from as *const T))) }
}

unsafe fn drop_native<T>(_: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives up a valid `T`.
    unsafe { std::ptr::drop_in_place(at as *mut T) }
}

impl Type {
    /// Describes `T`. Nothing relies on `kind` until the result is passed to [`TypeOf::new`].
    pub(super) const fn native<T: Default + Clone + 'static>(kind: Kind) -> Self {
        Self::with_operations::<T>(kind, init_native::<T>, clone_native::<T>)
    }

    pub(super) const fn with_operations<T: 'static>(
        kind: Kind,
        init: InitFn,
        clone: CloneFn,
    ) -> Self {
        Self {
            kind,
            recipe: None,
            layout: Layout::new::<T>(),
            id: TypeId::of::<T>(),
            made_at_run_time: false,
            init,
            clone,
            drop: if std::mem::needs_drop::<T>() { Some(drop_native::<T>) } else { None },
        }
    }

    /// The shape of the type.
    #[must_use]
    #[inline]
    pub fn kind(&self) -> Kind {
        self.resolved().kind
    }

    /// [`Type::kind`] for constants, in which a generic struct or enum is only its declaration.
    pub(crate) const fn declared_kind(&self) -> Kind {
        self.kind
    }

    /// The size and alignment of a value.
    #[must_use]
    #[inline]
    pub const fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether values of this type are Rust values of type `T`.
    #[must_use]
    #[inline]
    pub fn is<T: 'static>(&self) -> bool {
        self.id == TypeId::of::<T>()
    }

    /// What [`Type::is`] tests, for code that is not generic.
    pub(crate) fn rust_type(&self) -> TypeId {
        self.id
    }

    /// The struct or class that this type is, if it is one.
    #[must_use]
    #[inline]
    pub fn as_struct(&self) -> Option<&'static Struct> {
        if let Kind::Struct(declared) = self.kind { Some(self.own_struct(declared)) } else { None }
    }

    /// The struct of a type that has `declared` in its field `kind`. This lets a hot `match` on that
    /// field pay for generics in one arm only.
    #[inline(always)]
    pub(super) fn own_struct(&self, declared: &'static Struct) -> &'static Struct {
        match self.recipe.map(|_| self.kind()) {
            Some(Kind::Struct(own)) => own,
            _ => declared,
        }
    }

    /// As [`Type::own_struct`].
    #[inline(always)]
    pub(super) fn own_enum(&self, declared: &'static Enum) -> &'static Enum {
        match self.recipe.map(|_| self.kind()) {
            Some(Kind::Enum(own)) => own,
            _ => declared,
        }
    }

    /// The enum that this type is, if it is one.
    #[must_use]
    pub fn as_enum(&self) -> Option<&'static Enum> {
        if let Kind::Enum(declared) = self.kind { Some(self.own_enum(declared)) } else { None }
    }

    /// Whether dropping a value of this type runs any code.
    #[must_use]
    #[inline]
    pub const fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    /// The error for a value of this type where one of `expected` is needed.
    #[cold]
    pub(crate) fn mismatch(&self, expected: &Self) -> Error {
        let mut message = format!("expected a value of type `{expected}`, but got `{self}`");
        if self.to_string() == expected.to_string() {
            message += ", which is another type of that name: one was loaded again, or is of another package";
        }
        Error::new(ErrorKind::TypeMismatch, message)
    }

    #[inline]
    pub(crate) fn expect(&self, expected: &Self) -> Result<()> {
        if self == expected { Ok(()) } else { Err(self.mismatch(expected)) }
    }

    /// Writes the default value. If that panics, `at` is left uninitialised.
    ///
    /// # Safety
    ///
    /// `at` must be writable memory with this type's layout.
    #[inline]
    pub(crate) unsafe fn init(&'static self, at: *mut u8) {
        // SAFETY: this is the contract of `InitFn`.
        unsafe { (self.init)(self, at) }
    }

    /// Writes a deep copy of `from`. If that panics, `to` is left uninitialised.
    ///
    /// # Safety
    ///
    /// `from` must be a value of this type, and `to` other, writable memory with its layout.
    #[inline]
    pub(crate) unsafe fn clone_to(&'static self, from: *const u8, to: *mut u8) {
        // SAFETY: this is the contract of `CloneFn`.
        unsafe { (self.clone)(self, from, to) }
    }

    /// # Safety
    ///
    /// `at` must be a value of this type that is never used again, even if this panics.
    #[inline]
    pub(crate) unsafe fn drop_in_place(&'static self, at: *mut u8) {
        if let Some(drop) = self.drop {
            // SAFETY: this is the contract of `DropFn`.
            unsafe { drop(self, at) }
        }
    }

    /// Calls `each` with the types directly inside this one. Instanced structs have no fixed ones, and
    /// the stand-in of an adapted type is not among them.
    pub fn for_each_part(&self, each: &mut dyn FnMut(&'static Type)) {
        match self.kind() {
            Kind::Option(option) => each(option.inner()),
            Kind::Box(inner) => each(inner),
            Kind::Array(array) => each(array.element()),
            Kind::Tuple(fields) => fields.iter().for_each(|field| each(field.ty())),
            Kind::List(list) => each(list.element()),
            Kind::Set(set) => each(set.element()),
            Kind::Map(map) => [map.key(), map.value()].into_iter().for_each(each),
            Kind::Struct(body) => body.properties().iter().for_each(|field| each(field.ty())),
            Kind::Enum(body) => {
                let fields = body.variants().iter().flat_map(|variant| variant.fields());
                fields.for_each(|field| each(field.ty()));
            }
            _ => {}
        }
    }
}

/// Equal types have interchangeable values. A generic type may be described at several addresses.
impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.id == other.id
                && !self.made_at_run_time
                && !other.made_at_run_time
                && self.is_adapted_as(other))
    }
}

impl Eq for Type {}

impl std::hash::Hash for Type {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        if self.made_at_run_time { std::ptr::hash(self, state) } else { self.id.hash(state) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let by_path = f.alternate();
        let of = |part: &Self| if by_path { format!("{part:#}") } else { part.to_string() };
        match self.kind() {
            Kind::Bool => f.write_str("bool"),
            Kind::Char => f.write_str("char"),
            Kind::Number(number) => f.write_str(number.name()),
            Kind::String => f.write_str("String"),
            Kind::Name => f.write_str("Name"),
            Kind::Text => f.write_str("Text"),
            Kind::Option(option) => write!(f, "Option<{}>", of(option.inner())),
            Kind::Box(inner) => write!(f, "Box<{}>", of(inner)),
            Kind::Array(array) => write!(f, "[{}; {}]", of(array.element()), array.length()),
            Kind::Tuple(fields) => {
                let parts: Vec<_> = fields.iter().map(|field| of(field.ty())).collect();
                write!(f, "({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
            }
            Kind::List(list) => (list.name)(list.element(), f),
            Kind::Set(_) if self.is::<super::tags::GameplayTagContainer>() => {
                f.write_str("GameplayTagContainer")
            }
            Kind::Set(set) => write!(f, "{}<{}>", set.0.name, of(set.element())),
            Kind::Map(map) => write!(f, "{}<{}, {}>", map.name, of(map.key()), of(map.value())),
            Kind::Struct(structure) if by_path => f.write_str(&structure.path()),
            Kind::Struct(structure) => f.write_str(structure.name()),
            Kind::Enum(enumeration) if by_path => f.write_str(&enumeration.path()),
            Kind::Enum(enumeration) => f.write_str(enumeration.name()),
            Kind::Object(class) => write!(f, "ObjectPtr<{}>", of(class.ty())),
            Kind::Weak(class) => write!(f, "WeakObjectPtr<{}>", of(class.ty())),
            Kind::Interface(interface) => {
                let name = if by_path { &interface.path() } else { interface.name() };
                write!(f, "InterfacePtr<dyn {name}>")
            }
            Kind::Soft(class) => write!(f, "SoftObjectPtr<{}>", of(class.ty())),
            Kind::Class(class) => write!(f, "SubclassOf<{}>", of(class.ty())),
            Kind::SoftClass(class) => write!(f, "SoftClassPtr<{}>", of(class.ty())),
            Kind::InstancedStruct(Some(base)) => write!(f, "InstancedStruct<{}>", of(base.ty())),
            Kind::InstancedStruct(None) => f.write_str("InstancedStruct"),
            Kind::InstancedStructContainer => f.write_str("InstancedStructContainer"),
            Kind::Delegate(signature) => write!(f, "Delegate<{signature}>"),
            Kind::MulticastDelegate(signature) => write!(f, "MulticastDelegate<{signature}>"),
            Kind::Adapted(adapted) => f.write_str(adapted.name()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Implements [`Reflect`] for a type with `Default` and `Clone`. The caller vouches for the kind.
macro_rules! reflect_as {
    (unsafe [$($generics:tt)*] $ty:ty => $kind:expr) => {
        impl<$($generics)*> $crate::reflect::Reflect for $ty {
            const TYPE: $crate::reflect::TypeOf<Self> = {
                let ty = &const { $crate::reflect::Type::native::<Self>($kind) };
                // SAFETY: the operations are those of `Self`; each use of this macro says why the kind is.
                unsafe { $crate::reflect::TypeOf::new(ty) }
            };
        }
    };
}
pub(super) use reflect_as;

// SAFETY: each of these kinds stands for exactly this type.
reflect_as!(unsafe [] bool => Kind::Bool);
reflect_as!(unsafe [] char => Kind::Char);
reflect_as!(unsafe [] String => Kind::String);
reflect_as!(unsafe [] crate::Name => Kind::Name);
reflect_as!(unsafe [] super::Text => Kind::Text);

//! Descriptions of options, boxes and tuples.

use std::mem::offset_of;

use super::describes::{Describes, Itself, Native};
use super::ty::clone_native;
use super::{Kind, Reflect, Type, TypeOf, type_of};

/// The default value of any reflected type, also of one that lacks `Default`, as long arrays do.
pub(crate) fn default_of<T: Reflect>() -> T {
    T::TYPE.default_value()
}

/// The description of `Option<T>`.
pub struct OptionType {
    inner: &'static Type,
    /// The address of the content, or null.
    pub(super) get: unsafe fn(*const u8) -> *const u8,
    pub(super) get_mut: unsafe fn(*mut u8) -> *mut u8,
    /// Moves a value from the second address into uninitialised memory, as `Some`.
    pub(super) write_some: unsafe fn(*mut u8, *const u8),
}

impl OptionType {
    /// The type inside `Some`.
    #[must_use]
    #[inline]
    pub const fn inner(&self) -> &'static Type {
        self.inner
    }
}

unsafe fn get<T>(option: *const u8) -> *const u8 {
    // SAFETY: `OptionType` passes an `Option<T>`.
    let content = unsafe { &*option.cast::<Option<T>>() }.as_ref();
    content.map_or(std::ptr::null(), |content| std::ptr::from_ref(content).cast())
}

unsafe fn get_mut<T>(option: *mut u8) -> *mut u8 {
    // SAFETY: `OptionType` passes an `Option<T>` that is borrowed uniquely.
    let content = unsafe { &mut *option.cast::<Option<T>>() }.as_mut();
    content.map_or(std::ptr::null_mut(), |content| std::ptr::from_mut(content).cast())
}

unsafe fn write_some<T>(option: *mut u8, content: *const u8) {
    // SAFETY: the caller gives room for an `Option<T>`, and gives up a `T`.
    unsafe { option.cast::<Option<T>>().write(Some(content.cast::<T>().read())) }
}

/// The description of an `Option` with a content that `D` describes.
pub(super) const fn option_type<T: Clone + Send + Sync + 'static, D: Describes<T, Route>, Route>()
-> TypeOf<Option<T>> {
    let ty = &const {
        let option = &const {
            let inner = D::TYPE.get();
            OptionType { inner, get: get::<T>, get_mut: get_mut::<T>, write_some: write_some::<T> }
        };
        Type::native::<Option<T>>(Kind::Option(option))
    };
    // SAFETY: the option type is built from the functions for `Option<T>`.
    unsafe { TypeOf::new(ty) }
}

impl<T: Reflect> Reflect for Option<T> {
    const TYPE: TypeOf<Self> = option_type::<T, Native, Itself>();
}

unsafe fn init_box<T, D: Describes<T, Route>, Route>(_: &'static Type, at: *mut u8) {
    // SAFETY: the caller gives room for a `Box<T>`.
    unsafe { at.cast::<Box<T>>().write(Box::new(D::TYPE.default_value())) }
}

/// As [`option_type`], for a `Box`.
pub(super) const fn box_type<T: Clone + Send + Sync + 'static, D: Describes<T, Route>, Route>()
-> TypeOf<Box<T>> {
    let ty = &const {
        let kind = Kind::Box(D::TYPE.get());
        Type::with_operations::<Box<T>>(kind, init_box::<T, D, Route>, clone_native::<Box<T>>)
    };
    // SAFETY: a box of a sized type is one pointer to it, which is how this kind is read.
    unsafe { TypeOf::new(ty) }
}

impl<T: Reflect> Reflect for Box<T> {
    const TYPE: TypeOf<Self> = box_type::<T, Native, Itself>();
}

/// One element of a tuple.
pub struct TupleField {
    pub(super) offset: usize,
    ty: &'static Type,
}

impl TupleField {
    /// The type of the element.
    #[must_use]
    #[inline]
    pub const fn ty(&self) -> &'static Type {
        self.ty
    }
}

unsafe fn init_tuple(ty: &'static Type, at: *mut u8) {
    let Kind::Tuple(fields) = ty.kind else { unreachable!("only tuples use this") };
    for field in fields {
        // SAFETY: the field is inside the tuple. A panic leaks the earlier ones.
        unsafe { field.ty.init(at.add(field.offset)) };
    }
}

macro_rules! tuples {
    ($(($($element:ident $index:tt)*))*) => {$(
        impl<$($element: Reflect),*> Reflect for ($($element,)*) {
            const TYPE: TypeOf<Self> = {
                let ty = &const {
                    let fields: &[TupleField] = &const {
                        [$(TupleField { offset: offset_of!(Self, $index), ty: type_of::<$element>() }),*]
                    };
                    Type::with_operations::<Self>(Kind::Tuple(fields), init_tuple, clone_native::<Self>)
                };
                // SAFETY: the kind lists every element with its offset and type.
                unsafe { TypeOf::new(ty) }
            };
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

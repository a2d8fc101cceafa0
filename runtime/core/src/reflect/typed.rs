//! Generic wrappers that are reflected as the one struct that they hold.

use super::{Kind, Type, TypeOf, UStruct};

/// Describes `Wrapper` as the struct `Inner`.
///
/// # Safety
///
/// `Wrapper` must be a transparent wrapper of `Inner`, for which every `Inner` is valid.
pub(crate) const unsafe fn wrapper_type<Wrapper: Default + Clone + 'static, Inner: UStruct>()
-> TypeOf<Wrapper> {
    let ty = &const { Type::native::<Wrapper>(Kind::Struct(Inner::STRUCT)) };
    // SAFETY: the caller vouches that the fields of `Inner` are where `Wrapper` has them.
    unsafe { TypeOf::new(ty) }
}

/// Declares a `Copy` wrapper of a `#[ustruct]`, with a type parameter that only the compiler sees.
/// The caller gives it a `null()`, which is its default.
macro_rules! typed_struct {
    ($(#[$doc:meta])* pub struct $name:ident<$marker:ident>($inner:ty);) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<$marker>($inner, std::marker::PhantomData<fn() -> $marker>);

        #[allow(unsafe_code)]
        impl<$marker: 'static> $crate::reflect::Reflect for $name<$marker> {
            // SAFETY: the declaration above is transparent, and adds no invariant.
            const TYPE: $crate::reflect::TypeOf<Self> = unsafe { $crate::reflect::wrapper_type::<Self, $inner>() };
        }

        impl<$marker> $name<$marker> {
            fn wrap(inner: $inner) -> Self {
                Self(inner, std::marker::PhantomData)
            }
        }

        $crate::reflect::forward!([$marker] $name<$marker> { 0 }: Copy, Default(null), Eq, Hash);
    };
}
pub(crate) use typed_struct;

//! Who gives a type its description: the type itself, or an adapter.

use std::mem::MaybeUninit;

use super::{Reflect, TypeOf};

/// `Self` gives `T` a description. `Route` keeps the ways of doing so apart, and is inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no adapter of `{T}`, nor of its elements",
    label = "not an adapter of this field's type",
    note = "implement `Adapter`, `ListAdapter` or `MapAdapter` for `{Self}`, with the foreign type as the trait's parameter",
    note = "the foreign type must be `Clone + Send + Sync`, and the elements of a foreign list or map must be reflected"
)]
pub trait Describes<T, Route>: 'static {
    /// The description.
    const TYPE: TypeOf<T>;
}

/// Describes each reflected type as that does itself.
pub(super) struct Native;

/// The route of [`Native`].
pub(super) struct Itself;

impl<T: Reflect> Describes<T, Itself> for Native {
    const TYPE: TypeOf<T> = T::TYPE;
}

impl<T> TypeOf<T> {
    /// The default value by this description, whether or not `T` has `Default`.
    #[must_use]
    pub fn default_value(self) -> T {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the type describes `T`, so `init` writes a `T`.
        unsafe {
            self.get().init(value.as_mut_ptr().cast());
            value.assume_init()
        }
    }
}

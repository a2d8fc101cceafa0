//! What the closure of a transaction may return.

use crate::Result;

/// What the closure of [`Heap::transact`](crate::Heap::transact) returns: `()` if it cannot fail,
/// and otherwise a [`uobject::Result`](Result). The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "the closure of a transaction returns `()` or a `uobject::Result`, not `{Self}`",
    note = "wrap a value in `Ok(..)`, or convert another error with `uobject::Error::other`"
)]
pub trait TransactionOutcome: sealed::Sealed {
    /// What the transaction gives back when it succeeds.
    type Value;

    #[doc(hidden)]
    fn into_result(self) -> Result<Self::Value>;
}

impl TransactionOutcome for () {
    type Value = ();

    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

// With one error type only, a bare `Ok(())` or `?` in the closure needs no annotation.
impl<T> TransactionOutcome for Result<T> {
    type Value = T;

    fn into_result(self) -> Self {
        self
    }
}

// For a closure that ends in `panic!` or `todo!`.
impl TransactionOutcome for sealed::Never {
    type Value = ();

    fn into_result(self) -> Result<()> {
        self
    }
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for () {}
    impl<T> Sealed for crate::Result<T> {}
    impl Sealed for Never {}

    /// `!`, which stable Rust can spell only as a return type.
    pub type Never = <fn() -> ! as Returns>::Output;

    pub trait Returns {
        type Output;
    }

    impl<T> Returns for fn() -> T {
        type Output = T;
    }
}

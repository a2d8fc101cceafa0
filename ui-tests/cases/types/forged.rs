//! Safe code that would make a description differ from its type.

use uobject::__private::{self, AsClass, AsStruct};
use uobject::prelude::*;

#[uenum]
#[allow(conflicting_repr_hints)]
#[repr(u8, u32)]
enum TwoTags {
    A(u8),
}

#[uenum]
#[repr(u8)]
#[r#repr(C)]
enum RawAttribute {
    A(u8),
    B(u64),
}

#[ustruct]
#[repr(r#packed)]
struct RawHint {
    #[uproperty]
    value: u32,
}

// In the expansion, `Self` is taken for the struct.
#[ustruct]
#[derive(Clone, Default)]
struct OtherLength {
    #[uproperty]
    bytes: [u8; {
        struct Inner;
        impl Inner {
            const N: usize = 1;
            const LENGTH: usize = Self::N;
        }
        let _ = Inner::N;
        Inner::LENGTH
    }],
}

impl OtherLength {
    const N: usize = 9;
}

struct Pretender;

impl AsStruct for Pretender {
    const STRUCT: &'static __private::Struct = <OtherLength as AsStruct>::STRUCT;

    fn initial() -> Self {
        Self
    }

    fn copy(&self) -> Self {
        Self
    }
}

impl AsClass for Pretender {
    type Methods = __private::ObjectMethods;
    const CLASS: &'static Class = <Object as AsClass>::CLASS;

    fn initial() -> Self {
        Self
    }

    fn methods(handle: &__private::ObjectMethods) -> &Self::Methods {
        handle
    }
}

fn main() {}

//! Strong references behind generic wrappers, and where the check ends.

use uobject::prelude::*;

use std::any::Any;
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicPtr;

type Handle = ObjectPtr<Object>;

#[derive(Default)]
struct Wrapper<T>(T);

trait Source {
    type Item;
}

impl Source for u8 {
    type Item = Handle;
}

union Bits {
    handle: Handle,
    bits: u64,
}

struct Blind<T>(Vec<T>);

unsafe impl<T> Send for Blind<T> {}
unsafe impl<T> Sync for Blind<T> {}

type BlindAlias = Blind<Handle>;

#[uclass]
struct Seen {
    generic: Wrapper<Wrapper<Handle>>,
    associated: <u8 as Source>::Item,
    in_a_union: Option<Bits>,
    never_dropped: ManuallyDrop<Handle>,
    spelt_out: Option<Blind<Handle>>,
}

#[uclass]
struct NotSeen {
    any: Option<Box<dyn Any + Send + Sync>>,
    closure: Option<Box<dyn Fn(Handle) + Send + Sync>>,
    raw: AtomicPtr<Handle>,
    aliased: Option<BlindAlias>,
    id: ObjectId,
}

fn main() {}

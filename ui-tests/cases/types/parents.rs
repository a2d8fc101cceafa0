//! Parents that are no parents.

use uobject::prelude::*;

struct Plain;

#[uclass]
struct Base;

#[ustruct]
struct Data;

#[uclass(extends = Plain)]
struct FromPlain;

#[uclass(extends = crate::Data)]
struct FromStruct;

#[ustruct(extends = Base)]
struct FromClass;

#[uclass(extends(Base, Object))]
struct Twice;

#[uclass(extends = Base)]
struct Tuple(i32);

#[uclass(extends = Base)]
struct OwnBase {
    base: i32,
}

#[uclass(within = Data)]
struct WithinStruct;

fn sideways(base: ObjectPtr<Base>) -> ObjectPtr<WithinStruct> {
    base.upcast()
}

fn main() {}

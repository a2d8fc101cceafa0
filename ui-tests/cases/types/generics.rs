use uobject::prelude::*;

#[uclass]
struct Item;

#[ustruct]
struct Nest<T> {
    #[uproperty]
    value: T,
    #[uproperty]
    deeper: Vec<Nest<Vec<T>>>,
}

#[ustruct(extends = T)]
struct Mixin<T> {}

#[ustruct]
struct Forgetful<T> {
    #[uproperty]
    value: T,
    item: ObjectPtr<Item>,
    #[uproperty(meta(clamp_min = 0))]
    name: String,
}

#[ustruct]
struct Handle<C> {
    target: ObjectPtr<C>,
}

#[ustruct]
struct Weighted<T> {
    #[uproperty]
    value: T,
}

struct Plain;

#[ustruct]
struct User {
    #[uproperty]
    handle: Handle<Item>,
}

#[ustruct]
struct Unreflected {
    #[uproperty]
    plain: Weighted<Plain>,
}

#[ustruct]
struct Titled {
    #[uproperty(meta(title_property = "valeu"))]
    all: Vec<Weighted<u8>>,
}

fn main() {}

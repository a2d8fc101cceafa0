//! Two ways of giving a default, and fields that have none.

use uobject::prelude::*;

#[ustruct]
#[derive(Default)]
struct Derived {
    #[uproperty(default = 1)]
    value: i32,
}

#[ustruct(custom_default)]
#[derive(Default)]
struct Both;

#[ustruct(defaults(value = 2))]
struct NoParent;

#[ustruct(extends = Derived, defaults(own = 2, value = 1, value = 3))]
struct OwnField {
    #[uproperty]
    own: i32,
}

#[ustruct(extends = Derived, defaults(valu = 2))]
struct NoSuchField;

struct Socket;

#[uclass]
struct Uninitialised {
    socket: Socket,
    #[uproperty(default = true)]
    mistyped: i32,
}

#[derive(Default)]
struct Unique;

#[ustruct]
struct NotCopied {
    unique: Unique,
}

#[uenum]
enum Shape {
    Point,
    Circle(#[uproperty(default = 1.0)] f32),
}

#[ustruct(migrate = upgrade)]
struct NoVersion;

fn main() {}

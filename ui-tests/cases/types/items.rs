//! Attributes on the wrong kind of item, and items that cannot be reflected.

use uobject::prelude::*;

#[uclass]
enum NotAStruct {
    A,
}

#[uenum]
struct NotAnEnum;

#[ustruct]
union Overlaid {
    a: u8,
}

#[uclass]
fn not_a_type() {}

#[uproperty]
struct NotAField;

#[ustruct]
struct Range<T> {
    #[uproperty]
    low: T,
}

#[ustruct]
struct Borrowing<'a> {
    #[uproperty]
    text: &'a str,
}

#[uclass]
struct Pool<T>(Vec<T>);

// Faulty types still stand in where they are used.
#[uclass]
struct User {
    #[uproperty]
    range: Range<i32>,
    #[uproperty]
    pool: ObjectPtr<Pool<u8>>,
    #[uproperty]
    choice: NotAStruct,
    #[umeta(hidden)]
    wrong_attribute: i32,
}

#[ustruct]
#[repr(packed)]
struct Packed {
    #[uproperty]
    value: u32,
}

#[uenum]
enum Empty {}

#[uenum]
#[repr(C)]
enum Foreign {
    A,
}

#[uenum]
enum Answer {
    True,
    #[uproperty(display_name = "No")]
    Never,
    Maybe(#[uproperty(skip)] f32),
}

fn main() {}

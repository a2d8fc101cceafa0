//! Edit conditions that name nothing or have the wrong type.

use uobject::prelude::*;

#[uenum]
enum Mode {
    Walk,
}

#[uenum]
enum Weather {
    Rain,
}

#[uclass]
struct Base {
    #[uproperty]
    enabled: bool,
    #[uproperty]
    count: i32,
    #[uproperty]
    mode: Mode,
    unreflected: bool,
    #[uproperty(meta(edit_condition = "bEnabled"))]
    misspelt: i32,
    #[uproperty(meta(edit_condition = "unreflected"))]
    not_a_property: i32,
    #[uproperty(meta(edit_condition = "enabled &&"))]
    unfinished: i32,
    #[uproperty(meta(edit_condition = count = 1))]
    assigns: i32,
    #[uproperty(meta(edit_condition = count.is_positive()))]
    calls: i32,
}

#[uclass(extends = Base)]
struct Derived {
    #[uproperty(meta(edit_condition = "enabeld"))]
    misspelt_inherited: i32,
    #[uproperty(meta(edit_condition = enabled && count))]
    number_as_flag: i32,
    #[uproperty(meta(edit_condition = enabled > 1))]
    flag_as_number: i32,
    #[uproperty(meta(edit_condition = "count == true"))]
    unlike: i32,
    #[uproperty(meta(edit_condition = "mode == Mode::Wlak"))]
    no_such_variant: i32,
    #[uproperty(meta(edit_condition = "mode == Weather::Rain"))]
    other_enum: i32,
    #[uproperty(meta(edit_condition = "count.x > 0"))]
    inside_a_number: i32,
    #[uproperty(meta(edit_condition = "enabled & enabled"))]
    single_ampersand: i32,
}

fn main() {}

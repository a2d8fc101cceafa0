//! Values that are missing, of the wrong form, or at odds with each other.

use uobject::prelude::*;

#[ustruct(version = -1)]
struct Values {
    #[uproperty(category)]
    missing: i32,
    #[uproperty(transient = true)]
    unwanted: i32,
    #[uproperty(meta(clamp_min = "1"))]
    quoted_number: i32,
    #[uproperty(meta(ui_max = "lots"))]
    not_a_number: i32,
    #[uproperty(meta(units = "furlongs"))]
    unknown_unit: f32,
    #[uproperty(meta(units = "secnds"))]
    misspelt_unit: f32,
    #[uproperty(display_name = "A", meta(display_name = "B"))]
    twice: i32,
    #[uproperty(edit_anywhere transient)]
    no_comma: i32,
    #[uproperty(default = 1 +)]
    half_typed: i32,
    #[uproperty(meta(clamp_min = 10, clamp_max = 1.5))]
    upside_down: f32,
    #[uproperty(meta(multiple = 0))]
    no_step: i32,
    #[uproperty(meta(custom(key = 1 + 1)))]
    computed_custom: i32,
    #[uproperty = "transient"]
    no_parentheses: i32,
}

fn main() {}

//! Specifiers on a property of a type that they do not suit.

use uobject::prelude::*;

#[uclass]
struct Item;

#[ustruct]
struct Closed {
    #[uproperty]
    value: i32,
}

#[uenum]
enum Hidden {
    A,
}

type Label = String;

#[uclass(config = Game)]
struct Owner {
    #[uproperty(instanced)]
    number: i32,
    #[uproperty(instanced)]
    weak: WeakObjectPtr<Item>,
    #[uproperty(instanced)]
    soft: Vec<SoftObjectPtr<Item>>,
    #[uproperty(instanced)]
    class: SubclassOf<Item>,
    #[uproperty(meta(clamp_min = 0, clamp_max = 1))]
    clamped_text: Label,
    #[uproperty(meta(ui_min = 0))]
    sliding_flag: bool,
    #[uproperty(meta(bitmask))]
    float_bits: f32,
    #[uproperty(meta(max_length = 3))]
    short_number: i32,
    #[uproperty(edit_fixed_size)]
    single: i32,
    #[uproperty(meta(read_only_keys))]
    list: Vec<i32>,
    #[uproperty(no_clear)]
    never_null: i32,
    #[uproperty(meta(allowed_classes = Item))]
    filtered_number: i32,
    #[uproperty(meta(base_struct = Closed))]
    filtered_object: ObjectPtr<Item>,
    #[uproperty(blueprint_assignable)]
    not_a_delegate: i32,
    #[uproperty(config)]
    configured: Vec<ObjectPtr<Item>>,
    #[uproperty(blueprint_read_only)]
    closed_struct: Vec<Closed>,
    #[uproperty(blueprint_read_write)]
    closed_enum: Hidden,
    #[uproperty(save_game)]
    saved_empty: Closed,
}

fn main() {}

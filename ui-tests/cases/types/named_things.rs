//! Keys that name a type or a field which is missing or does not fit.

use uobject::prelude::*;

#[ustruct]
struct Effect {
    #[uproperty]
    label: Name,
}

#[ustruct]
struct Unrelated;

#[uclass(abstract)]
struct Part;

#[uclass]
struct Stranger;

#[uclass(within = Stranger)]
struct Lodger;

#[uclass]
struct Fields {
    #[uproperty(meta(base_struct = Unrelated))]
    unrelated: InstancedStruct<Effect>,
    #[uproperty(meta(title_property = lable))]
    titled: Vec<Effect>,
    #[uproperty(meta(array_clamp = titeld))]
    index_of_nothing: i32,
    #[uproperty(meta(array_clamp = unrelated))]
    index_of_no_list: i32,
}

trait Unmarked {}

#[uclass]
struct Types {
    #[uproperty(meta(base_struct = Stranger))]
    class_for_struct: InstancedStruct<Effect>,
    #[uproperty(meta(allowed_classes(Part, Effect)))]
    struct_for_class: ObjectPtr<Object>,
    #[uproperty(meta(bitmask_enum = Effect))]
    struct_for_enum: u8,
    #[uproperty(meta(row_type = Stranger))]
    class_for_row: ObjectPtr<DataTableAsset>,
    #[uproperty(meta(must_implement = Unmarked))]
    trait_for_interface: ObjectPtr<Object>,
    #[uproperty(meta(base_struct = Missing))]
    missing: InstancedStruct<Effect>,
}

#[uclass]
struct Subobjects {
    #[uproperty(default_subobject = Part)]
    is_abstract: ObjectPtr<Part>,
    #[uproperty(default_subobject = Stranger)]
    wrong_class: ObjectPtr<Part>,
    #[uproperty(default_subobject = Stranger)]
    wrong_shape: Vec<ObjectPtr<Stranger>>,
    #[uproperty(default_subobject = Subobjects)]
    endless: ObjectPtr<Object>,
    #[uproperty(default_subobject = Lodger)]
    wrong_outer: ObjectPtr<Lodger>,
}

fn main() {}

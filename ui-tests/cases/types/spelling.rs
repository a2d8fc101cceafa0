//! Misspelt and misplaced specifiers, and Unreal's spelling of them.

use uobject::prelude::*;

#[uclass]
struct Base;

#[uclass(extend = Base, blueprintible)]
struct Misspelt {
    #[uproperty(edit_anywere)]
    near: i32,
    #[uproperty(meta(clamp_mni = 1))]
    near_key: i32,
    #[uproperty(clamp_mx = 1)]
    near_key_outside: i32,
    #[uproperty(shiny)]
    far: i32,
    #[uproperty(meta(team = "audio"))]
    far_key: i32,
}

// The item and its impls survive, so none of this is an error.
fn still_usable(value: Misspelt) -> (Base, i32, &'static Class) {
    (value.base, value.near, Misspelt::class())
}

#[uclass(BlueprintType, Config = Game)]
struct FromUnreal {
    #[uproperty(EditAnywhere, Category = Combat)]
    damage: i32,
    #[uproperty(meta = (ClampMin = "1", UIMax = "2.5", AllowPrivateAccess = "TRUE", Team = "ai"))]
    range: f32,
    #[uproperty(meta(AllowedClasses = "/Script/Game.Base"))]
    target: ObjectPtr<Object>,
    #[uproperty(ReplicatedUsing = OnRep_Health)]
    health: i32,
}

#[ustruct(abstract)]
struct Misplaced {
    #[uproperty(blueprint_pure)]
    on_a_field: i32,
    #[uproperty(clamp_min = 0)]
    outside_meta: i32,
    #[uproperty(meta(transient))]
    inside_meta: i32,
    #[uproperty(custom(mine))]
    custom_outside: i32,
    #[uproperty(meta(custom(clamp_min = 0)))]
    custom_built_in: i32,
}

fn main() {}

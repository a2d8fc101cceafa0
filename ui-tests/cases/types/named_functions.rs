//! Specifiers that name a function which is missing or does not fit.

use uobject::prelude::*;

#[uclass]
struct Hero {
    #[uproperty(replicated_using = on_rep_helth)]
    health: i32,
    #[uproperty(replicated_using = unreflected)]
    armour: i32,
    #[uproperty(replicated_using = count)]
    notify_with_result: i32,
    #[uproperty(blueprint_getter = count)]
    mistyped_getter: f32,
    #[uproperty(blueprint_getter = on_rep_health)]
    getter_with_input: i32,
    #[uproperty(blueprint_setter = count)]
    setter_without_input: i32,
    #[uproperty(meta(get_options = count))]
    options_that_are_no_list: Name,
}

#[uclass]
impl Hero {
    #[ufunction]
    fn on_rep_health(&mut self, _old: i32) {}

    #[ufunction(blueprint_pure)]
    fn count(&self) -> i32 {
        0
    }

    fn unreflected(&mut self) {}
}

fn main() {}

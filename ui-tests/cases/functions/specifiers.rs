use uobject::prelude::*;

#[uclass]
pub struct Door;

#[uclass(const)]
pub struct Rulebook;

#[uclass]
impl Rulebook {
    #[ufunction(blueprint_native_event)]
    fn amend(&mut self) {}
}

#[uclass]
impl Door {
    #[ufunction(BlueprintCallable, blueprint_pur, edit_anywhere)]
    fn spelling(&self) -> bool { true }

    #[ufunction(blueprint_pure)]
    fn no_output(&self) {}

    #[ufunction(blueprint_pure)]
    fn mutates(&mut self) -> bool { true }

    #[ufunction(blueprint_native_event, blueprint_implementable_event)]
    fn two_events(&self) {}

    #[ufunction(blueprint_native_event)]
    fn no_body(&self);

    #[ufunction(blueprint_implementable_event)]
    fn has_body(&self) { println!("opened"); }

    #[ufunction(sealed_event)]
    fn not_an_event(&self) {}

    #[ufunction(blueprint_native_event, sealed_event)]
    fn sealed_script_event(&self) {}

    #[ufunction(call_in_editor)]
    fn button(&self, _times: i32) {}

    #[ufunction(meta(commutative_associative_binary_operator))]
    fn add(_a: i32, _b: f32) -> i32 { 0 }
}

fn main() {}

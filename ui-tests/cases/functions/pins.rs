use uobject::prelude::*;

#[ufunction(world_context)]
fn no_context(_count: i32) {}

#[ufunction(world_context = contxt)]
fn misspelt(_context: ObjectPtr<Object>) {}

#[ufunction(world_context = count, meta(default_to_self = count))]
fn not_an_object(_count: i32) {}

#[ufunction(meta(hide_pin = secret))]
fn no_such_pin(_count: i32) {}

#[ufunction(meta(expand_enum_as_execs = count))]
fn not_an_enum(_count: i32) {}

#[ufunction(meta(expand_bool_as_execs(a, b)))]
fn two_entries(_a: bool, _b: bool) {}

#[ufunction(meta(determines_output_type = count))]
fn not_a_class(_count: i32) -> ObjectPtr<Object> { ObjectPtr::null() }

#[ufunction(meta(determines_output_type = class))]
fn nothing_to_narrow(_class: SubclassOf<Object>) {}

#[ufunction(meta(determines_output_type = class, dynamic_output_param = class))]
fn narrows_an_input(_class: SubclassOf<Object>) {}

#[ufunction(meta(latent))]
fn never_resumes() {}

fn main() {}

//! The names of the functions and hooks that the runtime calls, and other engines' names for them.

use proc_macro2::Ident;
use quote::format_ident;

use crate::specifier::snake_case;

/// Each hook, and what follows its name in its signature.
pub(super) const HOOKS: [(&str, &str); 11] = [
    ("post_init", "(this: ObjectPtr<Self>, heap: &mut Heap)"),
    ("post_load", "(this: ObjectPtr<Self>, heap: &mut Heap)"),
    ("post_duplicate", "(this: ObjectPtr<Self>, heap: &mut Heap)"),
    ("post_edit_change", "(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange)"),
    ("add_referenced_objects", "(&self, collector: &mut Collector)"),
    ("resource_size", "(&self) -> usize"),
    ("begin_destroy", "(&mut self)"),
    ("is_ready_for_finish_destroy", "(&self) -> bool"),
    ("finish_destroy", "(&mut self)"),
    ("can_be_cluster_root", "(&self) -> bool"),
    ("can_be_in_cluster", "(&self) -> bool"),
];

/// The message for a method that is named as the hook `name`, outside the impl of the hooks.
pub(super) fn misplaced_hook(name: &str) -> Option<String> {
    let (_, signature) = HOOKS.iter().find(|(hook, _)| *hook == name)?;
    Some(format!(
        "`{name}` is a hook, and the heap never calls this method; move it to a `#[uclass] impl ObjectHooks` of the class, as `fn {name}{signature}`, or rename it"
    ))
}

/// The virtual functions that a world calls on its actors and their components.
pub(super) const WORLD_EVENTS: [&str; 3] = ["begin_play", "tick", "end_play"];

/// Our name for the function or hook that Unreal or GDScript calls `name`; otherwise `name` itself.
pub(super) fn meant_name(name: &str) -> String {
    let snake = snake_case(name);
    let stem = ["_implementation", "_impl"].iter().find_map(|it| snake.strip_suffix(it));
    match stem.unwrap_or(&snake) {
        "_ready" | "_enter_tree" | "receive_begin_play" => "begin_play",
        "_process" | "_physics_process" | "tick_component" | "receive_tick" => "tick",
        "_exit_tree" | "receive_end_play" => "end_play",
        "post_init_properties" => "post_init",
        "post_edit_change_property" => "post_edit_change",
        other => other,
    }
    .to_owned()
}

/// As [`meant_name`], with the names that are too common to doubt unless they say `override`.
pub(super) fn meant_override(name: &str) -> String {
    match name {
        "ready" | "enter_tree" | "process" | "physics_process" | "exit_tree" => {
            meant_name(&format!("_{name}"))
        }
        _ => meant_name(name),
    }
}

/// The name of the constant by which a class learns that its method `event` has been checked.
pub(super) fn seen_ident(event: &str) -> Ident {
    format_ident!("__UOBJECT_SEEN_{}", event.to_uppercase())
}

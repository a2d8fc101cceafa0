//! Rows for functions and their parameters.

use super::{RECORDED, rows};

rows! {
    Outside "blueprint_callable" [Function] Flag "Scripts may call it. With `&self` and an output it is pure.";
    Outside "blueprint_pure" [Function] + [Function] Switch "Scripts may call it, with no exec pins. `= false` keeps those pins on a `&self` function.";
    Outside "virtual" [Function] Flag "Subclasses may override it. Its body is renamed `NAME_impl`.";
    Outside "override" [Function] + [Function] Flag "Replaces the inherited function of that name.";
    Outside "final" [Function] Flag "No subclass may override it further.";
    Outside "blueprint_native_event" [Function] Flag "Rust and Blueprint subclasses may override it; its body is the fallback.";
    Outside "blueprint_implementable_event" [Function] Flag "Has no Rust body, and does nothing until a subclass gives it one.";
    Outside "const" [] + [Function] Flag "The graph cannot write to objects, like a `&self` function.";
    Outside "sealed_event" [Function] + [Function] Flag "No subclass may override the event.";
    Outside "exec" [Function] + [Function] Flag "Runs from a console line.";
    Outside "call_in_editor" [Function] + [Function] Flag "Editors show a button that calls it.";
    Either "world_context" [Function] OptionalName "Its object parameter is filled with the caller. `= name` picks the parameter.";
    Either "callable_without_world_context" [Function] Switch "Classes that have no world may call it.";
    Outside "server" [Function] Flag RECORDED;
    Outside "client" [Function] Flag RECORDED;
    Outside "net_multicast" [Function] Flag RECORDED;
    Outside "reliable" [Function] Flag RECORDED;
    Outside "unreliable" [Function] Flag RECORDED;
    Outside "with_validation" [Function] OptionalName RECORDED;
    Outside "blueprint_authority_only" [Function] + [Function] Flag "Graphs skip it in a world that is a client.";
    Outside "blueprint_cosmetic" [Function] + [Function] Flag "Graphs skip it in a world that is a server.";
    Outside "custom_thunk" [Function] Flag RECORDED;

    Meta "default_to_self" [Function] Name "That parameter is the caller unless it is given.";
    Meta "hide_pin" [Function] Names "Those parameters have no pin and take their defaults.";
    Meta "auto_create_ref_term" [Function] Names "Those reference parameters may be left out.";
    Meta "expand_enum_as_execs" [Function] Names "Each variant of those parameters is an exec pin.";
    Meta "expand_bool_as_execs" [Function] Names "Those parameters are a true and a false exec pin.";
    Meta "determines_output_type" [Function] Name "The class given there narrows the type of the output pin.";
    Meta "dynamic_output_param" [Function] Names "The outputs that `determines_output_type` narrows.";
    Meta "deprecated_function" [Function] + [Function] Switch "Use by a script is warned about.";
    Meta "advanced_display" [Function] NamesOrCount RECORDED;
    Meta "latent" [Function] Switch RECORDED;
    Meta "latent_info" [Function] Name RECORDED;
    Meta "development_only" [Function] Switch RECORDED;
    Meta "blueprint_autocast" [Function] Switch RECORDED;
    Meta "commutative_associative_binary_operator" [Function] Switch RECORDED;
    Meta "compact_node_title" [Function] Text RECORDED;
    Meta "return_display_name" [Function] Text RECORDED;
    Meta "native_make_func" [Function] Switch RECORDED;
    Meta "native_break_func" [Function] Switch RECORDED;
    Meta "unsafe_during_actor_construction" [Function] Switch RECORDED;

    Outside "default" [Param] Expr "Its value when the caller gives none.";
    Outside "ref" [Param] + [Param] Flag "The `&mut` parameter is an input as well as an output.";
    Outside "const" [Param] Flag "An input only.";
    Outside "required" [Param] Flag "Must be given, even if it has a default.";
}

//! The rules that a function's own tokens can settle. Those that need types are in `expand`.

use super::model::{EVENTS, Function, Home, OVERRIDABLE, Param, Passing, REMOTE, is_return_value};
use crate::errors::Errors;
use crate::specifier::{Word, did_you_mean};
use crate::tokens::is_punct;

/// Methods that a handle has by itself, and that would win over a function of the same name.
const HANDLE_METHODS: &[&str] = &[
    "clamp",
    "clone",
    "clone_from",
    "clone_into",
    "cmp",
    "eq",
    "ge",
    "gt",
    "into",
    "is_null",
    "le",
    "lt",
    "max",
    "min",
    "ne",
    "partial_cmp",
    "to_owned",
    "try_into",
    "upcast",
];

/// The specifiers whose values are parameters.
const NAMING_PARAMS: &[&str] = &[
    "world_context",
    "default_to_self",
    "hide_pin",
    "auto_create_ref_term",
    "expand_enum_as_execs",
    "expand_bool_as_execs",
    "determines_output_type",
    "dynamic_output_param",
    "latent_info",
    "advanced_display",
];
const EXPANDING: &[&str] = &["expand_enum_as_execs", "expand_bool_as_execs"];

pub(super) fn function(function: &Function, errors: &mut Errors) {
    let rules = [
        name_is_free,
        overriding,
        body,
        purity,
        remote_calls,
        named_params,
        world_context,
        expanded_pins,
        companions,
        commutative,
        editor_button,
    ];
    for rule in rules {
        rule(function, errors);
    }
    for param in &function.params {
        param_specifiers(function, param, errors);
    }
}

fn name_is_free(function: &Function, errors: &mut Errors) {
    let name = function.name();
    if function.is_method() && HANDLE_METHODS.contains(&name.as_str()) {
        errors.on(
            function.ident(),
            format!(
                "every handle already has a method `{name}`, so `handle.{name}(..)` would never reach this one; rename it"
            ),
        );
    }
}

fn overriding(function: &Function, errors: &mut Errors) {
    let specs = &function.specs;
    if !function.is_method() {
        if let Some(entry) = specs.among(OVERRIDABLE).next() {
            entry.refuse("needs an object to dispatch on; make this a method of a class, with `&self` or `this: ObjectPtr<Self>`", errors);
        }
        return;
    }
    specs.at_most_one(EVENTS, "keep the first if Rust gives it a body", errors);
    if let Some(entry) = specs.get("override") {
        if function.home == Home::Interface {
            let message = "an interface declares functions and overrides none; remove `override`";
            errors.at(entry.span, message);
        }
        for entry in specs.among(&[&["virtual"], EVENTS, NAMING_PARAMS].concat()) {
            let name = entry.spec.name;
            let message = format!(
                "an override takes `{name}` from the function that it overrides; remove it here"
            );
            errors.at(entry.span, message);
        }
    } else {
        let complaint = "ends a chain of overrides, so it goes with `override`; a new function is final unless it is `virtual`";
        specs.refuse(&["final"], complaint, errors);
    }
    if function.has_any(EVENTS) {
        let complaint =
            "forbids the overrides that a Blueprint event exists for; remove one of the two";
        specs.refuse(&["sealed_event"], complaint, errors);
    } else if !function.has_any(REMOTE) && !specs.has("override") {
        let complaint =
            "goes on an `override` or a remote call, and this function is neither; remove it";
        specs.refuse(&["sealed_event"], complaint, errors);
    }
}

fn body(function: &Function, errors: &mut Errors) {
    let implementable = function.specs.get("blueprint_implementable_event");
    match (&function.written.body, implementable) {
        (None, None) if function.home != Home::Interface => errors.on(
            function.ident(),
            "this function needs a body; if only subclasses give it one, mark it `blueprint_implementable_event`",
        ),
        (Some(body), Some(entry)) if !function.specs.has("blueprint_native_event") => {
            // A lone expression is let through as the result to give while nothing implements it.
            let mut tokens = body.stream().into_iter();
            let has_statements = match function.returns {
                Some(_) => tokens.any(|t| is_punct(&t, ';')),
                None => tokens.next().is_some(),
            };
            if has_statements {
                errors.at(
                    entry.span,
                    "an implementable event has no Rust body; end it with `;`, or make it a `blueprint_native_event`",
                );
            }
        }
        _ => {}
    }
}

fn purity(function: &Function, errors: &mut Errors) {
    let Some(entry) = function.specs.get("blueprint_pure") else {
        return;
    };
    if !function.has_output() {
        errors.at(
            entry.span,
            "a pure function runs when its output is read, and this has none; return a value or use `blueprint_callable`",
        );
    }
    let in_out = (function.params.iter()).filter(|param| param.is_input() && param.is_output());
    for mutation in (function.mutation.iter()).chain(in_out.map(|param| &param.ty)) {
        errors.on(
            mutation,
            "a `blueprint_pure` function may run any number of times, so it must change nothing; drop `mut` or use `blueprint_callable`",
        );
    }
}

fn remote_calls(function: &Function, errors: &mut Errors) {
    const DELIVERY: &[&str] = &["reliable", "unreliable"];
    let specs = &function.specs;
    let Some(remote) = specs.among(REMOTE).next() else {
        let complaint =
            "describes a remote call; add `server`, `client` or `net_multicast`, or remove it";
        return specs.refuse(&["reliable", "unreliable", "with_validation"], complaint, errors);
    };
    let name = remote.spec.name;
    specs.at_most_one(REMOTE, "a remote call has one destination", errors);
    specs.at_most_one(DELIVERY, "keep one of them", errors);
    if !function.has_any(DELIVERY) {
        errors.at(
            remote.span,
            format!("a `{name}` function must say whether it may be lost; add `reliable` or `unreliable`"),
        );
    }
    for entry in specs.among(&[EVENTS, &["exec"]].concat()) {
        let other = entry.spec.name;
        errors.at(
            entry.span,
            format!("a `{name}` function cannot also be `{other}`; write two functions, and call one from the other"),
        );
    }
    if !function.is_method() {
        errors
            .at(remote.span, format!("a `{name}` function is sent to an object; make it a method"));
    }
    let outputs = function.params.iter().filter(|param| param.is_output());
    for output in (function.returns.iter()).chain(outputs.map(|param| &param.ty)) {
        errors.on(
            output,
            format!("nothing comes back from a `{name}` function; send the answer with another remote call"),
        );
    }
}

fn named_params(function: &Function, errors: &mut Errors) {
    for &specifier in NAMING_PARAMS {
        for word in function.specs.words(specifier) {
            let may_be_result =
                EXPANDING.contains(&specifier) || specifier == "dynamic_output_param";
            if may_be_result && is_return_value(&word.text) && function.returns.is_some() {
                continue;
            }
            let Some(index) = function.position(&word.text) else {
                no_such_param(function, specifier, word, errors);
                continue;
            };
            let (param, name) = (&function.params[index], &word.text);
            let mistake = match specifier {
                "dynamic_output_param" if !param.is_output() => "an output; make it `&mut`",
                "world_context" | "default_to_self" | "determines_output_type"
                    if !param.is_input() =>
                {
                    "an input; drop its `&mut`"
                }
                _ => continue,
            };
            errors.at(word.span, format!("`{specifier}` needs `{name}` to be {mistake}"));
        }
    }
}

fn no_such_param(function: &Function, specifier: &str, word: &Word, errors: &mut Errors) {
    let names = Vec::from_iter(function.params.iter().map(|param| param.name.as_str()));
    let hint =
        if names.is_empty() { String::new() } else { did_you_mean(&word.text, &names, "it has") };
    let (name, owner) = (&word.text, function.name());
    errors.at(
        word.span,
        format!("`{specifier}` names `{name}`, which is not a parameter of `{owner}`{hint}"),
    );
}

fn world_context(function: &Function, errors: &mut Errors) {
    let is_named = function.specs.word("world_context").is_some();
    if !is_named && function.world_context().is_none() && !function.is_override() {
        let complaint = "needs an object to find the world from; add `context: ObjectPtr<Object>`, or pick a parameter with `world_context = name`";
        function.specs.refuse(&["world_context"], complaint, errors);
    }
}

fn expanded_pins(function: &Function, errors: &mut Errors) {
    let words = EXPANDING.iter().flat_map(|name| function.specs.words(name));
    let inputs = words.filter(|word| {
        (function.position(&word.text)).is_some_and(|index| !function.params[index].is_output())
    });
    for word in inputs.skip(1) {
        errors.at(
            word.span,
            "a node is entered by one set of exec pins, and an earlier input already gives them; expand only one input",
        );
    }
}

/// Specifiers that mean nothing without another.
fn companions(function: &Function, errors: &mut Errors) {
    let specs = &function.specs;
    for (name, other, value) in [
        ("latent", "latent_info", " = parameter"),
        ("latent_info", "latent", ""),
        ("dynamic_output_param", "determines_output_type", " = parameter"),
    ] {
        if let Some(entry) = specs.get(name).filter(|_| !specs.has(other)) {
            entry.refuse(&format!("needs `meta({other}{value})` beside it"), errors);
        }
    }
    if function.returns.is_none() && !specs.has("dynamic_output_param") {
        let complaint = "has no result to narrow; return a handle, or name an output with `dynamic_output_param`";
        specs.refuse(&["determines_output_type"], complaint, errors);
    }
}

fn commutative(function: &Function, errors: &mut Errors) {
    let Some(entry) = (function.specs).get("commutative_associative_binary_operator") else {
        return;
    };
    let fits = matches!(
        (function.params.as_slice(), &function.returns),
        ([a, b], Some(_)) if !a.is_output() && !b.is_output() && a.owned.to_string() == b.owned.to_string()
    );
    if !fits {
        errors.at(
            entry.span,
            "a commutative operator takes two inputs of one type and returns a result, as in `fn add(a: i32, b: i32) -> i32`",
        );
    }
}

fn editor_button(function: &Function, errors: &mut Errors) {
    if !function.specs.has("call_in_editor") {
        return;
    }
    let context = function.world_context();
    for (index, param) in function.params.iter().enumerate() {
        if param.is_input() && !param.specs.has("default") && context != Some(index) {
            errors.on(
                &param.ty,
                format!(
                    "a `call_in_editor` button has no value for `{}`; remove the parameter or give it `#[uparam(default = ..)]`",
                    param.name
                ),
            );
        }
    }
}

fn param_specifiers(function: &Function, param: &Param, errors: &mut Errors) {
    let specs = &param.specs;
    if function.is_override() {
        if let Some(entry) = specs.iter().next() {
            errors.at(
                entry.span,
                "a parameter's specifiers come from the function's first declaration; move this `#[uparam]` there",
            );
        }
        return;
    }
    specs.at_most_one(&["ref", "const"], "keep one of them", errors);
    if param.passing != Passing::Mutable {
        let complaint =
            "makes an output an input as well; declare the parameter `&mut`, or remove `ref`";
        specs.refuse(&["ref"], complaint, errors);
    }
    if !param.is_input() {
        let complaint =
            "is for inputs, and a `&mut` parameter is an output; add `ref` to make it both";
        specs.refuse(&["default", "required"], complaint, errors);
    }
}

//! The rules that need types, as items for the compiler to evaluate.
//!
//! Each calls a `const fn` of the runtime's `rules` on real type descriptions, so aliases hide
//! nothing. They are `static`s because a `const` may not read the `static` that describes a type.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::contents::{holds_reference, is_mutable, is_plain_data};
use super::generics::for_instance;
use super::model::{Body, Field, Item, Primitive, Role, SCRIPT_ACCESS};
use super::table::{field_type, probe};
use crate::errors::Errors;
use crate::function::check_reference;
use crate::specifier::{Condition, Node, Target, Value};
use crate::tokens::{last_name, unraw};

/// Specifiers that suit only some types, under the name of the runtime's trait and test for them.
const NEEDS: [(&[&str], &str); 14] = [
    (&["instanced"], "Instanced"),
    (&["clamp_min", "clamp_max"], "Clamp"),
    (&["ui_min", "ui_max", "delta", "multiple", "units"], "Numeric"),
    (&["array_clamp", "bitmask", "bitmask_enum"], "Integer"),
    (&["max_length", "multi_line", "get_options"], "Textual"),
    (&["edit_fixed_size", "edit_fixed_order"], "Container"),
    (&["read_only_keys"], "Keyed"),
    (&["no_clear"], "Nullable"),
    (&["allowed_classes", "disallowed_classes", "meta_class", "must_implement"], "ClassFilter"),
    (&["base_struct", "exclude_base_struct"], "StructFilter"),
    (&["blueprint_assignable", "blueprint_callable"], "Multicast"),
    (&["config", "global_config"], "Config"),
    (&SCRIPT_ACCESS, "Script"),
    (&["save_game"], "SaveGame"),
];

/// The rules of one item, by when they are evaluated.
#[derive(Default)]
pub(super) struct Checks {
    /// Items, which are evaluated with the declaration.
    pub(super) items: TokenStream,
    /// Statements that the compiler evaluates for each instance of a generic item.
    pub(super) constant: TokenStream,
    /// Statements that start-up runs for each instance, since they read the description of a type.
    pub(super) start_up: TokenStream,
}

pub(super) fn all(item: &Item, errors: &mut Errors) -> Checks {
    let mut out = Assertions { item, errors, checks: Checks::default(), count: 0 };
    if item.is_refused {
        return out.checks;
    }
    out.inheritance();
    for (index, fields) in item.field_lists().into_iter().enumerate() {
        let scope = match item.body {
            Body::Struct(_) => {
                let own = super::table::own_struct(item);
                quote!(__u::rules::Scope::of(#own))
            }
            Body::Enum { .. } => quote!(__u::rules::Scope::of_variant(&__TYPE, #index)),
        };
        for field in fields {
            match field.role {
                Role::Property => out.property(field, fields, &scope),
                Role::Plain | Role::Skipped => {}
                Role::Refused => continue,
            }
            if !field.is_native() {
                out.hides_nothing(field);
            }
        }
    }
    out.checks
}

struct Assertions<'a> {
    item: &'a Item,
    errors: &'a mut Errors,
    checks: Checks,
    count: usize,
}

/// A call of one of the runtime's rules, whose panic underlines `span`.
fn rule(span: Span, name: &str, arguments: &TokenStream) -> TokenStream {
    let name = format_ident!("{name}", span = span);
    quote_spanned!(span=> __u::rules::#name(#arguments))
}

/// The message of the runtime's trait `name`.
fn wording(name: &str) -> TokenStream {
    let name = format_ident!("{name}");
    quote!(<__u::Verdict<true> as __u::needs::#name<()>>::WORDING)
}

impl Assertions<'_> {
    /// A name for one more `static`. Numbering them saves a block around each.
    fn fresh_name(&mut self) -> proc_macro2::Ident {
        self.count += 1;
        format_ident!("__RULE_{}", self.count)
    }

    fn evaluate(&mut self, statements: &TokenStream) {
        if self.item.is_generic() {
            self.checks.start_up.extend(for_instance(quote!(#statements;)));
        }
        if self.item.is_dependent(statements) {
            return;
        }
        let name = self.fresh_name();
        self.checks.items.extend(quote!(static #name: () = { #statements; };));
    }

    fn assert(&mut self, span: Span, name: &str, arguments: &TokenStream) {
        self.evaluate(&rule(span, name, arguments));
    }

    /// Makes the runtime's trait `name` word the error if `verdict` is false.
    fn require(&mut self, span: Span, name: &str, field: &Field, verdict: &TokenStream) {
        let (name, ty) = (format_ident!("{name}"), &field.ty_tokens);
        let fits = self.fresh_name();
        let here = quote_spanned!(span=> __u::Verdict<{ #fits }>);
        self.checks.items.extend(quote! {
            static #fits: ::core::primitive::bool = #verdict;
            let () = <#here as __u::needs::#name<#ty>>::MET;
        });
    }

    /// Makes start-up refuse each instance for which `verdict` is false. `ty` shows the field's type.
    fn require_at_start_up(
        &mut self,
        name: &str,
        field: &Field,
        verdict: &TokenStream,
        ty: &TokenStream,
    ) {
        let (field, wording) = (&field.name, wording(name));
        self.checks.start_up.extend(quote!(__faults.require(#verdict, #field, #wording, &#ty);));
    }

    fn inheritance(&mut self) {
        let item = self.item;
        let own = super::table::own_struct(item);
        let first_of = |names| {
            item.fields()
                .filter(|it| it.is_property())
                .find_map(|it| it.specifiers.among(names).next())
        };
        if item.target == Target::Class
            && !item.specifiers.has("config")
            && let Some(entry) = first_of(&["config", "global_config"])
        {
            self.assert(entry.span, "has_config_file", &own);
        }
        let Some(parent) = &item.parent else { return };
        if item.target == Target::Class {
            self.assert(parent.span(), "may_extend_parent", &own);
        } else if !item.is_open_to_scripts()
            && let Some(entry) = first_of(&SCRIPT_ACCESS[..2])
        {
            self.assert(entry.span, "is_open_to_scripts", &own);
        }
        if let Some(within) = item.specifiers.tokens("within") {
            self.assert(within.span(), "within_is_no_looser", &own);
        }
        // One item for all the fields, since this is paid by every type that has a parent.
        let hides = item.fields().filter(|it| it.is_property()).map(|field| {
            let name = &field.name;
            rule(field.member.span(), "hides_nothing", &quote!(#own, #name))
        });
        self.evaluate(&quote!(#(#hides);*));
    }

    fn property(&mut self, field: &Field, siblings: &[Field], scope: &TokenStream) {
        let specifiers = &field.specifiers;
        if specifiers.iter().next().is_none() {
            return;
        }
        for (keys, name) in NEEDS {
            let Some(entry) = specifiers.among(keys).next() else { continue };
            if !plainly_meets(name, &field.ty) {
                let (need, ty) = (format_ident!("{name}"), field_type(field));
                let module = (name == "SaveGame").then(|| quote!((__u::module_path!())));
                let verdict = quote!(__u::rules::Need::#need #module.is_met_by(#ty));
                if !self.item.has_dependent(field) {
                    self.require(entry.span, name, field, &verdict);
                } else if name == "Script" {
                    // An instance whose arguments scripts cannot use is closed to them as a whole.
                    let verdict = quote!(!__u::is_script_type(__own.ty()) || #verdict);
                    self.require_at_start_up(name, field, &verdict, &ty);
                } else if name != "SaveGame" {
                    // An argument that marks no field for save games is saved whole.
                    self.require_at_start_up(name, field, &verdict, &ty);
                }
            }
        }
        for entry in specifiers.iter() {
            match (entry.spec.name, &entry.value) {
                ("default_subobject", Value::Type(class)) if self.item.target == Target::Class => {
                    let (ty, wanted) = (field_type(field), quote!(<#class as __u::AsClass>::CLASS));
                    self.assert(class.span(), "subobject_fits", &quote!(&__TYPE, #ty, #wanted));
                }
                ("base_struct", Value::Type(base)) => {
                    let (ty, wanted) =
                        (field_type(field), quote!(<#base as __u::AsStruct>::STRUCT));
                    self.assert(base.span(), "base_struct_fits", &quote!(#ty, #wanted));
                }
                (key, Value::Word(function)) if let Some(rule) = rule_for_function(key) => {
                    // A struct's `get_options` is its owner's function, which start-up looks for.
                    if let (Target::Class, Some(function)) = (self.item.target, function.ident()) {
                        let (krate, class) = (self.item.specifiers.crate_path(), &self.item.ident);
                        let ty = &field.ty_tokens;
                        self.checks
                            .items
                            .extend(check_reference(&krate, class, &function, rule, ty));
                    }
                }
                ("title_property", Value::Word(title)) => {
                    let (ty, name) = (field_type(field), &title.text);
                    self.assert(title.span, "title_exists", &quote!(#ty, #name));
                }
                ("array_clamp", Value::Word(list))
                    if self.item.sibling(siblings, &list.text).is_ok() =>
                {
                    let name = &list.text;
                    self.assert(list.span, "names_a_list", &quote!(#scope, #name));
                }
                ("edit_condition", Value::Expr(tokens)) => {
                    let checked =
                        Condition::parse(tokens).and_then(|it| self.boolean(&it, siblings, scope));
                    match checked {
                        Ok(call) => self.evaluate(&call),
                        Err(error) => self.errors.push(error),
                    }
                }
                _ => {}
            }
        }
    }

    fn boolean(
        &self,
        condition: &Condition,
        siblings: &[Field],
        scope: &TokenStream,
    ) -> syn::Result<TokenStream> {
        let (operand, text) = (self.operand(condition, siblings, scope)?, condition.to_string());
        Ok(rule(condition.tokens.span(), "boolean", &quote!(#operand, #text)))
    }

    /// A constant expression that works out the type of `condition`, and panics if it has none.
    fn operand(
        &self,
        condition: &Condition,
        siblings: &[Field],
        scope: &TokenStream,
    ) -> syn::Result<TokenStream> {
        let span = condition.tokens.span();
        let number = |inner: &Condition| {
            let (operand, text) = (self.operand(inner, siblings, scope)?, inner.to_string());
            syn::Result::Ok(rule(inner.tokens.span(), "number", &quote!(#operand, #text)))
        };
        Ok(match &condition.node {
            Node::Bool(_) => quote!(__u::rules::Operand::Bool),
            Node::Number(_) => quote!(__u::rules::Operand::Number),
            Node::Null => quote!(__u::rules::Operand::Null),
            Node::Field(path) => {
                self.item
                    .sibling(siblings, &path[0])
                    .map_err(|it| syn::Error::new_spanned(&condition.tokens, it))?;
                rule(span, "field", &quote!(#scope, &[#(#path),*]))
            }
            Node::Variant(path) => {
                let mut owner = path.clone();
                let variant = owner.segments.pop().map(|last| unraw(&last.ident));
                owner.segments.pop_punct();
                rule(span, "variant", &quote!(<#owner as __u::AsEnum>::ENUM, #variant))
            }
            Node::Not(inner) => self.boolean(inner, siblings, scope)?,
            Node::Negate(inner) => number(inner)?,
            Node::Binary(left, "&&" | "||", right) => {
                let (left, right) =
                    (self.boolean(left, siblings, scope)?, self.boolean(right, siblings, scope)?);
                quote!({ #left; #right })
            }
            Node::Binary(left, operator @ ("==" | "!=" | "&"), right) => {
                let texts = [left.to_string(), right.to_string()];
                let (left, right) =
                    (self.operand(left, siblings, scope)?, self.operand(right, siblings, scope)?);
                let name = if *operator == "&" { "bit_test" } else { "equality" };
                rule(span, name, &quote!(#left, #right, [#(#texts),*]))
            }
            Node::Binary(left, operator, right) => {
                let (left, right) = (number(left)?, number(right)?);
                let result =
                    if operator.starts_with(['<', '>']) { quote!(Bool) } else { quote!(Number) };
                quote!({ #left; #right; __u::rules::Operand::#result })
            }
        })
    }

    /// The rules for a field whose own type reflection does not describe.
    fn hides_nothing(&mut self, field: &Field) {
        let (ty, owner, is_class) =
            (&field.ty, &self.item.ident, self.item.target == Target::Class);
        let item = self.item;
        if item.has_dependent(field) && !field.specifiers.has("untraced") {
            self.arguments_hide_nothing(field);
        }
        let mut refuse = |name, fault: TokenStream| {
            let (span, verdict) =
                (field.member_span(), quote!({ use __u::Opaque as _; !(#fault) }));
            if item.has_dependent(field) {
                let (wording, ty) = (wording(name), written(ty));
                let call = rule(span, "expect", &quote!(#verdict, #wording, #ty));
                self.checks.constant.extend(quote!(#call;));
            } else {
                self.require(span, name, field, &verdict);
            }
        };
        let is_mutable = is_mutable(ty).filter(|_| field.is_property());
        if let Some(is_mutable) = &is_mutable {
            refuse("Immutable", is_mutable.clone());
        }
        let Some(holds) = holds_reference(item, ty).filter(|_| !field.specifiers.has("untraced"))
        else {
            return;
        };
        match field.role {
            Role::Plain if field.is_probed() => {
                let is_reflected = probe(field, &quote!(IS_REFLECTED));
                refuse("Untraced", quote!(!#is_reflected && #holds));
            }
            Role::Plain if is_class && field.name == "base" => {
                let is_parent = quote!(<__u::Probe<#ty>>::IS_CLASS);
                refuse("Untraced", quote!(#holds && !#is_parent));
                refuse("NoParent", is_parent);
            }
            Role::Plain => refuse("Untraced", holds),
            Role::Skipped if is_class => {
                refuse("Reported", quote!(#holds && !<__u::Probe<#owner>>::REPORTS));
            }
            Role::Skipped => refuse("SkippedInStruct", holds),
            // A generic constant may not read the descriptions of structs.
            _ if field.specifiers.has("with") && item.has_dependent(field) => {
                let shown = field_type(field);
                let verdict = quote!({ use __u::Opaque as _; !#holds || #shown.can_hold::<__u::StrongHandles>() });
                self.require_at_start_up(
                    "ShownByAdapter",
                    field,
                    &verdict,
                    &written(ty).to_token_stream(),
                );
            }
            _ => {
                let shown = field.specifiers.tokens("with").map(|_| field_type(field));
                let shown = shown.map(|shown| quote!(__u::rules::shows_reference(#shown)));
                let exemptions = shown.iter().chain(&is_mutable);
                refuse("ShownByAdapter", quote!(#holds #(&& !#exemptions)*));
            }
        }
    }

    /// The compiler sees no reference in a parameter, so each instance's arguments are asked.
    fn arguments_hide_nothing(&mut self, field: &Field) {
        let (ty, held) = (&field.ty_tokens, self.item.held_arguments(&field.ty));
        if held.is_empty() {
            return;
        }
        let holds = quote!((#(__u::Faults::holds_through::<#ty, #held>())||*));
        let (name, verdict) = match field.role {
            Role::Plain => ("Untraced", quote!(!#holds)),
            Role::Skipped => ("SkippedInStruct", quote!(!#holds)),
            _ => {
                let shown = field_type(field);
                ("ShownByAdapter", quote!(!#holds || #shown.can_hold::<__u::StrongHandles>()))
            }
        };
        self.require_at_start_up(name, field, &verdict, &written(&field.ty).to_token_stream());
    }
}

/// A type as people write it, for a message.
fn written(ty: &Type) -> String {
    let spaced = ty.to_token_stream().to_string();
    let gaps = [(" <", "<"), ("< ", "<"), (" >", ">"), (" ,", ","), (" ::", "::"), (":: ", "::")];
    gaps.iter().fold(spaced, |text, (wide, tight)| text.replace(wide, tight))
}

/// The runtime's rule for the function that a property's specifier names.
fn rule_for_function(key: &str) -> Option<&'static str> {
    Some(match key {
        "blueprint_getter" => "gets",
        "blueprint_setter" => "sets",
        "replicated_using" => "is_notified_of",
        "get_options" => "offers",
        _ => return None,
    })
}

/// Types that plainly pass are not checked, which keeps large crates quick to build.
fn plainly_meets(need: &str, ty: &Type) -> bool {
    match need {
        "Clamp" | "Numeric" => last_name(ty).is_some_and(|name| is_number(&name)),
        "Config" | "Script" | "SaveGame" => is_plain_data(ty),
        _ => false,
    }
}

fn is_number(name: &str) -> bool {
    matches!(Primitive::named(name), Some(Primitive::Integer | Primitive::Float))
}

//! Feeds the macros damaged declarations, as an editor does while someone types. None may panic.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::specifier::Target;
use crate::{function, types};

type Macro = fn(TokenStream, TokenStream) -> TokenStream;

/// The attribute, then the derive on its output, as the compiler would run them.
fn declare(target: Target, args: TokenStream, item: TokenStream) -> TokenStream {
    let rewritten = types::rewrite(target, args, item);
    let derived = types::derive(rewritten.clone());
    quote!(#rewritten #derived)
}

fn samples() -> Vec<(Macro, TokenStream, TokenStream)> {
    let fields = quote! {
        /// Documented.
        #[uproperty(edit_anywhere, default = Map::<u8, u8>::new(), category = "A|B", renamed_from("a", b))]
        pub r#type: HashMap<Name, Vec<ObjectPtr<Self>>>,
        #[uproperty(config, save_game, meta(clamp_min = -1, clamp_max = 2.5, units = "cm", custom(a, b = 1)))]
        speed: [f32; 3],
        #[uproperty(meta(edit_condition = "!on && (speed > 1 || kind == Kind::r#A)", array_clamp = list))]
        index: (i32, u8),
        #[uproperty(instanced, blueprint_getter = get, meta(allowed_classes(A, b::B), edit_condition = a.b != null))]
        child: Option<ObjectPtr<Part>>,
        #[uproperty(with = Adapter<A, B>, meta(must_implement = dyn Usable, title_property = "name"))]
        foreign: Foreign,
        plain: Arc<Mutex<Small<u8, N>>>,
    };
    let methods = quote! {
        #[ufunction(blueprint_native_event, blueprint_callable, meta(hide_pin = "a, b"))]
        pub fn hit(&self, heap: &Heap, #[uparam(default = 1)] a: i32, #[uparam(ref)] b: &mut Vec<u8>) -> bool { true }
        #[ufunction(override, server, reliable, with_validation)]
        fn run(this: ObjectPtr<Self>, heap: &mut Heap, name: &str) -> Result<()> { Ok(()) }
    };
    vec![
        (
            |args, item| declare(Target::Class, args, item),
            quote!(
                extends = a::Base,
                within = Owner,
                defaults(a.b = 1, c = "x"),
                version = 2,
                migrate = up,
                meta(display_name = "X")
            ),
            quote!(#[derive(Debug)] pub(crate) struct Sample { #fields }),
        ),
        (
            |args, item| declare(Target::Struct, args, item),
            quote!(blueprint_type, crate = ::a::b, module = "M"),
            quote!(
                #[repr(C)]
                struct Sample(#[uproperty(default = "x")] String, #[uproperty(skip)] u8);
            ),
        ),
        (
            |args, item| declare(Target::Enum, args, item),
            quote!(flags, meta(bitflags)),
            quote!(enum Sample { #[umeta(hidden)] A = 1, #[default] B(u8, Box<Self>) = 1 << 3, C { #fields } }),
        ),
        (function::expand_impl, quote!(), quote!(impl Sample { #methods })),
        (
            function::expand_impl,
            quote!(),
            quote!(impl ObjectHooks for Sample { fn begin_destroy(&mut self) {} }),
        ),
        (
            function::expand_interface,
            quote!(blueprintable),
            quote!(pub trait Usable: Other { #methods }),
        ),
        (
            function::expand_free,
            quote!(blueprint_pure, world_context = context, meta(expand_enum_as_execs = mode)),
            quote!(
                pub fn count(heap: &Heap, context: ObjectPtr<Object>, mode: Mode) -> usize {
                    0
                }
            ),
        ),
    ]
}

/// Tokens that are legal anywhere in a macro's input and awkward in most places.
fn awkward_tokens() -> Vec<TokenTree> {
    let text = r#"
        , = - < > | ! & :: # ; . () [] {} _ self Self crate r#fn dyn base meta custom extends true
        EditAnywhere größe 0 1e999 340282366920938463463374607431768211456 1u8 'c' b"x" "" " " "a b"
        "1abc" "r#" "_" "self" "(" "a.0" "é" "\0" "a,,b" "/Script/A.B" "a::" "1.0f" "crate::r#crate"
    "#;
    text.parse::<TokenStream>().unwrap().into_iter().collect()
}

/// Makes one change, at any depth.
fn mutate(stream: TokenStream, awkward_tokens: &[TokenTree], rng: &mut Rng) -> TokenStream {
    let mut tokens: Vec<TokenTree> = stream.into_iter().collect();
    let awkward = awkward_tokens[rng.usize(..awkward_tokens.len())].clone();
    if tokens.is_empty() {
        return awkward.into();
    }
    let groups: Vec<_> =
        (0..tokens.len()).filter(|&at| matches!(tokens[at], TokenTree::Group(_))).collect();
    if let Some(at) = rng.choice(groups).filter(|_| rng.u8(..5) > 0)
        && let TokenTree::Group(group) = &tokens[at]
    {
        tokens[at] =
            Group::new(group.delimiter(), mutate(group.stream(), awkward_tokens, rng)).into();
        return tokens.into_iter().collect();
    }
    let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
    match rng.u8(..8) {
        0 => drop(tokens.remove(at)),
        1 => tokens.truncate(at),
        2 => tokens.swap(at, other),
        3 => tokens.insert(at, tokens[other].clone()),
        4 => tokens.insert(at, awkward),
        5 => tokens[at] = Group::new(Delimiter::None, tokens[at].clone().into()).into(),
        _ => tokens[at] = awkward,
    }
    tokens.into_iter().collect()
}

#[test]
fn no_damage_makes_a_macro_panic_or_drop_its_item() {
    let (samples, awkward_tokens) = (samples(), awkward_tokens());
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(1500, |text| text.parse().unwrap());
    for seed in 0..rounds {
        let mut rng = Rng::with_seed(seed);
        let (expand, mut args, mut item) = samples[rng.usize(..samples.len())].clone();
        for _ in 0..rng.u8(1..4) {
            let part = if rng.u8(..4) == 0 { &mut args } else { &mut item };
            *part = mutate(part.clone(), &awkward_tokens, &mut rng);
        }
        let run = std::panic::AssertUnwindSafe(|| expand(args.clone(), item.clone()));
        let Ok(output) = std::panic::catch_unwind(run) else {
            panic!("seed {seed} panicked on #[..({args})] {item}");
        };
        if let Ok(syn::DeriveInput { ident, .. }) = syn::parse2(item.clone()) {
            assert!(output.to_string().contains(&format!(" {ident} ")), "seed {seed} lost {item}");
        }
    }
}

//! Turns specifiers and doc comments into the entries that the runtime reads.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

use super::{Form, Specifiers, Value, Word};

/// Specifiers that only steer the expansion, or whose value is code.
const UNRECORDED: [&str; 7] =
    ["crate", "extends", "default", "defaults", "custom_default", "migrate", "with"];

impl Specifiers {
    /// A `&[(key, MetaValue)]` with every specifier, and the doc comment as `tool_tip`.
    ///
    /// `meta` is a path to `MetaValue`, and `private` one to the runtime's hidden module.
    pub(crate) fn record(
        &self,
        attrs: &[Attribute],
        meta: &TokenStream,
        private: &TokenStream,
    ) -> TokenStream {
        let recorder = Recorder { meta, private };
        let mut entries = TokenStream::new();
        for entry in &self.entries {
            let key = entry.spec.name;
            if !UNRECORDED.contains(&key) {
                let value = recorder.value(key, entry.spec.form, &entry.value);
                entries.extend(quote!((#key, #meta::#value),));
            }
        }
        if !self.custom.is_empty() {
            let keys = self.custom.iter().map(|custom| &custom.key.text);
            let values = self.custom.iter().map(|it| recorder.value("", Form::Text, &it.value));
            entries.extend(quote! {
                ("custom", #meta::Group(#private::Meta::new(&[#((#keys, #meta::#values)),*]))),
            });
        }
        if !self.has("tool_tip")
            && let Some(docs) = docs(attrs)
        {
            entries.extend(quote!(("tool_tip", #meta::Text(#docs))));
        }
        quote!(&[#entries])
    }
}

struct Recorder<'a> {
    meta: &'a TokenStream,
    private: &'a TokenStream,
}

impl Recorder<'_> {
    /// A variant of `MetaValue`, without the path before it.
    fn value(&self, key: &str, form: Form, value: &Value) -> TokenStream {
        let text = |word: &Word| {
            let text = &word.text;
            quote!(Text(#text))
        };
        match value {
            Value::Flag(true) => quote!(Flag),
            Value::Flag(false) => quote!(Bool(false)),
            Value::Word(word) => text(word),
            Value::Words(words) => self.list(words.iter().map(text)),
            Value::Number(number) => match number.integer {
                Some(integer) => quote!(Int(#integer)),
                None => {
                    let float = Literal::f64_suffixed(number.float);
                    quote!(Float(#float))
                }
            },
            Value::Type(ty) => self.link(key, ty),
            Value::Types(types) => self.list(types.iter().map(|ty| self.link(key, ty))),
            Value::Expr(tokens) if form == Form::Condition => {
                let text = super::condition::canonical_text(tokens);
                quote!(Text(#text))
            }
            Value::Expr(_) | Value::Assignments(_) => quote!(Flag),
        }
    }

    fn list(&self, values: impl Iterator<Item = TokenStream>) -> TokenStream {
        let meta = self.meta;
        quote!(List(&[#(#meta::#values),*]))
    }

    /// Going through the trait is what makes the compiler check the kind of type that is named.
    fn link(&self, key: &str, ty: &TokenStream) -> TokenStream {
        let private = self.private;
        match key {
            "base_struct" | "row_type" | "meta_struct" => {
                quote!(Type(#private::struct_type(<#ty as #private::AsStruct>::STRUCT)))
            }
            "bitmask_enum" => quote!(Type(<#ty as #private::AsEnum>::ENUM.ty())),
            "must_implement" => {
                let is_dyn =
                    ty.clone().into_iter().next().is_some_and(|it| it.to_string() == "dyn");
                let keyword = (!is_dyn).then(|| quote!(dyn));
                quote!(Type(<#private::InterfacePtr<#keyword #ty> as #private::Reflect>::TYPE.get()))
            }
            _ => quote!(Type(#private::class_type(<#ty as #private::AsClass>::CLASS))),
        }
    }
}

/// The doc comment as a string, or as a `concat!` if a macro supplies part of it.
fn docs(attrs: &[Attribute]) -> Option<TokenStream> {
    let mut parts = Vec::new();
    let mut text = String::new();
    for attr in attrs {
        let Meta::NameValue(doc) = &attr.meta else {
            continue;
        };
        if !doc.path.is_ident("doc") {
            continue;
        }
        let mut value = &doc.value;
        while let Expr::Group(group) = value {
            value = &group.expr;
        }
        if let Expr::Lit(ExprLit { lit: Lit::Str(lines), .. }) = value {
            for line in lines.value().split('\n') {
                text.push_str(line.strip_prefix(' ').unwrap_or(line).trim_end());
                text.push('\n');
            }
        } else {
            parts.extend([text.to_token_stream(), value.to_token_stream()]);
            text = "\n".to_owned();
        }
    }
    if parts.is_empty() {
        let text = text.trim();
        return (!text.is_empty()).then(|| text.to_token_stream());
    }
    let last = text.trim_end();
    Some(quote!(::core::concat!(#(#parts,)* #last)))
}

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
        let entries = Recorder { meta, private, words: None }.entries(self, attrs);
        quote!(&[#entries])
    }

    /// The same in two parts, as a field's table takes them: flags and text packed in one string,
    /// and the remaining entries.
    pub(crate) fn record_packed(
        &self,
        attrs: &[Attribute],
        meta: &TokenStream,
        private: &TokenStream,
    ) -> (String, TokenStream) {
        let mut recorder = Recorder { meta, private, words: Some(String::new()) };
        let entries = recorder.entries(self, attrs);
        (recorder.words.unwrap_or_default(), entries)
    }
}

struct Recorder<'a> {
    meta: &'a TokenStream,
    private: &'a TokenStream,
    words: Option<String>,
}

impl Recorder<'_> {
    fn entries(&mut self, specifiers: &Specifiers, attrs: &[Attribute]) -> TokenStream {
        let (meta, private) = (self.meta, self.private);
        let mut entries = TokenStream::new();
        for entry in &specifiers.entries {
            let key = entry.spec.name;
            let is_done = match &entry.value {
                _ if UNRECORDED.contains(&key) => true,
                Value::Flag(true) => self.pack(key, None),
                Value::Word(word) => self.pack(key, Some(&word.text)),
                _ => false,
            };
            if !is_done {
                let value = self.value(key, entry.spec.form, &entry.value);
                entries.extend(quote!((#key, #meta::#value),));
            }
        }
        if !specifiers.custom.is_empty() {
            let keys = specifiers.custom.iter().map(|custom| &custom.key.text);
            let values = specifiers.custom.iter().map(|it| self.value("", Form::Text, &it.value));
            entries.extend(quote! {
                ("custom", #meta::Group(#private::Meta::new(&[#((#keys, #meta::#values)),*]))),
            });
        }
        match docs(attrs).filter(|_| !specifiers.has("tool_tip")) {
            Some(Docs::Text(text)) if !self.pack("tool_tip", Some(&text)) => {
                entries.extend(quote!(("tool_tip", #meta::Text(#text))));
            }
            Some(Docs::Computed(text)) => entries.extend(quote!(("tool_tip", #meta::Text(#text)))),
            _ => {}
        }
        entries
    }

    /// Adds the entry to `words`, if there are words and it can be one.
    fn pack(&mut self, key: &str, text: Option<&str>) -> bool {
        let Some(words) = &mut self.words else { return false };
        match text {
            Some(text) if text.contains('\0') => return false,
            Some(text) => words.extend([key, "=", text, "\0"]),
            None => words.extend([key, "\0"]),
        }
        true
    }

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
                quote!(Type(<#ty as #private::AsStruct>::TYPE))
            }
            "bitmask_enum" => quote!(Type(<#ty as #private::AsEnum>::TYPE)),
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

enum Docs {
    Text(String),
    /// A `concat!`, since a macro supplies part of the text.
    Computed(TokenStream),
}

/// The lines of a comment, without the ` *` that may start each later line of a block.
fn without_margin(comment: &str) -> Vec<&str> {
    let mut lines: Vec<_> = comment.split('\n').collect();
    let is_starred =
        |line: &str| line.starts_with([' ', '\t']) && line.trim_start().starts_with('*');
    if lines[1..].iter().all(|line| is_starred(line) || line.trim().is_empty()) {
        for line in &mut lines[1..] {
            *line = line.trim_start().strip_prefix('*').unwrap_or_default();
        }
    }
    lines
}

fn docs(attrs: &[Attribute]) -> Option<Docs> {
    let mut parts = Vec::new();
    let mut text = String::new();
    for attr in attrs {
        let mut value = match &attr.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => &doc.value,
            _ => continue,
        };
        while let Expr::Group(group) = value {
            value = &group.expr;
        }
        if let Expr::Lit(ExprLit { lit: Lit::Str(lines), .. }) = value {
            for line in without_margin(&lines.value()) {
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
        return (!text.is_empty()).then(|| Docs::Text(text.to_owned()));
    }
    let last = text.trim_end();
    Some(Docs::Computed(quote!(::core::concat!(#(#parts,)* #last))))
}

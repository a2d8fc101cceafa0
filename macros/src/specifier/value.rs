//! The values that specifiers take, and how each form is read from tokens.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Lit;

use super::Form;
use crate::tokens::{flatten, is_punct, source_text, split, unraw};

/// A string or a name, with the token that it came from.
#[derive(Clone)]
pub(crate) struct Word {
    /// Without quotes or `r#`.
    pub(crate) text: String,
    pub(crate) span: Span,
}

impl Word {
    /// The word as an identifier on its own token, if it can be one.
    pub(crate) fn ident(&self) -> Option<Ident> {
        let mut ident = syn::parse_str::<Ident>(&self.text)
            .ok()
            .or_else(|| is_name(&self.text).then(|| Ident::new_raw(&self.text, self.span)))?;
        ident.set_span(self.span);
        Some(ident)
    }
}

/// Whether `text` could name a field or function, perhaps as a raw identifier.
fn is_name(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_some_and(|c| c == '_' || c.is_ascii_alphabetic())
        && chars.all(|c| c == '_' || c.is_ascii_alphanumeric())
        && !matches!(text, "_" | "self" | "Self" | "super" | "crate")
}

/// A number as written, sign included.
#[derive(Clone)]
pub(crate) struct Number {
    /// The exact value, if it was written as an integer.
    pub(crate) integer: Option<i128>,
    pub(crate) float: f64,
    pub(crate) tokens: TokenStream,
}

impl Number {
    /// The number that `tokens` are, if they are a literal.
    pub(crate) fn of(tokens: &TokenStream) -> Option<Self> {
        number(&Vec::from_iter(tokens.clone()))
    }

    pub(crate) fn is_above(&self, other: &Self) -> bool {
        self.integer.zip(other.integer).map_or(self.float > other.float, |(a, b)| a > b)
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&source_text(&self.tokens))
    }
}

#[derive(Clone)]
pub(crate) enum Value {
    Flag(bool),
    Word(Word),
    Words(Vec<Word>),
    Number(Number),
    Type(TokenStream),
    Types(Vec<TokenStream>),
    Expr(TokenStream),
    /// `field = expression` pairs; a field may be a dotted path.
    Assignments(Vec<(TokenStream, TokenStream)>),
}

impl Value {
    /// The value as it would be written after a key, from the `=` or the parenthesis on.
    pub(super) fn to_source(&self, form: Form) -> String {
        let quoted = matches!(form, Form::Text | Form::Label | Form::Labels);
        let word = |word: &Word| {
            if quoted { format!("{:?}", word.text) } else { word.text.clone() }
        };
        let list = |items: Vec<String>| match items.as_slice() {
            [only] => format!(" = {only}"),
            _ => format!("({})", items.join(", ")),
        };
        match self {
            Self::Flag(true) => String::new(),
            Self::Flag(false) => " = false".to_owned(),
            Self::Word(only) => list(vec![word(only)]),
            Self::Words(words) => list(words.iter().map(word).collect()),
            Self::Number(number) => list(vec![source_text(&number.tokens)]),
            Self::Expr(tokens) if form == Form::Condition => format!(" = {:?}", tokens.to_string()),
            Self::Expr(tokens) => list(vec![tokens.to_string()]),
            Self::Type(tokens) => list(vec![source_text(tokens)]),
            Self::Types(types) => list(types.iter().map(source_text).collect()),
            Self::Assignments(pairs) => {
                let pairs: Vec<_> =
                    pairs.iter().map(|(to, from)| format!("{to} = {from}")).collect();
                format!("({})", pairs.join(", "))
            }
        }
    }
}

/// What followed a key.
#[derive(Clone, Copy)]
pub(super) enum Raw<'a> {
    Nothing,
    /// The tokens after `=`.
    Assigned(&'a [TokenTree]),
    /// The parenthesised group, as its only token.
    Listed(&'a [TokenTree]),
}

impl<'a> Raw<'a> {
    pub(super) fn tokens(self) -> &'a [TokenTree] {
        match self {
            Self::Nothing => &[],
            Self::Assigned(tokens) | Self::Listed(tokens) => tokens,
        }
    }
}

/// Reads a value in the given form, or gives `None` if it has another.
pub(super) fn read(form: Form, raw: Raw<'_>) -> Option<Value> {
    let tokens = match (raw, form) {
        (Raw::Nothing, Form::Flag | Form::Switch | Form::OptionalName) => {
            return Some(Value::Flag(true));
        }
        (Raw::Listed(tokens), Form::Labels | Form::Names | Form::NamesOrCount)
        | (Raw::Listed(tokens), Form::Types | Form::Assignments)
        | (Raw::Assigned(tokens), _) => tokens,
        _ => return None,
    };
    match form {
        Form::Flag => None,
        Form::Switch => boolean(tokens).map(Value::Flag),
        Form::Text => string(tokens).map(Value::Word),
        Form::Label => label(tokens).map(Value::Word),
        Form::Name | Form::OptionalName => name(tokens).map(Value::Word),
        Form::Labels => words(tokens).map(Value::Words),
        Form::Names => words(tokens).filter(|all| all.iter().all(can_be_name)).map(Value::Words),
        Form::NamesOrCount => read(Form::Count, raw).or_else(|| read(Form::Names, raw)),
        Form::Number => number(tokens).map(Value::Number),
        Form::Count => number(tokens)
            .filter(|number| number.integer.is_some_and(|n| u32::try_from(n).is_ok()))
            .map(Value::Number),
        Form::Type => ty(tokens).map(Value::Type),
        Form::Types => types(tokens).map(Value::Types),
        Form::Expr => expr(tokens).map(Value::Expr),
        Form::Condition => condition(tokens).map(Value::Expr),
        Form::Assignments => assignments(tokens).map(Value::Assignments),
    }
}

/// Reads a value as Unreal would write it, to offer the Rust spelling of it.
pub(super) fn read_loosely(form: Form, raw: Raw<'_>) -> Option<Value> {
    let tokens = raw.tokens();
    read(form, raw).or_else(|| read(form, Raw::Assigned(tokens))).or_else(|| {
        let word = label(tokens)?;
        let text = match form {
            Form::Text => return Some(Value::Word(word)),
            Form::Flag => {
                return word.text.eq_ignore_ascii_case("true").then_some(Value::Flag(true));
            }
            Form::Switch => word.text.to_lowercase(),
            Form::Number => word.text.trim_end_matches(['f', 'F']).trim_end_matches('.').to_owned(),
            // `/Script/Module.Type` is `Type`.
            Form::Type | Form::Types => {
                let names = word.text.split(',').filter_map(|path| path.rsplit('.').next());
                let names = names.collect::<Vec<_>>().join(",");
                if form == Form::Types { format!("({names})") } else { names }
            }
            _ => word.text,
        };
        let tokens: Vec<_> = lex(&text, word.span)?.into_iter().collect();
        read(form, Raw::Assigned(&tokens))
    })
}

/// The value of a project's own key, whose form nobody has declared.
pub(super) fn read_any(raw: Raw<'_>) -> Option<Value> {
    [Form::Switch, Form::Number, Form::Label, Form::Labels]
        .into_iter()
        .find_map(|form| read(form, raw))
}

fn boolean(tokens: &[TokenTree]) -> Option<bool> {
    match flatten(tokens.to_vec()).as_slice() {
        [TokenTree::Ident(ident)] if ident == "true" => Some(true),
        [TokenTree::Ident(ident)] if ident == "false" => Some(false),
        _ => None,
    }
}

fn string(tokens: &[TokenTree]) -> Option<Word> {
    let [TokenTree::Literal(literal)] = &flatten(tokens.to_vec())[..] else {
        return None;
    };
    match Lit::new(literal.clone()) {
        Lit::Str(string) => Some(Word { text: string.value(), span: literal.span() }),
        _ => None,
    }
}

fn label(tokens: &[TokenTree]) -> Option<Word> {
    match flatten(tokens.to_vec()).as_slice() {
        [TokenTree::Ident(ident)] => Some(Word { text: unraw(ident), span: ident.span() }),
        _ => string(tokens),
    }
}

fn can_be_name(word: &Word) -> bool {
    word.ident().is_some() || matches!(word.text.as_str(), "self")
}

fn name(tokens: &[TokenTree]) -> Option<Word> {
    let tokens = flatten(tokens.to_vec());
    let bare = match tokens.as_slice() {
        [TokenTree::Ident(ty), first, second, rest @ ..]
            if ty == "Self" && is_punct(first, ':') && is_punct(second, ':') =>
        {
            rest
        }
        all => all,
    };
    label(bare).filter(|word| word.ident().is_some())
}

/// The contents of `(..)` or `[..]`, or else the tokens themselves.
fn contents(tokens: &[TokenTree]) -> Vec<TokenTree> {
    match flatten(tokens.to_vec()).as_slice() {
        [TokenTree::Group(group)] if group.delimiter() != Delimiter::Brace => {
            group.stream().into_iter().collect()
        }
        _ => tokens.to_vec(),
    }
}

fn words(tokens: &[TokenTree]) -> Option<Vec<Word>> {
    let mut words = Vec::new();
    for item in split(&contents(tokens)) {
        let Word { text, span } = label(item)?;
        words.extend(text.split(',').map(|part| Word { text: part.trim().to_owned(), span }));
    }
    (!words.is_empty() && words.iter().all(|word| !word.text.is_empty())).then_some(words)
}

fn number(tokens: &[TokenTree]) -> Option<Number> {
    let flat = flatten(tokens.to_vec());
    let (sign, literal) = match flat.as_slice() {
        [TokenTree::Literal(literal)] => ("", literal),
        [minus, TokenTree::Literal(literal)] if is_punct(minus, '-') => ("-", literal),
        _ => return None,
    };
    let digits = match Lit::new(literal.clone()) {
        Lit::Int(int) => format!("{sign}{}", int.base10_digits()),
        Lit::Float(float) => format!("{sign}{}", float.base10_digits()),
        _ => return None,
    };
    let float = digits.parse().ok().filter(|float: &f64| float.is_finite())?;
    Some(Number { integer: digits.parse().ok(), float, tokens: flat.into_iter().collect() })
}

/// The tokens inside a string, all placed on that string.
fn lex(text: &str, span: Span) -> Option<TokenStream> {
    // The compiler's own lexer reports some faults instead of returning them, so it gets only what
    // a path or a condition can contain.
    let plain =
        |c: char| c.is_alphanumeric() || c.is_ascii_whitespace() || "_!&|=<>+-*/().,:".contains(c);
    let bare = text.replace("r#", "");
    if !bare.chars().all(plain) || bare.contains("/*") || bare.contains("//") {
        return None;
    }
    syn::LitStr::new(text, span).parse().ok()
}

fn ty(tokens: &[TokenTree]) -> Option<TokenStream> {
    let stream = match (tokens, string(tokens)) {
        ([TokenTree::Ident(_)], _) | (_, None) => tokens.iter().cloned().collect(),
        (_, Some(word)) => lex(&word.text, word.span)?,
    };
    let mut parsed = syn::parse2::<syn::Type>(stream).ok()?;
    while let syn::Type::Group(group) = parsed {
        parsed = *group.elem;
    }
    let is_named = match &parsed {
        syn::Type::TraitObject(object) => object.dyn_token.is_some() && object.bounds.len() == 1,
        other => matches!(other, syn::Type::Path(_)),
    };
    is_named.then(|| parsed.into_token_stream())
}

fn types(tokens: &[TokenTree]) -> Option<Vec<TokenStream>> {
    let tokens = match string(tokens) {
        Some(word) => lex(&word.text, word.span)?.into_iter().collect(),
        None => contents(tokens),
    };
    split(&tokens).map(ty).collect::<Option<Vec<_>>>().filter(|types| !types.is_empty())
}

fn expr(tokens: &[TokenTree]) -> Option<TokenStream> {
    let stream: TokenStream = tokens.iter().cloned().collect();
    let is_valid = matches!(tokens, [TokenTree::Literal(_)])
        || syn::parse2::<syn::Expr>(stream.clone()).is_ok();
    is_valid.then_some(stream)
}

/// The grammar is checked later, by the stage that knows the fields.
fn condition(tokens: &[TokenTree]) -> Option<TokenStream> {
    let stream = match string(tokens) {
        Some(word) => lex(&word.text, word.span)?,
        None => tokens.iter().cloned().collect(),
    };
    (!stream.is_empty()).then_some(stream)
}

fn assignments(tokens: &[TokenTree]) -> Option<Vec<(TokenStream, TokenStream)>> {
    let parser = syn::punctuated::Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
    let items = syn::parse::Parser::parse2(parser, contents(tokens).into_iter().collect()).ok()?;
    let pair = |item| match item {
        syn::Expr::Assign(assign) if is_field_path(&assign.left) => {
            Some((assign.left.into_token_stream(), assign.right.into_token_stream()))
        }
        _ => None,
    };
    items.into_iter().map(pair).collect()
}

fn is_field_path(expr: &syn::Expr) -> bool {
    match expr {
        syn::Expr::Path(path) => path.path.get_ident().is_some(),
        syn::Expr::Field(field) => is_field_path(&field.base),
        syn::Expr::Group(group) => is_field_path(&group.expr),
        _ => false,
    }
}

//! An `edit_condition` as a tree that knows its tokens, and the one spelling that is recorded.

use std::fmt;
use std::ops::Range;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::Lit;
use uobject_specifiers::condition::{self, Node, Visitor, is_keyword, precedence};

use crate::tokens::{flatten, is_punct, unraw};

/// One node of a condition, with the tokens that it was parsed from.
pub(crate) struct Condition {
    pub(crate) node: Node<Box<Condition>, syn::Path>,
    pub(crate) tokens: TokenStream,
}

impl Condition {
    pub(crate) fn parse(tokens: &TokenStream) -> syn::Result<Box<Self>> {
        let (mut source, mut text) = (Source::default(), String::new());
        source.write(tokens.clone(), &mut text);
        condition::parse(&text, &mut source)
            .map_err(|(at, message)| syn::Error::new_spanned(source.tokens(at), message))
    }

    /// How tightly the node binds. `&` counts as a comparison, so that neither is bare in the other.
    fn precedence(&self) -> Option<usize> {
        let Node::Binary(_, operator, _) = self.node else { return None };
        precedence(if operator == "&" { "==" } else { operator })
    }

    /// The node as an operand, in parentheses if `is_loose` holds for its precedence.
    fn operand(&self, is_loose: impl Fn(usize) -> bool) -> String {
        if self.precedence().is_some_and(is_loose) { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.node {
            Node::Bool(value) => value.fmt(f),
            Node::Number(digits) => digits.fmt(f),
            Node::Null => f.write_str("null"),
            Node::Field(path) => match path.join(".") {
                name if is_keyword(&name) => write!(f, "self.{name}"),
                path => path.fmt(f),
            },
            Node::Variant(path) => {
                let names: Vec<_> = path.segments.iter().map(|part| unraw(&part.ident)).collect();
                names[names.len() - 2..].join("::").fmt(f)
            }
            Node::Not(inner) => write!(f, "!{}", inner.operand(|_| true)),
            Node::Negate(inner) => write!(f, "-{}", inner.operand(|_| true)),
            Node::Binary(left, operator, right) => {
                let own = self.precedence().unwrap_or_default();
                let chains = Some(own) != precedence("==");
                let left = left.operand(|level| level < own || level == own && !chains);
                write!(f, "{left} {operator} {}", right.operand(|level| level <= own))
            }
        }
    }
}

/// A condition that does not parse is reported by the checks, and its text is never used.
pub(super) fn canonical_text(tokens: &TokenStream) -> String {
    Condition::parse(tokens).map(|condition| condition.to_string()).unwrap_or_default()
}

/// Each token of a condition, with its bytes in the text that the parser reads.
#[derive(Default)]
struct Source(Vec<(Range<usize>, TokenTree)>);

impl Source {
    fn write(&mut self, tokens: TokenStream, text: &mut String) {
        for token in tokens {
            let written = match &token {
                // A path from `macro_rules!` may go on after its invisible group, as in `$ty::A`.
                TokenTree::Group(group) if is_path_fragment(&token) => {
                    self.write(group.stream(), text);
                    continue;
                }
                TokenTree::Group(group)
                    if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::None) =>
                {
                    self.push(&token, "(", text);
                    self.write(group.stream(), text);
                    ")".to_owned()
                }
                TokenTree::Literal(literal) => match Lit::new(literal.clone()) {
                    Lit::Int(int) => int.base10_digits().to_owned(),
                    Lit::Float(float)
                        if let Ok(float) = float.base10_parse::<f64>()
                            && float.is_finite() =>
                    {
                        float.to_string()
                    }
                    // Not as written, since `b"text"` would read as a field.
                    _ => "?".to_owned(),
                },
                _ => token.to_string(),
            };
            self.push(&token, &written, text);
        }
    }

    fn push(&mut self, token: &TokenTree, written: &str, text: &mut String) {
        self.0.push((text.len()..text.len() + written.len(), token.clone()));
        text.push_str(written);
        if !matches!(token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint) {
            text.push(' ');
        }
    }

    fn tokens(&self, at: Range<usize>) -> TokenStream {
        let inside = self.0.iter().filter(|(own, _)| own.start < at.end && at.start < own.end);
        inside.map(|(_, token)| token.clone()).collect()
    }
}

impl Visitor<'_> for Source {
    type Output = Box<Condition>;
    type Variant = syn::Path;

    fn variant(&mut self, _: [&str; 2], at: Range<usize>) -> Option<syn::Path> {
        syn::parse2(self.tokens(at)).ok()
    }

    fn node(&mut self, node: Node<Self::Output, syn::Path>, at: Range<usize>) -> Self::Output {
        Box::new(Condition { node, tokens: self.tokens(at) })
    }
}

/// Whether `group` is invisible, and has only names with `.` or `::` between them.
fn is_path_fragment(group: &TokenTree) -> bool {
    flatten([group.clone()]).iter().all(|token| {
        matches!(token, TokenTree::Ident(_)) || is_punct(token, ':') || is_punct(token, '.')
    })
}

//! Expressions that `macro_rules!` has substituted.
//!
//! In `2 * $n`, invisible delimiters keep `$n` whole. The compiler ignores them in the output of a
//! procedural macro, so an expansion that repeats the expression could give it another value.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::{Expr, ExprReference, ExprUnary};

use crate::errors::Errors;
use crate::tokens::is_group;

/// Reports each fragment in `tokens` that an operator beside it would split. Says if there was one.
pub(crate) fn refuse_split(tokens: &TokenStream, errors: &mut Errors) -> bool {
    let tokens: Vec<_> = tokens.clone().into_iter().collect();
    let mut found = false;
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        if group.delimiter() == Delimiter::None
            && syn::parse2(group.stream())
                .is_ok_and(|it| is_split(&it, &tokens[..at], tokens.get(at + 1)))
        {
            let message = "this macro argument has operators of its own, and would lose its grouping here; put it in parentheses, as in `2 * ($n)`";
            errors.at(group.span(), message);
            found = true;
        } else {
            found |= refuse_split(&group.stream(), errors);
        }
    }
    found
}

fn is_split(fragment: &Expr, before: &[TokenTree], next: Option<&TokenTree>) -> bool {
    let is_postfix = match next {
        Some(TokenTree::Punct(punct)) => matches!(punct.as_char(), '.' | '?'),
        Some(TokenTree::Group(group)) => group.delimiter() != Delimiter::Brace,
        _ => false,
    };
    let is_infix = match next {
        Some(TokenTree::Punct(punct)) => !matches!(punct.as_char(), ',' | ';'),
        Some(TokenTree::Ident(word)) => word == "as",
        _ => false,
    };
    let follows_operator = match before {
        [.., TokenTree::Punct(first), TokenTree::Punct(_)] if first.spacing() == Spacing::Joint => {
            true
        }
        [.., TokenTree::Punct(punct)] => !matches!(punct.as_char(), ',' | ';' | ':' | '='),
        _ => false,
    };
    match fragment {
        Expr::Group(inner) => is_split(&inner.expr, before, next),
        Expr::Unary(ExprUnary { expr, .. }) | Expr::Reference(ExprReference { expr, .. }) => {
            is_postfix || is_split(expr, &[], next)
        }
        Expr::Lit(_) | Expr::Path(_) | Expr::Macro(_) | Expr::Struct(_) | Expr::Infer(_) => false,
        // `$f()` would become a method call.
        Expr::Field(_) => next.is_some_and(|next| is_group(next, Delimiter::Parenthesis)),
        Expr::Call(_) | Expr::MethodCall(_) | Expr::Index(_) => false,
        Expr::Paren(_) | Expr::Tuple(_) | Expr::Array(_) | Expr::Repeat(_) => false,
        Expr::Block(_) | Expr::Const(_) => false,
        _ => is_postfix || is_infix || follows_operator,
    }
}

//! The grammar of `edit_condition`.

use std::fmt;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{BinOp, Expr, Lit, Member, UnOp};

use super::unraw;

/// One node of a condition, with the tokens that it was parsed from.
pub(crate) struct Condition {
    pub(crate) node: Node,
    pub(crate) tokens: TokenStream,
}

pub(crate) enum Node {
    Bool(bool),
    Number(String),
    Null,
    /// A field, then fields within it.
    Field(Vec<String>),
    /// `Enum::Variant`.
    Variant(syn::Path),
    Not(Box<Condition>),
    Negate(Box<Condition>),
    Binary(Box<Condition>, &'static str, Box<Condition>),
}

const GRAMMAR: &str = "a condition is made of fields, numbers, `true`, `false`, `null`, \
    `Enum::Variant`, parentheses and the operators `! && || == != < <= > >= + - * / &`";

impl Condition {
    pub(crate) fn parse(tokens: &TokenStream) -> syn::Result<Self> {
        let expr = syn::parse2(tokens.clone()).map_err(|_| {
            syn::Error::new_spanned(tokens, format!("this is not a whole condition; {GRAMMAR}"))
        })?;
        Self::from_expr(&expr)
    }

    fn from_expr(expr: &Expr) -> syn::Result<Self> {
        let refuse = |what: &str| syn::Error::new_spanned(expr, format!("{what}; {GRAMMAR}"));
        let unsupported = || refuse("an editor cannot evaluate this");
        let boxed = |expr| Self::from_expr(expr).map(Box::new);
        let node = match expr {
            Expr::Paren(inner) => return Self::from_expr(&inner.expr),
            Expr::Group(inner) => return Self::from_expr(&inner.expr),
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(value) => Node::Bool(value.value),
                Lit::Int(int) => Node::Number(int.base10_digits().to_owned()),
                Lit::Float(float) => Node::Number(float.base10_parse::<f64>()?.to_string()),
                _ => return Err(unsupported()),
            },
            Expr::Path(path)
                if ["null", "nullptr", "None"].iter().any(|it| path.path.is_ident(it)) =>
            {
                Node::Null
            }
            Expr::Path(path) if path.qself.is_none() && path.path.segments.len() > 1 => {
                Node::Variant(path.path.clone())
            }
            Expr::Path(_) | Expr::Field(_) => Node::Field(
                field_path(expr).filter(|path| !path.is_empty()).ok_or_else(unsupported)?,
            ),
            Expr::Unary(unary) => match unary.op {
                UnOp::Not(_) => Node::Not(boxed(&unary.expr)?),
                UnOp::Neg(_) => Node::Negate(boxed(&unary.expr)?),
                _ => return Err(unsupported()),
            },
            Expr::Binary(binary) => {
                let operator = operator(binary.op).ok_or_else(unsupported)?;
                Node::Binary(boxed(&binary.left)?, operator, boxed(&binary.right)?)
            }
            Expr::Assign(_) => {
                return Err(syn::Error::new_spanned(
                    expr,
                    "a condition cannot assign; write `==` to compare",
                ));
            }
            Expr::Call(_) | Expr::MethodCall(_) => {
                return Err(refuse("a condition cannot call a function"));
            }
            _ => return Err(unsupported()),
        };
        Ok(Self { node, tokens: expr.to_token_stream() })
    }

    /// How tightly the node binds, in the grammar that the runtime parses.
    fn precedence(&self) -> u8 {
        match self.node {
            Node::Binary(_, "||", _) => 0,
            Node::Binary(_, "&&", _) => 1,
            Node::Binary(_, "+" | "-", _) => 3,
            Node::Binary(_, "*" | "/", _) => 4,
            Node::Binary(..) => COMPARISON,
            _ => 5,
        }
    }

    fn operand(&self, least: u8) -> String {
        if self.precedence() < least { format!("({self})") } else { self.to_string() }
    }
}

const COMPARISON: u8 = 2;

/// The one spelling that the runtime has to parse.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        match &self.node {
            Node::Bool(value) => value.fmt(f),
            Node::Number(digits) => digits.fmt(f),
            Node::Null => f.write_str("null"),
            Node::Field(path) => path.join(".").fmt(f),
            Node::Variant(path) => {
                let names: Vec<_> = path.segments.iter().map(|part| unraw(&part.ident)).collect();
                names[names.len() - 2..].join("::").fmt(f)
            }
            Node::Not(inner) => write!(f, "!{}", inner.operand(own)),
            Node::Negate(inner) => write!(f, "-{}", inner.operand(own)),
            Node::Binary(left, operator, right) => {
                // Comparisons do not chain.
                let left = left.operand(own + u8::from(own == COMPARISON));
                write!(f, "{left} {operator} {}", right.operand(own + 1))
            }
        }
    }
}

/// A condition that does not parse is reported by the checks, and its text is never used.
pub(super) fn canonical_text(tokens: &TokenStream) -> String {
    Condition::parse(tokens).map(|condition| condition.to_string()).unwrap_or_default()
}

/// `a.b` as its names. A leading `self.` is allowed, and dropped.
fn field_path(expr: &Expr) -> Option<Vec<String>> {
    match expr {
        Expr::Group(group) => field_path(&group.expr),
        Expr::Path(path) if path.path.is_ident("self") => Some(Vec::new()),
        Expr::Path(path) => Some(vec![unraw(path.path.get_ident()?)]),
        Expr::Field(field) => {
            let Member::Named(name) = &field.member else {
                return None;
            };
            let mut path = field_path(&field.base)?;
            path.push(unraw(name));
            Some(path)
        }
        _ => None,
    }
}

fn operator(op: BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Or(_) => "||",
        BinOp::And(_) => "&&",
        BinOp::Eq(_) => "==",
        BinOp::Ne(_) => "!=",
        BinOp::Lt(_) => "<",
        BinOp::Le(_) => "<=",
        BinOp::Gt(_) => ">",
        BinOp::Ge(_) => ">=",
        BinOp::BitAnd(_) => "&",
        BinOp::Add(_) => "+",
        BinOp::Sub(_) => "-",
        BinOp::Mul(_) => "*",
        BinOp::Div(_) => "/",
        _ => return None,
    })
}

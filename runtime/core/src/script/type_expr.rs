//! Types as a script writes them, which is as Rust does.

use std::fmt;

use crate::{Error, ErrorKind, Result};

/// Deeper nesting is a damaged file, and must not exhaust the stack.
const MAX_DEPTH: usize = 32;

pub(super) fn ends_name(letter: char) -> bool {
    letter.is_whitespace() || "<>()[],;".contains(letter)
}

/// A type before any name in it is looked up.
pub(super) struct TypeExpr<'a> {
    /// A name or a path; `()` for a tuple, and `[]` for an array.
    pub(super) name: &'a str,
    /// What stands in angle or other brackets. An array's length is its second.
    pub(super) parts: Vec<TypeExpr<'a>>,
    /// All of it, as it was written.
    pub(super) text: &'a str,
}

impl<'a> TypeExpr<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let mut rest = text;
        let parsed = Self::read(&mut rest, 0).filter(|_| rest.trim().is_empty());
        parsed.ok_or_else(|| {
            let (text, example) = (crate::serial::excerpt(text), "Vec<ObjectPtr<Actor>>");
            let message =
                format!("`{text}` is not a type; write it as in Rust, such as `{example}`");
            Error::new(ErrorKind::Syntax, message)
        })
    }

    fn read(rest: &mut &'a str, depth: usize) -> Option<Self> {
        fn eat(rest: &mut &str, token: &str) -> bool {
            rest.trim_start().strip_prefix(token).map(|after| *rest = after).is_some()
        }

        eat(rest, "dyn ");
        let start = rest.trim_start();
        let (name, close) = if eat(rest, "(") {
            ("()", ")")
        } else if eat(rest, "[") {
            ("[]", "]")
        } else {
            let text = rest.trim_start();
            let name;
            (name, *rest) = text.split_at(text.find(ends_name).unwrap_or(text.len()));
            if name.is_empty() || !eat(rest, "<") {
                return (!name.is_empty()).then_some(Self { name, parts: Vec::new(), text: name });
            }
            (name, ">")
        };
        let mut parts = Vec::new();
        while !eat(rest, close) {
            parts.push((depth < MAX_DEPTH).then(|| Self::read(rest, depth + 1))??);
            if !eat(rest, if name == "[]" { ";" } else { "," })
                && !rest.trim_start().starts_with(close)
            {
                return None;
            }
        }
        Some(Self { name, parts, text: &start[..start.len() - rest.len()] })
    }
}

/// As `Type` prints.
impl fmt::Display for TypeExpr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = Vec::from_iter(self.parts.iter().map(ToString::to_string));
        match (self.name, parts.len()) {
            ("[]", _) => write!(f, "[{}]", parts.join("; ")),
            ("()", 1) => write!(f, "({},)", parts[0]),
            ("()", _) => write!(f, "({})", parts.join(", ")),
            (name, 0) => f.write_str(name),
            (name, _) => write!(f, "{name}<{}>", parts.join(", ")),
        }
    }
}

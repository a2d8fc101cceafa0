//! The grammar of `edit_condition`. The macros check a condition with it, and edits evaluate one.

use std::ops::Range;

/// One node of a condition, whose operands a [`Visitor`] has turned into a `T` already.
pub enum Node<T, V> {
    /// `true` or `false`.
    Bool(bool),
    /// Decimal digits, perhaps with a point.
    Number(String),
    /// `null`, `nullptr` or `None`.
    Null,
    /// A field, then fields within it. A leading `self.` is allowed, and dropped.
    Field(Vec<String>),
    /// `Enum::Variant`.
    Variant(V),
    /// `!operand`.
    Not(T),
    /// `-operand`.
    Negate(T),
    /// Two operands around their operator.
    Binary(T, &'static str, T),
}

/// Receives the nodes of a condition from left to right, each after its operands.
pub trait Visitor<'a> {
    /// What a node becomes.
    type Output;
    /// What `Enum::Variant` becomes.
    type Variant;

    /// Takes the last two names of the path that lies `at` these bytes. `None` refuses the path.
    fn variant(&mut self, names: [&'a str; 2], at: Range<usize>) -> Option<Self::Variant>;

    /// Takes the node that lies `at` these bytes.
    fn node(&mut self, node: Node<Self::Output, Self::Variant>, at: Range<usize>) -> Self::Output;
}

/// The bytes that are at fault, and the message for them.
pub type Error = (Range<usize>, String);

const GRAMMAR: &str = "a condition is made of fields, numbers, `true`, `false`, `null`, \
    `Enum::Variant`, parentheses and the operators `! && || == != < <= > >= + - * / &`";

const COMPARISONS: &[&str] = &["==", "!=", "<=", ">=", "<", ">"];

/// From the loosest to the tightest, as in Rust. Each comes before those that it starts with.
const OPERATORS: [&[&str]; 6] = [&["||"], &["&&"], COMPARISONS, &["&"], &["+", "-"], &["*", "/"]];

/// How tightly a binary operator binds; the loosest gives 0.
pub fn precedence(operator: &str) -> Option<usize> {
    OPERATORS.iter().position(|level| level.contains(&operator))
}

/// Whether `name` is a value of its own, so that a field of that name must be written `self.name`.
pub fn is_keyword(name: &str) -> bool {
    matches!(name, "true" | "false" | "null" | "nullptr" | "None")
}

/// Reads the whole of `text`, and gives what `visitor` makes of its outermost node.
pub fn parse<'a, V: Visitor<'a>>(text: &'a str, visitor: &mut V) -> Result<V::Output, Error> {
    let mut parser = Parser { text, end: 0, visitor };
    let output = parser.binary(0)?;
    if parser.rest().is_empty() { Ok(output) } else { Err(parser.unexpected()) }
}

struct Parser<'a, 'v, V> {
    text: &'a str,
    /// Where the last token ended.
    end: usize,
    visitor: &'v mut V,
}

impl<'a, V: Visitor<'a>> Parser<'a, '_, V> {
    fn rest(&self) -> &'a str {
        self.text[self.end..].trim_start()
    }

    /// Where the next token starts.
    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.end = self.start() + token.len();
        }
        found
    }

    fn take_while(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let token = self.rest().split(|c| !belongs(c)).next().unwrap_or_default();
        self.eat(token);
        token
    }

    /// Operands, and the operators between them whose precedence is at least `least`.
    fn binary(&mut self, least: usize) -> Result<V::Output, Error> {
        let start = self.start();
        let mut left = self.unary()?;
        let mut previous = "";
        while let Some(&operator) =
            OPERATORS.iter().copied().flatten().find(|&it| self.rest().starts_with(it))
            && let Some(level) = precedence(operator).filter(|&level| level >= least)
        {
            // Comparisons do not chain.
            if COMPARISONS.contains(&previous) && COMPARISONS.contains(&operator) {
                return Err(self.incomplete());
            }
            self.eat(operator);
            let right = self.binary(level + 1)?;
            left = self.visitor.node(Node::Binary(left, operator, right), start..self.end);
            previous = operator;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<V::Output, Error> {
        let start = self.start();
        let node = if self.eat("(") {
            let inner = self.binary(0)?;
            return if self.eat(")") { Ok(inner) } else { Err(self.unexpected()) };
        } else if self.eat("!") {
            Node::Not(self.unary()?)
        } else if self.eat("-") {
            Node::Negate(self.unary()?)
        } else if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            Node::Number(self.take_while(|c| c.is_ascii_digit() || c == '.').to_owned())
        } else {
            self.path()?
        };
        Ok(self.visitor.node(node, start..self.end))
    }

    /// A keyword, a field or a variant.
    fn path(&mut self) -> Result<Node<V::Output, V::Variant>, Error> {
        let start = self.start();
        self.eat("::");
        let mut names = vec![self.name()?];
        let separator = if self.rest().starts_with("::") { "::" } else { "." };
        while self.eat(separator) {
            names.push(self.name()?);
        }
        if self.eat("(") {
            let mut depth = 1;
            let length = self.text[self.end..].find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            });
            let at = start..length.map_or(self.end, |length| self.end + length + 1);
            return Err((at, format!("a condition cannot call a function; {GRAMMAR}")));
        }
        let at = start..self.end;
        let field = |names: &[&str]| Node::Field(names.iter().map(|&it| it.to_owned()).collect());
        Ok(match (&self.text[at.clone()], &names[..]) {
            (word @ ("true" | "false"), _) => Node::Bool(word == "true"),
            (word, _) if is_keyword(word) => Node::Null,
            (_, &[.., owner, variant]) if separator == "::" => {
                let variant = self.visitor.variant([owner, variant], at.clone());
                Node::Variant(variant.ok_or_else(|| unsupported(at))?)
            }
            (text, _) if text == "self" || text.starts_with("::") => return Err(unsupported(at)),
            (_, ["self", names @ ..] | names) => field(names),
        })
    }

    /// An identifier, without its `r#`.
    fn name(&mut self) -> Result<&'a str, Error> {
        if !self.rest().starts_with(|c: char| is_in_name(c) && !c.is_ascii_digit()) {
            return Err(self.unexpected());
        }
        self.eat("r#");
        Ok(self.take_while(is_in_name))
    }

    fn incomplete(&self) -> Error {
        (0..self.text.len(), format!("this is not a whole condition; {GRAMMAR}"))
    }

    /// The error for the next token.
    fn unexpected(&self) -> Error {
        match self.rest().chars().next() {
            Some('=') if !self.rest().starts_with("==") => {
                (0..self.text.len(), "a condition cannot assign; write `==` to compare".to_owned())
            }
            Some(c) if c.is_ascii_digit() || !is_in_name(c) && !"=),".contains(c) => {
                unsupported(self.start()..self.start() + 1)
            }
            _ => self.incomplete(),
        }
    }
}

/// The compiler has judged the letters beyond ASCII already. `$` is for `$crate`.
fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$') || !c.is_ascii() && !c.is_whitespace()
}

fn unsupported(at: Range<usize>) -> Error {
    (at, format!("an editor cannot evaluate this; {GRAMMAR}"))
}

//! Evaluating `edit_condition`. The macros have checked its syntax, names and types.

use std::cmp::Ordering;

use super::route::is_same_key;
use super::rules::{is_null, mask_of, sibling};
use crate::heap::Heap;
use crate::reflect::{Number, Property, ValueRef, View, registry};

#[derive(Clone, Copy)]
enum Operand<'a> {
    Bool(bool),
    Int(i128),
    Float(f64),
    /// `null`, or a field that cannot be reached because something on the way is empty.
    Null,
    /// `Enum::Variant`, as it is written.
    Variant(&'a str),
    Value(ValueRef<'a>),
}

impl Operand<'_> {
    fn of_number(number: Number) -> Self {
        match number {
            // By its shortest decimal form, so that a field that shows 0.1 equals the literal 0.1.
            Number::F32(n) => Self::Float(n.to_string().parse().unwrap_or(f64::NAN)),
            Number::F64(n) => Self::Float(n),
            whole => whole.to_i128().map_or(Self::Float(whole.to_f64()), Self::Int),
        }
    }

    fn is_true(self) -> bool {
        matches!(self, Self::Bool(true))
    }

    fn float(self) -> f64 {
        match self {
            Self::Int(n) => n as f64,
            Self::Float(n) => n,
            _ => f64::NAN,
        }
    }

    fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(&b)),
            _ => self.float().partial_cmp(&other.float()),
        }
    }

    /// Whole numbers stay exact as long as they fit.
    fn combine(
        self,
        other: Self,
        whole: fn(i128, i128) -> Option<i128>,
        float: fn(f64, f64) -> f64,
    ) -> Self {
        let exact =
            if let (Self::Int(a), Self::Int(b)) = (self, other) { whole(a, b) } else { None };
        exact.map_or_else(|| Self::Float(float(self.float(), other.float())), Self::Int)
    }
}

struct Evaluator<'a> {
    heap: &'a Heap,
    siblings: ValueRef<'a>,
    rest: &'a str,
    /// The property that was read last, whose `bitmask_enum` a following `&` uses.
    last: Option<&'static Property>,
}

/// Whether `condition` holds for the fields of the struct, object or enum `siblings`.
pub(super) fn holds(heap: &Heap, siblings: ValueRef<'_>, condition: &str) -> bool {
    Evaluator { heap, siblings, rest: condition, last: None }.or().is_true()
}

impl<'a> Evaluator<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn or(&mut self) -> Operand<'a> {
        let mut left = self.and();
        while self.eat("||") {
            left = Operand::Bool(self.and().is_true() | left.is_true());
        }
        left
    }

    fn and(&mut self) -> Operand<'a> {
        let mut left = self.comparison();
        while self.eat("&&") {
            left = Operand::Bool(self.comparison().is_true() & left.is_true());
        }
        left
    }

    fn comparison(&mut self) -> Operand<'a> {
        let left = self.sum();
        if self.rest.trim_start().starts_with("&&") {
            return left;
        }
        let operators = ["==", "!=", "<=", ">=", "<", ">", "&"];
        let Some(operator) = operators.into_iter().find(|it| self.eat(it)) else { return left };
        let right = self.sum();
        Operand::Bool(match operator {
            "==" => self.equal(left, right),
            "!=" => !self.equal(left, right),
            "<=" => left.order(right).is_some_and(Ordering::is_le),
            ">=" => left.order(right).is_some_and(Ordering::is_ge),
            "<" => left.order(right).is_some_and(Ordering::is_lt),
            ">" => left.order(right).is_some_and(Ordering::is_gt),
            _ => self.has_bit(left, right).unwrap_or(false),
        })
    }

    fn sum(&mut self) -> Operand<'a> {
        let mut left = self.product();
        loop {
            left = if self.eat("+") {
                left.combine(self.product(), i128::checked_add, |a, b| a + b)
            } else if self.eat("-") {
                left.combine(self.product(), i128::checked_sub, |a, b| a - b)
            } else {
                return left;
            };
        }
    }

    fn product(&mut self) -> Operand<'a> {
        let mut left = self.unary();
        loop {
            left = if self.eat("*") {
                left.combine(self.unary(), i128::checked_mul, |a, b| a * b)
            } else if self.eat("/") {
                Operand::Float(left.float() / self.unary().float())
            } else {
                return left;
            };
        }
    }

    fn unary(&mut self) -> Operand<'a> {
        if self.eat("!") {
            Operand::Bool(!self.unary().is_true())
        } else if self.eat("-") {
            Operand::Int(0).combine(self.unary(), i128::checked_sub, |a, b| a - b)
        } else if self.eat("(") {
            let inner = self.or();
            self.eat(")");
            inner
        } else {
            self.atom()
        }
    }

    fn atom(&mut self) -> Operand<'a> {
        let rest = self.rest.trim_start();
        let end = rest.find(|c: char| !c.is_alphanumeric() && !"_.:".contains(c));
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        match word {
            "true" | "false" => Operand::Bool(word == "true"),
            "null" => Operand::Null,
            _ if word.contains("::") => Operand::Variant(word),
            _ if word.starts_with(|c: char| c.is_ascii_digit()) => (word.parse().map(Operand::Int))
                .unwrap_or_else(|_| Operand::Float(word.parse().unwrap_or(f64::NAN))),
            _ => self.field(word).unwrap_or(Operand::Null),
        }
    }

    fn field(&mut self, path: &str) -> Option<Operand<'a>> {
        let mut value = self.siblings;
        for name in path.split('.') {
            let property;
            (property, value) = sibling(self.opened(value)?, name)?;
            self.last = Some(property);
        }
        Some(match value.view() {
            View::Bool(flag) => Operand::Bool(flag),
            View::Number(number) => Operand::of_number(number),
            _ => Operand::Value(value),
        })
    }

    /// What has the fields, behind any options, payloads and references.
    fn opened(&self, value: ValueRef<'a>) -> Option<ValueRef<'a>> {
        match value.view() {
            View::Option(content) | View::InstancedStruct(content) => self.opened(content?),
            View::Object(id) | View::Weak(id) => self.heap.object(id),
            _ => Some(value),
        }
    }

    fn equal(&self, left: Operand<'_>, right: Operand<'_>) -> bool {
        use Operand::{Bool, Null, Value, Variant};
        match (left, right) {
            (Bool(a), Bool(b)) => a == b,
            (Null, Null) => true,
            (Value(value), Null) | (Null, Value(value)) => is_null(self.heap, value),
            (Value(value), Variant(path)) | (Variant(path), Value(value)) => {
                let name = path.rsplit("::").next();
                matches!(value.view(), View::Enum(body) if Some(body.variant().name()) == name)
            }
            (Value(a), Value(b)) => is_same_key(a, b),
            _ => left.order(right) == Some(Ordering::Equal),
        }
    }

    fn has_bit(&self, bits: Operand<'_>, variant: Operand<'_>) -> Option<bool> {
        let (Operand::Int(bits), Operand::Variant(path)) = (bits, variant) else { return None };
        let mut names = path.rsplit("::");
        let (variant, owner) = (names.next()?, names.next()?);
        let declared = self.last.and_then(|it| it.meta().get("bitmask_enum")?.as_type()?.as_enum());
        let owner = declared.or_else(|| registry().find_enum(owner).ok())?;
        Some(bits & mask_of(owner, owner.variant(variant)?) != 0)
    }
}

//! Evaluating `edit_condition`. The macros have checked its syntax, names and types.

use std::cmp::Ordering;
use std::ops::Range;

use uobject_specifiers::condition::{self, Node, Visitor};

use super::route::is_same_key;
use crate::asset::rules::{Access, Rules, is_null, sibling};
use crate::heap::Heap;
use crate::reflect::{Enum, Number, Property, ValueRef, Variant, View, registry};

#[derive(Clone, Copy)]
enum Operand<'a> {
    Bool(bool),
    Int(i128),
    Float(f64),
    /// `null`, or a field that cannot be reached because something on the way is empty.
    Null,
    /// The two names of `Enum::Variant`.
    Variant([&'a str; 2]),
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
    /// The property that was read last, whose `bitmask_enum` a following `&` uses.
    last: Option<&'static Property>,
}

/// Whether `condition` holds for the fields of the struct, object or enum `siblings`.
pub(super) fn holds(heap: &Heap, siblings: ValueRef<'_>, condition: &str) -> bool {
    let mut evaluator = Evaluator { heap, siblings, last: None };
    condition::parse(condition, &mut evaluator).is_ok_and(Operand::is_true)
}

impl<'a> Visitor<'a> for Evaluator<'a> {
    type Output = Operand<'a>;
    type Variant = [&'a str; 2];

    fn variant(&mut self, names: [&'a str; 2], _: Range<usize>) -> Option<Self::Variant> {
        Some(names)
    }

    fn node(&mut self, node: Node<Operand<'a>, Self::Variant>, _: Range<usize>) -> Operand<'a> {
        match node {
            Node::Bool(value) => Operand::Bool(value),
            Node::Number(digits) => (digits.parse().map(Operand::Int))
                .unwrap_or_else(|_| Operand::Float(digits.parse().unwrap_or(f64::NAN))),
            Node::Null => Operand::Null,
            Node::Field(path) => self.field(&path).unwrap_or(Operand::Null),
            Node::Variant(names) => Operand::Variant(names),
            Node::Not(inner) => Operand::Bool(!inner.is_true()),
            Node::Negate(inner) => self.binary(Operand::Int(0), "-", inner),
            Node::Binary(left, operator, right) => self.binary(left, operator, right),
        }
    }
}

impl<'a> Evaluator<'a> {
    fn binary(&self, left: Operand<'a>, operator: &str, right: Operand<'a>) -> Operand<'a> {
        Operand::Bool(match operator {
            "+" => return left.combine(right, i128::checked_add, |a, b| a + b),
            "-" => return left.combine(right, i128::checked_sub, |a, b| a - b),
            "*" => return left.combine(right, i128::checked_mul, |a, b| a * b),
            "/" => return Operand::Float(left.float() / right.float()),
            "||" => left.is_true() || right.is_true(),
            "&&" => left.is_true() && right.is_true(),
            "==" => self.equal(left, right),
            "!=" => !self.equal(left, right),
            "<=" => left.order(right).is_some_and(Ordering::is_le),
            ">=" => left.order(right).is_some_and(Ordering::is_ge),
            "<" => left.order(right).is_some_and(Ordering::is_lt),
            ">" => left.order(right).is_some_and(Ordering::is_gt),
            _ => self.has_bit(left, right).unwrap_or(false),
        })
    }

    fn field(&mut self, path: &[String]) -> Option<Operand<'a>> {
        let mut value = self.siblings;
        for name in path {
            let property;
            (property, value) = sibling(self.opened(value)?, name)?;
            self.last = Some(property);
        }
        Some(match value.view() {
            View::Bool(flag) => Operand::Bool(flag),
            _ if let Some(number) = value.to_number() => Operand::of_number(number),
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
            (Value(value), Variant([_, name])) | (Variant([_, name]), Value(value)) => {
                matches!(value.view(), View::Enum(body) if body.variant().name() == name)
            }
            (Variant([_, a]), Variant([_, b])) => a == b,
            (Value(a), Value(b)) => is_same_key(a, b),
            _ => left.order(right) == Some(Ordering::Equal),
        }
    }

    fn has_bit(&self, bits: Operand<'_>, variant: Operand<'_>) -> Option<bool> {
        let Operand::Int(bits) = bits else { return None };
        let mask = match variant {
            Operand::Variant([owner, name]) => {
                let declared =
                    self.last.and_then(|it| it.meta().get("bitmask_enum")?.as_type()?.as_enum());
                let owner = declared.or_else(|| registry().find_enum(owner).ok())?;
                mask_of(owner, owner.variant(name)?)
            }
            Operand::Value(value) if let View::Enum(body) = value.view() => {
                mask_of(value.unboxed().ty().as_enum()?, body.variant())
            }
            _ => return None,
        };
        Some(bits & mask != 0)
    }
}

impl Rules {
    /// These rules of a field of `siblings`, limited by its `edit_condition`.
    pub(super) fn with_condition(self, heap: &Heap, siblings: ValueRef<'_>) -> Self {
        match self.meta().text("edit_condition") {
            Some(text) if !holds(heap, siblings, text) => {
                let hides = self.meta().has("edit_condition_hides");
                self.limited_to(if hides { Access::Hidden } else { Access::Disabled })
            }
            _ => self,
        }
    }
}

/// The bits that a variant stands for in a `bitmask` integer.
pub(super) fn mask_of(owner: &Enum, variant: &Variant) -> i128 {
    let (meta, value) = (owner.meta(), variant.discriminant());
    if meta.has("flags") || meta.has("use_enum_values_as_mask_values_in_editor") {
        return value;
    }
    u32::try_from(value).ok().and_then(|bit| 1_i128.checked_shl(bit)).unwrap_or(0)
}

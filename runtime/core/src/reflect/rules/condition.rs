//! The types in an `edit_condition`. The macro turns each node of one into a call of these.
//!
//! Each `text` is the operand as it was written, for the message.

use super::{Scope, distance, each, fail, is_dependent, is_same, same};
use crate::reflect::{Enum, Kind, Type};

/// The type of part of a condition.
#[derive(Clone, Copy)]
pub enum Operand {
    /// `true` or `false`.
    Bool,
    /// A number of any type.
    Number,
    /// `null`.
    Null,
    /// A variant of this enum, or a field that holds one.
    Enum(&'static Enum),
    /// A reference or an `Option`.
    Nullable,
    /// A string, a name or text.
    Text,
    /// A value that a condition can do nothing with.
    Other,
    /// Its type depends on the arguments of a generic one.
    Dependent,
}

impl Operand {
    const fn of(ty: &'static Type) -> Self {
        match ty.kind {
            Kind::Bool => Self::Bool,
            Kind::Number(_) => Self::Number,
            Kind::Adapted(_) if matches!(ty.stand_in().kind, Kind::Number(_)) => Self::Number,
            Kind::Enum(enumeration) => Self::Enum(enumeration),
            Kind::Box(inner) => Self::of(inner),
            Kind::String | Kind::Name | Kind::Text => Self::Text,
            Kind::Option(_)
            | Kind::Object(_)
            | Kind::Weak(_)
            | Kind::Interface(_)
            | Kind::Soft(_)
            | Kind::Class(_)
            | Kind::SoftClass(_) => Self::Nullable,
            Kind::Struct(structure) if is_dependent(structure) => Self::Dependent,
            _ => Self::Other,
        }
    }

    /// Reads on from "`x` is ".
    const fn noun(self) -> &'static str {
        match self {
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Null => "null",
            Self::Enum(_) => "an enum",
            Self::Nullable => "a reference or an `Option`",
            Self::Text => "text",
            Self::Other => "a compound value",
            Self::Dependent => "of a generic type",
        }
    }
}

/// A property, then properties within it.
#[must_use]
#[track_caller]
pub const fn field(scope: Scope, path: &[&str]) -> Operand {
    let [name, rest @ ..] = path else { return Operand::Other };
    let mut ty = scope.expect(name);
    while let Kind::Box(inner) = ty.kind {
        ty = inner;
    }
    match (rest, ty.kind) {
        ([], _) => Operand::of(ty),
        (_, Kind::Struct(structure)) => field(Scope::of(structure), rest),
        _ => fail(
            "a condition can look only into a struct, which `{0}` is not; test `{0}` itself",
            &[name],
        ),
    }
}

/// `Enum::Variant`.
#[must_use]
#[track_caller]
pub const fn variant(enumeration: &'static Enum, name: &str) -> Operand {
    let (mut nearest, mut least) = ("", usize::MAX);
    each!(variant in enumeration.declared => {
        if same(variant.name, name) {
            return Operand::Enum(enumeration);
        }
    });
    each!(variant in enumeration.declared => {
        let apart = distance(name, variant.name);
        if apart < least {
            (nearest, least) = (variant.name, apart);
        }
    });
    fail(
        "`{0}` has no variant `{1}`; did you mean `{2}`?",
        &[enumeration.identity.name, name, nearest],
    )
}

/// The whole condition, or an operand of `!`, `&&` or `||`.
#[track_caller]
pub const fn boolean(operand: Operand, text: &str) -> Operand {
    let test = match operand {
        Operand::Bool | Operand::Dependent => return Operand::Bool,
        Operand::Number => " > 0",
        Operand::Nullable => " != null",
        Operand::Enum(_) => " == Enum::Variant",
        _ => fail(
            "a condition must be true or false, but `{0}` is {1}; name a `bool` property",
            &[text, operand.noun()],
        ),
    };
    fail(
        "a condition must be true or false, but `{0}` is {1}; compare it, as in `{0}{2}`",
        &[text, operand.noun(), test],
    )
}

/// An operand of arithmetic, or of a comparison such as `<`.
#[track_caller]
pub const fn number(operand: Operand, text: &str) -> Operand {
    if !matches!(operand, Operand::Number | Operand::Dependent) {
        fail(
            "this operator needs a number, but `{0}` is {1}; test it with `==`, or name a number",
            &[text, operand.noun()],
        );
    }
    operand
}

/// `==` or `!=`.
#[track_caller]
pub const fn equality(left: Operand, right: Operand, text: [&str; 2]) -> Operand {
    match (left, right) {
        (Operand::Enum(a), Operand::Enum(b)) if !is_same(&a.identity, &b.identity) => {
            let (a, b) = (a.identity.name, b.identity.name);
            fail(
                "`{0}` has type `{1}` and `{2}` has type `{3}`, so they are never equal; compare \
                 it with a variant of `{1}`",
                &[text[0], a, text[1], b],
            )
        }
        (Operand::Enum(_), Operand::Enum(_))
        | (Operand::Dependent, _)
        | (_, Operand::Dependent)
        | (Operand::Bool, Operand::Bool)
        | (Operand::Number, Operand::Number)
        | (Operand::Text, Operand::Text)
        | (Operand::Nullable | Operand::Null, Operand::Nullable | Operand::Null) => Operand::Bool,
        _ => fail(
            "`{0}` is {1} and `{2}` is {3}, which a condition cannot compare; compare simple \
             values of one type",
            &[text[0], left.noun(), text[1], right.noun()],
        ),
    }
}

/// `bits & Enum::Variant`.
#[track_caller]
pub const fn bit_test(left: Operand, right: Operand, text: [&str; 2]) -> Operand {
    if !matches!(
        (left, right),
        (Operand::Number | Operand::Dependent, Operand::Enum(_) | Operand::Dependent)
    ) {
        fail(
            "`&` tests a bit, as in `bits & Enum::Variant`, but `{0}` is {1} and `{2}` is {3}; \
             for \"and\", write `&&`",
            &[text[0], left.noun(), text[1], right.noun()],
        );
    }
    Operand::Bool
}

//! The parameters of a function.

use std::fmt;

use crate::name::lookup::Named;
use crate::reflect::{Kind, Meta, Type, Value};

/// Which way a value passes through a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// `T`, `&T`, `&str` or `&[T]`.
    In,
    /// `&mut T`.
    Out,
    /// `#[uparam(ref)] &mut T`, or `&mut [T]`.
    InOut,
}

#[derive(Clone)]
pub(super) enum DefaultValue {
    None,
    /// The expression in `#[uparam(default = ..)]`, which is evaluated for each call.
    Native(fn() -> Value),
    /// The default of a function made at run time.
    Fixed(crate::reflect::rules::Untraced<Value>),
    /// The default of the type.
    OfType,
}

/// A parameter of a [`Function`](super::Function). The receiver and the heap are not parameters.
#[derive(Clone)]
pub struct Param {
    pub(super) name: &'static str,
    pub(super) ty: &'static Type,
    pub(super) direction: Direction,
    pub(super) meta: Meta,
    pub(super) default: DefaultValue,
    /// Whether `hide_pin` names it. This and the next are read in each call that leaves it out.
    pub(super) is_hidden: bool,
    /// Whether `default_to_self` names it.
    pub(super) takes_self: bool,
}

impl Param {
    /// The name, without `r#` or a leading underscore.
    #[must_use]
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The owned form of the type: `String` for `&str`, `Vec<T>` for `&[T]`, `T` for `&mut T`.
    #[must_use]
    #[inline]
    pub fn ty(&self) -> &'static Type {
        self.ty
    }

    /// Which way the value passes.
    #[must_use]
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// Whether the function reads it.
    #[must_use]
    pub fn is_input(&self) -> bool {
        self.direction != Direction::Out
    }

    /// Whether the function writes it.
    #[must_use]
    pub fn is_output(&self) -> bool {
        self.direction != Direction::In
    }

    /// Whether a call may leave it out: it has a default, or is only an output.
    #[must_use]
    pub fn is_optional(&self) -> bool {
        !self.is_input() || !matches!(self.default, DefaultValue::None)
    }

    /// The value that an input has when a call leaves it out.
    #[must_use]
    pub fn default_value(&self) -> Option<Value> {
        match &self.default {
            DefaultValue::None => None,
            DefaultValue::Native(make) => Some(make()),
            DefaultValue::Fixed(value) => Some(Value::clone(value)),
            DefaultValue::OfType => Some(Value::default_of(self.ty)),
        }
    }

    /// The specifiers of its `#[uparam]`.
    #[must_use]
    pub fn meta(&self) -> Meta {
        self.meta
    }

    /// `display_name`, or else the name as words.
    #[must_use]
    pub fn display_name(&self) -> String {
        self.meta.display_name_or(self.name)
    }
}

/// Whether the specifier `key` of a function names its parameter `name`.
pub(super) fn is_listed(function: Meta, key: &str, name: &str) -> bool {
    function.texts(key).any(|text| text.trim_start_matches('_') == name)
}

impl Named for Param {
    fn current_name(&self) -> &str {
        self.name
    }

    fn was_named(&self, is_match: &dyn Fn(&str) -> bool) -> bool {
        self.meta.was_named(is_match)
    }

    fn is_boolean(&self) -> bool {
        matches!(self.ty.kind(), Kind::Bool)
    }
}

/// Prints `name: Type`, with `&mut` before the type of an output.
impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}{}", self.name, if self.is_output() { "&mut " } else { "" }, self.ty)
    }
}

impl fmt::Debug for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

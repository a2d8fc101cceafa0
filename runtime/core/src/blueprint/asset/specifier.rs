//! The specifiers that a Blueprint may give its types, variables and functions.

use uobject_specifiers::{Form, Target, table};

use super::{Literal, Settings};
use crate::name::lookup;
use crate::reflect::{Meta, MetaEntry, MetaValue};
use crate::serial::json::{Json, Shape};
use crate::{Error, ErrorKind, Result};

/// What a record of a file declares.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::blueprint) enum Subject {
    Class,
    Struct,
    Property,
    Function,
    Input,
    /// An output parameter or a local variable.
    Plain,
}

use Subject::{Class, Function, Input, Plain, Property, Struct};

impl Subject {
    /// Its name in the specifier table, if it takes any specifiers.
    fn target(self) -> Option<Target> {
        match self {
            Class => Some(Target::Class),
            Struct => Some(Target::Struct),
            Property => Some(Target::Property),
            Function => Some(Target::Function),
            Input => Some(Target::Param),
            Plain => None,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Class => "a class",
            Struct => "a struct",
            Property => "a variable",
            Function => "a function",
            Input => "an input",
            Plain => "an output or a local variable",
        }
    }

    /// The keys of its record that are not specifiers.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Class => &["extends", "implements", "variables", "defaults", "functions"],
            Struct => &["extends", "variables", "defaults"],
            Function => &["inputs", "outputs", "returns", "locals", "start", "nodes"],
            Property | Input | Plain => &["type", "default"],
        }
    }

    /// The meaning of one specifier.
    fn read(self, key: &str, value: &Literal) -> Result<(&'static str, Parsed)> {
        let known = self.target().into_iter().flat_map(table::of_blueprint);
        let Some(spec) = known.clone().find(|spec| spec.name == key) else {
            let all = self.keys().iter().copied().chain(known.map(|spec| spec.name));
            let mut hint = lookup::suggest(key, all);
            if hint.is_empty() {
                hint = format!("; it takes `{}` and specifiers", self.keys().join("`, `"));
            }
            let message = format!("{} has no key `{key}`{hint}", self.noun());
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        let json = value.json()?;
        let string = |json: &Json| json.as_str().map(str::to_owned);
        let (parsed, wanted) = match (spec.form, &json.shape) {
            (Form::Flag | Form::Switch, _) => {
                (json.as_bool().map(Parsed::Switch), "`true` or `false`")
            }
            (Form::Number, _) => {
                let whole = json.as_number().map(MetaValue::Int);
                let number = whole.or_else(|| json.as_number().map(MetaValue::Float));
                (number.map(Parsed::Number), "a number")
            }
            (Form::Labels, Shape::List(items)) => {
                (items.iter().map(string).collect::<Option<_>>().map(Parsed::Texts), "strings")
            }
            _ => (string(json).map(|text| Parsed::Texts(vec![text])), "a string"),
        };
        parsed.map(|parsed| (spec.name, parsed)).ok_or_else(|| {
            let message = format!("`{key}` takes {wanted}, not {}", json.describe());
            Error::new(ErrorKind::TypeMismatch, message)
        })
    }

    /// Whether `key` is one of its specifiers, and `value` suits it.
    pub(in crate::blueprint) fn check(self, key: &str, value: &Literal) -> Result<()> {
        self.read(key, value).map(drop)
    }

    /// The specifiers that pass [`check`](Self::check), as the macros would record them.
    pub(in crate::blueprint) fn entries(self, specifiers: &Settings) -> Vec<MetaEntry> {
        let mut entries = Vec::new();
        for (key, parsed) in specifiers.iter().flat_map(|(key, value)| self.read(&key.it, value)) {
            match parsed {
                Parsed::Switch(true) => entries.push((key, MetaValue::Flag)),
                Parsed::Switch(false) => entries.push((key, MetaValue::Bool(false))),
                Parsed::Number(number) => entries.push((key, number)),
                Parsed::Texts(texts) => {
                    entries
                        .extend(texts.into_iter().map(|text| (key, MetaValue::Text(text.leak()))));
                }
            }
        }
        entries
    }

    /// [`entries`](Self::entries), for ever.
    pub(in crate::blueprint) fn meta(self, specifiers: &Settings) -> Meta {
        Meta::new(self.entries(specifiers).leak())
    }
}

enum Parsed {
    Switch(bool),
    Number(MetaValue),
    Texts(Vec<String>),
}

/// Whether the switch `key` is on.
pub(in crate::blueprint) fn has(specifiers: &Settings, key: &str) -> bool {
    specifiers.iter().any(|(known, value)| {
        known.it == key && value.json().is_ok_and(|it| it.as_bool() == Some(true))
    })
}

//! The specifiers that types, variables and functions made at run time may have.

use uobject_specifiers::{Form, Target, table};

use super::constant::{Constant, Token};
use super::fault;
use super::faults::{Faults, Site};
use crate::reflect::{MetaEntry, MetaValue};
use crate::serial::json::{Json, Shape};
use crate::{Error, ErrorKind, Result, lookup};

/// Values by name: specifiers, or changed defaults.
pub type Settings = Vec<(Token, Constant)>;

/// The specifiers that show a property in editors. The first is a variable's default.
pub(super) const SHOWN: [&str; 6] = [
    "edit_anywhere",
    "edit_defaults_only",
    "edit_instance_only",
    "visible_anywhere",
    "visible_defaults_only",
    "visible_instance_only",
];

/// What a specifier is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// A class.
    Class,
    /// A struct.
    Struct,
    /// A variable of a class or a struct.
    Property,
    /// A function.
    Function,
    /// An input parameter.
    Input,
    /// An output parameter or a local variable, which takes none.
    Plain,
}

impl Subject {
    /// Checks that `key` is one of its specifiers, and that `value` suits it. A reader gives the
    /// `other_keys` of the same record, which a misspelt one may have meant.
    pub fn check(self, key: &str, value: &Constant, other_keys: &[&str]) -> Result<()> {
        let (target, noun) = match self {
            Self::Class => (Some(Target::Class), "a class"),
            Self::Struct => (Some(Target::Struct), "a struct"),
            Self::Property => (Some(Target::Property), "a variable"),
            Self::Function => (Some(Target::Function), "a function"),
            Self::Input => (Some(Target::Param), "an input"),
            Self::Plain => (None, "an output or a local variable"),
        };
        let known = target.into_iter().flat_map(table::of_blueprint);
        let Some(spec) = known.clone().find(|spec| spec.name == key) else {
            let all = other_keys.iter().copied().chain(known.map(|spec| spec.name));
            let mut hint = lookup::suggest(key, all);
            if hint.is_empty() && !other_keys.is_empty() {
                hint = format!("; it takes `{}` and specifiers", other_keys.join("`, `"));
            }
            return Err(Error::new(
                ErrorKind::NotFound,
                format!("{noun} has no key `{key}`{hint}"),
            ));
        };
        let (json, is_string) = (value.json()?, |json: &Json| json.as_str().is_some());
        let (fits, wanted) = match (spec.form, json.as_list()) {
            (Form::Flag | Form::Switch, _) => (json.as_bool().is_some(), "`true` or `false`"),
            (Form::Number, _) => (json.as_number::<f64>().is_some(), "a number"),
            (Form::Labels, Some(items)) => (items.iter().all(is_string), "strings"),
            _ => (is_string(json), "a string"),
        };
        let message = || format!("`{key}` takes {wanted}, not {}", json.describe());
        fits.then_some(()).ok_or_else(|| Error::new(ErrorKind::TypeMismatch, message()))
    }

    pub(super) fn check_all(self, specifiers: &Settings, site: Site<'_>, faults: &mut Faults<'_>) {
        for (index, (key, value)) in specifiers.iter().enumerate() {
            faults.take(site, key.at, self.check(&key.text, value, &[]));
            if specifiers[..index].iter().any(|(earlier, _)| earlier == key) {
                faults.add(
                    site,
                    key.at,
                    fault(format!("`{}` is given twice; remove one", key.text)),
                );
            }
        }
    }
}

/// Specifiers as the macros would record them.
pub(super) fn entries(specifiers: &Settings) -> Vec<MetaEntry> {
    let meta_value = |json: &Json| match &json.shape {
        Shape::Bool(true) => Some(MetaValue::Flag),
        Shape::Bool(false) => Some(MetaValue::Bool(false)),
        Shape::String(text) => Some(MetaValue::Text(text.clone().leak())),
        _ => json.as_number().map(MetaValue::Int).or(json.as_number().map(MetaValue::Float)),
    };
    let mut entries = Vec::new();
    for (key, value) in specifiers {
        let Ok(json) = value.json() else { continue };
        let values = json.as_list().unwrap_or(std::slice::from_ref(json)).iter();
        let key = &*key.text.clone().leak();
        entries.extend(values.filter_map(meta_value).map(|value| (key, value)));
    }
    entries
}

/// Whether the switch `key` is on.
pub(super) fn has(specifiers: &Settings, key: &str) -> bool {
    let is_on = |value: &Constant| value.json().is_ok_and(|json| json.as_bool() == Some(true));
    specifiers.iter().any(|(known, value)| known.text == key && is_on(value))
}

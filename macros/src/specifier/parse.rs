//! Reads a list of specifiers, carrying on after each mistake.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::suggest::{Guess, fold, guess, nearest, snake_case, translation};
use super::value::{self, Raw};
use super::{Custom, Entry, Form, Placement, Spec, Specifiers, Target, Value, Word, table};
use crate::errors::Errors;
use crate::tokens::{flatten, is_group, is_punct, split, stream, unraw};
use crate::{foreign, fragments};

pub(super) fn list(
    tokens: TokenStream,
    target: Target,
    into: &mut Specifiers,
    errors: &mut Errors,
) {
    Parser { target, into, errors }.list(tokens, Placement::Outside);
}

fn next_comma(tokens: &[TokenTree], from: usize) -> usize {
    (from..tokens.len()).find(|&at| is_punct(&tokens[at], ',')).unwrap_or(tokens.len())
}

/// Splits `key`, `key = value` or `key(values)`.
fn key_and_value(item: &[TokenTree]) -> Option<(&Ident, Raw<'_>)> {
    let [TokenTree::Ident(key), rest @ ..] = item else {
        return None;
    };
    let raw = match rest {
        [] => Raw::Nothing,
        [group] if is_group(group, Delimiter::Parenthesis) => Raw::Listed(rest),
        [equals, value @ ..] if is_punct(equals, '=') => Raw::Assigned(value),
        _ => return None,
    };
    Some((key, raw))
}

fn group_contents(raw: Raw<'_>) -> Option<TokenStream> {
    match raw.tokens() {
        [TokenTree::Group(group)] => Some(group.stream()),
        _ => None,
    }
}

struct Parser<'a> {
    target: Target,
    into: &'a mut Specifiers,
    errors: &'a mut Errors,
}

impl Parser<'_> {
    fn list(&mut self, tokens: TokenStream, place: Placement) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut start = 0;
        while start < tokens.len() {
            let end = self.end_of_item(&tokens, start);
            self.item(&tokens[start..end], place);
            start = end + 1;
        }
    }

    /// An item ends at a comma, unless that is inside a value such as `Map::<K, V>::new()`.
    fn end_of_item(&self, tokens: &[TokenTree], start: usize) -> usize {
        let first = next_comma(tokens, start);
        if !tokens[start..first].iter().any(|token| is_punct(token, '<') || is_punct(token, '|')) {
            return first;
        }
        let mut end = first;
        while let Some((key, raw)) = key_and_value(&tokens[start..end]) {
            let Some(spec) = table::find(&unraw(key), self.target) else {
                break;
            };
            if value::read(spec.form, raw).is_some() {
                return end;
            }
            if end == tokens.len() {
                break;
            }
            end = next_comma(tokens, end + 1);
        }
        first
    }

    fn item(&mut self, item: &[TokenTree], place: Placement) {
        match (item, key_and_value(item)) {
            ([], _) => {}
            (_, Some((key, raw))) => self.keyed(item, key, raw, place),
            ([TokenTree::Group(group), ..], _) if group.delimiter() == Delimiter::None => {
                self.list(
                    group.stream().into_iter().chain(item[1..].iter().cloned()).collect(),
                    place,
                );
            }
            ([TokenTree::Ident(key), next, ..], _) => {
                let cure = match table::find(&unraw(key), self.target) {
                    Some(spec) if !matches!(spec.form, Form::Flag | Form::Switch) => {
                        self.into.unreadable.push(spec.name);
                        format!(
                            "expected `=` after `{key}`: write `{}`",
                            spec.form.usage(spec.name)
                        )
                    }
                    _ => format!("expected a comma after `{key}`"),
                };
                self.errors.at(next.span(), cure);
            }
            _ => self
                .errors
                .on(stream(item), "expected a specifier: `name`, `name = value` or `name(..)`"),
        }
    }

    fn keyed(&mut self, item: &[TokenTree], key: &Ident, raw: Raw<'_>, place: Placement) {
        let name = unraw(key);
        if name.eq_ignore_ascii_case("meta") && place == Placement::Outside {
            return self.meta(item, key, raw);
        }
        if name == "custom" {
            if place == Placement::Outside {
                self.errors.at(
                    key.span(),
                    "a project's own keys go inside `meta`: write `meta(custom(..))`",
                );
            }
            return self.custom(key, raw);
        }
        match table::find(&name, self.target) {
            Some(spec) => self.known(spec, key, raw, place),
            None => self.unknown(&name, key, raw, place),
        }
    }

    fn meta(&mut self, item: &[TokenTree], key: &Ident, raw: Raw<'_>) {
        let Some(contents) = group_contents(raw) else {
            return self
                .errors
                .on(stream(item), "`meta` takes a list: write `meta(key = value, ..)`");
        };
        if key == "meta" && matches!(raw, Raw::Listed(_)) {
            return self.list(contents, Placement::Meta);
        }
        // Unreal's `meta = (..)` is one mistake, whatever it holds: offer the whole of it respelt.
        let tokens: Vec<_> = contents.clone().into_iter().collect();
        let items: Vec<_> = split(&tokens).map(|item| self.respell(item)).collect();
        let message = format!("this is Unreal's spelling; write `meta({})`", items.join(", "));
        self.errors.on(stream(item), message);
        let mut ignored = Errors::default();
        Parser { target: self.target, into: self.into, errors: &mut ignored }
            .list(contents, Placement::Meta);
    }

    /// One key of Unreal's `meta = (..)` in Rust's spelling.
    fn respell(&self, item: &[TokenTree]) -> String {
        let Some((key, raw)) = key_and_value(item) else {
            return stream(item).to_string();
        };
        match guess(&unraw(key), self.target) {
            Guess::Respelt(spec) | Guess::Misspelt(spec) => suggestion(spec, raw),
            Guess::Elsewhere(..) | Guess::Unknown => custom_suggestion(&unraw(key), raw),
        }
    }

    fn known(&mut self, spec: &'static Spec, key: &Ident, raw: Raw<'_>, place: Placement) {
        let name = spec.name;
        if spec.place != Placement::Either && spec.place != place {
            let message = match spec.place {
                Placement::Meta => {
                    format!("`{name}` is a meta key; write `meta({})`", suggestion(spec, raw))
                }
                _ => format!("`{name}` is not a meta key; move it out of `meta(..)`"),
            };
            self.errors.at(key.span(), message);
            return self.recover(spec, key, raw);
        }
        if let Some(mut value) = value::read(spec.form, raw) {
            if matches!(value, Value::Expr(_) | Value::Assignments(_)) {
                fragments::refuse_split(&stream(raw.tokens()), self.errors);
            }
            if !self.translate(name, &mut value) {
                return self.into.unreadable.push(name);
            }
            return self.add(Entry { spec, span: key.span(), value });
        }
        let message = if name == "extends"
            && group_contents(raw).is_some_and(|list| list.into_iter().count() > 1)
        {
            "a type has only one parent; keep one in `extends = Parent`, and make the others fields or interfaces".to_owned()
        } else {
            format!("`{name}` {}; write `{}`", expectation(spec.form), suggestion(spec, raw))
        };
        match raw.tokens() {
            [] => self.errors.at(key.span(), message),
            tokens => self.errors.on(stream(tokens), message),
        }
        self.recover(spec, key, raw);
    }

    /// Reports what is written as in another engine, and puts it right. Gives whether a value is left.
    fn translate(&mut self, name: &str, value: &mut Value) -> bool {
        let mut respell = |ty: &mut TokenStream| {
            if let Some(meant) = foreign::respelt_type(ty, self.errors) {
                *ty = meant;
            }
        };
        let is_rust = |value: &TokenStream, errors: &mut Errors| {
            let cure = foreign::value_cure(&Vec::from_iter(value.clone()));
            cure.map(|cure| errors.on(value, cure)).is_none()
        };
        match value {
            Value::Type(ty)
                if name == "extends"
                    && self.target != Target::Interface
                    && let Some(cure) = foreign::needless_parent(ty) =>
            {
                self.errors.on(ty, cure);
                return false;
            }
            Value::Type(ty) => respell(ty),
            Value::Types(types) => types.iter_mut().for_each(respell),
            Value::Expr(value) if name == "default" => return is_rust(value, self.errors),
            Value::Assignments(all) => all.retain(|(_, value)| is_rust(value, self.errors)),
            _ => {}
        }
        true
    }

    fn unknown(&mut self, name: &str, key: &Ident, raw: Raw<'_>, place: Placement) {
        let noun = self.target.noun();
        let kind = if place == Placement::Meta { "meta key" } else { "specifier" };
        let message = match guess(name, self.target) {
            _ if let Some((spec, cure)) = translation(name, self.target) => {
                if !cure.is_empty() {
                    return self.errors.at(key.span(), format!("there is no `{name}`; {cure}"));
                }
                self.recover(spec, key, raw);
                format!(
                    "there is no `{name}`; write {}",
                    placed(spec, suggestion(spec, raw), place)
                )
            }
            Guess::Respelt(spec) => {
                self.recover(spec, key, raw);
                let whose = if name.contains(char::is_uppercase) {
                    "Unreal's spelling"
                } else {
                    "misspelt"
                };
                format!("`{name}` is {whose}; write {}", placed(spec, suggestion(spec, raw), place))
            }
            Guess::Misspelt(spec) => {
                self.recover(spec, key, raw);
                let meant = placed(spec, spec.name.to_owned(), place);
                format!("unknown {kind} `{name}`; did you mean {meant}?")
            }
            Guess::Elsewhere(name, homes) => {
                format!("`{name}` does not apply to {noun}; it belongs on {homes}")
            }
            Guess::Unknown if place == Placement::Meta => format!(
                "unknown meta key `{name}`; if it is your project's own, write `{}`",
                custom_suggestion(name, raw)
            ),
            Guess::Unknown if nearest(&fold(name), ["meta"]).is_some() => {
                format!("unknown specifier `{name}`; did you mean `meta`?")
            }
            Guess::Unknown => format!(
                "unknown specifier `{name}` for {noun}; remove it, or keep it as your project's own with `meta({})`",
                custom_suggestion(name, raw)
            ),
        };
        self.errors.at(key.span(), message);
    }

    /// Keeps what the user meant by a specifier that has just been reported.
    fn recover(&mut self, spec: &'static Spec, key: &Ident, raw: Raw<'_>) {
        // A name or a type in Unreal's spelling would only fail to resolve, in a second error.
        let exact = value::read(spec.form, raw);
        let refers = matches!(spec.form, Form::Name | Form::Names | Form::Condition | Form::Types)
            || spec.form == Form::Type && exact.is_none();
        let value = exact.or_else(|| value::read_loosely(spec.form, raw)).filter(|_| !refers);
        match value {
            Some(value) if self.into.written(spec.name).is_none() => {
                self.into.entries.push(Entry { spec, span: key.span(), value });
            }
            _ => self.into.unreadable.push(spec.name),
        }
    }

    fn add(&mut self, entry: Entry) {
        let Spec { name, form, .. } = *entry.spec;
        let Some(earlier) = self.into.entries.iter_mut().find(|other| other.spec.name == name)
        else {
            return self.into.entries.push(entry);
        };
        match (&mut earlier.value, entry.value) {
            (Value::Words(all), Value::Words(more)) if form == Form::Labels => all.extend(more),
            (Value::Assignments(all), Value::Assignments(more)) => all.extend(more),
            (first, second) if first.to_source(form) == second.to_source(form) => {}
            _ if name == "extends" => self.errors.at(
                entry.span,
                "a type has only one parent; keep one `extends`, and make the others fields or interfaces",
            ),
            (first, _) => {
                let first = first.to_source(form);
                let message = format!("`{name}` is given two different values; remove this one or `{name}{first}`");
                self.errors.at(entry.span, message);
            }
        }
    }

    fn custom(&mut self, key: &Ident, raw: Raw<'_>) {
        const USAGE: &str =
            "write `custom(key, key = value)`, where a value is a string, a number or a boolean";
        let Some(contents) = group_contents(raw) else {
            return self.errors.at(key.span(), format!("`custom` takes a list; {USAGE}"));
        };
        for item in split(&flatten(contents)) {
            let read =
                key_and_value(item).and_then(|(key, raw)| Some((key, value::read_any(raw)?)));
            let Some((key, value)) = read else {
                self.errors
                    .on(stream(item), format!("this is not a key or a key with a value; {USAGE}"));
                continue;
            };
            let key = Word { text: unraw(key), span: key.span() };
            let name = &key.text;
            // Custom keys share a namespace with ours, so one of ours would take effect unchecked.
            if let Some(spec) = table::find(name, self.target)
                .filter(|spec| !spec.is_recorded_only || spec.place == Placement::Outside)
            {
                let message = format!(
                    "`{name}` is built in; write `{}` outside `custom`, or pick another name",
                    spec.usage()
                );
                self.errors.at(key.span, message);
            } else if let Some(earlier) =
                self.into.custom.iter().find(|other| other.key.text == *name)
            {
                if earlier.value.to_source(Form::Text) != value.to_source(Form::Text) {
                    self.errors.at(
                        key.span,
                        format!("`{name}` is given two different values; remove one"),
                    );
                }
            } else {
                self.into.custom.push(Custom { key, value });
            }
        }
    }
}

fn expectation(form: Form) -> &'static str {
    match form {
        Form::Flag => "takes no value",
        Form::Switch => "takes `true`, `false` or no value",
        Form::Text | Form::Label => "takes a string",
        Form::Labels => "takes one or more strings",
        Form::Name | Form::OptionalName => "takes a name",
        Form::Names => "takes one or more names",
        Form::NamesOrCount => "takes names or a count",
        Form::Number => "takes a number",
        Form::Count => "takes a whole number that is not negative",
        Form::Type => "takes a Rust path",
        Form::Types => "takes one or more Rust paths",
        Form::Expr => "takes an expression",
        Form::Condition => "takes a condition over other fields",
        Form::Assignments => "takes a list of assignments to fields",
    }
}

/// The specifier with the user's value in Rust's spelling, or with a sample if that is unreadable.
fn suggestion(spec: &Spec, raw: Raw<'_>) -> String {
    let Some(mut value) = value::read_loosely(spec.form, raw) else {
        return spec.form.usage(spec.name);
    };
    match (&mut value, spec.form) {
        (Value::Word(word), Form::Name | Form::OptionalName) => word.text = snake_case(&word.text),
        (Value::Words(words), Form::Names | Form::NamesOrCount) => {
            words.iter_mut().for_each(|word| word.text = snake_case(&word.text));
        }
        _ => {}
    }
    format!("{}{}", spec.name, value.to_source(spec.form))
}

fn custom_suggestion(name: &str, raw: Raw<'_>) -> String {
    let value = value::read_any(raw)
        .map_or_else(|| " = ..".to_owned(), |value| value.to_source(Form::Text));
    format!("custom({}{value})", snake_case(name))
}

/// Quotes `text`, saying where it must move to if `spec` cannot stand in `place`.
fn placed(spec: &Spec, text: String, place: Placement) -> String {
    match (spec.place, place) {
        (Placement::Meta, Placement::Outside) => format!("`meta({text})`"),
        (Placement::Outside, Placement::Meta) => format!("`{text}`, outside `meta(..)`"),
        _ => format!("`{text}`"),
    }
}

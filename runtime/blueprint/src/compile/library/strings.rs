//! Strings. Lengths and positions count characters.

use uobject_core::call::Pin as FunctionPin;
use uobject_core::reflect::{View, type_of};
use uobject_core::{Error, ErrorKind, Heap, Result, Value, ValueRef};

use super::Method::{Custom, Run};
use super::PinType::{self, Any};
use super::{Arguments, BOOL, FLOAT, INT, STRING, check_length, rows};
use crate::compile::check::Check;
use crate::compile::wire::Flow;
use crate::document::Input;
use crate::run::fail;

const STRINGS: PinType = PinType::Is(type_of::<Vec<String>>());

rows! {
    "string.from" (value: Any) -> STRING = Run(|it| Ok(show(it.values[0], &it.machine.heap).into()));
    "string.format" () -> STRING = Custom(format);
    "string.concat" (a: STRING, b: STRING) -> STRING = Run(|it| join(&[it.text(0), it.text(1)], ""));
    "string.length" (value: STRING) -> INT = Run(|it| Ok((it.text(0).chars().count() as i64).into()));
    "string.to_upper" (value: STRING) -> STRING = Run(|it| Ok(it.text(0).to_uppercase().into()));
    "string.to_lower" (value: STRING) -> STRING = Run(|it| Ok(it.text(0).to_lowercase().into()));
    "string.trim" (value: STRING) -> STRING = Run(|it| Ok(it.text(0).trim().into()));
    "string.to_int" (value: STRING) -> INT = Run(|it| parse::<i64>(it.text(0), "a whole number"));
    "string.to_float" (value: STRING) -> FLOAT = Run(|it| parse::<f64>(it.text(0), "a number"));
    "string.contains" (value: STRING, part: STRING) -> BOOL = Run(|it| Ok(it.text(0).contains(it.text(1)).into()));
    "string.starts_with" (value: STRING, part: STRING) -> BOOL = Run(|it| Ok(it.text(0).starts_with(it.text(1)).into()));
    "string.ends_with" (value: STRING, part: STRING) -> BOOL = Run(|it| Ok(it.text(0).ends_with(it.text(1)).into()));
    "string.substring" (value: STRING, start: INT, length: INT) -> STRING = Run(substring);
    "string.replace" (value: STRING, part: STRING, with: STRING) -> STRING =
        Run(|it| join(&split(it.text(0), it.text(1)), it.text(2)));
    "string.split" (value: STRING, separator: STRING) -> STRINGS =
        Run(|it| Ok(Vec::from_iter(split(it.text(0), it.text(1)).into_iter().map(str::to_owned)).into()));
    "string.join" (list: STRINGS, separator: STRING) -> STRING =
        Run(|it| join(&Vec::from_iter(it.get::<Vec<String>>(0).iter().map(String::as_str)), it.text(1)));
}

/// A value as people read it.
pub(super) fn show(value: ValueRef<'_>, heap: &Heap) -> String {
    match value.view() {
        View::Char(letter) => letter.to_string(),
        View::Enum(body) if body.fields().len() == 0 => body.variant().name().to_owned(),
        View::Object(id) | View::Weak(id) => heap.name_text(id),
        View::Class(class) => class.map_or("None", |class| class.name()).to_owned(),
        View::Adapted(repr) => show(repr.as_ref(), heap),
        View::Option(Some(content)) => show(content, heap),
        view => view.as_str().map_or_else(|| format!("{value:?}"), str::to_owned),
    }
}

/// An empty separator is found nowhere.
fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    if separator.is_empty() { vec![text] } else { text.split(separator).collect() }
}

fn join(parts: &[&str], separator: &str) -> Result<Value> {
    let between = separator.len().saturating_mul(parts.len().saturating_sub(1));
    check_length(parts.iter().map(|part| part.len()).fold(between, usize::saturating_add))?;
    Ok(parts.join(separator).into())
}

fn parse<T: std::str::FromStr + Into<Value>>(text: &str, noun: &str) -> Result<Value> {
    let shown = || uobject_core::serial::excerpt(text);
    let refuse = |_| fail(format!("{:?} is not {noun}; give the node only such text", shown()));
    text.trim().parse::<T>().map(Into::into).map_err(refuse)
}

/// What lies beyond the end is left out.
fn substring(of: &Arguments<'_, '_>) -> Result<Value> {
    let (Ok(start), Ok(length)) = (usize::try_from(of.int(1)), usize::try_from(of.int(2))) else {
        return Err(fail("`start` and `length` cannot be negative; limit them with `math.max`"));
    };
    Ok(of.text(0).chars().skip(start).take(length).collect::<String>().into())
}

/// Each run of plain text, with the name in braces that follows it.
fn parse_format(format: &str) -> Result<Vec<(String, Option<&str>)>> {
    let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), format);
    while let Some(at) = rest.find(['{', '}']) {
        text += &rest[..at];
        let (brace, after) = rest[at..].split_at(1);
        rest = match (after.strip_prefix(brace), after.split_once('}')) {
            (Some(after), _) => {
                text += brace;
                after
            }
            (None, Some((name, after)))
                if brace == "{" && !name.is_empty() && !name.contains('{') =>
            {
                parts.push((std::mem::take(&mut text), Some(name)));
                after
            }
            _ => {
                let message = format!(
                    "a `{brace}` stands alone; write `{{name}}` for an input, or double the brace"
                );
                return Err(Error::new(ErrorKind::Syntax, message));
            }
        };
    }
    parts.push((text + rest, None));
    Ok(parts)
}

fn format(check: &mut Check<'_, '_, '_>) -> Option<Flow> {
    const FORMAT: &str = "format";
    check.given(FORMAT, Some(type_of::<String>()))?;
    let Some(Input::Constant(format)) = check.written(FORMAT) else {
        let message = "it decides the node's pins; give a constant";
        check.fault_on(FORMAT, Error::new(ErrorKind::NotAllowed, message));
        return None;
    };
    let format = format.json().ok()?.as_str()?;
    let mut parts = Vec::new();
    for (text, pin) in parse_format(format).map_err(|error| check.fault_on(FORMAT, error)).ok()? {
        let value = pin.and_then(|pin| check.given(pin, None));
        parts.push((text, value.map(|value| check.code.place(&value))));
    }
    let (register, result) = check.code.result(type_of::<String>());
    check.code.routine(move |machine| {
        let mut all = String::new();
        for (text, place) in &parts {
            all += text;
            if let Some(place) = place {
                all += &show(machine.read(place)?, &machine.heap);
            }
            check_length(all.len())?;
        }
        machine.put(register, all.into());
        Ok(())
    });
    check.output(FunctionPin::RETURN_VALUE, result);
    Some(Flow::Pure)
}

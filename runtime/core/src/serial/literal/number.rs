//! Numbers and booleans, as Unreal and people write them.

use super::syntax::expected;
use crate::error::{Error, ErrorKind, Result};
use crate::reflect::{Number, NumberKind};
use crate::serial::float;

#[inline]
pub(crate) fn boolean(text: &str) -> Result<bool> {
    match text {
        "True" | "true" | "TRUE" => Ok(true),
        "False" | "false" | "FALSE" => Ok(false),
        _ => other_boolean(text),
    }
}

fn other_boolean(text: &str) -> Result<bool> {
    let is_among = |words: [&str; 4]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_among(["true", "1", "yes", "on"]) {
        Ok(true)
    } else if is_among(["false", "0", "no", "off"]) {
        Ok(false)
    } else {
        Err(expected("`True` or `False`", text))
    }
}

/// `text` as a `kind`, if Rust would write it that way too and it is finite.
#[inline]
pub(crate) fn plain(text: &str, kind: NumberKind) -> Option<Number> {
    kind.parse(text).filter(|number| number.to_f64().is_finite())
}

/// Reads a number. A float is rounded once, and an integer must be exact.
pub(crate) fn number(text: &str, kind: NumberKind) -> Result<Number> {
    if let Some(number) = plain(text, kind).or_else(|| special(text, kind)) {
        return Ok(number);
    }
    let (name, (least, greatest)) = (kind.name(), kind.range());
    let sort = if kind.is_float() { "a number" } else { "a whole number" };
    let out_of_range = || {
        let error = expected(format_args!("{sort} from {least} to {greatest} (`{name}`)"), text);
        Error::new(ErrorKind::OutOfRange, error.message())
    };
    let digits = text.replace('\u{2212}', "-");
    if let Some(hex) = digits.strip_prefix("0x").and_then(|hex| u128::from_str_radix(hex, 16).ok())
    {
        return Number::U128(hex).cast(kind).ok_or_else(out_of_range);
    }
    let digits = digits.strip_suffix(['f', 'F']).unwrap_or(&digits);
    if !digits.contains(|c: char| c.is_ascii_digit()) || digits.parse::<f64>().is_err() {
        return Err(expected(format_args!("{sort} (`{name}`)"), text));
    }
    let exact = if kind.is_float() { Some(digits.to_owned()) } else { whole(digits) };
    exact.and_then(|digits| plain(&digits, kind)).ok_or_else(out_of_range)
}

/// An infinity or a NaN.
fn special(text: &str, kind: NumberKind) -> Option<Number> {
    float::parse(text, kind)
        .or_else(|| kind.parse(text).filter(|_| !text.contains(char::is_numeric)))
}

/// The digits of a decimal such as `5.0` or `1.5e3`, if it is whole. No float is involved, so
/// every digit of a 64-bit number is kept.
fn whole(decimal: &str) -> Option<String> {
    let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = format!("{}{fraction}", integer.trim_start_matches(['-', '+']));
    let significant = all.trim_end_matches('0');
    if significant.is_empty() {
        return Some("0".to_owned());
    }
    let shift = (all.len() - significant.len()) as i64 - fraction.len() as i64;
    let zeros = usize::try_from(shift + i64::from(exponent.parse::<i8>().ok()?)).ok()?;
    let sign = if integer.starts_with('-') { "-" } else { "" };
    Some(format!("{sign}{significant}{}", "0".repeat(zeros)))
}

/// Writes the shortest text that reads back as exactly `number`.
pub(crate) fn write(number: Number, out: &mut String) {
    match float::text(number) {
        Some(text) => out.push_str(&text),
        None => _ = std::fmt::Write::write_fmt(out, format_args!("{number}")),
    }
}

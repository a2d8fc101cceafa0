//! `Duration`, which stands as its seconds with every digit. A float would lose nanoseconds after
//! 97 days.

use std::time::Duration;

use super::{Standard, unreadable};
use crate::reflect::{Adapter, Number, NumberKind};
use crate::{Error, ErrorKind, Result};

/// Each unit is a factor times a power of ten of nanoseconds.
const UNITS: &[(&[&str], u128, i64)] = &[
    (&["ns"], 1, 0),
    (&["us", "\u{b5}s", "\u{3bc}s"], 1, 3),
    (&["ms"], 1, 6),
    (&["s", "sec"], 1, 9),
    (&["m", "min"], 60, 9),
    (&["h"], 3600, 9),
    (&["d"], 86_400, 9),
];

/// More than a duration has, and few enough that their product with any factor fits a `u128`.
const MOST_DIGITS: usize = 33;

impl Adapter<Duration> for Standard {
    type Repr = String;
    const NAME: Option<&'static str> = Some("Duration");
    const NUMBER: Option<NumberKind> = Some(NumberKind::F64);

    fn to_repr(duration: &Duration) -> String {
        let nanos = format!("{:09}", duration.subsec_nanos());
        format!("{}.{:0<1}", duration.as_secs(), nanos.trim_end_matches('0'))
    }

    fn from_repr(text: String) -> Result<Duration> {
        let trimmed = text.trim();
        let unsigned = trimmed.strip_prefix(['-', '\u{2212}']);
        let nanos = sum(unsigned.unwrap_or(trimmed.strip_prefix('+').unwrap_or(trimmed)))
            .ok_or_else(|| unreadable(&text, "a duration", "`1.5`, `250ms` or `1h30m`"))?;
        let message = match nanos {
            1.. if unsigned.is_some() => "a duration cannot be negative; give 0 or more".to_owned(),
            _ if nanos <= Duration::MAX.as_nanos() => return Ok(Duration::from_nanos_u128(nanos)),
            _ => format!("the duration is too long; give at most {} seconds", u64::MAX),
        };
        Err(Error::new(ErrorKind::OutOfRange, message))
    }

    fn default_value() -> Duration {
        Duration::ZERO
    }

    fn to_number(duration: &Duration) -> Option<Number> {
        // `as_secs_f64` rounds twice, so that 1.14 s would not equal the float 1.14.
        NumberKind::F64.parse(&Self::to_repr(duration))
    }
}

/// The nanoseconds of a number of seconds, or of numbers that each have a unit. Too many saturate.
fn sum(text: &str) -> Option<u128> {
    // Unreal's floats may end in `f`.
    if let Some(nanos) = scaled(text.strip_suffix('f').unwrap_or(text), 1, 9) {
        return Some(nanos);
    }
    let is_unit = |letter: char| letter.is_alphabetic() && !matches!(letter, 'e' | 'E');
    let (mut rest, mut total) = (text, 0_u128);
    loop {
        let (number, after) = rest.split_at(rest.find(is_unit)?);
        let (unit, after) =
            after.split_at(after.find(|it: char| !it.is_alphabetic()).unwrap_or(after.len()));
        let &(_, factor, power) = UNITS.iter().find(|known| known.0.contains(&unit))?;
        (rest, total) = (after, total.saturating_add(scaled(number.trim(), factor, power)?));
        if rest.is_empty() {
            return Some(total);
        }
    }
}

/// `decimal` times `factor` times ten to the `power`, to the nearest whole number.
pub(super) fn scaled(decimal: &str, factor: u128, power: i64) -> Option<u128> {
    let (mantissa, exponent) = decimal.split_once(['e', 'E']).unwrap_or((decimal, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    if all.is_empty() || !all.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let all = all.trim_start_matches('0');
    let (digits, dropped) = all.split_at(all.len().min(MOST_DIGITS));
    let power = power + i64::from(exponent.parse::<i32>().ok()?) + dropped.len() as i64
        - fraction.len() as i64;
    let number = digits.parse().unwrap_or(0_u128) * factor;
    let scale = 10_u128.saturating_pow(power.unsigned_abs().min(64) as u32);
    Some(if power < 0 { (number + scale / 2) / scale } else { number.saturating_mul(scale) })
}

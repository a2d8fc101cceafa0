//! `SystemTime`, which stands as its RFC 3339 text in UTC, also before 1970 and after 9999.

use std::time::{Duration, SystemTime};

use super::duration::scaled;
use super::{Standard, unreadable};
use crate::reflect::Adapter;
use crate::{Error, ErrorKind, Result};

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

impl Adapter<SystemTime> for Standard {
    type Repr = String;
    const NAME: Option<&'static str> = Some("SystemTime");

    fn to_repr(time: &SystemTime) -> String {
        let nanos = match time.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_nanos().cast_signed(),
            Err(before) => -before.duration().as_nanos().cast_signed(),
        };
        let ([year, month, day], of_day) = (date(nanos.div_euclid(DAY)), nanos.rem_euclid(DAY));
        let (seconds, fraction) = (of_day / SECOND, format!(".{:09}", of_day % SECOND));
        format!(
            "{}{:04}-{month:02}-{day:02}T{:02}:{:02}:{:02}{}Z",
            if year < 0 { "-" } else { "" },
            year.abs(),
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60,
            fraction.trim_end_matches('0').trim_end_matches('.'),
        )
    }

    fn from_repr(text: String) -> Result<SystemTime> {
        let examples = "`2030-01-31T18:00:00Z`, `2030-01-31T19:00+01:00` or `2030-01-31`";
        let nanos = parse(text.trim()).ok_or_else(|| unreadable(&text, "a time", examples))?;
        let distance =
            Duration::from_nanos_u128(nanos.unsigned_abs().min(Duration::MAX.as_nanos()));
        let step = if nanos < 0 { SystemTime::checked_sub } else { SystemTime::checked_add };
        step(&SystemTime::UNIX_EPOCH, distance).ok_or_else(|| {
            let message =
                "this system's clock cannot hold the time; give one nearer to the present";
            Error::new(ErrorKind::OutOfRange, message)
        })
    }

    fn default_value() -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}

/// The days from 1970 to a date of the Gregorian calendar.
fn days([year, month, day]: [i128; 3]) -> i128 {
    // A year that starts in March has its leap day last.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 719_469
}

/// The inverse of [`days`].
fn date(day: i128) -> [i128; 3] {
    // Four hundred years have 146,097 days, so this is within a year.
    let near = 1970 + (day * 400).div_euclid(146_097);
    let mut months = (near - 1..=near + 1).flat_map(|year| (1..=12).map(move |it| [year, it, 1]));
    let first = months.rfind(|&first| days(first) <= day).expect("the earliest is before it");
    [first[0], first[1], day - days(first) + 1]
}

fn number(digits: &str, most: u64) -> Option<i128> {
    let is_digits = digits.bytes().all(|digit| digit.is_ascii_digit());
    digits.parse().ok().filter(|&number: &u64| is_digits && number <= most).map(i128::from)
}

/// The nanoseconds since 1970. A time of day must state its zone; a date alone starts in UTC.
fn parse(text: &str) -> Option<i128> {
    let (day, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00Z"));
    let (sign, day) = day.strip_prefix('-').map_or((1, day), |day| (-1, day));
    let [year, month, day] = Vec::from_iter(day.splitn(4, '-'))[..] else { return None };
    let year = number(year, u64::MAX >> 16).filter(|_| year.len() >= 4)?;
    let day = [sign * year, number(month, 12)?, number(day, 31)?];
    let (time, zone) = time.split_at(time.find(['Z', 'z', '+', '-'])?);
    let offset = match zone.split_at(1) {
        ("Z" | "z", "") => 0,
        ("+", offset) => time_of_day(offset)?,
        ("-", offset) => -time_of_day(offset)?,
        _ => return None,
    };
    (date(days(day)) == day).then_some(days(day) * DAY + time_of_day(time)? - offset)
}

fn time_of_day(text: &str) -> Option<i128> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    let nanos = scaled(seconds, 1, 9).filter(|&nanos| nanos < 60 * SECOND.cast_unsigned())?;
    Some((number(hours, 23)? * 60 + number(minutes, 59)?) * 60 * SECOND + nanos.cast_signed())
}

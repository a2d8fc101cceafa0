//! Numbers as spreadsheets write them: with decimal commas, and with digits in groups.

use std::borrow::Cow;

use crate::asset::table::DecimalMark;
use crate::error::{Error, ErrorKind, Result};
use crate::serial::node::excerpt;

/// The spaces and apostrophes that only ever group digits.
const GROUPERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

/// `cell` in Rust's spelling, if it is a well-formed number whose decimal mark is `mark`.
fn read_with(cell: &str, mark: DecimalMark) -> Option<String> {
    let (decimal, grouper) = if mark == DecimalMark::Comma { (',', '.') } else { ('.', ',') };
    let digits = cell.strip_prefix(['-', '+', '\u{2212}']).unwrap_or(cell);
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let groups: Vec<_> = whole.split(|c| c == grouper || GROUPERS.contains(&c)).collect();
    let (first, rest) = groups.split_first()?;
    let is_grouped = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest.iter().all(|group| group.len() == 3);
    let number = format!("{}{}.{fraction}", &cell[..cell.len() - digits.len()], groups.concat());
    let is_well_formed = groups.iter().all(|group| is_digits(group))
        && (rest.is_empty() || is_grouped)
        && is_digits(fraction.split(['e', 'E']).next()?)
        && digits.contains(|c: char| c.is_ascii_digit());
    is_well_formed.then_some(number)
}

/// Whether `cell` is like `1.250`, which means another number where the point groups digits.
#[inline]
pub(super) fn could_be_grouped(cell: &str) -> bool {
    matches!(cell.as_bytes(), [.., b'.', _, _, _]) && read_with(cell, DecimalMark::Comma).is_some()
}

/// The decimal mark that `cell` proves its writer to use.
pub(super) fn evidence(cell: &str) -> Option<DecimalMark> {
    if !cell.contains(['.', ',']) {
        return None;
    }
    match (read_with(cell, DecimalMark::Point), read_with(cell, DecimalMark::Comma)) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// `cell` in Rust's spelling. `mark` is asked only if the cell has two readings. A cell with none
/// is left as it is, for the literal reader to accept or refuse.
pub(super) fn normalize(
    cell: &str,
    mark: impl FnOnce() -> Option<DecimalMark>,
) -> Result<Cow<'_, str>> {
    match (read_with(cell, DecimalMark::Point), read_with(cell, DecimalMark::Comma)) {
        (Some(point), Some(comma)) if point != comma => match mark() {
            Some(DecimalMark::Point) => Ok(point.into()),
            Some(DecimalMark::Comma) => Ok(comma.into()),
            None => {
                let [point, comma] =
                    [&point, &comma].map(|number| excerpt(number.trim_end_matches('.')));
                let message = format!(
                    "`{}` is ambiguous: it is {point} if the decimal mark is a point, and \
                     {comma} if it is a comma; say which with `TableOptions::decimal_mark`",
                    excerpt(cell)
                );
                Err(Error::new(ErrorKind::Ambiguous, message))
            }
        },
        (Some(number), _) | (_, Some(number)) => Ok(number.into()),
        (None, None) => Ok(cell.into()),
    }
}

/// Refuses an integer such as `1.23457E+11`: a spreadsheet has thrown its other digits away.
pub(super) fn check_not_rounded(cell: &str) -> Result<()> {
    let exponent =
        cell.split_once(['E', 'e']).and_then(|(_, it)| it.strip_prefix('+')?.parse::<u32>().ok());
    if exponent.is_none_or(|exponent| exponent < 11) {
        return Ok(());
    }
    let message = format!(
        "expected a whole number, found `{}`, which a spreadsheet has rounded; format the column \
         to show every digit, and export it again",
        excerpt(cell)
    );
    Err(Error::new(ErrorKind::DataLoss, message))
}

//! The `LOCGEN_` macros: recipes for a text, of which only the result can be kept.
//!
//! There are no cultures here. Numbers and plurals are English, and dates are ISO 8601.

use std::borrow::Cow;

use foldhash::HashMap;

use super::syntax;

/// The most digits that a format may ask for on either side of the point.
const MAX_DIGITS: usize = 32;
const SECONDS_A_DAY: i64 = 86_400;

/// Reads an argument that is itself a text.
pub(super) type Nested<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The result of `LOCGEN_{name}(items)`, if it is well formed and no longer than `limit`.
pub(super) fn generate(
    name: &str,
    items: &[&str],
    nested: Nested<'_>,
    limit: usize,
) -> Option<String> {
    let (&first, rest) = items.split_first()?;
    let mut arguments = HashMap::default();
    match name.split_once('_').unwrap_or((name, "")) {
        ("TOUPPER", "") => return Some(nested(first)?.to_uppercase()),
        ("TOLOWER", "") => return Some(nested(first)?.to_lowercase()),
        ("NUMBER", style) => return Some(Style::named(style, rest, 3)?.write(number(first)?)),
        ("PERCENT", style) => {
            return Some(Style::named(style, rest, 0)?.write(number(first)?.percent()) + "%");
        }
        ("CURRENCY", "") => {
            return Some(currency(number(first)?, &syntax::unquote(rest.first()?)?));
        }
        (parts @ ("DATE" | "TIME" | "DATETIME"), zone) => {
            return moment(parts, zone, number(first)?.to_f64() as i64);
        }
        ("FORMAT", "ORDERED") => {
            for (index, value) in rest.iter().enumerate() {
                arguments.insert(index.to_string(), FormatArgument::read(value, nested)?);
            }
        }
        ("FORMAT", "NAMED") => {
            let (pairs, []) = rest.as_chunks() else { return None };
            for [name, value] in pairs {
                arguments.insert(syntax::string(name).into(), FormatArgument::read(value, nested)?);
            }
        }
        _ => return None,
    }
    let mut out = String::new();
    format(&nested(first)?, &arguments, true, limit, &mut out).map(|()| out)
}

#[derive(Clone, Copy)]
enum Number {
    Whole(i128),
    Real(f64),
}

/// A number with C++'s suffixes: `5`, `5u`, `1.5f`.
fn number(text: &str) -> Option<Number> {
    let text = text.strip_suffix(['f', 'u']).unwrap_or(text);
    let real = || text.parse().ok().filter(|real: &f64| real.is_finite()).map(Number::Real);
    text.parse().ok().map(Number::Whole).or_else(real)
}

impl Number {
    fn to_f64(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    fn percent(self) -> Self {
        Self::Real(self.to_f64() * 100.0)
    }
}

/// Unreal's `FNumberFormattingOptions`.
struct Style {
    always_signs: bool,
    groups: bool,
    round: fn(f64) -> f64,
    /// The fewest and the most digits before the point.
    whole: [usize; 2],
    /// The same after it.
    fraction: [usize; 2],
}

impl Style {
    const DEFAULT: Self = Self {
        always_signs: false,
        groups: true,
        round: f64::round_ties_even,
        whole: [1, usize::MAX],
        fraction: [0, 3],
    };

    /// The style that the end of a macro's name asks for. With none, it has up to `decimals`.
    fn named(suffix: &str, rest: &[&str], decimals: usize) -> Option<Self> {
        match suffix {
            "" => Some(Self { fraction: [0, decimals], ..Self::DEFAULT }),
            "GROUPED" => Some(Self::DEFAULT),
            "UNGROUPED" => Some(Self { groups: false, ..Self::DEFAULT }),
            "CUSTOM" => rest.first()?.split('.').try_fold(Self::DEFAULT, Self::with),
            _ => None,
        }
    }

    /// Applies a call such as `SetUseGrouping(false)`.
    fn with(mut self, call: &str) -> Option<Self> {
        let (option, value) = syntax::call(call.trim())?;
        let flag = || value.to_ascii_lowercase().parse().ok();
        let digits = || value.parse().ok().map(|digits: usize| digits.min(MAX_DIGITS));
        match option {
            "SetAlwaysSign" => self.always_signs = flag()?,
            "SetUseGrouping" => self.groups = flag()?,
            "SetMinimumIntegralDigits" => self.whole[0] = digits()?,
            "SetMaximumIntegralDigits" => self.whole[1] = value.parse().ok()?,
            "SetMinimumFractionalDigits" => self.fraction[0] = digits()?,
            "SetMaximumFractionalDigits" => self.fraction[1] = digits()?,
            "SetRoundingMode" => {
                self.round = match value.strip_prefix("ERoundingMode::")? {
                    "HalfToEven" => f64::round_ties_even,
                    "HalfFromZero" => f64::round,
                    "HalfToZero" => |it| (it.abs() - 0.5).ceil().copysign(it),
                    "FromZero" => |it| it.abs().ceil().copysign(it),
                    "ToZero" => f64::trunc,
                    "ToNegativeInfinity" => f64::floor,
                    "ToPositiveInfinity" => f64::ceil,
                    _ => return None,
                }
            }
            _ => return None,
        }
        Some(self)
    }

    fn write(&self, number: Number) -> String {
        let [fewest, most] = self.fraction;
        let decimals = most.max(fewest);
        let digits = match number {
            Number::Whole(whole) => format!("{}{}", whole.unsigned_abs(), "0".repeat(decimals)),
            Number::Real(real) => {
                let scaled = (self.round)(real * 10_f64.powi(decimals as i32)).abs();
                format!("{scaled:0decimals$.0}")
            }
        };
        let (whole, fraction) = digits.split_at(digits.len() - decimals);
        let whole = format!("{:0>1$}", whole.trim_start_matches('0'), self.whole[0]);
        let whole = &whole[whole.len().saturating_sub(self.whole[1])..];
        let mut out = String::from(match number.to_f64() < 0.0 {
            true => "-",
            false if self.always_signs => "+",
            false => "",
        });
        for (place, digit) in whole.char_indices() {
            let starts_group = self.groups && place > 0 && (whole.len() - place).is_multiple_of(3);
            out.extend(starts_group.then_some(',').into_iter().chain([digit]));
        }
        let fraction = &fraction[..fraction.trim_end_matches('0').len().max(fewest)];
        out.extend([if fraction.is_empty() { "" } else { "." }, fraction]);
        out
    }
}

/// An amount that is given in the smallest unit of the currency with this ISO 4217 code.
fn currency(amount: Number, code: &str) -> String {
    let decimals = match code {
        "BIF" | "CLP" | "DJF" | "GNF" | "ISK" | "JPY" | "KMF" | "KRW" | "PYG" | "RWF" | "UGX"
        | "VND" | "VUV" | "XAF" | "XOF" | "XPF" => 0,
        "BHD" | "JOD" | "KWD" | "LYD" | "OMR" | "TND" => 3,
        _ => 2,
    };
    let symbol: Cow<'_, str> = match code {
        "" => "".into(),
        "USD" => "$".into(),
        "EUR" => "€".into(),
        "GBP" => "£".into(),
        "JPY" => "¥".into(),
        _ => format!("{code} ").into(),
    };
    let amount = amount.to_f64() / 10_f64.powi(decimals as i32);
    let style = Style { fraction: [decimals; 2], ..Style::DEFAULT };
    let sign = if amount < 0.0 { "-" } else { "" };
    format!("{sign}{symbol}{}", style.write(Number::Real(amount.abs())))
}

/// The date, the time or both of a Unix timestamp.
fn moment(parts: &str, zone: &str, timestamp: i64) -> Option<String> {
    let zone = match zone.strip_prefix("CUSTOM_").unwrap_or(zone) {
        "UTC" => " UTC",
        "LOCAL" => "",
        _ => return None,
    };
    let second = timestamp.rem_euclid(SECONDS_A_DAY);
    let time = format!("{:02}:{:02}:{:02}{zone}", second / 3600, second / 60 % 60, second % 60);
    // The calendar repeats every 400 years. Years start in March here, so that a leap day is last.
    let days = timestamp.div_euclid(SECONDS_A_DAY) + 719_468;
    let (cycle, day) = (days.div_euclid(146_097), days.rem_euclid(146_097));
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let (year, day) = (400 * cycle + year + month / 10, day - (153 * month + 2) / 5 + 1);
    let date = format!("{year:04}-{:02}-{day:02}", (month + 2) % 12 + 1);
    Some(match parts {
        "DATE" => date,
        "TIME" => time,
        _ => format!("{date} {time}"),
    })
}

/// An argument of a format.
struct FormatArgument {
    text: String,
    number: Option<Number>,
    /// Its place among the forms of `|gender(..)`.
    gender: Option<usize>,
}

impl FormatArgument {
    fn read(item: &str, nested: Nested<'_>) -> Option<Self> {
        let gender = item.strip_prefix("ETextGender::").and_then(|gender| {
            ["Masculine", "Feminine", "Neuter"].iter().position(|it| *it == gender)
        });
        let number = number(item);
        let text = match (number, gender) {
            (Some(number), _) => Style::DEFAULT.write(number),
            (_, Some(_)) => String::new(),
            _ => nested(item)?,
        };
        Some(Self { text, number, gender })
    }

    /// The one of `forms` that `|modifier(forms)` chooses.
    fn choose<'t>(&self, modifier: &str, forms: &'t str) -> Option<Cow<'t, str>> {
        if modifier == "gender" {
            return syntax::items(forms).nth(self.gender?).map(syntax::string);
        }
        let count = self.number?.to_f64().abs();
        let category = match (modifier, count % 10.0) {
            ("plural", _) if count == 1.0 => "one",
            ("ordinal", _) if (11.0..14.0).contains(&(count % 100.0)) => "other",
            ("ordinal", 1.0) => "one",
            ("ordinal", 2.0) => "two",
            ("ordinal", 3.0) => "few",
            ("plural" | "ordinal", _) => "other",
            _ => return None,
        };
        let form = |category| {
            let mut forms = syntax::items(forms).filter_map(|form| form.split_once('='));
            forms.find(|(name, _)| name.trim() == category)
        };
        form(category).or_else(|| form("other")).map(|(_, form)| syntax::string(form.trim()))
    }
}

/// Writes `pattern` with a value for each `{name}`. A backtick escapes what follows it.
fn format(
    mut pattern: &str,
    arguments: &HashMap<String, FormatArgument>,
    has_modifiers: bool,
    limit: usize,
    out: &mut String,
) -> Option<()> {
    while let Some(at) = pattern.find(['{', '`']) {
        let (sign, rest) = pattern[at..].split_at(1);
        out.push_str(&pattern[..at]);
        let name = rest.find(['{', '}', '`']).filter(|&end| rest[end..].starts_with('}'));
        let argument = name.and_then(|end| Some((arguments.get(&rest[..end])?, &rest[end + 1..])));
        pattern = match argument {
            _ if sign == "`" && rest.starts_with(['{', '}', '`', '|']) => {
                out.push_str(&rest[..1]);
                &rest[1..]
            }
            Some((argument, rest)) if sign == "{" => match modifier(rest) {
                Some((name, rest)) if has_modifiers => {
                    let (forms, rest) = syntax::split_group(rest)?;
                    format(&argument.choose(name, forms)?, arguments, false, limit, out)?;
                    rest
                }
                _ => {
                    out.push_str(&argument.text);
                    rest
                }
            },
            _ => {
                out.push_str(sign);
                rest
            }
        };
        if out.len() > limit {
            return None;
        }
    }
    out.push_str(pattern);
    Some(())
}

/// The name of the modifier that `text` starts with, and the text from its `(` on.
fn modifier(text: &str) -> Option<(&str, &str)> {
    ["plural", "ordinal", "gender"].into_iter().find_map(|name| {
        let rest = text.strip_prefix('|')?.strip_prefix(name)?;
        rest.starts_with('(').then_some((name, rest))
    })
}

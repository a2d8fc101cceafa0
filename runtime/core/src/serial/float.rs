//! The strings that stand for floats that JSON has no number for.

use crate::reflect::{Number, NumberKind};

/// The bits of the NaNs that are written without them.
const NAN_32: u32 = 0x7fc0_0000;
const NAN_64: u64 = 0x7ff8_0000_0000_0000;

/// The string for `number`, if it is a NaN or an infinity.
pub(crate) fn text(number: Number) -> Option<String> {
    Some(match (number, number.to_f64()) {
        (_, f64::INFINITY) => "Infinity".to_owned(),
        (_, f64::NEG_INFINITY) => "-Infinity".to_owned(),
        (_, value) if !value.is_nan() => return None,
        (Number::F32(nan), _) if nan.to_bits() != NAN_32 => format!("NaN:{:x}", nan.to_bits()),
        (Number::F64(nan), _) if nan.to_bits() != NAN_64 => format!("NaN:{:x}", nan.to_bits()),
        _ => "NaN".to_owned(),
    })
}

/// The float of this `kind` that such a string stands for.
pub(crate) fn parse(text: &str, kind: NumberKind) -> Option<Number> {
    let bits = match text {
        _ if !kind.is_float() => return None,
        "Infinity" | "-Infinity" => return kind.parse(text),
        "NaN" => NAN_64,
        _ => u64::from_str_radix(text.strip_prefix("NaN:")?, 16).ok()?,
    };
    // The bits of a NaN of the other width still mean NaN.
    Some(if kind == NumberKind::F32 {
        let exact = u32::try_from(bits).ok().filter(|&bits| f32::from_bits(bits).is_nan());
        f32::from_bits(exact.unwrap_or(NAN_32)).into()
    } else {
        f64::from_bits(if f64::from_bits(bits).is_nan() { bits } else { NAN_64 }).into()
    })
}

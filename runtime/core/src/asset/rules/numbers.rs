//! The numbers that a value may be.

use super::{Rules, not_allowed};
use crate::reflect::{Number, NumberKind};
use crate::{Error, ErrorKind, Result};

impl Rules {
    /// `number` within the clamps of a number of this `kind`. It need not fit that kind beforehand.
    pub(crate) fn clamp(self, number: Number, kind: NumberKind) -> Result<Number> {
        let meta = self.meta();
        let (min, max, step) =
            (meta.number("clamp_min"), meta.number("clamp_max"), meta.number("multiple"));
        if min.or(max).or(step).is_none() && self.index_limit.is_none() {
            return Ok(number);
        }
        if number.to_f64().is_nan() {
            return Err(not_allowed("NaN cannot be clamped; give a number"));
        }
        if kind.is_float() {
            let low = min.map_or(f64::NEG_INFINITY, Number::to_f64);
            let high = max.map_or(f64::INFINITY, Number::to_f64);
            let mut value = number.to_f64().max(low).min(high);
            if let Some(step) = step.map(Number::to_f64).filter(|&step| step > 0.0) {
                // The slack keeps a bound that is a multiple, such as 0.3 for 0.1, within reach.
                let (least, most) = ((low / step - 1e-9).ceil(), (high / step + 1e-9).floor());
                value =
                    ((value / step).round().max(least).min(most) * step).max(low).min(high) + 0.0;
            }
            return Ok(if value == number.to_f64() { number } else { value.into() });
        }
        let whole = |bound: Number, round: fn(f64) -> f64| {
            bound.to_i128().unwrap_or_else(|| round(bound.to_f64()) as i128)
        };
        let mut low = min.map_or(i128::MIN, |min| whole(min, f64::ceil));
        let mut high = max.map_or(i128::MAX, |max| whole(max, f64::floor));
        if let Some(len) = self.index_limit {
            (low, high) = (low.max(0), high.min(len.saturating_sub(1) as i128));
        }
        let mut value = match number.to_i128() {
            Some(value) => value.max(low).min(high),
            None if min.is_some() && number.to_f64() < low as f64 => low,
            None if max.is_some() && number.to_f64() > high as f64 => high,
            None => return Ok(number),
        };
        if let Some(step) = step.and_then(Number::to_i128).filter(|&step| step > 0) {
            let below = value.saturating_sub(value.rem_euclid(step));
            let above = below.saturating_add(step);
            let is_below_nearer = below.abs_diff(value) < above.abs_diff(value);
            let nearest = if is_below_nearer { [below, above] } else { [above, below] };
            let fits = |n: &i128| (low..=high).contains(n) && Number::from(*n).cast(kind).is_some();
            let in_range = Number::from(value).cast(kind).is_some();
            value = nearest.into_iter().find(fits).filter(|_| in_range).unwrap_or(value);
        }
        Ok(value.into())
    }

    /// Refuses a number that [`clamp`](Self::clamp) would move.
    pub(super) fn check_number(self, number: Number, kind: NumberKind) -> Result<()> {
        let clamped = self.clamp(number, kind)?;
        let nearest = clamped.cast(kind).unwrap_or(clamped);
        let (given, allowed) = (number.to_f64(), nearest.to_f64());
        if if kind.is_float() { given == allowed } else { number.to_i128() == nearest.to_i128() } {
            return Ok(());
        }
        let bound = |key| self.meta().number(key).map(|it| it.cast(kind).unwrap_or(it));
        // Three times 0.1 is not quite 0.3.
        let slack = 2.0 * if kind == NumberKind::F32 { f32::EPSILON.into() } else { f64::EPSILON };
        let cause = match (bound("clamp_min"), bound("clamp_max"), self.index_limit) {
            (Some(min), ..) if given < min.to_f64() => format!("is below its `clamp_min` of {min}"),
            (_, Some(max), _) if given > max.to_f64() => {
                format!("is above its `clamp_max` of {max}")
            }
            (.., Some(len)) if given < 0.0 || given >= len as f64 => {
                format!("is no index of the list that `array_clamp` names, whose length is {len}")
            }
            _ if kind.is_float() && (given - allowed).abs() <= slack * given.abs() => return Ok(()),
            _ => match self.meta().number("multiple") {
                Some(step) => format!("is not a `multiple` of {step}"),
                None => "is outside its clamps".to_owned(),
            },
        };
        let message = format!("{number} {cause}; the nearest value that is allowed is {nearest}");
        Err(Error::new(ErrorKind::OutOfRange, message))
    }
}

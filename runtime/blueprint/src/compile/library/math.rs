//! Arithmetic, comparison and logic.

use uobject_core::{Result, Value};

use super::Method::{Run, Words, WordsOr};
use super::PinType::{Any, Number};
use super::{Arguments, BOOL, REAL, WHOLE, rows, same};
use crate::run::{Binary, Op, fail};

rows! {
    "math.add" (a: Number, b: Number) -> Number = Words(Op::Add, Op::RealAdd);
    "math.subtract" (a: Number, b: Number) -> Number = Words(Op::Subtract, Op::RealSubtract);
    "math.multiply" (a: Number, b: Number) -> Number = Words(Op::Multiply, Op::RealMultiply);
    "math.divide" (a: Number, b: Number) -> Number = Words(Op::Divide, Op::RealDivide);
    "math.remainder" (a: Number, b: Number) -> Number = Words(Op::Remainder, Op::RealRemainder);
    "math.power" (a: Number, b: Number) -> Number = Run(power);
    "math.min" (a: Number, b: Number) -> Number =
        Run(|it| either(it, || Some(it.whole(0).min(it.whole(1))), || it.real(0).min(it.real(1))));
    "math.max" (a: Number, b: Number) -> Number =
        Run(|it| either(it, || Some(it.whole(0).max(it.whole(1))), || it.real(0).max(it.real(1))));
    "math.clamp" (value: Number, min: Number, max: Number) -> Number = Run(clamp);
    "math.abs" (value: Number) -> Number = Run(|it| either(it, || it.whole(0).checked_abs(), || it.real(0).abs()));
    "math.negate" (value: Number) -> Number = Run(|it| either(it, || it.whole(0).checked_neg(), || -it.real(0)));

    "math.sqrt" (value: REAL) -> REAL = Run(|it| Ok(it.real(0).sqrt().into()));
    "math.sin" (value: REAL) -> REAL = Run(|it| Ok(it.real(0).sin().into()));
    "math.cos" (value: REAL) -> REAL = Run(|it| Ok(it.real(0).cos().into()));
    "math.to_float" (value: REAL) -> REAL = Run(|it| Ok(it.real(0).into()));
    "math.lerp" (a: REAL, b: REAL, alpha: REAL) -> REAL =
        Run(|it| Ok((it.real(0) + (it.real(1) - it.real(0)) * it.real(2)).into()));
    "math.round" (value: Number) -> WHOLE = Run(|it| whole(it, f64::round));
    "math.floor" (value: Number) -> WHOLE = Run(|it| whole(it, f64::floor));
    "math.ceil" (value: Number) -> WHOLE = Run(|it| whole(it, f64::ceil));
    "math.truncate" (value: Number) -> WHOLE = Run(|it| whole(it, f64::trunc));

    "math.less" (a: Number, b: Number) -> BOOL = Words(Op::Less, Op::RealLess);
    "math.less_or_equal" (a: Number, b: Number) -> BOOL = Words(Op::LessOrEqual, Op::RealLessOrEqual);
    "math.greater" (a: Number, b: Number) -> BOOL = Words(|it| Op::Less(turn(it)), |it| Op::RealLess(turn(it)));
    "math.greater_or_equal" (a: Number, b: Number) -> BOOL =
        Words(|it| Op::LessOrEqual(turn(it)), |it| Op::RealLessOrEqual(turn(it)));
    "math.equal" (a: Any, b: Any) -> BOOL =
        WordsOr(Op::Equal, Op::RealEqual, |it| Ok(same(it.values[0], it.values[1]).into()));
    "math.not_equal" (a: Any, b: Any) -> BOOL =
        WordsOr(Op::NotEqual, Op::RealNotEqual, |it| Ok((!same(it.values[0], it.values[1])).into()));

    "math.and" (a: BOOL, b: BOOL) -> BOOL = Words(Op::And, Op::And);
    "math.or" (a: BOOL, b: BOOL) -> BOOL = Words(Op::Or, Op::Or);
    "math.not" (value: BOOL) -> BOOL = Run(|it| Ok((!it.get::<bool>(0)).into()));
    "math.select" (condition: BOOL, a: Any, b: Any) -> Any =
        Run(|it| Ok(it.values[if *it.get(0) { 1 } else { 2 }].to_value()));
}

fn turn(Binary { to, a, b }: Binary) -> Binary {
    Binary { to, a: b, b: a }
}

/// The result for integers or for floats, as the node has.
fn either(
    of: &Arguments<'_, '_>,
    whole: impl Fn() -> Option<i64>,
    real: impl Fn() -> f64,
) -> Result<Value> {
    if of.result.is::<f64>() {
        return Ok(real().into());
    }
    whole()
        .map(Value::new)
        .ok_or_else(|| fail("the result does not fit `i64`; compute with floats"))
}

fn clamp(of: &Arguments<'_, '_>) -> Result<Value> {
    let is_ordered =
        if of.result.is::<f64>() { of.real(1) <= of.real(2) } else { of.whole(1) <= of.whole(2) };
    if !is_ordered {
        let [_, min, max] = of.values;
        return Err(fail(format!("nothing lies from {min:?} to {max:?}; make `min` the lesser")));
    }
    either(
        of,
        || Some(of.whole(0).clamp(of.whole(1), of.whole(2))),
        || of.real(0).clamp(of.real(1), of.real(2)),
    )
}

fn power(of: &Arguments<'_, '_>) -> Result<Value> {
    if of.result.is::<i64>() && of.whole(1) < 0 {
        return Err(fail(format!(
            "an integer cannot be raised to the power {}; put `math.to_float` before `a`",
            of.whole(1)
        )));
    }
    // From 64 on, only 0, 1 and -1 have a power that fits, and those go by odd and even.
    let exponent = || of.whole(1).min(64 + of.whole(1) % 2) as u32;
    either(of, || of.whole(0).checked_pow(exponent()), || of.real(0).powf(of.real(1)))
}

/// An integer stays as it is, since a float cannot hold every one.
fn whole(of: &Arguments<'_, '_>, round: fn(f64) -> f64) -> Result<Value> {
    let Some(&number) = of.values[0].downcast_ref::<f64>() else { return Ok(of.whole(0).into()) };
    of.machine.heap.convert(round(number), of.result)
}

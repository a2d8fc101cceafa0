//! Arithmetic, comparison and logic.

use uobject_core::{Result, Value};

use super::Method::{Run, Words, WordsOr};
use super::PinType::{Any, Number};
use super::{Arguments, BOOL, FLOAT, INT, rows, same};
use crate::run::{Binary, Op, fail};

rows! {
    "math.add" (a: Number, b: Number) -> Number = Words(Op::Add, Op::FloatAdd);
    "math.subtract" (a: Number, b: Number) -> Number = Words(Op::Subtract, Op::FloatSubtract);
    "math.multiply" (a: Number, b: Number) -> Number = Words(Op::Multiply, Op::FloatMultiply);
    "math.divide" (a: Number, b: Number) -> Number = Words(Op::Divide, Op::FloatDivide);
    "math.remainder" (a: Number, b: Number) -> Number = Words(Op::Remainder, Op::FloatRemainder);
    "math.power" (a: Number, b: Number) -> Number = Run(power);
    "math.min" (a: Number, b: Number) -> Number =
        Run(|it| either(it, || Some(it.int(0).min(it.int(1))), || it.float(0).min(it.float(1))));
    "math.max" (a: Number, b: Number) -> Number =
        Run(|it| either(it, || Some(it.int(0).max(it.int(1))), || it.float(0).max(it.float(1))));
    "math.clamp" (value: Number, min: Number, max: Number) -> Number = Run(clamp);
    "math.abs" (value: Number) -> Number = Run(|it| either(it, || it.int(0).checked_abs(), || it.float(0).abs()));
    "math.negate" (value: Number) -> Number = Run(|it| either(it, || it.int(0).checked_neg(), || -it.float(0)));

    "math.sqrt" (value: FLOAT) -> FLOAT = Run(|it| Ok(it.float(0).sqrt().into()));
    "math.sin" (value: FLOAT) -> FLOAT = Run(|it| Ok(it.float(0).sin().into()));
    "math.cos" (value: FLOAT) -> FLOAT = Run(|it| Ok(it.float(0).cos().into()));
    "math.to_float" (value: FLOAT) -> FLOAT = Run(|it| Ok(it.float(0).into()));
    "math.lerp" (a: FLOAT, b: FLOAT, alpha: FLOAT) -> FLOAT =
        Run(|it| Ok((it.float(0) + (it.float(1) - it.float(0)) * it.float(2)).into()));
    "math.round" (value: Number) -> INT = Run(|it| int(it, f64::round));
    "math.floor" (value: Number) -> INT = Run(|it| int(it, f64::floor));
    "math.ceil" (value: Number) -> INT = Run(|it| int(it, f64::ceil));
    "math.truncate" (value: Number) -> INT = Run(|it| int(it, f64::trunc));

    "math.less" (a: Number, b: Number) -> BOOL = Words(Op::Less, Op::FloatLess);
    "math.less_or_equal" (a: Number, b: Number) -> BOOL = Words(Op::LessOrEqual, Op::FloatLessOrEqual);
    "math.greater" (a: Number, b: Number) -> BOOL = Words(|it| Op::Less(swapped(it)), |it| Op::FloatLess(swapped(it)));
    "math.greater_or_equal" (a: Number, b: Number) -> BOOL =
        Words(|it| Op::LessOrEqual(swapped(it)), |it| Op::FloatLessOrEqual(swapped(it)));
    "math.equal" (a: Any, b: Any) -> BOOL =
        WordsOr(Op::Equal, Op::FloatEqual, |it| Ok(same(it.values[0], it.values[1]).into()));
    "math.not_equal" (a: Any, b: Any) -> BOOL =
        WordsOr(Op::NotEqual, Op::FloatNotEqual, |it| Ok((!same(it.values[0], it.values[1])).into()));

    "math.and" (a: BOOL, b: BOOL) -> BOOL = Words(Op::And, Op::And);
    "math.or" (a: BOOL, b: BOOL) -> BOOL = Words(Op::Or, Op::Or);
    "math.not" (value: BOOL) -> BOOL = Run(|it| Ok((!it.get::<bool>(0)).into()));
    "math.select" (condition: BOOL, a: Any, b: Any) -> Any =
        Run(|it| Ok(it.values[if *it.get(0) { 1 } else { 2 }].to_value()));
}

fn swapped(Binary { to, a, b }: Binary) -> Binary {
    Binary { to, a: b, b: a }
}

/// Computes with integers or with floats, according to the type of the node's result.
fn either(
    of: &Arguments<'_, '_>,
    int: impl Fn() -> Option<i64>,
    float: impl Fn() -> f64,
) -> Result<Value> {
    if of.result.is::<f64>() {
        return Ok(float().into());
    }
    int().map(Value::new).ok_or_else(|| fail("the result does not fit `i64`; compute with floats"))
}

fn clamp(of: &Arguments<'_, '_>) -> Result<Value> {
    let is_ordered =
        if of.result.is::<f64>() { of.float(1) <= of.float(2) } else { of.int(1) <= of.int(2) };
    if !is_ordered {
        let [_, min, max] = of.values;
        return Err(fail(format!("nothing lies from {min:?} to {max:?}; make `min` the lesser")));
    }
    either(
        of,
        || Some(of.int(0).clamp(of.int(1), of.int(2))),
        || of.float(0).clamp(of.float(1), of.float(2)),
    )
}

fn power(of: &Arguments<'_, '_>) -> Result<Value> {
    if of.result.is::<i64>() && of.int(1) < 0 {
        return Err(fail(format!(
            "an integer cannot be raised to the power {}; put `math.to_float` before `a`",
            of.int(1)
        )));
    }
    // From 64 on, only 0, 1 and -1 have a power that fits, and those go by odd and even.
    let exponent = || of.int(1).min(64 + of.int(1) % 2) as u32;
    either(of, || of.int(0).checked_pow(exponent()), || of.float(0).powf(of.float(1)))
}

/// An integer stays as it is, since a float cannot hold every one.
fn int(of: &Arguments<'_, '_>, round: fn(f64) -> f64) -> Result<Value> {
    let Some(&number) = of.values[0].downcast_ref::<f64>() else { return Ok(of.int(0).into()) };
    of.machine.heap.convert(round(number), of.result)
}

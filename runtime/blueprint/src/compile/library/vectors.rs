//! Vector maths, for any struct whose fields are the numbers `x`, `y` and perhaps `z` and `w`.

use std::array::from_fn;

use uobject_core::reflect::{Kind, Number, Property, PropertyFlags, Type, View};
use uobject_core::{Result, Value};

use super::Method::Run;
use super::PinType::{Vector, Vector3};
use super::{Arguments, BOOL, FLOAT, rows};
use crate::run::fail;

/// The components that a type lacks are zero.
type Components = [f64; 4];

rows! {
    "vector.add" (a: Vector, b: Vector) -> Vector = Run(|it| each(it, |a, b| a + b));
    "vector.subtract" (a: Vector, b: Vector) -> Vector = Run(|it| each(it, |a, b| a - b));
    "vector.multiply" (a: Vector, b: Vector) -> Vector = Run(|it| each(it, |a, b| a * b));
    "vector.min" (a: Vector, b: Vector) -> Vector = Run(|it| each(it, f64::min));
    "vector.max" (a: Vector, b: Vector) -> Vector = Run(|it| each(it, f64::max));
    "vector.cross" (a: Vector3, b: Vector3) -> Vector = Run(|it| make(it, cross(get(it, 0), get(it, 1))));
    "vector.dot" (a: Vector, b: Vector) -> FLOAT = Run(|it| Ok(dot(get(it, 0), get(it, 1)).into()));
    "vector.distance" (a: Vector, b: Vector) -> FLOAT = Run(|it| Ok(length(offset(it)).into()));
    "vector.distance_squared" (a: Vector, b: Vector) -> FLOAT = Run(|it| Ok(dot(offset(it), offset(it)).into()));
    "vector.direction" (a: Vector, b: Vector) -> Vector = Run(|it| make(it, unit(offset(it))));
    "vector.angle" (a: Vector, b: Vector) -> FLOAT = Run(|it| Ok(angle(unit(get(it, 0)), unit(get(it, 1))).into()));
    "vector.nearly_equal" (a: Vector, b: Vector, tolerance: FLOAT) -> BOOL =
        Run(|it| Ok(offset(it).iter().all(|gap| gap.abs() <= it.float(2)).into()));
    "vector.lerp" (a: Vector, b: Vector, alpha: FLOAT) -> Vector =
        Run(|it| make(it, add_scaled(get(it, 0), offset(it), it.float(2))));
    "vector.move_towards" (a: Vector, b: Vector, distance: FLOAT) -> Vector = Run(move_towards);

    "vector.negate" (value: Vector) -> Vector = Run(|it| make(it, scaled(get(it, 0), -1.0)));
    "vector.normalize" (value: Vector) -> Vector = Run(|it| make(it, unit(get(it, 0))));
    "vector.length" (value: Vector) -> FLOAT = Run(|it| Ok(length(get(it, 0)).into()));
    "vector.length_squared" (value: Vector) -> FLOAT = Run(|it| Ok(dot(get(it, 0), get(it, 0)).into()));
    "vector.scale" (value: Vector, factor: FLOAT) -> Vector = Run(|it| make(it, scaled(get(it, 0), it.float(1))));
    "vector.clamp_length" (value: Vector, max: FLOAT) -> Vector = Run(clamp_length);
    "vector.project" (value: Vector, onto: Vector) -> Vector = Run(|it| make(it, along(it)));
    "vector.reflect" (value: Vector, normal: Vector) -> Vector = Run(|it| make(it, add_scaled(get(it, 0), along(it), -2.0)));
    "vector.rotate" (value: Vector3, axis: Vector3, angle: FLOAT) -> Vector = Run(rotate);
}

fn axis_of(field: &Property) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|axis| field.name().eq_ignore_ascii_case(axis))
}

/// How many components a `ty` has, if it is a vector that graphs may read and make.
pub(super) fn dimensions(ty: &Type) -> Option<usize> {
    let fields = ty.as_struct()?.properties();
    let is_component = |field: &Property| {
        // An `f64` cannot hold every wider integer.
        let is_exact = field.ty().layout().size() <= 4;
        matches!(field.ty().kind(), Kind::Number(kind) if kind.is_float() || is_exact)
            && field.flags().contains(PropertyFlags::BLUEPRINT_READ_WRITE)
            && axis_of(field).is_some_and(|axis| axis < fields.len())
    };
    (fields.len() >= 2 && fields.iter().all(is_component)).then_some(fields.len())
}

fn get(of: &Arguments<'_, '_>, index: usize) -> Components {
    let mut components = [0.0; 4];
    for (part, value) in of.values[index].parts() {
        if let (Some(axis), View::Number(number)) =
            (part.property().and_then(axis_of), value.view())
        {
            components[axis] = number.to_f64();
        }
    }
    components
}

/// A vector of the node's type. One of integers cannot take a fraction.
fn make(of: &Arguments<'_, '_>, components: Components) -> Result<Value> {
    let mut result = Value::default_of(of.result);
    result.as_mut().try_for_each_part(|part, mut field| {
        let axis = part.property().and_then(axis_of).expect("the graph was type-checked");
        // Adding zero makes minus zero plain.
        field.set(Number::F64(components[axis] + 0.0))
    })?;
    Ok(result)
}

fn each(of: &Arguments<'_, '_>, combine: fn(f64, f64) -> f64) -> Result<Value> {
    let (a, b) = (get(of, 0), get(of, 1));
    make(of, from_fn(|axis| combine(a[axis], b[axis])))
}

/// From the first input to the second.
fn offset(of: &Arguments<'_, '_>) -> Components {
    add_scaled(get(of, 1), get(of, 0), -1.0)
}

/// The part of the first input that lies along the second.
fn along(of: &Arguments<'_, '_>) -> Components {
    let direction = unit(get(of, 1));
    scaled(direction, dot(get(of, 0), direction))
}

fn scaled(vector: Components, factor: f64) -> Components {
    vector.map(|component| component * factor)
}

fn add_scaled(a: Components, b: Components, factor: f64) -> Components {
    from_fn(|axis| a[axis] + b[axis] * factor)
}

fn dot(a: Components, b: Components) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn cross([ax, ay, az, _]: Components, [bx, by, bz, _]: Components) -> Components {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx, 0.0]
}

fn length(vector: Components) -> f64 {
    dot(vector, vector).sqrt()
}

/// A vector with no length has no direction, and stays zero.
fn unit(vector: Components) -> Components {
    let length = length(vector);
    if length == 0.0 { [0.0; 4] } else { vector.map(|component| component / length) }
}

/// Unlike the arc cosine of their product, this is accurate for unit vectors that almost agree.
fn angle(a: Components, b: Components) -> f64 {
    if [a, b].contains(&[0.0; 4]) {
        return 0.0;
    }
    2.0 * length(add_scaled(a, b, -1.0)).atan2(length(add_scaled(a, b, 1.0)))
}

fn move_towards(of: &Arguments<'_, '_>) -> Result<Value> {
    let (offset, step) = (offset(of), of.float(2));
    make(
        of,
        if length(offset) <= step {
            get(of, 1)
        } else {
            add_scaled(get(of, 0), unit(offset), step)
        },
    )
}

fn clamp_length(of: &Arguments<'_, '_>) -> Result<Value> {
    let (value, max) = (get(of, 0), of.float(1));
    if max < 0.0 || max.is_nan() {
        return Err(fail(format!("no vector is as short as {max}; give a `max` of zero or more")));
    }
    make(of, if length(value) <= max { value } else { scaled(unit(value), max) })
}

fn rotate(of: &Arguments<'_, '_>) -> Result<Value> {
    let (value, axis, (sin, cos)) = (get(of, 0), unit(get(of, 1)), of.float(2).sin_cos());
    if axis == [0.0; 4] {
        return Err(fail("the axis is zero; give one that has a direction"));
    }
    let turned = add_scaled(scaled(value, cos), cross(axis, value), sin);
    make(of, add_scaled(turned, along(of), 1.0 - cos))
}

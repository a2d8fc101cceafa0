use std::collections::BTreeMap;

use uobject::ErrorKind;
use uobject::prelude::*;
use uobject::reflect::{Number, NumberKind};

use super::{Mend, Outline, Sampler, sampler};

#[test]
fn numbers_convert_only_when_they_fit() {
    let cast = |from: Number, to| from.cast(to);
    assert_eq!(cast(255.into(), NumberKind::U8), Some(255_u8.into()));
    assert_eq!(cast(5.0.into(), NumberKind::I8), Some(5_i8.into()));
    assert_eq!(cast(0.1.into(), NumberKind::F32), Some(0.1_f32.into()));
    assert_eq!(cast(i64::MIN.into(), NumberKind::I128), Some(i128::from(i64::MIN).into()));
    assert_eq!(cast(f64::INFINITY.into(), NumberKind::F32), Some(f32::INFINITY.into()));
    let misfits: [(Number, NumberKind); 8] = [
        (256.into(), NumberKind::U8),
        ((-1).into(), NumberKind::U128),
        (u128::MAX.into(), NumberKind::I128),
        (u128::MAX.into(), NumberKind::F64),
        (1.5.into(), NumberKind::I32),
        (f64::NAN.into(), NumberKind::I32),
        (1e300.into(), NumberKind::F32),
        (16_777_217.into(), NumberKind::F32),
    ];
    for (from, to) in misfits {
        assert_eq!(cast(from, to), None, "{from} as {to:?}");
    }
}

#[test]
fn writes_convert_to_the_declared_type() {
    let mut heap = Heap::new();
    let (object, other) = (heap.add(sampler()), heap.add(Sampler::default()));
    let writes: [(&str, Value); 12] = [
        ("max_stack", 20.into()),
        ("tag", "Word".into()),
        ("caption", Name::from("Shown").into()),
        ("letter", "x".into()),
        ("outline", "point".into()),
        ("maybe", None::<u8>.into()),
        ("seen", vec![9_i64].into()),
        ("effect", Mend::default().into()),
        ("next", other.upcast::<Object>().into()),
        ("watched", heap.path_of(other).into()),
        ("later", other.into()),
        ("kind", "None".into()),
    ];
    for (path, value) in writes {
        heap.set_property(object, path, value).unwrap();
    }
    let now = &heap[object];
    assert_eq!(
        (now.max_stack, now.tag, now.caption.as_str(), now.letter),
        (20, "Word".into(), "Shown", 'x')
    );
    assert_eq!((&now.outline, &now.maybe, &now.seen), (&Outline::Point, &None, &[9].into()));
    assert!(now.effect.get::<Mend>().is_some() && now.kind.is_null());
    assert_eq!((now.next, now.later.get(&heap)), (other, Some(other)));
    assert_eq!(now.watched.get(&heap), Some(other.upcast()));
}

#[test]
fn a_failed_write_changes_nothing() {
    let mut heap = Heap::new();
    let (object, plain) = (heap.add(sampler()), heap.add(Object::default()));
    let clashing: BTreeMap<String, u8> = [("a".into(), 1), ("A".into(), 2)].into();
    let writes: [(&str, Value, ErrorKind, &str); 8] = [
        ("max_stack", 300.into(), ErrorKind::OutOfRange, "max_stack"),
        ("max_stack", "20".into(), ErrorKind::TypeMismatch, "max_stack"),
        ("seen", vec![1, -1].into(), ErrorKind::OutOfRange, "seen[-1]"),
        ("grid", vec![[0, 0]].into(), ErrorKind::OutOfRange, "grid"),
        ("outline", "Square".into(), ErrorKind::NotFound, "outline"),
        ("next", plain.into(), ErrorKind::TypeMismatch, "next"),
        ("kind", Object::class().into(), ErrorKind::TypeMismatch, "kind"),
        (
            "sorted",
            clashing.into_keys().collect::<Vec<_>>().into(),
            ErrorKind::DataLoss,
            "sorted[\"a\"]",
        ),
    ];
    for (path, value, kind, place) in writes {
        let error = heap.set_property(object, path, value).unwrap_err();
        assert_eq!((error.kind(), error.property_path()), (kind, Some(place)), "{error}");
    }
    assert_eq!(heap.object(object), Some(ValueRef::of_object(&sampler())));
}

#[test]
fn a_soft_reference_converts_only_if_its_target_may_fit() {
    let mut heap = Heap::new();
    let (object, plain) = (heap.add(sampler()), heap.add(Object::default()));
    let any = |path: &str| Value::new(SoftObjectPtr::<Object>::new(path));
    let any_class = |class: &Class| Value::new(SoftClassPtr::<Object>::new(class.path()));
    let soft = ValueRef::new(&SoftObjectPtr::<Sampler>::null()).ty();
    let soft_class = ValueRef::new(&SoftClassPtr::<Sampler>::null()).ty();
    for (value, to, fits) in [
        (any(&heap.path_of(object)), soft, true),
        (any(&heap.path_of(plain)), soft, false),
        (any("/Game/Not.Loaded"), soft, true),
        (Value::new(SoftObjectPtr::<DataAsset>::new("/Game/Not.Loaded")), soft, false),
        (Value::new(SoftObjectPtr::<DataAsset>::null()), soft, true),
        (any(&heap.path_of(object)), soft_class, false),
        (any_class(Sampler::class()), soft, false),
        (any_class(Sampler::class()), soft_class, true),
        (any_class(DataAsset::class()), soft_class, false),
    ] {
        let converted = heap.convert(value.clone(), to).map(drop).map_err(|error| error.kind());
        let expected = if fits { Ok(()) } else { Err(ErrorKind::TypeMismatch) };
        assert_eq!(converted, expected, "{value:?} as {to}");
    }
}

//! Plain values of every kind.

use std::collections::HashMap;

use fastrand::Rng;
use uobject::ErrorKind;
use uobject::reflect::ValueRef;

use super::model::*;
use super::*;

fn many<T, C: FromIterator<T>>(rng: &mut Rng, item: impl Fn(&mut Rng) -> T) -> C {
    (0..rng.usize(0..4)).map(|_| item(rng)).collect()
}

fn text(rng: &mut Rng) -> String {
    let parts = ["", "a", "$", "$ref", "\"", "\\", "\n", "\0", "é", "한", "🎮", "NaN", "1", "None"];
    many(rng, |rng| parts[rng.usize(..parts.len())])
}

/// Random bits, of any length.
fn bits(rng: &mut Rng) -> u128 {
    let bits = rng.u128(..) >> rng.u32(0..128);
    if rng.bool() { bits } else { !bits }
}

fn shape(rng: &mut Rng) -> SvShape {
    match rng.u8(0..5) {
        0 => SvShape::Empty,
        1 => SvShape::Circle(f32::from_bits(rng.u32(..))),
        2 => SvShape::Segment(rng.i16(..), text(rng)),
        3 => SvShape::Rectangle { width: rng.u8(..), height: rng.bool().then_some(3) },
        _ => SvShape::Group(many(rng, shape)),
    }
}

fn effect(rng: &mut Rng) -> InstancedStruct<SvEffect> {
    let base = SvEffect { strength: rng.f32() };
    match rng.u8(0..4) {
        0 => InstancedStruct::default(),
        1 => InstancedStruct::new(base),
        2 => InstancedStruct::new(SvBurn { base, seconds: rng.u32(..) }),
        _ => InstancedStruct::new(SvHeal { base, then: effect(rng) }),
    }
}

pub(super) fn everything(rng: &mut Rng) -> SvEverything {
    let b: [u128; 12] = std::array::from_fn(|_| bits(rng));
    let mut packed = InstancedStructContainer::default();
    for _ in 0..rng.u8(0..3) {
        packed.push(SvEffect { strength: rng.f32() });
        packed.push(SvNothing {});
    }
    let colors = [SvColor::Red, SvColor::Green, SvColor::Blue];
    SvEverything {
        flag: rng.bool(),
        letter: rng.char(..),
        unsigned: (b[0] as _, b[1] as _, b[2] as _, b[3] as _, b[4], b[5] as _),
        signed: (b[6] as _, b[7] as _, b[8] as _, b[9] as _, b[10] as _, b[11] as _),
        singles: many(rng, |rng| f32::from_bits(bits(rng) as _)),
        doubles: many(rng, |rng| f64::from_bits(bits(rng) as _)),
        string: text(rng),
        name: text(rng).into(),
        texts: many(rng, |rng| match rng.u8(0..3) {
            0 => text(rng).into(),
            1 => Text::invariant(text(rng)),
            _ => Text::localized(text(rng), text(rng), text(rng)),
        }),
        maybe: [None, Some(None), Some(Some(None)), Some(Some(Some(5)))][rng.usize(0..4)],
        boxed: (rng.u8(0..4) == 0).then(|| Box::new(everything(rng))),
        grid: [[rng.u16(..), 1], [2, rng.u16(..)]],
        no_parts: ([], many(rng, |_| SvNothing {})),
        bytes: many(rng, |rng| rng.u8(..)),
        words: many(rng, text),
        sorted: many(rng, |rng| bits(rng) as i64),
        by_string: many(rng, |rng| (text(rng), rng.i32(..))),
        by_number: many(rng, |rng| (bits(rng) as i128, rng.bool())),
        by_color: many(rng, |rng| (colors[rng.usize(0..3)], text(rng).into())),
        by_pair: many(rng, |rng| ((rng.u8(..), rng.bool()), many(rng, text))),
        shapes: many(rng, shape),
        effects: many(rng, effect),
        packed,
        soft: [None, Some(SoftObjectPtr::null()), Some("/Game/A.B:C".into())][rng.usize(0..3)],
        class: if rng.bool() { SubclassOf::of::<SvHub>() } else { SubclassOf::null() },
        soft_class: if rng.bool() { "/Script/Saving.SvHub".into() } else { SoftClassPtr::null() },
    }
}

#[test]
fn every_kind_round_trips_in_every_format() {
    for seed in 0..150 {
        let value = everything(&mut Rng::with_seed(seed));
        let files = encodings(&value);
        for file in &files {
            let loaded = read::<SvEverything>(file).unwrap();
            assert!(loaded.report.is_empty(), "seed {seed}: {}", loaded.report);
            assert_eq!(ValueRef::new(&loaded.value), ValueRef::new(&value), "seed {seed}");
            // The copy's hash maps have other keys, and its floats must have the same bits.
            assert_eq!(write(&loaded.value, Format::Binary), files[0], "seed {seed}");
            assert_eq!(convert(file, Format::Json), files[2], "seed {seed}");
        }
        serde_json::from_slice::<serde::de::IgnoredAny>(&files[2]).unwrap();
    }
}

#[test]
fn numbers_are_exact() {
    // This `f32` changes if it is read as an `f64` first.
    let value = (u64::MAX, i128::MIN, 7.038531e-26f32, -0.0f64, f32::NEG_INFINITY, f64::NAN);
    let json = uobject::to_json(&value).unwrap();
    assert_eq!(
        json.split_whitespace().collect::<String>(),
        r#"[18446744073709551615,-170141183460469231731687303715884105728,7.038531e-26,-0.0,"-Infinity","NaN"]"#
    );
    for file in encodings(&value) {
        let loaded = read::<(u64, i128, f32, f64, f32, f64)>(&file).unwrap().value;
        assert_eq!(format!("{loaded:?}"), format!("{value:?}"));
    }
}

#[test]
fn json_written_by_hand_is_read_forgivingly() {
    let json = "\u{feff}{ \"bFlag\": true, \"ByString\": {\"a\": 5.0, \"\\u00e9\": 1e2},\r\n\
                \"effects\": [{\"Seconds\": 3, \"$version\": 2, \"$type\": \"SvBurn\"}] }\n";
    let loaded = read::<SvEverything>(json.as_bytes()).unwrap();
    assert!(!loaded.report.has_losses(), "{}", loaded.report);
    assert!(loaded.value.flag);
    assert_eq!(loaded.value.by_string, HashMap::from([("a".into(), 5), ("é".into(), 100)]));
    assert_eq!(loaded.value.effects[0].get::<SvBurn>().unwrap().seconds, 3);
}

#[test]
fn a_value_of_another_type_altogether_is_an_error() {
    for file in encodings(&vec![1, 2]) {
        assert_eq!(read::<SvEffect>(&file).unwrap_err().kind(), ErrorKind::TypeMismatch);
    }
    assert_eq!(uobject::from_json::<u8>("300").unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn a_reference_needs_a_heap() {
    let mut heap = Heap::new();
    let node = heap.add(SvNode { value: 4, ..SvNode::default() });
    let value = vec![ObjectPtr::null(), node, node];
    for error in [uobject::to_bytes(&value).unwrap_err(), uobject::to_json(&value).unwrap_err()] {
        assert_eq!(error.property_path(), Some("[1]"));
        assert!(error.message().contains("save_value"), "{error}");
    }
    for format in FORMATS {
        let file = heap.save_value(&value, &format.into()).unwrap();
        assert!(
            read::<Vec<ObjectPtr<SvNode>>>(&file).unwrap_err().message().contains("load_value")
        );
        let copy: Vec<ObjectPtr<SvNode>> =
            heap.load_value(&file, &LoadOptions::new()).unwrap().value;
        assert!(copy[0].is_null() && copy[1] == copy[2] && copy[1] != node);
        assert_eq!(heap[copy[1]].value, 4);
    }
}

//! A field that changes to a like type still loads what was saved.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use uobject::prelude::*;
use uobject::serial::{load_value, save_value};

use super::FORMATS;
use super::table::non_zero;

/// Each row is `name: one type = its value, a like type = the same value;`.
macro_rules! alike {
    ($($(#[cfg($cfg:meta)])? $name:ident: $a:ty = $one:expr, $b:ty = $other:expr;)*) => {
        #[ustruct(module = "Types")]
        #[derive(Debug, PartialEq)]
        struct TypesBefore { $($(#[cfg($cfg)])? #[uproperty] $name: $a,)* }

        #[ustruct(module = "Types")]
        #[derive(Debug, PartialEq)]
        struct TypesAfter { $($(#[cfg($cfg)])? #[uproperty] $name: $b,)* }

        fn both() -> (TypesBefore, TypesAfter) {
            (
                TypesBefore { $($(#[cfg($cfg)])? $name: $one,)* },
                TypesAfter { $($(#[cfg($cfg)])? $name: $other,)* },
            )
        }
    };
}

alike! {
    title: String = "a, b".into(), Box<str> = "a, b".into();
    icon: Name = "icons/axe.png".into(), PathBuf = "icons/axe.png".into();
    cooldown: f32 = 0.1, Duration = Duration::from_millis(100);
    precise: f64 = 1.14, Duration = Duration::from_millis(1140);
    timeout: Option<f32> = Some(2.0), Option<Duration> = Some(Duration::from_secs(2));
    delays: Vec<f32> = vec![1e-7], Box<[Duration]> = [Duration::from_nanos(100)].into();
    stack: u32 = 7, NonZero<u32> = non_zero(7);
    sizes: BTreeMap<u8, u64> = [(1, 2)].into(),
        BTreeMap<NonZero<u32>, NonZero<u32>> = [(non_zero(1), non_zero(2))].into();
    #[cfg(feature = "smallvec")]
    few: Vec<i32> = vec![1, 2, 3], smallvec::SmallVec<[i32; 2]> = (1..=3).collect();
    #[cfg(feature = "indexmap")]
    prices: BTreeMap<String, u8> = [("a".into(), 1)].into(),
        indexmap::IndexMap<Box<str>, u8> = [("a".into(), 1)].into();
    #[cfg(feature = "indexmap")]
    seen: Vec<u8> = vec![2, 1], indexmap::IndexSet<u8> = [2, 1].into();
}

#[test]
fn files_load_in_both_directions() {
    let (before, after) = both();
    for format in FORMATS {
        let [old, new] = [save_value(&before, &format.into()), save_value(&after, &format.into())];
        assert_eq!(super::read::<TypesAfter>(&old.unwrap()), after, "{format:?}");
        assert_eq!(super::read::<TypesBefore>(&new.unwrap()), before, "{format:?}");
    }
}

#[test]
fn values_convert_in_both_directions() {
    let ((before, after), heap) = (both(), Heap::new());
    for ((_, a), (_, b)) in ValueRef::new(&before).parts().zip(ValueRef::new(&after).parts()) {
        assert_eq!(heap.convert(a, b.ty()).unwrap().as_ref(), b);
        assert_eq!(heap.convert(b, a.ty()).unwrap().as_ref(), a);
    }
}

#[test]
fn an_old_value_that_no_longer_fits_is_reported() {
    let before = TypesBefore { stack: 0, cooldown: -1.0, ..both().0 };
    for format in [Format::Binary, Format::Json] {
        let bytes = save_value(&before, &format.into()).unwrap();
        let loaded = load_value::<TypesAfter>(&bytes, &LoadOptions::new()).unwrap();
        let report = loaded.report.to_string();
        assert!(report.contains("stack") && report.contains("cooldown"), "{report}");
        let kept = TypesAfter { stack: non_zero(1), cooldown: Duration::ZERO, ..both().1 };
        assert_eq!(loaded.value, kept);
    }
}

#[cfg(feature = "bitflags")]
#[test]
fn a_bit_mask_becomes_flags() {
    use super::table::Movement;
    for format in FORMATS {
        let bytes = save_value(&6_u32, &format.into()).unwrap();
        assert_eq!(super::read::<Movement>(&bytes), Movement::SWIM | Movement::FLY);
    }
}

#[ustruct(module = "Types")]
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TypesId(i32);

#[test]
fn the_keys_of_a_map_become_newtypes_and_back() {
    let plain = BTreeMap::from([(-1, 2_u8), (0, 3)]);
    let wrapped = BTreeMap::from([(TypesId(-1), 2_u8), (TypesId(0), 3)]);
    for format in FORMATS.map(SaveOptions::from) {
        let [old, new] = [save_value(&plain, &format), save_value(&wrapped, &format)];
        assert_eq!(super::read::<BTreeMap<TypesId, u8>>(&old.unwrap()), wrapped);
        assert_eq!(super::read::<BTreeMap<i32, u8>>(&new.unwrap()), plain);
    }
}

#[cfg(feature = "bitflags")]
#[test]
fn a_removed_flag_is_unknown_data_and_the_others_load() {
    use super::table::{Movement, TypesHolder, TypesRow};
    let known = Movement::WALK | Movement::FLY;
    let mut file = br#"{"$uobject": 2, "root": {"$ref": "A"}, "objects": {
        "A": {"class": "TypesHolder", "values": {"movement": "WALK | DIG | FLY"}}}}"#
        .to_vec();
    for format in [Format::Binary, Format::Json] {
        let mut heap = Heap::new();
        let loaded = heap.load::<TypesHolder>(&file).unwrap();
        assert_eq!(heap[loaded.root].movement, known);
        assert!(loaded.report.losses().map(|loss| loss.is_kept()).eq([true]), "{}", loaded.report);
        file = heap.save(loaded.root, format).unwrap();
    }
    assert!(String::from_utf8(file).unwrap().contains("WALK | DIG | FLY"));

    let configured = |line: &str| {
        let (mut heap, mut config) = (Heap::new(), Config::new());
        config.add(ConfigLayer::User, "Types", format!("[/Script/Types.TypesHolder]\n{line}"))?;
        heap.load_config(config)?;
        let holder = heap.default_object::<TypesHolder>();
        uobject::Result::<_>::Ok(heap[holder].movement)
    };
    assert_eq!(configured("movement=WALK | DIG | FLY // $version=0").unwrap(), known);
    // What a person has typed is a mistake, unless only its case differs.
    assert_eq!(configured("movement=walk|Fly").unwrap(), known);
    assert!(configured("movement=WALK | DIG").is_err());
    assert!(DataTable::<TypesRow>::from_csv(b"Name,movement\nA,WALK|DIG\n").is_err());
}

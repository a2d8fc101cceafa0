use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use uobject::prelude::*;

struct Dotted;

impl Adapter<Ipv4Addr> for Dotted {
    type Repr = String;

    fn to_repr(address: &Ipv4Addr) -> String {
        address.to_string()
    }

    fn from_repr(text: String) -> uobject::Result<Ipv4Addr> {
        text.parse().map_err(uobject::Error::other)
    }

    fn default_value() -> Ipv4Addr {
        Ipv4Addr::BROADCAST
    }
}

#[uclass(module = "Assets")]
struct Relay {
    #[uproperty(edit_anywhere, with = Dotted)]
    address: Ipv4Addr,
    #[uproperty(serde)]
    timeouts: BTreeMap<String, std::time::Duration>,
    #[uproperty(serde)]
    load: std::num::Wrapping<f32>,
    #[uproperty(serde)]
    answers: Vec<Option<Option<f32>>>,
}

#[test]
fn foreign_values_are_written_by_name_copied_and_saved() {
    let mut heap = Heap::new();
    let relay = heap.add(Relay::default());
    assert_eq!(heap[relay].address, Ipv4Addr::BROADCAST);
    heap.set_property(relay, "address", "127.0.0.1").unwrap();
    heap.set_property(relay, "timeouts", r#"{"read": {"secs": 3, "nanos": 0}}"#).unwrap();
    assert_eq!(
        heap.set_property(relay, "address", "127.1").unwrap_err().property_path(),
        Some("address")
    );

    let mut copies = vec![heap.duplicate(relay, heap.transient()).unwrap()];
    for format in [Format::Binary, Format::Json] {
        let bytes = heap.save(relay, format).unwrap();
        copies.push(heap.load::<Relay>(&bytes).unwrap().root);
    }
    for copy in copies {
        assert_eq!(
            (heap[copy].address, heap[copy].timeouts["read"].as_secs()),
            (Ipv4Addr::LOCALHOST, 3)
        );
    }
}

#[test]
fn a_serde_value_that_would_not_load_is_not_saved() {
    let mut heap = Heap::new();
    let relay = heap.add(Relay { load: std::num::Wrapping(f32::NAN), ..Relay::default() });
    for format in [Format::Binary, Format::Json] {
        let error = heap.save(relay, format).unwrap_err();
        assert!(
            error.property_path() == Some("load") && error.message().contains("Adapter"),
            "{error}"
        );
    }
}

#[test]
fn a_serde_value_that_would_load_as_another_is_not_saved() {
    let mut heap = Heap::new();
    for format in [Format::Binary, Format::Json, Format::Text] {
        for lost in [Some(None), Some(Some(f32::INFINITY))] {
            let relay = heap.add(Relay { answers: vec![None, lost], ..Relay::default() });
            assert_eq!(heap.save(relay, format).unwrap_err().property_path(), Some("answers"));
        }
        let relay = heap.add(Relay { answers: vec![None, Some(Some(1.0))], ..Relay::default() });
        let copy = heap.load::<Relay>(&heap.save(relay, format).unwrap()).unwrap().root;
        assert_eq!(heap[copy].answers, heap[relay].answers);
    }
}

#[cfg(all(feature = "glam", feature = "uuid"))]
#[test]
fn glam_and_uuid_values_round_trip() {
    use glam::{Affine3A, Mat2, Quat, Vec3, Vec3A, Vec4};

    let rotation = Quat::from_xyzw(1.0, 2.0, 3.0, 4.0);
    let simd = (
        Vec3A::new(1.0, 2.0, 3.0),
        Vec4::from(rotation),
        rotation,
        Mat2::from_cols_array(&[1.0, 2.0, 3.0, 4.0]),
    );
    assert_eq!(
        format!("{:?}", ValueRef::new(&simd)),
        "(Vec3A { x: 1.0, y: 2.0, z: 3.0 }, Vec4 { x: 1.0, y: 2.0, z: 3.0, w: 4.0 }, \
         Quat { x: 1.0, y: 2.0, z: 3.0, w: 4.0 }, \
         Mat2 { x_axis: Vec2 { x: 1.0, y: 2.0 }, y_axis: Vec2 { x: 3.0, y: 4.0 } })"
    );
    let ids = BTreeMap::from([(uuid::Uuid::from_u128(7), Vec3::NEG_Y)]);
    let value = (simd, Affine3A::from_translation(Vec3::ONE), ids);
    assert_eq!(value, uobject::from_bytes(&uobject::to_bytes(&value).unwrap()).unwrap());
    assert_eq!(value, uobject::from_json(&uobject::to_json(&value).unwrap()).unwrap());
}

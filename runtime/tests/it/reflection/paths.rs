use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Aura, Outline, Sampler, Scorch, sampler};

fn heap() -> (Heap, ObjectPtr<Sampler>) {
    let mut heap = Heap::new();
    let next = heap.add(sampler());
    let first = heap.add(Sampler { next, watched: next.upcast::<Object>().into(), ..sampler() });
    (heap, first)
}

#[test]
fn every_kind_of_step_reads_and_writes() {
    let cases: [(&str, Value, Value); 17] = [
        ("max_stack", 7_u8.into(), 8_u8.into()),
        ("MaxStack", 7_u8.into(), 8_u8.into()),
        ("maybe.seconds", 4_f32.into(), 5_f32.into()),
        ("grid[2][1]", 6_u16.into(), 0_u16.into()),
        ("pair.1", "eight".into(), "nine".into()),
        ("auras[1].seconds", 2_f32.into(), 3_f32.into()),
        ("queue[2]", "c".into(), "d".into()),
        ("prices[potion]", 5_u32.into(), 1_u32.into()),
        (r#"prices["a \"b\"].c"]"#, 6_u32.into(), 1_u32.into()),
        ("prices[007]", 7_u32.into(), 1_u32.into()),
        ("levels[-1][0]", Name::from("low").into(), Name::from("x").into()),
        ("outline.radius", 2_f32.into(), 3_f32.into()),
        ("outline.Circle.radius", 2_f32.into(), 3_f32.into()),
        ("effect.damage", 3.into(), 4.into()),
        ("packed[1].damage", 9.into(), 4.into()),
        ("next.levels[2][0]", Name::from("high").into(), Name::from("x").into()),
        ("watched.title", "Title".into(), "Other".into()),
    ];
    for (text, before, after) in cases {
        let (mut heap, first) = heap();
        let parsed = PropertyPath::parse(text).unwrap();
        assert_eq!(PropertyPath::parse(&parsed.to_string()).unwrap(), parsed);
        assert_eq!(heap.property_ref(first, text).unwrap(), before.as_ref(), "{text}");
        assert_eq!(heap.property_ref(first, &parsed).unwrap(), before.as_ref(), "{text}");
        heap.set_property(first, text, after.clone()).unwrap();
        assert_eq!(heap.property_ref(first, &parsed).unwrap(), after.as_ref(), "{text}");
    }
}

#[test]
fn a_write_through_a_reference_lands_in_its_target() {
    let (mut heap, first) = heap();
    heap.set_property(first, "next.outline", Outline::Point).unwrap();
    assert_eq!(heap[heap[first].next].outline, Outline::Point);
    assert_ne!(heap[first].outline, Outline::Point);
}

#[test]
fn a_value_can_be_read_as_its_content_or_base() {
    let (heap, first) = heap();
    assert_eq!(heap.property::<Aura>(first, "maybe").unwrap().seconds, 4.0);
    assert_eq!(heap.property::<Scorch>(first, "effect").unwrap().damage, 3);
    assert_eq!(heap.property::<Aura>(first, "effect").unwrap().seconds, 1.5);
    let error = heap.property::<i32>(first, "max_stack").unwrap_err();
    assert!(error.to_string().contains("has the type `u8`, not `i32`"), "{error}");
}

#[test]
fn a_parsed_path_follows_changes_and_other_types() {
    let (mut heap, first) = heap();
    let path = PropertyPath::new().field("auras").element(1).field("seconds");
    assert_eq!(heap.property::<f32>(first, &path).unwrap(), &2.0);
    heap[first].auras.pop();
    assert_eq!(heap.property::<f32>(first, &path).unwrap_err().kind(), ErrorKind::OutOfRange);
    assert_eq!(ValueRef::new(&Aura::default()).at(&path).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn errors_name_the_object_the_path_and_the_cause() {
    let (heap, first) = heap();
    for (path, cause) in [
        ("titel", "did you mean `title`?"),
        ("auras[2]", "the index 2 is past the end; the length is 2"),
        ("auras.seconds", "takes an index"),
        ("prices[sword]", "no key \"sword\""),
        ("outline.Label.0", "the value is `Outline::Circle`, not `Outline::Label`"),
        ("next.next.title", "is null"),
        ("alive.x", "`bool` has no field `x`"),
    ] {
        let error = heap.property_ref(first, path).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
        assert_eq!(error.property_path(), Some(path));
        assert_eq!(error.object(), Some(&*heap.path_of(first)));
    }
    for path in ["a..b", ".a", "a.", "a[", "a[]", "a[1]b", "a]", "a[\"x]", "a[\"é\\", "a[\"é\"é]"]
    {
        assert_eq!(heap.property_ref(first, path).unwrap_err().kind(), ErrorKind::Syntax, "{path}");
    }
}

#[test]
fn no_text_makes_a_path_panic() {
    let (heap, first) = heap();
    let parts = [
        "next",
        "auras",
        "prices",
        "pair",
        ".",
        "[",
        "]",
        "\"",
        "\\",
        "1",
        "é",
        "99999999999999999999",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..5_000 {
        let text: String =
            (0..random.u8(..7)).map(|_| parts[random.usize(..parts.len())]).collect();
        let parsed = PropertyPath::parse(&text).and_then(|path| heap.property_ref(first, &path));
        assert_eq!(parsed.ok(), heap.property_ref(first, &text).ok(), "{text}");
    }
}

#[uenum(module = "Reflection")]
enum Toll {
    Gold { seconds: f32 },
    Mixed { gold: Aura },
}

#[test]
fn the_name_of_a_variant_is_not_taken_for_a_field_that_resembles_it() {
    let toll = Toll::Mixed { gold: Aura::default() };
    let error = ValueRef::new(&toll).at("Gold.seconds").unwrap_err();
    assert!(error.message().contains("is `Toll::Mixed`, not `Toll::Gold`"), "{error}");
    assert!(ValueRef::new(&toll).at("gold.seconds").is_ok());
    assert!(ValueRef::new(&toll).at("GOLD.seconds").is_ok());
}

#[uclass(module = "Reflection", extends = Sampler)]
struct Restacked {
    #[uproperty(default = 2)]
    stack_size: i64,
}

#[test]
fn a_parsed_path_reads_the_same_wherever_it_was_first_used() {
    let (mut heap, base) = heap();
    let derived = heap.add(Restacked::default());
    let path = PropertyPath::parse("stack_size").unwrap();
    for _ in 0..2 {
        assert_eq!(heap.property::<u8>(base, &path).unwrap(), &7);
        assert_eq!(heap.property::<i64>(derived, &path).unwrap(), &2);
    }
}

#[test]
fn a_path_with_a_simple_key_resolves_as_it_prints() {
    use std::collections::BTreeMap;
    fn check<K: uobject::reflect::Reflect + Ord + Clone>(keys: [K; 2]) {
        let map: BTreeMap<K, usize> = keys.iter().cloned().zip(0..).collect();
        for (at, key) in keys.into_iter().enumerate() {
            let text = PropertyPath::new().key(Value::new(key)).to_string();
            assert_eq!(ValueRef::new(&map).at(&text).unwrap().downcast_ref(), Some(&at), "{text}");
        }
    }
    check(['a', ']']);
    check([Some(1), None]);
    check([Some(Box::new(true)), None]);
    check([Some("a b".to_owned()), Some("None".to_owned())]);
}

#[test]
fn a_key_that_is_an_object_is_given_as_its_handle() {
    let (heap, first) = heap();
    let map = std::collections::HashMap::from([(first, 1)]);
    assert!(ValueRef::new(&map).at(&PropertyPath::new().key(first)).is_ok());
    let error = ValueRef::new(&map).at(&PropertyPath::new().key(heap.path_of(first))).unwrap_err();
    assert!(error.message().contains("to `PropertyPath::key`"), "{error}");
}

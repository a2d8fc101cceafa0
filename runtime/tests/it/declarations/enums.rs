//! Enums, whose layout the runtime works out from their `repr`.

use uobject::prelude::*;

fn discriminants<T: UEnum>() -> Vec<(&'static str, i128)> {
    T::static_enum().variants().iter().map(|it| (it.name(), it.discriminant())).collect()
}

#[uenum(module = "Declarations")]
#[derive(Debug, PartialEq, Copy)]
enum EnumsPlain {
    /// The first.
    First,
    #[cfg(not(test))]
    Absent,
    #[umeta(hidden, display_name = "2nd")]
    Second,
    Tenth = 10,
    Eleventh,
}

const FAR: isize = -300;

#[uenum(module = "Declarations")]
#[derive(Debug, PartialEq)]
enum EnumsWide {
    Far = FAR,
    #[default]
    Next,
    Bit = 1 << 20,
}

#[uenum(module = "Declarations")]
#[derive(Debug, PartialEq)]
#[repr(u16)]
enum EnumsPayload {
    List(Vec<Self>),
    Mixed {
        small: u8,
        wide: u64,
        #[uproperty(meta(edit_condition = "small > 0"))]
        text: String,
    } = 700,
    Nothing,
}

#[test]
fn discriminants_are_those_of_rust() {
    assert_eq!(
        discriminants::<EnumsPlain>(),
        [("First", 0), ("Second", 1), ("Tenth", 10), ("Eleventh", 11)]
    );
    assert_eq!(discriminants::<EnumsWide>(), [("Far", -300), ("Next", -299), ("Bit", 1 << 20)]);
    assert_eq!(discriminants::<EnumsPayload>(), [("List", 0), ("Mixed", 700), ("Nothing", 701)]);
    assert_eq!(size_of::<EnumsPlain>(), 1);
}

#[test]
fn the_default_is_the_first_variant_unless_one_is_marked() {
    assert_eq!(EnumsPlain::default(), EnumsPlain::First);
    assert_eq!(EnumsWide::default(), EnumsWide::Next);
    assert_eq!(EnumsPayload::default(), EnumsPayload::List(Vec::new()));
}

#[test]
fn variants_have_specifiers() {
    let variants = EnumsPlain::static_enum().variants();
    assert_eq!(variants[0].meta().tool_tip(), Some("The first."));
    assert_eq!(
        (variants[1].meta().has("hidden"), variants[1].display_name().as_str()),
        (true, "2nd")
    );
}

#[test]
fn reflection_reads_payloads_where_rust_put_them() {
    let value = EnumsPayload::List(vec![
        EnumsPayload::Mixed { small: 1, wide: 1 << 40, text: "x".into() },
        EnumsPayload::Nothing,
    ]);
    assert_eq!(value.clone(), value);
    assert_eq!(
        format!("{:?}", Value::new(value.clone())).replace("EnumsPayload::", ""),
        format!("{value:?}")
    );
}

#[uenum(module = "Declarations")]
#[derive(Debug, PartialEq)]
enum EnumsShape {
    Square(f32),
    #[default]
    Circle {
        #[uproperty(default = 5.0)]
        radius: f32,
        #[uproperty(transient, default = 7)]
        frame: i32,
    },
}

#[uclass(module = "Declarations")]
struct EnumsHolder {
    #[uproperty]
    shape: EnumsShape,
}

#[test]
fn reflection_gives_the_default_variant_its_declared_defaults() {
    let mut heap = Heap::new();
    let holder = heap.add(EnumsHolder::default());
    heap.set_property(holder, "shape", "Square").unwrap();
    assert_eq!(heap[holder].shape, EnumsShape::Square(0.0));
    heap.set_property(holder, "shape", "Circle").unwrap();
    assert_eq!(heap[holder].shape, EnumsShape::default());

    heap[holder].shape = EnumsShape::Circle { radius: 0.0, frame: 1 };
    let mut copies = vec![heap.duplicate(holder, holder).unwrap()];
    for format in [Format::Json, Format::Binary] {
        let whole = uobject::serial::SaveOptions::new(format);
        for options in [whole.clone(), whole.delta()] {
            let bytes = heap.save_with(holder, &options).unwrap();
            copies.push(heap.load::<EnumsHolder>(&bytes).unwrap().root);
        }
    }
    for copy in copies {
        assert_eq!(heap[copy].shape, EnumsShape::Circle { radius: 0.0, frame: 7 });
    }
}

#[uenum(module = "Declarations")]
enum EnumsOwn {
    Named = Self::SEVEN + 1,
    Nested = {
        struct Inner;
        impl Inner {
            const SEVEN: isize = 70;
            const VALUE: isize = Self::SEVEN;
        }
        Inner::VALUE
    },
}

impl EnumsOwn {
    const SEVEN: isize = 7;
}

#[test]
fn self_in_a_discriminant_means_what_it_does_to_rust() {
    assert_eq!(discriminants::<EnumsOwn>(), [("Named", 8), ("Nested", 70)]);
}

#[uenum(module = "Declarations")]
enum EnumsRadix {
    Binary = 0b10,
    Spaced = 1_0,
    Hex = 0xFF,
}

#[test]
fn small_discriminants_take_a_byte_however_they_are_written() {
    assert_eq!(discriminants::<EnumsRadix>(), [("Binary", 2), ("Spaced", 10), ("Hex", 255)]);
    assert_eq!(size_of::<EnumsRadix>(), 1);
}

//! The spellings that a newcomer tries first.

use std::collections::BTreeSet;

use uobject::prelude::*;
use uobject::reflect::{Enum, MetaValue, Struct, type_of};

use super::{Cog, Gearbox, Mounting, cog};

#[test]
fn any_sort_of_text_names_an_object() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let package = heap.new_package(format!("/Game/{}", "Mill"))?;
    let wheel = heap.add_asset(package, Name::from("Wheel"), Cog::default())?;
    let soft = SoftObjectPtr::<Cog>::from(heap.path_of(wheel));
    assert_eq!(heap.find::<Cog>(soft.path()), Some(wheel));
    assert_eq!(heap.find::<Cog>(heap.path_of(wheel)), Some(wheel));
    assert_eq!(soft.upcast::<Object>().get(&heap), heap.find_child(package, heap.name_of(wheel)));
    heap.rename(wheel, String::from("Axle"))?;
    assert_eq!("axle", heap.name_of(wheel));
    assert_eq!(registry().class(Cog::class().path()), Some(Cog::class()));
    assert_eq!(heap.property::<u32>(wheel, Name::from("Teeth"))?, &8);
    Ok(())
}

#[test]
fn a_borrowed_handle_will_do() {
    let mut heap = Heap::new();
    let cogs = [cog(&mut heap, 1), cog(&mut heap, 2)];
    cogs.iter().for_each(|cog| heap.add_to_root(cog));
    heap.collect();
    assert!(cogs.iter().all(|cog| heap.is_valid(cog)));
}

#[test]
fn a_reference_reads_as_one_to_a_base() -> uobject::Result<()> {
    let mut heap = Heap::new();
    let first = cog(&mut heap, 1);
    let gearbox = heap.add(Gearbox { first, ..Gearbox::default() });
    assert_eq!(heap.property::<ObjectPtr<Object>>(gearbox, "first")?, &first.upcast());
    assert!(heap.property::<ObjectPtr<Gearbox>>(gearbox, "first").is_err());
    assert!(heap.property::<WeakObjectPtr<Object>>(gearbox, "first").is_err());
    Ok(())
}

#[uenum(module = "Objects")]
#[repr(u128)]
enum Gearing {
    Low,
    /// The other one.
    High = u128::MAX,
}

#[uclass(module = "Objects", extends = Cog)]
struct Pinion {
    #[uproperty(edit_anywhere, meta(clamp_min = 2))]
    pitch: u8,
}

#[test]
fn descriptions_need_no_lifetimes_and_compare() {
    fn sizes(class: &Class, body: &Struct, choice: &Enum) -> [usize; 4] {
        assert!(class.is_a(Cog::class()) && SubclassOf::<Cog>::new(class).is_ok());
        let ancestors = class.ancestry().count();
        [class.properties().len(), ancestors, body.own_properties().len(), choice.variants().len()]
    }

    let gearing = Gearing::static_enum();
    assert_eq!(sizes(Pinion::class(), Mounting::static_struct(), gearing), [4, 3, 2, 2]);
    assert_eq!(Pinion::class().property("teeth"), Cog::class().property("Teeth"));
    assert_ne!(Cog::class().property("teeth"), Cog::class().property("link"));
    let pitch = Pinion::class().property("pitch").unwrap();
    assert_eq!(pitch.meta().get("clamp_min"), Some(MetaValue::Int(2)));
    assert_eq!(gearing.variant("high"), gearing.variants().last());
    assert_eq!(gearing.variants()[1].tool_tip(), Some("The other one."));
    assert_eq!(format!("{:?}", ValueRef::new(&Gearing::High)), "High");
    assert_eq!(SubclassOf::<Cog>::of::<Pinion>().to_string(), "Pinion");
}

#[test]
fn views_and_kinds_print() {
    let mut counts = std::collections::HashSet::from([10_u8, 9, 100]);
    assert_eq!(format!("{:?}", ValueRef::new(&counts).view()), "{9, 10, 100}");
    assert_eq!(format!("{:?}", ValueMut::new(&mut counts).view()), "Set(SetMut { len: 3, .. })");
    assert_eq!(format!("{:?}", type_of::<Vec<u8>>().kind()), "List(ListType { element: u8, .. })");
}

#[test]
fn names_agree_with_their_lower_case() {
    let mut random = fastrand::Rng::with_seed(5);
    // The Kelvin sign is a capital whose small letter is ASCII, and `İ` has two small ones.
    let letters = ['a', 'A', 'k', 'K', '\u{212A}', 'é', 'É', 'İ', 'i', '_', '[', '{', '0'];
    let texts: Vec<String> = (0..20_000)
        .map(|_| {
            let stem = "a_long_stem_of_a_name".chars().take(random.usize(..20));
            let end: Vec<_> = (0..3).map(|_| letters[random.usize(..letters.len())]).collect();
            stem.chain(end).collect()
        })
        .collect();
    let names: Vec<_> = texts.iter().map(Name::from).collect();
    assert!(names.iter().zip(&texts).all(|(name, text)| name.as_str() == text));
    for (name, text) in names.iter().zip(&texts) {
        assert_eq!(Name::existing(&text.to_lowercase()), Some(*name));
    }
    let sorted: Vec<_> = BTreeSet::from_iter(names).into_iter().collect();
    let lower = BTreeSet::from_iter(texts.iter().map(|text| text.to_lowercase()));
    assert!(sorted.iter().map(|name| name.as_str().to_lowercase()).eq(lower));
    assert!(Name::from("NONE").is_none() && Name::from("").as_str() == "None");
}

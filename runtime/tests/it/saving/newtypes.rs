//! Tuple structs that mark no field, and a struct of one field in place of that field's type.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::NonZeroU8;

use uobject::prelude::*;
use uobject::serial::{load_value, save_value};
use uobject::{from_bytes, from_json, from_text, to_bytes, to_json, to_text};

#[ustruct(module = "newtypes")]
#[derive(Debug, PartialEq)]
struct Ducats(u32);

#[ustruct(module = "newtypes")]
#[derive(Debug, PartialEq)]
struct Around<T>(T, PhantomData<T>);

#[ustruct(module = "newtypes")]
#[derive(Debug, PartialEq)]
struct Enclosed<T> {
    #[uproperty]
    inner: T,
}

#[ustruct(module = "newtypes")]
#[derive(Debug, PartialEq)]
struct Stake {
    #[uproperty]
    x: i32,
    #[uproperty]
    y: i32,
}

#[uenum(module = "newtypes")]
#[derive(Debug, PartialEq)]
enum Contour {
    Dot,
    Ring(u8),
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Opaque(u8);

#[ustruct(module = "newtypes")]
#[derive(Debug, PartialEq)]
struct Medley(Opaque, NonZeroU8, #[uproperty(skip)] u8, Vec<String>);

#[ustruct(module = "newtypes")]
struct Chosen(#[uproperty] u8, u8);

#[ustruct(module = "newtypes")]
struct Tether(Option<Box<Tether>>);

#[ustruct(module = "newtypes")]
struct Steward(ObjectPtr<Moneybag>);

#[uclass(module = "newtypes", config = Game)]
struct Moneybag {
    #[uproperty(edit_anywhere, save_game, config)]
    ducats: Ducats,
    #[uproperty]
    keeper: Steward,
}

#[test]
fn a_tuple_struct_that_marks_no_field_reflects_those_that_can_be() {
    assert_eq!(from_bytes::<Ducats>(&to_bytes(&Ducats(5)).unwrap()).unwrap(), Ducats(5));
    let names = |body: &uobject::reflect::Struct| {
        Vec::from_iter(body.properties().iter().map(Property::name))
    };
    assert_eq!(names(Medley::static_struct()), ["1", "3"]);
    assert_eq!(names(Chosen::static_struct()), ["0"]);
    assert_eq!(names(Around::<u8>::static_struct()), ["0"]);

    let medley = Medley(Opaque(1), NonZeroU8::MAX, 3, vec!["a".into()]);
    assert_eq!(medley.clone(), medley);
    let read: Medley = from_json(&to_json(&medley).unwrap()).unwrap();
    assert_eq!(read, Medley(Opaque(0), NonZeroU8::MAX, 0, vec!["a".into()]));
}

#[test]
fn its_fields_are_traced_edited_and_in_save_games() {
    let mut heap = Heap::new();
    let kept = heap.add(Moneybag::default());
    let purse = heap.add(Moneybag { keeper: Steward(kept), ..Moneybag::default() });
    heap.add_to_root(purse);
    heap.collect();
    assert!(heap.is_valid(kept));

    heap.edit_property(purse, "ducats.0", 7).unwrap();
    let bytes = heap.save_with(purse, &SaveOptions::new(Format::Binary).save_game()).unwrap();
    assert!(heap.undo());
    assert_eq!(heap[purse].ducats, Ducats(0));
    heap.load_with::<Moneybag>(&bytes, &LoadOptions::new().existing(purse)).unwrap();
    assert_eq!(heap[purse].ducats, Ducats(7));
}

/// Release 0.1 saved such a struct as one with no fields.
#[test]
fn what_was_saved_without_its_value_still_opens() {
    #[ustruct(module = "newtypes")]
    struct Formerly {}

    let old = vec![Formerly {}, Formerly {}];
    let read = [from_bytes(&to_bytes(&old).unwrap()), from_json("[{}, {}]"), from_text("((),())")];
    for read in read {
        let read: Vec<Ducats> = read.unwrap();
        assert_eq!(read, [Ducats(0), Ducats(0)]);
    }
}

/// Saves `old` in each format, and reads it as the type of `new`.
#[track_caller]
fn converts<Old: Reflect, New: Reflect + Debug + PartialEq>(old: &Old, new: &New) {
    for format in [Format::Binary, Format::Json] {
        let bytes = save_value(old, &SaveOptions::new(format)).unwrap();
        let read = load_value::<New>(&bytes, &LoadOptions::new().strict());
        assert_eq!(&read.unwrap().value, new, "{format:?}");
    }
    let text = to_text(old).unwrap();
    assert_eq!(&from_text::<New>(&text).unwrap(), new, "{text}");

    let table =
        DataTable::from_iter([(Name::from("row"), OneCell { cell: old.clone(), other: 1 })]);
    for format in [TableFormat::Csv, TableFormat::Json] {
        let text = table.export(format).unwrap();
        let read = DataTable::<OneCell<New>>::import(text.as_bytes(), &TableOptions::new());
        assert_eq!(&read.unwrap().value["row"].cell, new, "{text}");
    }
}

#[ustruct(module = "newtypes")]
struct OneCell<T> {
    #[uproperty]
    cell: T,
    #[uproperty]
    other: u8,
}

#[track_caller]
fn converts_both_ways<T: Reflect + Debug + PartialEq>(value: T) {
    let around = Around(value.clone(), PhantomData);
    converts(&value, &around);
    converts(&around, &value);
    converts(&around, &around);
    let (list, enclosed) = (vec![value.clone()], vec![Enclosed { inner: value }]);
    converts(&list, &enclosed);
    converts(&enclosed, &enclosed);
}

#[test]
fn scalars_and_their_newtypes_convert() {
    converts_both_ways(5_u32);
    converts_both_ways(-0.5_f32);
    converts_both_ways(true);
    converts_both_ways(String::from("a b"));
    converts_both_ways(Name::from("Axe"));
    converts_both_ways(Contour::Dot);
    converts(&Enclosed { inner: 5_u8 }, &5_u64);
    converts(&5_u8, &Enclosed { inner: Ducats(5) });
}

#[test]
fn options_and_lists_and_their_newtypes_convert() {
    converts_both_ways(Some(5_u8));
    converts_both_ways(vec![1_u8]);
    converts_both_ways(vec![Stake { x: 1, y: 2 }, Stake { x: 3, y: 4 }]);
    converts_both_ways((1_u8, true));
    converts(&Around(None::<u8>, PhantomData), &None::<u8>);
    converts(&Some(5_u32), &Some(Ducats(5)));
    converts(&Some(Ducats(5)), &Some(5_u32));
}

#[test]
fn records_and_their_newtypes_convert() {
    converts_both_ways(Stake { x: 1, y: 2 });
    converts_both_ways(Contour::Ring(2));
    converts_both_ways(BTreeMap::from([(String::from("a"), 1_u8)]));
    converts_both_ways(BTreeMap::from([(String::from("a"), Stake { x: 1, y: 2 })]));
    converts_both_ways(BTreeMap::from([(0_u8, 1_u8)]));
    converts(&Enclosed { inner: Stake { x: 1, y: 2 } }, &Stake { x: 1, y: 2 });
}

#[test]
fn a_reference_and_config_convert_too() {
    let (mut heap, mut config) = (Heap::new(), Config::new());
    config.add(ConfigLayer::Default, "Game", "[/Script/newtypes.Moneybag]\nDucats=3\n").unwrap();
    heap.load_config(config).unwrap();
    let purse = heap.new_object::<Moneybag>(heap.transient());
    assert_eq!(heap[purse].ducats, Ducats(3));

    heap[purse].keeper.0 = purse;
    let json = String::from_utf8(heap.save(purse, Format::Json).unwrap()).unwrap();
    let json: String = json.split_whitespace().collect();
    let (before, rest) = json.split_once(r#""keeper":{"0":"#).unwrap();
    let bare = format!(r#"{before}"keeper":{}"#, rest.replacen("}}", "}", 1));
    let loaded = heap.load::<Moneybag>(bare.as_bytes()).unwrap().root;
    assert_eq!(heap[loaded].keeper.0, loaded);
}

#[test]
fn nothing_else_is_taken_for_a_newtype() {
    let lost =
        |json: &str| load_value::<Enclosed<u8>>(json.as_bytes(), &LoadOptions::new()).unwrap();
    assert_eq!(lost(r#"{"renamed": 5}"#).value.inner, 0);
    assert!(from_json::<u8>(r#"{"x": 1, "y": 2}"#).is_err());
    assert!(from_json::<Ducats>("-1").is_err() && from_json::<Ducats>("[1]").is_err());
    assert!(from_json::<Tether>("5").is_err() && from_text::<Tether>("5").is_err());
    assert_eq!(from_text::<String>("(a=1)").unwrap(), "(a=1)");
    converts(&String::from("(0=\"a\")"), &String::from("(0=\"a\")"));
}

#[test]
fn a_migrate_hook_comes_first() {
    #[ustruct(module = "newtypes", version = 1, migrate = flatten)]
    struct Flat {
        #[uproperty]
        x: i32,
    }

    fn flatten(flat: &mut Flat, old: &mut OldFields<'_>) -> uobject::Result<()> {
        old.get::<Stake>("inner").map(|spot| flat.x = spot.x + spot.y)
    }

    let old = to_bytes(&Enclosed { inner: Stake { x: 1, y: 2 } }).unwrap();
    assert_eq!(from_bytes::<Flat>(&old).unwrap().x, 3);
}

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;

use uobject::prelude::*;
use uobject::reflect::{TextIdentity, type_of};
use uobject::serial::{Limits, load_value, save_value};
use uobject::{ErrorKind, Position, from_text, to_text};

use super::*;

#[track_caller]
fn both_ways<T: Reflect + PartialEq + Debug>(value: T, text: &str) {
    assert_eq!(to_text(&value).unwrap(), text);
    reads(text, value);
}

#[track_caller]
fn reads<T: Reflect + PartialEq + Debug>(text: &str, value: T) {
    assert_eq!(from_text::<T>(text).unwrap(), value);
}

#[track_caller]
fn refuses<T: Reflect + Debug>(text: &str, parts: &[&str]) {
    assert_says(from_text::<T>(text).unwrap_err(), parts);
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxPair {
    #[uproperty(default = 7)]
    max_count: i32,
    #[uproperty]
    label: String,
    #[uproperty]
    alive: bool,
    #[uproperty]
    slots: [u8; 3],
    #[uproperty(transient)]
    cache: i32,
}

#[uenum(module = "Text")]
#[derive(Debug, PartialEq)]
enum TxShape {
    Point,
    Circle(f32),
    Box(f32, f32),
    Label { text: String, size: u8 },
}

#[test]
fn booleans_and_numbers() {
    both_ways(true, "True");
    reads("(yes, NO, 1, 0, TRUE)", vec![true, false, true, false, true]);
    both_ways(-544, "-544");
    both_ways(u128::MAX, &u128::MAX.to_string());
    both_ways(0.1_f32, "0.1");
    both_ways(f64::NEG_INFINITY, "-Infinity");
    reads("(1.f, .5, +2, 1.500000, 1e3f, \"4\")", vec![1.0_f32, 0.5, 2.0, 1.5, 1000.0, 4.0]);
    reads("(5.0, 1e3, 0x1F, 007, -0.0)", vec![5_u32, 1000, 31, 7, 0]);
    reads("9007199254740993.0", 9_007_199_254_740_993_i64);
    refuses::<i32>("5.5", &["whole number", "5.5"]);
    refuses::<u8>("300", &["from 0 to 255"]);
    refuses::<f32>("1e60", &["`f32`"]);
    refuses::<i32>("", &["found nothing"]);
    refuses::<bool>("maybe", &["`True` or `False`"]);
}

#[test]
fn strings_are_quoted_only_inside_something() {
    both_ways("It's (a) goblin, \"sir\"".to_owned(), "It's (a) goblin, \"sir\"");
    both_ways(" a\n".to_owned(), r#"" a\n""#);
    both_ways(vec!["a,\"b\"\\".to_owned(), String::new()], r#"("a,\"b\"\\","")"#);
    both_ways(Name::from("Sword"), "Sword");
    both_ways(vec![Name::NONE], r#"("None")"#);
    both_ways('x', "\"x\"");
    reads(
        r#"(bare word, "\u00e9\'", "C:\Games")"#,
        ["bare word", "é'", r"C:\Games"].map(String::from),
    );
    refuses::<Vec<String>>(r#"("a" "b")"#, &["`[0]`", "one string in quotes"]);
}

#[test]
fn texts_keep_their_identity() {
    both_ways(Text::localized("ns", "key", "a \"b\""), r#"NSLOCTEXT("ns", "key", "a \"b\"")"#);
    both_ways(Text::invariant("x"), r#"INVTEXT("x")"#);
    let in_table = TextIdentity::Table { table: "UI".into(), key: "ok".into() };
    both_ways(Text::with_identity("", in_table), r#"LOCTABLE("UI", "ok")"#);
    reads("Plain (text)", Text::from("Plain (text)"));
    reads(r#"LOCGEN_FORMAT_ORDERED(INVTEXT("{1} of {0}"), "ten", 3)"#, Text::from("3 of ten"));
    refuses::<Text>(r#"NSLOCTEXT("only")"#, &["namespace"]);
}

#[test]
fn a_format_cannot_grow_without_bound() {
    let wrap =
        |inner: String, _| format!(r#"LOCGEN_FORMAT_ORDERED("{}", {inner})"#, "{0}".repeat(20));
    assert!(from_text::<Text>(&(0..12).fold("x".to_owned(), wrap)).is_err());
}

#[test]
fn enums() {
    both_ways(TxElement::Fire, "Fire");
    let text = r#"(ETxElement::Fire, fire, "Ice (cold)", Chain Lightning, CHAIN_LIGHTNING, None)"#;
    use TxElement::{ChainLightning, Fire, Frost};
    reads(text, [Fire, Fire, Frost, ChainLightning, ChainLightning, TxElement::None]);
    refuses::<TxElement>("Fyre", &["did you mean `Fire`"]);
    both_ways(TxShape::Circle(2.0), "Circle(2.0)");
    both_ways(TxShape::Box(1.0, 2.0), "Box(1.0,2.0)");
    both_ways(TxShape::Label { text: "a=b".into(), size: 3 }, r#"Label(text="a=b",size=3)"#);
}

#[test]
fn structs_ignore_case_and_order_and_keep_what_is_left_out() {
    let pair = TxPair { label: "x".into(), ..TxPair::default() };
    both_ways(pair.clone(), r#"(max_count=7,label="x",alive=False,slots=(0,0,0))"#);
    reads("()", TxPair::default());
    reads(
        "( bAlive = True,\n LABEL=x, Slots[2]=5, )",
        TxPair { alive: true, slots: [0, 0, 5], ..pair },
    );
    refuses::<TxPair>("(MaxCount=1,max_count=2)", &["twice"]);
    refuses::<TxPair>("(Slots[3]=1)", &["`Slots[3]`"]);
    refuses::<TxPair>("(1,2)", &["`Field=value`"]);
    refuses::<Vec<TxPair>>("((),(MaxCount=lots))", &["`[1].MaxCount`", "whole number", "lots"]);
}

#[test]
fn containers() {
    both_ways(Vec::<i32>::new(), "()");
    reads("", Vec::<i32>::new());
    both_ways(vec![vec![], vec![1, 2]], "((),(1,2))");
    both_ways(BTreeSet::from([2, 1]), "(1,2)");
    both_ways(HashMap::from([("k".to_owned(), 1), ("j".to_owned(), 2)]), r#"(("j",2),("k",1))"#);
    reads(r#"((Fire, (Power=2)))"#, BTreeMap::from([(TxElement::Fire, TxEffect { power: 2 })]));
    both_ways((1, Box::new(true)), "(1,True)");
    both_ways(vec![None, Some(None), Some(Some(5))], "((),(()),((5)))");
    reads("(5, None)", vec![Some(5), None]);
    reads("(Power=1)", Some(TxEffect { power: 1 }));
    refuses::<BTreeMap<i32, i32>>("((1,2,3))", &["`(key,value)`"]);
    refuses::<Vec<i32>>("5", &["`(a,b, ..)`"]);
}

#[test]
fn instanced_structs() {
    let text = "/Script/Text.TxBurn(power=2,seconds=1.5,then=None)";
    both_ways(burn(2, InstancedStruct::default()), text);
    both_ways(InstancedStruct::<TxEffect>::default(), "None");
    reads("TxEffect(Power=1)", InstancedStruct::untyped(TxEffect { power: 1 }));
    both_ways(
        InstancedStructContainer::from_iter([burn(2, Default::default())]),
        &format!("({text})"),
    );
    refuses::<InstancedStruct<TxEffect>>("/Script/Text.TxPair()", &["is not a `TxEffect`"]);
    refuses::<InstancedStruct>("/Script/Text.TxGone(A=1)", &["TxGone"]);
}

#[test]
fn guids_and_one_word_structs() {
    #[ustruct(module = "Text")]
    #[derive(Debug, PartialEq)]
    struct TxGuid(#[uproperty] u32, #[uproperty] u32, #[uproperty] i32, #[uproperty] u32);

    reads("0000000100000002FFFFFFFF0000000A", TxGuid(1, 2, -1, 10));
    reads("(1,2,3,4)", TxGuid(1, 2, 3, 4));
    reads("12", TxEffect { power: 12 });
    #[cfg(feature = "uuid")]
    both_ways(vec![uuid::Uuid::from_u128(0xAB)], "(000000000000000000000000000000AB)");
}

#[test]
fn each_quoting_of_an_object_path() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Icons").unwrap();
    let icon = heap.add_asset(package, "Flask", TxIcon::default()).unwrap();
    let written = r#""/Script/Text.TxIcon'/Game/Icons.Flask'""#;
    assert_eq!(heap.export_text(&icon).unwrap(), written);
    for text in [
        written,
        "/Game/Icons.Flask",
        "\"/Game/Icons.Flask\"",
        "TxIcon'/Game/Icons.Flask'",
        r#"/Script/Text.TxIcon'"/Game/Icons.Flask"'"#,
        r#""TxIcon'\"/Game/Icons.Flask\"'""#,
    ] {
        let list = heap.import_text(&format!("({text},None)"), type_of::<Vec<ObjectPtr<TxIcon>>>());
        assert_eq!(list.unwrap().value, Value::new(vec![icon, ObjectPtr::null()]), "{text}");
        reads(text, SoftObjectPtr::<TxIcon>::from("/Game/Icons.Flask"));
    }
    reads(
        "/Script/CoreUObject.Class'/Script/Text.TxIcon'",
        SubclassOf::<DataAsset>::of::<TxIcon>(),
    );
    both_ways(ObjectPtr::<TxIcon>::null(), "None");

    assert_says(to_text(&icon).unwrap_err(), &["heap"]);
    refuses::<Vec<ObjectPtr<TxIcon>>>("(/Game/Icons.Flask)", &["`[0]`", "`Heap::import_text`"]);
    let gone = heap.import_text("/Game/Icons.Gone", type_of::<ObjectPtr<TxIcon>>());
    assert_says(gone.unwrap_err(), &["/Game/Icons.Gone"]);
}

#[test]
fn broken_punctuation_is_located() {
    let error = from_text::<Vec<TxPair>>("((),\n (Label=\"x))").unwrap_err();
    assert_eq!(error.position(), Some(Position::Text { line: 2, column: 9 }));
    refuses::<Vec<i32>>("(1,2", &["never closed"]);
    refuses::<Vec<i32>>("(1,2))", &["closes nothing"]);
}

#[ustruct(module = "Text")]
#[derive(Debug)]
pub struct TxTree {
    #[uproperty]
    kids: Vec<TxTree>,
}

#[test]
fn limits_apply() {
    let nested = |depth: usize| "(Kids=(".repeat(depth) + &"))".repeat(depth);
    let deepest: TxTree = from_text(&nested(128)).unwrap();
    assert_eq!(to_text(&deepest).unwrap(), nested(128).to_lowercase());
    assert_eq!(from_text::<TxTree>(&nested(100_000)).unwrap_err().kind(), ErrorKind::LimitExceeded);

    let few_names = LoadOptions::new().limits(Limits::new().new_names(1));
    let error = load_value::<Vec<Name>>(b"(TxNeverSeenA,TxNeverSeenB)", &few_names).unwrap_err();
    assert_says(error, &["`Limits::new_names`"]);
    assert!(from_text::<TxTree>("(Kids(2000000000)=())").is_err());
}

#[ustruct(module = "Text", version = 2, migrate = from_halves)]
#[derive(Debug, PartialEq)]
struct TxHealth {
    #[uproperty(renamed_from = "hp")]
    points: i32,
}

fn from_halves(health: &mut TxHealth, old: &mut OldFields<'_>) -> uobject::Result<()> {
    old.get::<i32>("halves").map(|halves| health.points = halves / 2)
}

#[test]
fn text_goes_through_renames_and_migration() {
    both_ways(TxHealth { points: 3 }, "($version=2,points=3)");
    reads("(HP=3)", TxHealth { points: 3 });
    reads("($version=1,Halves=8)", TxHealth { points: 4 });
    refuses::<TxHealth>("($version=3)", &["newer"]);

    let read = load_value::<TxHealth>(b"(hp=1,Mana=2)", &LoadOptions::new()).unwrap();
    assert_eq!(kinds(&read.report), [NoteKind::Renamed, NoteKind::UnknownProperty]);
    assert_eq!(
        save_value(&read.value, &Format::Text.into()).unwrap(),
        b"Value=($version=2,points=1)\n"
    );
}

#[test]
fn a_literal_that_starts_as_json_does_is_still_a_literal() {
    fn load<T: Reflect>(text: &str) -> T {
        uobject::serial::load_value(text.as_bytes(), &LoadOptions::new().strict()).unwrap().value
    }
    assert_eq!((load::<f32>("1.f"), load::<f64>("-Infinity")), (1.0, f64::NEG_INFINITY));
    assert_eq!(load::<u8>("0x1F"), 31);
    assert_eq!(load::<String>(r#""C:\Games""#), r"C:\Games");
    assert_eq!(load::<String>("nullify"), "nullify");
    assert_eq!(load::<SoftObjectPtr<TxIcon>>(r#""TxIcon'/Game/A.B'""#).path(), "/Game/A.B");
    // What only JSON can spell stays JSON.
    assert_eq!(load::<String>(r#""\/\ud83d\ude00""#), "/😀");

    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Icons").unwrap();
    let icon = heap.add_asset(package, "Flask", TxIcon::default()).unwrap();
    let text = heap.save_value(&icon, &Format::Text.into()).unwrap();
    assert_eq!(
        heap.load_value::<ObjectPtr<TxIcon>>(&text, &LoadOptions::new()).unwrap().value,
        icon
    );
}

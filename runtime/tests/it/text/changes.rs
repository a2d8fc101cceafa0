//! Text has no types, so an option, a list and a string can look alike.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use uobject::serial::{load_value, save_value};
use uobject::{from_text, to_text};

use super::*;

#[uenum(module = "Text")]
#[derive(Copy, Debug, PartialEq)]
enum TxVoid {
    Other,
    None,
    Null,
    Nullptr,
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxVoids {
    #[uproperty]
    one: Option<TxVoid>,
    #[uproperty]
    nested: Option<Option<Box<TxVoid>>>,
}

#[uclass(module = "Text", config = Game)]
struct TxVoidHolder {
    #[uproperty(config)]
    voids: TxVoids,
}

#[test]
fn a_variant_that_is_named_like_nothing_is_something() {
    for one in [None, Some(TxVoid::None), Some(TxVoid::Null), Some(TxVoid::Nullptr)] {
        let voids = TxVoids { one, nested: Some(one.map(Box::new)) };
        assert_eq!(from_text::<TxVoids>(&to_text(&voids).unwrap()).unwrap(), voids);
        let table = DataTable::from_iter([("A", voids.clone())]);
        for file in [table.to_csv().unwrap(), table.to_json().unwrap()] {
            let read = DataTable::<TxVoids>::import(file.as_bytes(), &TableOptions::new());
            assert_eq!(read.unwrap().value["A"], voids, "{file}");
        }
        let mut heap = Heap::new();
        let holder = heap.add(TxVoidHolder { voids: voids.clone() });
        heap.save_config(holder).unwrap();
        assert_eq!(config::fresh::<TxVoidHolder>(&mut heap).voids, voids);
    }
    assert_eq!(from_text::<Option<TxVoid>>("None").unwrap(), Some(TxVoid::None));
    assert_eq!(from_text::<Option<TxElement>>("(null)").unwrap(), None);
}

fn reload<New: Reflect>(old: &impl Reflect, format: Format) -> uobject::Result<New> {
    let saved = save_value(old, &format.into()).unwrap();
    load_value(&saved, &LoadOptions::new().strict()).map(|read| read.value)
}

#[track_caller]
fn becomes<New: Reflect + Debug + PartialEq>(old: impl Reflect, new: New) {
    for format in [Format::Binary, Format::Text] {
        assert_eq!(reload::<New>(&old, format).unwrap(), new, "{format:?}");
    }
    assert_eq!(from_text::<New>(&to_text(&old).unwrap()).unwrap(), new);
}

#[track_caller]
fn is_lost<New: Reflect + Debug>(old: impl Reflect) {
    for format in [Format::Binary, Format::Text] {
        reload::<New>(&old, format).unwrap_err();
    }
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxWrappedTag {
    #[uproperty]
    word: String,
}

/// Checks the change from `T` to `Option<T>`, and back.
#[track_caller]
fn wraps<T: Reflect + Clone + Debug + PartialEq>(value: T) {
    becomes(Some(value.clone()), value.clone());
    becomes(value.clone(), Some(value));
}

#[test]
fn an_option_is_added_or_taken_away() {
    let tag = TxWrappedTag { word: "a".into() };
    wraps(5);
    wraps(true);
    wraps("a".to_owned());
    wraps(Name::from("a"));
    wraps(Text::localized("ns", "key", "a"));
    wraps(TxVoid::Null);
    wraps(SoftObjectPtr::<TxIcon>::from("/Game/A.B"));
    wraps(burn(1, InstancedStruct::default()));
    wraps(tag.clone());
    wraps((1, 2));
    wraps(vec![1]);
    wraps(vec![1, 2]);
    wraps(vec![vec![1, 2]]);
    wraps(vec!["a".to_owned(), "b".to_owned()]);
    wraps(vec![tag.clone()]);
    wraps(vec![tag.clone(), tag]);
    wraps(BTreeMap::from([("k".to_owned(), 1)]));
    becomes(Some(Vec::<i32>::new()), Vec::<i32>::new());
    becomes(None::<SoftObjectPtr<TxIcon>>, SoftObjectPtr::<TxIcon>::null());
}

#[test]
fn what_cannot_convert_is_a_loss() {
    is_lost::<i32>(None::<i32>);
    is_lost::<i32>(vec![1, 2]);
    is_lost::<String>(None::<String>);
    is_lost::<String>(vec![1, 2]);
    is_lost::<String>(TxEffect { power: 1 });
    is_lost::<Text>(vec![Name::NONE; 2]);
    is_lost::<Option<String>>(vec![Name::NONE; 2]);
    is_lost::<SoftObjectPtr<TxIcon>>(vec![Name::NONE; 2]);
    assert_says(from_text::<String>(r#"("a","b")"#).unwrap_err(), &["one string", "quotes"]);
    let deep = format!("{}5{}", "(".repeat(2000), ")".repeat(2000));
    assert!(load_value::<String>(format!("Value={deep}").as_bytes(), &LoadOptions::new()).is_err());
}

#[ustruct(module = "Text")]
struct TxBefore {
    #[uproperty(default = Text::localized("ns", "key", "a"))]
    word: Text,
    #[uproperty(default = Some("(b)".to_owned()))]
    remark: Option<String>,
    #[uproperty(default = vec![1])]
    list: Vec<i32>,
    #[uproperty(default = Some(5))]
    count: Option<i32>,
    #[uproperty(default = vec![2, 1])]
    set: Vec<i32>,
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxAfter {
    #[uproperty]
    word: String,
    #[uproperty]
    remark: Name,
    #[uproperty]
    list: Option<Vec<i32>>,
    #[uproperty]
    count: i32,
    #[uproperty]
    set: BTreeSet<i32>,
}

#[test]
fn fields_convert_in_literals_and_tables() {
    let (word, remark) = ("a".into(), "(b)".into());
    let after = TxAfter { word, remark, list: Some(vec![1]), count: 5, set: [1, 2].into() };
    becomes(TxBefore::default(), after.clone());
    let table = DataTable::from_iter([("A", TxBefore::default())]);
    for file in [table.to_csv().unwrap(), table.to_json().unwrap()] {
        let read = DataTable::<TxAfter>::import(file.as_bytes(), &TableOptions::new()).unwrap();
        assert_eq!(read.value["A"], after, "{file}");
        assert_says(read.report, &["a text with an identity was converted"]);
    }
    // The lines of a list in object text.
    let read: TxAfter = from_text("(list(0)=1,set(0)=2,set(1)=1)").unwrap();
    assert_eq!((read.list, read.set), (after.list, after.set));
    // An accountant's minus five.
    assert!(DataTable::<TxAfter>::from_csv(b"Name,Count\nA,(5)\n").is_err());
}

#[test]
fn strings_that_look_like_other_literals_stay_as_they_are() {
    for word in ["()", r#"("a")"#, r#"INVTEXT("a")"#, r#""INVTEXT(\"a\")""#, "(aside)", " a"] {
        assert_eq!(from_text::<String>(&to_text(&word.to_owned()).unwrap()).unwrap(), word);
        let table = DataTable::from_iter([("A", TxWrappedTag { word: word.into() })]);
        for file in [table.to_csv().unwrap(), table.to_json().unwrap()] {
            let read = DataTable::import(file.as_bytes(), &TableOptions::new()).unwrap();
            assert!(read.value == table && read.report.is_empty(), "{file}");
        }
    }
    assert_eq!(from_text::<TxWrappedTag>("(Word=(an aside))").unwrap().word, "(an aside)");
}

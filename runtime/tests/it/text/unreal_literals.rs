//! Spellings of values that only Unreal and its tools write.

use std::collections::BTreeMap;

use uobject::from_text;
use uobject::reflect::type_of;

use super::*;

const MEMBER: &str = "4_0123456789ABCDEF0123456789ABCDEF";

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxDoor {
    #[uproperty(renamed_from = "span")]
    width: i32,
    #[uproperty]
    locked: bool,
    #[uproperty]
    blocked: bool,
}

#[test]
fn a_member_of_a_blueprint_struct_finds_its_field() {
    let door = TxDoor { width: 3, locked: true, blocked: false };
    for text in [
        format!("(Width_{MEMBER}=3,bLocked_{MEMBER}=True)"),
        format!("(Span_{MEMBER}=3,\"Loc ked\"=True)"),
    ] {
        assert_eq!(from_text::<TxDoor>(&text).unwrap(), door);
    }
    let json = format!(r#"{{"Width_{MEMBER}": 3, "bLocked": true}}"#);
    assert_eq!(uobject::from_json::<TxDoor>(&json).unwrap(), door);
    let csv = format!("Name,Width_{MEMBER},Locked_{MEMBER},Blocked\nA,3,True,False\n");
    assert_eq!(DataTable::<TxDoor>::from_csv(csv.as_bytes()).unwrap().value["A"], door);
}

#[test]
fn a_literal_none_of_whose_keys_match_is_an_error() {
    #[uenum(module = "Text")]
    #[derive(Debug)]
    enum TxSign {
        Blank,
        Painted { size: i32 },
    }

    assert_says(from_text::<TxDoor>("(X=1,Y=2)").unwrap_err(), &["(X=1,Y=2)", "`width`"]);
    assert_says(from_text::<Vec<TxDoor>>("((),(Width_4=1))").unwrap_err(), &["`[1]`", "no field"]);
    assert_says(from_text::<InstancedStruct>("TxDoor(X=1)").unwrap_err(), &["no field"]);
    assert_says(from_text::<TxSign>("Painted(X=1)").unwrap_err(), &["no field", "`size`"]);
}

#[test]
fn nothing_between_commas_is_a_default_element() {
    assert_eq!(from_text::<Vec<i32>>("(1,,3)").unwrap(), [1, 0, 3]);
    assert_eq!(from_text::<[bool; 3]>("(, ,True)").unwrap(), [false, false, true]);
    let doors = from_text::<Vec<TxDoor>>("(,(Width=1,,Locked=True))").unwrap();
    assert_eq!((&doors[0], doors[1].locked), (&TxDoor::default(), true));
}

#[test]
fn a_path_with_no_object_name_means_the_main_asset() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Icons/Flask").unwrap();
    let icon = heap.add_asset(package, "Flask", TxIcon::default()).unwrap();
    let import = |text, ty| heap.import_text(text, ty).unwrap().value;
    for text in ["TxIcon'/Game/Icons/Flask'", "/Game/Icons/Flask"] {
        assert_eq!(import(text, type_of::<ObjectPtr<TxIcon>>()), Value::new(icon));
    }
    let any = type_of::<ObjectPtr<Object>>();
    assert_eq!(
        import("TxIcon'/Game/Icons/Flask'", any),
        Value::new::<ObjectPtr<Object>>(icon.upcast())
    );
    let written = heap.export_text(&package).unwrap();
    assert_eq!(import(&written, any), Value::new::<ObjectPtr<Object>>(package.upcast()));
    let soft = from_text::<SoftObjectPtr<TxIcon>>("TxIcon'/Game/Icons/Flask'").unwrap();
    assert_eq!(soft.path(), "/Game/Icons/Flask.Flask");
}

#[test]
fn generated_texts_become_plain() {
    let options = "SetAlwaysSign(true).SetUseGrouping(false).SetMinimumFractionalDigits(1)\
                   .SetMaximumFractionalDigits(2).SetRoundingMode(ERoundingMode::ToZero)";
    let custom = format!(r#"NUMBER_CUSTOM(1234.509f, {options}, "")"#);
    for (recipe, plain) in [
        (r#"NUMBER(-1234567, "")"#, "-1,234,567"),
        (r#"NUMBER_UNGROUPED(1234.500000f, "en")"#, "1234.5"),
        (&custom, "+1234.5"),
        (r#"PERCENT(0.250000f, "")"#, "25%"),
        (r#"PERCENT_GROUPED(0.00125, "")"#, "0.125%"),
        (r#"CURRENCY(-123450, "USD", "")"#, "-$1,234.50"),
        (r#"CURRENCY(5, "CHF", "")"#, "CHF 0.05"),
        (r#"CURRENCY(500, "JPY", "")"#, "¥500"),
        (r#"DATE_LOCAL(951782400, EDateTimeStyle::Short, "")"#, "2000-02-29"),
        (r#"TIME_UTC(3661, EDateTimeStyle::Default, "", "")"#, "01:01:01 UTC"),
        (r#"DATETIME_CUSTOM_LOCAL(-1, "%Y", "")"#, "1969-12-31 23:59:59"),
        (r#"TOUPPER(INVTEXT("é"))"#, "É"),
        (r#"FORMAT_NAMED("`{A`} {A} {B}", "A", 0.500000f)"#, "{A} 0.5 {B}"),
        (r#"FORMAT_ORDERED("{0}|plural(one=a cat,other=\"{0} cats\")", 2u)"#, "2 cats"),
        (r#"FORMAT_ORDERED("{0}{0}|ordinal(one=st,two=nd,other=th)", 22)"#, "22nd"),
        (r#"FORMAT_ORDERED("{0}|gender(He, She) won", ETextGender::Feminine)"#, "She won"),
        (r#"FORMAT_ORDERED("{0} off", LOCGEN_PERCENT(0.1, ""))"#, "10% off"),
    ] {
        assert_eq!(from_text::<Text>(&format!("LOCGEN_{recipe}")).unwrap(), Text::from(plain));
    }
    assert!(from_text::<Text>(r#"LOCGEN_PERCENT(half, "")"#).is_err());
}

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct TxTag {
    #[uproperty]
    tag_name: String,
}

#[ustruct(module = "Text")]
#[derive(Debug)]
struct TxKeyed {
    #[uproperty]
    tags: BTreeMap<TxTag, i32>,
    #[uproperty]
    flags: BTreeMap<bool, i32>,
    #[uproperty]
    elements: BTreeMap<TxElement, i32>,
    #[uproperty]
    icons: std::collections::HashMap<ObjectPtr<TxIcon>, i32>,
    #[uproperty]
    classes: std::collections::HashMap<SubclassOf<DataAsset>, i32>,
    #[uproperty]
    words: BTreeMap<String, i32>,
    #[uproperty]
    soft: Vec<SoftObjectPtr<TxIcon>>,
}

fn keyed(heap: &mut Heap, fields: &str) -> uobject::Result<TxKeyed> {
    let json = format!(r#"[{{"Name": "A", {fields}}}]"#);
    let table = heap.import_table::<TxKeyed>(json.as_bytes(), &TableOptions::new())?;
    Ok(table.value["A"].clone())
}

#[test]
fn the_keys_of_a_json_map_are_literals() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Icons").unwrap();
    let icon = heap.add_asset(package, "Flask", TxIcon::default()).unwrap();
    let fields = r#""Tags": {"(TagName=\"A.B\")": 1, "A.C": 2}, "Flags": {"True": 3},
        "Elements": {"Ice (cold)": 4, "ETxElement::Fire": 5}, "Words": {" (\"a\")": 8},
        "Icons": {"/Script/Text.TxIcon'/Game/Icons.Flask'": 6},
        "Classes": {"/Script/CoreUObject.Class'/Script/Text.TxIcon'": 7}"#;
    let row = keyed(&mut heap, fields).unwrap();
    let tag = |name: &str| TxTag { tag_name: name.into() };
    assert_eq!(row.tags, [(tag("A.B"), 1), (tag("A.C"), 2)].into());
    assert_eq!(row.elements, [(TxElement::Frost, 4), (TxElement::Fire, 5)].into());
    assert_eq!((row.flags[&true], row.icons[&icon], row.words[" (\"a\")"]), (3, 6, 8));
    assert_eq!(row.classes[&SubclassOf::of::<TxIcon>()], 7);
    assert_says(keyed(&mut heap, r#""Flags": {"Maybe": 1}"#).unwrap_err(), &["[Maybe]"]);
}

#[test]
fn a_soft_reference_may_be_given_field_by_field() {
    let fields = r#""Soft": [
        {"AssetPath": {"PackageName": "/Game/A", "AssetName": "B"}, "SubPathString": ""},
        {"assetPathName": "/Game/A.B", "subPathString": "C"},
        {"AssetPath": {"PackageName": "None", "AssetName": "None"}, "SubPathString": ""}]"#;
    let literal = r#"((AssetPath=(PackageName="/Game/A",AssetName="B"),SubPathString=""),
        (AssetPath="/Game/A.B",SubPathString="C"),(AssetPathName=None))"#;
    let expected = ["/Game/A.B".into(), "/Game/A.B:C".into(), SoftObjectPtr::default()];
    assert_eq!(keyed(&mut Heap::new(), fields).unwrap().soft, expected);
    assert_eq!(from_text::<Vec<SoftObjectPtr<TxIcon>>>(literal).unwrap(), expected);
    assert!(from_text::<SoftObjectPtr<TxIcon>>("(AssetPath=/Game/A.B,Other=1)").is_err());
}

#[cfg(feature = "uuid")]
#[test]
fn a_guid_may_be_given_field_by_field() {
    #[ustruct(module = "Text")]
    #[derive(Debug)]
    struct TxMarked {
        #[uproperty]
        id: uuid::Uuid,
    }

    let id = uuid::Uuid::from_u128(0x0000_0001_FFFF_FFFE_0000_0003_0000_0004);
    for file in [
        r#"[{"Name": "A", "Id": {"A": 1, "B": -2, "C": 3, "D": 4}}]"#,
        r#"[{"Name": "A", "Id": "(A=1,B=4294967294,C=3,D=4)"}]"#,
        "Name,Id\nA,\"(A=1,B=-2,C=3,D=4)\"\n",
    ] {
        let table = DataTable::<TxMarked>::import(file.as_bytes(), &TableOptions::new()).unwrap();
        assert_eq!(table.value["A"].id, id);
    }
    assert_eq!(from_text::<Option<uuid::Uuid>>("(A=1,B=-2,C=3,D=4)").unwrap(), Some(id));
    assert!(from_text::<uuid::Uuid>("(A=4294967296,B=0,C=0,D=0)").is_err());
}

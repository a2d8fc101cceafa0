use std::collections::{BTreeMap, HashSet};

use uobject::prelude::*;
use uobject::serial::Serde;

#[uenum(module = "Assets")]
#[derive(Debug, PartialEq)]
enum Binder {
    Loose,
    Clipped(u8),
    Sewn(u8, String),
    Boxed { depth: f32 },
}

#[ustruct(module = "Assets")]
#[derive(Debug, PartialEq)]
struct Shelfmark(#[uproperty] u16);

#[ustruct(module = "Assets")]
#[derive(Debug, PartialEq)]
struct Record {
    #[uproperty]
    tag: Name,
}

#[ustruct(module = "Assets", extends = Record)]
#[derive(Debug, PartialEq)]
struct Catalogue {
    #[uproperty]
    titles: Vec<Text>,
    #[uproperty(default = Some(Box::new(3)))]
    copies: Option<Box<u8>>,
    #[uproperty]
    binders: Vec<Binder>,
    #[uproperty]
    marks: BTreeMap<String, Shelfmark>,
    #[uproperty]
    years: HashSet<i64>,
    #[uproperty]
    size: ([u8; 2], char, bool),
    #[uproperty]
    extra: InstancedStruct<Record>,
    #[uproperty]
    packed: InstancedStructContainer,
    #[uproperty]
    class: SubclassOf<Object>,
    #[uproperty]
    soft: SoftObjectPtr<Object>,
    #[uproperty]
    owner: ObjectPtr<Object>,
    #[uproperty(transient)]
    hits: u32,
}

fn catalogue() -> Catalogue {
    Catalogue {
        base: Record { tag: "Maps".into() },
        titles: vec![
            "Plain".into(),
            "INVTEXT(\"no\")".into(),
            "\"".into(),
            Text::localized("n", "k", "Source"),
        ],
        copies: None,
        binders: vec![
            Binder::Loose,
            Binder::Clipped(1),
            Binder::Sewn(2, "x".into()),
            Binder::Boxed { depth: 0.5 },
        ],
        marks: [("a".into(), Shelfmark(7))].into(),
        years: [-300, 1492].into(),
        size: ([1, 2], 'x', true),
        extra: InstancedStruct::new(Record { tag: "Inner".into() }),
        packed: [InstancedStruct::untyped(Shelfmark(9))].into_iter().collect(),
        class: SubclassOf::of::<Actor>(),
        soft: "/Game/A.B".into(),
        ..Catalogue::default()
    }
}

#[test]
fn reflected_values_round_trip_through_ron_and_toml() {
    let value = Serde(Catalogue { hits: 5, ..catalogue() });
    let text = ron::to_string(&value).unwrap();
    assert!(text.contains(r#"binders:[Loose,Clipped(1),Sewn(2,"x"),Boxed(depth:0.5)]"#), "{text}");
    assert_eq!(ron::from_str::<Serde<Catalogue>>(&text).unwrap().0, catalogue());
    let text = toml::to_string(&value).unwrap();
    assert!(text.starts_with("tag = \"Maps\"\n"), "{text}");
    assert_eq!(toml::from_str::<Serde<Catalogue>>(&text).unwrap().0, catalogue());
}

#[test]
fn mistakes_are_errors_with_a_cure() {
    for (text, cure) in [
        ("titels = []", "did you mean `titles`?"),
        ("binders = ['Lose']", "did you mean `Loose`?"),
        ("copies = 300", "300"),
        ("extra = { '/Script/Assets.Shelfmark' = 1 }", "is not a `Record`"),
    ] {
        let error = toml::from_str::<Serde<Catalogue>>(text).unwrap_err();
        assert!(error.to_string().contains(cure), "{error}");
    }
    let owner = Heap::new().add(Object::default());
    let error = ron::to_string(&Serde(Catalogue { owner, ..catalogue() })).unwrap_err();
    assert!(error.to_string().contains("SoftObjectPtr"), "{error}");
}

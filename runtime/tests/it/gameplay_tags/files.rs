//! Tags in files: Unreal's forms, and redirects.

use uobject::serial::{NoteKind, Redirects, load_value, save_value};
use uobject::{from_json, from_text, to_json, to_text};

use super::*;

const FORMATS: [Format; 3] = [Format::Binary, Format::Json, Format::Text];
const TABLES: [TableFormat; 4] =
    [TableFormat::Csv, TableFormat::Json, TableFormat::UnrealCsv, TableFormat::UnrealJson];

fn table(row: TgSpell) -> DataTable<TgSpell> {
    DataTable::from_iter([(Name::from("Row"), row)])
}

#[test]
fn json_has_strings_and_text_has_unreals_structs() {
    let tags = GameplayTagContainer::from(["B", "A.C"]);
    assert_eq!(to_json(&tags).unwrap().replace(char::is_whitespace, ""), r#"["A.C","B"]"#);
    assert_eq!(to_text(&GameplayTag::new("A.C")).unwrap(), r#"(TagName="A.C")"#);
    assert_eq!(to_text(&tags).unwrap(), r#"(GameplayTags=((TagName="A.C"),(TagName="B")))"#);
    let csv = table(spell("A")).export(TableFormat::UnrealCsv).unwrap();
    assert!(csv.contains("QueryTokenStream=(0,1,5,2,1,2,0,1,3,1,0)"), "{csv}");
}

#[test]
fn each_way_of_writing_them_reads() {
    for text in ["A.B", "\"A.B\"", "(TagName=\"A.B\")", "( TagName = A.B )", "(tag_name=\"a.b\")"] {
        assert_eq!(from_text::<GameplayTag>(text).unwrap(), "A.B", "{text}");
        assert_eq!(from_text::<Option<GameplayTag>>(text).unwrap(), Some("A.B".into()), "{text}");
        for list in
            [format!("({text})"), format!("(GameplayTags=({text}),ParentTags=((TagName=\"A\")))")]
        {
            assert_eq!(from_text::<GameplayTagContainer>(&list).unwrap(), ["A.B"].into(), "{list}");
        }
    }
    for text in ["()", "None", "(TagName=\"\")", "(TagName=\"None\")", "(TagName=)"] {
        assert!(from_text::<GameplayTag>(text).unwrap().is_none(), "{text}");
    }
    for text in ["()", "(GameplayTags=)", "(GameplayTags=,ParentTags=)", "(GameplayTags=())"] {
        assert!(from_text::<GameplayTagContainer>(text).unwrap().is_empty(), "{text}");
    }
    for text in ["(Tag=\"A\")", "(\"A\",\"B\")", "(TagName=\"A\",More=1)"] {
        assert!(from_text::<GameplayTag>(text).is_err(), "{text}");
    }
    let json = r#"[{"Name": "Row", "Kind": {"TagName": "A"}, "Resists": {"(TagName=\"A\")": 5},
        "Grants": {"GameplayTags": [{"TagName": "A"}, {"TagName": "State.Wet"}], "ParentTags": [{"TagName": "State"}]},
        "Needs": {"TokenStreamVersion": 0, "TagDictionary": [{"TagName": "A"}, {"TagName": "State"}],
                  "QueryTokenStream": [0, 1, 5, 2, 1, 2, 0, 1, 3, 1, 0], "UserDescription": "", "AutoDescription": "x"},
        "Combo": [{"TagName": "A"}], "Counter": {"TagName": "A"}, "Blocks": "(GameplayTags=((TagName=\"A\")))"}]"#;
    let read = DataTable::<TgSpell>::from_json(json.as_bytes()).unwrap();
    assert_eq!(
        (read.value, read.report.to_string()),
        (table(spell("A")), Report::default().to_string())
    );
}

#[test]
fn a_query_of_unreals_is_decoded_or_refused() {
    let read = |tags: &str, tokens: &str| {
        from_text::<GameplayTagQuery>(&format!(
            "(TokenStreamVersion=0,TagDictionary={tags},QueryTokenStream={tokens},UserDescription=\"\")"
        ))
    };
    assert_eq!(read("", "").unwrap(), GameplayTagQuery::Empty);
    assert!(read("", "(0,1,6,1,1,0)").unwrap().matches(&GameplayTagContainer::new()));
    assert_eq!(read("(A,B)", "(0,1,2,1,1)").unwrap(), GameplayTagQuery::AllTags(["B"].into()));
    let deep = format!("(0,1,{}1,0)", "4,1,".repeat(100_000));
    for tokens in [
        "(0,1,2,1,2)",
        "(0,1,2,2,0)",
        "(0,1,9,0)",
        "(1,1,2,0)",
        "(0,1,2,0,0)",
        "(0,1,2,300,0)",
        &deep,
    ] {
        assert!(read("(A,B)", tokens).is_err(), "{tokens:.20}");
    }
    assert!(read("(A..,B)", "(0,1,2,1,0)").is_err());
}

#[test]
fn redirects_apply_in_every_format_and_place() {
    let (mut heap, _) = configured(RENAME, "");
    let empty = TgSpell {
        counter: Some(GameplayTag::NONE),
        combo: vec![GameplayTag::NONE],
        blocks: Some(GameplayTagContainer::new()),
        ..TgSpell::default()
    };
    for (old, new) in [
        (spell("Old.Fire"), spell("Damage.Fire")),
        (spell("Old.Fire.Blue"), spell("Old.Fire.Blue")),
        (empty.clone(), empty),
    ] {
        let mut before = Heap::new();
        let mage = before.add(TgMage { spell: old.clone(), ..TgMage::default() });
        for format in FORMATS {
            let loaded = heap.load::<TgMage>(&before.save(mage, format).unwrap()).unwrap();
            assert_eq!(heap[loaded.root].spell, new, "{format:?}");
            assert!(
                loaded.report.iter().all(|note| note.kind() == NoteKind::Renamed),
                "{}",
                loaded.report
            );
            assert_eq!(loaded.report.is_empty(), old == new);
        }
        for format in TABLES {
            let text = table(old.clone()).export(format).unwrap();
            let read = heap.import_table(text.as_bytes(), &TableOptions::new().strict());
            assert_eq!(read.unwrap().value, table(new.clone()), "{text}");
        }
    }
}

#[test]
fn redirects_apply_to_a_save_game_and_to_config() {
    let (mut heap, _) = configured("", "");
    let world = heap.add(World::default());
    let mage = world.spawn_actor::<TgMage>(&mut heap).unwrap();
    heap[mage].spell = spell("Old.Fire");
    let slot = heap.save_with(world, &SaveOptions::new(Format::Binary).save_game()).unwrap();

    let game = "Element=\"(TagName=\\\"Old.Fire\\\")\" ; hot\n\
        State=(GameplayTags=((TagName=\"A\"),(TagName=\"Mid.Fire\")))\n+State=(TagName=\"B\")\n-State=A\n\
        Order=(TagName=\"Z\")\nOrder=Old.Fire ; last\n";
    let (mut heap, _) = configured(RENAME, game);
    let world = heap.add(World::default());
    heap.load_with::<World>(&slot, &LoadOptions::new().existing(world).strict()).unwrap();
    let mage = &heap[world.actors_of::<TgMage>(&heap)[0]];
    assert_eq!((&mage.spell, mage.element), (&spell("Damage.Fire"), "Damage.Fire".into()));
    assert_eq!(mage.state, ["B", "Damage.Fire"].into());
    assert_eq!(mage.order, ["Z", "Damage.Fire"]);
}

#[test]
fn tags_that_merge_or_go_are_no_loss_to_a_container_but_are_to_a_map() {
    let mut redirects = Redirects::new();
    redirects.add_tag("A", "B").add_tag("Gone", "");
    let options = LoadOptions::new().redirects(redirects).strict();
    for format in FORMATS.map(SaveOptions::new) {
        let bytes =
            save_value(&GameplayTagContainer::from(["A", "B", "Gone", "Z"]), &format).unwrap();
        assert_eq!(
            load_value::<GameplayTagContainer>(&bytes, &options).unwrap().value,
            ["B", "Z"].into()
        );
        let map = BTreeMap::from([(GameplayTag::new("A"), 1), (GameplayTag::new("B"), 2)]);
        let error =
            load_value::<BTreeMap<GameplayTag, i32>>(&save_value(&map, &format).unwrap(), &options);
        assert!(error.unwrap_err().to_string().contains("an earlier key is equal"));
    }
    assert_eq!(from_json::<GameplayTag>("\"A\"").unwrap(), "A");
}

#[ustruct(module = "Tags")]
struct TgLabel(Name);

#[test]
fn a_name_or_a_newtype_of_one_loads_as_a_tag() {
    for format in FORMATS.map(SaveOptions::new) {
        let name = Name::from("A.B");
        for bytes in [save_value(&name, &format), save_value(&TgLabel(name), &format)] {
            let loaded = load_value::<GameplayTag>(&bytes.unwrap(), &LoadOptions::new().strict());
            assert_eq!(loaded.unwrap().value, "A.B");
        }
    }
}

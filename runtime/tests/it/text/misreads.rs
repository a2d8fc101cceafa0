//! Input that could be taken for something else, or lost without a word.

use uobject::serial::load_value;
use uobject::{from_bytes, from_json, from_text, to_bytes, to_json};

use super::*;

#[ustruct(module = "Text")]
#[derive(Debug, PartialEq)]
struct TxPane {
    #[uproperty]
    width: i32,
    #[uproperty]
    max_speed: i32,
    #[uproperty]
    mp: i32,
    #[uproperty]
    slot2: i32,
    #[uproperty]
    levels: Vec<i32>,
    #[uproperty]
    kind: SubclassOf<Object>,
}

#[ustruct(module = "Text")]
struct TxMisspeltPane {
    #[uproperty]
    widht: i32,
    #[uproperty]
    mp: i32,
}

#[ustruct(module = "Text")]
struct TxEarlierPane {
    #[uproperty]
    width: i32,
    #[uproperty]
    speed: i32,
    #[uproperty]
    min_speed: i32,
    #[uproperty]
    hp: i32,
    #[uproperty]
    slot1: i32,
}

#[ustruct(module = "Text")]
struct TxNamedKind {
    #[uproperty]
    kind: String,
}

#[ustruct(module = "Text", version = 1)]
#[derive(Debug)]
struct TxVersionedKind {
    #[uproperty]
    kind: SubclassOf<Object>,
}

#[uenum(module = "Text")]
#[derive(Debug, Default)]
enum TxOutline {
    #[default]
    Dot,
    Ring {
        radius: i32,
    },
}

#[ustruct(module = "Text")]
#[derive(Debug)]
struct TxPaneRow {
    #[uproperty]
    pane: TxPane,
    #[uproperty]
    panes: Vec<TxPane>,
    #[uproperty]
    any: InstancedStruct,
    #[uproperty]
    outline: TxOutline,
}

#[uclass(module = "Text")]
struct TxStairs {
    #[uproperty]
    levels: Vec<i32>,
}

#[test]
fn a_reader_with_no_report_refuses_a_misspelt_key() {
    let saved = vec![TxMisspeltPane { widht: 3, mp: 1 }];
    let json = to_json(&saved).unwrap();
    for read in [
        from_json::<Vec<TxPane>>(&json),
        from_json(r#"[{"widht": 3}]"#),
        from_text("((widht=3,mp=1))"),
    ] {
        let error = read.unwrap_err();
        assert_eq!(error.property_path(), Some("[0].widht"), "{error}");
        assert!(error.message().contains("`width` is left out"), "{error}");
    }
    // Nobody types binary, so there it is a field that was removed.
    assert_eq!(from_bytes::<Vec<TxPane>>(&to_bytes(&saved).unwrap()).unwrap()[0].mp, 1);
    assert_eq!(
        load_value::<Vec<TxPane>>(json.as_bytes(), &LoadOptions::new()).unwrap().value[0].mp,
        1
    );
    assert_eq!(from_json::<TxPane>(r#"{"width": 2, "widht": 3}"#).unwrap().width, 2);
}

#[test]
fn a_save_outlives_fields_that_are_merely_like_new_ones() {
    let saved = TxEarlierPane { width: 5, ..Default::default() };
    let expected = TxPane { width: 5, ..Default::default() };
    assert_eq!(from_bytes::<TxPane>(&to_bytes(&saved).unwrap()).unwrap(), expected);
    assert_eq!(from_json::<TxPane>(&to_json(&saved).unwrap()).unwrap(), expected);
}

#[test]
fn a_reader_with_no_report_refuses_an_unknown_class() {
    let saved = TxNamedKind { kind: "/Script/Text.TxGone".into() };
    let (bytes, json) = (to_bytes(&saved).unwrap(), to_json(&saved).unwrap());
    for error in [
        from_bytes::<TxPane>(&bytes).unwrap_err(),
        from_json::<TxPane>(&json).unwrap_err(),
        from_json::<TxVersionedKind>(&json).unwrap_err(),
        from_text::<TxPane>("(Kind=/Script/Text.TxGone)").unwrap_err(),
    ] {
        assert!(error.property_path().unwrap().eq_ignore_ascii_case("kind"), "{error}");
        assert!(error.message().contains("TxGone"), "{error}");
    }
    let report = load_value::<TxPane>(&bytes, &LoadOptions::new()).unwrap().report;
    assert_eq!(report.losses().next().unwrap().kind(), NoteKind::UnknownType);
}

#[test]
fn a_json_table_refuses_a_struct_with_no_known_key() {
    let read = |cell: &str| {
        DataTable::<TxPaneRow>::from_json(format!(r#"[{{"Name": "A", {cell}}}]"#).as_bytes())
    };
    for cell in [
        r#""pane": {"KEY": 1}"#,
        r#""panes": [{"KEY": 1}]"#,
        r#""any": {"_structType": "/Script/Text.TxPane", "KEY": 1}"#,
        r#""outline": {"Ring": {"KEY": 1}}"#,
    ] {
        let error = read(&cell.replace("KEY", "other")).map(drop).unwrap_err().to_string();
        assert!(error.contains(r#"no field of `{"#) && error.contains("other"), "{error}");
        read(&cell.replace("KEY", if cell.contains("Ring") { "radius" } else { "width" })).unwrap();
    }
    read(r#""pane": {}"#).unwrap();
}

#[test]
fn the_elements_of_a_list_may_spell_its_name_differently() {
    let text = "Begin Object Class=/Script/Text.TxStairs Name=\"A\"\nLevels(0)=4\nLevels(1)=5\n\
                levels(2)=6\nEnd Object\n";
    let mut heap = Heap::new();
    let loaded = heap.load_with::<TxStairs>(text.as_bytes(), &LoadOptions::new().strict()).unwrap();
    assert_eq!(heap[loaded.root].levels, [4, 5, 6]);
    assert_eq!(from_text::<TxPane>("(Levels=(4,5),levels[2]=6)").unwrap().levels, [4, 5, 6]);
    assert!(from_text::<TxPane>("(Levels[0]=4,levels[0]=6)").is_err());
}

#[uclass(module = "Text", config = Game)]
struct TxLowerSettings {
    #[uproperty(global_config)]
    lower: i32,
}

#[uclass(module = "Text", extends = TxLowerSettings, config = Input)]
struct TxUpperSettings {
    #[uproperty(config)]
    upper: i32,
}

#[test]
fn a_config_save_that_fails_in_one_file_changes_no_other() {
    for names in [["UserGame.ini", "UserInput.ini"], ["UserInput.ini", "UserGame.ini"]] {
        let folder = tempfile::tempdir().unwrap();
        let [locked, free] = names.map(|name| folder.path().join(name));
        [&locked, &free].iter().for_each(|path| std::fs::write(path, "; Mine\n").unwrap());
        let writable = std::fs::metadata(&locked).unwrap().permissions();
        let mut read_only = writable.clone();
        read_only.set_readonly(true);
        std::fs::set_permissions(&locked, read_only).unwrap();

        let mut heap = Heap::new();
        heap.load_config(Config::open(folder.path()).unwrap()).unwrap();
        let settings = heap.new_object::<TxUpperSettings>(heap.transient());
        (heap[settings].lower, heap[settings].upper) = (1, 2);
        heap.save_config(settings).unwrap_err();
        assert_eq!(std::fs::read_to_string(&free).unwrap(), "; Mine\n");

        std::fs::set_permissions(&locked, writable).unwrap();
        heap.save_config(settings).unwrap();
        assert!([locked, free].iter().all(|it| std::fs::read_to_string(it).unwrap().contains('=')));
    }
}

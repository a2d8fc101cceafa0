//! The declared tags, and the edits and imports that keep to them.

use uobject::serial::NoteKind;

use super::*;

const ELEMENTS: &str = "+GameplayTagList=(Tag=\"Element.Fire.Blue\",DevComment=\"Hotter\")\n\
    +GameplayTagList=(Tag=\"Element.Ice\",DevComment=\"\")\n+GameplayTagList=(Tag=\"State.Wet\")\n";

fn names(tags: impl IntoIterator<Item = GameplayTag>) -> String {
    Vec::from_iter(tags.into_iter().map(GameplayTag::as_str)).join(" ")
}

#[test]
fn config_declares_tags_in_place_of_the_last_config() {
    let (mut heap, report) =
        configured(&format!("ImportTagsFromConfig=True\nFastReplication=True\n{ELEMENTS}"), "");
    assert!(report.iter().map(|note| note.kind()).eq([NoteKind::UnknownProperty]), "{report}");
    GameplayTagList::of_mut(&mut heap).declare("Mod".into(), "");
    let list = GameplayTagList::of(&heap);
    assert_eq!(
        names(list.iter()),
        "Element Element.Fire Element.Fire.Blue Element.Ice Mod State State.Wet"
    );
    assert_eq!(list.comment("element.fire.blue".into()), Some("Hotter"));

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("Tags")).unwrap();
    let write = |file: &str, section: &str, lines: &str| {
        std::fs::write(
            folder.path().join(file),
            format!("[/Script/GameplayTags.{section}]\n{lines}"),
        )
        .unwrap();
    };
    write(
        "DefaultGameplayTags.ini",
        "GameplayTagsSettings",
        "+GameplayTagList=(Tag=\"A\")\n+GameplayTagList=(Tag=\"B\")",
    );
    write("UserGameplayTags.ini", "GameplayTagsSettings", "-GameplayTagList=(Tag=\"A\")");
    write(
        "Tags/Game.ini",
        "GameplayTagsList",
        "GameplayTagList=(Tag=\"C\")\nGameplayTagList=(Tag=\"D\")",
    );
    assert!(heap.load_config(Config::open(folder.path()).unwrap()).unwrap().is_empty());
    assert_eq!(names(GameplayTagList::of(&heap).iter()), "B C D Mod");

    write(
        "Tags/Game.ini",
        "GameplayTagsList",
        "GameplayTagList=(Tag=\"E\")\nGameplayTagList=(Tag=\"F.\")\nGameplayTagRedirects=(OldTagName=\"B\")",
    );
    let error = heap.load_config(Config::open(folder.path()).unwrap()).unwrap_err();
    assert!(error.faults().len() == 2 && error.to_string().contains("line 3"), "{error}");
    assert_eq!(names(GameplayTagList::of(&heap).iter()), "B C D Mod");
}

#[test]
fn edits_and_tables_keep_to_the_list_and_loads_keep_any_tag() {
    let mut before = Heap::new();
    let mage = before.add(TgMage::default());
    before.edit_property(mage, "spell.kind", "Modded").unwrap();
    before[mage].state = ["Modded"].into();

    let (mut heap, _) = configured(ELEMENTS, "");
    let mage = heap.load::<TgMage>(&before.save(mage, Format::Json).unwrap()).unwrap().root;
    assert_eq!(heap[mage].spell.kind, "Modded");
    let field = heap.field(mage, "element").unwrap();
    assert_eq!(
        field.options(&mut heap).unwrap().join(" "),
        "None Element Element.Fire Element.Fire.Blue Element.Ice"
    );
    for (tag, words) in
        [("Element.Ise", "did you mean `Element.Ice`"), ("State.Wet", "under `Element`")]
    {
        let error = heap.edit_property(mage, "element", tag).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    heap.edit_property(mage, "element", "Element.Fire").unwrap();
    assert!(heap.edit_property(mage, "state", GameplayTagContainer::from(["Typo"])).is_err());
    heap.edit_property(mage, "state", GameplayTagContainer::from(["Modded", "State.Wet"])).unwrap();
    let same_kind =
        TgSpell { kind: "Modded".into(), combo: vec!["State".into()], ..TgSpell::default() };
    heap.edit_property(mage, "spell", same_kind).unwrap();

    let import = |heap: &mut Heap, cell: &str| {
        let csv = format!("Name,Grants\nRow,\"{cell}\"\n");
        heap.import_table::<TgSpell>(csv.as_bytes(), &TableOptions::new().ignore_missing_columns())
    };
    import(&mut heap, "(State.Wet,Element)").unwrap();
    let error = import(&mut heap, "(State.Wett)").unwrap_err().to_string();
    assert!(
        error.contains("column `Grants`") && error.contains("did you mean `State.Wet`"),
        "{error}"
    );
}

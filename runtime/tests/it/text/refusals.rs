//! What typed text is refused for, where text that the library wrote is not.

use uobject::from_text;
use uobject::serial::load_value;

use super::*;

#[uenum]
#[derive(Debug, PartialEq)]
enum RefusalOre {
    Iron,
    Gold,
}

#[ustruct]
#[derive(Debug, PartialEq)]
struct RefusalBox {
    #[uproperty]
    width: i32,
    #[uproperty(meta(clamp_min = 0))]
    depth: i32,
}

#[uclass(module = "Refusals")]
struct RefusalLid {
    #[uproperty(edit_anywhere, meta(clamp_max = 90))]
    angle: i32,
}

#[uclass(module = "Refusals", config = Game)]
struct RefusalChest {
    #[uproperty(config, edit_anywhere, default = 5, meta(clamp_min = 1))]
    slots: i32,
    #[uproperty(config)]
    ores: Vec<RefusalOre>,
    #[uproperty(config)]
    trim: RefusalOre,
    #[uproperty]
    boxes: Vec<RefusalBox>,
    #[uproperty]
    icon: SoftObjectPtr<Object>,
    #[uproperty(no_clear, instanced)]
    lid: ObjectPtr<RefusalLid>,
}

#[test]
fn a_typo_in_a_literal_is_no_removed_field() {
    let error = from_text::<Vec<RefusalBox>>("((Widht=5,Depth=2))").unwrap_err();
    assert_eq!(error.property_path(), Some("[0].Widht"));
    assert_says(error, &["`width` is left out", "load_value"]);
    let loaded = load_value::<RefusalBox>(b"(Widht=5,Depth=2)", &LoadOptions::new()).unwrap();
    assert_eq!((loaded.value.depth, loaded.report.losses().count()), (2, 1));

    let read = |text| from_text::<RefusalBox>(text).unwrap();
    assert_eq!(read("(Colour=5,Depth=2)"), RefusalBox { width: 0, depth: 2 });
    assert_eq!(read("(Widths=(5),Width=1)"), RefusalBox { width: 1, depth: 0 });
    assert_eq!(read("Value=(widths=(5),depth=2)"), RefusalBox { width: 0, depth: 2 });
}

#[test]
fn a_paste_of_typed_text_obeys_the_rules() {
    let mut heap = Heap::new();
    let text =
        |line: &str| format!("Begin Object Class=RefusalChest Name=Chest\n{line}\nEnd Object");
    let lid =
        |angle| format!("Begin Object Class=RefusalLid Name=L\nAngle={angle}\nEnd Object\nLid=L");
    for (line, path, cause) in [
        ("Slots=0", "slots", "clamp_min"),
        ("Boxes(1)=(Depth=-1)", "boxes[1].depth", "clamp_min"),
        ("Icon=Flask", "icon", "not a path"),
        (&lid(91), "angle", "clamp_max"),
    ] {
        let error = heap.paste_objects(text(line).as_bytes(), &LoadOptions::new()).unwrap_err();
        assert_eq!(error.property_path(), Some(path));
        assert_says(error, &["line ", cause]);
        assert!(heap.find::<Object>("/Engine/Transient.Chest").is_none());
    }

    // What the text leaves alone is not checked, and a target in the same text counts as found.
    let good = lid(90);
    for line in ["Slots=1", &good] {
        heap.paste_objects(text(line).as_bytes(), &LoadOptions::new()).unwrap();
    }
    assert!(heap.find::<Object>("/Engine/Transient.Chest").is_some());

    let chest = heap.add(RefusalChest { slots: 0, ..RefusalChest::default() });
    let copy = heap.copy_objects(&[chest.into()]).unwrap();
    let pasted = heap.paste_objects(copy.as_bytes(), &LoadOptions::new()).unwrap().value[0];
    assert_eq!(heap[heap.cast::<RefusalChest>(pasted).unwrap()].slots, 0);
}

fn config_of(default: &str, user: &str) -> Config {
    let mut config = Config::new();
    for (layer, lines) in [(ConfigLayer::Default, default), (ConfigLayer::User, user)] {
        config.add(layer, "Game", format!("[/Script/Refusals.RefusalChest]\n{lines}")).unwrap();
    }
    config
}

#[test]
fn a_saved_config_outlives_a_variant() {
    let saved = "!ores=ClearArray // $version=0\n+ores=Iron // $version=0\n\
                 +ores=Brass // $version=0\n+ores=Gold // $version=0\n\
                 trim=Brass // $version=0\nslots=9 // $version=0\n";
    let mut heap = Heap::new();
    let report = heap.load_config(config_of("Trim=Gold", saved)).unwrap();
    assert_eq!(report.losses().filter(|it| it.kind() == NoteKind::UnknownVariant).count(), 2);
    let chest = heap.new_object::<RefusalChest>(heap.transient());
    assert_eq!(heap[chest].ores, [RefusalOre::Iron, RefusalOre::Gold]);
    assert_eq!((&heap[chest].trim, heap[chest].slots), (&RefusalOre::Gold, 9));

    assert_says(heap.load_config(config_of("+Ores=Brass", saved)).unwrap_err(), &["Brass"]);
    assert_says(heap.load_config(config_of("", "slots=x // $version=0")).unwrap_err(), &["`x`"]);
}

#[test]
fn the_message_of_a_bad_config_lists_the_first_faults() {
    let error = Heap::new().load_config(config_of(&"Slots=x\n".repeat(1000), "")).unwrap_err();
    assert_eq!(error.faults().len(), 1000);
    let message = error.to_string();
    assert_eq!((message.lines().count(), message.lines().last()), (102, Some("  and 900 more")));
}

//! Text that was written before its type had a version.

use uobject::serial::{load_value, save_value};

use super::*;

#[ustruct(module = "Text")]
struct TxFuseV0 {
    #[uproperty(default = 2)]
    time: u32,
}

/// `time` was in seconds, and is now in milliseconds.
#[ustruct(module = "Text", version = 1, migrate = migrate_fuse)]
struct TxFuseV1 {
    #[uproperty]
    time: u32,
}

fn migrate_fuse(fuse: &mut TxFuseV1, old: &mut OldFields<'_>) -> uobject::Result<()> {
    assert_eq!(old.version(), 0);
    old.get::<u32>("time").map(|seconds| fuse.time = seconds * 1000)
}

#[uclass(module = "Text")]
struct TxBombV0 {
    #[uproperty(default = 3)]
    range: u32,
    #[uproperty]
    fuse: TxFuseV0,
    #[uproperty(instanced)]
    inner: ObjectPtr<TxBombV0>,
}

#[uclass(module = "Text", config = Game, version = 1, migrate = migrate_bomb)]
struct TxBombV1 {
    #[uproperty]
    range: u32,
    #[uproperty(config)]
    fuse: TxFuseV1,
    #[uproperty(instanced)]
    inner: ObjectPtr<TxBombV1>,
}

fn migrate_bomb(bomb: &mut TxBombV1, old: &mut OldFields<'_>) -> uobject::Result<()> {
    old.get::<u32>("range").map(|metres| bomb.range = metres * 100)
}

fn paste(heap: &mut Heap, text: &str) -> Vec<ObjectPtr<TxBombV1>> {
    let text = text.replace("V0", "V1");
    let pasted = heap.paste_objects(text.as_bytes(), &LoadOptions::new().strict()).unwrap();
    pasted.value.into_iter().map(|it| heap.cast(it).unwrap()).collect()
}

#[test]
fn written_objects_are_of_version_0_and_typed_ones_of_the_present() {
    let mut heap = Heap::new();
    let old = heap.add(TxBombV0::default());
    heap[old].inner = heap.add_in(old, TxBombV0::default());
    let saved = String::from_utf8(heap.save(old, Format::Text).unwrap()).unwrap();
    let typed = "Begin Object Class=TxBombV1\nRange=3\nFuse=(Time=2)\nEnd Object\n";
    for written in [saved, heap.copy_objects(&[old.into()]).unwrap()] {
        let [bomb, typed] = paste(&mut heap, &(written + typed))[..] else { panic!() };
        let text = heap.copy_objects(&[bomb.into()]).unwrap();
        let again = paste(&mut heap, &text)[0];
        for bomb in [bomb, heap[bomb].inner, again] {
            assert_eq!((heap[bomb].range, heap[bomb].fuse.time), (300, 2000));
        }
        assert_eq!((heap[typed].range, heap[typed].fuse.time), (3, 2));
    }
}

#[test]
fn a_saved_value_is_of_version_0() {
    let saved = save_value(&vec![TxFuseV0::default()], &Format::Text.into()).unwrap();
    let read = load_value::<Vec<TxFuseV1>>(&saved, &LoadOptions::new()).unwrap();
    assert_eq!((read.value[0].time, kinds(&read.report)), (2000, vec![NoteKind::Migrated]));
    let read: Vec<TxFuseV1> = uobject::from_text(str::from_utf8(&saved).unwrap()).unwrap();
    assert_eq!(read[0].time, 2000);
    assert_eq!(uobject::from_text::<String>("Value=1").unwrap(), "Value=1");

    let mut heap = Heap::new();
    let value = (TxFuseV0::default(), heap.add(TxIcon::default()));
    let saved = heap.save_value(&value, &Format::Text.into()).unwrap();
    let read = heap.load_value::<(TxFuseV1, ObjectPtr<TxIcon>)>(&saved, &LoadOptions::new());
    assert_eq!(read.unwrap().value.0.time, 2000);
}

#[test]
fn literals_tables_and_config_migrate_only_if_they_state_version_0() {
    for (literal, time) in [("(Time=2)", 2), ("($version=0,Time=2)", 2000)] {
        assert_eq!(uobject::from_text::<TxFuseV1>(literal).unwrap().time, time);
        let file = format!("[/Script/Text.TxBombV1]\nFuse={literal}");
        let mut heap = Heap::new();
        heap.load_config(config::layers(["", &file, ""])).unwrap();
        assert_eq!(config::fresh::<TxBombV1>(&mut heap).fuse.time, time);
    }
    let table = DataTable::<TxFuseV1>::from_csv(b"Name,$version,Time\nOld,0,2\nNew,,2\n").unwrap();
    assert_eq!((table.value["Old"].time, table.value["New"].time), (2000, 2));
}

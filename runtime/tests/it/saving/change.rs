//! Files that outlive the types that wrote them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use uobject::ErrorKind;
use uobject::serial::{OldFields, Redirects};

use super::model::*;
use super::*;

#[track_caller]
fn becomes<Old: Reflect, New: Reflect + PartialEq + Debug>(
    old: Old,
    new: New,
    lost: &[(NoteKind, &str)],
) {
    for file in encodings(&old) {
        let loaded = read::<New>(&file).unwrap();
        assert_eq!(loaded.value, new);
        assert_eq!(losses(&loaded.report), lost, "{}", loaded.report);
        let strict = uobject::serial::load_value::<New>(&file, &LoadOptions::new().strict());
        let refusal =
            strict.err().map(|error| (error.kind(), error.property_path().map(str::to_owned)));
        assert_eq!(
            refusal,
            lost.first().map(|(_, path)| (ErrorKind::DataLoss, Some((*path).to_owned())))
        );
    }
}

#[test]
fn values_convert_when_nothing_is_lost() {
    becomes((200u8, -5i64, 1.5f32, 3i32, 4.0f64), (200i64, -5i8, 1.5f64, 3.0f32, 4u128), &[]);
    becomes(vec![1u16, 300], vec![1u64, 300], &[]);
    becomes(
        (Name::from("A"), "b".to_owned(), Text::from("c")),
        ("A".to_owned(), Text::from("b"), Name::from("c")),
        &[],
    );
    becomes((5i32, Some(6i32), Box::new(7i32)), (Some(5i64), 6i32, 7i32), &[]);
    becomes(([1u8, 2], vec![4u8, 3]), (vec![1u8, 2], BTreeSet::from([3u8, 4])), &[]);
    becomes(BTreeMap::from([(1u8, 2u8)]), BTreeMap::from([(1i64, 2.0f32)]), &[]);
    let file = write(&(1i32,), Format::Binary);
    let report = read::<(i64,)>(&file).unwrap().report;
    assert_eq!(report.iter().map(|note| note.kind()).collect::<Vec<_>>(), [NoteKind::Converted]);
}

#[test]
fn a_value_that_does_not_fit_is_a_loss() {
    use NoteKind::Mismatch;
    becomes(vec![1i32, 300, -1], vec![1u8], &[(Mismatch, "[1]"), (Mismatch, "[2]")]);
    becomes(vec![1e300f64], Vec::<f32>::new(), &[(Mismatch, "[0]")]);
    becomes(vec![1.5f64], Vec::<i32>::new(), &[(Mismatch, "[0]")]);
    becomes(vec![u64::MAX], Vec::<f64>::new(), &[(Mismatch, "[0]")]);
    becomes(vec![1u8, 2, 3], [1u8, 2], &[(Mismatch, "[2]")]);
    becomes(vec![1u8, 1], BTreeSet::from([1u8]), &[(Mismatch, "[1]")]);
    becomes(BTreeMap::from([(1, 1), (300, 2)]), BTreeMap::from([(1u8, 1)]), &[(Mismatch, "[300]")]);
}

#[ustruct(module = "Saving")]
struct SvItemOld {
    #[uproperty]
    weight: i32,
    #[uproperty]
    gone: i32,
    #[uproperty]
    title: String,
}

#[ustruct(module = "Saving")]
#[derive(Debug, PartialEq)]
struct SvItemNew {
    #[uproperty(renamed_from = "title")]
    label: String,
    #[uproperty(default = 9)]
    added: i32,
    #[uproperty]
    weight: i32,
}

#[test]
fn fields_are_added_removed_reordered_and_renamed() {
    let old = SvItemOld { weight: 3, gone: 1, title: "Axe".into() };
    let new = SvItemNew { label: "Axe".into(), added: 9, weight: 3 };
    let lost = [(NoteKind::UnknownProperty, "[0].gone"), (NoteKind::UnknownProperty, "[1].gone")];
    becomes(vec![old; 2], vec![new; 2], &lost);
}

#[test]
fn a_cause_that_goes_on_is_counted() {
    for file in encodings(&vec![SvItemOld::default(); 300]) {
        let report = read::<Vec<SvItemNew>>(&file).unwrap().report;
        assert_eq!(report.losses().count(), 256);
        assert_eq!(report.losses().map(|note| note.count()).sum::<usize>(), 300);
    }
}

#[uenum(module = "Saving")]
#[derive(Debug, PartialEq)]
enum SvShapeNew {
    Point,
    Rectangle {
        height: Option<u32>,
        depth: u8,
        width: u32,
    },
    #[umeta(renamed_from = "Circle")]
    Disc(f64),
}

#[test]
fn enums_go_by_variant_name() {
    let old = vec![
        SvShape::Circle(2.0),
        SvShape::Rectangle { width: 1, height: Some(2) },
        SvShape::Segment(1, "a".into()),
    ];
    let new =
        vec![SvShapeNew::Disc(2.0), SvShapeNew::Rectangle { height: Some(2), depth: 0, width: 1 }];
    becomes(old, new, &[(NoteKind::UnknownVariant, "[2]")]);
}

#[test]
fn redirects_rename_from_data() {
    let mut redirects = Redirects::new();
    redirects
        .add_type("SvItemOld", "/Script/Saving.SvItemNew")
        .add_property("SvItemOld", "gone", "mass")
        .add_property("SvItemNew", "mass", "added")
        .add_variant("SvShapeNew", "Empty", "Disc")
        .add_package("/Game/Old/", "/Game/New/");
    let options = LoadOptions::new().redirects(redirects);
    let item = InstancedStruct::untyped(SvItemOld { gone: 3, ..SvItemOld::default() });
    for file in encodings(&(item, SvShape::Empty, SoftObjectPtr::<SvNode>::new("/game/old/A.B"))) {
        let (item, shape, soft): (InstancedStruct, SvShapeNew, SoftObjectPtr<SvNode>) =
            uobject::serial::load_value(&file, &options).unwrap().value;
        assert_eq!(item.get::<SvItemNew>().map(|item| (item.added, item.weight)), Some((3, 0)));
        assert_eq!((shape, soft.path().as_str()), (SvShapeNew::Disc(0.0), "/Game/New/A.B"));
    }
}

#[test]
fn a_folder_can_move_into_itself_and_a_ring_of_redirects_ends() {
    let mut redirects = Redirects::new();
    redirects.add_package("/Game/", "/Game/Base/").add_package("/A", "/B").add_package("/B", "/A");
    let json = br#"["/Game/X.Y", "/Game/Base/X.Y", "/A.Z"]"#;
    let options = LoadOptions::new().redirects(redirects);
    let paths: [SoftObjectPtr<SvNode>; 3] =
        uobject::serial::load_value(json, &options).unwrap().value;
    assert_eq!(paths.map(|path| path.to_string()), ["/Game/Base/X.Y", "/Game/Base/X.Y", "/A.Z"]);
}

#[ustruct(module = "Saving", version = 1)]
pub(super) struct SvPlayerV1 {
    #[uproperty]
    pub hp: i32,
    #[uproperty]
    pub title: String,
}

#[ustruct(module = "Saving", version = 2)]
struct SvPlayerV2 {
    #[uproperty(renamed_from = "hp")]
    health: i32,
    #[uproperty]
    title: String,
}

#[ustruct(module = "Saving")]
#[derive(Debug, PartialEq)]
pub(super) struct SvHealth {
    #[uproperty]
    pub current: i64,
}

#[ustruct(module = "Saving", version = 3, migrate = migrate_player)]
#[derive(Debug, PartialEq)]
pub(super) struct SvPlayerV3 {
    #[uproperty(renamed_from = "hp")]
    pub health: SvHealth,
    #[uproperty]
    pub title: String,
}

fn migrate_player(player: &mut SvPlayerV3, old: &mut OldFields<'_>) -> uobject::Result<()> {
    assert_ne!(player.title, "panic");
    player.health.current = old.get(if old.version() < 2 { "hp" } else { "health" })?;
    Ok(())
}

#[ustruct(module = "Saving", version = 4)]
struct SvPlayerV4 {}

#[ustruct(module = "Saving", extends = SvPlayerV3)]
#[derive(Debug, PartialEq)]
struct SvChampion {}

#[test]
fn a_hook_migrates_older_versions() {
    let new = SvPlayerV3 { health: SvHealth { current: 40 }, title: "Sir".into() };
    becomes(SvPlayerV1 { hp: 40, title: "Sir".into() }, new.clone(), &[]);
    becomes(vec![SvPlayerV2 { health: 40, title: "Sir".into() }], vec![new.clone()], &[]);
    becomes(new.clone(), new.clone(), &[]);
    // A base has a version of its own.
    let champion = SvChampion { base: new };
    becomes(champion.clone(), champion.clone(), &[]);
    let json = r#"{"$version:/Script/Saving.SvPlayerV3": 1, "hp": 40, "title": "Sir", "xp": 1}"#;
    let loaded = read::<SvChampion>(json.as_bytes()).unwrap();
    assert_eq!(
        (&loaded.value, losses(&loaded.report)),
        (&champion, vec![(NoteKind::UnknownProperty, "xp")])
    );

    let error = uobject::from_json::<Vec<SvPlayerV3>>(r#"[{"$version": 1}]"#).unwrap_err();
    assert_eq!((error.kind(), error.property_path()), (ErrorKind::NotFound, Some("[0]")));
}

#[test]
fn a_newer_version_is_refused() {
    for file in encodings(&SvPlayerV4 {}) {
        for error in [read::<SvPlayerV3>(&file).unwrap_err(), read::<SvHealth>(&file).unwrap_err()]
        {
            assert_eq!(error.kind(), ErrorKind::NewerVersion);
            assert!(error.message().contains("version 4"), "{error}");
        }
    }
    let mut binary = write(&1u8, Format::Binary);
    binary[16] = 3;
    reseal(&mut binary);
    for file in [&binary[..], br#"{"$uobject": 3, "anything": 1}"#] {
        assert_eq!(read::<u8>(file).unwrap_err().kind(), ErrorKind::NewerVersion);
    }
}

#[ustruct(module = "Saving")]
struct SvMember {
    #[uproperty]
    weapon: ObjectPtr<SvNode>,
    #[uproperty]
    effect: InstancedStruct<SvEffect>,
}

#[uclass(module = "Saving", renamed_from = "SvGang")]
struct SvParty {
    #[uproperty]
    party: Vec<SvMember>,
    #[uproperty]
    player: SvPlayerV3,
}

/// The file in all three encodings, with a name replaced by another of its length.
fn tampered(heap: &Heap, root: ObjectPtr<SvParty>, old: &str, new: &str) -> [Vec<u8>; 3] {
    let [mut binary, json] = FORMATS.map(|format| {
        let mut file = heap.save(root, format).unwrap();
        let at =
            file.windows(old.len() + 1).position(|it| it == format!(".{old}").as_bytes()).unwrap()
                + 1;
        file[at..at + new.len()].copy_from_slice(new.as_bytes());
        file
    });
    reseal(&mut binary);
    [binary, convert(&json, Format::Binary), json]
}

#[test]
fn an_unknown_class_or_struct_is_skipped_and_the_rest_loads() {
    let mut heap = Heap::new();
    let root = heap.create(NewObject::<SvParty>::new().name("Heroes")).unwrap();
    let weapons =
        [heap.add(SvNode::default()), ObjectPtr::null(), heap.add(SvHub::default()).upcast()];
    heap[root].party = weapons.map(|weapon| SvMember { weapon, ..SvMember::default() }).into();
    heap[root].party[1].effect = InstancedStruct::new(SvBurn::default());
    for (old, new, path) in
        [("SvHub", "SvHug", "party[2].weapon"), ("SvBurn", "SvBorn", "party[1].effect")]
    {
        for file in tampered(&heap, root, old, new) {
            let mut heap = Heap::new();
            let error = heap.load_with::<SvParty>(&file, &LoadOptions::new().strict()).unwrap_err();
            assert_eq!((error.property_path(), heap.len()), (Some(path), 0));
            let loaded = heap.load::<SvParty>(&file).unwrap();
            assert_eq!(losses(&loaded.report), [(NoteKind::UnknownType, path)]);
            let words = loaded.report.to_string();
            assert!([new, old, "Heroes"].iter().all(|word| words.contains(word)), "{words}");
            assert!(heap.is_valid(heap[loaded.root].party[0].weapon));
        }
    }
    for file in tampered(&heap, root, "SvParty", "SvPorty") {
        let error = heap.load::<SvParty>(&file).unwrap_err();
        assert!(
            error.message().contains("SvPorty") && error.message().contains("as _;"),
            "{error}"
        );
    }
}

#[test]
fn a_renamed_class_is_found() {
    let json = br#"{"$uobject": 1, "root": {"$ref": "a"}, "objects": {"a": {"class": "/Script/Saving.SvGang"}}}"#;
    let report = Heap::new().load::<SvParty>(json).unwrap().report;
    assert_eq!(report.iter().map(|note| note.kind()).collect::<Vec<_>>(), [NoteKind::Renamed]);
}

#[test]
fn a_panic_in_a_hook_leaves_the_heap_as_it_was() {
    let json = br#"{"$uobject": 1, "root": {"$ref": "a"}, "objects": {"a": {
        "class": "SvParty", "name": "Doomed", "values": {"player": {"title": "panic"}}}}}"#;
    let mut heap = Heap::new();
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| heap.load::<SvParty>(json)))
            .is_err()
    );
    assert_eq!((heap.len(), heap.find::<SvParty>("/Engine/Transient.Doomed")), (0, None));
}

#[test]
fn hard_and_soft_references_convert() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Props").unwrap();
    let lamp = heap.create(NewObject::<SvNode>::new().name("Lamp").outer(package)).unwrap();
    let soft = SoftObjectPtr::<SvNode>::new("/Game/Props.Lamp");
    for format in FORMATS {
        let file = heap.save_value(&(lamp, soft, lamp), &format.into()).unwrap();
        let loaded = heap
            .load_value::<(SoftObjectPtr<SvNode>, ObjectPtr<SvNode>, ObjectPtr<SvHub>)>(
                &file,
                &LoadOptions::new(),
            )
            .unwrap();
        assert_eq!(loaded.value, (soft, lamp, ObjectPtr::null()));
        assert_eq!(losses(&loaded.report), [(NoteKind::Mismatch, "2")]);
    }
}

#[ustruct(module = "Saving")]
struct SvWide {
    #[uproperty]
    label: String,
    #[uproperty]
    kept: u32,
    #[uproperty]
    share: f32,
}

#[ustruct(module = "Saving")]
struct SvNarrow {
    #[uproperty]
    kept: u32,
}

#[test]
fn every_place_of_a_removed_field_is_counted_in_a_long_list() {
    let wide: Vec<_> =
        (0..50).map(|kept| SvWide { label: "x".repeat(kept as usize), kept, share: 0.5 }).collect();
    let options = LoadOptions::new().limits(Limits::new().repeats(3));
    let narrow =
        uobject::serial::load_value::<Vec<SvNarrow>>(&write(&wide, Format::Binary), &options)
            .unwrap();
    assert!(narrow.value.iter().map(|it| it.kept).eq(0..50));
    assert_eq!(
        narrow.report.iter().map(|note| note.count()).collect::<Vec<_>>(),
        [1, 1, 1, 1, 48, 48]
    );
}

#[test]
fn a_base_that_was_renamed_is_not_migrated_twice() {
    let json = br#"{"$version:/Script/Saving.SvGone": 3, "health": {"current": 40}}"#;
    let loaded = read::<SvChampion>(json).unwrap();
    assert_eq!(loaded.value.health.current, 40);
    assert_eq!(losses(&loaded.report), [(NoteKind::Mismatch, "")]);
    assert!(loaded.report.to_string().contains("`renamed_from`"), "{}", loaded.report);
}

#[uclass(module = "Saving", version = 2, migrate = double)]
struct SvGauge {
    #[uproperty]
    level: i32,
}

fn double(gauge: &mut SvGauge, _: &mut OldFields<'_>) -> uobject::Result<()> {
    gauge.level *= 2;
    Ok(())
}

#[uclass(module = "Saving", extends = SvGauge, version = 1, migrate = raise)]
struct SvDial {
    #[uproperty]
    limit: i32,
}

fn raise(dial: &mut SvDial, _: &mut OldFields<'_>) -> uobject::Result<()> {
    dial.limit += 1;
    Ok(())
}

#[test]
fn versions_stay_with_their_classes_in_an_existing_object_of_another() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let gauge = heap.add(SvGauge { level: 5 });
        let dial = heap.add(SvDial { base: SvGauge { level: 7 }, limit: 9 });
        let files = [heap.save(gauge, format).unwrap(), heap.save(dial, format).unwrap()];
        heap.load_with::<SvGauge>(&files[0], &LoadOptions::new().existing(dial)).unwrap();
        heap.load_with::<SvGauge>(&files[1], &LoadOptions::new().existing(gauge)).unwrap();
        assert_eq!((heap[dial].level, heap[dial].limit, heap[gauge].level), (5, 9, 7));
    }
}

//! What a load does when it cannot finish, or cannot place a part of its file.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::serial::{Redirects, load_value, save_value};

use super::*;

const ALL_FORMATS: [Format; 3] = [Format::Binary, Format::Json, Format::Text];

thread_local!(static PANICS_AT: Cell<i32> = const { Cell::new(-1) });

#[uclass(extends = DataAsset)]
struct SvFragile {
    #[uproperty]
    number: i32,
    #[uproperty]
    other: ObjectPtr<SvFragile>,
    #[uproperty]
    wants: String,
    is_ready: bool,
}

#[uclass]
impl ObjectHooks for SvFragile {
    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        let wants = heap[this].wants.clone();
        if !wants.is_empty() {
            heap.load_package(&wants).unwrap();
        }
        assert_ne!(heap[this].number, PANICS_AT.get(), "the hook fails");
        heap[this].is_ready = true;
    }
}

#[track_caller]
fn panics_at<R>(number: i32, load: impl FnOnce() -> R) {
    PANICS_AT.set(number);
    assert!(catch_unwind(AssertUnwindSafe(load)).is_err());
    PANICS_AT.set(-1);
}

/// `A` imports `B`, and its hook loads `C`, which imports `A`.
fn fragile_content() -> (tempfile::TempDir, Heap) {
    let (folder, mut heap) = (tempfile::tempdir().unwrap(), Heap::new());
    heap.mount("/Game", &folder).unwrap();
    let packages = ["/Game/A", "/Game/B", "/Game/C"].map(|name| heap.new_package(name).unwrap());
    let [a, b, c] = [0, 1, 2].map(|at| {
        let value = SvFragile { number: at as i32, ..SvFragile::default() };
        heap.add_asset(packages[at], "It", value).unwrap()
    });
    (heap[a].other, heap[c].other, heap[a].wants) = (b, a, "/Game/C".into());
    packages.into_iter().for_each(|package| heap.save_package(package).unwrap());
    let mut heap = Heap::new();
    heap.mount("/Game", &folder).unwrap();
    (folder, heap)
}

#[test]
fn a_hook_that_panics_takes_back_the_whole_load() {
    for (number, is_async) in [(0, false), (1, false), (2, false), (0, true)] {
        let (_folder, mut heap) = fragile_content();
        let before = heap.len();
        let mut request = heap.load_async::<SvFragile>("/Game/A.It");
        panics_at(number, || match is_async {
            true => request.wait(&mut heap).map(drop),
            false => heap.load_package("/Game/A").map(drop),
        });
        assert_eq!(heap.len(), before);
        let a = request.wait(&mut heap).unwrap();
        let c = heap.load_object::<SvFragile>("/Game/C.It").unwrap();
        assert!([a, heap[a].other, c].iter().all(|&it| heap[it].is_ready));
        assert_eq!(heap[c].other, a);
    }
}

#[test]
fn a_hook_that_panics_leaves_a_live_object_as_it_was() {
    let mut heap = Heap::new();
    let other = heap.add(SvFragile::default());
    let saved = heap.add(SvFragile { number: 7, other, ..SvFragile::default() });
    let live = heap.add(SvFragile { number: 1, ..SvFragile::default() });
    for format in ALL_FORMATS {
        let (file, before) = (heap.save(saved, format).unwrap(), heap.len());
        panics_at(7, || heap.load::<SvFragile>(&file));
        panics_at(7, || heap.load_with::<SvFragile>(&file, &LoadOptions::new().existing(live)));
        assert_eq!((heap[live].number, heap[live].other.is_null(), heap.len()), (1, true, before));
    }
}

#[uenum]
#[derive(Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SvOldMetal {
    Iron,
    Brass,
    Gold,
}

#[uenum]
#[derive(Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SvMetal {
    Iron,
    Gold,
}

#[uenum]
enum SvOldLoot {
    Nothing,
    Ingot(SvOldMetal),
}

#[uenum]
#[derive(Debug, PartialEq)]
enum SvLoot {
    Nothing,
    Ingot(SvMetal),
}

#[uclass]
struct SvOldPurse {
    #[uproperty]
    coins: Vec<SvOldMetal>,
}

#[uclass]
struct SvPurse {
    #[uproperty]
    coins: Vec<SvMetal>,
}

#[track_caller]
fn becomes<Old: Reflect, New: Reflect + PartialEq + std::fmt::Debug>(old: Old, new: New) {
    for file in encodings(&old).into_iter().chain([write(&old, Format::Text)]) {
        let read = read::<New>(&file).unwrap();
        assert_eq!(read.value, new, "{}", String::from_utf8_lossy(&file));
        assert_eq!(read.report.losses().count(), 1, "{}", read.report);
    }
}

#[test]
fn an_element_that_is_lost_is_left_out() {
    use SvMetal::{Gold, Iron};
    let old = [SvOldMetal::Iron, SvOldMetal::Brass, SvOldMetal::Gold];
    becomes(old.to_vec(), vec![Iron, Gold]);
    becomes(old, [Iron, Iron, Gold]);
    becomes(VecDeque::from(old), VecDeque::from([Iron, Gold]));
    becomes(vec![old.to_vec()], vec![vec![Iron, Gold]]);
    becomes(old.map(Box::new).to_vec(), vec![Box::new(Iron), Box::new(Gold)]);
    becomes(old.map(Some).to_vec(), vec![Some(Iron), None, Some(Gold)]);
    becomes(vec![1u32, 300, 2], vec![1u8, 2]);
    let numbered = || (0u8..).zip(old);
    becomes(numbered().collect::<BTreeMap<_, _>>(), BTreeMap::from([(0u8, Iron), (2, Gold)]));
    becomes(numbered().collect::<Vec<_>>(), vec![(0u8, Iron), (2, Gold)]);
    becomes(numbered().collect::<BTreeSet<_>>(), BTreeSet::from([(0u8, Iron), (2, Gold)]));
    becomes(old.map(SvOldLoot::Ingot).to_vec(), vec![SvLoot::Ingot(Iron), SvLoot::Ingot(Gold)]);

    let (mut heap, mut redirects) = (Heap::new(), Redirects::new());
    redirects.add_type("SvOldPurse", "SvPurse");
    let purse = heap.add(SvOldPurse { coins: old.to_vec() });
    for format in ALL_FORMATS {
        let (file, options) = (heap.save(purse, format).unwrap(), LoadOptions::new());
        let read = heap.load_with::<SvPurse>(&file, &options.redirects(redirects.clone())).unwrap();
        assert_eq!(heap[read.root].coins, [Iron, Gold], "{format:?}");
    }
}

#[test]
fn a_value_with_none_of_its_fields_is_refused_where_there_is_no_report() {
    let error = uobject::from_json::<SvRenamed>(r#"{"gold": 5, "name": "x"}"#).unwrap_err();
    assert!(error.message().contains("none of the saved fields"), "{error}");
    assert!(
        uobject::from_bytes::<SvRenamed>(&write(&model::SvEffect::default(), Format::Binary))
            .is_err()
    );
    let read: SvRenamed = uobject::from_json(r#"{"gold": 5, "health": 2}"#).unwrap();
    assert_eq!(read.health, 2);
}

#[ustruct]
struct SvBefore {
    #[uproperty(default = 9)]
    max_hp: i32,
    #[uproperty(default = true)]
    has_pause: bool,
    #[uproperty(default = true)]
    is_loud: bool,
    #[uproperty(default = 3)]
    lock: i32,
    #[uproperty(default = SvOldMetal::Brass)]
    metal: SvOldMetal,
}

#[ustruct]
#[derive(Debug, PartialEq)]
struct SvRenamed {
    #[uproperty]
    health: i32,
    #[uproperty]
    can_pause: bool,
    #[uproperty(renamed_from = "bIsLoud")]
    shouts: bool,
    #[uproperty]
    guard: i32,
    #[uproperty]
    metal: SvMetal,
}

#[test]
fn old_names_match_as_new_ones_do() {
    let mut redirects = Redirects::new();
    redirects.add_property("SvRenamed", "MaxHp", "Health");
    redirects.add_property("SvRenamed", "bHasPause", "bCanPause");
    redirects.add_property("SvRenamed", "Block", "Guard").add_variant("SvMetal", "BRA_SS", "gold");
    let options = LoadOptions::new().redirects(redirects);
    let expected =
        SvRenamed { health: 9, can_pause: true, shouts: true, guard: 0, metal: SvMetal::Gold };
    for format in ALL_FORMATS {
        let read = load_value::<SvRenamed>(&write(&SvBefore::default(), format), &options).unwrap();
        assert_eq!(read.value, expected);
        assert_eq!(losses(&read.report), [(NoteKind::UnknownProperty, "lock")]);
    }
}

#[test]
fn the_latest_redirect_of_a_ring_wins() {
    let moved = |moves: &[(String, String)], path: &str| {
        let mut redirects = Redirects::new();
        moves.iter().for_each(|(old, new)| _ = redirects.add_package(old, new));
        let options = LoadOptions::new().redirects(redirects);
        let file = format!("\"{path}.It\"");
        load_value::<SoftObjectPtr<Object>>(file.as_bytes(), &options).unwrap().value.path()
    };
    for length in [2, 3, 5, 100] {
        let name = |at: usize| format!("/Game/P{}", at % length);
        let ring: Vec<_> = (0..length).map(|at| (name(at), name(at + 1))).collect();
        for start in 0..length {
            assert_eq!(moved(&ring, &name(start)), "/Game/P0.It");
            assert_eq!(moved(&ring[..length - 1], &name(start)), &*(name(length - 1) + ".It"));
        }
    }

    let mut redirects = Redirects::new();
    redirects.add_type("SvPurse", "SvA").add_type("SvA", "SvB").add_type("SvB", "SvPurse");
    for (old, new) in [("health", "a"), ("a", "b"), ("b", "health")] {
        redirects.add_property("SvRenamed", old, new);
    }
    let options = LoadOptions::new().redirects(redirects);
    for (class, field) in [("SvPurse", "health"), ("SvA", "a"), ("SvB", "b")] {
        let file = format!(r#"["{class}", {{"{field}": 4}}]"#);
        let read =
            load_value::<(SubclassOf<Object>, SvRenamed)>(file.as_bytes(), &options).unwrap();
        assert_eq!((read.value.1.health, read.report.has_losses()), (4, false));
    }
}

#[test]
fn millions_of_new_names_load() {
    let unseen: Vec<String> = (0..2_200_000).map(|at| format!("n{at}x")).collect();
    let names: Vec<Name> = uobject::from_bytes(&uobject::to_bytes(&unseen).unwrap()).unwrap();
    assert_eq!((names.len(), names[2_199_999].as_str()), (2_200_000, "n2199999x"));
}

#[test]
fn a_save_that_would_ask_for_too_much_memory_is_refused() {
    fn check<T: Reflect>(make: impl Fn(usize) -> T) {
        let limits = Limits::new().allocation(1 << 20);
        for format in ALL_FORMATS {
            let options = SaveOptions::new(format).limits(limits);
            let file = save_value(&make(10), &options).unwrap();
            load_value::<T>(&file, &LoadOptions::new().limits(limits)).unwrap();
            let error = save_value(&make(300), &options).unwrap_err();
            assert!(error.message().contains("Limits::allocation"), "{error}");
        }
    }
    type Large = Option<[u64; 512]>;
    check(|count| vec![Large::None; count]);
    check(|count| (0..count).map(|key| (key, Large::None)).collect::<BTreeMap<_, _>>());
    check(|count| vec![vec![Box::new(Large::None)]; count]);
}

#[test]
fn whatever_saves_at_a_depth_loads_at_it() {
    fn check<T: Reflect>(value: T) {
        for (depth, format) in (0..8).flat_map(|depth| ALL_FORMATS.map(|format| (depth, format))) {
            let limits = Limits::new().depth(depth);
            if let Ok(file) = save_value(&value, &SaveOptions::new(format).limits(limits)) {
                let read = load_value::<T>(&file, &LoadOptions::new().limits(limits));
                assert!(read.is_ok(), "{format:?} at {depth}: {}", String::from_utf8_lossy(&file));
            }
        }
    }
    check(vec![Some(Some(None::<u8>))]);
    check(vec![BTreeMap::from([((1u8, 2u8), vec![1u8])])]);
    check(vec![BTreeMap::from([(1u8, BTreeSet::from([2u8]))])]);
    check(vec![(SvLoot::Ingot(SvMetal::Gold), [[1u8; 2]; 2], Vec::<u8>::new())]);
    check(vec![uobject::from_text::<Text>(r#"NSLOCTEXT("n","k","Hi")"#).unwrap()]);
    check(vec![InstancedStruct::untyped(SvBefore::default())]);
    check(vec![MulticastDelegate::<()>::default()]);
}

#[test]
fn a_file_of_many_unknown_classes_loads() {
    let objects: String =
        (0..40_000).map(|at| format!(r#","{at}":{{"class":"/Script/Mod.Gone{at}"}}"#)).collect();
    let file = format!(
        r#"{{"$uobject":1,"root":{{"$ref":"R"}},"objects":{{"R":{{"class":"SvPurse"}}{objects}}}}}"#
    );
    let report = Heap::new().load::<SvPurse>(file.as_bytes()).unwrap().report;
    assert_eq!(report.losses().map(|note| note.count()).sum::<usize>(), 40_000);
}

//! What is saved, and where it is loaded.

use uobject::ErrorKind;
use uobject::serial::SaveOptions;

use super::model::*;
use super::*;

#[ustruct(module = "Saving")]
#[derive(Debug, PartialEq)]
struct SvStats {
    #[uproperty(save_game, default = 1)]
    level: i32,
    #[uproperty(default = 2)]
    cap: i32,
}

#[ustruct(module = "Saving", atomic)]
#[derive(Debug, PartialEq)]
struct SvPoint {
    #[uproperty(save_game)]
    x: i32,
    #[uproperty(save_game)]
    y: i32,
}

#[uclass(module = "Saving")]
struct SvHero {
    #[uproperty(default = 20)]
    speed: i32,
    #[uproperty(save_game)]
    stats: SvStats,
    #[uproperty(save_game)]
    at: SvPoint,
    #[uproperty]
    friend: ObjectPtr<SvNode>,
    #[uproperty(transient, default = 3)]
    cache: i32,
    #[uproperty(transient)]
    target: ObjectPtr<SvNode>,
    #[uproperty(skip_serialization)]
    note: i32,
    #[uproperty(deprecated)]
    old: i32,
}

#[uclass(module = "Saving", extends = SvNode, transient)]
struct SvScratch {}

#[uclass(module = "Saving", extends = SvNode, deprecated)]
struct SvRetired {}

#[uclass(module = "Saving")]
struct SvOwner {
    #[uproperty(default_subobject = SvNode)]
    part: ObjectPtr<SvNode>,
    #[uproperty(instanced)]
    extras: Vec<ObjectPtr<SvNode>>,
    #[uproperty(save_game)]
    score: i32,
}

fn defaults(heap: &mut Heap) -> &mut SvHero {
    let object = heap.default_object::<SvHero>();
    &mut heap[object]
}

#[test]
fn unsaved_fields_keep_their_defaults() {
    let mut heap = Heap::new();
    let target = heap.add(SvNode::default());
    let hero = heap.add(SvHero { cache: 9, target, note: 9, old: 9, ..SvHero::default() });
    for format in FORMATS {
        let file = heap.save(hero, format).unwrap();
        assert_eq!(Archive::parse(&file, Limits::new()).unwrap().classes().len(), 1);
        let copy = heap.load::<SvHero>(&file).unwrap().root;
        let copy = &heap[copy];
        assert_eq!((copy.cache, copy.target.is_null(), copy.note, copy.old), (3, true, 0, 0));
    }
    // A deprecated field still loads, and a transient one does not.
    let json = String::from_utf8(heap.save(hero, Format::Json).unwrap()).unwrap();
    let json = json.replace("\"speed\"", "\"old\": 5, \"cache\": 5, \"speed\"");
    let loaded = heap.load::<SvHero>(json.as_bytes()).unwrap();
    assert_eq!((heap[loaded.root].old, heap[loaded.root].cache), (5, 3));
    assert_eq!(losses(&loaded.report), [(NoteKind::UnknownProperty, "cache")]);
}

#[test]
fn objects_of_transient_and_deprecated_classes_are_not_saved() {
    let mut heap = Heap::new();
    let (scratch, retired) = (heap.add(SvScratch::default()), heap.add(SvRetired::default()));
    let hub =
        heap.add(SvHub { edges: vec![scratch.upcast(), retired.upcast()], ..SvHub::default() });
    for format in FORMATS {
        let file = heap.save(hub, format).unwrap();
        let copy = heap.load::<SvHub>(&file).unwrap().root;
        assert_eq!(heap[copy].edges, [ObjectPtr::null(); 2]);
        assert_eq!(heap.save(scratch, format).unwrap_err().kind(), ErrorKind::NotAllowed);
    }
}

#[test]
fn a_delta_follows_the_default_unless_overridden() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let hero = heap.add(SvHero::default());
        (heap[hero].stats.level, heap[hero].at.x) = (5, 5);
        let delta = SaveOptions::new(format).delta();
        let full = heap.save(hero, format).unwrap();
        let untouched = heap.save_with(hero, &delta).unwrap();
        heap.set_overridden(hero, "speed", true).unwrap();
        let overridden = heap.save_with(hero, &delta).unwrap();
        // The override outlives a load and another save.
        let copy = heap.load::<SvHero>(&overridden).unwrap().root;
        assert!(heap.is_overridden(copy, "speed") && !heap.is_overridden(copy, "friend"));
        assert_eq!(heap.save_with(copy, &delta).unwrap(), overridden);

        let changed = defaults(&mut heap);
        (changed.speed, changed.stats.cap, changed.at.y) = (200, 200, 200);
        let mut load = |file: &[u8]| {
            let copy = heap.load::<SvHero>(file).unwrap().root;
            let copy = &heap[copy];
            (copy.speed, copy.stats.level, copy.stats.cap, copy.at.x, copy.at.y)
        };
        assert_eq!(load(&full), (20, 5, 2, 5, 0));
        // `stats` is compared field by field, and the atomic `at` as a whole.
        assert_eq!(load(&untouched), (200, 5, 200, 5, 0));
        assert_eq!(load(&overridden), (20, 5, 200, 5, 0));
    }
}

#[test]
fn a_delta_against_a_template_needs_that_template() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let package = heap.new_package("/Game/Kinds").unwrap();
        let stored = heap.create(NewObject::<SvHero>::new().name("Fast").outer(package)).unwrap();
        let loose = heap.add(SvHero::default());
        let hero = heap.add(SvHero { at: SvPoint { x: 1, y: 1 }, ..SvHero::default() });
        let [by_path, by_hand] = [stored, loose].map(|template| {
            heap.save_with(hero, &SaveOptions::new(format).template(template)).unwrap()
        });
        (heap[stored].speed, heap[loose].speed) = (90, 80);

        let copy = heap.load::<SvHero>(&by_path).unwrap().root;
        assert_eq!((heap[copy].speed, heap[copy].at.x), (90, 1));
        let copy =
            heap.load_with::<SvHero>(&by_hand, &LoadOptions::new().template(loose)).unwrap().root;
        assert_eq!(heap[copy].speed, 80);
        let error = heap.load::<SvHero>(&by_hand).unwrap_err();
        assert!(error.message().contains("LoadOptions::template"), "{error}");
        assert_eq!(Heap::new().load::<SvHero>(&by_path).unwrap_err().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn a_save_game_changes_only_marked_fields_of_a_live_object() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let friend = heap.add(SvNode::default());
        let (stats, at) = (SvStats { level: 7, cap: 70 }, SvPoint { x: 3, y: 4 });
        let hero = heap.add(SvHero { speed: 1, stats, at, friend, ..SvHero::default() });
        let file = heap.save_with(hero, &SaveOptions::new(format).save_game()).unwrap();
        heap[hero] = SvHero { speed: 2, cache: 8, friend, ..SvHero::default() };
        heap[hero].stats.cap = 99;
        let loaded = heap.load_with::<SvHero>(&file, &LoadOptions::new().existing(hero)).unwrap();
        assert_eq!((loaded.root, heap.len()), (hero, 2));
        let hero = &heap[hero];
        assert_eq!((hero.speed, hero.cache, hero.friend), (2, 8, friend));
        assert_eq!(
            (&hero.stats, &hero.at),
            (&SvStats { level: 7, cap: 99 }, &SvPoint { x: 3, y: 4 })
        );
    }
}

#[test]
fn loading_into_an_object_keeps_its_named_children_and_a_delta_resets_the_rest() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let hero = heap.add(SvHero::default());
        let friend = heap.create(NewObject::<SvNode>::new().name("Friend").outer(hero)).unwrap();
        (heap[hero].friend, heap[friend].value) = (friend, 6);
        let file = heap.save_with(hero, &SaveOptions::new(format).delta()).unwrap();
        (heap[hero].speed, heap[hero].cache, heap[friend].value) = (1, 1, 1);
        heap.load_with::<SvHero>(&file, &LoadOptions::new().existing(hero)).unwrap();
        assert_eq!((heap[hero].speed, heap[hero].cache, heap[hero].friend), (20, 1, friend));
        assert_eq!((heap[friend].value, heap.len()), (6, 2));
    }
}

#[test]
fn only_owned_names_the_path_to_a_stranger() {
    let mut heap = Heap::new();
    let owner = heap.add(SvOwner::default());
    let (instanced, stranger) = (heap.add(SvHub::default()), heap.add(SvNode::default()));
    heap[owner].extras.push(instanced.upcast());
    let options = SaveOptions::new(Format::Binary).only_owned();
    heap.save_with(owner, &options).unwrap();
    heap[instanced].edges = vec![ObjectPtr::null(), stranger];
    let error = heap.save_with(owner, &options).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotAllowed);
    assert_eq!(error.property_path(), Some("extras[0].edges[1]"));
    assert!(error.message().contains(&heap.path_of(stranger)), "{error}");
}

#[test]
fn the_outer_and_the_name_can_be_chosen() {
    let mut heap = Heap::new();
    let (node, home) = (heap.add(SvNode::default()), heap.new_package("/Game/Home").unwrap());
    let file = heap.save(node, Format::Binary).unwrap();
    let options = LoadOptions::new().outer(home).name("Copy");
    let copy = heap.load_with::<SvNode>(&file, &options).unwrap().root;
    assert_eq!(heap.find::<SvNode>("/Game/Home.Copy"), Some(copy));
    assert_eq!(heap.load_with::<SvNode>(&file, &options).unwrap_err().kind(), ErrorKind::NameTaken);
}

#[test]
fn a_default_subobject_is_loaded_if_saved_and_made_if_not() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let owner = heap.add(SvOwner::default());
        let part = heap[owner].part;
        heap[part].value = 8;
        let plain = SaveOptions::new(format);
        for (options, value) in
            [(plain.clone(), 8), (plain.clone().delta(), 8), (plain.save_game(), 0)]
        {
            let (file, before) = (heap.save_with(owner, &options).unwrap(), heap.len());
            let copy = heap.load::<SvOwner>(&file).unwrap().root;
            let own = heap[copy].part;
            assert_eq!(
                (heap[own].value, heap.outer(own), heap.len()),
                (value, Some(copy.upcast()), before + 2)
            );
        }
    }
}

#[test]
fn what_a_template_owns_is_copied_for_a_file_that_leaves_it_out() {
    let mut heap = Heap::new();
    let template = heap.add(SvOwner::default());
    let extra = heap.add_in(template, SvNode { value: 4, next: heap[template].part });
    heap[template].extras.push(extra);
    let owner = heap.add(SvOwner { score: 7, ..SvOwner::default() });
    let file = heap.save_with(owner, &SaveOptions::new(Format::Binary).save_game()).unwrap();
    let copy =
        heap.load_with::<SvOwner>(&file, &LoadOptions::new().template(template)).unwrap().root;
    let own = heap[copy].extras[0];
    assert!(own != extra && heap.is_inside(own, copy) && heap.is_inside(heap[copy].part, copy));
    assert_eq!((heap[copy].score, heap[own].value, heap[own].next), (7, 4, heap[copy].part));
    assert_eq!(heap.archetype_of(copy), Some(template.upcast()));
}

#[uclass(module = "Saving", within = SvOwner)]
struct SvGear {}

#[test]
fn within_brings_the_outer_along_and_is_checked_on_load() {
    let mut heap = Heap::new();
    let owner = heap.add(SvOwner { score: 3, ..SvOwner::default() });
    let gear = heap.add_in(owner, SvGear {});
    let file = heap.save_value(&gear, &Format::Binary.into()).unwrap();
    let copy: ObjectPtr<SvGear> = heap.load_value(&file, &LoadOptions::new()).unwrap().value;
    assert!(heap.typed_outer::<SvOwner>(copy).is_some_and(|it| it != owner && heap[it].score == 3));

    let file = heap.save(gear, Format::Binary).unwrap();
    assert_eq!(heap.load::<SvGear>(&file).unwrap_err().kind(), ErrorKind::InvalidOuter);
    heap.load_with::<SvGear>(&file, &LoadOptions::new().outer(owner)).unwrap();
}

#[test]
fn a_child_of_another_class_gives_up_its_name_only_if_the_load_succeeds() {
    let mut heap = Heap::new();
    let hub = heap.add(SvHub::default());
    let old = heap.create(NewObject::<SvNode>::new().name("Child").outer(hub)).unwrap();
    let json = br#"{"$uobject": 1, "root": {"$ref": "a"}, "objects": {
        "a": {"class": "SvHub", "values": {"next": {"$ref": "b"}, "gone": 1}},
        "b": {"class": "SvHub", "name": "Child", "outer": "a"}}}"#;
    let options = LoadOptions::new().existing(hub);
    heap.load_with::<SvHub>(json, &options.clone().strict()).unwrap_err();
    assert_eq!(heap.find_child(hub, "Child"), Some(old.upcast()));
    heap.load_with::<SvHub>(json, &options).unwrap();
    assert_eq!(heap.find_child(hub, "Child"), Some(heap[hub].next.upcast()));
    assert!(heap[hub].next != old && heap.is_valid(old));
}

#[test]
fn a_class_default_object_goes_by_path_and_is_made_on_demand() {
    let mut heap = Heap::new();
    let next = heap.default_object::<SvNode>();
    let node = heap.add(SvNode { value: 1, next });
    for format in FORMATS {
        let mut other = Heap::new();
        let file = heap.save_value(&next, &format.into()).unwrap();
        let copy: ObjectPtr<SvNode> =
            other.load_value(&file, &LoadOptions::new().strict()).unwrap().value;
        assert_eq!(copy, other.default_object::<SvNode>());
        let copy = other.load::<SvNode>(&heap.save(node, format).unwrap()).unwrap().root;
        assert!(other.is_default_object(other[copy].next));
    }
}

#[test]
fn a_template_in_a_package_that_is_not_resident_is_loaded_first() {
    let content = tempfile::tempdir().unwrap();
    let mounted = || {
        let mut heap = Heap::new();
        heap.mount("/Game", content.path()).unwrap();
        heap
    };
    let mut heap = mounted();
    let package = heap.new_package("/Game/Kinds").unwrap();
    let fast = heap.add_asset(package, "Fast", SvHero { speed: 90, ..SvHero::default() }).unwrap();
    heap.save_package(package).unwrap();
    let hero = heap.create(NewObject::from_template(fast)).unwrap();
    let file = heap.save_with(hero, &SaveOptions::new(Format::Json).template(fast)).unwrap();
    let mut other = mounted();
    let copy = other.load::<SvHero>(&file).unwrap().root;
    assert_eq!(other[copy].speed, 90);

    // No table lists the target of a reference that was soft when it was saved.
    let file = write(&SoftObjectPtr::<SvHero>::new("/Game/Kinds.Fast"), Format::Binary);
    let mut other = mounted();
    let hard: ObjectPtr<SvHero> =
        other.load_value(&file, &LoadOptions::new().strict()).unwrap().value;
    assert_eq!(other[hard].speed, 90);
}

#[uclass(module = "Saving")]
struct SvEngine {
    #[uproperty(save_game)]
    fuel: i32,
    #[uproperty]
    power: i32,
    #[uproperty]
    car: ObjectPtr<SvCar>,
    #[uproperty]
    drives: ObjectPtr<SvNode>,
}

#[uclass(module = "Saving")]
struct SvCar {
    #[uproperty(save_game, default_subobject = SvEngine)]
    engine: ObjectPtr<SvEngine>,
    #[uproperty(default_subobject = SvNode)]
    wheel: ObjectPtr<SvNode>,
    #[uproperty]
    main: ObjectPtr<SvEngine>,
    #[uproperty(save_game)]
    stats: SvStats,
    #[uproperty]
    seats: i32,
}

#[uclass]
impl ObjectHooks for SvCar {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        (heap[this].seats, heap[this].stats) = (4, SvStats { level: 10, cap: 20 });
    }
}

#[test]
fn what_a_save_game_leaves_out_is_as_in_a_new_object() {
    for format in FORMATS {
        let mut heap = Heap::new();
        let defaults = heap.default_object::<SvCar>();
        let SvCar { engine, wheel, .. } = heap[defaults];
        heap[engine] = SvEngine { fuel: 1, power: 90, car: defaults, drives: wheel };
        heap[defaults].main = engine;
        let car = heap.new_object::<SvCar>(heap.transient());
        let engine = heap[car].engine;
        (heap[engine].fuel, heap[car].stats.level) = (30, 11);

        let slot = heap.save_with(car, &SaveOptions::new(format).save_game()).unwrap();
        let copy = heap.load::<SvCar>(&slot).unwrap().root;
        let (car, engine) = (&heap[copy], &heap[heap[copy].engine]);
        assert_eq!((car.seats, &car.stats), (4, &SvStats { level: 11, cap: 20 }));
        assert_eq!((engine.fuel, engine.power), (30, 90));
        assert_eq!((engine.car, engine.drives, car.main), (copy, car.wheel, car.engine));
        assert!(heap.is_inside(car.wheel, copy));
    }
}

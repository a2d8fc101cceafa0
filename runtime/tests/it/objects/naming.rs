use uobject::ErrorKind;
use uobject::prelude::*;

use super::{Cog, Gearbox, cog};

fn named(heap: &mut Heap, outer: impl Into<ObjectId>, name: &str) -> ObjectPtr<Cog> {
    heap.create(NewObject::new().outer(outer).name(name)).unwrap()
}

#[test]
fn paths_have_a_colon_after_the_top_level_object() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Mill").unwrap();
    let wheel = named(&mut heap, package, "Wheel");
    let axle = named(&mut heap, wheel, "Axle");
    let pin = named(&mut heap, axle, "Pin");
    assert_eq!(heap.path_of(pin), "/Game/Mill.Wheel:Axle.Pin");
    assert_eq!(heap.find::<Cog>("/game/MILL.wheel:axle.pin"), Some(pin));
    assert_eq!(heap.find::<Package>("/Game/Mill"), Some(package));
    assert_eq!(heap.find::<Gearbox>("/Game/Mill.Wheel"), None);
    assert_eq!((heap.package_of(pin), heap.typed_outer::<Cog>(pin)), (Some(package), Some(axle)));
    assert_eq!(heap.outer(package), None);
}

#[test]
fn unnamed_objects_get_free_names_on_demand() {
    let mut heap = Heap::new();
    let transient = heap.transient();
    named(&mut heap, transient, "Cog_0");
    let (a, b) = (cog(&mut heap, 1), cog(&mut heap, 2));
    assert_eq!([b, a, b].map(|it| heap.name_of(it).as_str()), ["Cog_1", "Cog_2", "Cog_1"]);
    assert_eq!(heap.find::<Cog>("/Engine/Transient.Cog_2"), Some(a));
    assert_eq!(heap.rename(a, "cog_1").unwrap_err().kind(), ErrorKind::NameTaken);
    assert_eq!(heap.path_of(ObjectId::NULL), "None");
}

#[test]
fn bad_names_are_refused() {
    let mut heap = Heap::new();
    for name in ["", "None", "a b", "a.b", "a:b", "a/b", "a\"", "a,b"] {
        let error = heap.create(NewObject::<Cog>::new().name(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidName, "{name}");
    }
    for name in ["Game", "/", "/Game/", "/Game/../x", "/Game//x", "/Game\\x", "/Script/game"] {
        assert_eq!(heap.new_package(name).unwrap_err().kind(), ErrorKind::InvalidName, "{name}");
    }
    assert_eq!(heap.new_package("/engine/transient").unwrap_err().kind(), ErrorKind::NameTaken);
    assert!(heap.is_empty());
}

#[test]
fn renaming_moves_descendants_and_leaves_soft_paths() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Mill").unwrap();
    let wheel = cog(&mut heap, 1);
    let axle = heap.add_in(wheel, Cog::default());
    let soft = SoftObjectPtr::to(&heap, axle);
    heap.rename_into(wheel, package, "Wheel").unwrap();
    heap.rename(package, "/Game/Forge").unwrap();
    assert_eq!(heap.find::<Cog>("/Game/Forge.Wheel:Cog_0"), Some(axle));
    assert!(soft.is_pending(&heap) && heap.find::<Package>("/Game/Mill").is_none());

    assert_eq!(heap.reparent(wheel, axle).unwrap_err().kind(), ErrorKind::InvalidOuter);
    assert_eq!(heap.reparent(package, wheel).unwrap_err().kind(), ErrorKind::InvalidOuter);
    assert_eq!(heap.rename(heap.transient(), "/Game/X").unwrap_err().kind(), ErrorKind::NotAllowed);
}

#[test]
fn a_child_keeps_its_outer_but_not_the_other_way() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Mill").unwrap();
    let (kept, lost) = (named(&mut heap, package, "Kept"), named(&mut heap, package, "Lost"));
    heap.add_to_root(kept);
    heap.collect();
    assert!(heap.is_valid(package) && !heap.is_valid(lost));
    assert_eq!(heap.find::<Cog>("/Game/Mill.Lost"), None);
    assert_ne!(named(&mut heap, package, "Lost"), lost);
}

#[test]
fn names_stay_unique_as_objects_come_and_go() {
    let mut heap = Heap::new();
    let mut kept = Vec::new();
    for round in 0..2_000 {
        let object = cog(&mut heap, round);
        let path = heap.path_of(object);
        if round % 7 == 0 {
            heap.add_to_root(object);
            kept.push((object, path));
        }
        if round % 100 == 0 {
            heap.collect();
        }
    }
    assert!(kept.iter().all(|(object, path)| heap.find(path) == Some(*object)));
}

#[test]
fn a_deep_chain_knows_its_package_after_each_move() {
    let mut heap = Heap::new();
    let (transient, package) = (heap.transient(), heap.new_package("/Game/Mill").unwrap());
    let top = named(&mut heap, transient, "Top");
    let mut last = top;
    // Quadratic work would take minutes.
    for _ in 0..30_000 {
        last = named(&mut heap, last, "Link");
        heap.add_in(last, Cog::default());
    }
    let is_named_at_birth = |heap: &mut Heap| {
        let outer = named(heap, last, &format!("Probe{}", heap.len()));
        heap.add_in(outer, Cog::default());
        heap.find_child(outer, "Cog_0").is_some()
    };
    assert!(!is_named_at_birth(&mut heap));
    heap.transact("Move", |heap| heap.reparent(top, package)).unwrap();
    assert!(is_named_at_birth(&mut heap));
    assert!(heap.undo());
    assert!(!is_named_at_birth(&mut heap));
}

#[test]
fn the_name_none_is_refused_for_what_it_means() {
    let mut heap = Heap::new();
    for (name, fault) in [("None", "it stands for no object"), ("", "it is empty")] {
        let error = heap.create(NewObject::<World>::new().name(name)).unwrap_err();
        assert!(error.to_string().contains(fault), "{error}");
    }
}

#[test]
fn a_move_into_the_present_outer_keeps_a_generated_name() {
    let mut heap = Heap::new();
    let outer = heap.add(Object::default());
    let inner = heap.add_in(outer, Object::default());
    let path = heap.path_of(inner);
    heap.reparent(inner, outer).unwrap();
    heap.reparent(outer, heap.transient()).unwrap();
    assert_eq!(heap.path_of(inner), path);
}

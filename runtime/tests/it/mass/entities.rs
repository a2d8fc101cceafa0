use std::sync::Arc;

use uobject::ErrorKind;

use super::*;

#[test]
fn a_handle_never_resolves_after_its_entity_is_destroyed() {
    let (mut heap, mass) = setup();
    let old = mass.spawn(&mut heap, Spot { x: 1 }).unwrap();
    mass.destroy(&mut heap, old).unwrap();
    let new = mass.spawn(&mut heap, Spot { x: 2 }).unwrap();
    assert_eq!((heap[mass].get::<Spot>(old), heap[mass].get(new)), (None, Some(&Spot { x: 2 })));
    assert!(
        !heap[mass].contains(Entity::default()) && Entity::default().is_null() && !old.is_null()
    );
    assert_eq!(size_of::<Entity>(), 8);
}

#[test]
fn a_dead_entity_fails_a_direct_change_as_a_whole() {
    let (mut heap, mass) = setup();
    let all = mass.spawn_batch(&mut heap, spots(0..2)).unwrap();
    mass.destroy(&mut heap, all[1]).unwrap();
    let error = mass.add_batch(&mut heap, all.iter().map(|&entity| (entity, Asleep))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidHandle);
    assert!(error.to_string().contains("Entity(1v1) is not alive"), "{error}");
    assert!(mass.destroy_batch(&mut heap, &all).is_err());
    assert_eq!(heap[mass].count::<Without<Asleep>>(), 1);
}

#[test]
fn a_collected_manager_is_an_error() {
    let (mut heap, mass) = setup();
    heap.remove_from_root(mass);
    heap.collect();
    assert_eq!(mass.spawn(&mut heap, Asleep).unwrap_err().kind(), ErrorKind::InvalidHandle);
}

#[test]
fn queries_filter_by_all_any_and_none() {
    fn xs<F: ReadOnlyQuery>(manager: &EntityManager) -> Vec<i32> {
        manager.query::<(&Spot, F)>().map(|(spot, _)| spot.x).collect()
    }
    let (mut heap, mass) = setup();
    mass.spawn(&mut heap, Spot { x: 0 }).unwrap();
    mass.spawn(&mut heap, (Spot { x: 1 }, Asleep)).unwrap();
    mass.spawn(&mut heap, (Pace { x: 7 }, Spot { x: 2 }, squad(4))).unwrap();
    mass.spawn(&mut heap, (Spot { x: 3 }, (Asleep, Pace { x: 8 }))).unwrap();
    let manager = &heap[mass];
    assert_eq!(xs::<With<(Asleep, Pace)>>(manager), [3]);
    assert_eq!(xs::<WithAny<(Asleep, Pace)>>(manager), [1, 2, 3]);
    assert_eq!(xs::<Without<(Asleep, Pace)>>(manager), [0]);
    assert_eq!(xs::<Shared<Squad>>(manager), [2]);
    assert_eq!(xs::<With<Squad>>(manager), [0; 0]);
    let paces: Vec<_> = manager.query::<Option<&Pace>>().map(|pace| pace.map(|it| it.x)).collect();
    assert_eq!(paces, [None, None, Some(7), Some(8)]);
}

#[test]
fn misuse_that_types_cannot_show_panics_with_the_cure() {
    let (mut heap, mass) = setup();
    let twice = panic_of(|| heap[mass].query_mut::<(&mut Spot, Option<&Spot>)>().count());
    assert!(twice.contains("keep only `&mut Spot`"), "{twice}");
    let twice = panic_of(|| mass.spawn(&mut heap, (Asleep, Spot { x: 1 }, Asleep)));
    assert!(twice.contains("has `Asleep` twice"), "{twice}");
    let lazy = spots(0..9).inspect(|spot| assert!(spot.x < 5, "halfway"));
    assert_eq!(panic_of(|| mass.spawn_batch(&mut heap, lazy)), "halfway");
    assert!(heap[mass].is_empty());
}

#[test]
fn equal_shared_values_are_stored_once() {
    let (mut heap, mass) = setup();
    let all =
        mass.spawn_batch(&mut heap, spots(0..9).map(|spot| (spot, squad(spot.x % 3)))).unwrap();
    let late = mass.spawn(&mut heap, (Spot { x: 9 }, squad(0))).unwrap();
    let manager = &heap[mass];
    for (&entity, x) in all.iter().zip(0..) {
        assert_eq!(manager.get(entity), Some(&Spot { x }));
        assert_eq!(manager.get_shared(entity), Some(&Squad { number: x % 3 }));
    }
    assert!(std::ptr::eq::<Squad>(
        manager.get_shared(all[3]).unwrap(),
        manager.get_shared(late).unwrap()
    ));
}

#[ustruct(module = "MassTests")]
#[derive(PartialEq)]
struct Token {
    count: Arc<u8>,
}

#[test]
fn shared_values_that_differ_only_in_unreflected_fields_stay_apart() {
    let (mut heap, mass) = setup();
    let all =
        mass.spawn_batch(&mut heap, [1, 2].map(|n| Shared(Token { count: Arc::new(n) }))).unwrap();
    let counts: Vec<_> =
        all.iter().map(|&it| *heap[mass].get_shared::<Token>(it).unwrap().count).collect();
    assert_eq!(counts, [1, 2]);
}

#[test]
fn every_value_is_dropped_once() {
    let (mut heap, mass) = setup();
    let token = Token { count: Arc::new(0) };
    let held = || Arc::strong_count(&token.count) - 1;
    let all = mass.spawn_batch(&mut heap, vec![token.clone(); 6]).unwrap();
    mass.add(&mut heap, all[0], (token.clone(), Asleep)).unwrap();
    mass.add_batch(&mut heap, [(all[1], token.clone()), (all[1], token.clone())]).unwrap();
    assert_eq!(held(), 6);
    mass.add(&mut heap, all[2], Shared(token.clone())).unwrap();
    assert_eq!(held(), 7);
    mass.destroy(&mut heap, all[2]).unwrap();
    mass.remove::<Token>(&mut heap, all[3]).unwrap();
    heap[mass].defer().add(all[2], token.clone());
    mass.flush(&mut heap).unwrap();
    assert_eq!(held(), 4);
    drop(heap);
    assert_eq!(held(), 0);
}

#[ustruct(module = "MassTests")]
#[repr(align(64))]
struct Wide {
    #[uproperty]
    x: i32,
}

#[test]
fn over_aligned_fragments_stay_aligned() {
    let (mut heap, mass) = setup();
    let all = mass.spawn_batch(&mut heap, (0..50).map(|x| Wide { x })).unwrap();
    mass.add_batch(&mut heap, all.iter().step_by(3).map(|&entity| (entity, Asleep))).unwrap();
    for (&entity, x) in all.iter().zip(0..) {
        let wide = heap[mass].get::<Wide>(entity).unwrap();
        assert_eq!((std::ptr::from_ref(wide).addr() % 64, wide.x), (0, x));
    }
}

#[test]
fn fragments_are_reached_by_reflection() {
    let (mut heap, mass) = setup();
    let entity = mass.spawn(&mut heap, Spot { x: 1 }).unwrap();
    let ty = registry().find_struct("/Script/MassTests.Pace").unwrap();
    let pace = InstancedStruct::from_value(Value::default_of(ty.ty())).unwrap();
    mass.add_fragment(&mut heap, entity, pace).unwrap();
    heap[mass].fragment_mut(entity, ty).unwrap().field("x").unwrap().set(5).unwrap();
    assert_eq!(heap[mass].get(entity), Some(&Pace { x: 5 }));
    let types: Vec<_> = heap[mass].fragments(entity).iter().map(|it| it.ty().to_string()).collect();
    assert_eq!(types, ["Pace", "Spot"]);
    mass.remove_fragment(&mut heap, entity, ty).unwrap();
    assert!(heap[mass].fragment(entity, ty).is_none());
}

#[test]
fn a_template_supplies_what_the_bundle_does_not() {
    let (mut heap, mass) = setup();
    let template = heap.add(EntityTemplate::default());
    heap[template].fragments =
        vec![InstancedStruct::untyped(Spot { x: -1 }), InstancedStruct::untyped(nickname("ewe"))];
    heap[template].shared = vec![InstancedStruct::untyped(Squad { number: 3 })];
    let plain = mass.spawn_from(&mut heap, template, 4).unwrap();
    let placed = mass.spawn_from_with(&mut heap, template, spots(0..3)).unwrap();
    let manager = &heap[mass];
    assert_eq!(
        (manager.get(plain[3]), manager.get(placed[2])),
        (Some(&Spot { x: -1 }), Some(&Spot { x: 2 }))
    );
    let rest: Vec<_> = manager.query::<(&Nickname, Shared<Squad>)>().collect();
    assert_eq!(rest, [(&nickname("ewe"), &Squad { number: 3 }); 7]);
}

#[test]
fn a_faulty_template_is_refused_with_its_place() {
    let (mut heap, mass) = setup();
    let template = heap.add(EntityTemplate::default());
    for (second, cause) in
        [(InstancedStruct::default(), "is empty"), (InstancedStruct::untyped(Asleep), "twice")]
    {
        heap[template].fragments = vec![InstancedStruct::untyped(Asleep), second];
        let error = mass.spawn_from(&mut heap, template, 1).unwrap_err();
        assert_eq!(error.property_path(), Some("fragments[1]"));
        assert!(error.object().is_some() && error.message().contains(cause), "{error}");
    }
    assert!(heap[mass].is_empty());
}

#[test]
fn a_handle_from_another_manager_does_not_resolve() {
    let ((mut heap, mass), (mut other_heap, other)) = (setup(), setup());
    let own = mass.spawn(&mut heap, Spot { x: 1 }).unwrap();
    let foreign = other.spawn(&mut other_heap, Spot { x: 2 }).unwrap();
    assert!(!heap[mass].contains(foreign) && heap[mass].get::<Spot>(foreign).is_none());
    let error = mass.destroy(&mut heap, foreign).unwrap_err();
    assert!(error.to_string().contains("belongs to another manager"), "{error}");
    heap[mass].defer().destroy(foreign);
    mass.flush(&mut heap).unwrap();
    assert_eq!((heap[mass].contains(own), heap[mass].skipped_commands()), (true, 1));

    // A copy keeps the mark, and a file does not.
    let toy = heap.add(MassToy { size: 0, owner: foreign });
    let copy = heap.duplicate(toy, heap.transient()).unwrap();
    assert!(!heap[mass].contains(heap[copy].owner));
    let json = uobject::to_json(&own).unwrap();
    assert_eq!(json, uobject::to_json(&foreign).unwrap());
    assert!(heap[mass].contains(uobject::from_json(&json).unwrap()));
    assert!(uobject::from_json::<Entity>(r#"{"index": 0, "serial": 1048577}"#).is_err());
}

#[test]
fn single_changes_do_what_batches_of_one_do() {
    let ((mut heap, mass), (mut twin_heap, twin)) = (setup(), setup());
    let (heap, twin_heap) = (&mut heap, &mut twin_heap);
    let (mut random, mut pairs) = (fastrand::Rng::with_seed(5), Vec::new());
    for x in 0..3000 {
        if pairs.len() < 12 {
            let bundle = (Spot { x }, nickname(x));
            let batched = twin.spawn_batch(twin_heap, [bundle.clone()]).unwrap()[0];
            pairs.push((mass.spawn(heap, bundle).unwrap(), batched));
        }
        let at = random.usize(..pairs.len());
        let (single, batched) = pairs[at];
        macro_rules! both {
            (add $bundle:expr) => {
                mass.add(heap, single, $bundle).and(twin.add_batch(twin_heap, [(batched, $bundle)]))
            };
            (remove $bundle:ty) => {
                mass.remove::<$bundle>(heap, single)
                    .and(twin.remove_batch::<$bundle>(twin_heap, &[batched]))
            };
        }
        let result = match random.u8(..7) {
            0 => both!(add(Asleep, nickname(x))),
            1 => both!(add(Pace { x }, Spot { x })),
            2 => both!(add squad(x % 5)),
            3 => both!(remove(Nickname, Pace)),
            4 => both!(remove(Asleep, Shared<Squad>)),
            5 => both!(remove Spot),
            _ => {
                pairs.swap_remove(at);
                mass.destroy(heap, single).and(twin.destroy_batch(twin_heap, &[batched]))
            }
        };
        result.unwrap();
        let snapshots = [&heap[mass], &twin_heap[twin]].map(|it| it.snapshot().unwrap());
        assert!(ValueRef::new(&snapshots[0]) == ValueRef::new(&snapshots[1]), "at {x}");
    }
    assert!(panic_of(|| mass.add(heap, pairs[0].0, (Asleep, Asleep))).contains("twice"));
}

//! Listeners, on every route by which an object comes, changes or goes.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use uobject::HeapEvent::{Created, Destroyed, Moved, Renamed, Written};
use uobject::prelude::*;
use uobject::{HeapEvent, Listener};

use super::{Clockwork, Cog, Gearbox, cog};

fn listen<T: UClass>(heap: &mut Heap) -> Listener {
    let listener = Listener::new(heap);
    listener.watch_class(heap, T::CLASS);
    listener
}

#[track_caller]
fn assert_heard(heap: &mut Heap, listener: &Listener, expected: &[HeapEvent]) {
    assert_eq!(listener.take_events(heap), expected);
    assert_eq!(listener.take_events(heap), []);
}

/// A listener that sends the teeth that each cog has before it is written.
fn old_teeth(heap: &mut Heap) -> (Listener, mpsc::Receiver<u32>) {
    let (sender, teeth) = mpsc::channel();
    let listener = Listener::with_before_write(heap, move |heap, id| {
        sender.send(*heap.property::<u32>(id, "teeth").unwrap()).unwrap();
    });
    listener.watch_class(heap, Cog::class());
    (listener, teeth)
}

#[test]
fn every_way_of_making_an_object_gives_one_event() {
    let heap = &mut Heap::new();
    let cogs = listen::<Cog>(heap);
    let added = cog(heap, 1);
    heap[added].teeth = 2;
    let named = heap.create(NewObject::<Cog>::new().outer(added).name("Named")).unwrap();
    assert_heard(heap, &cogs, &[Created(added.into()), Created(named.into())]);

    let clock = heap.new_object::<Clockwork>(heap.transient());
    let parts = HashSet::<ObjectId>::from([heap[clock].drive.into(), heap[clock].idler.into()]);
    let heard = cogs.take_events(heap);
    assert!(heard.len() == 2 && parts.iter().all(|&id| heard.contains(&Created(id))), "{heard:?}");

    let first = cog(heap, 3);
    let gearbox = heap.add(Gearbox { first, ..Gearbox::default() });
    heap.reparent(first, gearbox).unwrap();
    assert_heard(heap, &cogs, &[Created(first.into())]);
    let bytes = heap.save(gearbox, Format::Binary).unwrap();
    type Copying<'a> = &'a dyn Fn(&mut Heap) -> ObjectPtr<Gearbox>;
    let routes: [Copying; 3] = [
        &|heap| heap.duplicate(gearbox, heap.transient()).unwrap(),
        &|heap| heap.create(NewObject::from_template(gearbox)).unwrap(),
        &|heap| heap.load(&bytes).unwrap().root,
    ];
    for route in routes {
        let copy = route(heap);
        let child = heap[copy].first.into();
        assert_heard(heap, &cogs, &[Created(child)]);
    }
}

#[test]
fn what_comes_and_goes_unseen_gives_no_event() {
    let heap = &mut Heap::new();
    let all = listen::<Object>(heap);
    let _ = heap.transact("Fails", |heap| {
        cog(heap, 1);
        heap.rename(ObjectId::NULL, "Nothing")
    });
    for _ in 0..3 {
        (0..1000).for_each(|teeth| _ = cog(heap, teeth));
        heap.collect();
    }
    assert_heard(heap, &all, &[]);
}

#[test]
fn renames_and_moves_are_heard_with_their_undoing() {
    let heap = &mut Heap::new();
    let (home, part) = (cog(heap, 1), cog(heap, 2));
    heap.rename(part, "Old").unwrap();
    let (cogs, object, transient) = (listen::<Cog>(heap), part.into(), heap.transient().into());
    let renamed = |from: &str| Renamed { object, from: Some(from.into()) };

    heap.transact("Move", |heap| heap.rename_into(part, home, "New")).unwrap();
    assert_heard(
        heap,
        &cogs,
        &[Written(object), renamed("Old"), Moved { object, from: transient }],
    );
    assert!(heap.undo());
    assert_heard(
        heap,
        &cogs,
        &[Written(object), renamed("New"), Moved { object, from: home.into() }],
    );
    heap.rename(part, "OLD").unwrap();
    assert_heard(heap, &cogs, &[Written(object), renamed("Old")]);
    heap.reparent(part, home).unwrap();
    assert_heard(heap, &cogs, &[Written(object), Moved { object, from: transient }]);

    // To be asked for a name is not to be renamed.
    heap[home].teeth += 1;
    let _ = heap.name_of(home);
    assert_heard(heap, &cogs, &[Written(home.into())]);
}

#[test]
fn undo_and_redo_destroy_and_create() {
    let heap = &mut Heap::new();
    let (cogs, one) = (listen::<Cog>(heap), Listener::new(heap));
    let made: ObjectId = heap.transact("Make", |heap| Ok(cog(heap, 1))).unwrap().into();
    one.watch(heap, made);
    assert_heard(heap, &cogs, &[Created(made)]);
    for _ in 0..2 {
        assert!(heap.undo());
        [&cogs, &one].iter().for_each(|it| assert_heard(heap, it, &[Destroyed(made)]));
        assert!(heap.redo());
        [&cogs, &one].iter().for_each(|it| assert_heard(heap, it, &[Created(made)]));
    }
}

#[test]
fn an_object_is_destroyed_once_whether_marked_or_collected() {
    let heap = &mut Heap::new();
    let [marked, written, idle] = [1, 2, 3].map(|teeth| cog(heap, teeth));
    let cogs = listen::<Cog>(heap);
    heap.mark_as_garbage(marked);
    assert_heard(heap, &cogs, &[Destroyed(marked.into())]);
    heap[written].teeth += 1;
    while heap.is_valid(idle) {
        heap.collect_step(Duration::ZERO);
    }
    assert_heard(heap, &cogs, &[Destroyed(written.into()), Destroyed(idle.into())]);
    heap.collect();
    assert_heard(heap, &cogs, &[]);
}

#[test]
fn a_reload_writes_creates_and_an_unload_destroys() {
    let content = tempfile::tempdir().unwrap();
    let heap = &mut Heap::new();
    heap.mount("/Game", &content).unwrap();
    let package = heap.new_package("/Game/Cogs").unwrap();
    let [kept, lost] =
        ["Kept", "Lost"].map(|name| heap.add_asset(package, name, Cog::default()).unwrap());
    heap.save_package(package).unwrap();
    heap[kept].teeth = 1;
    heap.mark_as_garbage(lost);

    let (cogs, teeth) = old_teeth(heap);
    heap.reload_package(package).unwrap();
    let again: ObjectId = heap.find::<Cog>("/Game/Cogs.Lost").unwrap().into();
    let heard = cogs.take_events(heap);
    assert!(heard.len() == 2 && heard.contains(&Written(kept.into())), "{heard:?}");
    assert!(heard.contains(&Created(again)));
    assert_eq!(Vec::from_iter(teeth.try_iter()), [1]);

    heap.collect();
    let heard = cogs.take_events(heap);
    assert!(
        heard.len() == 2 && [kept.into(), again].iter().all(|&id| heard.contains(&Destroyed(id)))
    );
}

#[test]
fn the_callback_sees_an_object_before_its_first_write_by_any_route() {
    let heap = &mut Heap::new();
    let part = cog(heap, 0);
    let (cogs, teeth) = old_teeth(heap);
    type Writing<'a> = &'a dyn Fn(&mut Heap, u32);
    let routes: [Writing; 5] = [
        &|heap, teeth| heap[part].teeth = teeth,
        &|heap, teeth| heap.get_mut(part).unwrap().teeth = teeth,
        &|heap, teeth| heap.get_disjoint_mut([part]).unwrap()[0].teeth = teeth,
        &|heap, teeth| heap.set_property(part, "teeth", teeth).unwrap(),
        &|heap, teeth| heap.transact("Set", |heap| heap[part].teeth = teeth).unwrap(),
    ];
    for (old, route) in (0..).zip(routes) {
        route(heap, 100);
        route(heap, old + 1);
        cogs.watch(heap, part);
        heap[part].teeth = old + 1;
        assert_eq!(Vec::from_iter(teeth.try_iter()), [old]);
        assert_heard(heap, &cogs, &[Written(part.into())]);
    }
}

#[test]
fn a_listener_hears_only_what_it_watches() {
    let heap = &mut Heap::new();
    let [a, b] = [1, 2].map(|teeth| cog(heap, teeth));
    let (gearboxes, one) = (listen::<Gearbox>(heap), Listener::new(heap));
    one.watch(heap, a);
    heap[a].teeth += 1;
    heap[b].teeth += 1;
    assert_heard(heap, &one, &[Written(a.into())]);

    heap[a].teeth += 1;
    one.unwatch(heap, a);
    one.watch(heap, b);
    heap.collect_with(|roots| roots.add(a));
    // One of these takes the slot of `b`, but not its watch.
    for teeth in 0..20 {
        let new = cog(heap, teeth);
        heap[new].teeth += 1;
    }
    heap[a].teeth += 1;
    assert_heard(heap, &one, &[Destroyed(b.into())]);

    let defaults = heap.default_object::<Gearbox>();
    one.watch(heap, defaults);
    heap[defaults].heat += 1;
    assert_heard(heap, &gearboxes, &[]);
    assert_heard(heap, &one, &[Written(defaults.into())]);
}

#[test]
fn a_panic_waits_for_take_events_and_stops_nothing() {
    let heap = &mut Heap::new();
    let part = cog(heap, 1);
    let faulty = Listener::with_before_write(heap, |_, _| panic!("a faulty listener"));
    faulty.watch(heap, part);
    let (cogs, teeth) = old_teeth(heap);
    heap.transact("Set", |heap| heap[part].teeth = 2).unwrap();
    assert_eq!((heap[part].teeth, teeth.try_recv()), (2, Ok(1)));

    let panic = catch_unwind(AssertUnwindSafe(|| faulty.take_events(heap))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"a faulty listener"));
    [&faulty, &cogs].iter().for_each(|it| assert_heard(heap, it, &[Written(part.into())]));
    assert!(heap.undo() && heap[part].teeth == 1);
}

#[test]
fn a_dropped_listener_frees_its_callback_and_leaves_nothing_to_the_next() {
    let heap = &mut Heap::new();
    let [written, idle] = [1, 2].map(|teeth| cog(heap, teeth));
    let held = Arc::new(());
    let in_callback = Arc::clone(&held);
    let first = Listener::with_before_write(heap, move |_, _| drop(Arc::clone(&in_callback)));
    first.watch_class(heap, Cog::class());
    heap[written].teeth += 1;
    drop(first);
    assert_eq!(Arc::strong_count(&held), 1);

    let next = Listener::new(heap);
    heap[idle].teeth += 1;
    cog(heap, 3);
    heap.collect();
    assert_heard(heap, &next, &[]);
}

#[test]
#[should_panic = "belongs to another heap"]
fn a_listener_refuses_another_heap() {
    let (mut own, mut other) = (Heap::new(), Heap::new());
    let (listener, _same_number) = (Listener::new(&mut own), Listener::new(&mut other));
    listener.take_events(&mut other);
}

#[test]
fn created_by_nests_and_lists_in_order() {
    let heap = &mut Heap::new();
    cog(heap, 0);
    let ((a, (b, inner)), outer) =
        heap.created_by(|heap| (cog(heap, 1), heap.created_by(|heap| cog(heap, 2))));
    assert_eq!((inner, outer), (vec![b.into()], vec![a.into(), b.into()]));
}

/// Each asks at its own pace, and must be able to keep a true copy of the cogs from its events alone.
#[test]
fn a_hundred_listeners_each_mirror_a_heap_that_changes_at_random() {
    let heap = &mut Heap::new();
    let mut mirrors =
        Vec::from_iter((0..100).map(|_| (listen::<Cog>(heap), super::HashMap::new())));
    let state =
        |heap: &Heap, id: ObjectId| (*heap.property::<u32>(id, "teeth").unwrap(), heap.outer(id));
    let mut seed = 1_u32;
    let mut random = |below: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as usize % below
    };
    for step in 0..3000 {
        let all = Vec::from_iter(heap.objects::<Cog>());
        let [a, b] = [(); 2].map(|()| all.get(random(all.len().max(1))).copied());
        match (random(12), a.zip(b)) {
            (0, Some((a, _))) => heap[a].teeth = step,
            (1, Some((a, _))) => heap.transact("Set", |heap| heap[a].teeth = step).unwrap(),
            (2, Some((a, _))) => heap.transact("End", |heap| heap.mark_as_garbage(a)).unwrap(),
            (3, Some((a, b))) => _ = heap.reparent(a, b),
            (4, Some((a, _))) => heap.add_to_root(a),
            (5, _) => _ = heap.try_undo(),
            (6, _) => _ = heap.try_redo(),
            (7, _) => _ = heap.collect_step(Duration::from_micros(random(2) as u64 * 500)),
            _ => _ = cog(heap, step),
        }
        let (listener, mirror) = &mut mirrors[random(100)];
        for event in listener.take_events(heap) {
            match event {
                Created(id) => assert!(mirror.insert(id, state(heap, id)).is_none()),
                Written(id) => mirror.get_mut(&id).unwrap().0 = state(heap, id).0,
                Moved { object, .. } => mirror.get_mut(&object).unwrap().1 = heap.outer(object),
                Destroyed(id) => assert!(mirror.remove(&id).is_some()),
                _ => panic!("nothing was renamed: {event:?}"),
            }
        }
        let truth = heap.objects::<Cog>().map(|it| (ObjectId::from(it), state(heap, it.into())));
        assert_eq!(*mirror, truth.collect(), "at step {step}");
    }
}

//! Closures that listen to delegates.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use uobject::Result;
use uobject::call::{DelegateHandle, ScriptDelegate};
use uobject::prelude::*;

use super::assert_error;

#[ustruct(module = "Calls")]
pub struct GongRim {
    #[uproperty]
    on_chip: MulticastDelegate<(i32,)>,
}

#[uclass(module = "Calls", extends = Actor)]
pub struct Gong {
    #[uproperty(blueprint_assignable, save_game)]
    on_hit: MulticastDelegate<(i32,)>,
    #[uproperty(edit_anywhere)]
    size: i32,
    #[uproperty]
    rim: GongRim,
    #[uproperty]
    spares: Vec<GongRim>,
    on_moved: MulticastDelegate<(String, ObjectPtr<Gong>)>,
    heard: Vec<i32>,
    handle: DelegateHandle,
}

#[uclass]
impl Gong {
    #[ufunction]
    fn hear(&mut self, force: i32) {
        self.heard.push(-force);
    }
}

fn gongs() -> (Heap, ObjectPtr<Gong>, ObjectPtr<Gong>) {
    let mut heap = Heap::new();
    let [gong, ear] = [(); 2].map(|()| heap.add(Gong::default()));
    [gong, ear].into_iter().for_each(|it| heap.add_to_root(it));
    (heap, gong, ear)
}

/// Has `ear` note each hit of `gong`, times `factor`.
fn listen(
    heap: &mut Heap,
    gong: ObjectPtr<Gong>,
    ear: ObjectPtr<Gong>,
    factor: i32,
) -> DelegateHandle {
    let note = move |heap: &mut Heap, (force,)| heap[ear].heard.push(factor * force);
    heap.listen(gong, |it| &mut it.on_hit, ear, note).unwrap()
}

/// What `ear` hears of one hit.
fn hit(heap: &mut Heap, gong: ObjectPtr<Gong>, ear: ObjectPtr<Gong>) -> Vec<i32> {
    heap.broadcast(gong, |it| &it.on_hit, (1,));
    std::mem::take(&mut heap[ear].heard)
}

#[test]
fn closures_follow_the_functions_in_order_until_they_are_unbound() {
    let (mut heap, gong, ear) = gongs();
    let handles = [1, 2, 3].map(|factor| listen(&mut heap, gong, ear, factor));
    heap[gong].on_hit.add(ear, Gong::FN_HEAR);
    assert_eq!(hit(&mut heap, gong, ear), [-1, 1, 2, 3]);
    assert!(heap.unlisten(handles[1]) && !heap.unlisten(handles[1]));
    assert!(!heap.unlisten(DelegateHandle::default()) && !gongs().0.unlisten(handles[0]));
    assert_eq!(hit(&mut heap, gong, ear), [-1, 1, 3]);
    assert!(hit(&mut heap, ear, ear).is_empty());
}

#[test]
fn each_delegate_has_its_own_by_field_by_path_and_from_a_script() -> Result<()> {
    let (mut heap, gong, ear) = gongs();
    listen(&mut heap, gong, ear, 1);
    heap.listen_property(gong, "rim.on_chip", ear, move |heap, (size,): (i32,)| {
        heap[ear].heard.push(10 * size);
    })?;
    heap.listen(
        gong,
        |it| &mut it.on_moved,
        ear,
        |heap, (place, other)| {
            heap[other].heard.push(place.len() as i32);
        },
    )?;
    heap.broadcast(gong, |it| &it.rim.on_chip, (2,));
    heap.broadcast(gong, |it| &it.on_moved, ("hall".to_owned(), ear));
    let on_hit = ScriptDelegate::of(Gong::class().property("on_hit").unwrap()).unwrap();
    on_hit.broadcast(&mut heap, gong.into(), &[Value::new(7)])?;
    assert_eq!(heap[ear].heard, [20, 4, 7]);
    Ok(())
}

#[test]
fn what_cannot_be_listened_to_is_refused() {
    let (mut heap, gong, ear) = gongs();
    heap[gong].spares.push(GongRim::default());
    assert_error(heap.listen(gong, |it| &mut it.spares[0].on_chip, ear, |_, _| {}), &["a list"]);
    assert_error(heap.listen_property(gong, "size", ear, |_, ()| {}), &["size", "`i32`"]);
    assert_error(heap.listen_property(gong, "on_hit", ear, |_, (_,): (bool,)| {}), &["bool"]);
    heap.mark_as_garbage(ear);
    assert_error(heap.listen(gong, |it| &mut it.on_hit, ear, |_, _| {}), &["the owner"]);
    assert_error(heap.listen(ear, |it| &mut it.on_hit, gong, |_, _| {}), &["garbage"]);
}

#[test]
fn a_closure_is_dropped_with_its_owner_its_target_or_its_heap() -> Result<()> {
    for ending in 0..5 {
        let ((mut heap, gong, ear), token) = (gongs(), Arc::new(()));
        let held = (Arc::clone(&token), (ending == 2).then(|| heap.pin(ear)));
        let handle = heap.listen(gong, |it| &mut it.on_hit, ear, move |_, _| _ = &held)?;
        heap.collect();
        assert_eq!(Arc::strong_count(&token), 2);
        match ending {
            0 => heap.remove_from_root(gong),
            1 => heap.remove_from_root(ear),
            2 => [Heap::remove_from_root, Heap::mark_as_garbage]
                .iter()
                .for_each(|f| f(&mut heap, ear)),
            3 => assert!(heap.unlisten(handle)),
            _ => heap = Heap::new(),
        }
        heap.collect();
        assert_eq!(Arc::strong_count(&token), 1, "ending {ending}");
    }
    Ok(())
}

#[test]
fn a_closure_may_bind_unbind_destroy_and_broadcast() -> Result<()> {
    let (mut heap, gong, ear) = gongs();
    let other = heap.add(Gong::default());
    heap[ear].handle = heap.listen(
        gong,
        |it| &mut it.on_hit,
        ear,
        move |heap, _| {
            assert!(heap.unlisten(heap[ear].handle) && heap.unlisten(heap[gong].handle));
            listen(heap, gong, ear, 100);
            heap.mark_as_garbage(other);
            assert!(heap.collect().deferred);
        },
    )?;
    heap[gong].handle = listen(&mut heap, gong, ear, 2);
    heap.listen(gong, |it| &mut it.on_hit, other, |_, _| unreachable!())?;
    listen(&mut heap, gong, ear, 3);
    assert_eq!(hit(&mut heap, gong, ear), [3]);

    heap.listen(
        gong,
        |it| &mut it.on_hit,
        ear,
        move |heap, (force,)| match force {
            1 => heap.broadcast(gong, |it| &it.on_hit, (2,)),
            _ => heap.mark_as_garbage(gong),
        },
    )?;
    listen(&mut heap, gong, ear, 7);
    assert_eq!(hit(&mut heap, gong, ear), [3, 100, 6, 200, 14, 7]);
    Ok(())
}

#[test]
fn a_panic_stops_no_other_closure() -> Result<()> {
    let (mut heap, gong, ear) = gongs();
    heap.listen(gong, |it| &mut it.on_hit, ear, |_, _| resume_unwind(Box::new(())))?;
    listen(&mut heap, gong, ear, 5);
    for _ in 0..2 {
        assert!(catch_unwind(AssertUnwindSafe(|| hit(&mut heap, gong, ear))).is_err());
    }
    assert_eq!(heap[ear].heard, [5, 5]);
    assert!(!heap.collect().deferred);
    Ok(())
}

#[test]
fn undo_keeps_closures_and_brings_back_those_of_what_it_revives() -> Result<()> {
    let (mut heap, gong, ear) = gongs();
    heap.transact("Bind", |heap| {
        heap[gong].on_hit.add(ear, Gong::FN_HEAR);
        listen(heap, gong, ear, 2);
    })?;
    assert!(heap.undo());
    assert_eq!(hit(&mut heap, gong, ear), [2]);
    heap.transact("Delete", |heap| heap.mark_as_garbage(ear))?;
    assert!(hit(&mut heap, gong, ear).is_empty());
    heap.collect();
    assert!(heap.undo());
    assert_eq!(hit(&mut heap, gong, ear), [2]);
    Ok(())
}

#[test]
fn a_closure_is_no_part_of_an_asset_or_of_its_copies() -> Result<()> {
    let ((mut heap, _, ear), folder) = (gongs(), tempfile::tempdir()?);
    heap.mount("/Game", folder.path())?;
    let package = heap.new_package("/Game/Gong")?;
    let base = heap.create(NewObject::<Gong>::new().outer(package).name("Gong").as_template())?;
    heap[package].assets.push(base.upcast());
    heap.save_package(package)?;
    let instance = heap.create(NewObject::from_template(base))?;
    listen(&mut heap, base, ear, 2);
    listen(&mut heap, instance, ear, 3);
    assert!(!heap.is_dirty(package) && heap.overrides(instance).is_empty());

    heap.edit_property(base, "size", 4)?;
    heap.reload_package(package)?;
    let loaded = heap.load::<Gong>(&heap.save(base, Format::Json)?)?.root;
    let copies = [heap.duplicate(base, package)?, heap.create(NewObject::from_template(base))?];
    let heard = [base, instance, loaded, copies[0], copies[1]].map(|it| hit(&mut heap, it, ear));
    assert_eq!(heard, [vec![2], vec![3], vec![], vec![], vec![]]);
    Ok(())
}

#[test]
fn a_restore_keeps_the_closures_of_the_actors_that_stay() -> Result<()> {
    let (mut heap, _, ear) = gongs();
    let world = heap.add(World::default());
    let [stays, goes] = [(); 2].map(|()| world.spawn_actor::<Gong>(&mut heap).unwrap());
    let options = SaveOptions::new(Format::Binary).save_game();
    let save = heap.save_with(world, &options)?;
    [stays, goes].into_iter().for_each(|it| _ = listen(&mut heap, it, ear, 2));
    assert_eq!(heap.save_with(world, &options)?, save);
    goes.destroy(&mut heap);
    world.tick(&mut heap, 0.0);
    heap.load_with::<World>(&save, &LoadOptions::new().existing(world))?;
    let heard = world.actors_of(&heap).into_iter().map(|it| hit(&mut heap, it, ear));
    assert_eq!(Vec::from_iter(heard), [vec![2], vec![]]);
    Ok(())
}

//! A world ticks the managers in it.

use super::*;

macro_rules! phase_noting {
    ($($name:ident $phase:ident),*) => {$(
        #[uclass(module = "MassTests", extends = OptIn, defaults(phase = Phase::$phase))]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Thread = GameThread;

            fn before_chunks(&self, tick: Tick<'_, Self>) {
                note(tick.heap, &stringify!($name)[2..]);
            }
        }
    )*};
}

phase_noting!(InPre PrePhysics, InDuring DuringPhysics, InEnd EndPhysics);

#[uclass(module = "MassTests", extends = Actor)]
struct Drover {
    #[uproperty]
    drives: ObjectPtr<EntityManager>,
}

#[uclass]
impl Drover {
    #[ufunction(override)]
    fn tick(this: ObjectPtr<Self>, heap: &mut Heap, seconds: f32) {
        note(heap, "Actor");
        let mass = heap[this].drives;
        if !mass.is_null() {
            mass.tick(heap, seconds).unwrap();
        }
    }
}

fn started() -> (Heap, ObjectPtr<World>, ObjectPtr<EntityManager>, ObjectPtr<Drover>) {
    let (mut heap, world, mass) = playing();
    heap[mass].add_processor::<InPre>().add_processor::<InDuring>().add_processor::<InEnd>();
    let drover = world.spawn_actor::<Drover>(&mut heap).unwrap();
    (heap, world, mass, drover)
}

fn frame(heap: &mut Heap, world: ObjectPtr<World>) -> String {
    world.tick(heap, 1.0);
    notes(heap).join(" ")
}

#[test]
fn the_phases_run_around_the_actors_of_the_managers_own_world() {
    let (mut heap, world, mass, _) = started();
    let (other, outside) = (heap.add(World::default()), heap.add(EntityManager::default()));
    heap[outside].add_processor::<InPre>();
    assert_eq!(frame(&mut heap, world), "Pre During Actor End");
    assert_eq!(frame(&mut heap, other), "");
    heap[mass].ticks_with_world = false;
    assert_eq!(frame(&mut heap, world), "Actor");
    heap[mass].ticks_with_world = true;
    assert_eq!(frame(&mut heap, world), "Pre During Actor End");
    heap.mark_as_garbage(mass);
    assert_eq!(frame(&mut heap, world), "Actor");
}

#[test]
fn a_program_that_ticks_the_manager_itself_gets_each_phase_once() {
    for place in ["before", "after", "in an actor", "by phases"] {
        let (mut heap, world, mass, drover) = started();
        heap[drover].drives = if place == "in an actor" { mass } else { ObjectPtr::null() };
        for _ in 0..3 {
            let (before, after) = match place {
                "before" => Phase::ALL.split_at(6),
                "after" => Phase::ALL.split_at(0),
                "by phases" => Phase::ALL.split_at(1),
                _ => (&[][..], &[][..]),
            };
            before.iter().for_each(|&it| mass.run_phase(&mut heap, it, 1.0).unwrap());
            world.tick(&mut heap, 1.0);
            after.iter().for_each(|&it| mass.run_phase(&mut heap, it, 1.0).unwrap());
            let mut lines = notes(&mut heap);
            lines.retain(|it| it != "Actor");
            assert_eq!(lines, ["Pre", "During", "End"], "{place}");
        }
        heap[drover].drives = ObjectPtr::null();
        assert_eq!(frame(&mut heap, world), "Actor", "{place}");
    }
}

#[test]
fn a_manager_from_a_save_game_is_ticked_as_it_was() {
    for ticks in [true, false] {
        let (mut heap, world, mass, _) = started();
        heap[mass].ticks_with_world = ticks;
        let (mut heap, world, mass) = resumed(&save_game(&heap, world, Format::Binary));
        heap[mass].add_processor::<InEnd>();
        assert_eq!(frame(&mut heap, world), if ticks { "Actor End" } else { "Actor" });
    }
}

#[test]
fn undo_brings_back_a_manager_that_goes_on_ticking() {
    let (mut heap, world, mass, _) = started();
    let entity = heap[mass].defer().spawn(Asleep);
    heap.transact("Delete", |heap| {
        heap.mark_as_garbage(mass);
        Ok(())
    })
    .unwrap();
    assert_eq!(frame(&mut heap, world), "Actor");
    heap.collect();
    heap.undo();
    assert_eq!(frame(&mut heap, world), "Pre During Actor End");
    assert!(heap[mass].contains(entity));
}

#[test]
fn a_manager_stops_with_its_outers_before_it_is_collected() {
    let (mut heap, world, mass, _) = started();
    let shepherd = heap.typed_outer::<Actor>(mass).unwrap();
    shepherd.destroy(&mut heap);
    frame(&mut heap, world);
    assert_eq!(frame(&mut heap, world), "Actor");
    assert!(heap.is_valid(mass));
}

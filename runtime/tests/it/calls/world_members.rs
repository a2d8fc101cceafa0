//! Actors and components that are made or moved without `spawn_actor` and `add_component`.

use uobject::prelude::*;

use super::assert_error;
use super::world::{Drone, Motor, drone, lines, stage};

#[test]
fn an_actor_that_is_made_in_a_level_joins_it() {
    let (mut heap, world) = stage();
    let level = heap[world].persistent_level();
    let made = [
        heap.new_object::<Drone>(level),
        heap.add_in(level, Drone::default()),
        heap.create(NewObject::new().outer(level).name("Third")).unwrap(),
    ];
    heap.create(NewObject::<Drone>::new().outer(level).as_template()).unwrap();
    heap.collect();
    assert_eq!(world.actors_of::<Drone>(&heap), made);
    assert_eq!(level.actors_of::<Drone>(&heap), made);
    assert!(lines(&mut heap).is_empty(), "it can be set up until the next tick");
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), [["drone begins"; 3], ["drone ticks 1"; 3]].concat());
}

#[test]
fn pasted_actors_join_in_the_order_of_the_text() {
    let (mut heap, world) = stage();
    let mut all = Vec::from(["a", "b", "c"].map(|name| drone(&mut heap, world, name)));
    let text = heap.copy_objects(&Vec::from_iter(all.iter().map(|&it| it.into()))).unwrap();
    let options = LoadOptions::new().outer(heap[world].persistent_level());
    let pasted = heap.paste_objects(text.as_bytes(), &options).unwrap().value;
    all.extend(pasted.into_iter().filter_map(|it| heap.cast::<Drone>(it)));
    assert_eq!(world.actors_of::<Drone>(&heap), all);
}

#[test]
fn an_actor_that_could_never_play_there_is_refused() {
    let (mut heap, world) = stage();
    let (level, loose) = (heap[world].persistent_level(), heap.add(Drone::default()));
    assert_error(heap.create(NewObject::<Drone>::new().outer(world)), &["use `spawn_actor`"]);
    assert_error(heap.duplicate(loose, world), &["use `spawn_actor`"]);
    assert_error(heap.reparent(loose, level), &["use `spawn_actor`"]);
    assert_error(heap.rename_into(loose, level, "Late"), &["use `spawn_actor`"]);
    assert_eq!(heap.objects::<Drone>().count(), 1);
}

#[test]
fn a_component_that_is_made_in_an_actor_or_moved_there_joins_it() {
    let (mut heap, world) = stage();
    let (actor, moved) = (drone(&mut heap, world, "a"), heap.add(Motor::default()));
    let made = heap.new_object::<Motor>(actor);
    let copy = heap.duplicate(made, actor).unwrap();
    heap.reparent(moved, actor).unwrap();
    heap.collect();
    assert_eq!(heap[actor].components(), [made, copy, moved].map(ObjectPtr::upcast));
    lines(&mut heap);
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap)[1..], ["motor begins", "motor ticks"].repeat(3));
}

#[test]
fn a_component_that_has_not_begun_changes_actors() {
    let mut heap = Heap::new();
    let [a, b] = [(); 2].map(|()| heap.add(Drone::default()));
    let motor = a.add_component::<Motor>(&mut heap).unwrap();
    let counts = |heap: &Heap| [a, b].map(|it| heap[it].components().len());
    heap.transact("move", |heap| heap.reparent(motor, b)).unwrap();
    assert_eq!(counts(&heap), [0, 1]);
    assert!(heap.undo());
    assert_eq!(counts(&heap), [1, 0]);
}

/// Makes its own component, as each copy of it does again.
#[uclass(extends = Actor, module = "Calls")]
pub struct Tinkerer {
    #[uproperty(transient)]
    pub motor: ObjectPtr<Motor>,
}

#[uclass]
impl ObjectHooks for Tinkerer {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].motor = heap.new_object(this);
    }
}

#[test]
fn a_component_from_post_init_is_not_doubled_in_a_copy() {
    let (mut heap, world) = stage();
    let original = heap.add(Tinkerer::default());
    let copy = heap.duplicate(original, heap[world].persistent_level()).unwrap();
    world.tick(&mut heap, 1.0);
    assert_eq!(heap[copy].components(), [heap[copy].motor.upcast()]);
}

#[test]
fn an_actor_with_many_components_has_each_once() {
    let (mut heap, world) = stage();
    let actor = heap.new_object::<Actor>(heap[world].persistent_level());
    let made: Vec<_> = (0..100).map(|_| heap.new_object::<ActorComponent>(actor)).collect();
    world.tick(&mut heap, 1.0);
    assert_eq!(heap[actor].components(), made);
}

#[test]
fn many_components_keep_their_order_whichever_are_destroyed() {
    let (mut heap, world) = stage();
    let (actor, mut rng) =
        (world.spawn_actor::<Actor>(&mut heap).unwrap(), fastrand::Rng::with_seed(1));
    let mut expected = Vec::new();
    for step in 0..900 {
        if step < 200 || expected.is_empty() || rng.u8(..4) == 0 {
            expected.push(actor.add_component::<ActorComponent>(&mut heap).unwrap());
        } else {
            let at = if rng.bool() { 0 } else { rng.usize(..expected.len()) };
            if step % 7 == 0 {
                heap.transact("Destroy", |heap| expected[at].destroy(heap)).unwrap();
                assert!(heap.undo());
                assert_eq!(heap[actor].components(), expected);
            }
            expected.remove(at).destroy(&mut heap);
        }
        assert_eq!(heap[actor].components(), expected);
        if step % 50 == 0 {
            let loaded = heap.load::<Actor>(&heap.save(actor, Format::Binary).unwrap()).unwrap();
            for copy in [loaded.root, heap.duplicate(actor, heap.transient()).unwrap()] {
                assert_eq!(heap[copy].components().len(), expected.len());
            }
        }
    }
}

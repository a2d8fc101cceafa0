use uobject::prelude::*;
use uobject::world::{get_all_actors_of_class, get_game_instance};

use super::assert_error;

#[ufunction(blueprint_pure, world_context, module = "Calls")]
fn headcount(
    heap: &Heap,
    #[uparam(default = 0)] bonus: usize,
    context: ObjectPtr<Object>,
) -> usize {
    bonus + heap.world_of(context).map_or(0, |world| heap[world].actors().len())
}

#[ufunction(blueprint_callable, world_context = here, module = "Calls")]
fn both_headcounts(
    heap: &mut Heap,
    there: ObjectPtr<Actor>,
    here: ObjectPtr<Object>,
) -> uobject::Result<[usize; 2]> {
    let theirs = heap.call_from(there, "headcount", ())?;
    Ok([heap.call_from(here, "headcount", ())?, theirs])
}

#[ufunction(blueprint_pure, world_context, callable_without_world_context, module = "Calls")]
fn is_in_a_world(heap: &Heap, context: ObjectPtr<Object>) -> bool {
    heap.world_of(context).is_some()
}

#[ufunction(world_context, module = "Calls")]
fn gaze(context: ObjectPtr<Object>, at: ObjectPtr<Object>, _far: f32) -> [ObjectPtr<Object>; 2] {
    [context, at]
}

#[uclass(module = "Calls")]
pub struct Widget {
    #[uproperty]
    pub shown_in: WeakObjectPtr<World>,
}

#[uclass]
impl Widget {
    #[ufunction(override)]
    fn get_world(&self, heap: &Heap) -> Option<ObjectPtr<World>> {
        self.shown_in.get(heap)
    }
}

#[uclass(extends = Actor, module = "Calls", meta(show_world_context_pin))]
pub struct Diplomat;

fn world_with(heap: &mut Heap, actors: usize) -> (ObjectPtr<World>, ObjectPtr<Actor>) {
    let world = heap.add(World::default());
    let spawned: Vec<_> = (0..actors).map(|_| world.spawn_actor::<Actor>(heap).unwrap()).collect();
    (world, spawned[0])
}

fn inputs(function: &str, caller: &'static Class) -> Vec<(&'static str, bool)> {
    let pins = registry().function(function).unwrap().pins(caller);
    pins.iter()
        .filter(|pin| pin.is_input())
        .map(|pin| (pin.name(), pin.defaults_to_self()))
        .collect()
}

#[test]
fn an_object_is_asked_and_then_its_outers() {
    let mut heap = Heap::new();
    let ((first, actor), (second, _)) = (world_with(&mut heap, 1), world_with(&mut heap, 1));
    let widget = heap.add_in(actor, Widget::default());
    let part = heap.new_object::<Object>(widget);
    assert_eq!(heap.world_of(part), Some(first));
    heap[widget].shown_in = second.into();
    assert_eq!((heap.world_of(part), part.get_world(&heap)), (Some(second), Some(second)));
    assert_eq!(heap.world_of(first), Some(first));
    assert_eq!(heap.world_of(ObjectId::NULL), None);
}

#[test]
fn a_default_object_has_no_world() {
    let mut heap = Heap::new();
    let (world, _) = world_with(&mut heap, 1);
    let (widget, default_world) = (heap.default_object::<Widget>(), heap.default_object::<World>());
    heap[widget].shown_in = world.into();
    assert_eq!((heap.world_of(widget), heap.world_of(default_world)), (None, None));
    assert_eq!(heap.world_of(heap[default_world].persistent_level()), None);
    assert_eq!(heap.world_from_context(widget, WorldErrorMode::ReturnNull), None);
    assert_eq!(heap.world_from_context(world, WorldErrorMode::Assert), Some(world));
}

#[test]
#[should_panic(expected = "override `get_world`")]
fn the_assert_mode_panics_with_the_cure() {
    let mut heap = Heap::new();
    let lost = heap.add(Object::default());
    let _ = heap.world_from_context(lost, WorldErrorMode::Assert);
}

#[test]
fn two_worlds_never_mix_in_nested_calls() {
    let mut heap = Heap::new();
    let ((_, one), (_, three)) = (world_with(&mut heap, 1), world_with(&mut heap, 3));
    assert_eq!(heap.call_from::<[usize; 2]>(one, "both_headcounts", (three,)).unwrap(), [1, 3]);
    assert_eq!(heap.call_from::<[usize; 2]>(three, "both_headcounts", (one,)).unwrap(), [3, 1]);
    assert_eq!(heap.call_from::<usize>(three, "headcount", (10,)).unwrap(), 13);
}

#[test]
fn the_pin_is_hidden_only_from_a_class_with_a_world() {
    assert_eq!(inputs("headcount", Actor::class()), [("bonus", false)]);
    assert_eq!(inputs("headcount", Widget::class()), [("bonus", false)]);
    assert_eq!(inputs("headcount", Object::class()), [("bonus", false), ("context", false)]);
    assert_eq!(inputs("headcount", Diplomat::class()), [("bonus", false), ("context", false)]);
    assert_eq!(inputs("is_in_a_world", Object::class()), [("context", true)]);
}

#[test]
fn a_shown_context_is_passed_by_hand() {
    let mut heap = Heap::new();
    let (world, actor) = world_with(&mut heap, 2);
    let (lost, part) = (heap.add(Object::default()), heap.new_object::<Object>(actor));
    assert_error(
        heap.call_from::<usize>(lost, "headcount", ()),
        &["`context`", "callable_without_world_context"],
    );
    assert_eq!(heap.call_from::<usize>(lost, "headcount", (0, actor)).unwrap(), 2);
    assert_eq!(heap.call_from::<usize>(part, "headcount", ()).unwrap(), 2);
    assert!(!heap.call_from::<bool>(lost, "is_in_a_world", ()).unwrap());
    assert!(!heap.call_from::<bool>(ObjectId::NULL, "is_in_a_world", ()).unwrap());

    let diplomat = world.spawn_actor::<Diplomat>(&mut heap).unwrap();
    assert_error(heap.call_from::<usize>(diplomat, "headcount", ()), &["show_world_context_pin"]);
    let args = CallArgs::new().named("context", world);
    assert_eq!(heap.call_from::<usize>(diplomat, "headcount", args).unwrap(), 3);
}

#[test]
fn the_built_in_context_functions() {
    let mut heap = Heap::new();
    let game = heap.add(GameInstance::default());
    let world = game.create_world(&mut heap).unwrap();
    let plain = world.spawn_actor::<Actor>(&mut heap).unwrap();
    let diplomat: ObjectPtr<Diplomat> =
        heap.call_from(plain, "spawn_actor_from_class", (Diplomat::class(),)).unwrap();
    let (_, elsewhere) = world_with(&mut heap, 1);

    let all = |heap: &Heap, class| get_all_actors_of_class(heap, plain.upcast(), class);
    assert_eq!(all(&heap, SubclassOf::of::<Actor>()), [plain, diplomat.upcast()]);
    assert_eq!(all(&heap, SubclassOf::null()), []);
    let found: Vec<ObjectPtr<Diplomat>> =
        heap.call_from(plain, "get_all_actors_of_class", ("Diplomat",)).unwrap();
    assert_eq!(found, [diplomat]);
    diplomat.destroy(&mut heap);
    assert_eq!(all(&heap, SubclassOf::of::<Actor>()), [plain]);

    assert_eq!(get_game_instance(&heap, plain.upcast()), Some(game));
    assert_eq!(get_game_instance(&heap, elsewhere.upcast()), None);
    assert_eq!(heap.world_of(game), Some(world));
}

#[test]
fn naming_an_argument_does_not_move_the_context() {
    let mut heap = Heap::new();
    let (_, actor) = world_with(&mut heap, 1);
    let (part, actor) = (heap.new_object::<Object>(actor), actor.upcast::<Object>());
    let mut gaze = |args: CallArgs| {
        heap.call_from::<[ObjectPtr<Object>; 2]>(part, "gaze", args.named("far", 1.0)).unwrap()
    };
    assert_eq!(gaze(CallArgs::new().arg(actor)), [part, actor]);
    assert_eq!(gaze(CallArgs::new().arg(actor).arg(part)), [actor, part]);
    assert_eq!(gaze(CallArgs::new().arg(actor).named("at", part)), [actor, part]);
}

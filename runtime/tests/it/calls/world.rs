use uobject::prelude::*;

use super::assert_error;

/// Everything that happens in one heap, in order.
#[uclass(module = "Calls")]
pub struct Diary {
    lines: Vec<String>,
}

fn note(heap: &mut Heap, line: String) {
    let diary = heap.default_object::<Diary>();
    heap[diary].lines.push(line);
}

pub(super) fn lines(heap: &mut Heap) -> Vec<String> {
    let diary = heap.default_object::<Diary>();
    std::mem::take(&mut heap[diary].lines)
}

#[uclass(extends = ActorComponent, module = "Calls")]
pub struct Motor {
    #[uproperty]
    pub power: i32,
}

#[uclass]
impl Motor {
    #[ufunction(override)]
    fn begin_play(_this: ObjectPtr<Self>, heap: &mut Heap) {
        note(heap, "motor begins".into());
    }

    #[ufunction(override)]
    fn tick(_this: ObjectPtr<Self>, heap: &mut Heap, _seconds: f32) {
        note(heap, "motor ticks".into());
    }

    #[ufunction(override)]
    fn end_play(_this: ObjectPtr<Self>, heap: &mut Heap, reason: EndPlayReason) {
        note(heap, format!("motor ends {reason:?}"));
    }
}

#[uclass(extends = Actor, module = "Calls")]
pub struct Drone {
    #[uproperty(default = "drone")]
    pub label: String,
    /// Destroyed in each tick, and when this one ends.
    #[uproperty]
    pub victim: ObjectPtr<Actor>,
    #[uproperty]
    pub spawns: bool,
}

#[uclass]
impl Drone {
    #[ufunction(override)]
    fn begin_play(this: ObjectPtr<Self>, heap: &mut Heap) {
        note(heap, format!("{} begins", heap[this].label));
    }

    #[ufunction(override)]
    fn tick(this: ObjectPtr<Self>, heap: &mut Heap, seconds: f32) {
        note(heap, format!("{} ticks {seconds}", heap[this].label));
        let victim = heap[this].victim;
        victim.destroy(heap);
        assert_eq!(heap.is_valid(victim), !victim.is_null(), "it lasts until the tick ends");
        if std::mem::take(&mut heap[this].spawns) {
            heap.world_of(this).unwrap().spawn_actor::<Self>(heap).unwrap();
        }
    }

    #[ufunction(override)]
    fn end_play(this: ObjectPtr<Self>, heap: &mut Heap, reason: EndPlayReason) {
        note(heap, format!("{} ends {reason:?}", heap[this].label));
        let victim = heap[this].victim;
        victim.destroy(heap);
    }
}

#[uclass(extends = Drone, module = "Calls", defaults(label = "rover"))]
pub struct Rover {
    #[uproperty(default_subobject = Motor)]
    pub motor: ObjectPtr<Motor>,
}

#[uclass(extends = Actor, abstract, module = "Calls")]
pub struct Phantom;

pub(super) fn stage() -> (Heap, ObjectPtr<World>) {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap.add_to_root(world);
    (heap, world)
}

pub(super) fn drone(heap: &mut Heap, world: ObjectPtr<World>, label: &str) -> ObjectPtr<Drone> {
    let prepare = |drone, heap: &mut Heap| heap.set_property(drone, "label", label);
    world.spawn_actor_with(heap, NewObject::new(), prepare).unwrap()
}

#[test]
fn an_actor_and_its_components_live_and_die_together() {
    let (mut heap, world) = stage();
    let rover = world.spawn_actor::<Rover>(&mut heap).unwrap();
    let motor = heap[rover].motor;
    assert_eq!(lines(&mut heap), ["motor begins", "rover begins"]);
    assert_eq!(
        (rover.find_component(&heap), motor.get_owner(&heap)),
        (Some(motor), rover.upcast())
    );
    heap.collect();
    world.tick(&mut heap, 0.5);
    assert_eq!(lines(&mut heap), ["rover ticks 0.5", "motor ticks"]);

    heap.add_to_root(rover);
    rover.destroy(&mut heap);
    rover.destroy(&mut heap);
    assert!(heap.is_valid(rover) && heap[rover].is_being_destroyed());
    world.tick(&mut heap, 0.25);
    assert_eq!(lines(&mut heap), ["rover ends Destroyed", "motor ends Destroyed"]);
    assert!(!heap.is_valid(rover) && !heap.is_valid(motor));
    assert_eq!((heap[world].actors(), heap[world].time_seconds()), (&[][..], 0.75));
    assert!(heap[heap[world].persistent_level()].actors().is_empty());
}

#[test]
fn changes_in_mid_tick_wait_their_turn() {
    let (mut heap, world) = stage();
    let [a, b, c] = ["a", "b", "c"].map(|label| drone(&mut heap, world, label));
    (heap[a].victim, heap[a].spawns, heap[b].victim) = (b.upcast(), true, c.upcast());
    lines(&mut heap);
    world.tick(&mut heap, 1.0);
    assert_eq!(
        lines(&mut heap),
        ["a ticks 1", "drone begins", "c ticks 1", "b ends Destroyed", "c ends Destroyed"]
    );
    heap[a].victim = ObjectPtr::null();
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), ["a ticks 1", "drone ticks 1"]);

    heap.mark_as_garbage(a);
    heap.collect();
    world.tick(&mut heap, 1.0);
    assert_eq!(heap[world].actors().len(), 1);
}

#[test]
fn components_come_and_go() {
    let (mut heap, world) = stage();
    let actor = world.spawn_actor::<Actor>(&mut heap).unwrap();
    let motor = actor.add_component::<Motor>(&mut heap).unwrap();
    assert_eq!(actor.get_component_by_class(&heap, SubclassOf::of::<Motor>()), motor.upcast());
    assert_eq!(heap.world_of(motor), Some(world));
    motor.destroy(&mut heap);
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), ["motor begins", "motor ends Destroyed"]);
    assert!(heap[actor].components().is_empty());
}

#[test]
fn spawning_by_class_and_by_template() {
    let (mut heap, world) = stage();
    let by_class = world.spawn_actor_of(&mut heap, SubclassOf::<Drone>::of::<Rover>()).unwrap();
    let template = heap.cast::<Rover>(by_class).unwrap();
    let motor = heap[template].motor;
    heap[motor].power = 9;
    lines(&mut heap);

    let copy = world.spawn_actor_from(&mut heap, template).unwrap();
    assert_eq!(lines(&mut heap), ["motor begins", "rover begins"]);
    assert_eq!(heap[copy].components(), [heap[copy].motor.upcast()]);
    assert_eq!((heap[copy].motor != motor, heap[heap[copy].motor].power), (true, 9));

    assert_error(
        world.spawn_actor_of(&mut heap, SubclassOf::<Actor>::of::<Phantom>()),
        &["abstract"],
    );
    assert!(world.spawn_actor_of(&mut heap, SubclassOf::<Actor>::null()).is_err());
    let refuse = |_, _: &mut Heap| Err(uobject::Error::other("no room"));
    assert_error(
        world.spawn_actor_with(&mut heap, NewObject::<Rover>::new(), refuse),
        &["no room"],
    );
    assert_error(ObjectPtr::<World>::null().spawn_actor::<Actor>(&mut heap), &["`World`", "null"]);
    assert_eq!((heap[world].actors().len(), heap.objects::<Motor>().count()), (2, 2));
    assert!(lines(&mut heap).is_empty());
}

#[test]
fn a_level_is_loaded_and_unloaded_whole() {
    let (mut heap, world) = stage();
    let stays = drone(&mut heap, world, "stays");
    let design = heap.add(Level::default());
    design.spawn_actor::<Rover>(&mut heap).unwrap();
    assert_eq!(lines(&mut heap), ["stays begins"]);

    let level = world.load_level(&mut heap, design).unwrap();
    assert_eq!(lines(&mut heap), ["motor begins", "rover begins"]);
    assert_error(world.unload_level(&mut heap, design), &["not in that world"]);
    let persistent = heap[world].persistent_level();
    assert_error(world.unload_level(&mut heap, persistent), &["persistent"]);

    world.unload_level(&mut heap, level).unwrap();
    assert_eq!(lines(&mut heap), ["rover ends LevelUnloaded", "motor ends LevelUnloaded"]);
    assert_eq!((heap[world].actors(), heap[world].levels().count()), (&[stays.upcast()][..], 1));
    assert!(level.spawn_actor::<Actor>(&mut heap).is_err());
    heap.collect();
    assert_eq!(heap.objects::<Rover>().count(), 0);
}

#[test]
fn shutting_down_ends_everything() {
    let mut heap = Heap::new();
    let game = heap.add(GameInstance::default());
    heap.add_to_root(game);
    let world = game.create_world(&mut heap).unwrap();
    world.add_level(&mut heap, "Cave").unwrap().spawn_actor::<Drone>(&mut heap).unwrap();
    heap.collect();
    world.shut_down(&mut heap);
    assert_eq!(lines(&mut heap), ["drone begins", "drone ends WorldShutDown"]);
    assert!(!heap.is_valid(world) && heap[game].worlds().is_empty());
}

#[test]
fn a_copy_of_a_world_begins_play_at_its_first_tick() {
    let (mut heap, world) = stage();
    world.spawn_actor::<Rover>(&mut heap).unwrap();
    let copy = heap.duplicate(world, heap.transient()).unwrap();
    lines(&mut heap);
    copy.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), ["motor begins", "rover begins", "rover ticks 1", "motor ticks"]);
    assert_eq!(heap.world_of(heap[copy].actors()[0]), Some(copy));
}

#[test]
fn a_loaded_world_plays_on() {
    let (mut heap, world) = stage();
    world.spawn_actor::<Rover>(&mut heap).unwrap();
    world.tick(&mut heap, 2.0);
    let bytes = heap.save(world, Format::Binary).unwrap();

    let mut heap = Heap::new();
    let world = heap.load::<World>(&bytes).unwrap().root;
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), ["motor begins", "rover begins", "rover ticks 1", "motor ticks"]);
    assert_eq!((heap[world].time_seconds(), heap.objects::<Level>().count()), (3.0, 1));
}

#[uclass(extends = Actor, module = "Calls")]
pub struct Boxer {
    #[uproperty]
    pub opponent: ObjectPtr<Boxer>,
    #[uproperty]
    pub on_hit: MulticastDelegate<(i32,)>,
    pub score: i32,
    pub score_seen_in_tick: i32,
    pub is_bad_loser: bool,
}

#[uclass]
impl Boxer {
    #[ufunction(override)]
    fn tick(this: ObjectPtr<Self>, heap: &mut Heap, _seconds: f32) {
        if let Some(opponent) = heap.cast::<Self>(heap[this].opponent) {
            opponent.hit(heap);
            heap[this].score_seen_in_tick = heap[this].score;
        }
    }

    #[ufunction(override)]
    fn end_play(&mut self, _reason: EndPlayReason) {
        assert!(!self.is_bad_loser);
    }

    #[ufunction]
    fn hit(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap.broadcast(this, |boxer| &boxer.on_hit, (3,));
    }

    #[ufunction]
    fn add_score(&mut self, points: i32) {
        self.score += points;
    }
}

#[test]
fn an_event_may_re_enter_the_actor_that_is_ticking() {
    let (mut heap, world) = stage();
    let [a, b] = [(); 2].map(|()| world.spawn_actor::<Boxer>(&mut heap).unwrap());
    heap[a].opponent = b;
    heap[b].on_hit.add(a, Boxer::FN_ADD_SCORE);
    world.tick(&mut heap, 1.0);
    assert_eq!(heap[a].score_seen_in_tick, 3);
}

#[test]
fn the_tick_after_a_panic_finishes_the_destruction() {
    let (mut heap, world) = stage();
    let boxers = [(); 2].map(|()| world.spawn_actor::<Boxer>(&mut heap).unwrap());
    heap[boxers[0]].is_bad_loser = true;
    boxers.iter().for_each(|boxer| boxer.destroy(&mut heap));
    let tick = std::panic::AssertUnwindSafe(|| world.tick(&mut heap, 1.0));
    assert!(std::panic::catch_unwind(tick).is_err());
    world.tick(&mut heap, 1.0);
    heap.collect();
    assert!(heap[world].actors().is_empty() && heap.objects::<Boxer>().count() == 0);
}

#[test]
fn a_duplicated_or_pasted_actor_joins_its_level_and_world() {
    let (mut heap, world) = stage();
    let level = world.add_level(&mut heap, "Cave").unwrap();
    let rover = level.spawn_actor::<Rover>(&mut heap).unwrap();
    let copy = heap.duplicate(rover, level).unwrap();
    let text = heap.copy_objects(&[rover.into()]).unwrap();
    let pasted = heap.paste_objects(text.as_bytes(), &LoadOptions::new().outer(level)).unwrap();
    let all = [rover, copy, heap.cast(pasted.value[0]).unwrap()];
    assert_eq!(world.actors_of::<Rover>(&heap), all);
    assert_eq!(level.actors_of::<Rover>(&heap), all);
    heap.duplicate(rover, heap.transient()).unwrap();

    heap.collect();
    lines(&mut heap);
    world.tick(&mut heap, 1.0);
    let seen = lines(&mut heap);
    let count = |line| seen.iter().filter(|it| *it == line).count();
    assert_eq!((count("rover begins"), count("rover ticks 1"), count("motor ticks")), (2, 3, 3));

    copy.destroy(&mut heap);
    assert_eq!(world.actors_of::<Drone>(&heap), [all[0].upcast(), all[2].upcast()]);
    assert!(world.actors_of::<Boxer>(&heap).is_empty());
    world.unload_level(&mut heap, level).unwrap();
    assert!(heap[world].actors().is_empty() && !heap.is_valid(all[2]));
}

#[test]
fn a_duplicated_level_joins_its_world_with_each_actor_once() {
    let (mut heap, world) = stage();
    let design = heap.add(Level::default());
    for _ in 0..3 {
        design.spawn_actor::<Drone>(&mut heap).unwrap();
    }
    let level = heap.duplicate(design, world).unwrap();
    assert_eq!((heap[world].levels().last(), heap[level].actors().len()), (Some(level), 3));
    assert_eq!(heap[world].actors(), heap[level].actors());

    let twin = heap.duplicate(world, heap.transient()).unwrap();
    assert_eq!((heap[twin].levels().count(), heap[twin].actors().len()), (2, 3));
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap).len(), 6);
}

#[test]
fn undoing_a_duplication_takes_the_actor_out_of_its_world() {
    let (mut heap, world) = stage();
    let (original, level) = (drone(&mut heap, world, "a"), heap[world].persistent_level());
    let copy = heap.transact("duplicate", |heap| heap.duplicate(original, level)).unwrap();
    heap.undo();
    assert_eq!(world.actors_of::<Drone>(&heap), [original]);
    heap.redo();
    assert_eq!(world.actors_of::<Drone>(&heap), [original, copy]);
}

#[test]
fn undoing_a_destruction_before_the_tick_lets_the_actor_play_on() {
    let (mut heap, world) = stage();
    let actor = drone(&mut heap, world, "a");
    heap.transact("destroy", |heap| actor.destroy(heap)).unwrap();
    assert!(heap.undo() && !heap[actor].is_being_destroyed());
    lines(&mut heap);
    world.tick(&mut heap, 1.0);
    assert_eq!(lines(&mut heap), ["a ticks 1"]);

    assert!(heap.redo() && heap[actor].is_being_destroyed());
    world.tick(&mut heap, 1.0);
    assert!(!heap.is_valid(actor));
}

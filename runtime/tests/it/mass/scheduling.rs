use uobject::ErrorKind;

use super::*;

macro_rules! noting {
    ($($name:ident),*) => {$(
        #[uclass(module = "MassTests", extends = OptIn)]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Thread = GameThread;
            type Query = ();

            fn execute(&self, chunk: Chunk<'_, Self>) {
                note(chunk.heap, &stringify!($name)[4..]);
            }
        }
    )*};
}

noting!(TurnC, TurnA, TurnB);

fn settings<P: Processor>(heap: &mut Heap) -> &mut MassProcessor {
    let defaults = heap.default_object::<P>().upcast::<MassProcessor>();
    &mut heap[defaults]
}

fn three() -> (Heap, ObjectPtr<EntityManager>) {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<TurnB>().add_processor::<TurnC>().add_processor::<TurnA>();
    mass.spawn(&mut heap, ()).unwrap();
    (heap, mass)
}

fn turns(heap: &mut Heap, mass: ObjectPtr<EntityManager>) -> String {
    mass.tick(heap, 1.0).unwrap();
    notes(heap).concat()
}

#[test]
fn the_order_of_registration_never_matters() {
    type Add = fn(&mut EntityManager) -> &mut EntityManager;
    let mut adds: [Add; 3] = [
        EntityManager::add_processor::<TurnA>,
        EntityManager::add_processor::<TurnB>,
        EntityManager::add_processor::<TurnC>,
    ];
    for seed in 0..12 {
        let (mut heap, mass) = setup();
        fastrand::Rng::with_seed(seed).shuffle(&mut adds);
        adds.iter().fold(&mut heap[mass], |manager, add| add(manager));
        mass.spawn(&mut heap, ()).unwrap();
        assert_eq!(turns(&mut heap, mass), "ABC");
        settings::<TurnA>(&mut heap).after = names(["TurnB"]);
        settings::<TurnC>(&mut heap).before = names(["/Script/MassTests.TurnB"]);
        assert_eq!(turns(&mut heap, mass), "CBA");
    }
}

#[test]
fn phases_run_in_order_or_one_at_a_time() {
    let (mut heap, mass) = three();
    settings::<TurnA>(&mut heap).phase = Phase::FrameEnd;
    settings::<TurnA>(&mut heap).after = names(["TurnB"]);
    settings::<TurnB>(&mut heap).phase = Phase::DuringPhysics;
    assert_eq!(turns(&mut heap, mass), "CBA");
    let each = Phase::ALL.map(|phase| {
        mass.run_phase(&mut heap, phase, 1.0).unwrap();
        notes(&mut heap).concat()
    });
    assert_eq!(each, ["C", "", "B", "", "", "A"]);

    settings::<TurnC>(&mut heap).after = names(["TurnA"]);
    let error = mass.tick(&mut heap, 1.0).unwrap_err().to_string();
    assert!(error.contains(
        "`TurnC` is in PrePhysics, so it cannot run after `TurnA`, which is in FrameEnd"
    ));
}

#[test]
fn priority_decides_what_before_and_after_leave_open() {
    let (mut heap, mass) = three();
    settings::<TurnC>(&mut heap).execution_priority = 2;
    settings::<TurnA>(&mut heap).execution_priority = -1;
    assert_eq!(turns(&mut heap, mass), "CBA");
    settings::<TurnC>(&mut heap).after = names(["TurnA"]);
    assert_eq!(turns(&mut heap, mass), "BAC");
}

#[test]
fn groups_nest_with_dots() {
    let (mut heap, mass) = three();
    settings::<TurnB>(&mut heap).group = "Mind.Steering".into();
    settings::<TurnC>(&mut heap).group = "Mind".into();
    settings::<TurnA>(&mut heap).after = names(["Mind.Steering"]);
    assert_eq!(turns(&mut heap, mass), "BAC");
    settings::<TurnA>(&mut heap).after = names(["Mind"]);
    settings::<TurnB>(&mut heap).after = names(["Mind"]);
    assert_eq!(turns(&mut heap, mass), "CBA");
}

#[test]
fn a_cycle_names_its_members_and_no_others() {
    let (mut heap, mass) = three();
    settings::<TurnA>(&mut heap).after = names(["TurnB"]);
    settings::<TurnB>(&mut heap).after = names(["TurnC"]);
    settings::<TurnB>(&mut heap).before = names(["TurnC"]);
    assert_eq!(
        mass.tick(&mut heap, 1.0).unwrap_err().to_string(),
        "processors wait in a cycle: `TurnB` waits for `TurnC` (declared after `TurnC`), and `TurnC` waits \
         for `TurnB` (which is declared before `TurnC`); remove one of these orders"
    );
    heap[mass].remove_processor::<TurnC>();
    assert_eq!(turns(&mut heap, mass), "BA");
}

#[test]
fn an_unknown_name_or_a_bad_setting_is_an_error_before_anything_runs() {
    let (mut heap, mass) = three();
    settings::<TurnC>(&mut heap).before = names(["BurnCandels"]);
    let error = mass.tick(&mut heap, 1.0).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    assert!(error.message().contains("`TurnC` runs before `BurnCandels`"), "{error}");
    assert!(error.message().contains("did you mean `BurnCandles`"), "{error}");
    settings::<TurnC>(&mut heap).before = names(["SpotAdded"]);
    assert!(mass.tick(&mut heap, 1.0).unwrap_err().message().contains("an observer has no order"));
    settings::<TurnC>(&mut heap).before.clear();
    settings::<TurnC>(&mut heap).chunk_size = 0;
    assert!(mass.tick(&mut heap, 1.0).unwrap_err().message().contains("`chunk_size` of 0"));
    assert!(notes(&mut heap).is_empty());
}

#[test]
fn execution_flags_follow_the_worlds_mode() {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    let mass = heap.add_in(world, EntityManager::default());
    heap[mass].add_processor::<TurnA>().add_processor::<TurnB>().add_processor::<TurnC>();
    mass.spawn(&mut heap, ()).unwrap();
    settings::<TurnB>(&mut heap).execution_flags = ExecutionFlags::CLIENT;
    settings::<TurnC>(&mut heap).execution_flags = ExecutionFlags::SERVER | ExecutionFlags::CLIENT;
    // The order passes through `TurnB` even where that does not run.
    settings::<TurnB>(&mut heap).before = names(["TurnA"]);
    settings::<TurnB>(&mut heap).after = names(["TurnC"]);
    for (mode, expected) in
        [(NetMode::Standalone, "A"), (NetMode::Server, "CA"), (NetMode::Client, "CB")]
    {
        heap[world].set_net_mode(mode);
        assert_eq!(turns(&mut heap, mass), expected);
    }
}

macro_rules! idle {
    ($($name:ident: ($($query:tt)*);)*) => {$(
        #[uclass(module = "MassTests", extends = OptIn)]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Query = ($($query)*);

            fn execute(&self, _: Chunk<'_, Self>) {}
        }
    )*};
}

idle! {
    IdleAwake: (&mut Spot, &Pace, Without<Asleep>);
    IdleDozing: (&mut Spot, &Pace, With<Asleep>);
    IdleReader: (Option<&Spot>,);
}

#[test]
fn the_schedule_gives_each_reason_and_time() {
    let (mut heap, mass) = setup();
    heap[mass].auto_register = false;
    heap[mass]
        .add_processor::<IdleAwake>()
        .add_processor::<IdleDozing>()
        .add_processor::<IdleReader>();
    heap[mass].add_processor::<TurnA>().add_processor::<TurnB>();
    settings::<IdleReader>(&mut heap).group = "Late".into();
    settings::<TurnA>(&mut heap).after = names(["Late"]);
    settings::<TurnB>(&mut heap).phase = Phase::FrameEnd;
    settings::<TurnB>(&mut heap).execution_flags = ExecutionFlags::CLIENT;
    let expected = "\
PrePhysics
  1. IdleAwake
  1. IdleDozing
  2. IdleReader, in Late
       waits for IdleAwake (both use `Spot`, and one writes it)
       waits for IdleDozing (both use `Spot`, and one writes it)
  3. TurnA, on the game thread
       waits for IdleReader (declared after `Late`)
FrameEnd
  1. TurnB, on the game thread, skipped in Standalone mode
";
    assert_eq!(mass.schedule(&mut heap).unwrap().to_string(), expected);

    mass.spawn(&mut heap, (Spot::default(), Pace::default())).unwrap();
    mass.spawn(&mut heap, (Spot::default(), Pace::default(), Asleep)).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    let schedule = mass.schedule(&mut heap).unwrap();
    assert!(schedule.processors().iter().all(|line| line.time.is_some() == line.runs));
    assert!(schedule.to_string().contains("1. IdleAwake: "));
}

#[test]
fn a_manager_keeps_the_mode_of_a_world_that_is_shut_down() {
    let mut heap = Heap::new();
    let world = heap.add(World::default());
    heap[world].set_net_mode(NetMode::Client);
    let mass = heap.add_in(world, EntityManager::default());
    heap.add_to_root(mass);
    heap[mass].add_processor::<TurnA>().add_processor::<TurnB>();
    settings::<TurnB>(&mut heap).execution_flags = ExecutionFlags::CLIENT;
    mass.spawn(&mut heap, ()).unwrap();
    world.shut_down(&mut heap);
    assert_eq!(turns(&mut heap, mass), "B");
    heap.collect();
    assert_eq!(turns(&mut heap, mass), "B");
}

use std::sync::{Condvar, Mutex};
use std::time::Duration;

use uobject::ErrorKind;

use super::*;

#[ustruct(module = "MassTests")]
struct Candle {
    #[uproperty]
    burnt: f32,
}

#[uclass(module = "MassTests", extends = MassProcessor)]
struct BurnCandles {
    #[uproperty(config, default = 2.0)]
    rate: f32,
}

#[uclass]
impl Processor for BurnCandles {
    type Query = &mut Candle;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|candle| candle.burnt += self.rate * chunk.dt);
    }
}

#[test]
fn a_processor_registers_itself_and_follows_its_class_defaults() {
    let (mut heap, mass) = setup();
    let candle = mass.spawn(&mut heap, Candle::default()).unwrap();
    let tick = |heap: &mut Heap| {
        mass.tick(heap, 0.5).unwrap();
        std::mem::take(&mut heap[mass].get_mut::<Candle>(candle).unwrap().burnt)
    };
    assert_eq!(tick(&mut heap), 1.0);
    let defaults = heap.default_object::<BurnCandles>();
    heap[defaults].rate = 8.0;
    assert_eq!(tick(&mut heap), 4.0);
    heap[mass].auto_register = false;
    assert_eq!(tick(&mut heap), 0.0);
    heap[mass].auto_register = true;
    heap[defaults].auto_register = false;
    assert_eq!(tick(&mut heap), 0.0);
    heap[mass].add_processor::<BurnCandles>();
    assert_eq!(tick(&mut heap), 4.0);
}

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 7))]
struct Stride;

#[uclass]
impl Processor for Stride {
    type Query = (&mut Spot, Option<&Pace>, Option<Shared<Squad>>, Option<&Holding>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        let (spots, paces, squad, holdings) = chunk.fragments.slices();
        assert!(spots.len() == chunk.entities.len() && (1..=7).contains(&spots.len()));
        for (row, spot) in spots.iter_mut().enumerate() {
            spot.x += paces.map_or(0, |paces| paces[row].x) + squad.map_or(0, |squad| squad.number);
            spot.x += holdings.map_or(0, |holdings| chunk.heap[holdings[row].toy].size);
        }
    }
}

#[test]
fn a_chunk_gives_slices_shared_values_and_the_heap() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Stride>();
    let toy = heap.add(MassToy { size: 1000, ..MassToy::default() });
    let paced = mass
        .spawn_batch(&mut heap, spots(0..30).map(|it| (it, Pace { x: it.x }, squad(100))))
        .unwrap();
    let player = mass.spawn(&mut heap, (Spot { x: 1 }, Holding { toy })).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    assert!(
        paced.iter().zip(0..).all(|(&it, x)| heap[mass].get(it) == Some(&Spot { x: 2 * x + 100 }))
    );
    assert_eq!(heap[mass].get(player), Some(&Spot { x: 1001 }));
}

#[ustruct(module = "MassTests")]
struct Quarry {
    #[uproperty]
    entity: Entity,
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Chase;

#[uclass]
impl Processor for Chase {
    type Query = (&mut Spot, &Quarry);
    type Lookup = (&Spot, Without<Quarry>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        let all = chunk.lookup.iter().count() as i32;
        for (spot, quarry) in chunk.fragments {
            spot.x = chunk.lookup.get(quarry.entity).map_or(-all, |(there, ())| there.x);
        }
    }
}

#[test]
fn a_lookup_reads_other_entities() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Chase>();
    let prey = mass.spawn_batch(&mut heap, spots(10..14)).unwrap();
    mass.destroy(&mut heap, prey[0]).unwrap();
    mass.spawn_batch(&mut heap, prey.iter().map(|&entity| (Spot::default(), Quarry { entity })))
        .unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    let xs: Vec<_> = heap[mass].query::<(&Spot, With<Quarry>)>().map(|(spot, ())| spot.x).collect();
    assert_eq!(xs, [-3, 11, 12, 13]);
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Workless;

#[test]
fn a_processor_class_without_an_impl_is_an_error() {
    let (mut heap, mass) = setup();
    let defaults = heap.default_object::<Workless>();
    heap[defaults].auto_register = true;
    let error = mass.tick(&mut heap, 1.0).unwrap_err();
    assert!(error.message().contains("write `#[uclass] impl Processor for Workless`"), "{error}");
}

type Alias = Spot;

#[uclass(module = "MassTests", extends = OptIn)]
struct Aliasing;

#[uclass]
impl Processor for Aliasing {
    type Query = (&mut Spot, &Alias);

    fn execute(&self, _: Chunk<'_, Self>) {}
}

#[test]
fn a_query_that_would_race_with_itself_is_refused() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Aliasing>();
    let error = mass.tick(&mut heap, 1.0).unwrap_err();
    assert!(error.message().contains("`Aliasing` cannot run: the query borrows `Spot` twice"));
}

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 1))]
struct Meddle {
    #[uproperty]
    manager: ObjectPtr<EntityManager>,
}

#[uclass]
impl Processor for Meddle {
    type Thread = GameThread;
    type Query = With<Spot>;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        note(chunk.heap, format!("{:?}", std::thread::current().id()));
        assert_eq!(
            self.manager.spawn(chunk.heap, Asleep).unwrap_err().kind(),
            ErrorKind::NotAllowed
        );
        assert!(panic_of(|| chunk.heap[self.manager].len()).contains("is running a processor"));
        chunk.heap[self.manager].defer().spawn(Asleep);
    }
}

#[test]
fn the_game_thread_is_the_callers_and_must_defer_changes() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Meddle>().threads = 3;
    let defaults = heap.default_object::<Meddle>();
    heap[defaults].manager = mass;
    mass.spawn_batch(&mut heap, spots(0..3)).unwrap();
    mass.run_phase(&mut heap, Phase::PrePhysics, 1.0).unwrap();
    assert_eq!(notes(&mut heap), vec![format!("{:?}", std::thread::current().id()); 3]);
    assert_eq!(heap[mass].count::<With<Asleep>>(), 3);
}

/// Returns only if another thread comes here too.
fn meet(place: &(Mutex<u8>, Condvar)) {
    let mut present = place.0.lock().unwrap();
    *present += 1;
    place.1.notify_all();
    let waited =
        place.1.wait_timeout_while(present, Duration::from_secs(60), |present| *present < 2);
    assert!(!waited.unwrap().1.timed_out(), "nothing ran beside this");
}

macro_rules! meeting {
    ($name:ident, $fragment:ty, $place:ident) => {
        #[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 1))]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Query = &mut $fragment;

            fn execute(&self, _: Chunk<'_, Self>) {
                meet(&$place);
            }
        }
    };
}

static PROCESSORS: (Mutex<u8>, Condvar) = (Mutex::new(0), Condvar::new());
static CHUNKS: (Mutex<u8>, Condvar) = (Mutex::new(0), Condvar::new());
meeting!(MeetSpots, Spot, PROCESSORS);
meeting!(MeetPaces, Pace, PROCESSORS);
meeting!(MeetNames, Nickname, CHUNKS);

#[test]
fn processors_and_chunks_really_run_at_once() {
    let (mut heap, mass) = setup();
    heap[mass]
        .add_processor::<MeetSpots>()
        .add_processor::<MeetPaces>()
        .add_processor::<MeetNames>();
    heap[mass].threads = 2;
    let entity = mass.spawn(&mut heap, (Spot::default(), Pace::default())).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    mass.destroy(&mut heap, entity).unwrap();
    mass.spawn_batch(&mut heap, ["a", "b"].map(nickname)).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!((*PROCESSORS.0.lock().unwrap(), *CHUNKS.0.lock().unwrap()), (2, 2));
}

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 16))]
struct Churn;

#[uclass]
impl Processor for Churn {
    type Query = (Entity, &Spot);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (entity, &Spot { x }) in chunk.fragments {
            match x % 11 {
                0 => chunk.commands.destroy(entity),
                1 => _ = chunk.commands.spawn((Spot { x: x * 7 % 1000 }, Pace { x: 1 })),
                2 | 3 => chunk.commands.add(entity, squad(x % 4)),
                4 => chunk.commands.remove::<Shared<Squad>>(entity),
                _ => chunk.commands.add(entity, Pace { x: x % 5 }),
            }
        }
    }
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let run = |threads| {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<Churn>().add_processor::<Stride>().threads = threads;
        mass.spawn_batch(&mut heap, spots(0..1500)).unwrap();
        (0..10).for_each(|_| mass.tick(&mut heap, 1.0).unwrap());
        let rows = heap[mass].query::<(Entity, &Spot, Option<&Pace>, Option<Shared<Squad>>)>();
        rows.map(|row| format!("{row:?}")).collect::<Vec<_>>()
    };
    let alone = run(1);
    assert!(alone.len() > 500);
    [0, 2, 5].into_iter().for_each(|threads| assert_eq!(run(threads), alone));
}

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 2))]
struct Stumble;

#[uclass]
impl Processor for Stumble {
    type Query = &Spot;

    fn execute(&self, mut chunk: Chunk<'_, Self>) {
        chunk.commands.destroy_batch(chunk.entities);
        assert!(chunk.fragments.all(|spot| spot.x != 5), "five");
    }
}

#[test]
fn a_panicking_processor_leaves_the_store_usable() {
    for threads in [1, 2] {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<Stumble>().threads = threads;
        let all = mass.spawn_batch(&mut heap, spots(0..10)).unwrap();
        assert_eq!(panic_of(|| mass.tick(&mut heap, 1.0)), "five");
        assert_eq!(heap[mass].len(), 10);
        let litter = heap.add(MassToy::default());
        heap.collect();
        assert!(!heap.is_valid(litter));
        heap[mass].get_mut::<Spot>(all[5]).unwrap().x = 0;
        mass.tick(&mut heap, 1.0).unwrap();
        assert!(heap[mass].is_empty());
    }
}

#[test]
fn config_changes_a_processors_settings_and_its_schedule() {
    let (mut heap, mass) = setup();
    let candle = mass.spawn(&mut heap, Candle::default()).unwrap();
    let ini = "[/Script/MassTests.BurnCandles]\nRate=5\nPhase=FrameEnd\nGroup=Fire\n+After=Stride\n\
               ExecutionFlags=(Standalone=True,Server=False)\n";
    let mut config = Config::new();
    config.add(ConfigLayer::Default, "Mass", ini).unwrap();
    let report = heap.load_config(config).unwrap();
    assert!(report.is_empty(), "{report}");
    let burnt = [Phase::PrePhysics, Phase::FrameEnd].map(|phase| {
        mass.run_phase(&mut heap, phase, 1.0).unwrap();
        heap[mass].get::<Candle>(candle).unwrap().burnt
    });
    assert_eq!(burnt, [0.0, 5.0]);
    let defaults = heap.default_object::<BurnCandles>();
    assert_eq!(heap[defaults].execution_flags, ExecutionFlags::STANDALONE);
    assert_eq!(heap[defaults].after, names(["Stride"]));
}

#[test]
fn unreals_keys_are_read_and_a_saved_change_overrules_them() {
    let ini = "[/Script/MassTests.BurnCandles]\nbAutoRegisterWithProcessingPhases=False\n\
               ProcessingPhase=PostPhysics\nExecutionFlags=13\nbRequiresGameThreadExecution=True\n\
               ExecutionPriority=4\n\
               ExecutionOrder=(ExecuteInGroup=\"Fire\",ExecuteBefore=,ExecuteAfter=(\"Stride\",\"Chase\")) ;why\n\
               [/Script/MassTests.Stride]\nExecutionOrder=(ExecuteInGroup=\"\",ExecuteBefore=(Chase))\n";
    let load = |ini: &str| {
        let (mut heap, mut config) = (Heap::new(), Config::new());
        config.add(ConfigLayer::Default, "Mass", ini).unwrap();
        let report = heap.load_config(config).unwrap();
        assert!(report.is_empty(), "{report}");
        (heap.default_object::<BurnCandles>(), heap)
    };
    let (candles, mut heap) = load(ini);
    let (stride, settings) = (heap.default_object::<Stride>(), &heap[candles]);
    assert!(!settings.auto_register && settings.requires_game_thread_execution);
    assert_eq!((settings.phase, settings.execution_priority), (Phase::PostPhysics, 4));
    assert_eq!(settings.execution_flags, ExecutionFlags::STANDALONE | ExecutionFlags::CLIENT);
    assert_eq!((settings.group, &settings.after), ("Fire".into(), &names(["Stride", "Chase"])));
    assert!(settings.before.is_empty() && heap[stride].group.is_none());
    assert_eq!(heap[stride].before, names(["Chase"]));

    heap[candles].after.clear();
    heap.save_config_to(candles, ConfigLayer::Default).unwrap();
    let (candles, heap) = load(&heap.config().unwrap().text(ConfigLayer::Default, "Mass").unwrap());
    assert!(heap[candles].after.is_empty() && heap[candles].group == "Fire");
}

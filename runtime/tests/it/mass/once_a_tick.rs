//! Work outside the chunks, outputs, neighbours and subclasses.

use super::*;

#[ustruct(module = "MassTests")]
struct Tally {
    #[uproperty]
    toy: ObjectPtr<MassToy>,
    total: i32,
    paces: usize,
}

/// Takes the sum of all spots from each, and then counts with a second query.
#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 3))]
struct Summing {
    #[uproperty(default = 1)]
    factor: i32,
}

#[uclass]
impl Processor for Summing {
    type Query = &mut Spot;
    type Output = Tally;

    fn before_chunks(&self, tick: Tick<'_, Self>) {
        tick.output.total +=
            self.factor * tick.entities.query::<&Spot>().map(|it| it.x).sum::<i32>();
        tick.output.toy = tick.heap.objects::<MassToy>().next().unwrap_or_default();
    }

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|spot| spot.x -= chunk.output.total);
    }

    fn after_chunks(&self, mut tick: Tick<'_, Self>) {
        tick.entities.par_for_each::<(&mut Pace, &Spot)>(|(pace, spot)| pace.x = spot.x);
        tick.output.paces = tick.entities.count::<&Pace>();
    }
}

/// Its name sorts first, so only its input puts it last.
#[uclass(module = "MassTests", extends = OptIn)]
struct Announce;

#[uclass]
impl Processor for Announce {
    type Query = &mut Nickname;
    type Input = Summing;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        let Tally { total, paces, .. } = chunk.input;
        chunk.fragments.for_each(|name| name.text = format!("{total} by {paces}"));
    }
}

#[test]
fn work_before_and_after_the_chunks_runs_once_and_later_processors_read_its_output() {
    for threads in [1, 3] {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<Summing>().add_processor::<Announce>().threads = threads;
        let all =
            mass.spawn_batch(&mut heap, spots(0..10).map(|it| (it, Pace::default()))).unwrap();
        let herald = mass.spawn(&mut heap, nickname("")).unwrap();
        assert!(heap[mass].output::<Summing>().is_none());
        mass.tick(&mut heap, 1.0).unwrap();
        assert_eq!(heap[mass].get(herald), Some(&nickname("45 by 10")));
        assert!(all.iter().zip(-45..).all(|(&it, x)| heap[mass].get(it) == Some(&Pace { x })));
        // The output starts afresh, also with no chunks.
        mass.destroy_batch(&mut heap, &all).unwrap();
        mass.tick(&mut heap, 1.0).unwrap();
        assert_eq!(heap[mass].get(herald), Some(&nickname("0 by 0")));
        let schedule = mass.schedule(&mut heap).unwrap().to_string();
        assert!(schedule.contains("waits for Summing (reads its output)"), "{schedule}");
    }
}

#[test]
fn an_output_keeps_its_objects_alive() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Summing>();
    let toy = heap.add(MassToy::default());
    mass.tick(&mut heap, 1.0).unwrap();
    heap.collect();
    assert!(heap.is_valid(toy) && heap[mass].output::<Summing>().unwrap().toy == toy);
}

#[uclass(module = "MassTests", extends = Summing, defaults(factor = 2))]
struct Doubling;

#[uclass(module = "MassTests", extends = Doubling, defaults(factor = 3))]
struct Tripling;

#[test]
fn an_input_that_cannot_come_first_is_an_error() {
    let (mut heap, mass) = setup();
    let error = |heap: &mut Heap| mass.tick(heap, 1.0).unwrap_err().to_string();
    heap[mass].add_processor::<Announce>();
    assert!(error(&mut heap).contains("`Summing`, which this manager does not run"));
    heap[mass].add_processor::<Doubling>().add_processor::<Tripling>();
    assert!(error(&mut heap).contains("both `Doubling` and `Tripling`"));
    heap[mass].add_processor::<Summing>();
    let defaults = heap.default_object::<Summing>();
    heap[defaults].phase = Phase::FrameEnd;
    assert!(error(&mut heap).contains("which runs later, in FrameEnd"));
}

#[uclass(module = "MassTests", extends = OptIn, defaults(after = names(["Summing"])))]
struct Auditing;

#[uclass]
impl Processor for Auditing {
    type Thread = GameThread;

    fn before_chunks(&self, tick: Tick<'_, Self>) {
        let xs: Vec<_> = tick.entities.query::<&Spot>().map(|it| it.x).collect();
        note(tick.heap, format!("{xs:?}"));
        tick.commands.spawn(Asleep);
    }
}

#[test]
fn a_subclass_inherits_the_work_and_stands_in_for_its_base() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Tripling>().add_processor::<Announce>().add_processor::<Auditing>();
    let entity = mass.spawn(&mut heap, (Spot { x: 5 }, nickname(""))).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!(heap[mass].get(entity), Some(&nickname("15 by 0")));
    assert_eq!(notes(&mut heap), ["[-10]"]);
    assert_eq!(heap[mass].output::<Summing>().unwrap().total, 15);
    assert_eq!(heap[mass].count::<&Asleep>(), 1);
}

#[ustruct(module = "MassTests")]
struct Odometer {
    #[uproperty]
    miles: i32,
}

#[uclass(module = "MassTests", extends = MassProcessor)]
struct Mover {
    #[uproperty(default = 1)]
    speed: i32,
}

#[uclass]
impl Processor for Mover {
    type Query = &mut Odometer;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|it| it.miles += self.speed);
    }
}

#[uclass(module = "MassTests", extends = Mover, defaults(speed = 10))]
struct FastMover;

#[test]
fn a_subclass_registers_itself_beside_its_base() {
    let (mut heap, mass) = setup();
    let entity = mass.spawn(&mut heap, Odometer::default()).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!(heap[mass].get::<Odometer>(entity).unwrap().miles, 11);
    heap[mass].remove_processor::<Mover>();
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!(heap[mass].get::<Odometer>(entity).unwrap().miles, 21);
}

#[uclass(blueprintable, module = "MassTests", extends = Mover, defaults(auto_register = false))]
struct ScriptedMover;

#[test]
#[cfg(feature = "blueprint")]
fn a_subclass_that_is_made_at_run_time_runs_where_it_is_added() -> uobject::Result<()> {
    use uobject::script::{TypeBuilder, TypeDef};

    let types = TypeBuilder::new("/Game/MassMovers").with(TypeDef::class("Racer", "ScriptedMover"));
    let class = types.register()?.subclass::<MassProcessor>("Racer")?;
    let (mut heap, mass) = setup();
    let defaults = heap.default_object_of(class.get().unwrap());
    let defaults = heap.cast::<Mover>(defaults).unwrap();
    heap[defaults].speed = 100;
    heap[mass].add_processor_of(class).auto_register = false;
    let entity = mass.spawn(&mut heap, Odometer::default())?;
    mass.tick(&mut heap, 1.0)?;
    assert_eq!(heap[mass].get::<Odometer>(entity).unwrap().miles, 100);
    Ok(())
}

#[ustruct(module = "MassTests")]
struct Neighbour {
    #[uproperty]
    entity: Entity,
}

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 4))]
struct Rotating;

#[uclass]
impl Processor for Rotating {
    type Query = (&mut Spot, &Neighbour);
    type Lookup = &Spot;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (spot, neighbour) in chunk.fragments {
            *spot = *chunk.lookup.get(neighbour.entity).unwrap();
        }
    }
}

#[test]
fn a_lookup_of_what_is_written_gives_the_values_from_before_the_chunks() {
    for threads in [1, 2, 5] {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<Rotating>().threads = threads;
        let ring = mass.spawn_batch(&mut heap, spots(0..100)).unwrap();
        let links = (0..100).map(|at| (ring[at], Neighbour { entity: ring[(at + 99) % 100] }));
        mass.add_batch(&mut heap, links).unwrap();
        mass.add_batch(&mut heap, ring.iter().step_by(3).map(|&it| (it, Asleep))).unwrap();
        (0..7).for_each(|_| mass.tick(&mut heap, 1.0).unwrap());
        let xs = ring.iter().map(|&it| heap[mass].get::<Spot>(it).unwrap().x);
        assert!(xs.eq((93..100).chain(0..93)));
    }
}

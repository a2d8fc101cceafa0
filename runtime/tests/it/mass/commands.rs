use super::*;

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 4))]
struct Shuffle;

#[uclass]
impl Processor for Shuffle {
    type Query = (Entity, &Spot);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        for (entity, spot) in chunk.fragments {
            chunk.commands.add(entity, Pace { x: spot.x });
            chunk.commands.remove::<Spot>(entity);
        }
    }
}

#[uclass(module = "MassTests", extends = OptIn)]
struct NotePaces;

#[uclass]
impl Processor for NotePaces {
    type Trigger = OnAdd<Pace>;
    type Thread = GameThread;
    type Query = &Pace;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        let paces: Vec<_> = chunk.fragments.map(|pace| pace.x).collect();
        note(chunk.heap, format!("{paces:?} at {}", chunk.dt));
    }
}

#[uclass(module = "MassTests", extends = OptIn, defaults(after = names(["Shuffle"])))]
struct NoteSpotsLeft;

#[uclass]
impl Processor for NoteSpotsLeft {
    type Thread = GameThread;
    type Query = &Spot;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        note(chunk.heap, format!("{} left", chunk.entities.len()));
    }
}

#[test]
fn interleaved_commands_from_many_chunks_apply_after_the_phase_as_one_batch() {
    let (mut heap, mass) = setup();
    heap[mass]
        .add_processor::<Shuffle>()
        .add_processor::<NotePaces>()
        .add_processor::<NoteSpotsLeft>();
    mass.spawn_batch(&mut heap, spots(0..10)).unwrap();
    mass.run_phase(&mut heap, Phase::PrePhysics, 0.5).unwrap();
    assert_eq!(notes(&mut heap), ["10 left", "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9] at 0.5"]);
    assert_eq!((heap[mass].count::<&Spot>(), heap[mass].count::<&Pace>()), (0, 10));
}

#[test]
fn the_managers_own_queue_comes_before_the_processors() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Shuffle>();
    let entity = mass.spawn(&mut heap, Spot { x: 1 }).unwrap();
    heap[mass].defer().add(entity, Pace { x: 9 });
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!(heap[mass].get(entity), Some(&Pace { x: 1 }));
}

#[test]
fn commands_for_the_dead_are_skipped_and_counted() {
    let (mut heap, mass) = setup();
    let all = mass.spawn_batch(&mut heap, spots(0..2)).unwrap();
    let commands = heap[mass].defer();
    commands.destroy_batch(&[all[0], all[0]]);
    all.iter().for_each(|&entity| commands.add(entity, Asleep));
    commands.remove::<Spot>(Entity::null());
    assert_eq!(commands.len(), 5);
    mass.flush(&mut heap).unwrap();
    assert_eq!((heap[mass].skipped_commands(), heap[mass].len()), (3, 1));
    assert!(heap[mass].has::<(Spot, Asleep)>(all[1]) && heap[mass].defer().is_empty());
}

#[test]
fn nothing_moves_past_a_command_for_a_whole_query() {
    let (mut heap, mass) = setup();
    let commands = heap[mass].defer();
    commands.spawn((Spot { x: 1 }, Asleep));
    commands.destroy_all::<With<Asleep>>();
    commands.spawn((Spot { x: 2 }, Asleep));
    commands.remove_all::<(), Asleep>();
    commands.spawn((Spot { x: 3 }, Asleep));
    mass.flush(&mut heap).unwrap();
    let left: Vec<_> = heap[mass]
        .query::<(&Spot, Option<&Asleep>)>()
        .map(|(it, tag)| (it.x, tag.is_some()))
        .collect();
    assert_eq!(left, [(3, true), (2, false)]);
}

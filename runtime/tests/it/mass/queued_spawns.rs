use std::collections::HashSet;

use super::*;

#[ustruct(module = "MassTests")]
struct Brood {
    #[uproperty]
    young: Vec<Entity>,
}

macro_rules! breeder {
    ($name:ident, $filter:ty) => {
        #[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 2))]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Query = (&mut Brood, &Spot, $filter);

            fn execute(&self, chunk: Chunk<'_, Self>) {
                for (brood, spot, ()) in chunk.fragments {
                    for _ in 0..spot.x {
                        let young = chunk.commands.spawn((Pace { x: spot.x }, squad(spot.x % 2)));
                        chunk.commands.add(young, Doomed);
                        brood.young.push(young);
                    }
                    assert!(spot.x != 77, "stumbled");
                }
            }
        }
    };
}

breeder!(BreedAwake, Without<Asleep>);
breeder!(BreedAsleep, With<Asleep>);

#[test]
fn chunks_get_handles_at_once_and_the_same_ones_on_any_number_of_threads() {
    let run = |threads| {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<BreedAwake>().add_processor::<BreedAsleep>().threads = threads;
        let all =
            mass.spawn_batch(&mut heap, spots(0..30).map(|it| (it, Brood::default()))).unwrap();
        mass.add_batch(&mut heap, all[20..].iter().map(|&it| (it, Asleep))).unwrap();
        (0..2).for_each(|_| mass.tick(&mut heap, 1.0).unwrap());
        let mut young = Vec::new();
        for (brood, spot) in heap[mass].query::<(&Brood, &Spot)>() {
            assert!(brood.young.iter().all(|&it| heap[mass].get(it) == Some(&Pace { x: spot.x })));
            young.extend(&brood.young);
        }
        assert_eq!(HashSet::<&Entity>::from_iter(&young).len(), 870);
        assert_eq!((heap[mass].count::<&Doomed>(), heap[mass].skipped_commands()), (870, 0));
        (young, heap[mass].query::<Entity>().collect::<Vec<_>>())
    };
    let alone = run(1);
    [0, 2, 5].into_iter().for_each(|threads| assert_eq!(run(threads), alone));
}

#[test]
fn a_handle_resolves_from_the_flush_until_its_entity_ends() {
    let (mut heap, mass) = setup();
    let other = heap.add(EntityManager::default());
    let [first, second] = [1, 2].map(|x| heap[mass].defer().spawn(Spot { x }));
    let stranger = heap[other].defer().spawn(Asleep);
    assert!(!heap[mass].contains(first) && mass.add(&mut heap, first, Asleep).is_err());
    mass.flush(&mut heap).unwrap();
    assert!(!heap[mass].contains(stranger));
    mass.add(&mut heap, first, Asleep).unwrap();
    mass.destroy(&mut heap, first).unwrap();
    let third = heap[mass].defer().spawn(Spot { x: 3 });
    mass.flush(&mut heap).unwrap();
    let xs = [first, second, third].map(|it| heap[mass].get::<Spot>(it).map(|it| it.x));
    assert_eq!(xs, [None, Some(2), Some(3)]);

    let mut loose = Commands::default();
    assert!(loose.spawn(Spot { x: 4 }).is_null());
    *heap[mass].defer() = loose;
    mass.flush(&mut heap).unwrap();
    assert_eq!(heap[mass].count::<&Spot>(), 3);
}

#[test]
fn the_handles_of_dropped_commands_never_name_a_stranger() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<BreedAwake>();
    let parent = mass.spawn(&mut heap, (Spot { x: 77 }, Brood::default())).unwrap();
    assert_eq!(panic_of(|| mass.tick(&mut heap, 1.0)), "stumbled");
    heap[mass].get_mut::<Spot>(parent).unwrap().x = 80;
    mass.tick(&mut heap, 1.0).unwrap();
    let young = &heap[mass].get::<Brood>(parent).unwrap().young;
    assert!((0..157).all(|at| heap[mass].contains(young[at]) == (at >= 77)));
}

#[test]
fn their_handles_follow_them_through_a_save_game_and_a_file() {
    let check = |heap: &mut Heap, mass: ObjectPtr<EntityManager>| {
        let later = heap[mass].defer().spawn(Pace { x: 9 });
        mass.flush(heap).unwrap();
        let young = &heap[mass].query::<&Brood>().next().unwrap().young;
        let alive = young.iter().map(|&it| heap[mass].get::<Pace>(it).map(|it| it.x));
        assert!(alive.eq([Some(3), Some(3), None]) && heap[mass].contains(later));
    };
    let (mut heap, world, mass) = playing();
    heap[mass].add_processor::<BreedAwake>();
    let parent = mass.spawn(&mut heap, (Spot { x: 3 }, Brood::default())).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    let last = heap[mass].get::<Brood>(parent).unwrap().young[2];
    mass.destroy(&mut heap, last).unwrap();
    let (game, file) =
        (save_game(&heap, world, Format::Binary), mass.save(&mut heap, Format::Json).unwrap());

    heap.load_with::<World>(&game, &LoadOptions::new().existing(world)).unwrap();
    check(&mut heap, mass);
    let (mut heap, _, mass) = resumed(&game);
    check(&mut heap, mass);
    let (mut heap, mass) = setup();
    mass.load(&mut heap, &file).unwrap();
    check(&mut heap, mass);
}

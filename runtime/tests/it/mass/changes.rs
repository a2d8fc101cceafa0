//! `Added` and `Changed`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::*;

macro_rules! watcher {
    ($name:ident, $word:literal, $($filter:tt)*) => {
        #[uclass(module = "MassTests", extends = OptIn)]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Thread = GameThread;
            type Query = (&Spot, $($filter)*);

            fn execute(&self, chunk: Chunk<'_, Self>) {
                for (spot, ..) in chunk.fragments {
                    note(chunk.heap, format!("{} {}", $word, spot.x));
                }
            }
        }
    };
}

watcher!(SeeAdded, "added", Added<Spot>);
watcher!(SeeChanged, "changed", Changed<Spot>, Without<Asleep>);
watcher!(SeeBoth, "both", Changed<Spot>, Changed<Pace>);

fn tick(heap: &mut Heap, mass: ObjectPtr<EntityManager>) -> Vec<String> {
    mass.tick(heap, 1.0).unwrap();
    let mut lines = notes(heap);
    lines.sort();
    lines
}

#[test]
fn the_filters_agree_with_a_model_under_every_route_of_change() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<SeeAdded>().add_processor::<SeeChanged>();
    let mut random = fastrand::Rng::with_seed(7);
    let (mut all, mut added, mut seen) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for _ in 0..300 {
        for _ in 0..random.usize(..6) {
            let (spot, entity) = (Spot { x: random.i32(0..4) }, random.choice(&all).copied());
            match (random.u8(..11), entity) {
                (0, _) | (_, None) => all.push(mass.spawn(&mut heap, spot).unwrap()),
                (1, _) => {
                    all.push(heap[mass].defer().spawn((spot, squad(spot.x))));
                    mass.flush(&mut heap).unwrap();
                }
                (2, Some(entity)) => mass.add(&mut heap, entity, spot).unwrap(),
                (3, Some(entity)) => {
                    mass.add_batch(&mut heap, [(entity, (spot, squad(9)))]).unwrap()
                }
                (4, Some(entity)) => _ = heap[mass].get_mut(entity).map(|it| *it = spot),
                (5, Some(entity)) => {
                    let rows = heap[mass].query_mut::<(Entity, &mut Spot)>();
                    rows.filter(|it| it.0 == entity).for_each(|it| *it.1 = spot);
                }
                (6, Some(entity)) => mass.add(&mut heap, entity, Asleep).unwrap(),
                (7, Some(entity)) => mass.remove::<Asleep>(&mut heap, entity).unwrap(),
                (kind, Some(entity)) => {
                    added.remove(&entity);
                    seen.remove(&entity);
                    mass.remove::<Spot>(&mut heap, entity).unwrap();
                    if kind > 8 {
                        mass.destroy(&mut heap, entity).unwrap();
                        all.retain(|&it| it != entity);
                    }
                }
            }
        }
        let mut expected = Vec::new();
        for (entity, &Spot { x }, asleep) in heap[mass].query::<(Entity, &Spot, Option<&Asleep>)>()
        {
            expected.extend(added.insert(entity).then(|| format!("added {x}")));
            if asleep.is_none() && seen.insert(entity, x) != Some(x) {
                expected.push(format!("changed {x}"));
            }
        }
        expected.sort();
        assert_eq!(tick(&mut heap, mass), expected);
    }
}

#[test]
fn two_filters_must_both_pass() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<SeeBoth>();
    let all = mass.spawn_batch(&mut heap, spots(0..3).map(|it| (it, Pace::default()))).unwrap();
    assert_eq!(tick(&mut heap, mass).len(), 3);
    mass.add(&mut heap, all[0], Spot { x: 7 }).unwrap();
    mass.add(&mut heap, all[1], (Spot { x: 8 }, Pace { x: 1 })).unwrap();
    assert_eq!(tick(&mut heap, mass), ["both 8"]);
    mass.add(&mut heap, all[0], Pace { x: 1 }).unwrap();
    assert!(tick(&mut heap, mass).is_empty());
}

#[uclass(module = "MassTests", extends = OptIn, defaults(chunk_size = 8))]
struct Bumping;

#[uclass]
impl Processor for Bumping {
    type Query = (&mut Spot, Changed<Spot>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|(spot, ())| spot.x += 1000);
    }
}

#[test]
fn a_processors_own_writes_are_changes_only_to_the_others() {
    for threads in [1, 3] {
        let (mut heap, mass) = setup();
        heap[mass].add_processor::<Bumping>().add_processor::<SeeChanged>().threads = threads;
        let all = mass.spawn_batch(&mut heap, spots(0..100)).unwrap();
        assert_eq!(tick(&mut heap, mass).len(), 100);
        assert!(tick(&mut heap, mass).is_empty());
        mass.add_batch(&mut heap, all.iter().step_by(2).map(|&it| (it, Spot { x: 1 }))).unwrap();
        assert_eq!(tick(&mut heap, mass), vec!["changed 1001"; 50]);
    }
}

#[ustruct(module = "MassTests")]
#[derive(PartialEq)]
struct Gauge {
    #[uproperty]
    level: f32,
    #[uproperty]
    toy: ObjectPtr<MassToy>,
    handle: Arc<u8>,
}

watcher!(SeeGauge, "gauge", Changed<Gauge>);

#[test]
fn the_copies_see_hidden_fields_and_nan_and_keep_nothing_alive() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<SeeGauge>();
    let (toy, handle) = (heap.add(MassToy::default()), Arc::new(1));
    let gauge = Gauge { level: f32::NAN, toy, handle: Arc::default() };
    let entity = mass.spawn(&mut heap, (Spot::default(), gauge)).unwrap();
    assert_eq!(tick(&mut heap, mass).len(), 1);
    _ = heap[mass].get_mut::<Gauge>(entity);
    assert!(tick(&mut heap, mass).is_empty());
    heap[mass].get_mut::<Gauge>(entity).unwrap().handle = Arc::clone(&handle);
    assert_eq!(tick(&mut heap, mass).len(), 1);

    heap[mass].get_mut::<Gauge>(entity).unwrap().toy = ObjectPtr::null();
    heap.collect();
    mass.destroy(&mut heap, entity).unwrap();
    assert!(!heap.is_valid(toy) && Arc::strong_count(&handle) == 1);
}

#[test]
fn a_save_game_goes_on_with_what_was_unseen_and_a_load_adds_entities() {
    for format in [Format::Binary, Format::Json] {
        let (mut heap, world, mass) = playing();
        heap[mass].add_processor::<SeeAdded>().add_processor::<SeeChanged>();
        let old = mass.spawn_batch(&mut heap, spots(0..3)).unwrap();
        heap[mass].defer().spawn(Spot { x: 3 });
        mass.flush(&mut heap).unwrap();
        tick(&mut heap, mass);
        heap[mass].get_mut::<Spot>(old[1]).unwrap().x = 10;
        mass.spawn(&mut heap, Spot { x: 20 }).unwrap();
        let game = save_game(&heap, world, format);

        let expected = ["added 20", "changed 10", "changed 20"];
        assert_eq!(tick(&mut heap, mass), expected);
        heap.load_with::<World>(&game, &LoadOptions::new().existing(world)).unwrap();
        assert_eq!(tick(&mut heap, mass), expected);
        let (mut heap, _, mass) = resumed(&game);
        heap[mass].add_processor::<SeeAdded>().add_processor::<SeeChanged>();
        assert_eq!(tick(&mut heap, mass), expected);

        let file = mass.save(&mut heap, format).unwrap();
        mass.load(&mut heap, &file).unwrap();
        assert_eq!(tick(&mut heap, mass).len(), 10);
    }
}

#[test]
fn added_passes_no_entity_twice_for_a_processor_whose_mod_was_off() {
    let json =
        |heap: &Heap, world| String::from_utf8(save_game(heap, world, Format::Json)).unwrap();
    let (mut heap, world, mass) = playing();
    heap[mass].add_processor::<SeeAdded>();
    let old = mass.spawn_batch(&mut heap, spots(0..3)).unwrap();
    tick(&mut heap, mass);
    mass.destroy(&mut heap, old[0]).unwrap();
    mass.spawn(&mut heap, Spot { x: 10 }).unwrap();
    let mut game = json(&heap, world).replace(".SeeAdded", ".ModAdded");
    for x in [20, 30] {
        let (mut heap, world, mass) = resumed(game.as_bytes());
        mass.spawn(&mut heap, Spot { x }).unwrap();
        game = json(&heap, world);
    }
    let (mut heap, _, mass) = resumed(game.replace(".ModAdded", ".SeeAdded").as_bytes());
    heap[mass].add_processor::<SeeAdded>();
    assert_eq!(tick(&mut heap, mass), ["added 10", "added 20", "added 30"]);
}

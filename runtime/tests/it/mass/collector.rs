use std::time::Duration;

use super::*;

fn holding(heap: &mut Heap) -> (Holding, ObjectPtr<MassToy>) {
    let toy = heap.add(MassToy::default());
    (Holding { toy }, toy)
}

#[test]
fn fragments_shared_values_and_commands_keep_objects_for_as_long_as_they_hold_them() {
    let (mut heap, mass) = setup();
    let [own, shared, added, spawned, for_all] = std::array::from_fn(|_| holding(&mut heap));
    let toys = [own.1, shared.1, added.1, spawned.1, for_all.1];
    let entity = mass.spawn(&mut heap, (own.0, Shared(shared.0))).unwrap();
    let other = mass.spawn(&mut heap, Asleep).unwrap();
    let commands = heap[mass].defer();
    commands.add(other, added.0);
    commands.spawn(spawned.0);
    commands.add_all::<With<Asleep>>(Shared(for_all.0));
    let alive = |heap: &mut Heap| {
        heap.collect();
        toys.map(|toy| heap.is_valid(toy))
    };
    assert_eq!(alive(&mut heap), [true; 5]);
    mass.flush(&mut heap).unwrap();
    mass.destroy(&mut heap, entity).unwrap();
    assert_eq!(alive(&mut heap), [false, false, true, true, true]);
    heap.remove_from_root(mass);
    assert_eq!(alive(&mut heap), [false; 5]);
}

#[uclass(module = "MassTests")]
struct ToyShelf {
    #[uproperty]
    toy: ObjectPtr<MassToy>,
    #[uproperty]
    next: ObjectPtr<ToyShelf>,
}

/// The toy moves from an object that marking reaches late to a manager that it reaches early.
#[test]
fn a_reference_stored_at_any_step_of_a_cycle_survives_it() {
    for route in 0..4 {
        for steps in 0.. {
            let (mut heap, mass) = setup();
            let (held, toy) = holding(&mut heap);
            let last = heap.add(ToyShelf { toy, next: ObjectPtr::null() });
            let first =
                (0..6).fold(last, |next, _| heap.add(ToyShelf { toy: ObjectPtr::null(), next }));
            heap.add_to_root(first);
            let entity = mass.spawn(&mut heap, Holding::default()).unwrap();
            if (0..steps).any(|_| heap.collect_step(Duration::ZERO).is_some()) {
                assert!(steps > 3);
                break;
            }
            match route {
                0 => *heap[mass].get_mut(entity).unwrap() = held,
                1 => mass.add(&mut heap, entity, Shared(held)).unwrap(),
                2 => _ = heap[mass].defer().spawn(held),
                _ => heap[mass].query_mut::<&mut Holding>().for_each(|it| it.toy = toy),
            }
            heap[last].toy = ObjectPtr::null();
            while heap.collect_step(Duration::ZERO).is_none() {}
            assert!(heap.is_valid(toy), "route {route}, after {steps} steps");
        }
    }
}

#[uclass(module = "MassTests", extends = OptIn)]
struct MakeToys;

#[uclass]
impl Processor for MakeToys {
    type Thread = GameThread;
    type Query = &Holding;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.commands.spawn(holding(chunk.heap).0);
        chunk.heap.add(MassToy::default());
        chunk.heap.collect();
    }
}

#[test]
fn a_collection_that_a_processor_asks_for_waits_for_the_commands() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<MakeToys>();
    let (held, _) = holding(&mut heap);
    mass.spawn(&mut heap, held).unwrap();
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!(heap[mass].query::<&Holding>().filter(|it| heap.is_valid(it.toy)).count(), 2);
    assert_eq!(heap.objects::<MassToy>().count(), 2);
}

#[test]
fn many_fragments_are_read_over_several_steps_and_may_change_meanwhile() {
    let (mut heap, mass) = setup();
    let entities = mass.spawn_batch(&mut heap, (0..100_000).map(|_| Holding::default())).unwrap();
    mass.add_batch(&mut heap, entities[..40_000].iter().map(|&it| (it, Asleep))).unwrap();
    let (held, kept): (Vec<_>, Vec<_>) = (0..100).map(|_| holding(&mut heap)).unzip();
    for (&entity, held) in entities.iter().skip(999).step_by(1000).zip(held) {
        *heap[mass].get_mut(entity).unwrap() = held;
    }
    assert_eq!(heap.collect().live, 101);
    let quiet =
        std::iter::repeat_with(|| heap.collect_step(Duration::ZERO)).flatten().next().unwrap();
    assert_eq!(quiet.live, 101);

    for at in [1, 50, quiet.steps - 3] {
        let (held, late) = holding(&mut heap);
        (0..at).for_each(|_| assert!(heap.collect_step(Duration::ZERO).is_none()));
        *heap[mass].get_mut(entities[0]).unwrap() = held;
        while heap.collect_step(Duration::ZERO).is_none() {
            _ = &mut heap[mass];
        }
        assert!(heap.is_valid(late) && kept.iter().all(|&toy| heap.is_valid(toy)), "at {at}");
    }

    kept.iter().for_each(|&toy| heap.mark_as_garbage(toy));
    heap.collect();
    let stats =
        std::iter::repeat_with(|| heap.collect_step(Duration::ZERO)).flatten().next().unwrap();
    assert!(stats.steps > 6, "{stats}");
}

use uobject::ErrorKind;

use super::*;

macro_rules! noting {
    ($name:ident, $trigger:ty, $word:literal $(, $($defaults:tt)+)?) => {
        #[uclass(module = "MassTests", extends = OptIn $(, defaults($($defaults)+))?)]
        struct $name;

        #[uclass]
        impl Processor for $name {
            type Trigger = $trigger;
            type Thread = GameThread;
            type Query = (&Spot, Without<Asleep>);

            fn execute(&self, chunk: Chunk<'_, Self>) {
                let (spots, ()) = chunk.fragments.slices();
                let xs: Vec<_> = spots.iter().map(|spot| spot.x).collect();
                note(chunk.heap, format!("{} {xs:?}", $word));
            }
        }
    };
}

noting!(SpotAdded, OnAdd<Spot>, "add");
noting!(SpotRemoved, OnRemove<Spot>, "remove");
noting!(ZedDoomed, OnAdd<Doomed>, "first", before = names(["SpotAdded"]));
noting!(AbelEnlisted, OnAdd<(Shared<Squad>, Pace)>, "last", after = names(["SpotAdded"]));

fn watched() -> (Heap, ObjectPtr<EntityManager>) {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<SpotAdded>().add_processor::<SpotRemoved>();
    (heap, mass)
}

#[test]
fn every_way_of_adding_fires_once_with_the_new_value() {
    let (mut heap, mass) = watched();
    let bare = mass.spawn_batch(&mut heap, [(); 5]).unwrap();
    mass.add(&mut heap, bare[0], Spot { x: 1 }).unwrap();
    mass.add_batch(&mut heap, [bare[2], bare[1]].into_iter().zip(spots(2..4))).unwrap();
    heap[mass].defer().add(bare[3], Spot { x: 4 });
    heap[mass].defer().spawn(Spot { x: 5 });
    mass.flush(&mut heap).unwrap();
    mass.add_all::<()>(&mut heap, Spot { x: 6 }).unwrap();
    mass.spawn_batch(&mut heap, spots(7..9)).unwrap();
    let template = heap.add(EntityTemplate::default());
    heap[template].fragments.push(InstancedStruct::untyped(Spot { x: 9 }));
    mass.spawn_from(&mut heap, template, 2).unwrap();
    assert_eq!(
        notes(&mut heap),
        ["add [1]", "add [2, 3]", "add [4]", "add [5]", "add [6]", "add [7, 8]", "add [9, 9]"]
    );

    let bytes = mass.save(&mut heap, Format::Binary).unwrap();
    mass.load(&mut heap, &bytes).unwrap();
    assert_eq!(notes(&mut heap), ["add [6, 6, 6, 6, 6, 6, 7, 8, 9, 9]"]);
}

#[test]
fn every_way_of_removing_fires_once_with_the_old_value() {
    let (mut heap, mass) = watched();
    let all = mass.spawn_batch(&mut heap, spots(0..9)).unwrap();
    mass.add(&mut heap, all[7], Doomed).unwrap();
    notes(&mut heap);
    mass.remove::<Spot>(&mut heap, all[0]).unwrap();
    mass.remove_batch::<Spot>(&mut heap, &all[..3]).unwrap();
    mass.destroy_batch(&mut heap, &all[2..5]).unwrap();
    heap[mass].defer().remove::<Spot>(all[5]);
    heap[mass].defer().destroy(all[6]);
    mass.flush(&mut heap).unwrap();
    mass.destroy_all::<With<Doomed>>(&mut heap).unwrap();
    mass.remove_all::<(), Spot>(&mut heap).unwrap();
    let seen = ["[0]", "[1, 2]", "[3, 4]", "[5]", "[6]", "[7]", "[8]"];
    assert_eq!(notes(&mut heap), seen.map(|xs| format!("remove {xs}")));
}

#[test]
fn replacing_a_value_or_missing_the_query_fires_nothing() {
    let (mut heap, mass) = watched();
    let entity = mass.spawn(&mut heap, (Spot { x: 1 }, Asleep)).unwrap();
    mass.remove::<Asleep>(&mut heap, entity).unwrap();
    mass.add(&mut heap, entity, (Spot { x: 2 }, Doomed)).unwrap();
    assert_eq!((notes(&mut heap).len(), heap[mass].get(entity)), (0, Some(&Spot { x: 2 })));
}

#[test]
fn observers_of_one_change_run_in_their_declared_order() {
    let (mut heap, mass) = watched();
    heap[mass].add_processor::<AbelEnlisted>().add_processor::<ZedDoomed>();
    mass.spawn(&mut heap, (squad(1), Spot { x: 1 }, Pace { x: 0 }, Doomed)).unwrap();
    assert_eq!(notes(&mut heap), ["first [1]", "add [1]", "last [1]"]);
}

#[ustruct(module = "MassTests")]
struct Domino {
    #[uproperty]
    next: Entity,
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Topple;

#[uclass]
impl Processor for Topple {
    type Trigger = OnRemove<Domino>;
    type Query = &Domino;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|domino| chunk.commands.destroy(domino.next));
    }
}

#[test]
fn a_long_chain_runs_to_its_end() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Topple>();
    let first =
        (0..300).fold(Entity::null(), |next, _| mass.spawn(&mut heap, Domino { next }).unwrap());
    mass.destroy(&mut heap, first).unwrap();
    assert_eq!((heap[mass].len(), heap[mass].skipped_commands()), (0, 1));
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Wake;

#[uclass]
impl Processor for Wake {
    type Trigger = OnAdd<Asleep>;
    type Query = Entity;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|entity| chunk.commands.remove::<Asleep>(entity));
    }
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Lull;

#[uclass]
impl Processor for Lull {
    type Trigger = OnRemove<Asleep>;
    type Query = Entity;

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|entity| chunk.commands.add(entity, Asleep));
    }
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Hydra;

#[uclass]
impl Processor for Hydra {
    type Trigger = OnAdd<Doomed>;
    type Query = ();

    fn execute(&self, chunk: Chunk<'_, Self>) {
        (0..2 * chunk.entities.len()).for_each(|_| _ = chunk.commands.spawn(Doomed));
    }
}

#[test]
fn an_endless_chain_is_an_error_that_names_its_observers() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Wake>().add_processor::<Lull>().add_processor::<Hydra>();
    let error = mass.spawn(&mut heap, Asleep).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert!(
        error.to_string().contains("observers `Lull`, `Wake` has not ended after 1000"),
        "{error}"
    );

    heap[mass].max_chain_commands = 1000;
    let error = mass.spawn(&mut heap, Doomed).unwrap_err();
    assert!(error.to_string().contains("observers `Hydra` has"), "{error}");
    mass.tick(&mut heap, 1.0).unwrap();
    assert_eq!(heap[mass].len(), 1 + 511);
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Cling;

#[uclass]
impl Processor for Cling {
    type Trigger = OnRemove<Spot>;
    type Query = ();

    fn execute(&self, _: Chunk<'_, Self>) {
        panic!("no");
    }
}

#[test]
fn a_panic_in_a_remove_observer_removes_nothing() {
    let (mut heap, mass) = setup();
    heap[mass].add_processor::<Cling>();
    let all = mass.spawn_batch(&mut heap, spots(0..5)).unwrap();
    assert_eq!(panic_of(|| mass.destroy_batch(&mut heap, &all[..2])), "no");
    assert!(
        all.iter().zip(spots(0..5)).all(|(&entity, spot)| heap[mass].get(entity) == Some(&spot))
    );
    heap[mass].remove_processor::<Cling>();
    assert_eq!(mass.destroy_all::<()>(&mut heap).unwrap(), 5);
}

//! Fragments of a mod that is turned off.

use uobject::ErrorKind;

use super::*;

#[ustruct(module = "MassTests")]
#[derive(Debug, PartialEq)]
struct Wings {
    #[uproperty]
    span: f32,
    #[uproperty]
    toy: ObjectPtr<MassToy>,
    #[uproperty]
    flock: Vec<Entity>,
}

const MOD: [&str; 3] = ["Wings", "Doomed", "Squad"];

fn birds(heap: &mut Heap, mass: ObjectPtr<EntityManager>) {
    let all = mass.spawn_batch(heap, spots(0..5)).unwrap();
    let toy = heap.add(MassToy { size: 7, owner: all[4] });
    mass.destroy(heap, all[3]).unwrap();
    for at in 0..3 {
        let wings = Wings { span: at as f32, toy, flock: vec![all[4], all[3]] };
        mass.add(heap, all[at], (wings, Doomed, squad(at as i32 / 2))).unwrap();
    }
}

fn turn_off(json: Vec<u8>) -> Vec<u8> {
    let rename =
        |json: String, name| json.replace(&format!("Tests.{name}"), &format!("Tests.Mod{name}"));
    MOD.into_iter().fold(String::from_utf8(json).unwrap(), rename).into_bytes()
}

fn turn_on(heap: &mut Heap) {
    for name in MOD {
        let path = |prefix| format!("/Script/MassTests.{prefix}{name}");
        heap.redirects_mut().add_type(&path("Mod"), &path(""));
    }
}

fn at(heap: &Heap, mass: ObjectPtr<EntityManager>, x: i32) -> Entity {
    heap[mass].query::<(Entity, &Spot)>().find(|it| it.1.x == x).unwrap().0
}

/// Moves one bird, destroys another and fills its slot, with the mod off.
fn play(heap: &mut Heap, mass: ObjectPtr<EntityManager>) {
    let [first, second] = [0, 1].map(|x| at(heap, mass, x));
    let paths = ["Doomed", "Squad", "Wings"].map(|it| format!("/Script/MassTests.Mod{it}"));
    assert_eq!(heap[mass].unknown_fragments(second), paths);
    assert_eq!(heap[mass].fragments(second).len(), 1);
    mass.add(heap, second, Asleep).unwrap();
    mass.destroy(heap, first).unwrap();
    mass.spawn_batch(heap, spots(20..23)).unwrap();
    heap.collect();
}

fn check(heap: &Heap, mass: ObjectPtr<EntityManager>) {
    let manager = &heap[mass];
    assert_eq!((manager.count::<&Wings>(), manager.count::<&Doomed>()), (2, 2));
    for x in [1, 2] {
        let entity = at(heap, mass, x);
        let wings = manager.get::<Wings>(entity).unwrap();
        assert_eq!((wings.span, heap[wings.toy].size), (x as f32, 7));
        assert_eq!(
            [wings.flock[0], heap[wings.toy].owner].map(|it| manager.get(it)),
            [Some(&Spot { x: 4 }); 2]
        );
        assert!(!manager.contains(wings.flock[1]));
        assert_eq!(manager.get_shared(entity), Some(&Squad { number: x / 2 }));
        assert_eq!(manager.has::<Asleep>(entity), x == 1);
        assert!(manager.unknown_fragments(entity).is_empty());
    }
}

fn file_with_the_mod_off() -> Vec<u8> {
    let (mut heap, mass) = setup();
    birds(&mut heap, mass);
    turn_off(mass.save(&mut heap, Format::Json).unwrap())
}

#[test]
fn they_last_through_files_and_come_alive_with_their_types() {
    for formats in [[Format::Binary, Format::Json], [Format::Json, Format::Binary]] {
        let mut file = file_with_the_mod_off();
        for format in formats {
            let (mut heap, mass) = setup();
            mass.spawn_batch(&mut heap, ["a", "b", "c"].map(nickname)).unwrap();
            let report = mass.load(&mut heap, &file).unwrap().report;
            assert!(report.has_losses() && report.losses().all(|it| it.is_kept()), "{report}");
            if format == formats[0] {
                play(&mut heap, mass);
            }
            file = mass.save(&mut heap, format).unwrap();
        }
        let (mut heap, mass) = setup();
        turn_on(&mut heap);
        assert!(!mass.load(&mut heap, &file).unwrap().report.has_losses());
        check(&heap, mass);
    }
}

#[uclass(module = "MassTests")]
struct Aviary {
    #[uproperty]
    entities: EntitySnapshot,
}

#[test]
fn they_last_through_a_snapshot_in_an_object() {
    let (mut heap, mass) = setup();
    birds(&mut heap, mass);
    let save = |heap: &mut Heap, mass: ObjectPtr<EntityManager>, format| {
        let aviary = Aviary { entities: heap[mass].snapshot().unwrap() };
        let aviary = heap.add(aviary);
        heap.save(aviary, format).unwrap()
    };
    let load = |heap: &mut Heap, mass: ObjectPtr<EntityManager>, file: &[u8]| {
        let aviary = heap.load::<Aviary>(file).unwrap().root;
        let snapshot = std::mem::take(&mut heap[aviary].entities);
        mass.restore(heap, snapshot).unwrap();
    };
    let file = turn_off(save(&mut heap, mass, Format::Json));
    let (mut heap, mass) = setup();
    load(&mut heap, mass, &file);
    play(&mut heap, mass);
    let file = save(&mut heap, mass, Format::Binary);
    let (mut heap, mass) = setup();
    turn_on(&mut heap);
    load(&mut heap, mass, &file);
    check(&heap, mass);
}

#[uclass(module = "MassTests", extends = OptIn)]
struct Fledge;

#[uclass]
impl Processor for Fledge {
    type Query = (&mut Wings, Added<Wings>);

    fn execute(&self, chunk: Chunk<'_, Self>) {
        chunk.fragments.for_each(|(wings, ())| wings.span += 10.0);
    }
}

#[test]
fn they_last_through_a_save_game() {
    for format in [Format::Binary, Format::Json] {
        let (mut heap, world, mass) = playing();
        birds(&mut heap, mass);
        let (mut heap, world, mass) = resumed(&turn_off(save_game(&heap, world, Format::Json)));
        play(&mut heap, mass);
        let game = save_game(&heap, world, format);

        turn_on(&mut heap);
        heap.load_with::<World>(&game, &LoadOptions::new().existing(world)).unwrap();
        check(&heap, mass);
    }
}

#[test]
fn what_a_filter_has_seen_of_them_lasts_too() {
    let (mut heap, world, mass) = playing();
    birds(&mut heap, mass);
    heap[mass].add_processor::<Fledge>();
    mass.tick(&mut heap, 1.0).unwrap();
    mass.spawn(&mut heap, (Spot { x: 9 }, Wings::default())).unwrap();
    let (heap, world, _) = resumed(&turn_off(save_game(&heap, world, Format::Json)));
    let game = String::from_utf8(save_game(&heap, world, Format::Json)).unwrap();
    let (mut heap, _, mass) = resumed(game.replace("Tests.Mod", "Tests.").as_bytes());
    heap[mass].add_processor::<Fledge>();
    mass.tick(&mut heap, 1.0).unwrap();
    let span = |x| heap[mass].get::<Wings>(at(&heap, mass, x)).unwrap().span;
    assert_eq!([0, 9].map(span), [10.0; 2]);
}

#[test]
fn they_are_dropped_only_on_purpose() {
    let (mut heap, mass) = setup();
    mass.load(&mut heap, &file_with_the_mod_off()).unwrap();
    assert_eq!(mass.save(&mut heap, Format::Text).unwrap_err().kind(), ErrorKind::DataLoss);
    assert_eq!(mass.drop_unknown_data(&mut heap).unwrap(), 3);
    let text = String::from_utf8(mass.save(&mut heap, Format::Text).unwrap()).unwrap();
    heap.collect();
    assert!(!text.contains("Tests.Mod") && heap[mass].len() == 4);
    assert_eq!(heap.objects::<MassToy>().count(), 0);
}

#[ustruct(module = "MassTests")]
struct Saddlebag {
    #[uproperty]
    weight: i32,
    #[uproperty]
    mod_colour: i32,
    #[uproperty]
    extras: Vec<InstancedStruct>,
    #[uproperty]
    pet: ObjectPtr<MassToy>,
}

#[test]
fn so_does_the_unknown_data_inside_a_known_fragment() {
    let (mut heap, mass) = setup();
    let all = mass.spawn_batch(&mut heap, spots(0..2)).unwrap();
    let toy = heap.add(MassToy { size: 7, ..MassToy::default() });
    let wings = InstancedStruct::untyped(Wings { span: 2.0, toy, flock: vec![all[0]] });
    let bag = Saddlebag { weight: 1, mod_colour: 5, extras: vec![wings], pet: toy };
    mass.add(&mut heap, all[1], (bag, squad(3))).unwrap();
    let json = String::from_utf8(mass.save(&mut heap, Format::Json).unwrap()).unwrap();
    let names = [
        ("Tests.Wings", "Tests.ModWings"),
        ("MassToy", "ModToy"),
        ("mod_colour", "dye"),
        ("number", "flag"),
    ];
    let mut file = names.iter().fold(json, |json, (on, off)| json.replace(on, off)).into_bytes();

    for format in [Format::Binary, Format::Binary, Format::Json] {
        let (mut heap, mass) = setup();
        mass.spawn(&mut heap, Asleep).unwrap();
        let report = mass.load(&mut heap, &file).unwrap().report;
        assert!(report.has_losses() && report.losses().all(|it| it.is_kept()), "{report}");
        let bag = heap[mass].query_mut::<&mut Saddlebag>().next().unwrap();
        assert!(bag.pet.is_null() && bag.extras[0].is_empty() && bag.mod_colour == 0);
        bag.weight += 1;
        heap.collect();
        file = mass.save(&mut heap, format).unwrap();
    }
    let (mut heap, mass) = setup();
    let json = String::from_utf8(file)
        .unwrap()
        .replace("\"mod_colour\": 0,", "")
        .replace("\"number\": 0", "\"spare\": 0");
    let json = names.iter().fold(json, |json, (on, off)| json.replace(off, on));
    mass.load(&mut heap, json.as_bytes()).unwrap();
    let (bag, squad) = heap[mass].query::<(&Saddlebag, Shared<Squad>)>().next().unwrap();
    let wings = bag.extras[0].get::<Wings>().unwrap();
    assert_eq!((bag.weight, bag.mod_colour, squad.number, heap[bag.pet].size), (4, 5, 3, 7));
    assert_eq!((wings.toy, &wings.flock), (bag.pet, &vec![at(&heap, mass, 0)]));
}

//! Object graphs.

use fastrand::Rng;
use uobject::ErrorKind;

use super::model::*;
use super::*;

fn node(heap: &mut Heap, value: i32) -> ObjectPtr<SvNode> {
    heap.add(SvNode { value, ..SvNode::default() })
}

#[test]
fn cycles_sharing_subclasses_names_and_outers_survive() {
    let mut heap = Heap::new();
    let hub = heap.create(NewObject::<SvHub>::new().name("Hub")).unwrap();
    // Nothing points at `middle`: only its child needs it.
    let middle = heap.create(NewObject::<SvNode>::new().name("Middle").outer(hub)).unwrap();
    let leaf = heap.create(NewObject::<SvNode>::new().name("Leaf").outer(middle)).unwrap();
    let loose = node(&mut heap, 9);
    heap[leaf].next = hub.upcast();
    heap[hub].edges = vec![leaf, loose, ObjectPtr::null(), leaf];
    heap[hub].watched = loose.into();
    for format in FORMATS {
        let file = heap.save(hub, format).unwrap();
        let mut heap = Heap::new();
        let loaded = heap.load::<SvNode>(&file).unwrap();
        assert!(loaded.report.is_empty(), "{}", loaded.report);
        let copy = heap.cast::<SvHub>(loaded.root).unwrap();
        let [leaf, loose, null, again] = heap[copy].edges[..] else { panic!("four edges") };
        assert!(null.is_null() && leaf == again && heap[leaf].next == loaded.root);
        assert_eq!((heap[loose].value, heap[copy].watched.get(&heap)), (9, Some(loose)));
        assert_eq!(heap.path_of(leaf), "/Engine/Transient.Hub:Middle.Leaf");
        assert_eq!(heap.save(copy, format).unwrap(), file);

        let second = heap.load::<SvHub>(&file).unwrap().root;
        assert_ne!(heap.name_of(second), heap.name_of(copy));
        assert_eq!(heap.name_of(heap[second].edges[0]), "Leaf");
    }
}

#[test]
fn weak_and_dead_references_do_not_bring_their_targets() {
    let mut heap = Heap::new();
    let hub = heap.add(SvHub::default());
    heap.add_to_root(hub);
    let (outside, dead) = (node(&mut heap, 1), node(&mut heap, 2));
    heap[hub].watched = outside.into();
    heap[hub].edges = vec![dead];
    heap[hub].scores.insert(dead, 5);
    heap.mark_as_garbage(dead);
    let before = FORMATS.map(|format| heap.save(hub, format).unwrap());
    heap.collect();
    assert_eq!(FORMATS.map(|format| heap.save(hub, format).unwrap()), before);
    for file in before {
        let copy = heap.load::<SvHub>(&file).unwrap().root;
        assert!(heap[copy].watched.is_null() && heap[copy].edges[0].is_null());
        assert!(heap[copy].scores.is_empty());
    }
}

/// The graph that `seed` gives, with its objects made in the order that `shuffle` gives.
fn random_graph(heap: &mut Heap, seed: u64, shuffle: u64) -> ObjectPtr<SvHub> {
    let mut order: Vec<usize> = (0..24).collect();
    Rng::with_seed(shuffle).shuffle(&mut order);
    let mut hubs = vec![ObjectPtr::null(); order.len()];
    for at in order {
        hubs[at] = heap.add(SvHub::default());
    }
    let rng = &mut Rng::with_seed(seed);
    for &hub in &hubs {
        let value = rng.i32(0..2);
        let mut pick = || hubs[rng.usize(..hubs.len())].upcast::<SvNode>();
        let hub = &mut heap[hub];
        hub.value = value;
        hub.watched = pick().into();
        hub.members = [pick(), pick(), pick()].into();
        hub.scores = [(pick(), 1), (pick(), 2)].into();
        if value == 0 {
            hub.by_name = [("a".into(), pick()), ("b".into(), pick())].into();
        }
    }
    hubs[0]
}

#[test]
fn equal_graphs_give_equal_bytes_whatever_the_slots_and_hashes() {
    for seed in 0..5 {
        let save = |shuffle| {
            let mut heap = Heap::new();
            let root = random_graph(&mut heap, seed, shuffle);
            FORMATS.map(|format| heap.save(root, format).unwrap())
        };
        let [binary, json] = save(1);
        assert!([binary.clone(), json.clone()] == save(2), "seed {seed}");
        assert!(convert(&binary, Format::Json) == json, "seed {seed}");
        for file in [&binary, &json, &convert(&json, Format::Binary)] {
            let mut heap = Heap::new();
            let copy = heap.load::<SvHub>(file).unwrap().root;
            assert!(heap.save(copy, Format::Binary).unwrap() == binary, "seed {seed}");
        }
    }
}

#[test]
fn a_ring_of_alike_objects_in_a_set_gives_equal_bytes() {
    let save = || {
        let mut heap = Heap::new();
        let ring: Vec<_> = (0..30).map(|_| node(&mut heap, 0)).collect();
        for (at, &link) in ring.iter().enumerate() {
            heap[link].next = ring[(at + 1) % ring.len()];
        }
        let hub = heap.add(SvHub { members: ring.into_iter().collect(), ..SvHub::default() });
        heap.save(hub, Format::Binary).unwrap()
    };
    assert_eq!(save(), save());
}

fn chain_round_trips(length: i32, format: Format) {
    on_small_stack(move || {
        let mut heap = Heap::new();
        let first =
            (0..length).fold(ObjectPtr::null(), |next, value| heap.add(SvNode { value, next }));
        let file = heap.save(first, format).unwrap();
        let copy = heap.load::<SvNode>(&file).unwrap().root;
        let chain = std::iter::successors(heap.get(copy), |link| heap.get(link.next));
        assert!(chain.map(|link| link.value).eq((0..length).rev()));
    });
}

#[test]
fn a_chain_of_a_million_needs_no_stack() {
    chain_round_trips(1_000_000, Format::Binary);
}

#[test]
fn a_long_chain_needs_no_stack_in_json() {
    chain_round_trips(10_000, Format::Json);
}

#[test]
fn objects_of_other_packages_go_by_path() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Shared").unwrap();
    let shared = heap.create(NewObject::<SvNode>::new().name("Icon").outer(package)).unwrap();
    let unnamed = heap.add_in(package, SvNode::default());
    let hub = heap.add(SvHub { edges: vec![shared], watched: unnamed.into(), ..SvHub::default() });
    for format in FORMATS {
        let file = heap.save(hub, format).unwrap();
        let archive = Archive::parse(&file, Limits::new()).unwrap();
        assert!(archive.imports().eq(["/Game/Shared.Icon"]));
        assert!(archive.classes().eq(["/Script/Saving.SvHub"]));
        let copy = heap.load::<SvHub>(&file).unwrap().root;
        assert_eq!((heap[copy].edges[0], heap[copy].watched.get(&heap)), (shared, Some(unnamed)));

        let missing = Heap::new().load::<SvHub>(&file).unwrap().report;
        assert_eq!(losses(&missing), [(NoteKind::UnresolvedReference, "edges[0]")]);
        assert!(missing.to_string().contains("/Game/Shared.Icon"), "{missing}");

        let mut moved = Heap::new();
        let package = moved.new_package("/Game/Art/Shared").unwrap();
        let icon = moved.create(NewObject::<SvNode>::new().name("Icon").outer(package)).unwrap();
        moved.redirects_mut().add_package("/Game/Shared", "/Game/Art/Shared");
        let copy = moved.load::<SvHub>(&file).unwrap().root;
        assert_eq!(moved[copy].edges, [icon]);
    }
}

#[test]
fn a_root_of_the_wrong_class_or_a_dead_root_is_an_error() {
    let mut heap = Heap::new();
    let plain = node(&mut heap, 1);
    for format in FORMATS {
        let file = heap.save(plain, format).unwrap();
        assert_eq!(heap.load::<SvHub>(&file).unwrap_err().kind(), ErrorKind::TypeMismatch);
        assert_eq!(heap.len(), 1);
    }
    heap.collect();
    assert_eq!(heap.save(plain, Format::Binary).unwrap_err().kind(), ErrorKind::InvalidHandle);
}

#[test]
fn objects_loaded_in_the_middle_of_a_collection_survive_it() {
    let mut heap = Heap::new();
    let keeper = heap.add(SvHub::default());
    heap.add_to_root(keeper);
    heap[keeper].edges = (0..2000).map(|value| node(&mut heap, value)).collect();
    let (first, second) = (node(&mut heap, 1), node(&mut heap, 2));
    heap[first].next = second;
    let file = heap.save(first, Format::Binary).unwrap();
    assert!(heap.collect_step(std::time::Duration::ZERO).is_none());
    let copy = heap.load::<SvNode>(&file).unwrap().root;
    heap[keeper].next = copy;
    while heap.collect_step(std::time::Duration::ZERO).is_none() {}
    assert_eq!(heap[heap[copy].next].value, 2);
}

#[uclass(module = "Saving")]
struct SvListener {
    #[uproperty]
    peer: ObjectPtr<SvListener>,
    #[uproperty]
    value: i32,
    seen: Vec<i32>,
}

#[uclass]
impl ObjectHooks for SvListener {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].seen.push(-1);
    }

    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        let value = heap[heap[this].peer].value;
        heap[this].seen.push(value);
    }
}

#[test]
fn hooks_run_once_when_every_object_is_whole() {
    let mut heap = Heap::new();
    let first = heap.add(SvListener { value: 1, ..SvListener::default() });
    heap[first].peer = heap.add(SvListener { value: 2, peer: first, seen: vec![9] });
    for format in FORMATS {
        let file = heap.save(first, format).unwrap();
        let copy = heap.load::<SvListener>(&file).unwrap().root;
        assert_eq!(heap[copy].seen, [-1, 2]);
        assert_eq!(heap[heap[copy].peer].seen, [-1, 1]);
    }
}

//! Objects with very many references, in every sort of container.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use super::*;

const COUNT: usize = 20_000;

#[ustruct(module = "Collector")]
struct GcCrowd {
    #[uproperty]
    members: Vec<Ptr>,
}

#[uenum(module = "Collector")]
enum GcSeating {
    Empty,
    One(Ptr),
    Many(Vec<Ptr>),
}

#[uclass(module = "Collector")]
struct GcArena {
    #[uproperty]
    front: Ptr,
    #[uproperty]
    hashed: HashMap<u32, Ptr>,
    #[uproperty]
    pairs: HashMap<Ptr, (u8, Ptr)>,
    #[uproperty]
    set: HashSet<Ptr>,
    #[uproperty]
    sorted: BTreeMap<String, Option<Ptr>>,
    #[uproperty]
    sorted_set: BTreeSet<Ptr>,
    #[uproperty]
    lists: Vec<Vec<Ptr>>,
    #[uproperty]
    maps: BTreeMap<u32, HashMap<u32, Vec<Ptr>>>,
    #[uproperty]
    boxed: Option<Box<(u8, VecDeque<Ptr>)>>,
    #[uproperty]
    seats: Vec<GcSeating>,
    #[uproperty]
    any: InstancedStruct<GcCrowd>,
    #[uproperty]
    packed: InstancedStructContainer,
}

fn crowd(members: &[Ptr]) -> GcCrowd {
    GcCrowd { members: members.into() }
}

type Fill = fn(&mut GcArena, &[Ptr]);

const FILLS: [Fill; 14] = [
    |it, all| it.hashed = (0..).zip(all.to_vec()).collect(),
    |it, all| it.pairs = all.chunks(2).map(|two| (two[0], (0, two[1]))).collect(),
    |it, all| it.set = all.iter().copied().collect(),
    |it, all| it.sorted = (0..).zip(all).map(|(n, &it)| (format!("{n}"), Some(it))).collect(),
    |it, all| it.sorted_set = all.iter().copied().collect(),
    |it, all| it.lists = vec![Vec::new(), all.into()],
    |it, all| it.lists = all.chunks(100).map(Vec::from).collect(),
    |it, all| {
        let lists = |some: &[Ptr]| (0..).zip(some.chunks(3000).map(Vec::from)).collect();
        it.maps = (0..).zip(all.chunks(7000).map(lists)).collect();
    },
    |it, all| {
        let mut ring = VecDeque::with_capacity(all.len());
        ring.extend(&all[5000..]);
        all[..5000].iter().for_each(|&it| ring.push_front(it));
        it.boxed = Some(Box::new((0, ring)));
    },
    |it, all| it.seats = vec![GcSeating::Empty, GcSeating::Many(all.into())],
    |it, all| it.seats = all.iter().copied().map(GcSeating::One).collect(),
    |it, all| it.any = InstancedStruct::new(crowd(all)),
    |it, all| it.packed.push(crowd(all)),
    |it, all| all.chunks(2).for_each(|two| it.packed.push(crowd(two))),
];

fn arena(heap: &mut Heap, fill: Fill, all: &[Ptr]) -> ObjectPtr<GcArena> {
    let arena = heap.add(GcArena::default());
    fill(&mut heap[arena], all);
    heap.add_to_root(arena);
    arena
}

#[test]
fn any_container_is_read_completely_and_over_many_steps() {
    for (case, fill) in FILLS.into_iter().enumerate() {
        let mut heap = Heap::new();
        let all: Vec<_> = (0..COUNT).map(|_| node(&mut heap)).collect();
        let arena = arena(&mut heap, fill, &all);
        assert_eq!(heap.collect().live, COUNT + 1, "case {case}");
        assert_eq!(finish_by_steps(&mut heap).live, COUNT + 1, "case {case}");

        // Dead handles are no work to mark, so only the reading can take steps.
        all.iter().for_each(|&it| heap.mark_as_garbage(it));
        heap.collect();
        let with = finish_by_steps(&mut heap).steps;
        heap[arena] = GcArena::default();
        let without = finish_by_steps(&mut heap).steps;
        assert!(with >= without + 5, "case {case}: {with} steps against {without}");
    }
}

#[test]
fn an_owner_that_is_written_at_every_step_is_read_about_once_and_loses_nothing() {
    for (case, fill) in FILLS.into_iter().enumerate() {
        let mut heap = Heap::new();
        let mut all: Vec<_> = (0..COUNT).map(|_| node(&mut heap)).collect();
        let arena = arena(&mut heap, fill, &all);
        let quiet = finish_by_steps(&mut heap).steps;

        // It is unreachable, and is stored only once the container has been read for the first time.
        let (late, doomed) = (chain(&mut heap, 2), node(&mut heap));
        let mut steps = 0;
        while heap.is_valid(doomed) {
            heap[arena].front = all[0];
            if steps == quiet - 1 {
                all[COUNT / 2] = late[0];
                heap[arena] = GcArena::default();
                fill(&mut heap[arena], &all);
            }
            heap.collect_step(Duration::ZERO);
            steps += 1;
        }
        assert!((quiet..quiet + 40).contains(&steps), "case {case}: {steps} steps against {quiet}");
        assert_eq!(count_valid(&heap, &late) + count_valid(&heap, &all), COUNT + 2, "case {case}");
    }
}

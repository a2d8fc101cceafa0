//! A reference is found wherever a reflected value can hold one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use super::*;

#[ustruct(module = "Collector")]
struct GcSlot {
    #[uproperty]
    count: u8,
    #[uproperty]
    item: Ptr,
}

#[ustruct(module = "Collector", extends = GcSlot)]
struct GcWideSlot {
    #[uproperty]
    spare: Ptr,
}

#[uenum(module = "Collector")]
pub enum GcTree {
    Branch(Vec<GcTree>),
    Leaf { weight: u8, item: Ptr },
}

#[uenum(module = "Collector")]
pub enum GcBareTree {
    Branch(Vec<GcBareTree>),
    Leaf(u64),
}

#[ustruct(module = "Collector")]
struct GcCell {
    #[uproperty]
    item: Ptr,
    #[uproperty]
    rest: Option<Box<GcCell>>,
}

#[uclass(module = "Collector")]
struct GcShapes {
    #[uproperty]
    option: Option<Ptr>,
    #[uproperty]
    boxed: Box<GcSlot>,
    #[uproperty]
    short: [GcSlot; 2],
    #[uproperty]
    long: [Ptr; 20],
    #[uproperty]
    tuple: (u8, Ptr, String),
    #[uproperty]
    ring: VecDeque<Ptr>,
    #[uproperty]
    slots: VecDeque<GcWideSlot>,
    #[uproperty]
    nested: Vec<Vec<Option<Ptr>>>,
    #[uproperty]
    by_name: BTreeMap<String, Vec<Ptr>>,
    #[uproperty]
    by_object: HashMap<Ptr, u8>,
    #[uproperty]
    hashed: HashSet<Ptr>,
    #[uproperty]
    sorted: BTreeSet<Ptr>,
    #[uproperty]
    tree: GcTree,
    #[uproperty]
    bare: GcBareTree,
    #[uproperty]
    cells: GcCell,
    #[uproperty]
    instanced: InstancedStruct<GcSlot>,
    #[uproperty]
    packed: InstancedStructContainer,
}

fn slot(item: Ptr) -> GcSlot {
    GcSlot { count: 1, item }
}

fn wide(spare: Ptr) -> GcWideSlot {
    GcWideSlot { spare, ..GcWideSlot::default() }
}

#[test]
fn every_shape_keeps_its_target_and_is_named_by_its_path() {
    type Store = fn(&mut GcShapes, Ptr);
    let places: [(&str, Store); 16] = [
        ("option", |s, p| s.option = Some(p)),
        ("boxed.item", |s, p| s.boxed.item = p),
        ("short[1].item", |s, p| s.short[1].item = p),
        ("long[19]", |s, p| s.long[19] = p),
        ("tuple.1", |s, p| s.tuple.1 = p),
        ("ring[1]", |s, p| {
            s.ring.push_back(p);
            s.ring.push_front(Ptr::null());
        }),
        ("slots[0].spare", |s, p| s.slots.push_back(wide(p))),
        ("nested[1][1]", |s, p| s.nested = vec![vec![], vec![None, Some(p)]]),
        ("by_name[\"a\"][0]", |s, p| s.by_name = [("a".to_owned(), vec![p])].into()),
        ("by_object (key 0)", |s, p| s.by_object = [(p, 1)].into()),
        ("hashed (key 0)", |s, p| s.hashed = [p].into()),
        ("sorted (key 0)", |s, p| s.sorted = [p].into()),
        ("tree.0[0].item", |s, item| {
            s.tree = GcTree::Branch(vec![GcTree::Leaf { weight: 1, item }])
        }),
        ("cells.rest.item", |s, item| s.cells.rest = Some(Box::new(GcCell { item, rest: None }))),
        ("instanced.spare", |s, p| s.instanced = InstancedStruct::new(wide(p))),
        ("packed[1].spare", |s, p| {
            s.packed.push(slot(Ptr::null()));
            s.packed.push(wide(p));
        }),
    ];
    let mut heap = Heap::new();
    let bare = GcBareTree::Branch(vec![GcBareTree::Leaf(3)]);
    let holder = heap.add(GcShapes { bare, ..GcShapes::default() });
    heap.add_to_root(holder);
    for (path, store) in places {
        let target = node(&mut heap);
        store(&mut heap[holder], target);
        assert_eq!(heap.collect().freed, 0, "{path}");
        let chain = heap.why_alive(target).unwrap();
        let via = uobject::Via::Property(path.to_owned());
        assert_eq!(chain.links()[1].holder(), &uobject::Holder::Object(holder.into(), via));
    }
    heap[holder] = GcShapes::default();
    assert_eq!(heap.collect().freed, places.len());
}

#[test]
fn a_long_ring_of_structs_is_read_in_parts_across_its_seam() {
    let mut heap = Heap::new();
    let holder = heap.add(GcShapes::default());
    heap.add_to_root(holder);
    for n in 0..5000 {
        let (spare, item) = (node(&mut heap), node(&mut heap));
        let shapes = &mut heap[holder];
        if n % 3 == 0 {
            shapes.slots.push_front(wide(spare));
            shapes.ring.push_front(item);
        } else {
            shapes.slots.push_back(wide(spare));
            shapes.ring.push_back(item);
        }
    }
    assert!(!heap[holder].slots.as_slices().1.is_empty());
    assert_eq!(finish_by_steps(&mut heap).live, 10_001);
}

#[test]
fn a_deeply_nested_value_is_traced_on_a_small_stack() {
    let run = || {
        let mut heap = Heap::new();
        let item = node(&mut heap);
        let nest = |rest, _| GcCell { item: Ptr::null(), rest: Some(Box::new(rest)) };
        let cells = (0..100_000).fold(GcCell { item, rest: None }, nest);
        let holder = heap.add(GcShapes { cells, ..GcShapes::default() });
        heap.add_to_root(holder);
        assert_eq!(heap.collect().freed, 0);
        // Rust's own drop would recurse.
        let mut rest = heap[holder].cells.rest.take();
        while let Some(cell) = rest {
            rest = cell.rest;
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
}

//! Random programs between the smallest steps, checked against plain reachability.
//!
//! The model reads objects as ordinary Rust values, so it shares nothing with the schema. In this build
//! an object is large once a field has three elements, so steps end inside every sort of container.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use foldhash::fast::FixedState;

use crate::gc::Due;
use crate::heap::Watch;
use crate::prelude::*;

#[uclass(module = "CollectorModel")]
struct ModelNode {
    #[uproperty]
    next: Ptr,
    #[uproperty]
    edges: Vec<Ptr>,
    #[uproperty]
    keyed: BTreeMap<u8, Option<Ptr>>,
    #[uproperty]
    hashed: HashMap<u8, Ptr, FixedState>,
    #[uproperty]
    #[expect(clippy::box_collection, reason = "a marking step must be able to end inside a box")]
    nested: Option<Box<BTreeMap<u8, Vec<Vec<Ptr>>>>>,
    #[uproperty]
    weak: WeakObjectPtr<ModelNode>,
}

#[uclass]
impl ObjectHooks for ModelNode {
    fn can_be_cluster_root(&self) -> bool {
        true
    }
}

#[uclass(module = "CollectorModel", extends = ModelNode)]
struct ModelReporter {
    #[uproperty(skip)]
    hidden: Mutex<Ptr>,
}

#[uclass]
impl ObjectHooks for ModelReporter {
    fn add_referenced_objects(&self, collector: &mut Collector) {
        collector.add(*self.hidden.lock().unwrap());
    }

    fn begin_destroy(&mut self) {
        self.edges.clear();
    }
}

type Ptr = ObjectPtr<ModelNode>;

#[derive(Default)]
struct Owner(Mutex<Ptr>);

impl GcObject for Owner {
    fn add_referenced_objects(&self, collector: &mut Collector) {
        collector.add(*self.0.lock().unwrap());
    }
}

struct Program {
    heap: Heap,
    random: Rng,
    /// Objects that existed at the last check, and handles that must never resolve again.
    known: Vec<Ptr>,
    stale: Vec<Ptr>,
    garbage: BTreeSet<Ptr>,
    root_set: BTreeSet<Ptr>,
    pins: [Option<StrongObjectPtr<ModelNode>>; 2],
    rooted: Rooted<Ptr>,
    owner: Arc<Owner>,
    given: Ptr,
    /// It is written before nearly every step.
    busy: Ptr,
    young_cycles: usize,
    /// Whether writes go behind the collector's back.
    broken_barrier: bool,
}

impl Program {
    fn new(seed: u64, switches: u8) -> Self {
        let mut heap = Heap::new();
        let settings = heap.gc_settings_mut();
        settings.parallel_marking = switches & 1 != 0;
        settings.incremental_marking = switches & 2 != 0;
        settings.incremental_gathering = switches & 4 != 0;
        settings.incremental_destruction = switches & 8 != 0;
        settings.min_cluster_size = 2;
        settings.min_growth_bytes = 0;
        // A heap prepares for young cycles only once it has been ticked.
        heap.tick_gc(0.0);
        let owner = Arc::<Owner>::default();
        heap.add_gc_object(&owner);
        Self {
            rooted: heap.root(Ptr::null()),
            heap,
            random: Rng::with_seed(seed),
            known: Vec::new(),
            stale: vec![Heap::new().add(ModelNode::default())],
            garbage: BTreeSet::new(),
            root_set: BTreeSet::new(),
            pins: [None, None],
            owner,
            given: Ptr::null(),
            busy: Ptr::null(),
            young_cycles: 0,
            broken_barrier: false,
        }
    }

    fn exists(&self, object: Ptr) -> bool {
        self.heap.is_valid(object) || self.heap.is_garbage(object)
    }

    /// Any valid object, reachable or not, as a local variable might hold.
    fn pick(&mut self) -> Ptr {
        let found = self.random.choice(&self.known).copied().filter(|&it| self.heap.is_valid(it));
        found.unwrap_or_else(|| self.heap.add(ModelNode::default()))
    }

    /// Stores, moves or drops a reference in the containers of the busy object.
    fn stir(&mut self) {
        if !self.heap.is_valid(self.busy) || self.random.u8(..64) == 0 {
            self.busy = self.pick();
            self.heap.add_to_root(self.busy);
            self.root_set.insert(self.busy);
        }
        let (new, random) = (self.pick(), &mut self.random);
        let ModelNode { hashed, nested, edges, .. } = &mut self.heap[self.busy];
        let lists = nested.get_or_insert_default().entry(random.u8(..3)).or_default();
        lists.resize(2, Vec::new());
        let list = &mut lists[random.usize(..2)];
        match random.u8(..7) {
            0 | 1 => _ = hashed.insert(random.u8(..12), new),
            2 => list.insert(0, new),
            3 => list.extend(hashed.remove(&random.u8(..12))),
            4 => hashed.extend(list.pop().map(|moved| (random.u8(..12), moved))),
            5 => std::mem::swap(list, edges),
            _ => list.clear(),
        }
    }

    fn mutate(&mut self) {
        let (a, b) = (self.pick(), self.pick());
        if self.broken_barrier {
            let (word, bit) = crate::store::word_and_bit(a.id().index());
            self.heap.store.watches.disarm_word(word, bit, Watch::Marking);
        }
        let Self { heap, random, .. } = self;
        match random.u8(..50) {
            0..5 => {
                let new = heap.add(ModelNode { next: b, ..ModelNode::default() });
                heap[a].edges.push(new);
            }
            5..7 => heap[a].next = heap.add_in(b, ModelNode::default()),
            7 => heap[a].next = heap.add(ModelReporter::default()).upcast(),
            8..12 => heap[a].edges.push(b),
            12..14 => _ = heap.get_mut(a).unwrap().keyed.insert(random.u8(..2), Some(b)),
            14..20 => _ = heap[a].edges.pop(),
            20..24 => heap[a] = ModelNode::default(),
            24..27 => {
                if let Some([a, b]) = heap.get_disjoint_mut([a, b]) {
                    std::mem::swap(a, b);
                }
            }
            27..29 => heap.set_property(a, "next", b).unwrap(),
            // It fails, as it should, when the name is taken or `b` is inside `a`.
            29..31 => _ = heap.rename_into(a, b, format!("N{}", random.u8(..3))),
            31 => {
                heap.add_to_root(a);
                self.root_set.insert(a);
            }
            32..34 => {
                self.root_set.pop_first().into_iter().for_each(|it| heap.remove_from_root(it))
            }
            34 => self.pins[random.usize(..2)] = heap.pin(a),
            35 => heap[&self.rooted] = a,
            36 => *self.owner.0.lock().unwrap() = a,
            37 => self.given = a,
            38 => heap[a].weak = b.into(),
            39 => heap[a].next = heap[b].weak.get(heap).unwrap_or_default(),
            40 => {
                if let Some(reporter) = heap.objects::<ModelReporter>().next_back() {
                    *heap.get(reporter).unwrap().hidden.lock().unwrap() = b;
                }
            }
            41 => {
                let copy = self.heap.duplicate(b, self.heap.transient()).unwrap();
                self.heap[a].next = copy;
            }
            42 if self.known.len() < 60 => {
                let bytes = heap.save(b, Format::Binary).unwrap();
                heap[a].next = heap.load::<ModelNode>(&bytes).unwrap().root;
            }
            43..45 => {
                self.heap.mark_as_garbage(a);
                self.garbage.insert(a);
            }
            45 => {
                let revived = self.garbage.iter().copied().find(|&it| self.heap.is_garbage(it));
                if let Some(revived) = revived {
                    self.heap.clear_garbage(revived.id());
                    self.garbage.remove(&revived);
                }
            }
            46..49 => _ = self.heap.create_cluster(a),
            49 if self.random.u8(..4) == 0 => _ = self.heap.make_permanent(a),
            _ => {}
        }
    }

    fn references(&self, object: Ptr) -> Vec<Ptr> {
        let node = &self.heap[object];
        let mut all = node.edges.clone();
        all.push(node.next);
        all.extend(node.keyed.values().flatten());
        all.extend(node.hashed.values());
        all.extend(node.nested.iter().flat_map(|it| it.values()).flatten().flatten());
        if self.heap.class_of(object) == ModelReporter::class() {
            all.push(
                *self.heap[ObjectPtr::<ModelReporter>::from_id(object.id())].hidden.lock().unwrap(),
            );
        }
        all
    }

    fn outer(&self, object: Ptr) -> Ptr {
        Ptr::from_id(self.heap.raw_outer(object.id()))
    }

    fn roots(&self) -> Vec<Ptr> {
        let mut roots = vec![self.heap[&self.rooted], *self.owner.0.lock().unwrap(), self.given];
        roots.extend(&self.root_set);
        roots.extend(self.pins.iter().flatten().map(StrongObjectPtr::ptr));
        roots.extend(self.known.iter().filter(|&&it| self.heap.is_permanent(it)));
        roots
    }

    fn is_binding(&self, reference: Ptr) -> bool {
        !reference.is_null() && !self.garbage.contains(&reference)
    }

    /// Stronger than "nothing reachable dies": whatever still exists may be made reachable again, so
    /// none of it may refer to anything dead.
    fn check(&mut self) {
        let (known, dead): (Vec<_>, Vec<_>) = self.known.iter().partition(|&&it| self.exists(it));
        self.stale.extend(dead);
        self.known = known;
        let new: Vec<_> =
            self.heap.objects::<ModelNode>().filter(|it| !self.known.contains(it)).collect();
        self.known.extend(new);
        self.known.extend(
            self.garbage
                .iter()
                .filter(|&&it| self.heap.is_garbage(it) && !self.known.contains(&it))
                .collect::<Vec<_>>(),
        );

        let mut references = self.roots();
        for &object in &self.known {
            references.extend(self.references(object));
            let outer = self.outer(object);
            assert!(outer.is_null() || self.exists(outer), "an Outer died under its child");
        }
        for reference in references.into_iter().filter(|&it| self.is_binding(it)) {
            assert!(self.heap.is_valid(reference), "a referenced object died");
        }
    }

    fn reachable(&self) -> BTreeSet<Ptr> {
        let mut reached = BTreeSet::new();
        let mut pending: Vec<_> =
            self.roots().into_iter().filter(|&it| self.is_binding(it)).collect();
        while let Some(object) = pending.pop() {
            if !object.is_null() && reached.insert(object) {
                pending
                    .extend(self.references(object).into_iter().filter(|&it| self.is_binding(it)));
                pending.push(self.outer(object));
                pending.extend(self.heap.cluster_root(object).map(|root| Ptr::from_id(root.id())));
            }
        }
        reached
    }

    fn step(&mut self, kind: Due) -> bool {
        let given = self.given;
        let ended = self.heap.step(Duration::ZERO, kind, &mut |roots| roots.add(given));
        self.young_cycles += usize::from(ended.is_some_and(|stats| stats.young));
        self.check();
        ended.is_some()
    }

    /// Returns how many objects died, and how many young cycles ran.
    fn run(mut self) -> (usize, usize) {
        for round in 0..3 {
            (0..40).for_each(|_| self.mutate_and_check());
            for _ in 0..100 {
                (0..self.random.usize(..3)).for_each(|_| self.mutate_and_check());
                let kind = if self.random.bool() { Due::Young } else { Due::Whole };
                self.step(kind);
            }
            // Only while the heap is small, since each step is checked.
            for _ in 0..if round == 0 { 2 } else { 0 } {
                let ended = (0..20_000).any(|_| {
                    if self.random.u8(..16) > 0 {
                        self.stir();
                    }
                    self.step(Due::Whole)
                });
                assert!(ended, "a busy object kept a cycle from ending");
            }
            while self.heap.gc.stats.young && !self.step(Due::Whole) {}
            (0..2).for_each(|_| while !self.step(Due::Whole) {});
            assert_eq!(self.reachable(), self.known.iter().copied().collect(), "garbage was left");
            assert!(self.stale.iter().all(|&it| !self.exists(it)), "a stale handle resolved");
        }
        (self.stale.len(), self.young_cycles)
    }

    fn mutate_and_check(&mut self) {
        self.mutate();
        self.check();
    }
}

/// `UOBJECT_MODEL_SEEDS` asks for a longer search.
fn seeds() -> u64 {
    std::env::var("UOBJECT_MODEL_SEEDS")
        .map_or(3, |seeds| seeds.parse().expect("a number of seeds"))
}

#[test]
fn random_programs_agree_with_the_model_under_every_switch() {
    for switches in 0..16 {
        let seeds = (0..seeds()).map(|n| n * 16 + u64::from(switches));
        let run = |seed| {
            println!("seed {seed}, switches {switches:04b}");
            let mut program = Program::new(seed, switches);
            program.heap.gc_settings_mut().verify = seed & 16 != 0;
            program.run()
        };
        let (died, young): (Vec<_>, Vec<_>) = seeds.map(run).unzip();
        assert!(died.iter().sum::<usize>() > 30, "the programs must make garbage");
        assert!(young.iter().sum::<usize>() > 0, "the programs must meet young cycles");
    }
}

#[test]
fn the_model_and_the_verify_mode_each_notice_a_broken_barrier() {
    for (verify, complaint) in [(false, "died"), (true, "verification failed")] {
        let noticed = (0..50).any(|seed| {
            let mut program = Program::new(seed, 0b1110);
            program.heap.gc_settings_mut().verify = verify;
            program.broken_barrier = true;
            catch_unwind(AssertUnwindSafe(|| program.run())).is_err_and(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                text.or(panic.downcast_ref().copied()).is_some_and(|text| text.contains(complaint))
            })
        });
        assert!(noticed, "{complaint}");
    }
}

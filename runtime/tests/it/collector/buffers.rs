//! The memory that objects own: how it is measured, and how it paces `tick_gc`.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Instant;

use uobject::ValueRef;

use super::*;

const BIG: usize = 2 << 20;
const FRAME: f32 = 1.0 / 60.0;

/// Untouched, so it takes no real memory.
fn big() -> Vec<u8> {
    vec![0; BIG]
}

#[ustruct(module = "Collector")]
struct BufChunk {
    #[uproperty]
    saved: Vec<u8>,
    scratch: Vec<u8>,
}

#[ustruct(module = "Collector")]
struct BufLink {
    #[uproperty]
    next: Option<Box<BufLink>>,
}

struct Opaque(#[allow(dead_code)] [u8; 1024]);

type Aliased = Option<Arc<Mutex<Vec<(Instant, Box<[u8]>)>>>>;

#[uclass(module = "Collector")]
struct BufBase {
    inherited: Vec<u8>,
}

#[uclass(module = "Collector", extends = BufBase)]
struct BufOwner {
    #[uproperty]
    bytes: Vec<u8>,
    #[uproperty]
    text: Text,
    #[uproperty]
    by_name: HashMap<String, Vec<u8>>,
    #[uproperty]
    any: InstancedStruct,
    #[uproperty]
    packed: InstancedStructContainer,
    string: String,
    boxed: Box<[u8]>,
    floats: Option<Vec<f32>>,
    shared: Arc<[u8]>,
    locked: RwLock<Vec<u8>>,
    opaque: VecDeque<Opaque>,
    nested: BTreeMap<Instant, (u8, Arc<BufChunk>)>,
    aliased: Aliased,
    on_the_gpu: usize,
}

#[uclass]
impl ObjectHooks for BufOwner {
    fn resource_size(&self) -> usize {
        self.on_the_gpu
    }
}

#[uclass(module = "Collector")]
struct BufBlob {
    #[uproperty]
    bytes: Vec<u8>,
}

const WAYS: [fn(&mut BufOwner); 15] = [
    |it| it.bytes = big(),
    |it| it.bytes.reserve(BIG),
    |it| it.inherited = big(),
    |it| it.text = String::with_capacity(BIG).into(),
    |it| it.by_name = [("a".into(), big())].into(),
    |it| it.any = InstancedStruct::untyped(BufChunk { saved: big(), scratch: Vec::new() }),
    |it| it.packed.push(BufChunk { saved: Vec::new(), scratch: big() }),
    |it| it.string.reserve(BIG),
    |it| it.boxed = big().into(),
    |it| it.floats = Some(vec![0.0; BIG / 4]),
    |it| it.shared = big().into(),
    |it| it.opaque.reserve_exact(BIG / 1024),
    |it| {
        let chunk = BufChunk { saved: Vec::new(), scratch: big() };
        it.nested.insert(Instant::now(), (0, Arc::new(chunk)));
    },
    |it| it.aliased = Some(Arc::new(Mutex::new(vec![(Instant::now(), big().into())]))),
    |it| it.on_the_gpu = BIG,
];

/// A heap whose steps are never cut short by the clock.
fn untimed_heap() -> Heap {
    let mut heap = Heap::new();
    heap.gc_settings_mut().set_time_limit(Duration::MAX);
    heap
}

/// The most objects that were garbage at once, when each frame lets go of the one that it returns.
fn most_garbage(heap: &mut Heap, mut frame: impl FnMut(&mut Heap) -> ObjectId) -> usize {
    let mut dropped = Vec::new();
    let garbage = (0..60).map(|_| {
        dropped.push(frame(heap));
        heap.tick_gc(FRAME);
        dropped.retain(|&id| heap.is_valid(id));
        dropped.len()
    });
    garbage.max().unwrap()
}

#[test]
fn every_kind_of_buffer_is_counted_in_the_object_the_class_and_the_cycle() {
    for (way, fill) in WAYS.iter().enumerate() {
        let mut heap = Heap::new();
        let owner = heap.add(BufOwner::default());
        let empty = heap.object_bytes(owner);
        fill(&mut heap[owner]);
        let bytes = heap.object_bytes(owner);
        assert!(empty < 1024 && (BIG..BIG + 2048).contains(&bytes), "way {way}: {bytes}");
        assert_eq!(heap.class_counts()[0].bytes, bytes);
        assert_eq!((heap.collect().freed_bytes, heap.object_bytes(owner)), (bytes, 0));
    }
}

#[test]
fn dropping_a_large_owner_each_frame_stays_near_the_least_growth() {
    for (way, fill) in WAYS.iter().enumerate() {
        let most = most_garbage(&mut untimed_heap(), |heap| {
            let mut owner = BufOwner::default();
            fill(&mut owner);
            heap.add(owner).into()
        });
        assert!(most <= 3, "way {way}: {most}");
    }
}

#[test]
fn loaded_and_duplicated_buffers_count() {
    let mut heap = untimed_heap();
    let original = heap.add(BufBlob { bytes: big() });
    heap.add_to_root(original);
    let file = heap.save(original, Format::Binary).unwrap();
    assert!(
        most_garbage(&mut heap, |heap| heap.duplicate(original, original).unwrap().into()) <= 3
    );
    assert!(most_garbage(&mut heap, |heap| heap.load::<BufBlob>(&file).unwrap().root.into()) <= 3);
}

#[test]
fn a_buffer_that_grows_in_an_old_object_counts_even_in_a_crowd_that_is_not_yet_measured() {
    let mut heap = untimed_heap();
    let mut pool: Vec<_> = (0..50_000).map(|_| heap.add(BufBlob::default())).collect();
    pool.iter().for_each(|&blob| heap.add_to_root(blob));
    heap.collect();
    heap.tick_gc(FRAME);
    let most = most_garbage(&mut heap, |heap| {
        let blob = pool.pop().unwrap();
        heap[blob].bytes = big();
        heap.remove_from_root(blob);
        blob.into()
    });
    assert!(most <= 3, "{most}");
}

#[test]
fn a_buffer_that_grows_behind_a_lock_counts() {
    let mut heap = untimed_heap();
    let mut pool: Vec<_> = (0..60).map(|_| heap.add(BufOwner::default())).collect();
    pool.iter().for_each(|&owner| heap.add_to_root(owner));
    heap.tick_gc(FRAME);
    let most = most_garbage(&mut heap, |heap| {
        let owner = pool.pop().unwrap();
        *heap[owner].locked.write().unwrap() = big();
        heap.remove_from_root(owner);
        owner.into()
    });
    assert!(most <= 3, "{most}");
}

#[test]
fn small_objects_that_are_written_each_frame_do_not_hide_large_ones() {
    let mut heap = untimed_heap();
    let crowd: Vec<_> = (0..20_000).map(|_| heap.add(BufBlob::default())).collect();
    crowd.iter().for_each(|&blob| heap.add_to_root(blob));
    (0..20).for_each(|_| _ = heap.tick_gc(FRAME));
    let most = most_garbage(&mut heap, |heap| {
        crowd.iter().for_each(|&blob| heap[blob].bytes.clear());
        heap.add(BufBlob { bytes: big() }).into()
    });
    assert!(most <= 3, "{most}");
}

#[test]
fn a_crowd_that_waits_to_be_measured_does_not_hide_large_objects_of_its_class() {
    for (is_written, grows_later) in [(false, false), (true, false), (true, true)] {
        let mut heap = untimed_heap();
        let crowd: Vec<_> = (0..200_000).map(|_| heap.add(BufBlob::default())).collect();
        crowd.iter().for_each(|&blob| heap.add_to_root(blob));
        heap.tick_gc(FRAME);
        let write = |heap: &mut Heap| {
            crowd.iter().step_by(4).filter(|_| is_written).for_each(|&it| heap[it].bytes.clear());
        };
        let mut next = heap.add(BufBlob::default());
        heap.add_to_root(next);
        let most = most_garbage(&mut heap, |heap| {
            write(heap);
            if !grows_later {
                return heap.add(BufBlob { bytes: big() }).into();
            }
            let blob = std::mem::replace(&mut next, heap.add(BufBlob::default()));
            heap.add_to_root(next);
            heap[blob].bytes = big();
            heap.remove_from_root(blob);
            blob.into()
        });
        assert!(most <= 6, "{most} with {is_written} and {grows_later}");
    }
}

#[test]
fn many_middling_buffers_count_however_short_the_steps_are() {
    for limit in [Duration::MAX, Duration::from_micros(200), Duration::ZERO] {
        let mut heap = Heap::new();
        heap.gc_settings_mut().set_time_limit(limit);
        for _ in 0..100 {
            (0..1000).for_each(|_| _ = heap.add(BufBlob { bytes: Vec::with_capacity(1024) }));
            heap.tick_gc(FRAME);
            assert!(heap.len() <= 16_000, "{} objects at {limit:?}", heap.len());
        }
    }
}

#[test]
fn live_shared_and_reused_buffers_start_no_cycles() {
    let mut heap = untimed_heap();
    let level: Vec<_> = (0..20).map(|_| heap.add(BufBlob { bytes: big() })).collect();
    level.iter().for_each(|&blob| heap.add_to_root(blob));
    heap.collect();
    let shared: Arc<[u8]> = big().into();
    for frame in 0..100 {
        assert!(heap.tick_gc(FRAME).is_none(), "frame {frame}");
        heap[level[0]].bytes = if frame % 2 == 0 { Vec::new() } else { big() };
        heap.add(BufOwner { shared: Arc::clone(&shared), ..BufOwner::default() });
    }
}

static ASKED: AtomicUsize = AtomicUsize::new(0);

#[uclass(module = "Collector")]
struct BufCounted;

#[uclass]
impl ObjectHooks for BufCounted {
    fn resource_size(&self) -> usize {
        ASKED.fetch_add(1, Ordering::Relaxed);
        0
    }
}

#[test]
fn only_tick_gc_measures_and_only_a_share_of_what_is_new_or_written() {
    let asked = || ASKED.swap(0, Ordering::Relaxed);
    let mut heap = untimed_heap();
    let all: Vec<_> = (0..5000).map(|_| heap.add(BufCounted)).collect();
    assert_eq!(asked(), 0);
    heap.tick_gc(FRAME);
    let first = asked();
    assert!((1..1000).contains(&first), "{first}");
    (0..100).for_each(|_| _ = heap.tick_gc(FRAME));
    assert_eq!(first + asked(), all.len());
    (0..3).for_each(|_| _ = heap.get_mut(all[7]));
    (0..3).for_each(|_| _ = heap.tick_gc(FRAME));
    assert_eq!(asked(), 1);
}

static CONVERTED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Default)]
struct Image(Vec<u8>);

struct AsBytes;

impl Adapter<Image> for AsBytes {
    type Repr = Vec<u8>;

    fn to_repr(image: &Image) -> Vec<u8> {
        CONVERTED.fetch_add(usize::from(image.0.len() > BIG), Ordering::Relaxed);
        image.0.clone()
    }

    fn from_repr(bytes: Vec<u8>) -> uobject::Result<Image> {
        Ok(Image(bytes))
    }

    fn default_value() -> Image {
        Image::default()
    }
}

#[uclass(module = "Collector")]
struct BufCanvas {
    #[uproperty(with = AsBytes)]
    image: Image,
}

#[test]
fn an_adapted_value_counts_and_is_seldom_converted_though_it_is_written_each_frame() {
    let mut heap = untimed_heap();
    let canvas = heap.add(BufCanvas { image: Image(vec![0; BIG + 1]) });
    heap.add_to_root(canvas);
    let most = most_garbage(&mut heap, |heap| {
        heap[canvas].image.0[0] ^= 1;
        heap.add(BufCanvas { image: Image(big()) }).into()
    });
    assert!(most <= 3, "{most}");
    assert_eq!(CONVERTED.load(Ordering::Relaxed), 1);
}

#[test]
fn a_long_container_is_estimated_well_from_a_sample() {
    let mut heap = Heap::new();
    let owner = heap.add(BufOwner::default());
    heap[owner].by_name = (0..20_000).map(|n| (n.to_string(), vec![0; n % 200])).collect();
    (0..8192).for_each(|n| {
        heap[owner].packed.push(BufChunk { saved: vec![0; n % 4 * 200], scratch: Vec::new() })
    });
    let (exact, estimate) = (heap.object_bytes(owner), heap.class_counts()[0].bytes);
    assert!(exact.abs_diff(estimate) < exact / 10, "{estimate} for {exact}");
}

#[test]
fn a_long_chain_of_boxes_needs_no_stack() {
    let mut chain = BufLink::default();
    for _ in 0..100_000 {
        chain = BufLink { next: Some(Box::new(chain)) };
    }
    assert_eq!(ValueRef::new(&chain).owned_bytes(), 100_000 * size_of::<BufLink>());
    while let Some(next) = chain.next.take() {
        chain = *next;
    }
}

#[ustruct(module = "Collector")]
struct BufRing {
    next: Option<Arc<RwLock<BufRing>>>,
}

#[test]
fn a_ring_of_shared_values_is_measured_in_finite_time() {
    let ring = Arc::new(RwLock::new(BufRing::default()));
    let start = BufRing { next: Some(Arc::clone(&ring)) };
    *ring.write().unwrap() = start.clone();
    assert!(ValueRef::new(&start).owned_bytes() < 100);
    ring.write().unwrap().next = None;
}

#[cfg(feature = "mass")]
#[test]
fn the_columns_of_an_entity_manager_count() {
    use uobject::mass::EntityManager;

    let most = most_garbage(&mut untimed_heap(), |heap| {
        let mass = heap.add(EntityManager::default());
        heap[mass].auto_register = false;
        mass.spawn(heap, BufChunk { saved: big(), scratch: Vec::new() }).unwrap();
        mass.into()
    });
    assert!(most <= 3, "{most}");
}

use uobject::prelude::*;

use super::{Cog, Gearbox, Mounting, cog};

fn duplicate<T>(heap: &mut Heap, object: ObjectPtr<T>) -> ObjectPtr<T> {
    heap.duplicate(object, heap.transient()).unwrap()
}

#[test]
fn instanced_children_are_copied_wherever_they_are() {
    let mut heap = Heap::new();
    let cogs = [1, 2, 3, 4, 5].map(|teeth| cog(&mut heap, teeth));
    let mounting = |cog| Mounting { cog, ..Mounting::default() };
    let source = heap.add(Gearbox {
        first: cogs[0],
        list: vec![cogs[1], cogs[0], ObjectPtr::null()],
        by_name: [("top".into(), cogs[2])].into(),
        mountings: vec![mounting(cogs[3])],
        any: InstancedStruct::untyped(mounting(cogs[4])),
        ..Gearbox::default()
    });
    let copy = duplicate(&mut heap, source);
    let it = &heap[copy];
    let copies = [
        it.first,
        it.list[0],
        it.by_name[&"top".into()],
        it.mountings[0].cog,
        it.any.get::<Mounting>().unwrap().cog,
    ];
    for (old, new) in cogs.into_iter().zip(copies) {
        assert_ne!(old, new);
        assert_eq!((heap[new].teeth, heap.outer(new)), (heap[old].teeth, Some(copy.upcast())));
    }
    assert_eq!(it.list[1..], [it.first, ObjectPtr::null()]);
    assert_eq!(heap.len(), 12);
}

#[test]
fn links_among_copies_are_remapped_and_outsiders_shared() {
    let mut heap = Heap::new();
    let shared = cog(&mut heap, 99);
    let source = heap.add(Gearbox { plain: shared, ..Gearbox::default() });
    let a = heap.create(NewObject::<Cog>::new().outer(source).name("A")).unwrap();
    let b = heap
        .add_in(source, Cog { teeth: 2, link: a.upcast(), weak: source.upcast::<Object>().into() });
    heap[a].link = b.upcast();
    heap[a].weak = shared.upcast::<Object>().into();
    heap[source].ratios = [(a, 0.5), (shared, 2.0)].into();
    let unreferenced = heap.add_in(source, Cog::default());

    let before = heap.len();
    let copy = duplicate(&mut heap, source);
    let new_a = heap.cast::<Cog>(heap.find_child(copy, "A").unwrap()).unwrap();
    let new_b = heap.cast::<Cog>(heap[new_a].link).unwrap();
    assert!(new_a != a && new_b != b && heap.is_valid(unreferenced));
    assert_eq!(heap[copy].ratios, [(new_a, 0.5), (shared, 2.0)].into());
    assert_eq!(
        (heap[new_b].link, heap[new_b].weak.get(&heap)),
        (new_a.upcast(), Some(copy.upcast()))
    );
    assert_eq!((heap[copy].plain, heap[new_a].weak.get(&heap)), (shared, Some(shared.upcast())));
    assert_eq!(heap.len(), before + 3);
}

#[test]
fn what_is_inside_an_instanced_outsider_is_copied_whatever_the_order() {
    let mut heap = Heap::new();
    let outsider = cog(&mut heap, 1);
    let between = heap.add_in(outsider, Cog::default());
    let inner = heap.add_in(between, Cog::default());
    let gearbox = heap.add(Gearbox { first: outsider, ..Gearbox::default() });
    let source =
        heap.add(Cog { weak: gearbox.upcast::<Object>().into(), link: inner.upcast(), teeth: 0 });
    heap.reparent(gearbox, source).unwrap();
    let copy = duplicate(&mut heap, source);
    assert_ne!(heap[copy].link, inner.upcast());
    assert!(heap.is_inside(heap[copy].link, copy));
}

#[test]
fn passing_state_is_reset_at_every_depth() {
    let mut heap = Heap::new();
    let worn = Mounting { wear: 50, note: 50, ..Mounting::default() };
    let source = heap.add(Gearbox {
        heat: 50,
        serial: 50,
        cache: 50,
        mountings: vec![worn.clone()],
        any: InstancedStruct::untyped(worn),
        ..Gearbox::default()
    });
    let defaults = heap.default_object::<Gearbox>();
    heap[defaults].heat = 7;
    let copy = duplicate(&mut heap, source);
    let copy = &heap[copy];
    assert_eq!((copy.heat, copy.serial, copy.cache), (7, 6, 0));
    for mounting in [&copy.mountings[0], copy.any.get().unwrap()] {
        assert_eq!((mounting.wear, mounting.note), (1, 0));
    }
}

#[test]
fn a_copy_keeps_its_name_only_where_that_is_free() {
    let mut heap = Heap::new();
    let [mill, forge] = ["/Game/Mill", "/Game/Forge"].map(|name| heap.new_package(name).unwrap());
    let wheel = heap.add_asset(mill, "Wheel", Cog::default()).unwrap();
    let copies = [mill, forge].map(|package| heap.duplicate(wheel, package).unwrap());
    assert_eq!(copies.map(|copy| heap.path_of(copy)), ["/Game/Mill.Cog_0", "/Game/Forge.Wheel"]);
}

#[uclass(module = "Objects")]
struct Gauge {
    #[uproperty]
    level: u32,
    #[uproperty(instanced)]
    inner: ObjectPtr<Gauge>,
    log: Vec<&'static str>,
}

#[uclass]
impl ObjectHooks for Gauge {
    fn post_init(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].level = 100;
        heap[this].log.push("init");
        heap.collect();
    }

    fn post_duplicate(this: ObjectPtr<Self>, heap: &mut Heap) {
        let inner = heap[this].inner;
        assert!(inner.is_null() || heap.outer(inner) == Some(this.upcast()));
        heap[this].log.push("duplicate");
    }

    fn post_load(this: ObjectPtr<Self>, heap: &mut Heap) {
        heap[this].log.push("load");
    }
}

#[test]
fn hooks_run_on_copies_without_changing_copied_values() {
    let mut heap = Heap::new();
    let source = heap.add(Gauge::default());
    heap.add_to_root(source);
    heap[source].inner = heap.add(Gauge::default());
    heap[source].level = 3;
    let copy = duplicate(&mut heap, source);
    assert_eq!((heap[copy].level, &heap[source].log[..]), (3, &["init"][..]));
    for object in [copy, heap[copy].inner] {
        assert_eq!(heap[object].log, ["init", "duplicate", "load"]);
    }
}

#[uclass(module = "Objects")]
struct Chainlink {
    #[uproperty(instanced)]
    next: ObjectPtr<Chainlink>,
}

#[test]
fn a_chain_of_a_million_goes_through_its_whole_life_on_a_small_stack() {
    const LENGTH: usize = 1_000_000;
    let life = || {
        let mut heap = Heap::new();
        let head = (0..LENGTH).fold(ObjectPtr::null(), |next, _| heap.add(Chainlink { next }));
        // Each copy is the Outer of the next, so the Outer chain is as long.
        let copy = duplicate(&mut heap, head);
        assert_eq!(heap.collect_with(|roots| roots.add(copy)).freed, LENGTH);
        let bytes = heap.save(copy, Format::Binary).unwrap();
        let loaded = heap.load::<Chainlink>(&bytes).unwrap().root;
        let links = std::iter::successors(Some(loaded), |&link| heap.cast(heap[link].next));
        let (last, tail) = links.enumerate().last().unwrap();
        assert!(last + 1 == LENGTH && heap.is_inside(tail, loaded));
        assert_eq!(heap.collect().freed, 2 * LENGTH);
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(life).unwrap().join().unwrap();
}

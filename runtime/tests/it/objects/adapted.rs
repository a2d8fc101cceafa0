//! References in an adapter's stand-in work like any others.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use uobject::reflect::Reflect;

use super::*;

/// A list that reflection knows nothing of.
#[derive(Clone, Debug, PartialEq)]
struct Foreign<T>(Vec<T>);

struct Via<Repr>(PhantomData<Repr>);

impl<T: Clone, Repr> Adapter<Foreign<T>> for Via<Repr>
where
    Repr: Reflect + FromIterator<T> + IntoIterator<Item = T>,
{
    type Repr = Repr;

    fn to_repr(list: &Foreign<T>) -> Repr {
        list.0.iter().cloned().collect()
    }

    fn from_repr(repr: Repr) -> uobject::Result<Foreign<T>> {
        Ok(Foreign(repr.into_iter().collect()))
    }

    fn default_value() -> Foreign<T> {
        Foreign(Vec::new())
    }
}

type Ptr = ObjectPtr<Satchel>;

#[ustruct(module = "Objects")]
struct Pocket {
    #[uproperty(with = Via<BTreeSet<Ptr>>)]
    set: Foreign<Ptr>,
}

#[uclass(module = "Objects")]
struct Satchel {
    #[uproperty(edit_anywhere)]
    weight: u32,
    #[uproperty(edit_anywhere, with = Via<Vec<Ptr>>)]
    strong: Foreign<Ptr>,
    #[uproperty(edit_anywhere, instanced, with = Via<Vec<Ptr>>)]
    owned: Foreign<Ptr>,
    #[uproperty(with = Via<Vec<WeakObjectPtr<Satchel>>>)]
    weak: Foreign<WeakObjectPtr<Satchel>>,
    #[uproperty(with = Via<Vec<SoftObjectPtr<Satchel>>>)]
    soft: Foreign<SoftObjectPtr<Satchel>>,
    #[uproperty]
    pockets: Vec<Pocket>,
}

#[uclass]
impl ObjectHooks for Satchel {
    fn can_be_cluster_root(&self) -> bool {
        true
    }
}

fn satchel(heap: &mut Heap, weight: u32) -> Ptr {
    heap.add(Satchel { weight, ..Satchel::default() })
}

#[test]
fn they_are_traced_in_every_kind_of_cycle_and_explained() {
    let mut heap = Heap::new();
    let [top, held, pocketed, watched] = [0, 1, 2, 3].map(|n| satchel(&mut heap, n));
    heap[top].strong.0.push(held);
    heap[held].pockets.push(Pocket { set: Foreign(vec![pocketed]) });
    heap[top].weak.0.push(watched.into());
    heap.add_to_root(top);
    assert_eq!(heap.collect().freed, 1);
    assert!(!heap.is_valid(watched));
    let chain = heap.why_alive(pocketed).unwrap().to_string();
    assert!(chain.contains("strong[0] ->") && chain.contains("pockets[0].set (key 0)"), "{chain}");

    while heap.collect_step(Duration::ZERO).is_none() {}
    heap.gc_settings_mut().min_growth_bytes = 0;
    let mut young = 0;
    for n in 0..2000 {
        let new = satchel(&mut heap, n);
        heap[pocketed].strong.0.push(new);
        (0..20).for_each(|_| _ = satchel(&mut heap, 0));
        young += usize::from(heap.tick_gc(0.0).is_some_and(|stats| stats.young));
    }
    assert!(young > 0);
    heap.create_cluster(top).unwrap();
    assert_eq!(heap.cluster_root(pocketed), Some(top.upcast()));
    assert_eq!(heap.collect().live, 2003);
}

/// A satchel that owns a child, and is in a cycle with it by every strength.
fn family(heap: &mut Heap) -> Ptr {
    let [top, child] = [1, 2].map(|n| satchel(heap, n));
    heap[top].owned.0.push(child);
    heap[top].weak.0.push(child.into());
    heap[top].pockets.push(Pocket { set: Foreign(vec![top, child]) });
    heap[child].strong.0.push(top);
    top
}

fn assert_is_family(heap: &Heap, top: Ptr) -> Ptr {
    let child = heap[top].owned.0[0];
    assert_eq!((heap[child].weight, &heap[child].strong.0[..]), (2, &[top][..]));
    assert_eq!(heap[top].weak.0[0].get(heap), Some(child));
    assert_eq!(BTreeSet::from_iter(heap[top].pockets[0].set.0.clone()), [top, child].into());
    child
}

#[test]
fn they_are_saved_and_loaded_with_their_cycles() {
    let mut heap = Heap::new();
    let top = family(&mut heap);
    for format in [Format::Binary, Format::Json, Format::Text] {
        let (bytes, mut other) = (heap.save(top, format).unwrap(), Heap::new());
        let loaded = other.load_with::<Satchel>(&bytes, &LoadOptions::new().strict()).unwrap();
        assert_is_family(&other, loaded.root);
        assert_eq!(other.save(loaded.root, format).unwrap(), bytes);
    }
}

#[test]
fn they_are_remapped_in_duplicates_instances_and_pastes() {
    let mut heap = Heap::new();
    let top = family(&mut heap);
    let child = heap[top].owned.0[0];
    heap[top].soft.0 = vec![SoftObjectPtr::to(&heap, child)];
    let text = heap.copy_objects(&[top.into()]).unwrap();
    let pasted = heap.paste_objects(text.as_bytes(), &LoadOptions::new()).unwrap().value[0];
    let copies = [
        heap.duplicate(top, heap.transient()).unwrap(),
        heap.create(NewObject::from_template(top)).unwrap(),
        heap.cast(pasted).unwrap(),
    ];
    for copy in copies {
        let own = assert_is_family(&heap, copy);
        assert_ne!(own, child);
        assert_eq!(heap[copy].soft.0[0].get(&heap), Some(own));
    }
    assert_eq!(assert_is_family(&heap, top), child);
}

#[test]
fn the_undo_history_keeps_their_targets() {
    let mut heap = Heap::new();
    let top = family(&mut heap);
    heap.add_to_root(top);
    heap.transact("Empty", |heap| heap[top] = Satchel::default()).unwrap();
    heap.collect();
    assert!(heap.undo());
    assert_is_family(&heap, top);
}

#[test]
fn they_are_imports_and_follow_a_renamed_asset() -> uobject::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut heap = Heap::new();
    heap.mount("/Game", folder.path())?;
    let [lib, user] = ["/Game/Lib", "/Game/User"].map(|name| heap.new_package(name).unwrap());
    let shared = heap.add_asset(lib, "Old", Satchel { weight: 9, ..Satchel::default() })?;
    let bag = heap.add_asset(user, "Bag", Satchel::default())?;
    heap[bag].strong.0.push(shared);
    heap[bag].soft.0 = vec![SoftObjectPtr::to(&heap, shared)];
    heap.save_package(lib)?;
    heap.save_package(user)?;
    heap.rename_asset(shared, "New")?;
    assert!(heap.is_dirty(user));
    heap.save_package(lib)?;
    heap.save_package(user)?;

    let mut heap = Heap::new();
    heap.mount("/Game", folder.path())?;
    let bag = heap.load_object::<Satchel>("/Game/User.Bag")?;
    let shared = heap[bag].strong.0[0];
    assert_eq!((heap[shared].weight, heap[bag].soft.0[0].get(&heap)), (9, Some(shared)));
    Ok(())
}

/// Accepts no handle from a stand-in.
struct Refusing;

impl Adapter<Foreign<ObjectPtr<Stubborn>>> for Refusing {
    type Repr = Vec<ObjectPtr<Stubborn>>;

    fn to_repr(list: &Foreign<ObjectPtr<Stubborn>>) -> Self::Repr {
        list.0.clone()
    }

    fn from_repr(_: Self::Repr) -> uobject::Result<Foreign<ObjectPtr<Stubborn>>> {
        Err(uobject::Error::other("read-only"))
    }

    fn default_value() -> Foreign<ObjectPtr<Stubborn>> {
        Foreign(Vec::new())
    }
}

#[uclass(module = "Objects")]
struct Stubborn {
    #[uproperty(with = Refusing)]
    list: Foreign<ObjectPtr<Stubborn>>,
}

#[test]
fn an_adapter_is_rebuilt_only_for_a_change_and_its_refusal_fails_the_copy() {
    let mut heap = Heap::new();
    let [a, b] = [(); 2].map(|()| heap.add(Stubborn::default()));
    heap[a].list.0.push(b);
    let copy = heap.duplicate(a, heap.transient()).unwrap();
    assert_eq!(heap[copy].list.0, [b]);

    heap[a].list.0.push(a);
    let error = heap.duplicate(a, heap.transient()).unwrap_err();
    assert!(error.to_string().contains("read-only"), "{error}");
    assert_eq!(heap.len(), 3);
}

/// A list whose cells are shared, so each stand-in holds the next adapted value.
#[derive(Clone, Default)]
struct SharedList(Option<Arc<(Ptr, SharedList)>>);

#[ustruct(module = "Objects")]
struct SharedCell {
    #[uproperty]
    item: Ptr,
    #[uproperty(with = SharedList)]
    rest: SharedList,
}

impl Adapter<Self> for SharedList {
    type Repr = Option<SharedCell>;

    fn to_repr(list: &Self) -> Self::Repr {
        list.0.as_deref().cloned().map(|(item, rest)| SharedCell { item, rest })
    }

    fn from_repr(cell: Self::Repr) -> uobject::Result<Self> {
        Ok(Self(cell.map(|cell| Arc::new((cell.item, cell.rest)))))
    }

    fn default_value() -> Self {
        Self(None)
    }
}

#[uclass(module = "Objects")]
struct SharedListOwner {
    #[uproperty(with = SharedList)]
    list: SharedList,
}

#[test]
fn a_long_chain_of_adapted_values_is_traced_without_recursion() {
    let (mut heap, mut lists) = (Heap::new(), vec![SharedList(None)]);
    for n in 0..50_000 {
        let cell = (satchel(&mut heap, 0), lists[n].clone());
        lists.push(SharedList(Some(Arc::new(cell))));
    }
    let owner = heap.add(SharedListOwner { list: lists[50_000].clone() });
    heap.add_to_root(owner);
    heap.tick_gc(0.0);
    assert_eq!(heap.collect().live, 50_001);
    // From the head, or the list's own destructor would recurse.
    drop(heap);
    lists.into_iter().rev().for_each(drop);
}

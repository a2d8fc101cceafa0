//! Each kind of holder, through the visitors and all that is built on them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use uobject::prelude::*;
use uobject::reflect::{
    AnyType, Flow, Handles, Hold, OfType, References, StrongHandles, ValuePart, type_of,
};
use uobject::{InstancedStructContainer, ObjectId, ValueMut, ValueRef};

#[uinterface(module = "Visiting")]
pub trait Chiming {
    fn pitch(&self) -> u8;
}

#[uclass(module = "Visiting")]
pub struct Chime;

#[uclass]
impl Chime {
    #[ufunction]
    pub fn ring(&self) {}
}

#[uclass]
impl Chiming for Chime {
    fn pitch(&self) -> u8 {
        1
    }
}

type Ptr = ObjectPtr<Chime>;

#[ustruct(module = "Visiting")]
#[derive(PartialEq, Eq, Hash)]
pub struct ChimeHook {
    #[uproperty]
    pub chime: Ptr,
}

#[ustruct(module = "Visiting")]
pub struct ChimeCase {
    #[uproperty(instanced)]
    pub own: Vec<Ptr>,
}

#[uenum(module = "Visiting")]
pub enum ChimeMount {
    Bare,
    Hung { chime: Ptr },
}

#[derive(Clone, Default)]
pub struct Foreign(Vec<Ptr>);

/// Refuses a list with a null in it.
struct AsList;

impl Adapter<Foreign> for AsList {
    type Repr = Vec<Ptr>;

    fn to_repr(value: &Foreign) -> Vec<Ptr> {
        value.0.clone()
    }

    fn from_repr(list: Vec<Ptr>) -> uobject::Result<Foreign> {
        if list.contains(&Ptr::null()) {
            Err(uobject::Error::other("null"))
        } else {
            Ok(Foreign(list))
        }
    }

    fn default_value() -> Foreign {
        Foreign::default()
    }
}

#[uclass(module = "Visiting")]
pub struct ChimeRack {
    #[uproperty]
    pub plain: Ptr,
    #[uproperty]
    pub boxed: Option<Box<Ptr>>,
    #[uproperty]
    pub array: [Ptr; 2],
    #[uproperty]
    pub ring: VecDeque<Ptr>,
    #[uproperty]
    pub tuple: (u8, Ptr),
    #[uproperty]
    pub set: BTreeSet<Ptr>,
    #[uproperty]
    pub struct_set: HashSet<ChimeHook>,
    #[uproperty]
    pub keys: HashMap<Ptr, u8>,
    #[uproperty]
    pub values: BTreeMap<u8, Ptr>,
    #[uproperty]
    pub mount: ChimeMount,
    #[uproperty]
    pub payload: InstancedStruct,
    #[uproperty]
    pub payloads: InstancedStructContainer,
    #[uproperty]
    pub case: ChimeCase,
    #[uproperty]
    pub interface: InterfacePtr<dyn Chiming>,
    #[uproperty(with = AsList)]
    pub adapted: Foreign,
    #[uproperty(instanced, with = AsList)]
    pub adapted_own: Foreign,
    #[uproperty(transient)]
    pub passing: Ptr,
    #[uproperty]
    pub weak: WeakObjectPtr<Chime>,
    #[uproperty]
    pub delegate: Delegate,
    #[uproperty]
    pub multicast: MulticastDelegate,
}

/// The path of a reference, how it holds its target, and how to put it there.
type Holder = (&'static str, Hold, fn(&mut ChimeRack, Ptr));

const HOLDERS: [Holder; 20] = [
    ("plain", Hold::Strong, |it, to| it.plain = to),
    ("boxed", Hold::Strong, |it, to| it.boxed = Some(Box::new(to))),
    ("array[1]", Hold::Strong, |it, to| it.array[1] = to),
    ("ring[0]", Hold::Strong, |it, to| it.ring.push_front(to)),
    ("tuple.1", Hold::Strong, |it, to| it.tuple.1 = to),
    ("set (key 0)", Hold::Strong, |it, to| it.set.extend([to])),
    ("struct_set (key 0).chime", Hold::Strong, |it, chime| {
        it.struct_set.extend([ChimeHook { chime }])
    }),
    ("keys (key 0)", Hold::Strong, |it, to| it.keys.extend([(to, 1)])),
    ("values[7]", Hold::Strong, |it, to| it.values.extend([(7, to)])),
    ("mount.chime", Hold::Strong, |it, chime| it.mount = ChimeMount::Hung { chime }),
    ("payload.chime", Hold::Strong, |it, chime| {
        it.payload = InstancedStruct::untyped(ChimeHook { chime })
    }),
    ("payloads[0].chime", Hold::Strong, |it, chime| it.payloads.push(ChimeHook { chime })),
    ("case.own[0]", Hold::Instanced, |it, to| it.case.own.push(to)),
    ("interface", Hold::Strong, |it, to| it.interface = to.into()),
    ("adapted[0]", Hold::Strong, |it, to| it.adapted.0.push(to)),
    ("adapted_own[0]", Hold::Instanced, |it, to| it.adapted_own.0.push(to)),
    ("passing", Hold::Strong, |it, to| it.passing = to),
    ("weak", Hold::Weak, |it, to| it.weak = to.into()),
    ("delegate", Hold::Weak, |it, to| it.delegate.bind(to, Chime::FN_RING)),
    ("multicast", Hold::Weak, |it, to| it.multicast.add(to, Chime::FN_RING)),
];

fn rack_with(put: fn(&mut ChimeRack, Ptr), chime: Ptr) -> ChimeRack {
    let mut rack = ChimeRack::default();
    put(&mut rack, chime);
    rack
}

fn handles(value: ValueRef<'_>) -> Vec<(ObjectId, Hold)> {
    let mut found = Vec::new();
    value.for_each_handle(&mut |id, hold| found.push((id, hold)));
    found
}

#[test]
fn every_holder_is_read_rewritten_and_compared() {
    let mut heap = Heap::new();
    let (first, second) = (heap.add(Chime), heap.add(Chime));
    for (path, hold, put) in HOLDERS {
        let (mut rack, other) = (rack_with(put, first), rack_with(put, second));
        let (value, other) = (ValueRef::of_object(&rack), ValueRef::of_object(&other));
        assert_eq!(handles(value), [(first.into(), hold)], "{path}");

        let mut paths = Vec::new();
        value.visit::<Handles>(&mut |visit| {
            visit.for_each_handle(|_, _| paths.push(visit.path()));
            Flow::Enter
        });
        assert_eq!(paths, [path]);

        let hash = |value: ValueRef<'_>| value.content_hash(&|_| true);
        assert!(!value.eq_by(other, &mut |_, _| None) && hash(value) != hash(other), "{path}");
        let counts = |property: &uobject::reflect::Property| !path.starts_with(property.name());
        let skip = &mut |visit: &uobject::reflect::Visit<'_>, _: ValueRef<'_>| {
            visit.property().is_some_and(|it| !counts(it)).then_some(true)
        };
        assert!(value.eq_by(other, skip), "{path}");
        assert_eq!(value.content_hash(&counts), other.content_hash(&counts), "{path}");

        let mut held = Vec::new();
        let replace =
            &mut |id: &mut ObjectId, hold| held.push((std::mem::replace(id, second.into()), hold));
        ValueMut::of_object(&mut rack).remap_references(replace, &mut |_| {}).unwrap();
        assert_eq!(held, [(first.into(), hold)], "{path}");
        let value = ValueRef::of_object(&rack);
        assert!(value == other && value.eq_by(other, &mut |_, _| None), "{path}");
        assert_eq!(hash(value), hash(other), "{path}");
    }
}

#[test]
fn every_holder_is_traced_duplicated_saved_and_checked() {
    for (path, hold, put) in HOLDERS {
        let mut heap = Heap::new();
        let rack = heap.add(ChimeRack::default());
        let chime = heap.add_in(rack, Chime);
        put(&mut heap[rack], chime);
        heap.add_to_root(rack);
        let is_transient = path == "passing";
        let own_targets = |heap: &Heap, rack: ObjectPtr<ChimeRack>| {
            let found = handles(heap.object(rack).unwrap());
            assert!(
                found.iter().all(|&it| heap.outer(it.0) == Some(rack.upcast()) && it.1 == hold)
            );
            found.len()
        };

        let copy = heap.duplicate(rack, heap.transient()).unwrap();
        assert_eq!(own_targets(&heap, copy), usize::from(!is_transient), "{path}");

        for format in [Format::Binary, Format::Json] {
            let bytes = heap.save(rack, format).unwrap();
            let loaded = heap.load::<ChimeRack>(&bytes).unwrap().root;
            let is_saved = !is_transient && hold != Hold::Weak;
            assert_eq!(own_targets(&heap, loaded), usize::from(is_saved), "{path}");
        }

        let field = path.split(['[', '.', ' ']).next().unwrap();
        let mut other_heap = Heap::new();
        let stranger = other_heap.add(ChimeRack::default());
        let value = heap.object(rack).unwrap().field(field).unwrap().to_value();
        assert!(other_heap.set_property(stranger, field, value).is_err(), "{path}");

        let chain = heap.why_alive(chime).map(|chain| chain.to_string());
        assert_eq!(
            chain.is_some_and(|it| it.contains(&format!("  {path} ->"))),
            hold != Hold::Weak
        );
        heap.collect();
        assert_eq!(heap.is_valid(chime), hold != Hold::Weak, "{path}");
    }
}

#[test]
fn soft_references_are_paths_to_a_value_and_targets_to_a_heap() {
    let mut heap = Heap::new();
    let package = heap.new_package("/Game/Chimes").unwrap();
    let chime = heap.add_asset(package, "Low", Chime).unwrap();
    let soft = |path: &str| SoftObjectPtr::<Chime>::new(path);
    let mut set =
        BTreeSet::from([soft("/Game/Chimes.Low"), soft("/Game/Gone.Gone"), SoftObjectPtr::null()]);

    let (mut paths, mut targets) = (0, Vec::new());
    ValueRef::new(&set).for_each_reference(&mut |_, _| unreachable!(), &mut |_| paths += 1);
    heap.for_each_target(ValueRef::new(&set), &mut |id, hold| targets.push((id, hold)));
    assert_eq!((paths, targets), (2, vec![(chime.into(), Hold::Weak)]));

    let path = &mut |path: &mut Name| *path = path.as_str().replace("Game", "Mod").into();
    ValueMut::new(&mut set).remap_references(&mut |_, _| {}, path).unwrap();
    assert!(set.len() == 3 && set.contains(&soft("/Mod/Gone.Gone")));
}

#[test]
fn an_adapter_that_refuses_keeps_its_value_and_the_rest_changes() {
    let chime = Heap::new().add(Chime);
    let mut rack =
        ChimeRack { adapted: Foreign(vec![chime]), passing: chime, ..Default::default() };
    let clear = &mut |id: &mut ObjectId, _| *id = ObjectId::NULL;
    let error = ValueMut::of_object(&mut rack).remap_references(clear, &mut |_| {}).unwrap_err();
    assert!(error.to_string().contains("Foreign` refuses"), "{error}");
    assert_eq!((rack.adapted.0, rack.passing), (vec![chime], Ptr::null()));
}

#[test]
fn a_pair_has_the_places_that_both_values_have() {
    let ours = (vec![1_u8, 2, 3], BTreeMap::from([(4_u8, 5_u8), (6, 7)]), Some(8_u8));
    let theirs = (vec![1_u8, 9], BTreeMap::from([(6_u8, 0_u8)]), None::<u8>);
    let (mut pairs, mut reshaped) = (Vec::new(), Vec::new());
    ValueRef::new(&ours).visit_pair::<AnyType>(ValueRef::new(&theirs), &mut |visit, other| {
        reshaped.extend((!visit.value().has_shape_of(other)).then(|| visit.path()));
        if let Some(other) = other.downcast_ref::<u8>() {
            pairs.push(format!("{}: {:?} {other}", visit.path(), visit.value()));
        }
        Flow::Enter
    });
    assert_eq!(pairs, ["0[0]: 1 1", "0[1]: 2 9", "1 (key 1): 6 6", "1[6]: 7 0"]);
    assert_eq!(reshaped, ["0", "1", "2"]);
}

#[test]
fn a_visitor_can_skip_and_stop() {
    let (rows, mut seen) = (vec![vec![1_u8], vec![2, 3, 4], vec![5]], Vec::new());
    ValueRef::new(&rows).visit::<OfType<u8>>(&mut |visit| {
        seen.extend(visit.value().downcast_ref::<u8>().copied());
        match Vec::from_iter(visit.way())[..] {
            [ValuePart::Index(0)] => Flow::Skip,
            [ValuePart::Index(1), _] => Flow::Stop,
            _ => Flow::Enter,
        }
    });
    assert_eq!(seen, [2, 3]);
}

#[ustruct(module = "Visiting")]
pub struct ChimeLink {
    #[uproperty]
    pub next: Option<Box<ChimeLink>>,
    #[uproperty]
    pub chime: Ptr,
}

#[test]
fn a_long_chain_needs_no_stack() {
    const LINKS: usize = 50_000;
    let mut heap = Heap::new();
    let (first, second) = (heap.add(Chime), heap.add(Chime));
    let link = |next, _| Some(Box::new(ChimeLink { next, chime: first }));
    let mut chain = (0..LINKS).fold(None, link);

    let replace = &mut |id: &mut ObjectId, _| *id = second.into();
    ValueMut::new(&mut chain).remap_references(replace, &mut |_| {}).unwrap();
    let value = ValueRef::new(&chain);
    assert_eq!(handles(value), vec![(second.into(), Hold::Strong); LINKS]);
    assert!(value.eq_by(value, &mut |_, _| None));

    let mut paths = Vec::new();
    value.visit::<Handles>(&mut |visit| {
        visit.for_each_handle(|_, _| paths.push(visit.path()));
        if paths.len() < 2 { Flow::Enter } else { Flow::Stop }
    });
    assert!(paths == [1, 2].map(|up| "next.".repeat(LINKS - up) + "chime"));
    // Dropping it whole would recurse.
    while let Some(link) = chain {
        chain = link.next;
    }
}

#[test]
fn a_type_knows_what_it_can_hold() {
    let sets = |ty: &'static uobject::reflect::Type| {
        [ty.can_hold::<StrongHandles>(), ty.can_hold::<Handles>(), ty.can_hold::<References>()]
    };
    assert_eq!(sets(type_of::<Vec<(u8, SoftClassPtr<Chime>)>>()), [false; 3]);
    assert_eq!(sets(type_of::<HashMap<SoftObjectPtr<Chime>, u8>>()), [false, false, true]);
    assert_eq!(sets(type_of::<Option<Delegate>>()), [false, true, true]);
    assert_eq!(sets(type_of::<ChimeLink>()), [true; 3]);
    assert_eq!(sets(type_of::<InstancedStruct>()), [true; 3]);
    assert_eq!(sets(ChimeRack::class().property("adapted").unwrap().ty()), [true; 3]);
    assert!(!type_of::<ChimeLink>().can_hold::<OfType<u8>>());
}

#[test]
fn the_path_of_a_visit_leads_back_to_its_value() {
    let maps = (
        BTreeMap::from([('a', 1_u32), (']', 2), ('\n', 3)]),
        BTreeMap::from([(None, 4_u32), (Some(-1_i8), 5)]),
        BTreeMap::from([("a\tb".to_owned(), 6_u32), ("atb".into(), 7), ("\"\\".into(), 8)]),
        BTreeMap::from([(Some("e\u{301}".to_owned()), 9_u32)]),
    );
    let (whole, mut count) = (ValueRef::new(&maps), 0);
    whole.visit::<OfType<u32>>(&mut |visit| {
        if visit.value().downcast_ref::<u32>().is_some() {
            assert_eq!(whole.at(&visit.path()).unwrap(), visit.value(), "{}", visit.path());
            count += 1;
        }
        Flow::Enter
    });
    assert_eq!(count, 9);
}

#[test]
fn listeners_that_are_remapped_to_one_object_merge() {
    let mut heap = Heap::new();
    let [old, other, new] = [(); 3].map(|()| heap.add(Chime));
    let mut rings = MulticastDelegate::<()>::default();
    for chime in [old, other, new] {
        rings.add(chime, Chime::FN_RING);
    }
    let mut replace = |id: &mut ObjectId, _| {
        if *id == ObjectId::from(old) {
            *id = new.into();
        }
    };
    ValueMut::new(&mut rings).remap_references(&mut replace, &mut |_| {}).unwrap();
    let targets = Vec::from_iter(rings.bindings().iter().map(|it| it.target()));
    assert_eq!(targets, [new, other].map(ObjectId::from));
}

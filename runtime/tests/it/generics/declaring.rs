//! The forms that a generic declaration can take, and what describes its instances.

use std::collections::{BTreeMap, HashMap};
use std::marker::PhantomData;

use uobject::ErrorKind;
use uobject::reflect::{Kind, type_of};

use super::*;

#[test]
fn an_instance_is_named_by_its_arguments() {
    let body = Chance::<Vec<ObjectPtr<Trinket>>>::static_struct();
    assert_eq!(body.name(), "Chance<Vec<ObjectPtr<Trinket>>>");
    assert_eq!(body.path(), "/Script/gen.Chance<Vec<ObjectPtr</Script/gen.Trinket>>>");
    assert_eq!(body.property("value").unwrap().ty(), type_of::<Vec<ObjectPtr<Trinket>>>());
    assert_eq!(Lattice::<u8, 3>::static_struct().path(), "/Script/gen.Lattice<u8, 3>");
    let nested = OneOf::<(u8, Chance<f32>), [bool; 2]>::static_enum();
    assert_eq!(nested.path(), "/Script/gen.OneOf<(u8, /Script/gen.Chance<f32>), [bool; 2]>");
    assert_eq!(nested.display_name(), "One Of<(u8, Chance<f32>), [bool; 2]>");
}

#[test]
fn each_instance_has_one_description_for_all_threads() {
    let describe = || (Bough::<i128>::static_struct(), type_of::<Bough<i128>>().as_struct());
    let threads = [(); 8].map(|()| std::thread::spawn(describe));
    for (own, of_type) in threads.map(|it| it.join().unwrap()) {
        assert!(own == describe().0 && of_type == Some(own));
    }
    let body = describe().0;
    let Kind::List(children) = body.property("children").unwrap().ty().kind() else { panic!() };
    assert_eq!(children.element().as_struct(), Some(body));
    assert_ne!(body, Bough::<u128>::static_struct());
    assert!(Value::new(chance(1_i32)).take::<Chance<u32>>().is_err());
}

#[test]
fn the_registry_has_instances_and_no_declarations() {
    let body = Chance::<ObjectPtr<Trinket>>::static_struct();
    for name in [&body.path(), body.name(), "chance < ObjectPtr<trinket> >"] {
        assert_eq!(registry().find_struct(name).unwrap(), body);
    }
    assert_eq!(registry().find_enum("OneOf<u8,i8>").unwrap(), OneOf::<u8, i8>::static_enum());
    assert!(registry().structs().any(|it| it == body));
    assert!(registry().structs().all(|it| it.name() != "Chance"));
    for name in
        ["Chance", "Chance<Vec<Vec<Vec<char>>>>", "Chance<", "Chance<u32>>", "Chance<u32, u32>"]
    {
        let error = registry().find_struct(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().contains("has no instance"), "{error}");
    }
}

pub trait Ruleset: Reflect {
    type Score;
}

impl Ruleset for u8 {
    type Score = f64;
}

#[uinterface]
pub trait Polished {}

struct AsList;

impl<T: Reflect> Adapter<std::collections::LinkedList<T>> for AsList {
    type Repr = Vec<T>;

    fn to_repr(value: &std::collections::LinkedList<T>) -> Vec<T> {
        value.iter().cloned().collect()
    }

    fn from_repr(repr: Vec<T>) -> uobject::Result<std::collections::LinkedList<T>> {
        Ok(repr.into_iter().collect())
    }

    fn default_value() -> std::collections::LinkedList<T> {
        Default::default()
    }
}

#[ustruct(module = "gen")]
struct Assorted<K, R: Ruleset, C, I: ?Sized, const ON: bool>
where
    K: Copy,
{
    #[uproperty]
    hashed: HashMap<K, R::Score>,
    #[uproperty]
    sorted: BTreeMap<K, Vec<Self>>,
    #[uproperty(meta(allowed_classes(C)))]
    target: ObjectPtr<C>,
    #[uproperty]
    polished: InterfacePtr<I>,
    #[uproperty(default = ON)]
    is_on: bool,
    #[uproperty(with = AsList)]
    queue: std::collections::LinkedList<R>,
    scratch: Vec<K>,
    watched: WeakObjectPtr<C>,
    marker: PhantomData<fn() -> R>,
}

#[test]
fn parameters_stand_for_keys_classes_interfaces_and_constants() {
    type All = Assorted<i16, u8, Trinket, dyn Polished, true>;
    assert_eq!(All::static_struct().name(), "Assorted<i16, u8, Trinket, dyn Polished, true>");
    assert_eq!(registry().find_struct(All::static_struct().name()).unwrap(), All::static_struct());
    let all =
        All { hashed: [(3, 0.5)].into(), queue: [7].into(), scratch: vec![1], ..All::default() };
    assert_eq!(all.clone().scratch, [1]);
    let read: All = uobject::from_json(&uobject::to_json(&all).unwrap()).unwrap();
    assert_eq!((read.hashed[&3], read.queue.front(), read.is_on), (0.5, Some(&7), true));
    assert!(read.scratch.is_empty() && read.watched.is_null());
}

#[ustruct(module = "gen")]
#[derive(Clone, Copy, Default, Debug, PartialEq, Eq, Hash)]
struct Interval<T: PartialOrd> {
    #[uproperty(meta(clamp_min = 0))]
    low: T,
    #[uproperty(meta(edit_condition = "low > 0"))]
    high: T,
}

#[ustruct(module = "gen")]
#[derive(Copy)]
struct Copied<T>(#[uproperty] T);

#[test]
fn derives_keep_their_own_bounds() {
    let set = std::collections::HashSet::from([Interval { low: 1_u8, high: 2 }]);
    let bytes = uobject::to_bytes(&set).unwrap();
    assert_eq!(
        uobject::from_bytes::<std::collections::HashSet<Interval<u8>>>(&bytes).unwrap(),
        set
    );
    let unreflected = Copied(&1);
    assert_eq!([unreflected, unreflected].map(|it| *it.0), [1, 1]);
}

#[ustruct(module = "gen", extends = Chance<T>, defaults(weight = 2.0))]
pub struct Labelled<T> {
    #[uproperty(blueprint_read_write, meta(edit_condition = "weight > 0"))]
    pub label: Name,
}

#[ustruct(module = "gen", extends = Labelled<u8>)]
pub struct Jackpot {
    #[uproperty(meta(edit_condition = "value > 0"))]
    pub prize: u8,
}

#[test]
fn instances_are_parents_children_and_bases_of_instanced_structs() {
    let (jackpot, base) = (Jackpot::static_struct(), Chance::<u8>::static_struct());
    assert!(jackpot.is_a(base) && !jackpot.is_a(Chance::<i8>::static_struct()));
    assert_eq!(jackpot.parent(), Some(Labelled::<u8>::static_struct()));
    assert!(
        jackpot.properties().iter().map(Property::name).eq(["value", "weight", "label", "prize"])
    );

    let held = InstancedStruct::<Chance<u8>>::new(Jackpot { prize: 3, ..Jackpot::default() });
    let read: InstancedStruct<Chance<u8>> =
        uobject::from_bytes(&uobject::to_bytes(&held).unwrap()).unwrap();
    assert_eq!(read.get::<Jackpot>().unwrap().prize, 3);
    assert_eq!(read.get::<Chance<u8>>().unwrap().weight, 2.0);
    assert!(read.get::<Chance<i8>>().is_none());
    assert!(InstancedStruct::<Chance<u8>>::from_value(Value::new(chance(1_i8))).is_err());
    let other = uobject::to_json(&InstancedStruct::untyped(chance(1_i8))).unwrap();
    assert!(uobject::from_json::<InstancedStruct<Chance<u8>>>(&other).is_err());
}

/// It has no room for the tag that a view would read.
#[test]
#[should_panic = "only its instances have values"]
fn a_declaration_has_no_value() {
    drop(Value::default_of(<super::OneOf<u8, u8> as uobject::reflect::UEnum>::ENUM.ty()));
}

//! Containers and values as another crate might have them, with their adapters.

use std::collections::BTreeMap;
use std::num::Wrapping;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use uobject::prelude::*;
use uobject::reflect::{ListAdapter, MapAdapter, Order, type_of};
use uobject::{Error, Result};

use super::table::{TypesHolder, TypesRow, samples};

#[derive(Clone, Debug, PartialEq)]
pub struct Bounded<T>(pub Vec<T>);

pub struct AtMost;

impl<T: Clone> ListAdapter<Bounded<T>> for AtMost {
    type Element = T;
    const NAME: &'static str = "Bounded";

    fn default_value() -> Bounded<T> {
        Bounded(Vec::new())
    }

    fn as_slice(list: &Bounded<T>) -> &[T] {
        &list.0
    }

    fn as_mut_slice(list: &mut Bounded<T>) -> &mut [T] {
        &mut list.0
    }

    fn from_vec(elements: Vec<T>) -> Result<Bounded<T>> {
        (elements.len() <= 3).then_some(Bounded(elements)).ok_or(Error::other("three at most"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pairs<K, V>(pub Vec<(K, V)>);

pub struct AsPairs;

impl<K: Clone + Eq + 'static, V: Clone + 'static> MapAdapter<Pairs<K, V>> for AsPairs {
    type Key = K;
    type Value = V;
    const NAME: &'static str = "Pairs";
    const ORDER: Order = Order::Inserted;

    fn new() -> Pairs<K, V> {
        Pairs(Vec::new())
    }

    fn len(map: &Pairs<K, V>) -> usize {
        map.0.len()
    }

    fn iter(map: &Pairs<K, V>) -> impl Iterator<Item = (&K, &V)> {
        map.0.iter().map(|(key, value)| (key, value))
    }

    fn iter_mut(map: &mut Pairs<K, V>) -> impl Iterator<Item = (&K, &mut V)> {
        map.0.iter_mut().map(|(key, value)| (&*key, value))
    }

    fn get<'a>(map: &'a Pairs<K, V>, key: &K) -> Option<(&'a K, &'a V)> {
        Self::iter(map).find(|entry| entry.0 == key)
    }

    fn get_mut<'a>(map: &'a mut Pairs<K, V>, key: &K) -> Option<&'a mut V> {
        Some(Self::iter_mut(map).find(|entry| entry.0 == key)?.1)
    }

    fn insert(map: &mut Pairs<K, V>, key: K, value: V) {
        map.0.push((key, value));
    }

    fn remove(map: &mut Pairs<K, V>, key: &K) -> Option<V> {
        Some(map.0.remove(Self::position(map, key)?).1)
    }
}

pub struct Ticket<T>(pub ObjectPtr<T>);

impl<T> Clone for Ticket<T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

pub struct AsHandle;

impl<T: UClass> Adapter<Ticket<T>> for AsHandle {
    type Repr = ObjectPtr<T>;

    fn to_repr(ticket: &Ticket<T>) -> ObjectPtr<T> {
        ticket.0
    }

    fn from_repr(handle: ObjectPtr<T>) -> Result<Ticket<T>> {
        Ok(Ticket(handle))
    }

    fn default_value() -> Ticket<T> {
        Ticket(ObjectPtr::null())
    }
}

/// Its default is 7.
pub struct Plain;

impl Adapter<Wrapping<u8>> for Plain {
    type Repr = u8;
    const NAME: Option<&'static str> = Some("Wrapping<u8>");

    fn to_repr(counter: &Wrapping<u8>) -> u8 {
        counter.0
    }

    fn from_repr(count: u8) -> Result<Wrapping<u8>> {
        Ok(Wrapping(count))
    }

    fn default_value() -> Wrapping<u8> {
        Wrapping(7)
    }
}

#[test]
fn a_list_that_refuses_its_elements_stays_as_it_was() {
    let mut heap = Heap::new();
    let holder = heap.add(TypesHolder::default());
    heap[holder].fill(samples());
    let errors = [
        heap.edit(holder, "bounded", Edit::Add).unwrap_err(),
        heap.edit(holder, "bounded[0]", Edit::Duplicate).unwrap_err(),
        heap.set_property(holder, "bounded", vec![0; 4]).unwrap_err(),
        uobject::from_json::<TypesRow>(r#"{"bounded": [1, 2, 3, 4]}"#).unwrap_err(),
        uobject::from_text::<TypesRow>("(bounded=(1,2,3,4))").unwrap_err(),
    ];
    for error in errors.map(|error| error.to_string()) {
        assert!(error.contains("bounded") && error.contains("three at most"), "{error}");
    }
    assert!(heap[holder].row() == samples() && !heap.undo());
}

#[test]
fn elements_are_added_moved_and_removed_and_undo_restores_their_order() {
    let mut heap = Heap::new();
    let holder = heap.add(TypesHolder::default());
    heap[holder].fill(samples());
    let edits = [
        ("bounded[0]", Edit::Remove, "bounded", "[2, 3]"),
        ("bounded", Edit::Insert(1), "bounded", "[2, 0, 3]"),
        ("boxed_list[0]", Edit::MoveTo(2), "boxed_list", "[1, 2, 3]"),
        ("boxed_list", Edit::Push(9.into()), "boxed_list", "[1, 2, 3, 9]"),
        ("counters", Edit::Add, "counters", "[Some(1), None, None]"),
        ("counters[2]", Edit::Add, "counters", "[Some(1), None, Some(7)]"),
        ("by_size", Edit::Add, "by_size", "{1: false, 2: true}"),
        ("pairs[2]", Edit::MoveTo(1), "pairs", "{1: false, 2: true}"),
        ("pairs[1]", Edit::Remove, "pairs", "{2: true}"),
        #[cfg(feature = "smallvec")]
        ("few[0]", Edit::Duplicate, "few", r#"["a", "a"]"#),
        #[cfg(feature = "smallvec")]
        ("few", Edit::Insert(0), "few", r#"["", "a", "a"]"#),
        #[cfg(feature = "indexmap")]
        (r#"ordered["z"]"#, Edit::Duplicate, "ordered", r#"{"z": 1, "z_1": 1, "a": 2}"#),
        #[cfg(feature = "indexmap")]
        (r#"ordered["z"]"#, Edit::Remove, "ordered", r#"{"z_1": 1, "a": 2}"#),
    ];
    for (path, edit, field, after) in &edits {
        heap.edit(holder, path, edit.clone()).unwrap();
        assert_eq!(format!("{:?}", heap.property_ref(holder, field).unwrap()), *after, "{path}");
    }
    edits.iter().for_each(|_| assert!(heap.undo()));
    assert_eq!(ValueRef::new(&heap[holder].row()), ValueRef::new(&samples()));
}

struct Millis;

impl Adapter<Duration> for Millis {
    type Repr = u64;

    fn to_repr(duration: &Duration) -> u64 {
        duration.as_millis() as u64
    }

    fn from_repr(millis: u64) -> Result<Duration> {
        Ok(Duration::from_millis(millis))
    }

    fn default_value() -> Duration {
        Duration::ZERO
    }
}

/// It adapts every type, and so both a list and its elements.
struct Ignored;

impl<T: Default> Adapter<T> for Ignored {
    type Repr = bool;

    fn to_repr(_: &T) -> bool {
        true
    }

    fn from_repr(_: bool) -> Result<T> {
        Ok(T::default())
    }

    fn default_value() -> T {
        T::default()
    }
}

#[ustruct(module = "Types")]
struct TypesTimings {
    #[uproperty(with = Millis)]
    laps: BTreeMap<u8, Vec<Duration>>,
    #[uproperty]
    exact: BTreeMap<u8, Vec<Duration>>,
    #[uproperty(with = Ignored)]
    whole: Vec<Wrapping<u8>>,
}

#[test]
fn one_rust_type_may_have_two_forms_and_an_adapter_of_the_whole_comes_first() {
    let laps = BTreeMap::from([(1_u8, vec![Duration::from_secs(2)])]);
    let mut timings = TypesTimings { exact: laps.clone(), ..TypesTimings::default() };
    let mut field = ValueMut::new(&mut timings).field("laps").unwrap();
    assert_ne!(field.ty(), type_of::<BTreeMap<u8, Vec<Duration>>>());
    field.set(laps.clone()).unwrap();
    let json = uobject::to_json(&timings).unwrap().replace(char::is_whitespace, "");
    assert_eq!(json, r#"{"laps":{"1":[2000]},"exact":{"1":[2.0]},"whole":true}"#);
    let loaded: TypesTimings = uobject::from_bytes(&uobject::to_bytes(&timings).unwrap()).unwrap();
    assert!(loaded.laps == laps && loaded.exact == laps);
}

/// No two of its answers agree.
struct Fickle;

impl ListAdapter<Bounded<String>> for Fickle {
    type Element = String;
    const NAME: &'static str = "Fickle";

    fn default_value() -> Bounded<String> {
        Bounded(vec!["long enough to be allocated".to_owned(); 5])
    }

    fn as_slice(list: &Bounded<String>) -> &[String] {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        &list.0[..CALLS.fetch_add(1, Ordering::Relaxed) % (list.0.len() + 1)]
    }

    fn as_mut_slice(list: &mut Bounded<String>) -> &mut [String] {
        list.0 = list.0[..list.0.len() / 2].to_vec();
        &mut list.0
    }

    fn from_vec(_: Vec<String>) -> Result<Bounded<String>> {
        Ok(Self::default_value())
    }
}

#[ustruct(module = "Types")]
struct TypesFickle {
    #[uproperty(with = Fickle)]
    names: Bounded<String>,
}

/// The sanitizers judge this too.
#[test]
fn a_wrong_adapter_shows_only_values_that_exist() {
    use uobject::reflect::{View, ViewMut};
    let (mut fickle, mut seen) = (TypesFickle::default(), 0);
    for step in 0..60 {
        let mut field = ValueMut::new(&mut fickle).field("names").unwrap();
        let ViewMut::List(mut list) = field.reborrow().view() else { panic!("it is a list") };
        _ = match step % 5 {
            0 => list.push_default().map(drop),
            1 => list.remove(step % 4).map(drop),
            2 => list.move_element(0, step % 3),
            3 => list.insert(step % 7, "new".into()),
            _ => list.get(step % 3).map_or(Ok(()), |mut element| element.set("long enough")),
        };
        let View::List(list) = field.as_ref().view() else { panic!("it is a list") };
        for element in list.iter() {
            assert!(element.downcast_ref::<String>().unwrap().starts_with("long enough"));
            seen += 1;
        }
    }
    assert!(seen > 0);
}

/// A rule for a type that is also reflected without it.
struct OneOrTwo;

impl ListAdapter<Vec<u8>> for OneOrTwo {
    type Element = u8;
    const NAME: &'static str = "OneOrTwo";

    fn default_value() -> Vec<u8> {
        vec![0]
    }

    fn as_slice(list: &Vec<u8>) -> &[u8] {
        list
    }

    fn as_mut_slice(list: &mut Vec<u8>) -> &mut [u8] {
        list
    }

    fn from_vec(elements: Vec<u8>) -> Result<Vec<u8>> {
        (1..=2).contains(&elements.len()).then_some(elements).ok_or(Error::other("one or two"))
    }
}

#[uclass(module = "Types", config = Hands)]
struct TypesHands {
    #[uproperty]
    spare: Vec<u8>,
    #[uproperty(config, with = OneOrTwo)]
    held: Vec<u8>,
}

#[test]
fn a_list_adapter_of_a_vec_is_asked_by_every_format() {
    let mut heap = Heap::new();
    let hands = heap.add(TypesHands { spare: vec![1; 3], held: vec![1; 3] });
    for format in super::FORMATS {
        let bytes = heap.save(hands, format).unwrap();
        let loaded = heap.load::<TypesHands>(&bytes).unwrap();
        assert_eq!((heap[loaded.root].spare.len(), &*heap[loaded.root].held), (3, &[0][..]));
        assert!(loaded.report.to_string().contains("one or two"), "{format:?}");
    }
}

#[test]
fn config_gives_a_foreign_list_only_the_result_of_all_its_lines() {
    let configured = |text: &str| {
        let (mut heap, mut config) = (Heap::new(), Config::new());
        config.add(ConfigLayer::User, "Hands", text)?;
        heap.load_config(config)?;
        let hands = heap.new_object::<TypesHands>(heap.transient());
        Result::<_>::Ok((heap, hands))
    };
    let held = |lines: &str| {
        let (heap, hands) = configured(&format!("[/Script/Types.TypesHands]\n{lines}"))?;
        Result::<_>::Ok(heap[hands].held.clone())
    };
    for lines in
        ["held=4\nheld=5", "!held=ClearArray\n+held=4\n+held=5", "+held=4\n+held=5\n-held=0"]
    {
        assert_eq!(held(lines).unwrap(), [4, 5], "{lines}");
    }
    let error = held("+held=4\n+held=5").unwrap_err().to_string();
    assert!(error.contains("line 3") && error.contains("`held`: one or two"), "{error}");

    let (mut heap, hands) = configured("").unwrap();
    heap[hands].held = vec![7, 8];
    heap.save_config(hands).unwrap();
    let saved = heap.config().unwrap().text(ConfigLayer::User, "Hands").unwrap();
    let (heap, hands) = configured(&saved).unwrap();
    assert_eq!(heap[hands].held, [7, 8]);
}

//! References in each sort of container are traced, copied and saved.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use uobject::prelude::*;

use super::foreign::{AsHandle, AsPairs, AtMost, Bounded, Pairs, Ticket};

#[uclass(module = "Types")]
struct TypesItem {
    #[uproperty(edit_anywhere)]
    number: usize,
}

type Item = ObjectPtr<TypesItem>;
type Tickets = Vec<Option<Ticket<TypesItem>>>;

/// Each row is `name (specifiers): type = a value that holds the item, the path to the item;`.
macro_rules! holders {
    ($item:ident; $($(#[cfg($cfg:meta)])? $name:ident $(($($more:tt)*))?: $ty:ty = $value:expr, $path:literal;)*) => {
        #[uclass(module = "Types")]
        struct TypesBag {
            $($(#[cfg($cfg)])? #[uproperty(edit_anywhere, $($($more)*)?)] $name: $ty,)*
        }

        const PATHS: &[&str] = &[$($(#[cfg($cfg)])? $path,)*];

        /// Each field is the only holder of its item, whose number is that of its row.
        fn bag(heap: &mut Heap) -> ObjectPtr<TypesBag> {
            let (bag, mut numbers) = (heap.add(TypesBag::default()), 0..);
            $($(#[cfg($cfg)])? {
                let $item = heap.create(NewObject::<TypesItem>::new().outer(bag)).unwrap();
                heap[$item].number = numbers.next().unwrap();
                heap[bag].$name = $value;
            })*
            bag
        }
    };
}

holders! {
    item;
    boxed: Box<[Item]> = [Item::null(), item].into(), "boxed[1]";
    long: Box<[(u8, Item)]> = (0..3000).map(|at| (0, if at == 2999 { item } else { Item::null() })).collect(), "long[2999].1";
    found: Result<Item, String> = Ok(item), "found.Ok.0";
    blamed: Result<u8, Vec<Item>> = Err(vec![item]), "blamed.Err.0[0]";
    span: Range<Item> = Item::null()..item, "span.end";
    ends: RangeInclusive<Item> = item..=Item::null(), "ends.start";
    list(with = AtMost): Bounded<Item> = Bounded(vec![item]), "list[0]";
    map(with = AsPairs): Pairs<u8, Item> = Pairs(vec![(4, item)]), "map[4]";
    lists(with = AtMost): Option<Bounded<Item>> = Some(Bounded(vec![item])), "lists[0]";
    tickets(with = AsHandle): Tickets = vec![None, Some(Ticket(item))], "tickets[1]";
    by_name(with = AsHandle): std::collections::HashMap<Name, Ticket<TypesItem>> =
        [("a".into(), Ticket(item))].into(), r#"by_name["a"]"#;
    #[cfg(feature = "smallvec")]
    inline: smallvec::SmallVec<[Item; 2]> = [item].into_iter().collect(), "inline[0]";
    #[cfg(feature = "smallvec")]
    spilled: smallvec::SmallVec<[Item; 1]> = [Item::null(), item].into_iter().collect(), "spilled[1]";
    #[cfg(feature = "indexmap")]
    ordered: indexmap::IndexMap<u32, Item> =
        (0..3000).map(|at| (at, if at == 2999 { item } else { Item::null() })).collect(), "ordered[2999]";
}

/// The items, which must be valid and have their numbers.
#[track_caller]
fn items(heap: &Heap, bag: ObjectPtr<TypesBag>) -> Vec<Item> {
    let item = |(number, path): (usize, &&str)| {
        let value = heap.property_ref(bag, path).unwrap();
        let item: Item =
            heap.convert(value, uobject::reflect::type_of::<Item>()).unwrap().take().unwrap();
        assert_eq!(heap.get(item).map(|item| item.number), Some(number), "{path}");
        item
    };
    PATHS.iter().enumerate().map(item).collect()
}

#[test]
fn they_keep_their_targets_alive_and_no_longer() {
    let mut heap = Heap::new();
    let bag = bag(&mut heap);
    heap.add_to_root(bag);
    heap.collect();
    while heap.collect_step(Duration::ZERO).is_none() {}
    let items = items(&heap, bag);
    heap[bag] = TypesBag::default();
    heap.collect();
    assert!(items.iter().all(|&item| !heap.is_valid(item)));
}

#[test]
fn they_lead_to_the_copies_after_a_duplicate_and_in_a_new_heap() {
    let mut heap = Heap::new();
    let bag = bag(&mut heap);
    let copy = heap.duplicate(bag, heap.transient()).unwrap();
    assert!(items(&heap, copy).iter().all(|&item| heap.outer(item) == Some(copy.upcast())));
    for format in super::FORMATS {
        let mut other = Heap::new();
        let loaded = other.load::<TypesBag>(&heap.save(bag, format).unwrap()).unwrap();
        assert_eq!(items(&other, loaded.root).len(), PATHS.len());
    }
}

#[test]
fn a_path_writes_one_and_undo_keeps_the_old_alive() {
    let mut heap = Heap::new();
    let bag = bag(&mut heap);
    heap.add_to_root(bag);
    let (before, other) = (items(&heap, bag), heap.add(TypesItem { number: 99 }));
    for path in PATHS {
        heap.edit_property(bag, path, other).unwrap();
        assert_eq!(heap.field(bag, path).unwrap().summary(&heap), heap.name_of(other).as_str());
    }
    heap.collect();
    PATHS.iter().for_each(|_| assert!(heap.undo()));
    assert_eq!(items(&heap, bag), before);
}

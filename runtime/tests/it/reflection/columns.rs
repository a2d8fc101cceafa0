//! Columns, and the collector's reading of them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use uobject::prelude::*;
use uobject::reflect::{Column, type_of};

fn words(words: &[&str]) -> Column {
    Vec::from_iter(words.iter().map(ToString::to_string)).into()
}

fn text(column: &Column) -> String {
    column.as_slice::<String>().unwrap().concat()
}

#[test]
fn rows_are_swapped_moved_and_partitioned() {
    let (mut column, mut other) = (words(&["a", "b", "c", "d"]), words(&["x"]));
    column.swap(0, 3);
    column.swap(1, 1);
    column.move_tail(2, &mut other);
    assert_eq!([text(&column), text(&other)], ["db", "xca"]);

    other.push("y".to_owned());
    other.push_value(Value::new("z".to_owned())).unwrap();
    let parts = other.clone().partition(&[2, 0, 2, 0, 0], 3);
    assert_eq!(Vec::from_iter(parts.iter().map(text)), ["cyz", "", "xa"]);
    assert_eq!(text(&Column::repeat(other.get(1).unwrap(), 3)), "ccc");
    assert!(other.estimated_bytes() >= 5 * (size_of::<String>() + 1));
}

#[test]
fn misuse_panics_or_fails_and_leaves_the_rows() {
    let mut column = words(&["a", "b"]);
    let misuses: [fn(&mut Column); 6] = [
        |column| column.push(1_u8),
        |column| column.swap(0, 2),
        |column| column.move_tail(3, &mut words(&[])),
        |column| column.move_tail(0, &mut Column::new(type_of::<Vec<u8>>())),
        |column| drop(column.clone().partition(&[0], 1)),
        |_| drop(Column::from(vec![1_u8, 2]).partition(&[0, 1], 1)),
    ];
    for misuse in misuses {
        assert!(catch_unwind(AssertUnwindSafe(|| misuse(&mut column))).is_err());
    }
    assert!(column.push_value(Value::new(1_u8)).is_err());
    assert!(column.as_mut_slice::<u8>().is_none() && column.get_mut(2).is_none());
    assert_eq!(text(&column), "ab");
}

#[ustruct(module = "Columns")]
struct ColumnToken {
    count: Arc<()>,
}

#[test]
fn each_row_is_dropped_once() {
    let token = ColumnToken::default();
    let mut column = Column::repeat(ValueRef::new(&token), 9);
    let mut tail = Column::new(column.ty());
    column.move_tail(6, &mut tail);
    column.truncate(4);
    let parts = column.partition(&[0, 1, 0, 1], 2);
    assert_eq!(Arc::strong_count(&token.count), 1 + 4 + 3);
    drop((parts, tail));
    assert_eq!(Arc::strong_count(&token.count), 1);
}

#[ustruct(module = "Columns")]
#[repr(align(256))]
struct ColumnAligned {
    count: Arc<()>,
}

#[test]
fn rows_may_be_empty_or_highly_aligned() {
    let mut units = Column::from(vec![(); 3]);
    units.push(());
    units.swap(0, 3);
    let parts = units.clone().partition(&[1, 0, 1, 1], 2);
    assert_eq!(Vec::from_iter(parts.iter().map(Column::len)), [1, 3]);

    let row = ColumnAligned::default();
    let mut column = Column::new(type_of::<ColumnAligned>());
    for _ in 0..9 {
        assert!(column.as_slice::<ColumnAligned>().unwrap().as_ptr().is_aligned());
        column.push_value(Value::new(row.clone())).unwrap();
    }
    drop(column.partition(&[0; 9], 1));
    assert_eq!(Arc::strong_count(&row.count), 1);
}

/// Its clone panics when there are eight, and its drop when it is told to.
#[derive(Default)]
struct Fuse {
    count: Arc<()>,
    panics_in_drop: bool,
}

impl Clone for Fuse {
    fn clone(&self) -> Self {
        assert!(Arc::strong_count(&self.count) < 8);
        Self { count: self.count.clone(), panics_in_drop: false }
    }
}

impl Drop for Fuse {
    fn drop(&mut self) {
        assert!(!self.panics_in_drop);
    }
}

#[ustruct(module = "Columns")]
struct ColumnFused {
    fuse: Fuse,
}

#[test]
fn a_panic_in_a_clone_or_a_drop_drops_no_row_twice() {
    let row = ColumnFused::default();
    let mut column = Column::repeat(ValueRef::new(&row), 5);
    assert!(catch_unwind(AssertUnwindSafe(|| column.clone())).is_err());
    assert_eq!(Arc::strong_count(&row.fuse.count), 1 + 5);

    column.as_mut_slice::<ColumnFused>().unwrap()[2].fuse.panics_in_drop = true;
    assert!(catch_unwind(AssertUnwindSafe(|| column.truncate(0))).is_err());
    assert_eq!((column.len(), Arc::strong_count(&row.fuse.count)), (2, 1 + 2));
    drop(column);
    assert_eq!(Arc::strong_count(&row.fuse.count), 1);
}

#[uclass(module = "Columns")]
struct ColumnOwner {
    #[uproperty(skip)]
    columns: Vec<Column>,
}

#[uclass]
impl ObjectHooks for ColumnOwner {
    fn add_referenced_objects(&self, collector: &mut Collector) {
        self.columns.iter().for_each(|column| collector.add_column(column));
    }
}

impl ColumnOwnerMethods {
    fn hold(&self, heap: &mut Heap, column: usize, row: usize) -> ObjectPtr<Object> {
        let (owner, held) = (ObjectPtr::<ColumnOwner>::from_methods(self), heap.transient());
        let held = heap.new_object::<Object>(held);
        heap[owner].columns[column].as_mut_slice().unwrap()[row] = held;
        held
    }
}

fn owner_of(columns: Vec<Column>) -> (Heap, ObjectPtr<ColumnOwner>) {
    let mut heap = Heap::new();
    let owner = heap.add(ColumnOwner { columns });
    heap.add_to_root(owner);
    (heap, owner)
}

fn steps_of_a_cycle(heap: &mut Heap) -> usize {
    1 + std::iter::from_fn(|| heap.collect_step(Duration::ZERO).is_none().then_some(())).count()
}

#[test]
fn references_are_read_in_steps_and_may_change_between_them() {
    let nulls = Column::from(vec![ObjectPtr::<Object>::null(); 100_000]);
    let (mut heap, owner) = owner_of(vec![nulls.clone(), nulls]);
    let last = owner.hold(&mut heap, 1, 99_999);
    let steps = steps_of_a_cycle(&mut heap);
    assert!(steps > 10 && heap.is_valid(last), "{steps}");

    // The first column has been read when the only reference moves into it.
    (0..steps * 2 / 3).for_each(|_| assert!(heap.collect_step(Duration::ZERO).is_none()));
    heap[owner].columns[1].swap(0, 99_999);
    let [first, second] = &mut heap[owner].columns[..] else { unreachable!() };
    second.truncate(1);
    second.move_tail(0, first);
    first.swap(0, 100_000);
    steps_of_a_cycle(&mut heap);
    assert!(heap.is_valid(last) && heap.why_alive(last).is_some());

    heap[owner].columns.clear();
    heap.collect();
    assert!(!heap.is_valid(last));
}

#[test]
fn a_handle_made_from_any_bits_is_checked() {
    let (mut heap, owner) = owner_of(Vec::new());
    // Its serial with each slot of its page, most of which the page lacks, and other serials.
    let bits = ObjectId::from(owner).bits();
    let neighbours = (1..256).map(|slot| bits ^ slot);
    let others = [bits ^ (1 << 40), bits & 0xffff_ffff, bits | 0xffff_ffff, u64::MAX];
    let made = Vec::from_iter(neighbours.chain(others).map(ObjectId::from_bits));
    heap[owner]
        .columns
        .push(Vec::from_iter(made.iter().map(|&id| ObjectPtr::<Object>::from(id))).into());
    heap.collect();
    steps_of_a_cycle(&mut heap);
    assert!(made.iter().all(|&id| !heap.is_valid(id) && heap.why_alive(id).is_none()));
    assert!(heap.is_valid(ObjectId::from_bits(bits)));
}

#[test]
fn a_column_without_references_is_not_traced() {
    let steps = |len| steps_of_a_cycle(&mut owner_of(vec![vec![0_u64; len].into()]).0);
    assert_eq!(steps(500_000), steps(1));
}

//! Undo and redo after changes outside any transaction.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fastrand::Rng;
use uobject::prelude::*;
use uobject::{ErrorKind, InstancedStructContainer, Result};

#[ustruct(module = "Edit")]
#[derive(Debug, PartialEq)]
struct EdCell {
    #[uproperty]
    id: i32,
    #[uproperty]
    left: i32,
    #[uproperty]
    right: i32,
    #[uproperty]
    inner: Vec<i32>,
}

#[uclass(module = "Edit")]
#[derive(Clone, Debug, PartialEq)]
struct EdBoard {
    #[uproperty(edit_anywhere)]
    nums: Vec<i32>,
    #[uproperty(edit_anywhere)]
    cells: Vec<EdCell>,
    #[uproperty(edit_anywhere)]
    map: HashMap<i32, EdCell>,
    #[uproperty(edit_anywhere)]
    set: BTreeSet<i32>,
    #[uproperty(edit_anywhere)]
    cell: EdCell,
    #[uproperty(edit_anywhere)]
    boxed: InstancedStruct,
    #[uproperty(edit_anywhere)]
    packed: InstancedStructContainer,
    #[uproperty(edit_anywhere)]
    table: DataTable<EdCell>,
    #[uproperty(edit_anywhere)]
    total: i32,
}

fn cell(id: i32) -> EdCell {
    EdCell { id, ..EdCell::default() }
}

fn board(len: i32) -> (Heap, ObjectPtr<EdBoard>) {
    let mut heap = Heap::new();
    let board = heap.add(EdBoard {
        nums: (0..len).collect(),
        cells: (0..len).map(cell).collect(),
        map: (0..len).map(|id| (id, cell(id))).collect(),
        set: (0..len).collect(),
        cell: EdCell { inner: vec![1, 2, 3], ..cell(0) },
        boxed: InstancedStruct::untyped(cell(0)),
        packed: (0..len).map(|id| InstancedStruct::untyped(cell(id))).collect(),
        table: (0..len).map(|id| (format!("Row{id}"), cell(id))).collect(),
        total: 0,
    });
    heap.add_to_root(board);
    (heap, board)
}

type Write = fn(&mut EdBoard);

/// Undo must give what `outside` alone would have made, and redo what there was before the undo.
#[track_caller]
fn assert_merges(step: impl Fn(&mut Heap, ObjectPtr<EdBoard>) -> Result<()>, outside: Write) {
    for len in [12, 257] {
        let (mut heap, board) = board(len);
        let mut expected = heap[board].clone();
        outside(&mut expected);
        heap.transact("Step", |heap| step(heap, board)).unwrap();
        outside(&mut heap[board]);
        let both = heap[board].clone();
        assert!(both != expected);
        for _ in 0..2 {
            assert!(heap.try_undo().unwrap() && heap[board] == expected, "undo, of {len}");
            assert!(heap.try_redo().unwrap() && heap[board] == both, "redo, of {len}");
        }
    }
}

fn set(path: &str) -> impl Fn(&mut Heap, ObjectPtr<EdBoard>) -> Result<()> {
    move |heap, board| heap.edit_property(board, path, -1)
}

fn edit(path: &str, edit: Edit) -> impl Fn(&mut Heap, ObjectPtr<EdBoard>) -> Result<()> {
    move |heap, board| heap.edit(board, path, edit.clone())
}

fn plain(write: Write) -> impl Fn(&mut Heap, ObjectPtr<EdBoard>) -> Result<()> {
    move |heap, board| {
        write(&mut heap[board]);
        Ok(())
    }
}

#[test]
fn an_element_is_found_where_it_has_gone() {
    let moves: [Write; 6] = [
        |it| it.nums.insert(0, 1000),
        |it| _ = it.nums.remove(2),
        |it| it.nums.push(1000),
        |it| it.nums.reverse(),
        |it| it.nums.swap(10, 3),
        |it| it.nums[11] = 1000,
    ];
    for outside in moves {
        assert_merges(set("nums[10]"), outside);
        assert_merges(plain(|it| it.nums[10] = -1), outside);
    }
    assert_merges(set("cells[10].left"), |it| {
        it.cells[10].right = 7;
        it.cells.insert(0, cell(1000));
    });
    assert_merges(set("packed[10].left"), |it| _ = it.packed.remove(0));
}

#[test]
fn insertions_removals_and_moves_are_undone_around_other_changes() {
    assert_merges(edit("nums", Edit::Insert(5)), |it| it.nums.insert(0, 1000));
    assert_merges(edit("nums[5]", Edit::Remove), |it| it.nums.push(1000));
    assert_merges(edit("nums[0]", Edit::Remove), |it| it.nums.insert(0, 1000));
    assert_merges(edit("nums[5]", Edit::MoveTo(1)), |it| it.nums.push(1000));
    assert_merges(edit("cells[5]", Edit::Duplicate), |it| it.cells[1].left = 7);
    assert_merges(plain(|it| it.nums.push(-1)), |it| it.nums.push(1000));
    assert_merges(edit("packed[5]", Edit::Remove), |it| it.packed.push(cell(1000)));
}

#[test]
fn other_entries_and_sibling_fields_stay() {
    assert_merges(set("map[3].left"), |it| it.map.get_mut(&3).unwrap().right = 7);
    assert_merges(set("map[3].left"), |it| _ = it.map.insert(1000, cell(1000)));
    assert_merges(edit("map[3]", Edit::Remove), |it| _ = it.map.remove(&4));
    assert_merges(edit("map[3]", Edit::SetKey(500.into())), |it| _ = it.map.insert(1000, cell(1)));
    assert_merges(edit("set", Edit::Push(500.into())), |it| _ = it.set.insert(1000));
    assert_merges(plain(|it| it.set.clear()), |it| _ = it.set.insert(1000));
    assert_merges(set("cell.left"), |it| it.cell.right = 7);
    assert_merges(plain(|it| it.cell.left = -1), |it| it.cell.right = 7);
    assert_merges(set("cell.inner[1]"), |it| it.cell.inner.insert(0, 7));
    assert_merges(set("boxed.left"), |it| it.boxed.get_mut::<EdCell>().unwrap().right = 7);
}

#[test]
fn the_rows_of_a_table_keep_their_order() {
    assert_merges(set("table[Row3].left"), |it| it.table.move_row("Row3", 0).unwrap());
    assert_merges(edit("table[Row3]", Edit::Remove), |it| _ = it.table.insert("New", cell(1)));
    assert_merges(edit("table[Row3]", Edit::MoveTo(0)), |it| _ = it.table.remove("Row7"));
    assert_merges(edit("table[Row3]", Edit::Duplicate), |it| _ = it.table.remove("Row4"));
    let rename = edit("table[Row3]", Edit::SetKey("Renamed".into()));
    assert_merges(rename, |it| it.table.get_mut("Row4").unwrap().left = 7);
}

#[test]
fn what_cannot_be_known_is_refused_whole() {
    let cases: [(Write, Write, &str); 7] = [
        (|it| it.nums[10] = -1, |it| it.nums[10] = -2, "nums[10]"),
        (|it| it.cell.left = -1, |it| it.cell.left = -2, "cell.left"),
        (|it| it.nums[10] = 11, |it| _ = it.nums.remove(10), "nums"),
        (|it| it.cells.push(cell(-1)), |it| it.cells[12].left = 7, "cells[12]"),
        (|it| _ = it.map.remove(&3), |it| _ = it.map.insert(3, cell(7)), "map[3]"),
        (|it| it.nums.swap(1, 2), |it| it.nums.swap(2, 7), "nums"),
        (
            |it| it.table.get_mut("Row3").unwrap().left = -1,
            |it| it.table.rename("Row3", "Other").unwrap(),
            "table[\"Row3\"]",
        ),
    ];
    for (step, outside, path) in cases {
        let (mut heap, board) = board(12);
        let made = heap.transact("Step", |heap| {
            heap[board].total = 1;
            step(&mut heap[board]);
            Ok(heap.add(EdBoard::default()))
        });
        outside(&mut heap[board]);
        let before = heap[board].clone();
        let error = heap.try_undo().unwrap_err();
        assert_eq!((error.kind(), error.property_path()), (ErrorKind::Conflict, Some(path)));
        assert!(heap[board] == before && heap.is_valid(made.unwrap()));
        assert_eq!((heap.undo_labels().count(), heap.redo_labels().count()), (1, 0));
    }
}

#[test]
fn a_refused_step_can_be_tried_again_and_is_then_skipped() {
    let (mut heap, board) = board(12);
    heap.edit_property(board, "nums[3]", -1).unwrap();
    for total in [1, 2] {
        heap.edit_property(board, "total", total).unwrap();
    }
    heap[board].total = 9;
    assert!(!heap.undo());
    heap[board].total = 2;
    assert!(heap.undo() && heap[board].total == 1);

    heap[board].total = 9;
    assert!(heap.try_undo().unwrap_err().to_string().contains("undo again to skip"));
    assert!(heap.try_undo().unwrap_err().to_string().contains("is skipped"));
    assert!(heap.undo());
    assert_eq!((heap[board].total, heap[board].nums[3]), (9, 3));
    assert!(heap.redo() && heap.try_redo().is_err() && heap[board].total == 9);
}

#[test]
fn a_drag_leaves_what_is_written_between_its_frames() {
    let (mut heap, board) = board(12);
    for frame in 1..40 {
        heap.transact_merging("Drag", (), |heap| heap.edit_property(board, "cell.left", frame))
            .unwrap();
        heap[board].cell.right += 1;
    }
    assert!(heap.undo() && !heap.undo());
    assert_eq!((heap[board].cell.left, heap[board].cell.right), (0, 39));
}

#[test]
fn a_name_and_an_outer_are_undone_apart() {
    let (mut heap, board) = board(1);
    let [home, other] = [(); 2].map(|()| heap.add(EdBoard::default()));
    heap.rename(board, "Old").unwrap();
    heap.transact("Rename", |heap| heap.rename(board, "New")).unwrap();
    heap.reparent(board, home).unwrap();
    assert!(heap.undo());
    assert_eq!((heap.name_of(board).as_str(), heap.outer(board)), ("Old", Some(home.upcast())));

    heap.transact("Move", |heap| heap.reparent(board, other)).unwrap();
    heap.rename(board, "Third").unwrap();
    assert!(heap.undo());
    assert_eq!((heap.name_of(board).as_str(), heap.outer(board)), ("Third", Some(home.upcast())));

    heap.reparent(board, heap.transient()).unwrap();
    assert!(heap.try_redo().unwrap_err().message().contains("moved again"));
    heap.transact("Rename", |heap| heap.rename(board, "Fourth")).unwrap();
    heap.rename(board, "Fifth").unwrap();
    assert!(!heap.undo() && heap.name_of(board) == "Fifth");

    heap.reparent(board, home).unwrap();
    heap.transact("Move", |heap| heap.reparent(board, other)).unwrap();
    heap.mark_as_garbage(home);
    assert!(!heap.undo() && heap.outer(board) == Some(other.upcast()));
}

#[test]
fn what_a_reload_has_brought_stays() -> Result<()> {
    let content = tempfile::tempdir()?;
    let ((mut author, source), mut heap) = (board(257), Heap::new());
    author.mount("/Game", content.path())?;
    heap.mount("/Game", content.path())?;
    let package = author.new_package("/Game/Board")?;
    let original = author.add_asset(package, "Board", author[source].clone())?;
    author[original].nums[10] = -1;
    author.save_package(package)?;

    let board = heap.load_object::<EdBoard>("/Game/Board.Board")?;
    heap[board].nums[10] = 10;
    heap.edit_property(board, "nums[10]", -1)?;
    author[original].nums.insert(0, 1000);
    author.save_package(package)?;
    heap.reload_package(heap.package_of(board).unwrap())?;
    assert!(heap.try_undo()?);
    assert_eq!(heap[board].nums, Vec::from_iter([1000].into_iter().chain(0..257)));
    Ok(())
}

#[uclass(module = "Edit")]
struct EdCounted {
    #[uproperty(edit_anywhere)]
    value: i32,
    #[uproperty]
    revision: u32,
}

#[uclass]
impl ObjectHooks for EdCounted {
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, _: &PropertyChange) {
        heap[this].revision += 100;
    }
}

#[test]
fn what_a_hook_writes_after_an_undo_is_in_no_steps_way() {
    let mut heap = Heap::new();
    let it = heap.add(EdCounted::default());
    (1..30).for_each(|value| heap.edit_property(it, "value", value).unwrap());
    for _ in 0..2 {
        assert_eq!(std::iter::from_fn(|| heap.undo().then_some(())).count(), 29);
        assert_eq!(std::iter::from_fn(|| heap.redo().then_some(())).count(), 29);
    }
    [30, 31].into_iter().for_each(|value| heap.edit_property(it, "value", value).unwrap());
    assert!(heap.undo());
    heap[it].revision = 1;
    assert!(!heap.undo() && heap[it].value == 30);
}

/// What a board holds, whatever the order: by container, cell and field. Field 0 says that the cell
/// is there.
type Facts = BTreeMap<(u8, i32, u8), i32>;

fn facts(board: &EdBoard) -> Facts {
    let list = board.cells.iter().map(|it| (0, it));
    let cells = list.chain(board.map.values().map(|it| (1, it)));
    let cells = cells.chain(board.table.iter().map(|(_, it)| (2, it)));
    let fields = |(at, it): (u8, &EdCell)| {
        [((at, it.id, 0), 1), ((at, it.id, 1), it.left), ((at, it.id, 2), it.right)]
    };
    cells.flat_map(fields).collect()
}

/// Every id and every value that is written is new, so each fact tells who made it.
fn any_change(
    heap: &mut Heap,
    board: ObjectPtr<EdBoard>,
    rng: &mut Rng,
    fresh: i32,
    is_step: bool,
) {
    let it = &heap[board];
    let (at, row) = (rng.usize(..it.cells.len().min(9)), it.table.names().nth(rng.usize(..3)));
    let (row, key) = (row.unwrap(), *BTreeSet::from_iter(it.map.keys()).first().copied().unwrap());
    let field = ["left", "right"][rng.usize(..2)];
    let path = [format!("cells[{at}]"), format!("map[{key}]"), format!("table[{row}]")];
    let path = &path[rng.usize(..3)];
    let can_remove = it.cells.len().min(it.map.len()).min(it.table.len()) > 3;
    match rng.u8(..10) {
        0 => heap[board].cells.insert(at, cell(fresh)),
        1 => _ = heap[board].map.insert(-fresh, cell(fresh)),
        2 => _ = heap[board].table.insert(format!("Row{fresh}"), cell(fresh)),
        3 if can_remove && is_step => heap.edit(board, path, Edit::Remove).unwrap(),
        3 if can_remove => _ = heap[board].cells.remove(at),
        4 if is_step => heap.edit(board, &format!("cells[{at}]"), Edit::MoveTo(0)).unwrap(),
        4 => heap[board].cells.swap(0, at),
        5..8 if is_step => heap.edit_property(board, &format!("{path}.{field}"), fresh).unwrap(),
        _ => heap.set_property(board, &format!("{path}.{field}"), fresh).unwrap(),
    }
}

#[test]
fn at_random_a_step_takes_back_its_own_changes_and_no_others() {
    let (mut made, mut refused) = (0, 0);
    for seed in 0..60 {
        let (mut heap, board) = board(if seed % 15 == 0 { 260 } else { 8 });
        heap[board].packed.clear();
        let rng = &mut Rng::with_seed(seed);
        // The facts before and after each step that can be undone, and each that can be redone.
        let mut stacks: [Vec<(Facts, Facts)>; 2] = Default::default();
        for fresh in 1000..1080 {
            let (whole, now) = (heap[board].clone(), facts(&heap[board]));
            match rng.usize(..10) {
                0..4 => {
                    heap.transact("Step", |heap| any_change(heap, board, rng, fresh, true))
                        .unwrap();
                    if heap.undo_labels().count() > stacks[0].len() {
                        stacks[0].push((now, facts(&heap[board])));
                        stacks[1].clear();
                    }
                }
                4 | 5 => any_change(&mut heap, board, rng, fresh, false),
                roll => {
                    let from = usize::from(roll == 9);
                    match [Heap::try_undo, Heap::try_redo][from](&mut heap) {
                        Ok(false) => assert!(stacks[from].is_empty()),
                        Ok(true) => {
                            let (before, after) = stacks[from].pop().unwrap();
                            let mut expected = now.clone();
                            for key in before.keys().chain(after.keys()) {
                                let was_removed = after.contains_key(key) && !now.contains_key(key);
                                if before.get(key) != after.get(key) && !was_removed {
                                    assert_eq!(now.get(key), after.get(key), "seed {seed}");
                                    expected.remove(key);
                                    expected.extend(before.get(key).map(|&value| (*key, value)));
                                }
                            }
                            assert_eq!(facts(&heap[board]), expected, "seed {seed}, turn {fresh}");
                            stacks[1 - from].push((now, expected));
                            made += 1;
                        }
                        Err(_) => {
                            assert!(heap[board] == whole, "seed {seed}: a refusal changed it");
                            let left = [heap.undo_labels().count(), heap.redo_labels().count()];
                            stacks[from].truncate(left[from]);
                            refused += 1;
                        }
                    }
                }
            }
        }
    }
    assert!(refused > 0 && made > refused * 5, "{made} made, {refused} refused");
}

//! Transactions and the history.

use std::panic::{AssertUnwindSafe, catch_unwind};

use uobject::edit::ChangeCause;
use uobject::prelude::*;
use uobject::{Error, Result};

use super::types::*;

fn set_price(heap: &mut Heap, item: ObjectPtr<EdItem>, price: i32) {
    heap.transact(format!("Price {price}"), |heap| heap[item].price = price).unwrap();
}

#[test]
fn a_closure_returns_nothing_or_a_result_without_annotations() -> Result<()> {
    let (mut heap, item) = item();
    heap.transact("Plain", |heap| heap[item].price = 6)?;
    heap.transact_merging("Merging", item, |heap| heap[item].price = 7)?;
    let price = heap.transact("Fallible", |heap| {
        heap.set_property(item, "price", 8)?;
        Ok(heap[item].price)
    })?;
    assert_eq!(price, 8);
    for before in [7, 6, 5] {
        assert!(heap.undo());
        assert_eq!(heap[item].price, before);
    }
    Ok(())
}

#[test]
fn plain_writes_are_undone_property_by_property() {
    let (mut heap, item) = item();
    set_price(&mut heap, item, 6);
    set_price(&mut heap, item, 6);
    set_price(&mut heap, item, 7);
    heap[item].title = "outside".into();
    assert_eq!(Vec::from_iter(heap.undo_labels()), ["Price 7", "Price 6"]);

    assert!(heap.undo() && heap.undo() && !heap.undo());
    assert_eq!((heap[item].price, &*heap[item].title), (5, "outside"));
    assert!(heap.redo());
    assert_eq!(heap[item].price, 6);
    assert_eq!(heap[item].heard.last(), Some(&("price".to_owned(), ChangeCause::Redo)));
    assert_eq!(Vec::from_iter(heap.redo_labels()), ["Price 7"]);

    set_price(&mut heap, item, 8);
    assert!(!heap.redo());
}

#[test]
fn creation_renaming_and_destruction_survive_collections() {
    let (mut heap, old) = item();
    heap.rename(old, "Hero").unwrap();
    let sidekick = heap.add(EdItem::default());
    heap[old].friend = sidekick;
    let replace = |heap: &mut Heap| {
        heap.mark_as_garbage(old);
        heap.create(NewObject::<EdItem>::new().name("Hero"))
    };
    let new = heap.transact("Replace", replace).unwrap();
    heap.transact("Rename", |heap| heap.rename(new, "Villain")).unwrap();
    let named = |heap: &Heap, name| heap.find_child(heap.transient(), name);

    heap.collect();
    heap.undo();
    assert_eq!((named(&heap, "Hero"), named(&heap, "Villain")), (Some(new.upcast()), None));
    heap.undo();
    heap.collect();
    assert_eq!(named(&heap, "Hero"), Some(old.upcast()));
    assert!(heap.is_rooted(old) && heap.is_valid(sidekick) && !heap.is_valid(new));

    assert!(heap.redo() && heap.redo());
    assert_eq!(named(&heap, "Villain"), Some(new.upcast()));
    assert!(heap.why_alive(new).unwrap().to_string().contains("undo history"));
    heap.clear_undo_history();
    heap.collect();
    assert!(heap.is_empty());
}

#[test]
fn a_name_that_was_taken_meanwhile_is_not_stolen() {
    let (mut heap, item) = item();
    heap.rename(item, "Hero").unwrap();
    heap.transact("Rename", |heap| heap.rename(item, "Villain")).unwrap();
    let other = heap.create(NewObject::<EdItem>::new().name("Hero")).unwrap();
    assert!(heap.try_undo().unwrap_err().message().contains("`Hero` has been given to another"));
    assert_eq!((heap.name_of(other).as_str(), heap.name_of(item).as_str()), ("Hero", "Villain"));
    heap.rename(other, "Sidekick").unwrap();
    assert!(heap.undo() && heap.name_of(item) == "Hero");
}

#[test]
fn an_inner_failure_rolls_back_only_the_inner_transaction() {
    let (mut heap, item) = item();
    let other = heap.add(EdItem::default());
    heap.transact("Outer", |heap| {
        heap[item].price = 1;
        let made = heap.add(EdItem::default());
        let failed: Result<()> = heap.transact("Inner", |heap| {
            (heap[item].price, heap[other].price, heap[made].price) = (2, 2, 2);
            heap[item].friend = heap.add(EdItem::default());
            Err(Error::other("no"))
        });
        assert!(failed.is_err() && !heap.undo());
        assert_eq!(
            (heap[item].price, heap[other].price, heap[made].price, heap.len()),
            (1, 5, 5, 3)
        );
        heap[other].price = 3;
        set_price(heap, item, 4);
        Ok(())
    })
    .unwrap();
    assert_eq!(Vec::from_iter(heap.undo_labels()), ["Outer"]);
    heap.undo();
    assert_eq!((heap[item].price, heap[other].price, heap.len()), (5, 5, 2));
}

#[test]
fn a_panic_rolls_back_and_leaves_the_history_usable() {
    let (mut heap, item) = item();
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        heap.transact("Outer", |heap| {
            heap[item].price = 1;
            heap.transact("Inner", |heap| {
                heap.mark_as_garbage(item);
                panic!("in the middle");
            })
        })
    }));
    assert!(panicked.is_err() && heap.is_valid(item));
    assert_eq!((heap[item].price, heap.undo_labels().count()), (5, 0));
    set_price(&mut heap, item, 2);
    assert!(heap.undo() && !heap.collect().deferred);
}

#[test]
fn hooks_that_heard_of_an_edit_hear_of_its_rollback() {
    let (mut heap, item) = item();
    let both = |heap: &mut Heap| {
        heap.edit_property(item, "price", 1)?;
        heap.edit_property(item, "stats.rating", 1)
    };
    assert!(heap.transact("Both", both).is_err());
    let causes: Vec<_> = heap[item].heard.iter().map(|(_, cause)| *cause).collect();
    assert_eq!((heap[item].price, causes), (5, vec![ChangeCause::Edit, ChangeCause::Undo]));
}

#[test]
fn a_drag_is_one_step() {
    let (mut heap, item) = item();
    let drag = |heap: &mut Heap, key, prices: &[i32]| {
        for &price in prices {
            heap.transact_merging("Drag", key, |heap| heap.edit_property(item, "price", price))
                .unwrap();
        }
    };
    drag(&mut heap, "a", &[6, 7, 8]);
    heap.end_merging();
    drag(&mut heap, "a", &[9, 10]);
    drag(&mut heap, "b", &[11]);
    drag(&mut heap, "c", &[12, 11]);
    let undone = std::iter::from_fn(|| heap.undo().then(|| heap[item].price));
    assert_eq!(Vec::from_iter(undone), [10, 8, 5]);
}

#[test]
fn history_is_bounded_and_lets_go_of_what_it_drops() {
    let (mut heap, item) = item();
    let mut limits = heap.undo_limits();
    limits.steps = 2;
    heap.set_undo_limits(limits);
    let friend = heap.add(EdItem::default());
    heap[item].friend = friend;
    heap.edit(item, "friend", Edit::Clear).unwrap();
    set_price(&mut heap, item, 6);
    heap.collect();
    assert!(heap.is_valid(friend));
    set_price(&mut heap, item, 7);
    heap.collect();
    assert!(!heap.is_valid(friend));

    (limits.steps, limits.bytes) = (100, 100_000);
    heap.set_undo_limits(limits);
    (0..9).for_each(|n| heap.edit_property(item, "numbers", vec![n; 10_000]).unwrap());
    assert_eq!(heap.undo_labels().count(), 2);
}

#[test]
fn non_transactional_fields_are_left_alone_at_any_depth() {
    let (mut heap, item) = item();
    heap[item].levels.push(EdStats::default());
    heap.edit_property(item, "zoom", 1).unwrap();
    assert_eq!(heap.undo_labels().count(), 0);
    heap.transact("All", |heap| {
        let item = &mut heap[item];
        (item.zoom, item.stats.views, item.levels[0].views) = (2, 2, 2);
        (item.stats.attack, item.levels[0].attack) = (2, 2);
        Ok(())
    })
    .unwrap();
    heap[item].stats.views = 3;
    heap.undo();
    let item = &heap[item];
    assert_eq!((item.zoom, item.stats.views, item.levels[0].views), (2, 3, 2));
    assert_eq!((item.stats.attack, item.levels[0].attack), (10, 10));
}

#[test]
fn a_default_object_made_inside_a_transaction_outlives_its_undo() {
    let mut heap = Heap::new();
    let edit = |heap: &mut Heap| {
        let defaults = heap.default_object::<EdItem>();
        heap[defaults].price = 1;
        Ok(defaults)
    };
    let defaults = heap.transact("Defaults", edit).unwrap();
    heap.undo();
    assert_eq!((heap.default_object::<EdItem>(), heap[defaults].price), (defaults, 5));
}

#[test]
fn a_collection_waits_for_the_transaction() {
    let (mut heap, item) = item();
    let stray = heap.add(EdItem::default());
    heap.transact("Collect", |heap| {
        heap[item].price = 1;
        assert!(heap.collect().deferred && heap.is_valid(stray));
        Ok(())
    })
    .unwrap();
    assert!(!heap.is_valid(stray));
}

#[uclass(module = "Edit")]
struct EdMirror {
    #[uproperty(edit_anywhere)]
    value: i32,
    #[uproperty(edit_anywhere)]
    double: i32,
}

#[uclass]
impl ObjectHooks for EdMirror {
    fn post_edit_change(this: ObjectPtr<Self>, heap: &mut Heap, change: &PropertyChange) {
        if change.path() != "double" {
            let double = heap[this].value * 2 + i32::from(change.cause() == ChangeCause::Undo);
            heap.edit_property(this, "double", double).unwrap();
        }
    }
}

#[test]
fn a_hook_edits_within_the_step_and_cannot_end_redo() {
    let mut heap = Heap::new();
    let it = heap.add(EdMirror::default());
    heap.edit_property(it, "value", 4).unwrap();
    assert_eq!((heap[it].double, heap.undo_labels().count()), (8, 1));
    assert!(heap.undo() && heap[it].double == 1 && heap.redo());
    assert_eq!((heap[it].value, heap[it].double), (4, 8));
}

#[test]
fn an_object_is_not_moved_back_inside_itself() {
    let (mut heap, a) = item();
    let [b, c] = [(); 2].map(|()| heap.add_in(a, EdItem::default()));
    let move_out = |heap: &mut Heap| {
        heap.reparent(b, heap.transient())?;
        heap.reparent(c, b)
    };
    heap.transact("Move out", move_out).unwrap();
    heap.reparent(a, b).unwrap();
    let outers = |heap: &Heap| [a, b, c].map(|it| heap.outer(it).unwrap());
    assert!(!heap.undo());
    assert_eq!(outers(&heap), [b.upcast(), heap.transient().upcast(), b.upcast()]);
    heap.reparent(a, heap.transient()).unwrap();
    assert!(heap.undo());
    assert_eq!(outers(&heap), [heap.transient().upcast(), a.upcast(), a.upcast()]);
}

#[test]
fn a_revived_object_is_permanent_again() {
    let mut heap = Heap::new();
    let [pooled, plain, friend] = [(); 3].map(|()| heap.add(EdItem::default()));
    heap.make_permanent(pooled);
    heap[pooled].friend = friend;
    let destroy =
        |heap: &mut Heap| [pooled, plain].into_iter().for_each(|it| heap.mark_as_garbage(it));
    let failed: Result<()> = heap.transact("Fail", |heap| {
        destroy(heap);
        Err(Error::other("no"))
    });
    assert!(failed.is_err() && heap.is_permanent(pooled));

    heap.transact("Destroy", destroy).unwrap();
    heap.collect();
    heap.undo();
    heap.clear_undo_history();
    heap.collect();
    assert!(heap.is_permanent(pooled) && !heap.is_valid(plain));
    assert!(heap.is_valid(friend) && !heap.is_permanent(friend));
}

#[test]
fn a_name_that_was_given_on_demand_comes_back() {
    let (mut heap, item) = item();
    let child = heap.add_in(item, EdItem::default());
    let soft = SoftObjectPtr::to(&heap, child);
    let bytes = heap.save(item, Format::Json).unwrap();
    let package = heap.new_package("/Game/Moved").unwrap();
    heap.rename_asset(item, "Hero").unwrap();
    heap.undo();
    assert_eq!(soft.get(&heap), Some(child));
    heap.transact("Move", |heap| heap.reparent(item, package)).unwrap();
    heap.undo();
    assert_eq!(soft.get(&heap), Some(child));
    let failed: Result<()> = heap.transact("There and back", |heap| {
        heap.reparent(child, heap.transient())?;
        heap.reparent(child, item)?;
        Err(Error::other("no"))
    });
    assert!(failed.is_err());
    assert_eq!(soft.get(&heap), Some(child));
    assert_eq!(heap.save(item, Format::Json).unwrap(), bytes, "such a name is still not saved");
}

#[test]
fn a_revived_object_does_not_share_its_on_demand_name() {
    let (mut heap, item) = item();
    let name = heap.name_of(item);
    heap.transact("Destroy", |heap| heap.mark_as_garbage(item)).unwrap();
    let other = heap.create(NewObject::<EdItem>::new().name(name)).unwrap();
    heap.undo();
    assert_eq!(heap.name_of(other), name);
    assert!([item, other].iter().all(|&it| heap.find(heap.path_of(it)) == Some(it)));
}

#[test]
fn non_transactional_fields_follow_their_elements_through_a_reorder() {
    let (mut heap, item) = item();
    let level = |(attack, views)| EdStats { attack, views, ..EdStats::default() };
    heap[item].levels = [(1, 100), (1, 200), (2, 300)].map(level).into();
    heap.edit(item, "levels[2]", Edit::MoveTo(0)).unwrap();
    heap[item].levels[0].views = 301;
    heap.undo();
    assert_eq!(heap[item].levels, [(1, 100), (1, 200), (2, 301)].map(level));
    heap.redo();
    let moved = [(2, 301), (1, 100), (1, 200)].map(level);
    assert_eq!(heap[item].levels, moved);

    let failed: Result<()> = heap.transact("Rotate", |heap| {
        heap[item].levels.rotate_left(1);
        Err(Error::other("no"))
    });
    assert!(failed.is_err());
    assert_eq!(heap[item].levels, moved);

    let raise = |heap: &mut Heap| heap[item].levels.iter_mut().for_each(|it| it.attack += 1);
    heap.transact("Raise", raise).unwrap();
    heap[item].levels[1].views = 101;
    heap.undo();
    assert_eq!(heap[item].levels, [(2, 301), (1, 101), (1, 200)].map(level));
}

#[uclass(module = "Edit")]
struct EdViewport {
    #[uproperty(edit_anywhere, non_transactional)]
    preview: ObjectPtr<EdRule>,
    #[uproperty(non_transactional)]
    selected: ObjectPtr<EdItem>,
}

#[test]
fn what_a_non_transactional_field_owns_outlives_undo() {
    let mut heap = Heap::new();
    let view = heap.add(EdViewport::default());
    heap.transact("Preview", |heap| {
        heap[view].selected = heap.add(EdItem::default());
        heap.edit(view, "preview", Edit::SetClass(EdLimit::class()))?;
        heap.edit(view, "preview.next", Edit::SetClass(EdLevel::class()))
    })
    .unwrap();
    assert!(heap.undo());
    let preview = heap.cast::<EdLimit>(heap[view].preview).unwrap();
    assert!(heap.is_valid(heap[preview].next));
    assert!(!heap.is_valid(heap[view].selected), "a plain reference owns nothing");

    let failed: Result<()> = heap.transact("Outer", |heap| {
        heap.transact("Inner", |heap| {
            heap.edit(view, "preview", Edit::SetClass(EdLevel::class()))?;
            Err(Error::other("no"))
        })
    });
    assert!(failed.is_err() && heap.is_valid(heap[view].preview));
}

#[ustruct(module = "Edit")]
struct EdTab {
    #[uproperty(edit_anywhere)]
    title: String,
    width: usize,
}

#[uclass(module = "Edit")]
struct EdWindow {
    #[uproperty(edit_anywhere)]
    tab: EdTab,
    frames: u32,
}

#[test]
fn a_struct_comes_back_whole_and_an_object_by_its_properties() {
    let mut heap = Heap::new();
    let tab = |title: &str| EdTab { title: title.into(), width: title.len() };
    let window = heap.add(EdWindow { tab: tab("Map"), frames: 0 });
    heap.transact("Open", |heap| heap[window] = EdWindow { tab: tab("Assets"), frames: 1 })
        .unwrap();
    heap.undo();
    let EdWindow { tab, frames } = &heap[window];
    assert_eq!((&*tab.title, tab.width, *frames), ("Map", 3, 1));
}

#[test]
fn the_waiting_collection_keeps_what_was_made_even_without_history() {
    let mut heap = Heap::new();
    let mut limits = heap.undo_limits();
    limits.steps = 0;
    heap.set_undo_limits(limits);
    let stray = heap.add(EdItem::default());
    let make = |heap: &mut Heap| {
        heap.collect();
        Ok(heap.add(EdItem::default()))
    };
    let made = heap.transact("Make", make).unwrap();
    assert!(heap.is_valid(made) && !heap.is_valid(stray));
    assert_eq!(heap.collect().freed, 1);
}

#[test]
fn undoing_a_rename_revives_nothing() {
    let (mut heap, item) = item();
    heap.transact("Rename", |heap| heap.rename(item, "Axe")).unwrap();
    heap.mark_as_garbage(item);
    heap.undo();
    assert!(!heap.is_valid(item));
}

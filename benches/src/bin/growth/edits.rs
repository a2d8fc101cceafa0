//! Checked edits, transactions and undo.

use uobject::Result;
use uobject::prelude::*;

use crate::Case;
use crate::meter::{Cost, constant, each, whole};
use crate::types::{Item, assets, items, large_item, world};

/// One edit, with its undo and redo, of an item whose containers have `count` elements.
fn edit_large(count: usize, edit: impl Fn(usize) -> (String, Edit)) -> Result<Cost> {
    let (mut heap, item) = large_item(count);
    constant(|at| {
        let (path, edit) = edit(at);
        heap.edit(item, &path, edit)?;
        assert!(heap.undo() && heap.redo());
        Ok(())
    })
}

pub const CASES: &[Case] = &[
    ("edit_property, undo and redo in a large heap", 20_000, |n| {
        let (mut heap, _, all) = items(n);
        constant(|at| Ok((heap.edit_property(all[at], "power", 1)?, heap.undo(), heap.redo())))
    }),
    ("edit a field beside long containers", 5_000, |n| {
        edit_large(n, |at| ("power".into(), Edit::Set((at as i32 + 1).into())))
    }),
    ("edit an element of a list", 5_000, |n| {
        edit_large(n, |at| (format!("levels[{at}]"), Edit::Set((-1).into())))
    }),
    ("edit a value of a map", 5_000, |n| {
        edit_large(n, |at| (format!("stock[Key{at}]"), Edit::Set((-1).into())))
    }),
    ("edit a cell of a table", 5_000, |n| {
        edit_large(n, |at| (format!("rows[Key{at}].weight"), Edit::Set((-1).into())))
    }),
    ("edit an inline object of many", 5_000, |n| {
        edit_large(n, |at| (format!("rules[{at}].strength"), Edit::Set((-1).into())))
    }),
    ("Edit::Add to a list", 5_000, |n| edit_large(n, |_| ("levels".into(), Edit::Add))),
    ("Edit::Push to a map", 5_000, |n| {
        edit_large(n, |at| ("stock".into(), Edit::Push(format!("New{at}").into())))
    }),
    ("Edit::Remove of a map key", 5_000, |n| {
        edit_large(n, |at| (format!("stock[Key{at}]"), Edit::Remove))
    }),
    ("Edit::Remove of the last inline object", 5_000, |n| {
        edit_large(n, |at| (format!("rules[{}]", n - 1 - at), Edit::Remove))
    }),
    ("Edit::Reset of a large object, and undo", 2_000, |n| {
        let (mut heap, item) = large_item(n);
        whole(n, || Ok((heap.edit(item, "", Edit::Reset)?, heap.undo())))
    }),
    ("Field::copy and Edit::Paste of inline objects", 1_000, |n| {
        let (mut heap, item) = large_item(n);
        let other = heap.add(Item::default());
        whole(n, || {
            let text = heap.field(item, "rules")?.copy(&heap)?;
            heap.edit(other, "rules", Edit::Paste(text))
        })
    }),
    ("Field::is_changed of each inline object", 1_000, |n| {
        let (mut heap, template) = large_item(n);
        let item = heap.create(NewObject::from_template(template))?;
        each(n, |at| Ok(heap.field(item, &format!("rules[{at}].item"))?.is_changed(&mut heap)))
    }),
    ("edit a template with many instances", 2_000, |n| {
        let (mut heap, template) = large_item(1);
        (0..n).try_for_each(|_| heap.create(NewObject::from_template(template)).map(drop))?;
        whole(n, || heap.edit_property(template, "power", 1))
    }),
    ("edit a template with one instance in a large heap", 10_000, |n| {
        let (mut heap, _, all) = items(n);
        heap.create(NewObject::from_template(all[0]))?;
        constant(|at| heap.edit_property(all[0], "power", at as i32 + 1))
    }),
    ("rename_asset in a large heap", 2_000, |n| {
        let (mut heap, _, all) = assets(n)?;
        constant(|at| heap.rename_asset(all[at], &format!("Renamed{at}")))
    }),
    ("a transaction that writes many objects, and undo", 5_000, |n| {
        let (mut heap, _, all) = items(n);
        whole(n, || {
            heap.transact("Charge", |heap| all.iter().for_each(|&it| heap[it].power += 1))?;
            Ok(heap.undo())
        })
    }),
    ("a transaction that makes many objects, and undo", 5_000, |n| {
        let mut heap = Heap::new();
        whole(n, || {
            heap.transact("Make", |heap| (0..n).for_each(|_| _ = heap.add(Item::default())))?;
            Ok(heap.undo())
        })
    }),
    ("transact_merging over many objects", 1_000, |n| {
        let (mut heap, _, all) = items(n);
        each(n, |at| heap.transact_merging("Paint", 0, |heap| heap[all[at]].power += 1))
    }),
    ("spawn in a transaction, and undo", 10_000, |n| {
        let (mut heap, world, _) = world(n)?;
        constant(|_| {
            heap.transact("Spawn", |heap| world.spawn_actor::<Actor>(heap))?;
            Ok(heap.undo())
        })
    }),
    ("Field::is_changed of a reference to a sibling", 1_000, |n| {
        let (mut heap, template) = large_item(n);
        let rules = heap[template].rules.clone();
        rules.windows(2).for_each(|pair| heap[pair[0]].fallback = pair[1].into());
        let item = heap.create(NewObject::from_template(template))?;
        constant(|at| Ok(heap.field(item, &format!("rules[{at}].fallback"))?.is_changed(&mut heap)))
    }),
    ("Field::element of a long list", 5_000, |n| {
        let (heap, item) = large_item(n);
        let rules = heap.field(item, "rules")?;
        each(n, |at| Ok(rules.element(&heap, at).unwrap()))
    }),
    ("set_overridden and is_overridden", 10_000, |n| {
        let (mut heap, _, all) = items(n);
        each(n, |at| {
            heap.set_overridden(all[at], "power", true)?;
            Ok(heap.is_overridden(all[at], "power"))
        })
    }),
    ("many steps, and clear_undo_history", 2_000, |n| {
        let (mut heap, _, all) = items(n);
        whole(n, || {
            all.iter().try_for_each(|&it| heap.edit_property(it, "power", 1).map(drop))?;
            Ok((heap.undo_labels().count(), heap.clear_undo_history()))
        })
    }),
];

//! Making, naming, finding, copying and collecting objects.

use std::time::Duration;

use uobject::prelude::*;

use crate::Case;
use crate::meter::{constant, each, whole};
use crate::types::{Group, Item, Rule, assets, items, large_item};

pub const CASES: &[Case] = &[
    ("add", 20_000, |n| {
        let mut heap = Heap::new();
        each(n, |_| Ok(heap.add(Item::default())))
    }),
    ("new_object in a named package", 10_000, |n| {
        let (mut heap, package, _) = assets(0)?;
        each(n, |_| Ok(heap.new_object::<Rule>(package)))
    }),
    ("add_asset", 10_000, |n| whole(n, || assets(n))),
    ("new_package", 10_000, |n| {
        let mut heap = Heap::new();
        each(n, |at| heap.new_package(format!("/Game/P{at}")))
    }),
    ("create from a template", 5_000, |n| {
        let (mut heap, template) = large_item(2);
        each(n, |_| heap.create(NewObject::from_template(template)))
    }),
    ("name_of and path_of, generated", 10_000, |n| {
        let (heap, _, all) = items(n);
        each(n, |at| Ok((heap.name_of(all[at]), heap.path_of(all[at]))))
    }),
    ("find and find_child", 10_000, |n| {
        let (heap, package, _) = assets(n)?;
        constant(|at| {
            assert!(heap.find_child(package, "Missing").is_none());
            Ok(heap.find::<Item>(format!("/Game/Items.Item{at}")).unwrap())
        })
    }),
    ("find a generated name", 10_000, |n| {
        let (heap, _, all) = items(n);
        constant(|at| Ok(heap.find::<Item>(heap.path_of(all[n - 1 - at])).unwrap()))
    }),
    ("rename", 10_000, |n| {
        let (mut heap, _, all) = assets(n)?;
        constant(|at| heap.rename(all[at], format!("Renamed{at}")))
    }),
    ("reparent", 10_000, |n| {
        let (mut heap, root, all) = items(n);
        constant(|at| heap.reparent(all[at], root))
    }),
    ("duplicate one of many, beside it", 10_000, |n| {
        let (mut heap, package, all) = assets(n)?;
        constant(|at| heap.duplicate(all[at], package))
    }),
    ("duplicate one asset many times", 2_000, |n| {
        let (mut heap, package, all) = assets(1)?;
        each(n, |_| heap.duplicate(all[0], package))
    }),
    ("duplicate a large object", 10_000, |n| {
        let (mut heap, item) = large_item(n);
        whole(n, || heap.duplicate(item, heap.transient()))
    }),
    ("objects of a class", 20_000, |n| {
        let (heap, ..) = items(n);
        whole(n, || Ok(heap.objects::<Item>().count()))
    }),
    ("property and set_property of an element", 10_000, |n| {
        let (mut heap, item) = large_item(n);
        constant(|at| {
            heap.set_property(item, &format!("stock[Key{at}]"), 1)?;
            heap.set_property(item, &format!("rows[Key{at}].weight"), 1)?;
            heap.property::<i32>(item, &format!("rules[{at}].strength")).copied()
        })
    }),
    ("property of a missing key", 10_000, |n| {
        let (heap, item) = large_item(n);
        constant(|_| Ok(heap.property::<i32>(item, "stock[Missing]").unwrap_err()))
    }),
    ("add_to_root and remove_from_root", 20_000, |n| {
        let (mut heap, _, all) = items(n);
        whole(n, || {
            all.iter().for_each(|&it| heap.add_to_root(it));
            all.iter().for_each(|&it| heap.remove_from_root(it));
            Ok(())
        })
    }),
    ("pin and root", 10_000, |n| {
        let (mut heap, _, all) = items(n);
        whole(n, || {
            drop(Vec::from_iter(all.iter().map(|&it| (heap.pin(it), heap.root(it)))));
            Ok(heap.collect())
        })
    }),
    ("mark_as_garbage", 10_000, |n| {
        let (mut heap, _, all) = assets(n)?;
        each(n, |at| Ok(heap.mark_as_garbage(all[at])))
    }),
    ("collect the live", 20_000, |n| {
        let (mut heap, ..) = items(n);
        whole(n, || Ok(heap.collect()))
    }),
    ("collect the dead, with names", 10_000, |n| {
        let (mut heap, ..) = assets(n)?;
        whole(n, || Ok(heap.collect()))
    }),
    ("collect_step to the end of a cycle", 20_000, |n| {
        let (mut heap, _) = large_item(n);
        whole(n, || {
            Ok(std::iter::repeat_with(|| heap.collect_step(Duration::ZERO)).find(Option::is_some))
        })
    }),
    ("tick_gc with nothing due", 20_000, |n| {
        let (mut heap, ..) = items(n);
        // The first ticks measure what the new objects own.
        (0..2000).for_each(|_| _ = heap.tick_gc(0.02));
        heap.collect();
        constant(|_| Ok(heap.tick_gc(0.001)))
    }),
    ("create_cluster and dissolve_cluster", 10_000, |n| {
        let (mut heap, _, members) = items(n);
        let root = heap.add(Group { members });
        whole(n, || Ok((heap.create_cluster(root)?, heap.dissolve_cluster(root))))
    }),
    ("make_permanent, then write each", 10_000, |n| {
        let (mut heap, root, all) = items(n);
        whole(n, || {
            heap.make_permanent(root);
            all.iter().for_each(|&it| heap[it].power += 1);
            Ok(heap.collect())
        })
    }),
    ("why_alive and referencers", 10_000, |n| {
        let (heap, _, all) = items(n);
        whole(n, || Ok((heap.why_alive(all[n - 1]).unwrap(), heap.referencers(all[n - 1]))))
    }),
    ("class_counts and to_graphviz", 5_000, |n| {
        let (heap, ..) = items(n);
        whole(n, || Ok((heap.class_counts(), heap.to_graphviz())))
    }),
    ("Name::from", 20_000, |n| {
        let salt = fastrand::u32(..);
        each(n, |at| Ok(Name::from(format!("N{salt}x{at}"))))
    }),
    ("objects of a rare class", 20_000, |n| {
        let (mut heap, ..) = items(n);
        heap.add(Rule::default());
        constant(|_| Ok(heap.objects::<Rule>().count()))
    }),
    ("rename_into another package", 10_000, |n| {
        let (mut heap, _, all) = assets(n)?;
        let other = heap.new_package("/Game/Other")?;
        constant(|at| heap.rename_into(all[at], other, format!("Moved{at}")))
    }),
    ("object_bytes and make_all_permanent", 10_000, |n| {
        let (mut heap, item) = large_item(n);
        whole(n, || Ok((heap.object_bytes(item), heap.make_all_permanent())))
    }),
];
